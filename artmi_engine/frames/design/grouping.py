"""Choosing the unit that is held out whole: a text, a run of repetitions, or a recording."""

from typing import NamedTuple

import numpy as np

from artmi_engine.arrays import Integers
from artmi_engine.errors import Withheld
from artmi_engine.frames.design import messages
from artmi_engine.frames.design.groups import LEAST_TEXTS, HoldOut, groups_of_label, labels_recur
from artmi_engine.frames.design.prompts import Prompts

# With this fraction of the labels confined to one text each, no model could learn from other texts.
MIN_CONFINED_FRACTION = 2 / 3


class Holdout(NamedTuple):
    kind: str
    """`text`, `utterance`, `run` (of consecutive repetitions) or `block` (of a long recording)."""

    groups: Integers

    reason: str
    """A sentence for the user, if the design determined the kind."""

    strata: Integers | None = None
    """For each row, what the design reveals anyway. Only information within a stratum counts."""

    fixed_words: Integers | None = None
    """Each row's word, if the information is conditional on it."""


def choose_groups(
    prompts: Prompts,
    intervals: Integers,
    labels: Integers,
    requested: HoldOut | None,
    run_ids: Integers | None,
) -> Holdout:
    """Return a group for each of `intervals`, in which to predict its entry of `labels`."""
    phrase_indices = prompts.phrases.of_interval[intervals]
    phrase_ids = prompts.phrases.identity[phrase_indices]
    by_recording = ("utterance", phrase_ids)
    if run_ids is not None:
        by_recording = ("run", run_ids[phrase_indices])
    for texts in (text_ids[intervals] for text_ids in prompts.text_ids):
        is_repeated = groups_of_label(texts, phrase_ids) > 1
        if not is_repeated.any():
            return Holdout(requested or "utterance", phrase_ids, "")
        if requested == "utterance":
            return Holdout(*by_recording, messages.RECORDINGS_HELD_OUT_AS_REQUESTED)
        if is_repeated.mean() < 0.5 or labels_recur(labels, texts):
            return Holdout("text", texts, messages.TEXTS_HELD_OUT)
    text_count = len(np.unique(texts))
    are_confined = np.mean(groups_of_label(labels, texts) == 1) >= MIN_CONFINED_FRACTION
    if text_count > 1 and (are_confined or prompts.has_slots):
        if requested == "text":
            raise Withheld(messages.LABELS_DO_NOT_RECUR)
        return Holdout(*by_recording, messages.RECORDINGS_OF_THESE_WORDS_HELD_OUT)
    if text_count < LEAST_TEXTS:
        raise Withheld(messages.describe_too_few_texts(text_count))
    return Holdout("text", texts, messages.TEXTS_HELD_OUT)

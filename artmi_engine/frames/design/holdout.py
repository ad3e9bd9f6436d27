"""What a design implies for predicting a target: its held-out groups, and when to withhold."""

import numpy as np

from artmi_engine.arrays import Integers, distinct_by, numbered, run_starts
from artmi_engine.errors import Withheld
from artmi_engine.frames.design import messages
from artmi_engine.frames.design.confounds import order_predicts
from artmi_engine.frames.design.grouping import Holdout, choose_groups
from artmi_engine.frames.design.groups import LEAST_TEXTS, groups_of_label, holdout_groups
from artmi_engine.frames.design.model import Design
from artmi_engine.frames.design.permutation import permute_rows

# A word can be held fixed if it has about this many recordings of each value of a key.
MIN_RECORDINGS_PER_CELL = 3


def choose_holdout(
    design: Design, rows: Integers, labels: Integers, *, is_phonetic: bool
) -> Holdout:
    """Return the groups, numbered from 0, in which to predict the `labels` of these `rows`.

    `is_phonetic` is true if those are phones or classes of phones.
    """
    prompts = design.prompts
    phrase_ids, strata = prompts.get_phrase_ids(rows), prompts.get_strata(rows)
    blocks = holdout_groups(labels, phrase_ids)
    kind, groups, reason, _, fixed_words = _choose_groups(design, rows, labels)
    is_free = design.settings.hold_out is None and design.run_ids is None and not is_phonetic
    if (
        strata is not None
        and kind == "text"
        and is_free
        and _is_crossed(labels, groups, phrase_ids)
    ):
        # A few words are too small a sample to predict new ones from. Given the word, it is no
        # shortcut to the key, so its other recordings may train the model.
        strata, fixed_words = numbered(strata, groups), numbered(groups)
        kind, groups, reason = "utterance", phrase_ids, messages.WORDS_HELD_FIXED
    if not np.array_equal(blocks, numbered(phrase_ids)):  # Long recordings were cut into blocks.
        is_repeated = groups_of_label(groups, phrase_ids) > 1
        kind = kind if is_repeated.any() else "block"
        groups = np.where(is_repeated, -1 - groups, blocks)
    groups = numbered(groups)
    if (group_count := int(groups.max()) + 1) < LEAST_TEXTS:
        raise Withheld(messages.describe_too_few_texts(group_count))
    return Holdout(kind, groups, reason, strata, fixed_words)


def _is_crossed(labels: Integers, texts: Integers, phrase_ids: Integers) -> bool:
    """Return whether each phrase has one label, and most texts have several phrases of each."""
    if distinct_by(phrase_ids, labels).max() > 1:
        return False
    first_rows = np.unique(phrase_ids, return_index=True)[1]
    texts, labels = numbered(texts[first_rows]), numbered(labels[first_rows])
    cell_sizes, label_count = np.bincount(numbered(texts, labels)), labels.max() + 1
    is_complete = np.median(distinct_by(texts, labels)) == label_count
    return bool(is_complete and np.median(cell_sizes) >= MIN_RECORDINGS_PER_CELL)


def require_phones_unconfounded(design: Design) -> None:
    """Raise `Withheld` if phones may come in blocks and there is no baseline to level by."""
    if design.blocks == "confounded":
        raise Withheld(messages.describe_confounded_phones(design.order))


def require_key_unconfounded(
    design: Design,
    rows: Integers,
    labels: Integers,
    groups: Integers,
    key: str,
    *,
    is_phonetic: bool,
) -> None:
    """Raise `Withheld` if drift could pass for information about the `labels` of `key`.

    `is_phonetic` is true for a class of phones, whose models get levelled features.
    """
    if "blocks" in design.settings.ignored or design.order.status == "random":
        return
    if is_phonetic and design.blocks == "surroundings":
        return
    timeline, phrases = design.prompts.timeline, design.prompts.phrases
    token_rows = run_starts(timeline.interval[rows])
    intervals, labels = timeline.interval[rows[token_rows]], labels[token_rows]
    is_constant = distinct_by(timeline.interval_utterance[intervals], labels).max() == 1
    if (design.order.status == "unknown" and is_constant and not is_phonetic) or order_predicts(
        labels, phrases.ranks[phrases.of_interval[intervals]], groups[token_rows]
    ):
        raise Withheld(messages.describe_confounded_key(design.order, key))


def draw_null_rows(
    design: Design, rows: Integers, groups: Integers | None, seed: int
) -> Integers | None:
    """Return indices into `rows` that permute labels between `groups`.

    The result is None if the design has no shortcuts, so that any shift is a valid null.
    """
    prompts = design.prompts
    if not (prompts.has_slots or prompts.repeated_fraction > 0.5):
        return None
    intervals = prompts.timeline.interval[rows]
    if groups is None:
        try:
            groups = _choose_groups(design, rows, prompts.timeline.label[rows]).groups
        except Withheld:
            groups = prompts.text_ids[-1][intervals]
    phrase_indices = prompts.phrases.of_interval[intervals]
    return permute_rows(intervals, phrase_indices, prompts.slots[intervals], groups, seed)


def _choose_groups(design: Design, rows: Integers, labels: Integers) -> Holdout:
    intervals = design.prompts.timeline.interval[rows]
    return choose_groups(
        design.prompts, intervals, labels, design.settings.hold_out, design.run_ids
    )

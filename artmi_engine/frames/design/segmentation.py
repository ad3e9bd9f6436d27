"""Splitting recordings into phrases, so that each phrase holds one prompt."""

from collections.abc import Collection

import numpy as np

from artmi_engine.arrays import Integers, Mask
from artmi_engine.frames.design.carriers import FIXED
from artmi_engine.frames.design.groups import LEAST_TEXTS, linked
from artmi_engine.frames.design.phrases import find_tokens, measure_pauses, split_phrases
from artmi_engine.frames.design.prompt_structure import PromptStructure
from artmi_engine.frames.design.repeats import find_repeated_stretches
from artmi_engine.frames.timeline import Timeline

LONG_RECORDING_SECONDS = 8.0
LONG_PAUSE_SECONDS, SHORT_PAUSE_SECONDS = 0.3, 0.1
# A split at short pauses must reveal repetitions of this further fraction of the tokens.
MIN_REPEATED_GAIN = 0.2


def segment_recordings(
    timeline: Timeline,
    pauses: Collection[str],
    sentence_ids: Integers | None,
    recording_ranks: Integers,
    *,
    with_slots: bool,
) -> PromptStructure:
    """Return the phrases with their texts. A recording stays whole unless a split reveals more.

    It is split at pauses, and then around stretches of labels that still recur in other texts.
    """
    tokens = find_tokens(timeline, pauses)
    pause_seconds, recordings = (
        measure_pauses(timeline, tokens),
        timeline.interval_utterance[tokens],
    )
    durations = np.array([recording.span[1] for recording in timeline.takes])
    is_in_long_recording = durations[recordings] > LONG_RECORDING_SECONDS

    def analyse_split(breaks: Mask | None, known_texts: Integers | None = None) -> PromptStructure:
        phrases = split_phrases(timeline, tokens, recording_ranks, breaks)
        return PromptStructure(phrases, timeline.label_names, known_texts, with_slots=with_slots)

    structure = analyse_split(is_in_long_recording & (pause_seconds >= LONG_PAUSE_SECONDS))
    if not len(tokens):
        return structure
    if structure.phrases.is_split and not (structure.has_slots or structure.repeated.mean() > 0.5):
        structure = analyse_split(None)

    is_after_pause, repeated_fraction = (
        pause_seconds >= SHORT_PAUSE_SECONDS,
        structure.repeated.mean(),
    )
    is_one_list = len(np.unique(structure.text)) < LEAST_TEXTS and is_in_long_recording.all()
    min_fraction = 0.5 if is_one_list else max(repeated_fraction + MIN_REPEATED_GAIN, 0.5)
    if min_fraction < 1 and is_after_pause.sum() >= len(durations) / 4:
        finer = analyse_split(is_after_pause)
        if finer.repeated.mean() > min_fraction:
            structure = finer

    phrases, texts = structure.phrases, structure.text
    if sentence_ids is not None and not phrases.is_split:
        texts = linked(texts, sentence_ids[recordings])
    stretches = find_repeated_stretches(
        phrases.labels, phrases.of_token, texts, structure.slot != FIXED, pause_seconds
    )
    return analyse_split(stretches.is_start, stretches.text_ids) if stretches else structure

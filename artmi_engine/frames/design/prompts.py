"""What a speaker was prompted to say: repeated texts, carrier phrases and their slots."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from artmi_engine.arrays import Integers, Mask, freeze, numbered
from artmi_engine.frames.design.carriers import FIXED
from artmi_engine.frames.design.groups import linked
from artmi_engine.frames.design.phrases import Phrases, subdivide_phrases
from artmi_engine.frames.design.prompt_structure import FREE, refine_strata
from artmi_engine.frames.design.segmentation import segment_recordings
from artmi_engine.frames.timeline import Timeline

# A long vowel has late frames that a short one lacks, so time in the token is part of a stratum.
STRATUM_SECONDS, MIN_PHRASES_PER_STRATUM = 0.05, 8


@dataclass(frozen=True, eq=False)
class Prompts:
    timeline: Timeline
    phrases: Phrases
    stretches: Phrases
    """The phrases, with long ones subdivided: the unit in which positions are compared."""

    slots: Integers
    """For each interval, its slot in a carrier from 0, or FIXED, or FREE."""
    strata: Integers
    """For each interval, a number for its position in its word; 0 outside slots."""
    text_ids: tuple[Integers, ...]
    """For each interval, its text: by the metadata or the phones if given, and by its own tier."""

    prompt_ids: Integers
    """A number for each phrase, shared by those whose varying tokens have the same texts."""
    linked_prompt_ids: Integers
    """The same, also shared by copies and by phrases of one stated text."""

    carriers: tuple[str, ...] | None
    """The carrier phrases; empty for isolated words, and None for plain sentences."""
    carrier_mask: Mask
    """The frames whose label follows from their position in the phrase."""

    phrase_count: int
    text_count: int
    repeated_fraction: float
    """These three count only phrases, texts and tokens outside the carrier."""

    def __post_init__(self) -> None:
        freeze([*vars(self).values(), *self.text_ids])

    @property
    def has_slots(self) -> bool:
        return self.carriers is not None

    @property
    def varying_tokens(self) -> Integers:
        """The intervals that are neither pauses nor part of a carrier."""
        return self.phrases.tokens[self.slots[self.phrases.tokens] != FIXED]

    def get_phrase_ids(self, rows: Integers) -> Integers:
        """Return a number for the phrase of each labelled row, which copies share."""
        return self.phrases.identity[self.phrases.of_interval[self.timeline.interval[rows]]]

    def get_phrases_and_prompts(self, rows: Integers) -> tuple[Integers, Integers]:
        """Return for each row, labelled or not, its phrase and a number for what was said in it."""
        phrase_indices = self.phrases.first_row.searchsorted(rows, "right") - 1
        return phrase_indices, self.linked_prompt_ids[phrase_indices]

    def get_strata(self, rows: Integers) -> Integers | None:
        """Return a number for what each row's position reveals; None in plain sentences."""
        if not self.has_slots:
            return None
        timeline, intervals = self.timeline, self.timeline.interval[rows]
        strata = self.strata[intervals]
        elapsed = (timeline.time[rows] - timeline.interval_span[0, intervals]) // STRATUM_SECONDS
        return refine_strata(
            strata, np.where(strata, elapsed, 0), self.get_phrase_ids(rows), MIN_PHRASES_PER_STRATUM
        )


def detect_prompts(
    timeline: Timeline,
    pauses: Collection[str],
    sentence_ids: Integers | None,
    recording_ranks: Integers,
    *,
    with_slots: bool,
) -> Prompts:
    """Find the prompts from the labels. `sentence_ids` gives each recording's text, if stated."""
    structure = segment_recordings(
        timeline, pauses, sentence_ids, recording_ranks, with_slots=with_slots
    )
    phrases = structure.phrases

    def expand_to_intervals(token_values: Integers, phrase_values: Integers) -> Integers:
        values = phrase_values[phrases.of_interval]
        values[phrases.tokens] = token_values
        return values

    pause_slots = np.full(len(phrases), FREE)
    pause_slots[phrases.of_token[structure.slot != FREE]] = FIXED
    slots = expand_to_intervals(structure.slot, pause_slots)
    is_varying = structure.slot != FIXED
    prompt_ids = _number_prompts(
        len(phrases), phrases.of_token[is_varying], structure.text[is_varying]
    )
    text_ids, stated_ids = [expand_to_intervals(structure.text, structure.phrase_text)], prompt_ids
    if sentence_ids is not None and not phrases.is_split:
        text_ids.insert(0, sentence_ids[timeline.interval_utterance])
        stated_ids = linked(prompt_ids, sentence_ids)
    return Prompts(
        timeline=timeline,
        phrases=phrases,
        stretches=subdivide_phrases(timeline, phrases, recording_ranks),
        slots=slots,
        strata=expand_to_intervals(structure.stratum, np.zeros(len(phrases), np.intp)),
        text_ids=tuple(text_ids),
        prompt_ids=prompt_ids,
        linked_prompt_ids=linked(stated_ids, phrases.identity),
        carriers=tuple(structure.carriers) if structure.has_slots else None,
        carrier_mask=timeline.of_frames(slots == FIXED),
        phrase_count=len(np.unique(phrases.of_token[is_varying])),
        text_count=len(np.unique(structure.text[is_varying])),
        repeated_fraction=float(structure.repeated[is_varying].mean()) if is_varying.any() else 0.0,
    )


def _number_prompts(phrase_count: int, token_phrases: Integers, token_texts: Integers) -> Integers:
    """Return a number for each phrase, shared by those whose tokens have the same texts."""
    text_sets: list[set[int]] = [set() for _ in range(phrase_count)]
    for token in np.unique(numbered(token_phrases, token_texts), return_index=True)[1].tolist():
        text_sets[token_phrases[token]].add(token_texts[token])
    ids: dict[object, int] = {}
    keys = (frozenset(texts) or index for index, texts in enumerate(text_sets))
    return np.array([ids.setdefault(key, len(ids)) for key in keys])

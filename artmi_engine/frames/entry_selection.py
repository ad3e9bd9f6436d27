"""Applying the conditions on metadata to a corpus, before any file is read."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from artmi_engine.arrays import Mask
from artmi_engine.data.phonology.factors import PHONE
from artmi_engine.data.phonology.ipa import bundled_factors
from artmi_engine.data.utterance import Entry
from artmi_engine.errors import UsageError, counted, first_few
from artmi_engine.frames.conditions import Condition
from artmi_engine.frames.keys import NEIGHBOUR_OFFSETS, POSITION, STRESS, TONE, Key, find_keys
from artmi_engine.frames.tokens import Values, about


class EntrySelection(NamedTuple):
    speakers: set[str]
    """Those with an utterance that meets the conditions."""

    conditions: list[Condition]
    """With their commas resolved against the whole corpus, so that all speakers get one reading."""

    notices: list[str]


def select_entries(entries: Sequence[Entry], conditions: Sequence[Condition]) -> EntrySelection:
    rows = [about(entry) for entry in entries] if conditions else []
    keys = {Key("metadata", name) for row in rows for name in row}
    built_in_names = {PHONE, *NEIGHBOUR_OFFSETS, STRESS, TONE, POSITION, *bundled_factors()}
    is_selected, resolved, notices = np.ones(len(entries), bool), [], []
    for condition in conditions:
        for key in find_keys(condition.key, keys):
            values = np.array([row.get(key.name, "") for row in rows], object)
            try:
                condition = condition.resolve_commas(values, exact=False)
                is_match = _test_values(condition, values)
            except UsageError:
                if condition.key not in built_in_names:
                    raise
                continue  # Only the labels show whether the name is ambiguous.
            if condition.operator == "!=" and _is_speaker_attribute(entries, values, is_match):
                is_match &= values != ""
            is_selected &= is_match
            if (is_dropped := (values == "") & ~is_match).any():
                notices.append(_describe_missing(entries, is_dropped.tolist(), condition))
        resolved.append(condition)
    speakers = {entries[index].speaker for index in np.flatnonzero(is_selected).tolist()}
    return EntrySelection(speakers, resolved, notices)


def _test_values(condition: Condition, values: Values) -> Mask:
    is_match, missing = condition.test(values, exact=False)
    if missing:
        raise UsageError(next(iter(missing.values())))
    return is_match


def _is_speaker_attribute(entries: Sequence[Entry], values: Values, is_match: Mask) -> bool:
    """Return whether each speaker has one of `values`, and a stated value matches.

    A missing value is then unknown, as a group is. In a flag such as `excluded`, it means no.
    """
    speakers = [entry.speaker for entry in entries]
    is_constant = len(set(zip(speakers, values.tolist(), strict=True))) == len(set(speakers))
    return is_constant and bool((is_match & (values != "")).any())


def _describe_missing(
    entries: Sequence[Entry], is_dropped: Sequence[bool], condition: Condition
) -> str:
    """Name whole speakers where all their utterances lack the value, and else the utterances."""
    pairs = list(zip(entries, is_dropped, strict=True))
    remaining_speakers = {entry.speaker for entry, dropped in pairs if not dropped}
    names = dict.fromkeys(
        f"{entry.speaker}/{entry.name}" if entry.speaker in remaining_speakers else entry.speaker
        for entry, dropped in pairs
        if dropped
    )
    return (
        f"left out {counted(sum(is_dropped), 'utterance')} with no {condition.key}: "
        f"{first_few(names, 10)}"
    )

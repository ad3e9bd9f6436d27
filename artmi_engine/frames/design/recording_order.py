"""The order in which a speaker's recordings were made, and whether it is known."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time
from typing import Any, Literal

import numpy as np

from artmi_engine.arrays import Integers, freeze
from artmi_engine.data.utterance import Utterance
from artmi_engine.errors import first_few
from artmi_engine.frames.tokens import about

RECORDING_ORDER_KEY = "recording_order"
# A running number uses at least this fraction of its range; a code such as 101, 102, 201 does not.
MIN_NUMBER_DENSITY = 0.1
# Numbers that restart in smaller directories count an item's repetitions, not a session's trials.
MIN_SESSION_SIZE = 8

type OrderSetting = Literal["random", "names"]
type SortKeys = Sequence[Any]


@dataclass(frozen=True, eq=False)
class RecordingOrder:
    status: Literal["known", "random", "unknown"]

    ranks: Integers
    """Each recording's position. Unless `status` is known, this is only the order of the names."""

    problems: tuple[str, ...] = ()
    """Why the values of the key `recording_order` could not be used."""

    def __post_init__(self) -> None:
        freeze([self.ranks])


class _UnusableKeyError(ValueError):
    """The values of the key `recording_order` do not define an order."""


def find_recording_order(
    utterances: Sequence[Utterance], setting: OrderSetting | None
) -> RecordingOrder:
    """Return the order by the key `recording_order`, else by `setting`, else by running numbers."""
    indices_by_speaker = defaultdict(list)
    for index, utterance in enumerate(utterances):
        indices_by_speaker[utterance.speaker].append(index)
    ordered_indices, problems, statuses = list[int](), list[str](), set[str]()
    for indices in indices_by_speaker.values():
        recordings, sort_keys = [utterances[index] for index in indices], None
        try:
            sort_keys = _read_key(recordings)
        except _UnusableKeyError as error:
            problems.append(f"the key {RECORDING_ORDER_KEY} was not used: {error}")
        if sort_keys is None and setting == "random":
            statuses.add("random")
        sort_keys = sort_keys or _find_running_numbers(recordings)
        if sort_keys is None and setting is None:
            statuses.add("unknown")
        if sort_keys is None and (setting == "names" or all(r.sources for r in recordings)):
            sort_keys = [(_split_name(r.session), _split_name(r.name)) for r in recordings]
        pairs = sorted(zip(sort_keys or indices, indices, strict=True))
        ordered_indices += [index for _, index in pairs]
    return RecordingOrder(
        "unknown" if "unknown" in statuses else "random" if statuses else "known",
        np.argsort(ordered_indices),
        tuple(problems),
    )


def _read_key(recordings: Sequence[Utterance]) -> SortKeys | None:
    """Return sort keys from the metadata, or None if no recording has a value."""
    texts = [about(recording).get(RECORDING_ORDER_KEY, "").strip() for recording in recordings]
    if not any(texts):
        return None
    if missing := [r.name for r, text in zip(recordings, texts, strict=True) if not text]:
        raise _UnusableKeyError(f"it is missing for {first_few(missing, 3)}; fill it in")
    values = _parse_values(texts)
    if sort_keys := _make_unique(values, recordings, min_session_size=1):
        return sort_keys
    duplicate = texts[values.index(Counter(values).most_common(1)[0][0])]
    raise _UnusableKeyError(f"several recordings have {duplicate!r}; give each its own value")


def _parse_values(texts: Sequence[str]) -> list[Any]:
    """Return `texts` as numbers, ISO 8601 timestamps or times of day, all of one kind."""
    parsers: Sequence[Callable[[str], Any]] = (
        _parse_number,
        lambda text: datetime.fromisoformat(text).replace(tzinfo=None),
        lambda text: time.fromisoformat(text.zfill(8) if text.count(":") == 2 else text.zfill(5)),
    )
    invalid_index = 0
    for parse in parsers:
        values: list[Any] = []
        with suppress(ValueError):
            values.extend(map(parse, texts))
            return values
        invalid_index = max(invalid_index, len(values))
    raise _UnusableKeyError(
        f"it has the value {texts[invalid_index]!r}; give numbers, or times as 2024-05-31 14:05:00"
    )


def _parse_number(text: str) -> float:
    if not math.isfinite(number := float(text.replace(",", "."))):
        raise ValueError(text)
    return number


def _find_running_numbers(recordings: Sequence[Utterance]) -> SortKeys | None:
    """Return sort keys if a numeric field of the names counts the recordings, unambiguously."""
    # A name that a speaker has twice starts with its session.
    fields = [_split_name(recording.name.rpartition("/")[2])[1::2] for recording in recordings]
    field_count, candidates = min(map(len, fields)), {}
    for field_index in range(-field_count, field_count):
        numbers = [int(numeric_fields[field_index]) for numeric_fields in fields]
        is_dense = len(set(numbers)) >= MIN_NUMBER_DENSITY * (max(numbers) - min(numbers) + 1)
        if is_dense and (sort_keys := _make_unique(numbers, recordings, MIN_SESSION_SIZE)):
            candidates[*sorted(range(len(numbers)), key=sort_keys.__getitem__)] = sort_keys
    return next(iter(candidates.values())) if len(candidates) == 1 else None


def _make_unique(
    values: Sequence[Any], recordings: Sequence[Utterance], min_session_size: int
) -> SortKeys | None:
    """Return `values` if they are distinct, or with their sessions if they restart in each."""
    if len(set(values)) == len(values):
        return values
    sessions = [_split_name(recording.session) for recording in recordings]
    sort_keys = list(zip(sessions, values, strict=True))
    are_large = np.median([*Counter(sessions).values()]) >= min_session_size
    return sort_keys if are_large and len(set(sort_keys)) == len(sort_keys) else None


def _split_name(name: str) -> tuple[str | int, ...]:
    """Return alternating text and numbers, which sort in natural order."""
    parts = re.split(r"([0-9]{1,18})", name.casefold())
    return tuple(int(part) if index % 2 else part for index, part in enumerate(parts))

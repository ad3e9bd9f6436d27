"""Detecting several people, or sessions, among recordings that would count as one speaker.

Names alone prove nothing, since they may encode conditions, and nor does a step in the positions,
since a sensor may have been glued on again. The evidence is a part of the names at which the
sensors all change their positions.
"""

import itertools
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from artmi_engine.arrays import Floats
from artmi_engine.corpus.assembly import StoredUtterance
from artmi_engine.data.marks import without_marks
from artmi_engine.data.sensors import find_sensors
from artmi_engine.errors import ArtmiError, NeedsSettings, first_few

MIN_GROUP_SIZE, MIN_RELATIVE_SIZE, MIN_GROUPED_SHARE = 2, 0.1, 0.8
MAX_PREFIX_LENGTH, MAX_TOKEN_COUNT = 8, 4
# These bound the number of files that are read.
MAX_GROUP_COUNT, SAMPLE_SIZE, MAX_ROW_COUNT = 6, 3, 2000
# A shift must exceed these multiples of the sensor's scatter between recordings, of its movement
# within them, and of the sensors' distance from their centroid.
SCATTER_RATIO, MOVEMENT_RATIO, RADIUS_RATIO = 3.0, 1.0, 0.15
MIN_SHIFTED_SHARE, MIN_SHIFTED_COLUMN_SHARE = 0.6, 0.4
# Each other sensor must shift by this share of its threshold.
MIN_RELATIVE_SHIFT = 0.3
TOKEN, DELIMITER = "[^_. -]+", "[_. -]+"
NO_PATTERN_REMEDY = "move each into its own directory"
TWO_DIGITS = re.compile(r"\d\d")


class PooledSpeakers(NamedTuple):
    speaker: str
    groups: list[str]

    pattern: str | None
    """A speaker pattern that separates `groups`, if one fits the whole corpus."""

    @property
    def problem(self) -> str:
        remedy = f"give --speaker-pattern '{self.pattern}'" if self.pattern else NO_PATTERN_REMEDY
        return (
            f"the recordings named {first_few(self.groups)} would count as one speaker, "
            f"{self.speaker}, but all sensors lie elsewhere in each, as in other people or "
            f"sessions; {remedy}, or --one-speaker to pool them"
        )

    @property
    def notice(self) -> str:
        return f"{first_few(self.groups)} count as separate speakers, by their sensors' positions"

    @property
    def starter(self) -> str:
        return (
            f"# The part of a file's name that says who speaks: {first_few(self.groups)}.\n"
            f"speaker_pattern = '{self.pattern}'"
        )


class _Posture(NamedTuple):
    """One recording's sensors, or its columns if they have no names yet."""

    centres: dict[str, Floats]
    movements: dict[str, float]
    are_sensors: bool
    labels: frozenset[str] = frozenset()


def find_pooled_speakers(entries: Sequence[StoredUtterance]) -> PooledSpeakers | None:
    entries_of = defaultdict(list)
    for entry in entries:
        if entry.files[0].reader.role == "track":
            entries_of[entry.speaker].append(entry)
    measure = cache(_measure_posture)

    def compare_groups(groups: Sequence[Sequence[StoredUtterance]], sample_size: int) -> list[bool]:
        samples = (_sample_evenly(group, sample_size) for group in groups)
        postures = [list(filter(None, map(measure, sample))) for sample in samples]
        pairs = itertools.combinations(postures, 2)
        # An unreadable recording leaves the first comparison open.
        if sample_size == 1:
            return [not (a and b) or _is_shifted(a, b) for a, b in pairs]
        return [_is_shifted(a, b) for a, b in pairs if min(len(a), len(b)) >= MIN_GROUP_SIZE]

    for speaker, members in entries_of.items():
        best, best_score = None, (0.0, 0)
        for pattern, groups in _partition_by_name(members):
            sampled = _sample_evenly(list(groups.values()), MAX_GROUP_COUNT)
            # One recording of each group rules out most groupings.
            if not any(compare_groups(sampled, 1)):
                continue
            shifted = compare_groups(sampled, SAMPLE_SIZE)
            if any(shifted) and (score := (sum(shifted) / len(shifted), len(groups))) > best_score:
                best, best_score = (list(groups), pattern), score
        if best:
            return PooledSpeakers(speaker, best[0], _extend_pattern(best[1], entries))
    return None


def _extend_pattern(name_pattern: str, entries: Sequence[StoredUtterance]) -> str | None:
    """Return a pattern for the whole corpus that also keeps its present speakers apart."""
    pattern = name_pattern
    if len({entry.speaker for entry in entries}) > 1:
        if not name_pattern.startswith("^("):
            return None
        pattern = f"^(.*/{name_pattern[2:]}[^/]*$"
    files = (entry.files[0] for entry in entries)
    is_general = all(
        re.search(pattern, f.file_name) or re.search(pattern, f.relative) for f in files
    )
    return pattern if is_general else None


def _sample_evenly[T](items: Sequence[T], count: int) -> list[T]:
    return [items[i] for i in np.unique(np.linspace(0, len(items) - 1, count).round().astype(int))]


def _partition_by_name(
    entries: Sequence[StoredUtterance],
) -> Iterator[tuple[str, dict[str, list[StoredUtterance]]]]:
    """Yield each distinct grouping by a word or a prefix of the file names, with its pattern."""
    patterns = [
        *(f"^{(TOKEN + DELIMITER) * index}({TOKEN})" for index in range(MAX_TOKEN_COUNT)),
        "^([A-Za-z]+)",
        "^([A-Za-z]*[0-9]+)",
        *(f"^(.{{{length}}})" for length in range(MAX_PREFIX_LENGTH, 0, -1)),
    ]
    names, seen = [entry.files[0].name for entry in entries], set[tuple[int, ...]]()
    for pattern in patterns:
        compiled, groups = re.compile(pattern), defaultdict(list)
        for name, entry in zip(names, entries, strict=True):
            match = compiled.match(name)
            # The first digits of a recording's number are no name.
            if not match or TWO_DIGITS.match(name, match.end() - 1):
                break
            groups[match[1]].append(entry)
        else:
            # A few recordings of another name may be calibrations.
            min_size = max(MIN_GROUP_SIZE, MIN_RELATIVE_SIZE * max(map(len, groups.values())))
            large = {key: group for key, group in groups.items() if len(group) >= min_size}
            is_covering = sum(map(len, large.values())) >= MIN_GROUPED_SHARE * len(entries)
            signature = tuple(
                id(entry) for group in groups.values() for entry in (group[0], group[-1])
            )
            if len(large) > 1 and is_covering and signature not in seen:
                seen.add(signature)
                yield pattern, large


def _measure_posture(entry: StoredUtterance) -> _Posture | None:
    try:
        utterance = entry.read(audio=False)
    except NeedsSettings as error:
        if error.samples is None:
            return None
        rows = error.samples[:: 1 + len(error.samples) // MAX_ROW_COUNT].astype(float)
        return _summarise({str(i): rows[:, [i]] for i in range(rows.shape[1])}, are_sensors=False)
    except ArtmiError:
        return None  # The analysis will name the cause.
    if (track := utterance.ema) is None:
        return None
    rows = without_marks(track).samples[:: 1 + len(track) // MAX_ROW_COUNT].astype(float)
    sensors = find_sensors(tuple(track.channels))
    points = {key: rows[:, list(sensor.columns.values())] for key, sensor in sensors.items()}
    points = {key: values for key, values in points.items() if np.isfinite(values).any()}
    references = [values for key, values in points.items() if sensors[key].is_reference]
    points = {key: values for key, values in points.items() if not sensors[key].is_reference}
    if len(references) > 1 and len({v.shape for v in [*references, *points.values()]}) == 1:
        # The head may have moved, which distances from the references do not show.
        with np.errstate(all="ignore"):
            points = {
                key: np.column_stack([np.linalg.norm(values - r, axis=1) for r in references])
                for key, values in points.items()
            }
    labels = frozenset(label for tier in utterance.tiers for label in tier.labels)
    return _summarise(points, are_sensors=True)._replace(labels=labels)


def _summarise(points: dict[str, Floats], *, are_sensors: bool) -> _Posture:
    centres, movements = {}, {}
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        for key, values in points.items():
            if (movement := float(np.sqrt(np.nanvar(values, axis=0).sum()))) > 0:
                centres[key], movements[key] = np.nanmedian(values, axis=0), movement
    return _Posture(centres, movements, are_sensors)


def _is_shifted(first: Sequence[_Posture], second: Sequence[_Posture]) -> bool:
    """Return whether all sensors lie elsewhere in `first` than in `second`."""
    label_sets = [{posture.labels for posture in group} for group in (first, second)]
    if len(first) > 1 and label_sets[0] != label_sets[1] and max(map(len, label_sets)) == 1:
        return False  # Each group repeats its own word or vowel, which has its own posture.
    postures = [*first, *second]
    keys = [key for key in postures[0].centres if all(key in p.centres for p in postures)]
    if len(keys) < 2 or len({p.centres[key].shape for p in postures for key in keys}) > 1:
        return False
    with np.errstate(all="ignore"):
        # Recordings × sensors × axes.
        groups = [np.array([[p.centres[key] for key in keys] for p in g]) for g in (first, second)]
        medians = [np.median(group, axis=0) for group in groups]
        deviations = np.concatenate([g - m for g, m in zip(groups, medians, strict=True)])
        scatter = np.sqrt(np.square(deviations).sum(axis=2).mean(axis=0))
        movement = np.median([[p.movements[key] for key in keys] for p in postures], axis=0)
        threshold = np.maximum(SCATTER_RATIO * scatter, MOVEMENT_RATIO * movement)
        shift = np.linalg.norm(medians[0] - medians[1], axis=1)
        if not postures[0].are_sensors:
            return bool(np.mean(shift > 2 * threshold) >= MIN_SHIFTED_COLUMN_SHARE)
        radius = np.sqrt(medians[0].var(axis=0).sum())
        ratios = shift / np.maximum(threshold, RADIUS_RATIO * radius)
    return bool(np.mean(ratios > 1) >= MIN_SHIFTED_SHARE and ratios.min() > MIN_RELATIVE_SHIFT)

"""Lasting steps in a sensor's mean position. Their cause may be re-gluing, or a new condition."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from artmi_engine.arrays import Floats, Integers, Mask, run_starts
from artmi_engine.data.sensors import find_sensors
from artmi_engine.frames.design.change_points import (
    MIN_RUN_COUNT,
    compute_levels,
    find_change_points,
    match_change_point,
)
from artmi_engine.frames.design.phrase_means import compute_phrase_means, list_channels
from artmi_engine.frames.design.prompts import Prompts
from artmi_engine.frames.tokens import about

# As a fraction of the sensor's movement. Smaller steps also follow a break or a new posture.
LARGE_STEP_RATIO = 0.6
# A key that changes more often than this changes near any step by chance.
MIN_MEAN_BLOCK_LENGTH = 4


@dataclass(frozen=True)
class PositionStep:
    speaker: str
    source: str
    """The name of a sensor, or of a channel that a preprocessor added."""
    columns: tuple[int, ...]
    """Its channels, as indices into `list_channels`."""

    stretch: int
    """The first stretch after the step."""

    before: tuple[float, ...]
    after: tuple[float, ...]
    """The mean position on either side, in the tracks' unit."""

    is_large: bool
    confounded_key: str | None
    """A metadata key whose value changes there."""

    @property
    def magnitude(self) -> float:
        return float(np.linalg.norm(np.subtract(self.after, self.before)))


def find_position_steps(
    prompts: Prompts, baseline_mask: Mask | None, is_speech: Mask, run_ids: Integers
) -> tuple[PositionStep, ...]:
    """Return the steps in the stretches' mean positions: over `baseline_mask`, or else over speech.

    `run_ids` numbers each phrase's run of repetitions.
    """
    timeline, stretches = prompts.timeline, prompts.stretches
    if stretches is not prompts.phrases:
        # Each further stretch of a phrase says something new, and so starts a run.
        owners = prompts.phrases.first_row.searchsorted(stretches.first_row[:-1], "right") - 1
        owners = owners.clip(max=len(run_ids) - 1)[stretches.order]
        is_new_run = (np.diff(run_ids[owners]) != 0) | (np.diff(owners) == 0)
        run_ids = np.append(0, is_new_run.cumsum())[stretches.ranks]
    means, variances, residuals = compute_phrase_means(timeline, stretches, is_speech)
    if baseline_mask is not None:
        means, _, residuals = compute_phrase_means(timeline, stretches, baseline_mask)
    sensors, derived = _find_sources(prompts)
    movements = {
        name: _measure_movement(variances[:, c]) for name, c in (sensors | derived).items()
    }
    # A sensor that hardly moves wanders as far as the others, without having come off.
    min_movement = float(np.median([movements[name] for name in sensors] or 0))
    movements |= {name: max(movements[name], min_movement) for name in sensors}
    steps = []
    for speaker, ordered_phrases in _order_phrases_by_speaker(prompts).items():
        blocked_keys = dict(_find_blocked_keys(prompts, ordered_phrases))
        for source, columns in (sensors | derived).items():
            is_finite = np.isfinite(means[ordered_phrases][:, columns]).all(axis=1)
            if len(phrases := ordered_phrases[is_finite]) < 2 * MIN_RUN_COUNT:
                continue
            series = residuals[np.ix_(phrases, columns)]
            points = find_change_points(series, run_ids[phrases], movements[source])
            key_changes = {
                k: run_starts(values[is_finite])[1:] for k, values in blocked_keys.items()
            }
            points, keys = _match_keys(series, points, key_changes)
            levels = compute_levels(means[np.ix_(phrases, columns)], points)
            for point, key, (before, after) in zip(
                points, keys, itertools.pairwise(levels), strict=True
            ):
                # A few recordings at either end differ from the rest for many reasons.
                balance = 4 * point * (len(phrases) - point) / len(phrases) ** 2
                size = np.linalg.norm(after - before) * balance**0.25
                steps.append(
                    PositionStep(
                        speaker=speaker,
                        source=source,
                        columns=tuple(columns),
                        stretch=int(phrases[point]),
                        before=tuple(before.tolist()),
                        after=tuple(after.tolist()),
                        is_large=bool(size > LARGE_STEP_RATIO * movements[source]),
                        confounded_key=key,
                    )
                )
    return tuple(steps)


def compute_step_offsets(prompts: Prompts, steps: Sequence[PositionStep]) -> Floats:
    """Return (stretches, channels) offsets that move each sensor to where it lay longest."""
    offsets = np.zeros((len(prompts.stretches), len(list_channels(prompts.timeline))))
    phrases_by_speaker, ranks = _order_phrases_by_speaker(prompts), prompts.stretches.ranks
    for (speaker, columns), group in itertools.groupby(steps, lambda s: (s.speaker, s.columns)):
        source_steps, phrases = list(group), phrases_by_speaker[speaker]
        levels = np.array([source_steps[0].before, *(step.after for step in source_steps)])
        step_ranks = ranks[[step.stretch for step in source_steps]]
        segments = step_ranks.searchsorted(ranks[phrases], "right")
        offsets[np.ix_(phrases, columns)] = (
            levels[np.bincount(segments).argmax()] - levels[segments]
        )
    return offsets


def _find_sources(prompts: Prompts) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
    """Return the columns of each articulator's sensor, and of each derived channel."""
    channels = list_channels(prompts.timeline)
    sensors = find_sensors(tuple(channels)).values()
    derived = {name for recording in prompts.timeline.takes for name in recording.derived}
    return (
        {sensor.name: [*sensor.columns.values()] for sensor in sensors if not sensor.is_reference},
        {name: [column] for column, name in enumerate(channels) if name in derived},
    )


def _order_phrases_by_speaker(prompts: Prompts) -> dict[str, Integers]:
    phrases, recordings = prompts.stretches, prompts.timeline.takes
    speakers = np.array([recording.utterance.speaker for recording in recordings])
    ordered_speakers = speakers[phrases.recording[phrases.order]]
    return {
        name: phrases.order[ordered_speakers == name] for name in dict.fromkeys(speakers.tolist())
    }


def _find_blocked_keys(
    prompts: Prompts, ordered_phrases: Integers
) -> Iterator[tuple[str, np.ndarray]]:
    """Yield the metadata keys that come in blocks, fewest first, with each phrase's value."""
    recordings = prompts.stretches.recording[ordered_phrases].tolist()
    metadata_of = {index: about(prompts.timeline.takes[index].utterance) for index in {*recordings}}
    metadata = [metadata_of[index] for index in recordings]
    keys = dict.fromkeys(key for values in metadata for key in values if key != "utterance")
    columns = {key: np.array([values.get(key, "") for values in metadata]) for key in keys}
    # A directory may only mirror a key of the user's, which says more.
    for key in sorted(keys, key=lambda key: (len(run_starts(columns[key])), key == "session")):
        if 1 < len(run_starts(columns[key])) <= len(recordings) / MIN_MEAN_BLOCK_LENGTH:
            yield key, columns[key]


def _match_keys(
    series: Floats, points: Sequence[int], key_changes: Mapping[str, Integers]
) -> tuple[list[int], list[str | None]]:
    """Return `points`, each moved to a change of key that fits about as well, and those keys."""
    edges, keys = [0, *points, len(series)], list[str | None]([None] * len(points))
    for index in range(len(points)):
        first, point, stop = edges[index : index + 3]
        for key, changes in key_changes.items():
            if match := match_change_point(series[first:stop], point - first, changes - first):
                edges[index + 1], keys[index] = first + match, key
                break
    return edges[1:-1], keys


def _measure_movement(variances: Floats) -> float:
    """Return a sensor's RMS distance from its mean in the median phrase."""
    totals = variances.sum(axis=1)
    totals = totals[np.isfinite(totals)]
    return float(np.sqrt(np.median(totals))) if len(totals) else 0.0

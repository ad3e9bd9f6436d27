"""One speaker's tracks on a coarse grid, in stretches of a few seconds."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from artmi_engine.arrays import Floats, Integers, Mask
from artmi_engine.data.sensors import Sensor, find_sensors
from artmi_engine.frames.design.phrase_means import list_channels
from artmi_engine.frames.design.phrases import MAX_STRETCH_SECONDS, STRETCH_SECONDS
from artmi_engine.frames.interval_lookup import IntervalLookup
from artmi_engine.frames.timeline import Timeline

GRID_SECONDS = 0.04


@dataclass(frozen=True, eq=False)
class Stretches:
    """Stretches are in the order of recording. A short recording is a single one."""

    timeline: Timeline
    sensors: list[Sensor]
    """The articulators' sensors, with their columns in `samples`."""

    samples: Floats
    """(rows, channels) in the tracks' unit, `GRID_SECONDS` apart; NaN where missing."""
    row_times: Floats
    row_stretches: Integers

    recordings: Integers
    spans: Floats
    """For each stretch, its recording, and its (start, end) in seconds."""

    def __len__(self) -> int:
        return len(self.recordings)

    @cached_property
    def row_intervals(self) -> Integers:
        """Each row's labelled interval, or -1."""
        return IntervalLookup(self.timeline).locate(
            self.recordings[self.row_stretches], self.row_times
        )

    def get_row_labels(self, interval_labels: Integers) -> Integers:
        """Return each row's entry of `interval_labels`, or -1 outside any interval."""
        return np.append(interval_labels, -1)[self.row_intervals]

    def count_tokens(self, row_mask: Mask) -> Floats:
        """Return for each stretch the number of intervals whose first row is in `row_mask`."""
        is_token_start = row_mask & (np.diff(self.row_intervals, prepend=-1) != 0)
        return np.bincount(self.row_stretches, is_token_start, len(self))

    def get_positions(self, sensor: Sensor) -> tuple[Floats, Mask]:
        """Return the (rows, axes) positions of `sensor` with 0 where missing, and which exist."""
        positions = self.samples[:, list(sensor.columns.values())].astype(np.float64)
        is_present = np.isfinite(positions).all(axis=1) & positions.any(axis=1)
        positions[~is_present] = 0
        return positions, is_present

    def compute_means(self, values: Floats, is_present: Mask) -> Floats:
        """Return the (stretches, columns) means of `values`; NaN for a stretch without any."""
        counts = np.bincount(self.row_stretches, is_present, len(self))
        sums = [
            np.bincount(self.row_stretches, column * is_present, len(self)) for column in values.T
        ]
        return np.transpose(sums) / np.where(counts > 0, counts, np.nan)[:, None]

    def centre(self, values: Floats, is_present: Mask) -> Floats:
        """Return `values` less the mean of their stretch, and 0 where absent."""
        means = self.compute_means(values, is_present)
        return np.where(is_present[:, None], values - means[self.row_stretches], 0)


def sample_stretches(timeline: Timeline, recordings: Sequence[int]) -> Stretches | None:
    """Return the stretches of these `recordings`, or None if none has an articulator's track."""
    all_channels = list_channels(timeline)
    articulators = (s for s in find_sensors(tuple(all_channels)).values() if not s.is_reference)
    channels = [all_channels[column] for s in articulators for column in s.columns.values()]
    column_of = {name: column for column, name in enumerate(channels)}
    blocks, times, row_stretches, stretch_recordings = [], [], [], list[int]()
    spans = list[tuple[float, float]]()
    for index in recordings if channels else ():
        if not (track := timeline.takes[index].utterance.ema):
            continue
        stride = max(round(GRID_SECONDS * track.rate), 1)
        source_columns = [i for i, name in enumerate(track.channels) if name in column_of]
        block = np.full((math.ceil(len(track) / stride), len(channels)), np.nan, np.float32)
        block[:, [column_of[track.channels[i]] for i in source_columns]] = track.samples[
            ::stride, source_columns
        ]
        count = (
            1 if track.duration <= MAX_STRETCH_SECONDS else round(track.duration / STRETCH_SECONDS)
        )
        elapsed = np.arange(len(block)) * (stride / track.rate)
        row_stretches.append(len(spans) + (elapsed * (count / track.duration)).astype(np.intp))
        edges = (track.start + track.duration * part / count for part in range(count + 1))
        spans += itertools.pairwise(edges)
        stretch_recordings += [index] * count
        blocks.append(block)
        times.append(track.start + elapsed)
    if not blocks:
        return None
    return Stretches(
        timeline=timeline,
        sensors=list(find_sensors(tuple(channels)).values()),
        samples=np.vstack(blocks),
        row_times=np.concatenate(times),
        row_stretches=np.concatenate(row_stretches),
        recordings=np.array(stretch_recordings),
        spans=np.array(spans),
    )

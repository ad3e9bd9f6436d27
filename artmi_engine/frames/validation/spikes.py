"""Spikes: a sensor leaves its path and returns, faster than an articulator can move."""

from collections.abc import Iterator

import numpy as np

from artmi_engine.arrays import Floats
from artmi_engine.data.sensors import find_sensors
from artmi_engine.data.utterance import Utterance
from artmi_engine.frames.fault import Fault, get_location

CHUNK_SECONDS, MAX_SPIKE_SECONDS = 4.0, 0.06
# A jump between two samples exceeds this multiple of the 90th percentile of such distances.
MIN_JUMP_RATIO = 8.0
# No jump exists unless a channel's largest step is this multiple of its mean step.
MIN_PEAK_TO_MEAN_RATIO = 12.0
# A spike ends within this fraction of its height from where it began.
MAX_RETURN_RATIO = 0.35
# Its jump is this multiple of the second largest step outside any spike.
MIN_PROMINENCE_RATIO = 2.5


def find_spikes(utterance: Utterance, *, with_references: bool) -> list[Fault]:
    """Return a fault for each spike of each sensor in the track of `utterance`."""
    if not (track := utterance.ema) or len(track) < 3:
        return []
    sensors = [
        s
        for s in find_sensors(tuple(track.channels)).values()
        if with_references or not s.is_reference
    ]
    max_length = round(MAX_SPIKE_SECONDS * track.rate)
    chunk_length, faults = max(round(CHUNK_SECONDS * track.rate), 3), dict[Fault, None]()
    for first in range(0, max(len(track) - 2 * max_length - 2, 1), chunk_length):
        # Chunks overlap, so that each spike lies wholly inside one.
        chunk = track.samples[first : first + chunk_length + 2 * max_length + 2]
        chunk = chunk.astype(np.result_type(chunk, "f4"), copy=False)
        steps = np.abs(chunk[1:] - chunk[:-1])
        steps = steps if track.is_complete else np.nan_to_num(steps, posinf=0)
        has_jump = steps.max(axis=0) > MIN_PEAK_TO_MEAN_RATIO * steps.mean(axis=0)
        for sensor in sensors if has_jump.any() else ():
            if has_jump[columns := list(sensor.columns.values())].any():
                for span in _find_excursions(chunk[:, columns].astype(np.float64), max_length):
                    start, end = (track.start + (first + index) / track.rate for index in span)
                    location = get_location(utterance)
                    faults[Fault(*location, sensor.name, start, end, "spike", "masked")] = None
    return list(faults)


def _find_excursions(positions: Floats, max_length: int) -> Iterator[tuple[int, int]]:
    """Yield the first and the stop index of each spike in (samples, axes) `positions`."""
    distances = np.linalg.norm(np.diff(positions, axis=0), axis=1)
    threshold = MIN_JUMP_RATIO * np.nanquantile(distances, 0.9)
    if not threshold or not len(jumps := np.flatnonzero(distances > threshold)):
        return
    movement = np.sqrt(np.nanvar(positions, axis=0).sum())
    events = np.split(jumps, 1 + np.flatnonzero(np.diff(jumps) > max_length))
    spikes = []
    for before, after in ((int(event[0]), int(event[-1]) + 1) for event in events):
        offsets = np.linalg.norm(positions[before : after + 1] - positions[before], axis=1)
        height = np.nanmax(offsets)
        is_brief = after - before <= max_length + 1
        if is_brief and offsets[-1] < MAX_RETURN_RATIO * height and height > movement:
            spikes.append((before + 1, after))
    # A signal that is piecewise constant by nature has other jumps of a similar size.
    other_distances = np.nan_to_num(distances)
    for first, stop in spikes:
        other_distances[first - 1 : stop] = 0
    second_largest = np.sort(other_distances)[-2]
    for first, stop in spikes:
        if np.nanmax(distances[first - 1 : stop]) > MIN_PROMINENCE_RATIO * second_largest:
            yield first, stop

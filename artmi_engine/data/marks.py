"""Finding missing samples that were written as numbers.

A list of marks cannot do it alone: units are converted, 0 and 9999 are positions too, and a
recorder that repeats its last value has no mark. So a value is judged by how the track gets there.
"""

import math
import re
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artmi_engine.arrays import Floats, Integers, Mask, true_runs
from artmi_engine.data.sensors import Sensor, find_sensors, is_anonymous
from artmi_engine.data.signal import Signal
from artmi_engine.data.sticking import LEAST_STAY, SMALL_MARKS, stuck_samples

# With either sign. So is anything beyond LARGEST.
USUAL_MARKS = (999, 9999, 32767, 32768, 65535, 99999, 999999, 1000000)
LARGEST = 1e15
# Any value is a mark if it lies this many times their range away from so many others.
FAR, LEAST_OTHERS = 3, 10
# Any mark leaves at least this share of the range empty.
LEAST_VOID = 0.3
# Smaller steps are the noise of arithmetic.
LEAST_STEP = 1e-6
LEAST_SILENCE_SECONDS = 0.02
# Audio is usually scaled to 1, but some programs store integer levels as floats.
MAX_AUDIO_PEAK, MAX_PEAK_TO_LEVEL_RATIO, AUDIO_LEVEL_QUANTILE = 16.0, 1000.0, 0.99
BLOCK_ROWS, ROWS_FOR_VOIDS = 4096, 100_000


def without_marks(track: Signal) -> Signal:
    """The track with NaN for every mark, and wherever a sensor is frozen."""
    lost = np.zeros(track.samples.shape[::-1], bool)
    with np.errstate(all="ignore"):
        leaping, sticking, large = _signs(track.samples)
        for column in np.flatnonzero(leaping & large):
            lost[column] = _usual_marks(track.samples[:, column].astype(np.float64))
        for sensor, others in _sensors(tuple(track.channels)):
            if (leaping | sticking)[columns := list(sensor.columns.values())].any():
                points = track.samples.T[columns].astype(np.float64)
                points[lost[columns]] = np.nan
                lost[columns] |= _lost_positions(points, sensor, sticking[columns])
                lost[others] |= lost[columns].all(axis=0)
    if not lost.any():
        return track
    return replace(track, samples=np.where(lost.T, np.float32("nan"), track.samples))


def _signs(samples: NDArray[Any]) -> tuple[Mask, Mask, Mask]:
    """Which channels leap, stick or hold large values. Most do not, and need no closer look."""
    blocks = []
    for first in range(0, len(samples), BLOCK_ROWS):
        block = samples[first : first + BLOCK_ROWS + LEAST_STAY].T
        values = np.ascontiguousarray(block, np.result_type(block, "f4"))
        steps = np.abs(np.diff(values))
        held = steps == 0
        sticking = (held[:, 1:] & held[:, :-1]).any(axis=1)
        for mark in SMALL_MARKS:
            sticking |= (values == mark).any(axis=1)
        blocks.append([values.max(1), -values.min(1), steps.max(1, initial=0), sticking])
    above, below, step, sticks = np.max(blocks, axis=0)
    # Written so that a NaN, which hides the signs, counts as one.
    leaping = ~(step < (above + below) * FAR / (2 * FAR + 1))
    # Noise alone leaps too, but leaves no void among its values. Some values hide no void of all.
    some = np.vstack([samples[:: 1 + len(samples) // ROWS_FOR_VOIDS], above, -below])
    voids = np.diff(np.sort(some.T[leaping])).max(axis=1, initial=0)
    leaping[leaping] = ~(voids < LEAST_VOID * (above + below)[leaping])
    return leaping, sticks > 0, ~(np.maximum(above, below) < USUAL_MARKS[0])


def digital_silence(audio: Signal) -> Integers:
    """Start and stop of each stretch in which no channel changes, as (stretches, 2)."""
    least = math.ceil(max(LEAST_STAY, LEAST_SILENCE_SECONDS * audio.rate))
    stretches: list[list[int]] = []
    for first, samples in audio.pieces(overlap=least):
        held = samples[1:, 0] == samples[:-1, 0]
        for channel in samples.T[1:]:
            held &= channel[1:] == channel[:-1]
        runs = true_runs(held) + np.array([first, first + 1])
        for start, stop in runs[runs[:, 1] - runs[:, 0] >= least].tolist():
            if stretches and start < stretches[-1][1]:
                start = stretches.pop()[0]
            stretches.append([start, stop])
    return np.array(stretches, np.intp).reshape(-1, 2)


def find_corrupt_audio(audio: Signal) -> Integers:
    """Return the start and stop of each run of samples that no sound can have, as (runs, 2).

    Only floating-point audio can hold such samples, far beyond both full scale and the rest.
    """
    runs: list[Integers] = [np.empty((0, 2), np.intp)]
    for first, samples in audio.pieces():
        if samples.dtype.kind != "f" or max(samples.max(), -samples.min()) <= MAX_AUDIO_PEAK:
            continue
        magnitudes = np.fmax.reduce(np.abs(samples), axis=1)
        level = np.quantile(np.nan_to_num(magnitudes), AUDIO_LEVEL_QUANTILE, method="lower")
        threshold = max(MAX_AUDIO_PEAK, MAX_PEAK_TO_LEVEL_RATIO * min(float(level), 2.0**31))
        runs.append(true_runs(magnitudes > threshold) + first)
    return np.vstack(runs)


@lru_cache(maxsize=256)
def _sensors(channels: tuple[str, ...]) -> list[tuple[Sensor, list[int]]]:
    """Each sensor, with the columns of its other quantities, such as `tt_phi`."""
    sensors = find_sensors(channels).values()
    positions = {column for sensor in sensors for column in sensor.columns.values()}
    others = [(i, name) for i, name in enumerate(channels) if i not in positions]
    return [
        (sensor, [i for i, name in others if re.match(rf"{re.escape(sensor.name)}[_. -]", name)])
        for sensor in sensors
    ]


def _usual_marks(values: Floats) -> Mask:
    sizes = np.abs(values)
    marked = np.isin(sizes, USUAL_MARKS) | (sizes > LARGEST)
    return marked & (sizes > 2 * np.fmax.reduce(sizes[~marked], initial=0))


def _lost_positions(points: Floats, sensor: Sensor, sticking: Mask) -> Mask:
    """`points` is axes × samples, and is used up."""
    points[np.isinf(points)] = np.nan
    present = ~np.isnan(points)
    grains = np.zeros(len(points))
    for axis, values in enumerate(points):
        if len(levels := np.unique(values[present[axis]])) >= LEAST_OTHERS + 2:
            reach = FAR * (levels[-2] - levels[1])
            values[(values < levels[1] - reach) | (values > levels[-2] + reach)] = np.nan
        if np.nanmax(values, initial=-np.inf) > np.nanmin(values, initial=np.inf):
            grains[axis] = max(np.diff(levels).min(), LEAST_STEP)
    if not grains.any():
        # Head correction holds references still, and unused sockets are no loss.
        unused = is_anonymous(sensor.name) and not points.any()
        return present & (np.isnan(points) | (not (sensor.is_reference or unused)))
    # An axis that never varies is padding, such as the lateral one of data in a plane.
    moving = np.flatnonzero(grains)
    if sticking[moving].all():
        points[:, stuck_samples(points[moving], grains[moving], alone=False)] = np.nan
    for axis in moving[sticking[moving]].tolist():
        points[axis, stuck_samples(points[[axis]], grains[[axis]], alone=True)] = np.nan
    return present & np.isnan(points)

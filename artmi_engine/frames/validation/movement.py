"""How each sensor moves in each stretch, and which sensors are dead."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from artmi_engine.arrays import Floats, Mask, true_runs
from artmi_engine.data.sensors import Sensor
from artmi_engine.frames.validation.stretches import Stretches

MIN_ROW_COUNT = 10
# Speech keeps most of its autocorrelation over 40 ms, and a tracker's jitter keeps none.
MAX_JITTER_AUTOCORRELATION = 0.35
# As fractions of a sensor's normal amplitude: dead in one stretch, dead in a run, and moving.
DEAD_RATIO, DEAD_RUN_RATIO, MOVING_RATIO = 0.05, 0.15, 0.4
MIN_DEAD_RUN_LENGTH = 3


class Movement(NamedTuple):
    """The arrays have a row for each stretch, with NaN where there are too few samples."""

    means: Floats
    """(stretches, axes)."""
    amplitudes: Floats
    """The RMS distance from the mean."""
    autocorrelations: Floats

    @property
    def normal_amplitude(self) -> float:
        """A high percentile, which is a healthy one even if most stretches are dead."""
        amplitudes = self.amplitudes[np.isfinite(self.amplitudes)]
        return float(np.quantile(amplitudes, 0.8)) if len(amplitudes) else 0.0


def measure_movement(stretches: Stretches, sensor: Sensor) -> Movement:
    positions, is_present = stretches.get_positions(sensor)
    is_present &= (np.bincount(stretches.row_stretches, is_present) >= MIN_ROW_COUNT)[
        stretches.row_stretches
    ]
    centred = stretches.centre(positions, is_present)
    products = [np.vecdot(centred, other) for other in (centred, np.roll(centred, 1, axis=0))]
    products[1] *= np.diff(stretches.row_stretches, prepend=-1) == 0
    variances, covariances = stretches.compute_means(np.transpose(products), is_present).T
    autocorrelations = covariances / np.maximum(variances, 1e-30)
    return Movement(
        stretches.compute_means(positions, is_present), variances**0.5, autocorrelations
    )


def find_dead_stretches(
    name: str, movements: Mapping[str, Movement], has_speech: Mask, *, must_move: bool
) -> Mask:
    """Return the stretches in which the sensor `name` only jitters, although there is speech.

    `has_speech` comes from the labels. The movement of another sensor shows speech too.
    Only a sensor that `must_move` can be found dead throughout.
    """
    movement, is_active, smooth_amplitudes = movements[name], has_speech.copy(), []
    for other in (other for other_name, other in movements.items() if other_name != name):
        is_smooth = other.autocorrelations > MAX_JITTER_AUTOCORRELATION
        is_active |= is_smooth & (other.amplitudes > MOVING_RATIO * other.normal_amplitude)
        if is_smooth.mean() > 0.5:
            smooth_amplitudes.append(other.normal_amplitude)
    is_jitter = is_active & (movement.autocorrelations < MAX_JITTER_AUTOCORRELATION)
    if is_jitter.sum() > 0.8 * is_active.sum() and smooth_amplitudes and must_move:
        # It has no healthy stretch to be compared with, so the other sensors set the scale.
        return is_jitter & (movement.amplitudes < DEAD_RATIO * np.median(smooth_amplitudes))
    is_dead = is_jitter & (movement.amplitudes < DEAD_RATIO * movement.normal_amplitude)
    is_faint = is_jitter & (movement.amplitudes < DEAD_RUN_RATIO * movement.normal_amplitude)
    for first, stop in true_runs(is_faint):
        is_dead[first:stop] |= stop - first >= MIN_DEAD_RUN_LENGTH
    return is_dead

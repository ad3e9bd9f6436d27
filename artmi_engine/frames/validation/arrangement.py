"""Stretches in which the sensors' mean positions are swapped, mirrored or rescaled."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from artmi_engine.arrays import Floats, Mask
from artmi_engine.data.anatomy import AXES
from artmi_engine.data.sensors import Sensor
from artmi_engine.frames.validation.movement import Movement

MIN_STRETCH_COUNT, MAX_CANDIDATE_COUNT = 6, 50
# A transformed arrangement must fit this many times better than the normal one, from which it must
# differ by this many times the sensors' normal scatter and movement.
MIN_FIT_RATIO, MIN_SCATTER_RATIO, MIN_MOVEMENT_RATIO = 3.0, 5.0, 1.5
MIN_SCALE_FACTOR = 2.0
CLUSTER_FRACTION = 0.45


class Swap(NamedTuple):
    first_sensor: str
    second_sensor: str
    stretch_mask: Mask


class Arrangement:
    """The sensors' mean positions in each stretch, beside those of a typical stretch."""

    def __init__(self, sensors: Sequence[Sensor], movements: Sequence[Movement]) -> None:
        self._sensors = sensors
        self._means = np.full((len(movements[0].means), len(sensors), len(AXES)), np.nan)
        for index, (sensor, movement) in enumerate(zip(sensors, movements, strict=True)):
            self._means[:, index, [AXES.index(axis) for axis in sensor.columns]] = movement.means
        self._amplitudes = np.array([movement.amplitudes for movement in movements]).T

        # The reference is the densest large cluster, since a median might lie between two.
        counts = np.isfinite(self._means).sum(axis=(1, 2))
        candidates = np.flatnonzero(counts >= np.median(counts))
        candidates = candidates[:: 1 + len(candidates) // MAX_CANDIDATE_COUNT]
        sample = self._means[candidates]
        distances = np.sqrt(np.nansum((sample[:, None] - sample) ** 2, axis=(2, 3)))
        neighbour_count = max(int(CLUSTER_FRACTION * len(candidates)), 1)
        centre = np.sort(distances)[:, neighbour_count - 1].argmin()
        nearest = candidates[np.argsort(distances[centre])[:neighbour_count]]
        self._reference = np.where(
            np.isfinite(sample[centre]), _compute_finite_mean(self._means[nearest]), np.nan
        )
        self._scatter = _compute_finite_mean((self._means[nearest] - self._reference) ** 2) ** 0.5
        self._normal_amplitudes = _compute_finite_mean(self._amplitudes[nearest])

    def iter_swaps(self) -> Iterator[Swap]:
        for first, second in itertools.combinations(range(len(self._sensors)), 2):
            cells = np.zeros(self._reference.shape, bool)
            cells[[first, second]] = np.isfinite(self._reference[[first, second]]).all(axis=0)
            swapped = self._reference.copy()
            swapped[[first, second]] = swapped[[second, first]]
            if (mask := self._fits_better(swapped, cells)).any():
                yield Swap(self._sensors[first].name, self._sensors[second].name, mask)

    def iter_mirrored_axes(self) -> Iterator[tuple[str, Mask]]:
        """Yield each axis whose sign is reversed for all sensors, with the stretches."""
        for index, axis in enumerate(AXES):
            cells = np.isfinite(self._reference) & (np.arange(len(AXES)) == index)
            # One sensor may have been moved to the other side of the origin.
            if cells.sum() > 1 and (mask := self._fits_better(-self._reference, cells)).any():
                yield axis, mask

    def find_rescaled(self) -> Mask:
        """Return the stretches in which both positions and movement are scaled by one factor."""
        cells = np.isfinite(self._reference)
        products = np.nansum(self._means * self._reference, axis=(1, 2))
        squares = np.nansum(np.isfinite(self._means) * self._reference**2, axis=(1, 2))
        log_factors = np.log(np.maximum(products / np.maximum(squares, 1e-30), 1e-30))
        log_gains = np.log(
            np.maximum(self._amplitudes, 1e-30) / np.maximum(self._normal_amplitudes, 1e-30)
        )
        is_movement_scaled = (
            np.abs(_compute_finite_mean(log_gains.T) - log_factors) < np.abs(log_factors) / 2
        )
        scaled = np.exp(log_factors)[:, None, None] * self._reference
        is_large = np.abs(log_factors) > np.log(MIN_SCALE_FACTOR)
        return is_large & is_movement_scaled & self._fits_better(scaled, cells)

    def _fits_better(self, transformed: Floats, cells: Mask) -> Mask:
        """Return the stretches whose `cells` of (sensors, axes) lie clearly at `transformed`."""
        means, reference, alternative = (
            self._means[:, cells],
            self._reference[cells],
            transformed[..., cells],
        )
        is_present = np.isfinite(means)

        def measure(differences: Floats) -> Floats:
            return np.sqrt(np.square(np.where(is_present, differences, 0)).sum(axis=1))

        movement = np.linalg.norm(self._normal_amplitudes[cells.any(axis=1)])
        min_distance = max(
            MIN_SCATTER_RATIO * float(np.linalg.norm(self._scatter[cells])),
            MIN_MOVEMENT_RATIO * float(movement),
        )
        return (
            (len(means) >= MIN_STRETCH_COUNT)
            & (2 * is_present.sum(axis=1) > cells.sum())
            & (measure(alternative - reference) > min_distance)
            & (MIN_FIT_RATIO * measure(means - alternative) < measure(means - reference))
        )


def _compute_finite_mean(values: Floats) -> Floats:
    """Return the mean over the first axis of the finite values, or 0 if there are none."""
    return np.nansum(values, axis=0) / np.maximum(np.isfinite(values).sum(axis=0), 1)

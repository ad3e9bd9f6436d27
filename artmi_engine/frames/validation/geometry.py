"""Whether speakers agree in the scale and the direction of their coordinates."""

import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from artmi_engine.arrays import Floats
from artmi_engine.data.anatomy import AXES, orient
from artmi_engine.data.sensors import Sensor
from artmi_engine.frames.validation.movement import Movement
from artmi_engine.frames.validation.stretches import Stretches

# Heads differ in size by less, even a child's and an adult's; inches and cm differ by 2.54.
MIN_SCALE_FACTOR = 2.2
# With one sensor in common, both its movement and its distance from the origin must differ so.
MIN_SINGLE_SENSOR_FACTOR = 5.0
# An axis is reversed if the sensors' offsets along it have this cosine or less between speakers,
# and make up this fraction of their offsets from each other.
MAX_REVERSED_COSINE, MIN_AXIS_FRACTION = -0.7, 0.4
MIN_SHARED_LABEL_COUNT, MIN_LABEL_ROW_COUNT = 15, 10


class Geometry(NamedTuple):
    """A speaker's sensors, by articulator or else by name. It is small enough to send anywhere."""

    speaker: str
    centres: dict[str, tuple[float, ...]]
    """The median x, y and z; NaN for an axis that the sensor lacks."""
    amplitudes: dict[str, float]

    label_means: dict[str, dict[str, tuple[float, ...]]]
    """For each sensor, its mean x, y and z in each frequent label."""


def measure_geometry(
    speaker: str, stretches: Stretches, movements: Mapping[str, Movement]
) -> Geometry:
    centres, amplitudes, label_means = {}, {}, {}
    for sensor in stretches.sensors:
        movement, name = movements[sensor.name], sensor.articulator or sensor.name.casefold()
        if movement.normal_amplitude and name not in centres:
            centre = dict(
                zip(sensor.columns, np.nanmedian(movement.means, axis=0).tolist(), strict=True)
            )
            centres[name] = tuple(centre.get(axis, np.nan) for axis in AXES)
            amplitudes[name] = movement.normal_amplitude
            label_means[name] = _compute_label_means(stretches, sensor)
    return Geometry(speaker, centres, amplitudes, label_means)


def _compute_label_means(stretches: Stretches, sensor: Sensor) -> dict[str, tuple[float, ...]]:
    timeline, (positions, is_present) = stretches.timeline, stretches.get_positions(sensor)
    labels = stretches.get_row_labels(timeline.interval_label)
    is_present &= labels >= 0
    labels, counts = labels[is_present], np.bincount(labels[is_present])
    sums = np.zeros((len(counts), len(AXES)))
    for axis, column in zip(sensor.columns, positions[is_present].T, strict=True):
        sums[:, AXES.index(axis)] = np.bincount(labels, column)
    return {
        timeline.label_names[label]: tuple((sums[label] / counts[label]).tolist())
        for label in np.flatnonzero(counts >= MIN_LABEL_ROW_COUNT)
    }


def describe_disagreements(geometries: Sequence[Geometry]) -> list[str]:
    """Return a clause for each speaker who disagrees with the one that most speakers agree with."""
    by_reference = (
        [clause for other in geometries if (clause := _describe_difference(other, reference))]
        for reference in geometries[:5]
    )
    return min(by_reference, key=len, default=[])


def _describe_difference(geometry: Geometry, reference: Geometry) -> str | None:
    if geometry is reference or not (
        names := [n for n in reference.centres if n in geometry.centres]
    ):
        return None
    points = np.array([[each.centres[name] for name in names] for each in (geometry, reference)])
    is_shared = np.isfinite(points).all(axis=(0, 1))
    points, axes = points[..., is_shared], "".join(itertools.compress(AXES, is_shared))
    offsets = points - points.mean(axis=1, keepdims=True) if len(names) > 1 else points
    sizes = np.linalg.norm(offsets, axis=(1, 2))
    amplitudes = np.array([[each.amplitudes[n] for n in names] for each in (geometry, reference)])
    # Sensors that lie no further apart than they move have been centred, and show no anatomy.
    if (sizes < np.linalg.norm(amplitudes, axis=1) / 2).any():
        return None
    factor, gain = sizes[0] / sizes[1], float(np.median(amplitudes[0] / amplitudes[1]))
    min_factor = MIN_SCALE_FACTOR if len(names) > 1 else MIN_SINGLE_SENSOR_FACTOR
    if abs(np.log(factor)) > np.log(min_factor) and np.log(gain) / np.log(factor) > 0.5:
        size = f"{float(f'{factor:.2g}'):g} times the size"
        return f"the positions of {geometry.speaker} are {size} of {reference.speaker}'s"
    if len(names) > 1:
        axis = _find_reversed_axis(names, offsets, axes)
    else:
        axis = _find_opposed_axis(*(each.label_means[names[0]] for each in (geometry, reference)))
    if axis:
        return (
            f"the axis {axis} of {geometry.speaker} points another way than {reference.speaker}'s"
        )
    return None


def _find_opposed_axis(
    first: Mapping[str, tuple[float, ...]], second: Mapping[str, tuple[float, ...]]
) -> str | None:
    """Return an axis on which one sensor's means in the same labels correlate negatively."""
    if len(labels := sorted(first.keys() & second.keys())) < MIN_SHARED_LABEL_COUNT:
        return None
    means = np.array([[each[label] for label in labels] for each in (first, second)])
    cosines = _compute_cosines(means - means.mean(axis=1, keepdims=True))
    return next(itertools.compress(AXES, cosines < MAX_REVERSED_COSINE), None)


def _compute_cosines(offsets: Floats) -> Floats:
    """Return for each axis the cosine between two speakers' (2, points, axes) `offsets`."""
    norms = np.linalg.norm(offsets, axis=1).prod(axis=0)
    return (offsets[0] * offsets[1]).sum(axis=0) / np.maximum(norms, 1e-30)


def _find_reversed_axis(names: Sequence[str], offsets: Floats, axes: str) -> str | None:
    """`offsets` is (2 speakers, sensors, axes), from each speaker's centroid."""
    padded = np.zeros((*offsets.shape[:2], len(AXES)))
    padded[..., [AXES.index(axis) for axis in axes]] = offsets
    first, second = (orient(dict(zip(names, each, strict=True)), axes) for each in padded)
    for one, other in zip(first or (), second or (), strict=False):
        if one.sign and other.sign and one != other:
            return one.axis
    lengths = np.linalg.norm(offsets, axis=1)
    cosines = _compute_cosines(offsets)
    is_substantial = (lengths > MIN_AXIS_FRACTION * np.linalg.norm(lengths, axis=1)[:, None]).all(
        axis=0
    )
    return next(itertools.compress(axes, is_substantial & (cosines < MAX_REVERSED_COSINE)), None)

"""Rigid motions: fitting them to reference sensors, and moving a track by them."""

from dataclasses import replace

import numpy as np

from artmi_engine import Floats, Signal, sensor_columns


def best_rotations(observed: Floats, template: Floats) -> Floats:
    """For each sample, the rotation that takes centred `observed` points onto the centred template.

    `observed` is (samples, points, axes). This is Kabsch's method; the determinant rules out a
    mirror image.
    """
    left, _, right = np.linalg.svd(template.T @ observed)
    left[..., -1] *= np.linalg.det(left @ right)[:, None]
    return left @ right


def moved(track: Signal, rotations: Floats, before: Floats, after: Floats) -> Signal:
    """Every sensor turned about `before`, which then lies at `after`. Angles stay as they are."""
    samples = track.samples.astype(np.result_type(track.samples, "f4"))
    for axes in sensor_columns(track).values():
        columns = list(axes.values())
        if len(columns) == rotations.shape[-1]:
            offsets = (samples[:, columns] - before)[..., None]
            samples[:, columns] = (rotations @ offsets)[..., 0] + after
        else:
            samples[:, columns] = np.nan  # Without all its axes a position cannot be turned.
    return replace(track, samples=samples)

"""Synthetic frames for the checks."""

import numpy as np

from artmi_engine.arrays import Floats, Integers

CLASSES, GROUPS, FRAMES_OF_A_GROUP = 4, 40, 150
CORNERS = np.array([[0, 0, 0], [1, 1, 0], [1, 0, 1], [0, 1, 1]])


def series(
    distance: float, memory: float = 0.9, seed: int = 0
) -> tuple[Floats, Integers, Integers]:
    """Features, labels and groups. Labels come in runs, with means this far apart in unit noise
    that drifts in time as sensors do."""
    rng, frames = np.random.default_rng(seed), GROUPS * FRAMES_OF_A_GROUP
    labels = rng.integers(CLASSES, size=frames).repeat(rng.integers(4, 12, frames))[:frames]
    noise = rng.normal(size=(frames, CORNERS.shape[1]))
    for row in range(1, frames):
        noise[row] = memory * noise[row - 1] + (1 - memory**2) ** 0.5 * noise[row]
    features = noise + distance / 2**0.5 * CORNERS[labels]
    return features.astype(np.float32), labels, np.arange(frames) // FRAMES_OF_A_GROUP

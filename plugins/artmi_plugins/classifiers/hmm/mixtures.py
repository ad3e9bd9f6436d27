"""The diagonal Gaussian mixtures of one class's states, as matrix products."""

from dataclasses import dataclass

import numpy as np

from artmi_engine import Floats

SPLIT_DEVIATIONS = 0.2
LEAST_WEIGHT = 1e-5
LEAST_OCCUPANCY = 1e-3
# Far beyond any real frame, and far enough inside float32 that squares stay finite.
FARTHEST = 1e4


def powers(features: Floats) -> Floats:
    """(frames, 2 × features + 1): x², x and 1. Densities and statistics are linear in these."""
    x = np.clip(features, -FARTHEST, FARTHEST)
    return np.hstack([x * x, x, np.ones((len(x), 1), x.dtype)])


@dataclass(frozen=True, eq=False)
class Mixtures:
    weights: Floats
    """(states, gaussians)"""

    means: Floats
    variances: Floats
    """(states, gaussians, features)"""

    def evaluate(self, terms: Floats) -> tuple[Floats, Floats, Floats]:
        """Each state's log density as (states, frames); then its Gaussians' densities on some
        scale, (states, gaussians, frames), and their sum on that scale."""
        precision = 1 / self.variances
        spread = (np.log(2 * np.pi * self.variances) + self.means**2 * precision).sum(axis=2)
        constant = np.log(self.weights) - spread / 2
        rows = np.concatenate([-precision / 2, self.means * precision, constant[..., None]], axis=2)
        densities = rows.reshape(self.weights.size, -1).astype(terms.dtype) @ terms.T
        densities = densities.reshape(*self.weights.shape, -1)
        peak = densities.max(axis=1)
        densities -= peak[:, None]
        np.exp(np.maximum(densities, -40, out=densities), out=densities)  # Subnormals are slow.
        total = densities.sum(axis=1)
        return peak + np.log(total), densities, total

    def updated(self, statistics: Floats, variance_floor: float) -> Mixtures:
        """From each Gaussian's weighted sums of `powers`. One that got no frames stays as it is."""
        occupancy = statistics[..., -1:]
        squares, means = np.split(statistics[..., :-1] / np.maximum(occupancy, 1e-30), 2, axis=2)
        variances, alive = (
            np.maximum(squares - means**2, variance_floor),
            occupancy > LEAST_OCCUPANCY,
        )
        weights = np.maximum(occupancy / occupancy.sum(axis=1, keepdims=True), LEAST_WEIGHT)[..., 0]
        return Mixtures(
            weights / weights.sum(axis=1, keepdims=True),
            np.where(alive, means, self.means),
            np.where(alive, variances, self.variances),
        )

    def split_to(self, size: int) -> Mixtures:
        """Halve each state's heaviest Gaussian, and move the halves apart, until it has `size`."""
        weights, means, variances = self.weights.copy(), self.means.copy(), self.variances
        states = np.arange(len(weights))
        while weights.shape[1] < size:
            heaviest = states, weights.argmax(axis=1)
            shift = SPLIT_DEVIATIONS * np.sqrt(variances[heaviest])
            weights[heaviest] /= 2
            means[heaviest] += shift
            twin = (weights[heaviest], means[heaviest] - 2 * shift, variances[heaviest])
            weights, means, variances = (
                np.concatenate([old, new[:, None]], axis=1)
                for old, new in zip((weights, means, variances), twin, strict=True)
            )
        return Mixtures(weights, means, variances)

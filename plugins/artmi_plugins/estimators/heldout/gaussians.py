"""Class Gaussians: a linear score from the means, and a correction for each class's shape."""

from dataclasses import dataclass

import numpy as np

from artmi_engine import Floats
from artmi_plugins.estimators.heldout import class_means
from artmi_plugins.estimators.heldout.class_means import Scatter, inverse_root, second_moment
from artmi_plugins.estimators.heldout.pooling import Critic
from artmi_plugins.estimators.heldout.training import Training

SHAPED_DIMENSIONS = 12
FRAMES_FOR_SHAPES = 100_000


@dataclass(frozen=True, eq=False)
class Linear:
    weights: Floats
    bias: Floats
    prior_weight: float

    def __call__(self, features: Floats) -> Floats:
        return self.weights @ features.T + self.bias[:, None]


@dataclass(frozen=True, eq=False)
class Quadratic:
    projection: Floats
    weights: Floats
    """For each class, the weight of each product of two of (projected features, 1)."""

    prior_weight: float

    def __call__(self, features: Floats) -> Floats:
        terms = np.ones((len(self.projection) + 1, len(features)), np.float32)
        terms[:-1] = self.projection @ features.T
        return self.weights @ np.concatenate([term * terms[i:] for i, term in enumerate(terms)])


def fit_gaussians(training: Training) -> list[Critic]:
    averages, within = class_means.from_averages(training)
    # Correlations are shrunk a little when there are few draws for each dimension.
    share = min(1, 0.1 * len(within) * averages.frames_per_draw / len(training.labels))
    white = inverse_root((1 - share) * within + share * np.diag(np.diag(within)))
    return _critics(averages, white, training, prior_weight=0.2)


def _critics(
    scatter: Scatter, white: Floats, training: Training, prior_weight: float
) -> list[Critic]:
    means = scatter.means @ white
    linear = Linear(_single(means @ white.T), _single(-0.5 * np.square(means).sum(1)), prior_weight)

    offsets = means - training.counts @ means / training.counts.sum()
    axes = np.linalg.eigh((offsets.T * training.counts) @ offsets)[1][:, -SHAPED_DIMENSIONS:]
    projection = _single(white @ axes)
    variances, directions = _class_shapes(scatter, projection, training.classes)

    # log N(z; mean, shape) - log N(z; mean, identity), as a quadratic form in (z, 1).
    size = axes.shape[1]
    extra_precision = (directions / variances[:, None]) @ directions.mT - np.eye(size)
    centring = np.concatenate(
        [np.broadcast_to(np.eye(size), extra_precision.shape), -(means @ axes)[..., None]], axis=2
    )
    form = -0.5 * centring.mT @ extra_precision @ centring
    form[:, -1, -1] -= 0.5 * np.log(variances).sum(axis=1)
    i, j = np.triu_indices(size + 1)
    weights = _single(form[:, i, j] * np.where(i == j, 1, 2))
    return [linear, Quadratic(projection.T, weights, prior_weight)]


def _class_shapes(scatter: Scatter, projection: Floats, classes: int) -> tuple[Floats, Floats]:
    """Each class's covariance as eigenvalues and vectors, shrunk entry by entry to the identity."""
    stride = 1 + len(scatter.labels) // FRAMES_FOR_SHAPES
    labels = scatter.labels[::stride]
    counts = np.bincount(labels, minlength=classes)
    points = (scatter.residuals[::stride] @ projection)[
        np.argsort(labels.astype("i2"), stable=True)
    ]
    size = projection.shape[1]
    moments = np.stack(
        [
            second_moment(p) if len(p) else np.eye(size)
            for p in np.split(points, counts.cumsum()[:-1])
        ]
    )
    deviations = moments - np.tensordot(counts, moments, 1) / counts.sum()

    draws = counts * min(stride / scatter.frames_per_draw, 1)
    noise = (1 + np.eye(size)) / np.maximum(draws, 1e-9)[:, None, None]
    weights = draws / (draws + draws.mean())
    signal = np.tensordot(weights / weights.sum(), deviations**2 - noise, 1)
    diagonal = np.eye(size, dtype=bool)
    typical = np.where(
        diagonal, signal[diagonal].mean(), signal[~diagonal].mean() if size > 1 else 0
    )
    signal = np.maximum(0.7 * signal + 0.3 * typical, 1e-5)
    variances, directions = np.linalg.eigh(np.eye(size) + deviations * signal / (signal + noise))
    return np.maximum(variances, (0.5 / (1 + draws / size) + 1e-3)[:, None]), directions


def _single(values: Floats) -> Floats:
    return values.astype(np.float32)

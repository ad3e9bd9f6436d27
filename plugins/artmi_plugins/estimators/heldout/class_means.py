"""Class means, shrunk towards each other by as much as they are uncertain."""

from typing import NamedTuple

import numpy as np

from artmi_engine import Floats, Integers
from artmi_plugins.estimators.heldout.training import Training


class Scatter(NamedTuple):
    """Class means, and residuals that show how each class spreads around its mean."""

    means: Floats
    residuals: Floats
    labels: Integers

    frames_per_draw: float
    """How many of these residuals are worth one independent one."""


def inverse_root(covariance: Floats) -> Floats:
    """A matrix that whitens rows with this covariance, even a singular one."""
    variances, axes = np.linalg.eigh(covariance)
    return axes / np.sqrt(np.maximum(variances, 0) + 1e-6 * variances[-1] + 1e-9)


def second_moment(rows: Floats) -> Floats:
    return (rows.T @ rows).astype(np.float64) / len(rows)


def sum_by(rows: Floats, keys: Integers, count: int) -> Floats:
    return np.stack([np.bincount(keys, column, count) for column in rows.T], axis=1)


def from_averages(training: Training) -> tuple[Scatter, Floats]:
    """Plain class averages, and the covariance within classes."""
    starts, labels, counts = training.segment_starts, training.labels, training.counts
    sums = np.add.reduceat(training.features, starts)
    means = sum_by(sums, labels[starts], training.classes) / np.maximum(counts, 1)[:, None]
    residuals = training.features - means.astype(np.float32).take(labels, axis=0)
    within = second_moment(residuals) + 1e-6 * np.eye(len(means.T))

    # Frames of one class in one group err together, so their sums show how far a mean can be off.
    pairs = training.groups[starts] * training.classes + labels[starts]
    cells, cell = np.unique(pairs, return_inverse=True)
    errors = sums - np.diff(starts, append=len(labels))[:, None] * means[labels[starts]]
    freedom = max(len(cells) - int(training.seen.sum()), 1)
    noise = (
        second_moment(sum_by(errors, cell, len(cells))) * len(cells) ** 2 / freedom / len(labels)
    )
    noise += within * (len(within) / len(cells) + 0.01)
    frames_per_draw = np.trace(np.linalg.solve(within, noise)) / len(within)
    return Scatter(_shrunk(means, counts, noise), residuals, labels, frames_per_draw), within


def _shrunk(means: Floats, counts: Floats | Integers, noise: Floats) -> Floats:
    """Empirical Bayes, where the mean of class `k` errs with covariance `noise / counts[k]`."""
    seen = counts > 0
    centre = counts @ means / counts.sum()
    white = inverse_root(noise)
    offsets = (means - centre) @ white
    weights = counts / (counts + counts[seen].mean())
    error = (weights[seen] / counts[seen]).sum()
    spreads, axes = np.linalg.eigh((offsets.T * weights) @ offsets / error)

    # Noise alone gives spreads up to (1 + √aspect)² (Marchenko-Pastur). Above that, this share
    # of a direction's spread is signal; below it, a small share hedges for weak signals.
    aspect = len(noise) / max(int(seen.sum()) - 1, 1)
    spreads, excess = np.maximum(spreads, 1e-9), np.maximum(spreads - 1 - aspect, 0)
    signal = np.sqrt(np.maximum(excess**2 - 4 * aspect, 0)) / spreads
    signal = np.maximum(signal, 0.15 * np.clip(1 - 1 / spreads, 0.02, 1))
    strength = counts[:, None] * error / weights.sum() * signal / np.maximum(1 - signal, 1e-12)
    kept = (offsets @ axes) * strength / (strength + 1)
    return centre + kept @ axes.T @ np.linalg.inv(white)

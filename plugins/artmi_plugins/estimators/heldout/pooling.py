"""Stacking: combining several models' scores into one probability per label."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from artmi_engine import Floats, Integers, Mask

MAX_TUNING_FRAMES, MAX_TUNING_SCORES = 6000, 4_000_000
BLOCK_FRAMES = 2048
NEWTON_STEPS = 8
# The number of label segments whose evidence counts as much as the default weights.
PRIOR_STRENGTH = 6.0
PRIOR_MIXING_WEIGHTS = (1e-4, 1e-3, 1e-2, 0.05)
# Assumed while the weights are fitted, so that mislabelled frames do not flatten them.
ASSUMED_MIXING_WEIGHT = 0.01


class Critic(Protocol):
    @property
    def prior_weight(self) -> float:
        """The weight that its scores get in the absence of evidence."""

    def __call__(self, features: Floats, /) -> Floats:
        """Return log p(label | frame) / p(label) up to a constant a frame, as (labels, frames)."""


class LabelPrior:
    """p(label | stratum), over the labels that every fold's models were trained on."""

    def __init__(self, counts: Integers, is_learnable: Mask) -> None:
        """`counts` holds the number of frames of each (label, stratum)."""
        counts = counts * is_learnable[:, None]
        fractions = np.maximum(counts, 1) / np.maximum(counts.sum(axis=0), 1)
        self.log_prior = np.where(counts > 0, np.log(fractions), -1e30).astype(np.float32)
        self.is_learnable = is_learnable

    def compute_posterior(self, scores: Floats, strata: Integers) -> Floats:
        """Return p(label | frame, stratum) from a critic's `scores`; both are (labels, frames)."""
        scores = scores + self.log_prior.take(strata if strata.any() else [0], axis=1)
        scores -= scores.max(axis=0)
        np.exp(np.maximum(scores, -60, out=scores), out=scores)  # Subnormal floats are slow.
        scores /= scores.sum(axis=0)
        return scores

    def compute_ratios(self, posterior: Floats, labels: Integers, strata: Integers) -> Floats:
        """Return each frame's p(label | frame) / p(label); 1 for a label that is not learnable."""
        probabilities = posterior[labels, np.arange(len(labels))].astype(np.float64)
        is_learnable = self.is_learnable[labels]
        priors = np.exp(np.where(is_learnable, self.log_prior[labels, strata], 0))
        return np.where(is_learnable, probabilities / priors, 1.0)


class TuningSet(NamedTuple):
    """Out-of-fold scores of a sample of the frames."""

    scores: Floats
    """(critics, labels, frames)."""

    labels: Integers
    strata: Integers

    segment_count: float
    """The number of label segments that the sample stands for."""


@dataclass(frozen=True, eq=False)
class Pool:
    prior: LabelPrior
    weights: Floats

    prior_mixing_weight: float
    """The share of the prior in the posterior, which bounds what one wrong frame can cost."""

    def score_frames(
        self, critics: Sequence[Critic], features: Floats, labels: Integers, strata: Integers
    ) -> tuple[Floats, Integers]:
        """Return each frame's score in bits, and its likeliest label."""
        ratios, predictions = [], []
        for first in range(0, len(labels), BLOCK_FRAMES):
            block = slice(first, first + BLOCK_FRAMES)
            scores = np.zeros((len(self.prior.log_prior), len(labels[block])), np.float32)
            for weight, critic in zip(self.weights.tolist(), critics, strict=True):
                if weight:
                    scores += weight * critic(features[block])
            posterior = self.prior.compute_posterior(scores, strata[block])
            ratios.append(self.prior.compute_ratios(posterior, labels[block], strata[block]))
            predictions.append(posterior.argmax(axis=0))
        bits = _mix_with_prior(np.concatenate(ratios), self.prior_mixing_weight)
        return bits, np.concatenate(predictions)


def select_tuning_rows(prior: LabelPrior, labels: Integers) -> Integers:
    """Return evenly spaced rows of learnable labels, few enough to bound time and memory."""
    rows = np.flatnonzero(prior.is_learnable[labels])
    max_count = min(MAX_TUNING_FRAMES, MAX_TUNING_SCORES // len(prior.is_learnable))
    return rows[:: 1 + len(rows) // max_count]


def fit_pool(prior: LabelPrior, default_weights: Floats, tuning: TuningSet) -> Pool:
    """Return the non-negative weights that best predict `tuning.labels`, by Newton's method."""
    labels, strata, frames = tuning.labels, tuning.strata, np.arange(len(tuning.labels))
    if not len(frames):
        return Pool(prior, np.zeros_like(default_weights), 0.0)
    scores = tuning.scores - tuning.scores[:, labels, frames][:, None]
    flat_scores = scores.reshape(len(scores), -1)
    ridge = PRIOR_STRENGTH / min(tuning.segment_count, len(frames))
    floor = ASSUMED_MIXING_WEIGHT * np.exp(prior.log_prior[labels, strata], dtype=np.float64)

    def evaluate(weights: Floats) -> tuple[float, Floats, Floats]:
        """Return the loss, the posterior, and each frame's probability of being no outlier."""
        pooled = np.tensordot(weights.astype(np.float32), scores, 1)
        posterior = prior.compute_posterior(pooled, strata)
        probabilities = posterior[labels, frames]
        penalty = ridge / 2 * np.sum((weights - default_weights) ** 2)
        inlier_weights = (probabilities / (probabilities + floor)).astype(np.float32)
        return penalty - np.log(probabilities + floor).mean(), posterior, inlier_weights

    weights = default_weights / 2
    loss, posterior, inlier_weights = evaluate(weights)
    for _ in range(NEWTON_STEPS):
        weighted = scores * (posterior * inlier_weights)
        expected = weighted.sum(axis=1).astype(np.float64)
        gradient = expected.mean(axis=1) + ridge * (weights - default_weights)
        hessian = weighted.reshape(len(scores), -1) @ flat_scores.T
        hessian = hessian - (expected / np.maximum(inlier_weights, 1e-20)) @ expected.T
        hessian /= len(frames)
        hessian += np.diag(ridge + 1e-3 * np.abs(np.diag(hessian)))
        is_free = (weights > 0) | (gradient < 0)
        step = np.zeros(len(weights))
        step[is_free] = np.linalg.solve(hessian[is_free][:, is_free], gradient[is_free])
        if step @ gradient < 2e-4:
            break
        for step_size in (1.0, 0.5, 0.2, 0.05):
            candidate = np.maximum(weights - step_size * step, 0)
            if (outcome := evaluate(candidate))[0] < loss:
                weights, (loss, posterior, inlier_weights) = candidate, outcome
                break
        else:
            break
    ratios = prior.compute_ratios(posterior, labels, strata)
    mixing = max(PRIOR_MIXING_WEIGHTS, key=lambda weight: _mix_with_prior(ratios, weight).mean())
    return Pool(prior, weights, mixing)


def _mix_with_prior(ratios: Floats, mixing_weight: float) -> Floats:
    return np.log2(mixing_weight + (1 - mixing_weight) * ratios)

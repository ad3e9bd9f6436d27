"""Baum-Welch for one class.

Segments are joined into long sequences by a separator frame that only a further, boundary state
emits. One forward-backward pass then serves hundreds of segments, exactly.
"""

from typing import NamedTuple

import numpy as np

from artmi_engine import Floats, Integers, forward_backward
from artmi_plugins.classifiers.hmm.mixtures import Mixtures, powers

# A block's densities should stay in the processor's cache.
BLOCK_FRAMES = 4096
LEAST_STAY = 0.01


class Chain(NamedTuple):
    mixtures: Mixtures

    stay: Floats
    """For each state, the probability to remain. Otherwise the next follows, or the end."""


class Block:
    def __init__(self, features: Floats, lengths: Integers, states: int) -> None:
        self.terms = powers(features)
        self.places = np.arange(len(features)) + np.arange(len(lengths)).repeat(lengths)
        self.scores = np.full((len(features) + len(lengths), states + 1), -np.inf)
        self.scores[np.cumsum(lengths + 1) - 1, states] = 0
        place = np.arange(len(features)) - (lengths.cumsum() - lengths).repeat(lengths)
        self.even_states = place * states // lengths.repeat(lengths)


class Examples:
    """A class's segments, each of at least `states` frames."""

    def __init__(self, features: Floats, lengths: Integers, states: int) -> None:
        self.segments, self.states, self.features = len(lengths), states, features.shape[1]
        starts = lengths.cumsum() - lengths
        cuts = np.flatnonzero(np.diff(starts // BLOCK_FRAMES)) + 1
        parts = zip(np.split(features, starts[cuts]), np.split(lengths, cuts), strict=True)
        self.blocks = [Block(*part, states) for part in parts]


def train(examples: Examples, size: int, steps: int, variance_floor: float) -> Chain:
    """Start from segments cut evenly, then double the Gaussians up to `size`."""
    shape = (examples.states, 1, examples.features)
    blank = Mixtures(np.ones(shape[:2]), np.zeros(shape), np.ones(shape))
    even = sum(np.eye(examples.states)[b.even_states].T @ b.terms for b in examples.blocks)
    chain = _maximised(blank, np.asarray(even)[:, None], examples, variance_floor)
    gaussians = 1
    while True:
        for _ in range(steps * (2 if gaussians == size else 1)):
            chain = em_step(chain, examples, variance_floor)[0]
        if gaussians == size:
            return chain
        gaussians = min(2 * gaussians, size)
        chain = chain._replace(mixtures=chain.mixtures.split_to(gaussians))


def em_step(chain: Chain, examples: Examples, variance_floor: float) -> tuple[Chain, float]:
    """The re-estimated chain, and the log likelihood under the old one."""
    states = examples.states
    stay = np.append(chain.stay, 0)
    transitions = np.diag(stay) + np.roll(np.diag(1 - stay), 1, axis=1)
    statistics = np.zeros((chain.mixtures.weights.size, 2 * examples.features + 1))
    likelihood = 0.0
    for block in examples.blocks:
        scores, densities, total = chain.mixtures.evaluate(block.terms)
        block.scores[block.places, :states] = scores.T
        gained, posterior = forward_backward(transitions[-1], transitions, block.scores)
        shares = posterior.take(block.places, axis=0)[:, :states].T / total
        densities *= np.where(shares > 1e-15, shares, 0).astype(densities.dtype)[:, None]
        statistics += densities.reshape(len(statistics), -1) @ block.terms
        likelihood += gained
    statistics = statistics.reshape(*chain.mixtures.weights.shape, -1)
    return _maximised(chain.mixtures, statistics, examples, variance_floor), likelihood


def _maximised(old: Mixtures, statistics: Floats, examples: Examples, floor: float) -> Chain:
    # Every segment leaves every state exactly once; its other frames there are stays.
    stay = 1 - examples.segments / statistics[..., -1].sum(axis=1)
    return Chain(old.updated(statistics, floor), np.maximum(stay, LEAST_STAY))

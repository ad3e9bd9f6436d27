"""Synthetic labelled time series whose information is known.

Each family draws frames, and also gives the exact density of a frame under each label. The truth
is then a Monte Carlo mean over frames, good to about 0.005 bits.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import signal, special, stats

UTTERANCE_FRAMES = 300


@dataclass(frozen=True)
class Family:
    """A frame is one of its label's modes, plus noise that drifts in time."""

    phones: int = 30
    informative: int = 4
    separation: float = 1.0
    modes: int = 1
    spread_ratio: float = 1.0
    """The widest class over the narrowest, in each dimension."""
    tail_freedom: float | None = None
    """Student's t noise instead of Gaussian."""
    noise_dimensions: int = 0
    offset: float = 0.0
    """The deviation of a shift that holds for a whole utterance."""
    glide: bool = False
    """Move from each phone's mean towards the next one's, instead of stepping."""
    memory: float = 0.92
    seed: int = field(default=0, kw_only=True)

    @cached_property
    def model(self):
        rng = np.random.default_rng([self.seed, self.phones, self.informative, self.modes])
        prior = rng.dirichlet(np.full(self.phones, 4.0))
        means = self.separation * rng.normal(size=(self.phones, self.modes, self.informative))
        spreads = self.spread_ratio ** rng.uniform(-0.5, 0.5, (self.phones, self.informative))
        size = self.informative + self.noise_dimensions
        mixing = stats.ortho_group.rvs(size, random_state=rng) if size > 1 else np.eye(1)
        return prior, means, spreads, mixing

    def draw(self, utterances, seed):
        """Features, labels and utterance numbers."""
        rng = np.random.default_rng([self.seed, seed, 1])
        frames = utterances * UTTERANCE_FRAMES
        signal_part, labels = self._informative(frames, rng)
        features = np.hstack([signal_part, self._drift(frames, self.noise_dimensions, rng)])
        groups = np.arange(frames) // UTTERANCE_FRAMES
        return (features @ self.model[3]).astype("f4"), labels, groups

    @cached_property
    def bits(self):
        prior = self.model[0]
        twin = Family(**{**self._settings(), "memory": 0.0})
        rng = np.random.default_rng(99)
        scores = []
        for _ in range(1 if self.separation == 0 and self.spread_ratio == 1 else 60):
            points, labels = twin._informative(10 * UTTERANCE_FRAMES * 5, rng)
            density = self._log_density(points[::5])
            own = density[labels[::5], np.arange(density.shape[1])]
            scores.append(own - special.logsumexp(density, axis=0, b=prior[:, None]))
        return np.mean(scores) / np.log(2)

    def _settings(self):
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def _drift(self, frames, dimensions, rng):
        white = rng.normal(size=(frames + 200, dimensions))
        return signal.lfilter([np.sqrt(1 - self.memory**2)], [1, -self.memory], white, axis=0)[200:]

    def _informative(self, frames, rng):
        prior, means, spreads, _ = self.model
        phones = rng.choice(self.phones, frames // 3 + 2, p=prior)
        targets = means[phones, rng.integers(self.modes, size=len(phones))]
        lengths = (
            np.full(len(phones), len(GLIDE)) if self.glide else rng.integers(3, 16, len(phones))
        )
        segment = np.repeat(np.arange(len(phones)), lengths)[:frames]
        centres = targets[segment]
        if self.glide:
            pull = np.resize(GLIDE, frames)[:, None]
            neighbour = targets[segment + np.sign(pull[:, 0]).astype(int)]
            centres = centres + np.abs(pull) * (neighbour - centres)
        noise = self._drift(frames, self.informative, rng)
        if self.tail_freedom:
            noise = special.stdtrit(self.tail_freedom, special.ndtr(noise))
        shifts = self.offset * rng.normal(size=(frames // UTTERANCE_FRAMES, self.informative))
        labels = phones[segment]
        return centres + spreads[labels] * noise + shifts.repeat(UTTERANCE_FRAMES, axis=0), labels

    def _log_density(self, points):
        """As (labels, points). Rotation and independent noise change no information."""
        prior, means, spreads, _ = self.model
        rows = []
        for own, spread in zip(means, spreads, strict=True):
            centres, weights = own, np.full(self.modes, 1 / self.modes)
            if self.glide:
                pulls = np.unique(np.abs(GLIDE))
                centres = np.concatenate([own + pull * (means[:, 0] - own) for pull in pulls])
                weights = np.tile(prior, len(pulls)) / len(pulls)
            scale = np.hypot(spread, self.offset)
            z = (points - centres[:, None]) / scale
            if self.tail_freedom:
                logs = -(self.tail_freedom + 1) / 2 * np.log1p(z**2 / self.tail_freedom)
            else:
                logs = -(z**2) / 2
            mixed = special.logsumexp(logs.sum(axis=2), axis=0, b=weights[:, None])
            rows.append(mixed - np.log(scale).sum())
        return np.array(rows)


# For each frame of a gliding segment, its share of the previous (-) or next (+) phone's mean.
GLIDE = np.array([-0.45, -0.25, -0.1, -0.02, 0.02, 0.1, 0.25, 0.45])

FAMILIES = {
    "no relation": Family(separation=0, informative=8),
    "multimodal classes": Family(phones=12, informative=3, modes=3, separation=2.5),
    "heavy tails": Family(tail_freedom=2.5, separation=1.8),
    "few phones": Family(phones=3, informative=2, separation=1.2),
    "one dimension": Family(phones=10, informative=1, separation=2.0),
    "196 noise dimensions": Family(phones=15, noise_dimensions=196, separation=1.2),
    "utterance offsets": Family(offset=1.0, separation=1.5),
    "spread alone": Family(phones=10, separation=0, spread_ratio=8),
    "gliding means": Family(phones=20, glide=True, separation=2.0),
}

"""The frames that one fold's Gaussians learn from."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from artmi_engine import Floats, Integers, Mask, Sample

MOST_FRAMES, LEAST_FRAMES, MOST_VALUES = 400_000, 150_000, 6_000_000


def on_columns(features: Floats, columns: Mask) -> Floats:
    return features if columns.all() else features.compress(columns, axis=-1)


@dataclass(frozen=True, eq=False)
class Training:
    features: Floats
    labels: Integers
    groups: Integers
    classes: int

    follows: NDArray[np.bool_]
    """Whether a frame comes right after the previous one, in the same group."""

    @classmethod
    def of(
        cls, sample: Sample, columns: Mask, rows: Integers, rng: np.random.Generator
    ) -> Training:
        most = min(max(MOST_VALUES // len(columns), LEAST_FRAMES), MOST_FRAMES)
        if len(rows) > most:
            # Stretches from all over the corpus bound time and memory.
            kept = rng.permutation(math.ceil(len(rows) / 100)) < most // 100
            rows = rows[kept.repeat(100)[: len(rows)]]
        labels, own = sample.labels, sample.groups[rows]
        follows = np.concatenate([[False], (np.diff(rows) == 1) & (own[1:] == own[:-1])])
        features = on_columns(sample.features.take(rows, axis=0), columns)
        return cls(features, labels[rows], own, int(labels.max()) + 1, follows)

    @cached_property
    def counts(self) -> Integers:
        return np.bincount(self.labels, minlength=self.classes)

    @property
    def seen(self) -> NDArray[np.bool_]:
        return self.counts > 0

    @cached_property
    def segment_starts(self) -> Integers:
        return np.flatnonzero(~self.follows | (np.diff(self.labels, prepend=-1) != 0))

"""Scalings that several methods need before they measure distances or ranks."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from artmi_engine import Floats

FRAMES_TO_FIT = 20_000
BLOCK_FRAMES = 8192
# arcsinh is nearly linear within this many robust deviations, and logarithmic beyond.
LINEAR_REACH = 2.0
DUPLICATE_CORRELATION = 1 - 1e-6


@dataclass(frozen=True, eq=False)
class Standardiser:
    """Centres each feature and, if fitted so, gives it unit variance. A constant becomes zero."""

    mean: Floats
    scale: Floats

    @classmethod
    def fit(cls, features: Floats, *, unit_variance: bool = True) -> Standardiser:
        # `mean` and `std` are slow down narrow arrays, and copy them whole. Measured from the first
        # frame, a constant sums to exactly zero.
        origin = features[0].astype(np.float64)
        sums, squares = np.zeros((2, len(origin)))
        for first in range(0, len(features), BLOCK_FRAMES):
            block = features[first : first + BLOCK_FRAMES].T.astype(np.float64, order="C")
            block -= origin[:, None]
            sums, squares = sums + block.sum(axis=1), squares + np.vecdot(block, block)
        offset = sums / len(features)
        spread = np.sqrt(np.maximum(squares / len(features) - offset**2, 0))
        scale = 1 / np.where(spread > 0, spread, np.inf) if unit_variance else np.ones_like(origin)
        return cls(origin + offset, scale)

    def __call__(self, features: Floats, out: Floats | None = None) -> Floats:
        out = np.empty(features.shape, np.result_type(features, "f4")) if out is None else out
        # Against a full block NumPy runs one long loop; against a single row, one for each frame.
        size = min(len(features), BLOCK_FRAMES)
        mean, scale = (np.tile(row.astype("f4"), (size, 1)) for row in (self.mean, self.scale))
        for first in range(0, len(features), BLOCK_FRAMES):
            block = out[first : first + BLOCK_FRAMES]
            np.subtract(features[first : first + BLOCK_FRAMES], mean[: len(block)], out=block)
            block *= scale[: len(block)]
        return out


class _Squash(NamedTuple):
    column: int
    middle: float
    reach: float
    mean: float = 0.0
    spread: float = 1.0

    def __call__(self, values: Floats) -> Floats:
        squashed = np.arcsinh((values.astype(np.float64) - self.middle) / self.reach)
        return (squashed - self.mean) / self.spread


@dataclass(frozen=True)
class Squasher:
    """Puts features on one scale whatever their tails, and drops constant and repeated ones."""

    kept: list[_Squash]

    @classmethod
    def fit(cls, features: Floats) -> Squasher:
        rows = np.random.default_rng(0).integers(len(features), size=FRAMES_TO_FIT)
        kept, examples = list[_Squash](), np.empty((features.shape[1], len(rows)))
        for index, column in enumerate(map(np.ascontiguousarray, features.T)):
            if column.min() == column.max():
                continue
            low, middle, high = np.quantile(column[rows].astype(np.float64), [0.16, 0.5, 0.84])
            spread = (high - low) / 2 or np.abs(column[column != middle] - middle).mean()
            squash = _Squash(index, middle, LINEAR_REACH * spread)
            squashed = squash(column)
            squash = squash._replace(mean=float(squashed.mean()), spread=float(squashed.std()))
            example = squash(column[rows])
            example /= np.linalg.norm(example) or 1
            if np.abs(examples[: len(kept)] @ example).max(initial=0) < DUPLICATE_CORRELATION:
                examples[len(kept)] = example
                kept.append(squash)
        return cls(kept)

    def __call__(self, features: Floats) -> Floats:
        columns = [squash.column for squash in self.kept]
        return self.in_place(features.astype(np.float32)).take(columns, axis=1)

    def in_place(self, features: Floats) -> Floats:
        """Each feature keeps its column, and a dropped one becomes zero."""
        dropped = np.setdiff1d(range(features.shape[1]), [squash.column for squash in self.kept])
        for block in np.array_split(features, 1 + len(features) // BLOCK_FRAMES):
            block[:, dropped] = 0
            for squash in self.kept:
                block[:, squash.column] = squash(block[:, squash.column])
        return features


def some_frames(features: Floats, most: int, rng: np.random.Generator) -> Floats:
    """At most this many frames, in random order."""
    return features.take(rng.choice(len(features), min(len(features), most), replace=False), axis=0)


def ranks(features: Floats) -> Floats:
    """Each varying column as ranks from 1. Ties share their mean, or row order would be a clock."""
    columns = []
    for column in features.T:
        _, place, counts = np.unique(column, return_inverse=True, return_counts=True)
        if len(counts) > 1:
            columns.append((counts.cumsum() - (counts - 1) / 2)[place])
    return np.stack(columns, axis=1) if columns else features[:, :0]

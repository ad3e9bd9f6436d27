"""Ridge regression, judged on groups that it never saw."""

import math
from collections.abc import Callable

import numpy as np

from artmi_engine.arrays import Floats, Integers, Row, run_starts
from artmi_engine.stats.intervals import SCORE_ALLOWANCE, Mean

FOLDS = 5
# As shares of a standardised feature's variance.
RIDGES = np.geomspace(1e-7, 100, 10)
BLOCK_FRAMES, FRAMES_TO_FIT = 8192, 150_000

Columns = Callable[[Integers], Floats]
"""(rows, columns) for some rows, with means near zero."""


class Probe:
    """Each fold's ridge is chosen, for each target, on the next fold."""

    def __init__(
        self, inputs: Columns, targets: Columns, rows: Integers, groups: Integers, seed: int
    ) -> None:
        self._inputs, self._targets, self._rows, self._groups = inputs, targets, rows, groups
        count = int(groups.max()) + 1
        self._fold_of = np.random.default_rng(seed).permutation(count) % (
            folds := min(FOLDS, count)
        )
        stride = 1 + len(rows) // FRAMES_TO_FIT
        each = [self._products(rows[self._fold_of[groups] == f][::stride]) for f in range(folds)]
        squares, crosses = (np.array(own) for own in zip(*each, strict=True))
        self._weights = []
        for fold in range(folds):
            tuning, trained = (fold + 1) % folds, np.arange(folds) != fold
            inner = trained & (np.arange(folds) != tuning)
            solve = _solver(squares[inner].sum(axis=0), crosses[inner].sum(axis=0))
            errors = [
                np.sum(weights * (squares[tuning] @ weights - 2 * crosses[tuning]), axis=0)
                for weights in map(solve, RIDGES)
            ]
            solve = _solver(squares[trained].sum(axis=0), crosses[trained].sum(axis=0))
            self._weights.append(solve(RIDGES[np.argmin(errors, axis=0)]).astype(np.float32))

    def predicted(self, rows: Integers, group: int) -> Floats:
        return self._inputs(rows) @ self._weights[self._fold_of[group]]

    def sums(self) -> Floats:
        """(6, groups, targets): of 1, the measured, the predicted, their squares and product."""
        sums = np.zeros((6, len(self._fold_of), self._weights[0].shape[1]))
        order = np.argsort(self._groups, stable=True)
        for group, own in enumerate(
            np.split(self._rows[order], run_starts(self._groups[order])[1:])
        ):
            for rows in _blocks(own):
                x, y = self._targets(rows).astype(np.float64), self.predicted(rows, group)
                terms = (np.ones_like(x[:, :1]), x, y, x * x, y * y, x * y)
                for total, term in zip(sums[:, group], terms, strict=True):
                    total += term.sum(axis=0, dtype=np.float64)
        return sums

    def _products(self, rows: Integers) -> tuple[Floats, Floats]:
        squares = crosses = np.zeros(())
        for own in _blocks(rows):
            # Neighbouring frames are nearly collinear, which single precision cannot bear.
            inputs = self._inputs(own).astype(np.float64)
            squares, crosses = squares + inputs.T @ inputs, crosses + inputs.T @ self._targets(own)
        return squares, crosses


def _blocks(rows: Integers) -> list[Integers]:
    return np.array_split(rows, 1 + len(rows) // BLOCK_FRAMES)


def _solver(squares: Floats, crosses: Floats) -> Callable[[Floats | float], Floats]:
    """The weights for one ridge, or for one a target."""
    spreads, axes = np.linalg.eigh(squares)
    turned, unit = axes.T @ crosses, spreads.mean() or 1
    return lambda ridge: axes @ (turned / (spreads[:, None].clip(0) + unit * ridge))


def correlation(sums: Floats) -> Floats:
    """Zero where either side is constant."""
    count, x, y, xx, yy, xy = sums
    spread = np.sqrt((xx - x * x / count).clip(0) * (yy - y * y / count).clip(0))
    return ((xy - x * y / count) / np.where(spread > 0, spread, np.inf)).clip(-1, 1)


def error(sums: Floats) -> Floats:
    """The root mean square."""
    return np.sqrt((sums[3] + sums[4] - 2 * sums[5]).clip(0) / sums[0])


def deviation(sums: Floats) -> Floats:
    """Of the measured: the error of a model that knows nothing."""
    return np.sqrt(sums[3] / sums[0])


def jackknifed(figure: Callable[[Floats], Floats], sums: Floats) -> list[Mean]:
    """A figure for each target, with its error over the groups."""
    total, groups = sums.sum(axis=1, keepdims=True), sums.shape[1]
    errors = SCORE_ALLOWANCE * np.sqrt((groups - 1) * figure(total - sums).var(axis=0))
    return [
        Mean(*pair, groups - 1)
        for pair in zip(figure(total)[0].tolist(), errors.tolist(), strict=True)
    ]


def bounds(mean: Mean, prefix: str, least: float, most: float = math.inf) -> Row:
    low, high = mean.interval()
    return {f"{prefix}_low": max(low, least), f"{prefix}_high": min(high, most)}

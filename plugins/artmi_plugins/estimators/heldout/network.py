"""The networks of `heldout`, for whatever shape the classes have."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from artmi_engine import Context, Floats, Integers, Mask, Sample, in_threads
from artmi_plugins.estimators.heldout.training import on_columns
from artmi_plugins.networks import AMPLE_SEGMENTS, Lesson, Networks, Recipe, fit_networks

MOST_NARROW_FEATURES = 8
MOST_STACKED_FOLDS = 3
LEAST_FOLDS_TO_SHARE = 6
# Networks that go on from others learn more gently.
FURTHER_RATE = 0.7

# Few features need a close fit; many need restraint, also towards mislabelled frames.
NARROW = Recipe(2, (32, 64, 64), 520, (0.021, 0.003, 0.003, 0.007), (0, 0.002, 0.002, 0.002))
WIDE = Recipe(3, (64, 64, 96), 600, (0.007, 0.003, 0.003, 0.007), (0.0036,) * 4, distrust=0.1)


@dataclass(frozen=True, eq=False)
class NetworkCritic:
    networks: Networks
    prior_weight: float = 0.6

    def __call__(self, features: Floats) -> Floats:
        return self.networks(features)


class FoldNetworks:
    """Trains networks that have not seen the fold which they score.

    With ample speech, each set goes without two neighbouring folds and serves both, which nearly
    halves the work.
    """

    def __init__(self, fold_of: Integers, segments: int, effort: float, context: Context) -> None:
        self._fold_of, self._effort, self._context = fold_of, effort, context
        folds = self._folds = int(fold_of.max()) + 1
        self._segments = (1 - 1 / folds) * segments
        self._served = 1 + (folds >= LEAST_FOLDS_TO_SHARE and self._segments >= AMPLE_SEGMENTS)

    def critics(self, sets: Sequence[Networks]) -> list[NetworkCritic]:
        """One for each fold, of the sets that were `trained` without it."""
        return [
            NetworkCritic(Networks.together([sets[fold - back] for back in range(self._served)]))
            for fold in range(self._folds)
        ]

    def trained(
        self, sample: Sample, columns: Mask, effort: float = 1, starts: Sequence[Networks] = ()
    ) -> list[Networks]:
        context, folds = self._context, self._folds
        recipe = WIDE if context.conditional or columns.sum() > MOST_NARROW_FEATURES else NARROW
        recipe = recipe._replace(
            networks=math.ceil(recipe.networks / self._served),
            rates=tuple(rate * (FURTHER_RATE if starts else 1) for rate in recipe.rates),
        )

        def lesson(fold: int) -> Lesson:
            unseen = np.isin(self._fold_of, (fold + np.arange(self._served)) % folds)
            rng = np.random.default_rng([context.seed, fold, *[1] * bool(starts)])
            return Lesson(
                np.flatnonzero(~unseen).astype("i4"), rng, starts[fold] if starts else None
            )

        def train(own: range) -> list[Networks]:
            return fit_networks(
                lambda rows: on_columns(sample.features.take(rows, axis=0), columns),
                sample.labels,
                list(map(lesson, own)),
                classes=int(sample.labels.max()) + 1,
                segments=self._segments,
                recipe=recipe,
                effort=self._effort * effort,
            )

        # Threads wait less for each other when each trains a few folds' networks as one stack.
        stack = min(math.ceil(folds / context.jobs), MOST_STACKED_FOLDS)
        stacks = [range(folds)[first : first + stack] for first in range(0, folds, stack)]
        return [each for own in in_threads(train, stacks, context.jobs) for each in own]

"""Information as the gain of a model on utterances that it has not seen."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Self

import numpy as np

from artmi_engine import Context, Estimator, Floats, Integers, Mask, Sample, in_threads, option
from artmi_plugins.estimators.heldout.folds import assign_folds
from artmi_plugins.estimators.heldout.gaussians import fit_gaussians
from artmi_plugins.estimators.heldout.nesting import OnColumns, weak_columns
from artmi_plugins.estimators.heldout.network import FoldNetworks
from artmi_plugins.estimators.heldout.pooling import (
    Critic,
    LabelPrior,
    TuningSet,
    fit_pool,
    select_tuning_rows,
)
from artmi_plugins.estimators.heldout.rare import count_groups, merge_rare, recurring
from artmi_plugins.estimators.heldout.series import Series
from artmi_plugins.estimators.heldout.training import Training
from artmi_plugins.scaling import Squasher

WEIGHT_OF_THE_WEAK = 0.5
ROUGH_EFFORT = 0.2


class Heldout(Estimator):
    """The mean of log2 p(label | frame) / p(label) on utterances that the model never saw.

    It is nearly a lower bound on the information, in any dimension. The model pools class Gaussians
    and small networks, with weights that the out-of-fold scores of the other folds set.
    """

    name = "heldout"
    phrase = (
        "the mean of log2 p(label|frame)/p(label) under stacked Gaussian and neural classifiers, "
        "cross-validated in {folds} folds"
    )
    held_out = True
    uses_jobs = True
    uses_strata = True

    folds: int = option(6, "Models to fit, each without a share of the utterances", ge=2, le=100)
    effort: float = option(1.0, "Scales how long the network trains", gt=0, le=100)
    nested: bool = option(True, "Also fit the model without the sensors that add little")

    _series: Series | None = None

    def encode(self, features: Floats, context: Context) -> Floats:
        return Squasher.fit(features).in_place(features)

    def rough(self) -> Self:
        return self.model_copy(update={"folds": 2, "effort": ROUGH_EFFORT * self.effort})

    def for_series(self, settings: Sequence[Callable[[Integers], Floats]], frames: int) -> Self:
        other = self.model_copy()
        other._series = Series(settings, frames)
        return other

    def score(self, sample: Sample, context: Context) -> Floats:
        labels, originals = merge_rare(sample.labels, sample.groups)
        sample = replace(sample, labels=labels)
        features, groups = sample.features, sample.groups
        varying = np.asarray(features.any(axis=0))
        strata = np.zeros(len(labels), np.int8) if sample.strata is None else sample.strata
        shape = (int(labels.max()) + 1, int(strata.max()) + 1)
        counts = np.bincount(labels * shape[1] + strata, minlength=math.prod(shape)).reshape(shape)
        bits, likeliest = np.zeros(len(labels)), counts.argmax(axis=0)[strata]
        if not varying.any() or not labels.any():
            context.predicted(originals[likeliest])
            return bits
        folds = assign_folds(labels, groups, self.folds, context.seed)
        # A label within a single fold is missing from that fold's training.
        prior = LabelPrior(counts, recurring(labels, groups) & (count_groups(labels, folds) > 1))
        segment_count = 1 + int(np.count_nonzero((np.diff(labels) != 0) | (np.diff(groups) != 0)))
        critics = self._fit_critics(sample, varying, folds, segment_count, context)

        rows = select_tuning_rows(prior, labels)
        scores = np.empty((len(critics[0]), shape[0], len(rows)), np.float32)
        for fold, fold_critics in enumerate(critics):
            if (in_fold := folds[rows] == fold).any():
                scores[..., in_fold] = [critic(features[rows[in_fold]]) for critic in fold_critics]
        default_weights = np.array([critic.prior_weight for critic in critics[0]])

        def score_fold(fold: int) -> None:
            # The out-of-fold scores of all other folds set this fold's weights.
            is_other = folds[rows] != fold
            tuning = TuningSet(
                scores.compress(is_other, axis=2),
                labels[rows[is_other]],
                strata[rows[is_other]],
                segment_count * float(np.mean(folds != fold)),
            )
            pool, scored = fit_pool(prior, default_weights, tuning), np.flatnonzero(folds == fold)
            bits[scored], likeliest[scored] = pool.score_frames(
                critics[fold], features[scored], labels[scored], strata[scored]
            )

        in_threads(score_fold, range(len(critics)), context.jobs)
        context.predicted(originals[likeliest])
        return bits

    def _fit_critics(
        self, sample: Sample, varying: Mask, folds: Integers, segment_count: int, context: Context
    ) -> list[list[Critic]]:
        """Return for each fold the models that were fitted without it, on the `varying` columns."""
        weak = weak_columns(sample, varying, segment_count, keep_first=context.conditional)
        weak &= self.nested
        strong = varying & ~weak
        networks = FoldNetworks(folds, segment_count, self.effort, context)
        train = partial(self._series.trained, networks) if self._series else networks.trained
        strong_networks = networks.critics(train(sample, strong))
        full_networks = networks.critics(train(sample, varying)) if weak.any() else []

        def fit_fold(fold: int) -> list[Critic]:
            rows, rng = np.flatnonzero(folds != fold), np.random.default_rng([context.seed, fold])
            gaussians = fit_gaussians(Training.of(sample, strong, rows, rng))
            critics: list[Critic] = [
                OnColumns(critic, strong, critic.prior_weight)
                for critic in (*gaussians, strong_networks[fold])
            ]
            if full_networks:
                linear = fit_gaussians(Training.of(sample, weak, rows, rng))[0]
                critics.append(OnColumns(linear, weak, WEIGHT_OF_THE_WEAK))
                critics.append(OnColumns(full_networks[fold], varying, 0.0))
            return critics

        return in_threads(fit_fold, range(len(strong_networks)), context.jobs)

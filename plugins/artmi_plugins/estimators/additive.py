"""Information beyond a stratum, from a model that is fitted in closed form."""

from dataclasses import dataclass

import numpy as np

from artmi_engine import Context, Estimator, Floats, Integers, Sample, option
from artmi_plugins.estimators.heldout.folds import assign_folds

ROUNDS = 12
# A mean is drawn towards zero as if by this many further frames.
SHRINKAGE = 2.0
WEIGHTS = (0.0, 0.5, 1.0)
# The share of belief kept for the prior, which bounds what one wrong frame can cost.
DOUBT = 0.02
MOST_CELLS = 4_000_000


class Additive(Estimator):
    """Held-out information from a Gaussian whose mean adds effects of the stratum and the label.

    A share of the frames need not show their label at all.
    It is a lower bound, like `heldout`, and far faster. It finds less where a label changes the
    features' spread, or where its effect depends on the stratum.
    """

    name = "additive"
    phrase = (
        "the mean of log2 p(label | frame, context) / p(label | context) under a Gaussian with "
        "additive effects of label and context, cross-validated in {folds} folds"
    )
    held_out = True
    uses_strata = True

    folds: int = option(6, "Models to fit, each without a share of the utterances", ge=2, le=100)

    def encode(self, features: Floats, context: Context) -> Floats:
        centred = features - features.mean(axis=0, dtype=np.float64)
        return centred / np.where((spread := centred.std(axis=0)) > 0, spread, 1)

    def score(self, sample: Sample, context: Context) -> Floats:
        features, labels = sample.features, sample.labels
        strata = np.zeros_like(labels) if sample.strata is None else sample.strata
        counts = np.zeros((strata.max() + 1, labels.max() + 1), np.float32)
        np.add.at(counts, (strata, labels), 1)
        prior = counts / counts.sum(axis=1, keepdims=True)
        folds = assign_folds(labels, sample.groups, self.folds, context.seed)
        gains = np.empty((len(WEIGHTS), len(labels)))
        for fold in range(folds.max() + 1):
            is_training, rows = folds != fold, np.flatnonzero(folds == fold)
            model = _fit(
                features[is_training], strata[is_training], labels[is_training], prior.shape
            )
            for block in np.array_split(rows, 1 + rows.size * prior.shape[1] // MOST_CELLS):
                gains[:, block] = model.gains(features[block], strata[block], labels[block], prior)
        # The out-of-fold gains of all other folds choose each fold's weight.
        fold_sums = np.array([np.bincount(folds, row) for row in gains])
        weight_indices = (fold_sums.sum(axis=1, keepdims=True) - fold_sums).argmax(axis=0)
        return gains[weight_indices[folds], np.arange(len(labels))]


@dataclass(frozen=True, eq=False)
class _Model:
    of_stratum: Floats
    of_label: Floats
    white: Floats
    """Whitens what the two effects leave."""

    share: float
    """Of frames that show their label. The others spread around their stratum's mean."""

    centres: Floats
    broad: Floats

    def astray(self, features: Floats, strata: Integers) -> Floats:
        """The log density of frames that do not show their label, on the scale of `white`."""
        squares = np.square((features - self.centres[strata]) @ self.broad).sum(axis=1)
        volumes = np.linalg.slogdet(self.broad)[1] - np.linalg.slogdet(self.white)[1]
        return np.log((1 - self.share) / self.share) + volumes - squares / 2

    def gains(self, features: Floats, strata: Integers, labels: Integers, prior: Floats) -> Floats:
        """(weights, frames): each frame's bits if its likelihoods are trusted that much."""
        points, means = (
            (features - self.of_stratum[strata]) @ self.white,
            self.of_label @ self.white,
        )
        scores = points @ means.T - np.square(means).sum(axis=1) / 2
        astray = self.astray(features, strata) + np.square(points).sum(axis=1) / 2
        prior, gains = prior[strata], []
        top = np.maximum(np.where(prior > 0, scores, -np.inf).max(axis=1), astray)[:, None]
        shown, rest = (
            np.exp((x - top).clip(-60, 0), dtype="f4") for x in (scores, astray[:, None])
        )
        for weight in WEIGHTS:
            likelihood = (shown + rest) ** weight
            ratio = likelihood[np.arange(len(labels)), labels] / (likelihood * prior).sum(axis=1)
            gains.append(np.log2(DOUBT + (1 - DOUBT) * ratio))
        return np.array(gains)


def _fit(features: Floats, strata: Integers, labels: Integers, sizes: tuple[int, ...]) -> _Model:
    """Backfitting, with each frame weighted by the chance that it shows its label."""
    weights: Floats = np.full(len(labels), 0.9)

    def means(keys: Integers, values: Floats, size: int, shrinkage: float = 1e-9) -> Floats:
        sums = np.column_stack([np.bincount(keys, weights * column, size) for column in values.T])
        return sums / (np.bincount(keys, weights, size) + shrinkage)[:, None]

    def whitening(rest: Floats) -> Floats:
        variances, axes = np.linalg.eigh(rest.T * weights @ rest / weights.sum())
        return axes / np.sqrt(np.abs(variances) + 1e-4)

    centres = of_stratum = means(strata, features, sizes[0])
    broad = whitening(features - centres[strata])
    for _ in range(ROUNDS):
        of_label = means(labels, features - of_stratum[strata], sizes[1], SHRINKAGE)
        of_stratum = means(strata, features - of_label[labels], sizes[0])
        rest = features - of_stratum[strata] - of_label[labels]
        share = float(weights.mean().clip(0.01, 0.99))
        model = _Model(of_stratum, of_label, whitening(rest), share, centres, broad)
        odds = model.astray(features, strata) + np.square(rest @ model.white).sum(axis=1) / 2
        weights = 1 / (1 + np.exp(odds.clip(-30, 30)))
    return model

"""Sensors that would cost a joint model more than they bring.

A model of several sensors has more to learn, so a useless one lowers its score. Where there is
one, the model of the others is fitted too, and the pool can fall back on it.
"""

from dataclasses import dataclass

import numpy as np

from artmi_engine import Floats, Integers, Mask, Sample
from artmi_plugins.estimators.heldout.class_means import second_moment, sum_by
from artmi_plugins.estimators.heldout.pooling import Critic
from artmi_plugins.estimators.heldout.training import on_columns

FRAMES_TO_JUDGE = 30_000
# A sensor is weak if it gains under this many times what chance gives as many features.
TIMES_CHANCE = 4.0


@dataclass(frozen=True, eq=False)
class OnColumns:
    """A critic of some of the features."""

    critic: Critic
    columns: Mask
    prior_weight: float

    def __call__(self, features: Floats) -> Floats:
        return self.critic(on_columns(features, self.columns))


def weak_columns(sample: Sample, varying: Mask, segments: int, *, keep_first: bool) -> Mask:
    """The `varying` features of the sensors that add little to the rest, by Wilks' lambda.

    There are none if every sensor is weak: choosing the best of those would find bits in noise.
    """
    none = np.zeros(len(varying), bool)
    if sample.sources is None or len(set(sample.sources[varying].tolist())) < 2:
        return none
    sources = np.where(varying, sample.sources, -1)
    stride = 1 + len(sample.labels) // FRAMES_TO_JUDGE
    features, labels = sample.features[::stride], sample.labels[::stride]
    counts = np.bincount(labels)
    means = sum_by(features, labels, len(counts)) / np.maximum(counts, 1)[:, None]
    ridge = 1e-4 * np.eye(len(none))
    total = second_moment(features - features.mean(axis=0)) + ridge
    within = second_moment(features - means[labels]) + ridge
    chance = (len(counts) - 1) / min(segments, len(labels))

    def separation(columns: Integers) -> float:
        whole, left = (np.linalg.slogdet(m[np.ix_(columns, columns)])[1] for m in (total, within))
        return float(whole - left)

    def strength(source: int, weak: Mask) -> float:
        own = sources == source
        gain = separation(np.flatnonzero(~weak)) - separation(np.flatnonzero(~weak & ~own))
        return gain / own.sum() / chance

    weak = none
    while candidates := set(sources[varying & ~weak].tolist()) - ({0} if keep_first else set()):
        least, source = min((strength(source, weak), source) for source in candidates)
        if least >= TIMES_CHANCE:
            break
        weak = weak | (sources == source)
    return weak if (varying & ~weak).any() else none

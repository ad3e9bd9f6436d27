"""Adaptive partitioning, after Darbellay and Vajda."""

import numpy as np

from artmi_engine import Context, Estimator, Floats, Integers, Sample, option
from artmi_plugins.estimators.tables import pointwise_bits
from artmi_plugins.scaling import ranks


class Partition(Estimator):
    """Darbellay-Vajda adaptive partitioning, adapted to labels.

    A cell is halved at the middle of one feature's ranks while a χ² test finds the labels uneven
    over its halves or quarters. The test assumes independent frames, so on speech it also splits
    noise: read it beside its floor.
    """

    name = "partition"
    phrase = "Darbellay-Vajda adaptive partitioning"

    significance: float = option(0.05, "Level of a cell's test, over all features", gt=0, lt=1)
    least_frames: int = option(16, "A smaller cell is not split", ge=2)

    def encode(self, features: Floats, context: Context) -> Floats:
        return ranks(features).astype(np.float32)

    def score(self, sample: Sample, context: Context) -> Floats:
        cells = np.zeros(len(sample.labels), np.intp)
        pending = [np.arange(len(cells))] if sample.features.shape[1] else []
        while pending:
            rows = pending.pop()
            upper = self._upper_half(sample.features[rows], sample.labels[rows], len(cells))
            if upper is None:
                cells[rows] = rows[0]
            else:
                pending += [rows[upper], rows[~upper]]
        return pointwise_bits(cells, sample.labels)

    def _upper_half(self, points: Floats, labels: Integers, frames: int) -> np.ndarray | None:
        from scipy.special import chdtrc

        if len(labels) < self.least_frames:
            return None
        present = np.bincount(labels) > 0
        classes, features = int(present.sum()), points.shape[1]
        low, width = points.min(axis=0), np.ptp(points, axis=0)
        if classes < 2 or not width.any():
            return None
        quarter = np.minimum((points - low) * (4 / np.maximum(width, 0.5)), 3).astype(np.intp)
        keys = (quarter + 4 * np.arange(features)) * classes + (present.cumsum() - 1)[labels, None]
        quarters = np.bincount(keys.ravel(), minlength=features * 4 * classes).reshape(
            -1, 4, classes
        )
        # Classes that differ only in spread fill the halves evenly, but not the quarters.
        tests = [_chi_square(quarters[:, ::2] + quarters[:, 1::2]), _chi_square(quarters)]
        statistic, freedom = np.array(tests).transpose(1, 0, 2)
        surprise = np.where(width > 0, (statistic - freedom) / np.sqrt(freedom), -np.inf)
        chance = chdtrc(freedom, statistic).min() * statistic.size
        if chance > self.significance and len(labels) < frames:  # The root is always split.
            return None
        return quarter[:, surprise.max(axis=0).argmax()] >= 2


def _chi_square(tables: Integers) -> tuple[Floats, Floats]:
    """Pearson's statistic and its degrees of freedom, for a stack of parts × labels tables."""
    parts, labels = tables.sum(axis=2), tables[0].sum(axis=0)
    explained = (np.square(tables) @ (1 / labels) / np.maximum(parts, 1)).sum(axis=1)
    freedom = (np.count_nonzero(parts, axis=1) - 1) * (len(labels) - 1)
    return np.maximum(labels.sum() * (explained - 1), 0), np.maximum(freedom, 1.0)

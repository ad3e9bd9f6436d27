"""Ross's nearest-neighbour estimate."""

from collections.abc import Iterator

import numpy as np

from artmi_engine import Context, Estimator, Floats, Integers, Mask, Sample, option
from artmi_plugins.scaling import Standardiser

BLOCK_DISTANCES = 1 << 21


class Ross(Estimator):
    """Ross's nearest neighbours, in the joint space of the standardised features.

    It assumes independent frames. Frames of one segment are each other's nearest neighbours, so
    on speech it finds bits that are not there: read it beside its floor.
    """

    name = "ross"
    phrase = "Ross's estimator with {neighbours} nearest neighbours"

    neighbours: int = option(3, "Neighbours of the same label that set a frame's radius", ge=1)
    queries: int = option(5000, "Most frames to average over; all serve as neighbours", ge=100)

    def encode(self, features: Floats, context: Context) -> Floats:
        return Standardiser.fit(features)(features)

    def score(self, sample: Sample, context: Context) -> float:
        from scipy.special import digamma

        counts = np.bincount(sample.labels)
        rows = np.flatnonzero(counts[sample.labels] > 1)
        if not len(rows) or not np.ptp(sample.features[rows], axis=0).any():
            return 0.0
        asked = np.random.default_rng(context.seed).permutation(len(rows)) < self.queries
        labels, points = sample.labels[rows], sample.features[rows].astype(np.float64)
        nats = 0.0
        for same, total, alike in self._count_neighbours(points, labels, asked):
            nats += np.sum(digamma(same) - digamma(total) + digamma(len(rows)) - digamma(alike))
        return float(nats / asked.sum() / np.log(2))

    def _count_neighbours(
        self, points: Floats, labels: Integers, asked: Mask
    ) -> Iterator[tuple[Integers, Integers, int]]:
        """Within each asked frame's radius: frames of its label, and of any; then the label's size.

        Counting both keeps ties from making information. Trees are slower beyond a few features.
        """
        # Along a row, |p|²/2 - x·p orders the points p by their distance from x.
        table = np.vstack([-points.T, np.square(points).sum(axis=1) / 2])
        for label in np.unique(labels[asked]):
            own = np.flatnonzero(labels == label)
            rank, centres = min(self.neighbours, len(own) - 1), own[asked[own]]
            for block in np.array_split(centres, 1 + len(centres) * len(points) // BLOCK_DISTANCES):
                distances = np.hstack([points[block], np.ones((len(block), 1))]) @ table
                alike = distances[:, own]
                radii = np.partition(alike, rank, axis=1)[:, rank, None]
                total = np.array([np.count_nonzero(row) for row in distances <= radii], np.intp)
                yield (alike <= radii).sum(axis=1) - 1, total - 1, len(own)

"""Bisecting k-means."""

import heapq
from dataclasses import dataclass

import numpy as np

from artmi_engine import Floats, Integers, Mask, Predictor, Quantizer, option
from artmi_plugins.scaling import Standardiser, some_frames

FRAMES_PER_SPLIT = 4000
MOST_STEPS = 50


@dataclass(frozen=True, eq=False)
class Split:
    cluster: int
    normal: Floats
    offset: float

    def beyond(self, points: Floats) -> Mask:
        return points @ self.normal > self.offset


@dataclass(frozen=True, eq=False)
class Tree:
    centred: Standardiser
    splits: list[Split]
    """The frames beyond split `i` form cluster `i + 1`."""

    def predict(self, features: Floats) -> Integers:
        points, members = self.centred(features), [np.arange(len(features))]
        for split in self.splits:
            rows = members[split.cluster]
            beyond = split.beyond(points.take(rows, axis=0))
            members[split.cluster] = rows[~beyond]
            members.append(rows[beyond])
        codes = np.empty(len(points), np.intp)
        for code, rows in enumerate(members):
            codes[rows] = code
        return codes


class Bisecting(Quantizer):
    """Steinbach's bisecting k-means, as in Duran et al.: the largest cluster is split in two.

    Each split is the best of several runs of 2-means, on at most 4,000 of the cluster's frames.
    """

    name = "bisecting"
    phrase = "bisecting k-means with {clusters} clusters"
    fitted_type = Tree

    clusters: int = option(500, "Number of clusters", ge=1, le=100_000)
    trials: int = option(5, "Runs of 2-means for each split", ge=1, le=100)

    def fit(self, features: Floats, seed: int) -> Predictor:
        rng, centred = np.random.default_rng(seed), Standardiser.fit(features, unit_variance=False)
        cells = [(-len(features), 0, centred(features))]
        splits: list[Split] = []
        while cells and len(splits) + 1 < self.clusters:
            _, code, points = heapq.heappop(cells)
            plane = _best_plane(some_frames(points, FRAMES_PER_SPLIT, rng), self.trials, rng)
            split = Split(code, *plane)
            if (beyond := split.beyond(points)).any() and not beyond.all():
                splits.append(split)
                for part, own in ((points[~beyond], code), (points[beyond], len(splits))):
                    heapq.heappush(cells, (-len(part), own, part))
        return Tree(centred, splits)


def _best_plane(points: Floats, trials: int, rng: np.random.Generator) -> tuple[Floats, float]:
    """The plane between the two means that leave the least scatter. All trials step together."""
    mean = points.mean(axis=0)
    points = points - mean
    near = points[rng.integers(len(points), size=trials)]
    # As in k-means++, the second start is drawn by its squared distance from the first.
    reach = np.square(points - near[:, None]).sum(axis=2).cumsum(axis=1)
    far = points[(reach < rng.random((trials, 1)) * reach[:, -1:]).sum(axis=1)]
    counts = np.zeros((trials, 1), np.float32)
    for _ in range(MOST_STEPS):
        normals = far - near
        offsets = (normals * (far + near)).sum(axis=1, keepdims=True) / 2
        beyond = (normals @ points.T > offsets).astype(np.float32)
        sums, before, counts = beyond @ points, counts, beyond.sum(axis=1, keepdims=True)
        # The points sum to zero, so one side's sum gives both means.
        far, near = sums / np.maximum(counts, 1), -sums / np.maximum(len(points) - counts, 1)
        if (counts == before).all():
            break
    best = (sums * (far - near)).sum(axis=1).argmax()
    return normals[best], float(offsets[best, 0] + normals[best] @ mean)

"""K-means prototypes."""

import math
from dataclasses import dataclass

import numpy as np

from artmi_engine import Floats, Integers, Predictor, Quantizer, option
from artmi_plugins.scaling import Standardiser, some_frames

FRAMES_PER_PROTOTYPE = 100
LEAST_PER_PROTOTYPE = 44
RANDOM_SHARE = 0.7
BLOCK_FRAMES = 1 << 17


@dataclass(frozen=True, eq=False)
class Codebook:
    centred: Standardiser
    prototypes: Floats

    def predict(self, features: Floats) -> Integers:
        blocks = np.array_split(features, 1 + len(features) // BLOCK_FRAMES)
        return np.concatenate(
            [_nearest(self.centred(block), self.prototypes)[0] for block in blocks]
        )


class KMeans(Quantizer):
    """K-means: each frame takes the nearest prototype. Silva et al. use 500.

    Lloyd's steps run on a sample of 100 frames per prototype, which loses little because
    neighbouring frames are nearly copies. Most prototypes start at random, and the rest where
    frames are served worst, as in k-means++.
    """

    name = "kmeans"
    phrase = "k-means with {clusters} prototypes"
    fitted_type = Codebook

    clusters: int = option(500, "Number of prototypes", ge=1, le=100_000)
    steps: int = option(14, "Number of Lloyd steps", ge=1)

    def fit(self, features: Floats, seed: int) -> Predictor:
        rng = np.random.default_rng(seed)
        points = some_frames(features, FRAMES_PER_PROTOTYPE * self.clusters, rng)
        centred = Standardiser.fit(points, unit_variance=False)
        points = centred(points)
        columns = points.T.astype(np.float64, order="C")
        prototypes = points[: math.ceil(RANDOM_SHARE * self.clusters)]
        for step in range(self.steps):
            # Early steps only place the prototypes roughly, so a part of the sample will do.
            share = min(1.0, 4 ** ((step + 1) / (0.9 * self.steps) - 1))
            some = points[: max(round(share * len(points)), LEAST_PER_PROTOTYPE * self.clusters)]
            codes, errors = _nearest(some, prototypes)
            counts = np.bincount(codes, minlength=len(prototypes))
            sums = np.stack([np.bincount(codes, x[: len(some)], len(counts)) for x in columns], 1)
            prototypes = (sums[counts > 0] / counts[counts > 0, None]).astype(np.float32)
            if lacking := self.clusters - len(prototypes):
                drawn = _by_error(
                    errors, lacking // 2 if step == 0 < self.steps - 1 else lacking, rng
                )
                prototypes = np.vstack([prototypes, some[drawn]])
        return Codebook(centred, prototypes)


def _by_error(errors: Floats, count: int, rng: np.random.Generator) -> Integers:
    """Distinct rows, each drawn with a chance in proportion to its error."""
    keys = errors / rng.exponential(size=len(errors))
    count = min(count, int(np.count_nonzero(errors)))
    return np.sort(np.argpartition(-keys, min(count, len(keys) - 1))[:count])


def _nearest(points: Floats, prototypes: Floats) -> tuple[Integers, Floats]:
    """Each point's prototype, and its squared distance from it."""
    import faiss

    # Below this many rows faiss takes a path that is over ten times slower, so fill them up.
    rows = 1 + faiss.cvar.distance_compute_blas_threshold // points.shape[1]
    padded = (
        np.resize(points, (rows, points.shape[1])) if rows / 15 < len(points) < rows else points
    )
    # The caller shares out the cores. This setting holds for the calling thread alone.
    threads = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        errors, codes = faiss.knn(padded, prototypes, 1)
    finally:
        faiss.omp_set_num_threads(threads)
    return codes[: len(points), 0], errors[: len(points), 0]

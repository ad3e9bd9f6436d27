"""A Gaussian mixture as a quantizer."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from artmi_engine import Floats, Integers, Predictor, Quantizer, option
from artmi_plugins.scaling import Standardiser, some_frames

FRAMES_PER_COMPONENT = 200
BLOCK_FRAMES = 20_000


@dataclass(frozen=True, eq=False)
class Mixture:
    scaled: Standardiser
    weights: Floats
    means: Floats

    precision_roots: Floats
    """A row or a matrix for each component."""

    def predict(self, features: Floats) -> Integers:
        from sklearn.mixture import GaussianMixture

        shape = "diag" if self.precision_roots.ndim == 2 else "full"
        model = GaussianMixture(len(self.weights), covariance_type=shape)
        model.weights_, model.means_ = self.weights, self.means
        model.precisions_cholesky_ = self.precision_roots
        blocks = np.array_split(features, 1 + len(features) // BLOCK_FRAMES)
        return np.concatenate([model.predict(self.scaled(block)) for block in blocks])


class Gmm(Quantizer):
    """A Gaussian mixture over standardised features: each frame takes its likeliest component."""

    name = "gmm"
    phrase = "a mixture of {clusters} Gaussians"
    fitted_type = Mixture

    clusters: int = option(100, "Number of components", ge=1, le=2000)
    covariance: Literal["diag", "full"] = option("diag", "Shape of each component")
    tolerance: float = option(0.01, "EM stops when a step gains fewer nats a frame", ge=1e-6)

    def fit(self, features: Floats, seed: int) -> Predictor:
        from sklearn.mixture import GaussianMixture

        scaled, rng = Standardiser.fit(features), np.random.default_rng(seed)
        points = scaled(some_frames(features, FRAMES_PER_COMPONENT * self.clusters, rng))
        mixture = GaussianMixture(
            min(self.clusters, len(np.unique(points, axis=0))),
            covariance_type=self.covariance,
            reg_covar=1e-4,
            tol=self.tolerance,
            max_iter=10_000,
            init_params="k-means++",
            random_state=seed,
        ).fit(points.astype(np.float64))
        return Mixture(scaled, mixture.weights_, mixture.means_, mixture.precisions_cholesky_)

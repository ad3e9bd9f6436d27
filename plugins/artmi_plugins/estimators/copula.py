"""The Gaussian copula estimate."""

import numpy as np

from artmi_engine import Context, Estimator, Floats, Sample
from artmi_plugins.scaling import ranks

LEAST_VARIANCE = 1e-6


class Copula(Estimator):
    """The Gaussian copula of Ince et al.: normal scores of each feature, then a Gaussian per label.

    It is a lower bound in one dimension only; in more it can exceed the entropy, and is then
    withheld. A label with no more frames than features adds nothing.
    """

    name = "copula"
    phrase = "a Gaussian copula"

    def encode(self, features: Floats, context: Context) -> Floats:
        from scipy.special import ndtri

        normal = ndtri(ranks(features) / (len(features) + 1))
        if not normal.shape[1]:
            return normal
        # Whitened, the overall determinant is one, and repeated features drop out.
        variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(normal.T)))
        kept = variances > LEAST_VARIANCE * variances[-1]
        return normal @ (axes[:, kept] / np.sqrt(variances[kept]))

    def score(self, sample: Sample, context: Context) -> float:
        counts, size = np.bincount(sample.labels), sample.features.shape[1]
        by_label = np.split(sample.features[np.argsort(sample.labels)], counts.cumsum()[:-1])
        bits = 0.0
        for frames in by_label:
            if len(frames) > size > 0:
                variances = np.linalg.eigvalsh(np.atleast_2d(np.cov(frames.T)))
                bits -= len(frames) * np.log2(np.maximum(variances, LEAST_VARIANCE)).sum() / 2
        return bits / len(sample.labels)

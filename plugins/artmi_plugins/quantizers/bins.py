"""Equal-frequency bins."""

from dataclasses import dataclass

import numpy as np

from artmi_engine import Floats, Integers, Predictor, Quantizer, option


@dataclass(frozen=True)
class Bin:
    code: int

    def predict(self, features: Floats) -> Integers:
        return np.full(len(features), self.code)


@dataclass(frozen=True)
class Cut:
    feature: int
    threshold: float
    below: Cut | Bin
    above: Cut | Bin

    def predict(self, features: Floats) -> Integers:
        low = features[:, self.feature] <= self.threshold
        codes = np.empty(len(features), np.intp)
        codes[low] = self.below.predict(features[low])
        codes[~low] = self.above.predict(features[~low])
        return codes


class Bins(Quantizer):
    """Bins that hold equally many frames: the quantiles, if there is one feature.

    With more features, each cell is cut at a quantile of its widest feature. A full
    grid would need two to the power of the features in cells.
    """

    name = "bins"
    phrase = "{clusters} equal-frequency bins"
    fitted_type = Cut | Bin

    clusters: int = option(500, "Number of bins in all", ge=1, le=100_000)

    def fit(self, features: Floats, seed: int) -> Predictor:
        return _cell(features, 0, self.clusters)


def _cell(points: Floats, first: int, bins: int) -> Cut | Bin:
    if bins == 1 or not (varying := np.ptp(points, axis=0) > 0).any():
        return Bin(first)
    feature = int(np.where(varying, points.var(axis=0, dtype="f8"), -1).argmax())
    values, lower = points[:, feature], bins // 2
    # Equal values stay together, and something is always left above the cut.
    wanted = np.quantile(values, lower / bins, method="inverted_cdf")
    threshold = float(min(wanted, values[values < values.max()].max()))
    low = values <= threshold
    below = _cell(points[low], first, lower)
    return Cut(feature, threshold, below, _cell(points[~low], first + lower, bins - lower))

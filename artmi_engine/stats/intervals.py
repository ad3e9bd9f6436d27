"""Intervals for a mean over frames, when only whole groups are independent."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from artmi_engine.arrays import Floats, Integers

LEVEL = 0.95
# In Gaussian noise, the standard deviation over the median absolute one.
DEVIATIONS_PER_MAD = 1.4826
# Each utterance acts twice: it is scored, and it trains the models that score others. Resampling
# scores sees only the first, so errors are widened. In a difference what both streams share
# cancels, and the unseen part can grow as large as the seen. See benchmarks/calibration.py.
SCORE_ALLOWANCE = 1.2
DIFFERENCE_ALLOWANCE = 2**0.5
# The standard deviation of a score over seeds, in bits: this much over the root of the number of
# label segments, and never under the minimum. It affects all groups alike.
SEED_DEVIATION_BITS, MIN_SEED_DEVIATION_BITS = 0.2, 0.004


class Mean(NamedTuple):
    value: float
    error: float
    freedom: float

    def add_seed_error(self, segment_count: int) -> Mean:
        """Return a mean in bits with the error that refitting on `segment_count` segments adds."""
        return self._replace(error=math.hypot(self.error, compute_seed_deviation(segment_count)))

    def interval(self, tests: int = 1) -> tuple[float, float]:
        """Student's interval. With several `tests`, all hold at once (Bonferroni)."""
        from scipy.special import stdtrit

        reach = float(stdtrit(self.freedom, 1 - (1 - LEVEL) / 2 / tests)) * self.error
        return self.value - reach, self.value + reach

    def p_value(self, tests: int = 1) -> float:
        """Two-sided, against zero, and corrected as the interval is."""
        from scipy.special import stdtr

        if not self.error:
            return 0.0 if self.value else 1.0
        return min(1.0, 2 * tests * float(stdtr(self.freedom, -abs(self.value) / self.error)))


def compute_seed_deviation(segment_count: int) -> float:
    """Return the standard deviation over seeds, in bits, of a score on `segment_count` segments."""
    return max(SEED_DEVIATION_BITS / math.sqrt(segment_count), MIN_SEED_DEVIATION_BITS)


def mean_by_group(scores: Floats, groups: Integers, allowance: float = 1.0) -> Mean:
    return ratio_by_group(np.bincount(groups, scores), np.bincount(groups), allowance)


def ratio_by_group(sums: NDArray[Any], sizes: NDArray[Any], allowance: float = 1.0) -> Mean:
    """Total over total, with the standard error of a jackknife over two or more groups."""
    sums, sizes = sums[sizes > 0], sizes[sizes > 0]
    without_each = (sums.sum() - sums) / (sizes.sum() - sizes)
    error = allowance * np.sqrt((len(sizes) - 1) * without_each.var())
    return Mean(float(sums.sum() / sizes.sum()), float(error), len(sizes) - 1)

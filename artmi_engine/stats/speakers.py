"""Figures with the speaker as the unit: a mean, and agreement on an order."""

import math
from collections.abc import Sequence

import numpy as np

from artmi_engine.arrays import Floats
from artmi_engine.stats.intervals import ratio_by_group


def get_half_width(value: float, low: float | None, high: float | None) -> float:
    """Return the longer arm of an interval, which may be cut off at either end; 0 without one."""
    return 0.0 if low is None or high is None else max(high - value, value - low)


def compute_mean_interval(
    values: Sequence[float], half_widths: Sequence[float], max_value: float
) -> tuple[float, float] | None:
    """Return the 95% interval of the mean of speakers' `values`, within 0 and `max_value`.

    It is Student's, or if wider, what the `half_widths` of the speakers' own intervals imply.
    A single speaker gives None.
    """
    if len(values) < 2:
        return None
    mean = ratio_by_group(np.array(values), np.ones(len(values)))
    half_width = max(mean.interval()[1] - mean.value, math.hypot(*half_widths) / len(values))
    return max(mean.value - half_width, 0.0), min(mean.value + half_width, max_value)


def concordance(scores: Floats) -> tuple[float, float]:
    """Kendall's W of (speakers, streams), and the p-value of Friedman's test of it."""
    from scipy.stats import chi2, rankdata

    ranks = rankdata(scores, axis=1) - (scores.shape[1] + 1) / 2
    agreement = float(
        np.square(ranks.sum(axis=0)).sum() / (len(ranks) * np.square(ranks).sum() or 1)
    )
    freedom = scores.shape[1] - 1
    return agreement, float(chi2.sf(len(ranks) * freedom * agreement, freedom))

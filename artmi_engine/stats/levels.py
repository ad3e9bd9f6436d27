"""Estimates for the levels of a key, with the covariance that pairs them where they share units.

A unit is a speaker, or within one speaker a held-out group such as a text.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from artmi_engine.arrays import Floats, Mask
from artmi_engine.stats.intervals import Mean


class LevelEstimates(NamedTuple):
    values: Floats
    """One for each level."""

    deviations: Floats
    """(units, levels), such that `deviations.T @ deviations` is the covariance of `values`."""

    is_present: Mask
    """(units, levels): whether the unit contributes to the level."""

    independent_variances: Floats
    """For each level, a further variance that no unit accounts for."""

    @classmethod
    def from_ratios(cls, sums: Floats, sizes: Floats, allowance: float = 1.0) -> Self | None:
        """Return total over total for each column of (units, levels), by a jackknife over units.

        The result is None if a level has fewer than two units.
        """
        is_present = sizes > 0
        unit_counts = is_present.sum(axis=0)
        if unit_counts.min() < 2:
            return None
        replicates = (sums.sum(axis=0) - sums) / (sizes.sum(axis=0) - sizes)
        deviations = is_present * (replicates.mean(axis=0, where=is_present) - replicates)
        deviations *= allowance * np.sqrt((unit_counts - 1) / unit_counts)
        values = sums.sum(axis=0) / sizes.sum(axis=0)
        return cls(values, deviations, is_present, np.zeros(len(values)))

    @classmethod
    def from_means(cls, values: Floats) -> Self | None:
        """Return the mean of each column of (units, levels), in which NaN marks an absent unit."""
        return cls.from_ratios(np.nan_to_num(values), np.isfinite(values).astype(float))

    @classmethod
    def average(cls, parts: Sequence[Self], weights: Floats) -> Self:
        """Return the sum of independent `parts`, each scaled by its row of (parts, levels)."""
        pairs = list(zip(parts, weights, strict=True))
        return cls(
            np.sum([part.values * weight for part, weight in pairs], axis=0),
            np.vstack([part.deviations * weight for part, weight in pairs]),
            np.vstack([part.is_present for part in parts]),
            np.sum([part.independent_variances * weight**2 for part, weight in pairs], axis=0),
        )

    @property
    def is_paired(self) -> bool:
        """Whether most contributions come from units that have several levels."""
        level_counts = self.is_present.sum(axis=1)
        return bool(2 * level_counts[level_counts > 1].sum() > level_counts.sum())

    @property
    def covariance(self) -> Floats:
        return self.deviations.T @ self.deviations + np.diag(self.independent_variances)

    @property
    def degrees_of_freedom(self) -> float:
        """Those of a paired t-test, or else Welch and Satterthwaite's."""
        level_dfs, variances = self.is_present.sum(axis=0) - 1, np.diag(self.covariance)
        if self.is_paired or not variances.any():
            return float(level_dfs.min())
        return float(variances.sum() ** 2 / (variances**2 / level_dfs).sum())

    def compute_difference(self) -> Mean:
        """Return the first of two levels less the second."""
        contrast = np.array([1, -1])
        variance = max(float(contrast @ self.covariance @ contrast), 0.0)
        return Mean(float(contrast @ self.values), variance**0.5, self.degrees_of_freedom)

    def test_equality(self) -> float:
        """Return the p-value for equal values at all levels, by an F-test with Box's correction.

        For paired levels that is Greenhouse and Geisser's repeated-measures analysis of variance.
        For two levels it is the t-test of `compute_difference`.
        """
        from scipy.special import fdtrc

        centring = np.eye(len(self.values)) - 1 / len(self.values)
        covariance = centring @ self.covariance @ centring
        squares, trace = np.square(centring @ self.values).sum(), np.trace(covariance)
        if trace <= 0:
            return 0.0 if np.ptp(self.values) else 1.0
        numerator_df = trace**2 / np.square(covariance).sum()
        denominator_df = self.degrees_of_freedom * (numerator_df if self.is_paired else 1)
        return float(fdtrc(numerator_df, denominator_df, squares / trace))

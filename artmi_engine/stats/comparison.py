"""Paired comparisons between estimates that scored the same frames."""

import itertools
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from artmi_engine.errors import UsageError, unknown_name
from artmi_engine.stats.estimate import Estimate
from artmi_engine.stats.intervals import DIFFERENCE_ALLOWANCE, mean_by_group


@dataclass(frozen=True)
class Comparison[Key: Hashable]:
    """`first` minus `second`, in bits. The interval and p-value allow for all `comparisons`."""

    first: Key
    second: Key
    difference: float
    ci_low: float
    ci_high: float
    p_value: float
    comparisons: int

    @property
    def significant(self) -> bool:
        return self.ci_low > 0 or self.ci_high < 0


def compare[Key: Hashable](
    estimates: Mapping[Key, Estimate], pairs: Iterable[tuple[Key, Key]] | None = None
) -> list[Comparison[Key]]:
    """Compare held-out estimates of the same frames, utterance by utterance; by default all pairs.

    The intervals hold all at once with 95% confidence (Bonferroni's correction).

    `estimates` come from `mutual_information`, under any names. Each `Comparison` has the
    `difference` in bits a frame, `first` less `second`, with its interval and `p_value`.

    >>> y = np.arange(4000) // 10 % 2
    >>> X = 10 * y + np.random.default_rng(0).normal(size=4000)
    >>> both = {"signal": X, "noise": X - 10 * y}
    >>> (pair,) = artmi.compare({k: artmi.mutual_information(x, y) for k, x in both.items()})
    >>> pair.first, pair.significant
    ('signal', True)
    """
    chosen = list(itertools.combinations(estimates, 2) if pairs is None else pairs)
    comparisons = []
    for first, second in chosen:
        for key in (first, second):
            if key not in estimates:
                raise unknown_name("estimate", str(key), map(str, estimates))
        one, other = estimates[first], estimates[second]
        if None in (one.ci_low, other.ci_low) or one.frame_bits is None or other.frame_bits is None:
            raise UsageError("only estimates with an interval can be compared; use heldout")
        if one.target is not other.target and not (
            np.array_equal(one.target.labels, other.target.labels)
            and np.array_equal(one.target.groups, other.target.groups)
        ):
            raise UsageError(f"{first} and {second} scored different frames; give both the same")
        gaps = one.frame_bits - other.frame_bits
        mean = mean_by_group(gaps, one.target.groups, DIFFERENCE_ALLOWANCE)
        # Two streams that both say nothing do not differ, however far below zero each scored.
        mean = mean._replace(value=one.bits - other.bits).add_seed_error(one.target.segments)
        tests = len(chosen)
        low, high = np.clip(mean.interval(tests), -one.entropy, one.entropy).tolist()
        comparisons.append(
            Comparison(first, second, mean.value, low, high, mean.p_value(tests), tests)
        )
    return comparisons

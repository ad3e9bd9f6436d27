"""The labels to predict, and what the design says about their frames."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artmi_engine.arrays import Integers, numbered, run_starts
from artmi_engine.errors import DataError

MOST_LABELS = 100_000


class Target:
    def __init__(
        self,
        labels: NDArray[Any],
        groups: Integers,
        names: NDArray[Any] | None = None,
        *,
        strata: NDArray[Any] | None = None,
        misplaced: Integers | None = None,
        centring_groups: Integers | None = None,
    ) -> None:
        """With `names`, the labels are indices into them. Each of the `groups` is held out whole,
        and only information within `strata` counts. `misplaced` gives the rows whose labels
        make the floor. Features are centred within `centring_groups`, which the strata refine."""
        self.labels, present = numbered(labels), np.unique(labels[run_starts(labels)])
        self.classes = present if names is None else names[present]
        if len(self.classes) > MOST_LABELS:
            raise DataError(f"there are over {MOST_LABELS:,} labels, the limit; use classes")
        self.groups, self.misplaced = numbered(groups), misplaced
        self.group_ids = np.unique(groups[run_starts(groups)])
        """What each group was called, so that selections of one target can be paired."""
        self.centring_groups = None if centring_groups is None else numbered(centring_groups)
        self.strata = None if strata is None else numbered(strata)
        self.entropy = _entropy(self.labels)
        if self.strata is not None:
            both = _entropy(numbered(self.strata, self.labels))
            self.entropy = max(both - _entropy(self.strata), 0.0)

    def select(self, frames: slice | Integers) -> Target:
        """Return the target of some of the frames."""
        strata, centring_groups = (
            None if values is None else values[frames]
            for values in (self.strata, self.centring_groups)
        )
        return Target(
            self.labels[frames],
            self.group_ids[self.groups[frames]],
            self.classes,
            strata=strata,
            centring_groups=centring_groups,
        )

    @cached_property
    def segments(self) -> int:
        return len(run_starts(self.labels, self.groups))

    @cached_property
    def cells(self) -> tuple[Integers, Integers]:
        """A number for each frame's pair of label and group; and the rising label of each pair."""
        count = int(self.groups.max()) + 1
        pairs = self.labels * count + self.groups
        starts = run_starts(pairs)
        distinct, numbers = np.unique(pairs[starts], return_inverse=True)
        return numbers.repeat(np.diff(starts, append=len(pairs))), distinct // count


def _entropy(numbers: Integers) -> float:
    shares = np.bincount(numbers) / len(numbers)
    return float(shares @ np.log2(1 / shares))

"""Labelled intervals or points, in seconds."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from artmi_engine.arrays import Floats, Integers
from artmi_engine.errors import DataError

NO_INTERVAL = -1
OVERLAPPING = -2
# A time this close below a boundary counts as on it, whatever float arithmetic made of either.
TIE = 1e-9

Times = Floats | Sequence[float]


class Tier:
    """Intervals as (start, end, label), in the order given. A point has equal start and end.

    An interval of no length can label nothing: it is only counted, in `zero_length`.
    """

    def __init__(
        self,
        name: str | None,
        intervals: Iterable[tuple[float, float, str]],
        *,
        points: bool = False,
    ) -> None:
        self.name, self.points = name, points
        starts, ends, labels = tuple(zip(*intervals, strict=True)) or ((), (), ())
        self._hold(starts, ends, list(map(str, labels)))

    @classmethod
    def of_columns(
        cls,
        name: str | None,
        starts: Times,
        ends: Times,
        labels: Sequence[str],
        *,
        points: bool = False,
    ) -> Tier:
        tier = cls.__new__(cls)
        tier.name, tier.points = name, points
        tier._hold(starts, ends, labels)
        return tier

    def _hold(self, starts: Times, ends: Times, labels: Sequence[str]) -> None:
        name = self.name
        times = np.array([starts, ends], dtype=np.float64) + 0.0  # Turns -0 into 0.
        if len(wrong := np.flatnonzero(~np.isfinite(times).all(axis=0) | (times[1] < times[0]))):
            at = wrong[0]
            tier = "" if name is None else f" of tier {name!r}"
            fault = "ends before it starts" if times[1, at] < times[0, at] else "has no valid time"
            raise DataError(
                f"interval {at + 1}{tier} ({labels[at]!r}, {starts[at]:g} to {ends[at]:g} s) "
                f"{fault}; correct its times"
            )
        self.respelt: dict[str, str] = {}
        """In a tier that an analysis uses: the labels that were changed, and what they became."""
        self.merged_count = 0
        """In such a tier: how many frame-length intervals were joined to the one before."""
        kept = np.flatnonzero((times[1] > times[0]) | self.points)
        self.zero_length = len(labels) - len(kept)
        self.starts: Floats = times[0, kept]
        self.ends: Floats = times[1, kept]
        self.labels: tuple[str, ...] = tuple(
            [labels[i] for i in kept.tolist()] if self.zero_length else labels
        )

    def __len__(self) -> int:
        return len(self.labels)

    def __iter__(self) -> Iterator[tuple[float, float, str]]:
        return zip(self.starts.tolist(), self.ends.tolist(), self.labels, strict=True)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Tier):
            return NotImplemented
        return (self.name, self.points, *self) == (other.name, other.points, *other)

    def __hash__(self) -> int:
        return hash(self.labels)

    def __repr__(self) -> str:
        return f"Tier({self.name!r}, {len(self)} {'points' if self.points else 'intervals'})"

    def locate(self, times: Floats) -> Integers:
        """The interval that holds each time (start ≤ time < end), NO_INTERVAL or OVERLAPPING."""
        times = times + TIE
        # Intervals begun minus intervals ended, counted and summed: a count of one leaves an index.
        count = np.zeros(len(times), np.intp)
        index = np.zeros(len(times), np.intp)
        for edges, sign in ((self.starts, 1), (self.ends, -1)):
            order = np.argsort(edges, kind="stable")
            passed = np.searchsorted(edges[order], times, side="right")
            count += sign * passed
            index += sign * np.concatenate([[0], np.cumsum(order)])[passed]
        return np.where(count == 1, index, np.where(count == 0, NO_INTERVAL, OVERLAPPING))

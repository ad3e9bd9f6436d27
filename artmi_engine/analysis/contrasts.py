"""Tests between the levels of `--by KEY`: within each speaker, and over the speakers."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from artmi_engine.arrays import Row
from artmi_engine.stats.intervals import DIFFERENCE_ALLOWANCE, Mean, compute_seed_deviation
from artmi_engine.stats.levels import LevelEstimates

IDENTITY_KEYS = ("factor", "stream", "representation", "given", "given_representation", "time_ms")
MAX_ACCURACY = 100.0

type Identity = tuple[tuple[str, Any], ...]
type Cells = Mapping[str, Mapping[str, Row]]
"""The rows of the table `sides` that have one identity, by speaker and level."""


def get_identity(row: Row) -> Identity:
    """Return what a row is about, apart from its speaker and level."""
    return tuple((key, row[key]) for key in IDENTITY_KEYS if key in row)


@dataclass(frozen=True)
class _Evidence:
    """Some levels' values, with the estimates that a test of them must satisfy."""

    values: list[float]
    test: str
    speaker_count: int
    max_value: float

    estimates: list[LevelEstimates]
    """Over speakers and within them, where possible. The less certain one decides."""

    is_paired_by_text: bool

    def describe(self) -> Row:
        paired_by = "text" if self.is_paired_by_text else None
        return {"test": self.test, "paired_by": paired_by, "speakers": self.speaker_count}

    def test_equality(self, test_count: int) -> Row:
        p_values = [min(1.0, test_count * each.test_equality()) for each in self.estimates]
        return {
            "p_value": max(p_values, default=None),
            **self.describe(),
            "comparisons": test_count,
        }

    def test_difference(self, test_count: int) -> Row:
        difference = self.values[0] - self.values[1]
        means: list[Mean] = [
            each.compute_difference()._replace(value=difference) for each in self.estimates
        ]
        intervals = np.clip(
            [mean.interval(test_count) for mean in means], -self.max_value, self.max_value
        )
        return {
            "difference": difference,
            "ci_low": float(intervals.min()) if means else None,
            "ci_high": float(intervals.max()) if means else None,
            "p_value": max((mean.p_value(test_count) for mean in means), default=None),
            **self.describe(),
            "comparisons": test_count,
        }


class LevelTests:
    """The tables of tests, each with Bonferroni's correction for its rows or its speaker's."""

    def __init__(
        self, sides: Sequence[Row], group_scores: Iterable[Row], figure: str, reference: str | None
    ) -> None:
        """`sides` holds each level's `figure`, and `group_scores` its parts in held-out groups."""
        self._figure, self._reference = figure, reference
        self._cells: dict[Identity, dict[str, dict[str, Row]]] = defaultdict(
            lambda: defaultdict(dict)
        )
        for row in sides:
            if row[figure] is not None:
                self._cells[get_identity(row)][row["speaker"]][row["side"]] = row
        self._scores: dict[tuple[Identity, str, str], list[Row]] = defaultdict(list)
        for row in group_scores:
            self._scores[get_identity(row), row["speaker"], row["side"]].append(row)

    def tabulate(self) -> dict[str, list[Row]]:
        tables: dict[str, list[Row]] = {"speaker_tests": [], "speaker_contrasts": []}
        tables["overall_tests"], tables["contrasts"] = self._test(self._cells)
        speakers = dict.fromkeys(name for cells in self._cells.values() for name in cells)
        for speaker in speakers if len(speakers) > 1 else ():
            cells_of = {k: {speaker: c[speaker]} for k, c in self._cells.items() if speaker in c}
            for name, rows in zip(
                ("speaker_tests", "speaker_contrasts"), self._test(cells_of), strict=True
            ):
                tables[name] += [{"speaker": speaker} | row for row in rows]
        return tables

    def _test(self, cells_of: Mapping[Identity, Cells]) -> tuple[list[Row], list[Row]]:
        """Return an overall test for each identity, and the contrasts of its pairs of levels."""
        overall, pairs = [], []
        for identity, cells in cells_of.items():
            levels = sorted({level for rows in cells.values() for level in rows})
            if len(levels) > 1:
                overall.append(
                    (dict(identity) | {"levels": len(levels)}, self._gather(cells, levels))
                )
            for first, second in self._pair_levels(levels):
                pair = dict(identity) | {"first": first, "second": second}
                pairs.append((pair, self._gather(cells, [first, second])))
        return (
            [row | evidence.test_equality(len(overall)) for row, evidence in overall],
            [row | evidence.test_difference(len(pairs)) for row, evidence in pairs],
        )

    def _pair_levels(self, levels: Sequence[str]) -> Iterator[tuple[str, str]]:
        if self._reference is None:
            yield from itertools.combinations(levels, 2)
        elif self._reference in levels:
            yield from ((level, self._reference) for level in levels if level != self._reference)

    def _gather(self, cells: Cells, levels: Sequence[str]) -> _Evidence:
        """Where some speakers have all of `levels`, only those are compared."""
        complete = {name: rows for name, rows in cells.items() if rows.keys() >= set(levels)}
        speakers = complete or {n: rows for n, rows in cells.items() if rows.keys() & set(levels)}
        rows = [[by_level.get(level) for level in levels] for by_level in speakers.values()]
        values = np.array([[row[self._figure] if row else np.nan for row in r] for r in rows])
        is_present = np.isfinite(values)
        parts = [part for speaker_rows in rows if (part := self._estimate_within(speaker_rows))]
        within = None
        if len(parts) == len(rows):
            within = LevelEstimates.average(parts, is_present / is_present.sum(axis=0))
        if len(cells) == 1:
            test, estimates = "one speaker", [within]
        else:
            between = LevelEstimates.from_means(values)
            test = "paired" if is_present.sum(axis=1).max() > 1 else "between"
            # A few speakers may lie closer together by chance than each of them is known.
            estimates = [between, within] if between else []
        used_rows = [row for speaker_rows in rows for row in speaker_rows if row]
        return _Evidence(
            values=np.nanmean(values, axis=0).tolist(),
            test=test,
            speaker_count=len(rows),
            max_value=max(row.get("entropy", MAX_ACCURACY) for row in used_rows),
            estimates=[each for each in estimates if each],
            is_paired_by_text=bool(within and within.is_paired)
            and all(row["held_out"] == "text" for row in used_rows),
        )

    def _estimate_within(self, rows: Sequence[Row | None]) -> LevelEstimates | None:
        """Return one speaker's levels with their covariance over groups; 0 where a row is None."""
        columns = [column for column, row in enumerate(rows) if row]
        present = [row for row in rows if row]
        scores = [self._scores.get((get_identity(r), r["speaker"], r["side"]), []) for r in present]
        groups = sorted({score["group"] for level_scores in scores for score in level_scores})
        sums, sizes = np.zeros((2, len(groups), len(present)))
        for column, level_scores in enumerate(scores):
            indices = np.searchsorted(groups, [score["group"] for score in level_scores])
            sums[indices, column] = [score["sum"] for score in level_scores]
            sizes[indices, column] = [score["size"] for score in level_scores]
        is_bits = self._figure == "bits"
        if not (
            part := LevelEstimates.from_ratios(sums, sizes, DIFFERENCE_ALLOWANCE if is_bits else 1)
        ):
            return None
        # The figures as reported, which are never below zero.
        values = np.array([row[self._figure] for row in present])
        seed_deviations = [
            compute_seed_deviation(row["tokens"]) if is_bits else 0 for row in present
        ]
        expansion = np.eye(len(rows))[columns]
        return LevelEstimates(
            values @ expansion,
            part.deviations @ expansion,
            part.is_present @ expansion > 0,
            np.square(seed_deviations) @ expansion,
        )

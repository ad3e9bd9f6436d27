"""The tests of `--by`, in tables, figures and words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from artmi_engine.arrays import Row
from artmi_engine.errors import counted, first_few
from artmi_engine.report.blocks import GAP, Block, Plot, Table, table
from artmi_engine.report.phrases import interval, listed, number, p_value
from artmi_engine.report.prose import MIN_SPEAKERS_FOR_MEANS, common_streams, view_title
from artmi_engine.results.result import Result
from artmi_engine.stats.speakers import compute_mean_interval, get_half_width

TESTS = {
    "paired": "paired tests over speakers",
    "between": "Welch's tests over speakers",
    "one speaker": "jackknife tests within the speaker",
}
LEVEL = 0.05
# Longer tables are shown in the report, or with --compare.
MAX_LEADING_ROWS = 40


def title(row: Row, rows: list[Row]) -> str:
    """Return a row's stream, with whatever else distinguishes it from the other `rows`."""
    factor = f"{row['factor']}: " if len({other["factor"] for other in rows}) > 1 else ""
    time = f" at {row['time_ms']:g} ms" if "time_ms" in row else ""
    return factor + view_title(row, rows) + time


class ContrastReport:
    """Every method yields nothing for a result without contrasts."""

    def __init__(self, result: Result) -> None:
        self._tables, options = result.tables, result.provenance["options"]
        self._key, self._reference = options.get("by"), options.get("reference_level")
        self._contrasts = self._tables.get("contrasts", [])
        sides = common_streams(result, self._tables.get("sides", []))
        self._figure = "accuracy" if sides and "accuracy" in sides[0] else "bits"
        self._unit = "bits" if self._figure == "bits" else "points of accuracy"
        self._sides = [row for row in sides if row[self._figure] is not None]
        self._levels = sorted({row["side"] for row in self._sides})
        # One row for each stream is enough to tell their titles apart.
        self._examples = [
            *{(r["factor"], r["stream"], r["representation"]): r for r in sides}.values()
        ]
        self._speaker_count = len({row["speaker"] for row in self._sides})
        self._leads_with_speakers = (
            "speaker_tests" in self._tables and self._speaker_count < MIN_SPEAKERS_FOR_MEANS
        )

    def iter_tables(self, *, leading: bool) -> Iterator[Block]:
        """Yield the tables that come first, or with `leading=False` the others."""
        if not self._contrasts:
            return
        has_few_pairs = len(self._levels) == 2 or self._reference is not None
        candidates = [(self._tabulate_speakers(), True)]
        if len(self._levels) > 2 and "overall_tests" in self._tables and self._speaker_count > 1:
            candidates.append((self._tabulate_overall(), True))
        candidates.append((self._tabulate_pairs(self._contrasts), has_few_pairs))
        if rows := self._tables.get("speaker_contrasts"):
            candidates.append((self._tabulate_pairs(rows), False))
        for index, (block, may_lead) in enumerate(candidates):
            is_leading = may_lead and (index > 0 or len(block.rows) <= MAX_LEADING_ROWS)
            if is_leading == leading:
                yield from (replace(block, folded=not leading), GAP)

    def iter_findings(self) -> Iterator[str]:
        if self._leads_with_speakers:
            for speaker in dict.fromkeys(row["speaker"] for row in self._tables["speaker_tests"]):
                tests, pairs = (
                    [row for row in self._tables[name] if row["speaker"] == speaker]
                    for name in ("speaker_tests", "speaker_contrasts")
                )
                yield from self._describe_tests(f" in {speaker}", tests, pairs)
        scope = " over the speakers" if self._leads_with_speakers else ""
        yield from self._describe_tests(
            scope, self._tables.get("overall_tests", []), self._contrasts
        )

    def iter_figures(self) -> Iterator[Plot]:
        from artmi_engine.report.figures.curves import curves
        from artmi_engine.report.figures.intervals import draw_grouped_intervals

        rows_by_scope = defaultdict(list)
        for row in self._sides if self._contrasts else ():
            rows_by_scope[row["speaker"] if self._leads_with_speakers else ""].append(row)
        measure = "Bits" if self._figure == "bits" else "Accuracy (%)"
        for speaker, rows in rows_by_scope.items():
            means = self._average_speakers(rows)
            scope = f" for {speaker}" if speaker else ""
            if not speaker and self._speaker_count > 1:
                scope = ", as means over speakers"
            caption = f"{measure} by {self._key}{scope}, with 95% intervals."
            if "time_ms" not in rows[0]:
                axes = draw_grouped_intervals(means, self._figure, measure)
                yield Plot(f"by-{self._key}-{speaker}", caption, axes)
                continue
            rows_by_stream = defaultdict(list)
            for row in means.values():
                timeless = {key: value for key, value in row.items() if key != "time_ms"}
                rows_by_stream[self._get_title(timeless)].append(row | {"floor": None})
            for stream, curve in rows_by_stream.items():
                axes = curves(curve, lambda row: row["side"], "time_ms", "Time (ms)")
                yield Plot(f"by-{self._key}-{speaker}-{stream}", f"{stream}: {caption}", axes)

    def iter_method_steps(self) -> Iterator[str]:
        if not self._contrasts:
            return
        rows = [*self._contrasts, *self._tables.get("speaker_contrasts", ())]
        tests = listed(TESTS[row["test"]] for row in rows if row["p_value"] is not None)
        if any(row.get("paired_by") for row in rows):
            tests += ", paired by text"
        tested = f", and compared by {tests} (Bonferroni-corrected)" if tests else ""
        yield f"Levels of {self._key} were estimated on equal label counts{tested}."

    def _get_title(self, row: Row) -> str:
        return title(row, self._examples)

    def _average_speakers(self, rows: Sequence[Row]) -> dict[tuple[str, str], Row]:
        """Return the mean row with its interval, by title and level."""
        cells = defaultdict(list)
        for row in sorted(rows, key=lambda row: row["side"]):
            cells[self._get_title(row), row["side"]].append(row)
        means = {}
        for cell, cell_rows in cells.items():
            values, first = [row[self._figure] for row in cell_rows], cell_rows[0]
            half_widths = [
                get_half_width(r[self._figure], r["ci_low"], r["ci_high"]) for r in cell_rows
            ]
            max_value = max(row.get("entropy", 100.0) for row in cell_rows)
            ends = compute_mean_interval(values, half_widths, max_value)
            low, high = ends or (first["ci_low"], first["ci_high"])
            means[cell] = first | {self._figure: fmean(values), "ci_low": low, "ci_high": high}
        return means

    def _tabulate_speakers(self) -> Table:
        cells: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        for row in self._sides:
            cells[self._get_title(row), row["speaker"]][row["side"]] = number(row[self._figure])
        tests = self._tables.get("speaker_tests", [])
        if self._speaker_count == 1:
            tests = [
                row | {"speaker": self._sides[0]["speaker"]}
                for row in self._tables.get("overall_tests", ())
            ]
        p_values = {(self._get_title(row), row["speaker"]): row["p_value"] for row in tests}
        titles = list(dict.fromkeys(name for name, _ in cells))
        lines = (
            [*cell, *map(cells[cell].get, self._levels), p_value(p_values.get(cell))]
            for cell in sorted(cells, key=lambda cell: titles.index(cell[0]))
        )
        caption = f"Each speaker's {self._figure} by {self._key}"
        caption += ", with one test of all its levels" if tests else ""
        return table(
            ["Stream", "Speaker", *self._levels, "p"], lines, text_columns=2, caption=caption
        )

    def _tabulate_overall(self) -> Table:
        rows = self._tables["overall_tests"]
        lines = ([self._get_title(row), row["speakers"], p_value(row["p_value"])] for row in rows)
        caption = f"One test of all levels of {self._key} over the speakers"
        return table(["Stream", "Speakers", "p"], lines, text_columns=1, caption=caption)

    def _tabulate_pairs(self, rows: Sequence[Row]) -> Table:
        lines = (
            [
                self._get_title(row),
                row.get("speaker"),
                row["first"],
                row["second"],
                number(row["difference"]),
                interval(row["ci_low"], row["ci_high"]),
                p_value(row["p_value"]),
            ]
            for row in rows
        )
        headings = [
            "Stream",
            "Speaker",
            "First",
            "Second",
            "First less second",
            "95% interval",
            "p",
        ]
        scope = " within each speaker" if "speaker" in rows[0] else ""
        count = counted(rows[0]["comparisons"], "contrast")
        caption = f"{self._unit.capitalize()} by {self._key}{scope}, corrected for {count}"
        return table(headings, lines, text_columns=4, caption=caption)

    def _describe_tests(self, scope: str, tests: list[Row], pairs: list[Row]) -> Iterator[str]:
        uses_pairs = len(self._levels) == 2 or self._reference is not None or not tests
        if not (rows := [r for r in (pairs if uses_pairs else tests) if r["p_value"] is not None]):
            return
        significant = [row for row in rows if row["p_value"] < LEVEL]
        if not significant:
            yield f"By {self._key}, no stream differs significantly{scope}."
        elif uses_pairs:
            significant.sort(key=lambda row: -abs(row["difference"]))
            differences = first_few(map(self._describe_pair, significant), 3)
            yield f"By {self._key}, there is a significant difference{scope}: {differences}."
        else:
            streams = first_few(map(self._get_title, significant), 6)
            yield f"The levels of {self._key} differ significantly{scope} for {streams}."

    def _describe_pair(self, row: Row) -> str:
        higher, lower = row["first"], row["second"]
        if row["difference"] < 0:
            higher, lower = lower, higher
        size = f"{abs(row['difference']):.2f} {self._unit}"
        return f"{self._get_title(row)} ({size} more for {higher} than {lower})"

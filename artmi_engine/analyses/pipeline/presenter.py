"""The result of `pipeline` in tables, figures and words."""

import itertools
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from artmi_engine.analyses.pipeline.findings import (
    describe_means,
    describe_section,
    describe_sensor_orders,
    group_critical_labels,
    is_decisive,
    sort_critical_rows,
)
from artmi_engine.arrays import Row
from artmi_engine.errors import counted
from artmi_engine.report.blocks import GAP, Block, Plot, comparison_table, crossed, plain, table
from artmi_engine.report.contrasts import title
from artmi_engine.report.letters import COMPARE_HINT, LETTERS_LEGEND, assign_letters
from artmi_engine.report.phrases import interval, number
from artmi_engine.report.presenter import MAX_BULLETS, MOST_LABELS, Sketch
from artmi_engine.report.prose import (
    MIN_SPEAKERS_FOR_MEANS,
    PAIRED_TESTS,
    common_streams,
    view_title,
)
from artmi_engine.report.sections import Section, SectionPresenter


class PipelinePresenter(SectionPresenter):
    title = "What each stream says about the labels"

    @property
    def _leads_with_means(self) -> bool:
        return len(self.speakers) >= MIN_SPEAKERS_FOR_MEANS

    def lead(self) -> Iterator[Block]:
        yield from super().lead()
        if self._leads_with_means:
            yield from self._tabulate_means()
        for factor in self.options["factor"]:
            rows = [
                r for r in self.result.rows if r["factor"] == factor and r.get("matched_frames")
            ]
            if bits := {
                (r["speaker"], view_title(r, rows)): number(r["matched_bits"]) for r in rows
            }:
                frames = counted(rows[0]["matched_frames"], "frame")
                caption = f"Speakers side by side: bits about the {factor} from about {frames} each"
                yield from (crossed("Speaker", bits, caption), GAP)

    def blocks(self, *, in_full: bool = False) -> Iterator[Block]:
        yield from super().blocks(in_full=in_full)
        if in_full and not self._leads_with_means:
            yield from self._tabulate_means()

    def _tabulate_means(self) -> Iterator[Block]:
        if means := self.result.tables.get("across_speakers"):
            lines = (
                [
                    title(r, means),
                    r["speakers"],
                    number(r["bits"]),
                    interval(r["ci_low"], r["ci_high"]),
                ]
                for r in means
            )
            yield table(
                ["Stream", "Speakers", "Bits", "95% interval"],
                lines,
                text_columns=1,
                caption="Mean over speakers, each from an equal amount of speech",
                folded=not self._leads_with_means,
            )
            if self._leads_with_means:
                yield from (GAP, *map(plain, describe_sensor_orders(self.result)), GAP)

    def verdict(self) -> str:
        means = describe_means(self.result) if self._leads_with_means else ()
        return " ".join(filter(None, [super().verdict(), *means]))

    def summarise(self) -> Iterator[str]:
        """Yield the contrasts, and then the means or each section's sentences in turn."""
        yield from self.contrasts.iter_findings()
        if self._leads_with_means and "across_speakers" in self.result.tables:
            yield from describe_means(self.result)
            return
        bullets = [
            [self.attribute(speaker, text) for text in describe_section(section)]
            for speaker in self.speakers
            for section in self.sections(speaker)
        ]
        # A round that fits only some of the sections would favour those.
        free_count = MAX_BULLETS - len(list(self.contrasts.iter_findings()))
        rounds = itertools.islice(
            itertools.zip_longest(*bullets), max(free_count // len(bullets), 1)
        )
        yield from filter(None, itertools.chain(*rounds))

    def lead_figures(self) -> Iterator[Plot]:
        from artmi_engine.report.figures.bars import among_points
        from artmi_engine.report.figures.intervals import draw_grouped_intervals

        yield from super().lead_figures()
        rows = [
            r for r in self.result.rows if r.get("matched_bits") is not None and not r["control"]
        ]
        if rows and not self._leads_with_means:
            rows = common_streams(self.result, rows)
            cells = {
                (title(row, rows), row["speaker"]): {
                    key: row[f"matched_{key}"] for key in ("bits", "ci_low", "ci_high")
                }
                for row in rows
            }
            caption = "Each speaker's bits from an equal amount of speech"
            caption += ", with 95% intervals." if rows[0]["ci_low"] is not None else "."
            yield Plot("speakers", caption, draw_grouped_intervals(cells, "bits", "Bits"))
        elif means := self.result.tables.get("across_speakers"):
            points, values = self.result.tables["speaker_points"], defaultdict(list)
            for row in points:
                values[title(row, means)].append(row["bits"])
            caption = "Each stream's mean with its 95% interval over speakers, who are the dots."
            yield Plot(
                "across-speakers",
                caption,
                among_points({title(r, means): r for r in means}, values),
            )

    def body(self, section: Section, *, in_full: bool) -> Iterator[Block]:
        yield _ranking(section)
        asked, pairs = self.options.get("compare"), section.tables.get("comparisons")
        if pairs and (asked or in_full):
            yield comparison_table(pairs, section.title, "Differences in bits", ".3f")
        elif pairs:
            yield plain(f"{LETTERS_LEGEND} {COMPARE_HINT}", "dim")
        elif asked:
            yield plain("Nothing to compare: that takes two rows with intervals.")
        if labels_by_sensor := group_critical_labels(section):
            lines = ([sensor, " ".join(labels)] for sensor, labels in labels_by_sensor.items())
            headings = ["Sensor", "Significantly above all others for"]
            yield table(headings, lines, caption="Critical articulators")
        if section.tables.get("critical") and (in_full or self.options["by_phone"]):
            yield _critical(section)
        if steps := section.tables.get("best_first"):
            yield _best_first(steps)
        if (phones := section.tables.get("by_phone")) and self.options["by_phone"]:
            yield _by_phone(section, phones)

    def closing(self) -> list[str]:
        shown = any(row.get("error") is not None for row in self.result.rows)
        return ["Error: the share of frames that the held-out model gives a wrong label."] * shown

    def told(self, section: Section) -> Iterator[str]:
        return describe_section(section)

    def plots(self, section: Section, sketch: Sketch) -> Iterator[Plot]:
        from artmi_engine.report.figures.bars import Bar, ranked_bars
        from artmi_engine.report.figures.sensors import sensor_map

        rows = [row for row in section.rows if row["bits"] is not None]
        factor = rows[0]["factor"]
        about = f"the {section.target}" + (
            f", beyond {rows[0]['given']}" if "given" in rows[0] else ""
        )
        bars = [
            Bar(section.title(r), r["bits"], r["ci_low"], r["ci_high"], r["floor"]) for r in rows
        ]
        doubt = "with 95% intervals" if rows[0]["ci_low"] is not None else "with their floors"
        yield Plot(
            f"ranking-{factor}",
            f"Bits about {about}, {doubt}.",
            ranked_bars(bars, "Bits", ".2f", "Floor: the same on shifted labels"),
        )
        by_representation: dict[str, dict[str, float]] = defaultdict(dict)
        for row in rows:
            if sketch and (sensor := section.sensor(row)) and sensor in sketch["sensors"]:
                by_representation[row["representation"]][sensor] = row["bits"]
        for representation, bits in by_representation.items():
            assert sketch is not None
            yield Plot(
                f"sensors-{factor}-{representation}",
                f"Each sensor's mean position, coloured by its bits about {about} "
                f"(representation {representation}). Grey is two standard deviations of movement.",
                sensor_map(sketch, bits),
            )
        yield from _by_label(section)

    def steps(self) -> Iterator[str]:
        tables = self.result.tables
        yield from super().steps()
        if "comparisons" in tables:
            yield f"{PAIRED_TESTS}."
        if "across_speakers" in tables and self._leads_with_means:
            yield "Means over speakers have Student's intervals, no narrower than their own imply."
        if "critical" in tables and self.options["by_phone"]:
            yield "A label's critical sensor is the one with the most bits in its frames."
        if "best_first" in tables:
            most = self.options["best_first"]
            yield f"Up to {most} sensors were chosen, one at a time, by their gain."


def _get_letters(section: Section) -> dict[str, str]:
    names = [section.title(row) for row in section.rows]
    return assign_letters(names, section.tables.get("comparisons", []), section.title)


def _ranking(section: Section) -> Block:
    letters = _get_letters(section)
    return table(
        [
            "Stream",
            "",
            "Representation",
            "Ties",
            "Bits",
            "95% interval",
            "Floor",
            "Of entropy",
            "Error",
        ],
        (
            [
                row["stream"],
                section.record["streams"][row["stream"]]["description"],
                row["representation"],
                letters.get(section.title(row)),
                number(row["bits"]) or "withheld",
                interval(row["ci_low"], row["ci_high"]),
                number(row["floor"]),
                number(row["share"], ".0%"),
                number(row.get("error"), ".0%"),
            ]
            for row in section.rows
        ),
        text_columns=4,
    )


def _best_first(steps: list[Row]) -> Block:
    several = len({row["representation"] for row in steps}) > 1
    rows = (
        [
            row["representation"] if several else None,
            row["step"],
            row["sensor"],
            row["as_good"],
            number(row["gain"]),
            interval(row["gain_low"], row["gain_high"]),
            number(row["bits"]),
            number(row["floor"]),
        ]
        for row in steps
    )
    columns = ["Representation", "Step", "Add", "As good", "Gain", "95% interval", "Bits", "Floor"]
    return table(columns, rows, text_columns=4, caption="Sensors, best first")


def _by_phone(section: Section, phones: list[Row]) -> Block:
    cells = {(row["label"], "Frames"): f"{row['frames']:,}" for row in phones}
    cells |= {(row["label"], section.title(row)): number(row["bits"]) or "-" for row in phones}
    rare = " (-: too rare to learn)" * ("-" in cells.values())
    return crossed("Label", cells, f"Bits in a frame of each label{rare}")


def _critical(section: Section) -> Block:
    rows = (
        [
            *map(r.get, ("label", "manner", "place")),
            *([section.title(r), r["axis"], r["as_good"]] if r["clear"] else ["none", None, None]),
            number(r["bits"]) if r["clear"] else None,
        ]
        for r in sort_critical_rows(section)
    )
    headings = ["Label", "Manner", "Place", "Sensor", "Axis", "As good", "Bits"]
    return table(
        headings, rows, text_columns=6, caption="Each label's critical sensor", folded=True
    )


def _by_label(section: Section) -> Iterator[Plot]:
    """Single sensors first, on a scale of their own, since joined streams would outshine them."""
    from artmi_engine.report.figures.heat import grid, heat_map, outline

    rows, critical = section.tables.get("by_phone", []), sort_critical_rows(section)
    frames = {row["label"]: row["frames"] for row in rows}
    common = sorted(sorted(frames, key=lambda name: -frames[name])[:MOST_LABELS])
    labels = list(dict.fromkeys([*(r["label"] for r in critical if r["label"] in common), *common]))
    kinds = {r["label"]: f"{r['place']} {r['manner']}  " for r in critical if r["manner"]}
    names = [kinds.get(label, "") + label for label in labels]
    which = f"the {MOST_LABELS} commonest labels" if len(frames) > len(labels) else "each label"
    for single in (True, False):
        own = [row for row in rows if bool(section.sensor(row)) == single]
        cells = {(r["label"], section.title(r)): r["bits"] for r in own if r["bits"] is not None}
        if not (titles := list(dict.fromkeys(title for _, title in cells))):
            continue
        values = grid(cells, labels, titles, np.nan)
        axes = heat_map(values, values, ".1f", names, titles, "Bits")
        caption = f"Bits in a frame of {which}; pink is below zero, and white too rare to learn."
        best = [(r["label"], section.title(r)) for r in critical if is_decisive(r)]
        if marked := [(titles.index(t), labels.index(x)) for x, t in best if (x, t) in cells]:
            outline(axes, marked)
            caption += " Outlined: significantly above all other sensors."
        yield Plot(f"by-{own[0]['factor']}" + "-joined" * (not single), caption, axes)

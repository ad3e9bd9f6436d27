"""The result of `tokens` in tables, figures and words."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import median

import numpy as np

from artmi_engine.analyses.tokens.landmarks import LANDMARKS
from artmi_engine.arrays import Row
from artmi_engine.errors import counted
from artmi_engine.report.blocks import GAP, Block, Plot, plain, remarks, table
from artmi_engine.report.phrases import number
from artmi_engine.report.presenter import MOST_LABELS, Presenter, Sketch
from artmi_engine.report.prose import describe_rates, on_selection

SUMMARY = {"duration": (1000, ".0f"), "peak_speed": (1, ".3g"), "displacement": (1, ".3g")}


class TokensPresenter(Presenter):
    title = "Tokens"

    def unit(self, speaker: str) -> str:
        return self.result.provenance["speakers"][speaker]["unit"] or "file units"

    def blocks(self, *, in_full: bool = False) -> Iterator[Block]:
        for speaker in self.speakers:
            rows, by_label, unit = (
                self.result.about(speaker)["results"],
                defaultdict(list),
                self.unit(speaker),
            )
            for row in rows:
                by_label[row["label"]].append(row)
            commonest = sorted(by_label.items(), key=lambda item: -len(item[1]))[:MOST_LABELS]
            headings = [
                "Label",
                "Tokens",
                "Gestures",
                "Duration (ms)",
                f"Peak speed ({unit}/s)",
                f"Displacement ({unit})",
            ]
            yield from (plain(f"Speaker {speaker}: {counted(len(rows), 'token')}", "bold"), GAP)
            lines = ([label, *_summary(own)] for label, own in commonest)
            yield from (table(headings, lines, text_columns=1, caption="Medians by label"), GAP)
            yield from map(plain, self.findings(speaker))
        if not in_full:
            yield from remarks(
                "--out DIR writes a row per token to results.csv, and --json prints them."
            )

    def findings(self, speaker: str) -> Iterator[str]:
        rows = self.result.about(speaker)["results"]
        if sensor := self.options["gesture"]:
            reasons = Counter(row["reason"] for row in rows)
            share = f"{reasons.pop(None, 0):,} of {counted(len(rows), 'token')}"
            found = f"A gesture of {sensor} was found for {share}."
            yield " ".join([found, *(f"For {count:,}, {why}." for why, count in reasons.items())])

    def figures(self, speaker: str, sketch: Sketch) -> Iterator[Plot]:
        from artmi_engine.report.figures.canvas import ACCENT, COLOURS, FAINT, MAIN, canvas, label

        own, unit = self.result.about(speaker), self.unit(speaker)
        curves: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
        for row in own.get("trajectories", ()):
            curves[row["channel"]][f"{row['label']} ({row['tokens']:,})"].append(row)
        for channel, by_label in curves.items():
            axes, lines = canvas(2.4, 1.7), []
            for colour, rows in zip(COLOURS, by_label.values(), strict=False):
                lines += axes.plot(
                    [r["time_ms"] for r in rows], [r["mean"] for r in rows], color=colour
                )
            axes.legend(lines, list(map(label, by_label)), loc="upper left", bbox_to_anchor=(1, 1))
            axes.set(
                xlabel="Time from the token's middle (ms)", ylabel=label(f"{channel} ({unit})")
            )
            caption = f"Mean {channel} around the commonest labels, with their numbers of tokens."
            yield Plot(f"trajectories-{channel}", caption, axes)
        for index, samples in itertools.groupby(own.get("examples", ()), lambda row: row["row"]):
            token, axes = own["results"][index], canvas(3, 1.5)
            times, speeds = np.array([(row["time"], row["speed"]) for row in samples], float).T
            marks = [token[name] for name in LANDMARKS]
            axes.axvspan(token["start"], token["end"], color=FAINT, alpha=0.5, linewidth=0)
            axes.plot(times, speeds, color=MAIN)
            axes.plot(marks, np.interp(marks, times, speeds), "o", color=ACCENT, markersize=4)
            axes.set(xlabel="Time (s)", ylabel=label(f"Speed ({unit}/s)"), ylim=(0, None))
            axes.locator_params(nbins=5)
            caption = (
                f"The speed of {self.options['gesture']} around {token['label']} (grey) in "
                f"{token['utterance']}, with its seven landmarks from onset to offset."
            )
            yield Plot(f"gesture-{index + 1}", caption, axes)

    def steps(self) -> Iterator[str]:
        tokens, speakers = len(self.result.rows), len(self.speakers)
        rates = describe_rates(self.result)
        yield f"We measured {counted(tokens, 'token')} of {counted(speakers, 'speaker')}{rates}."
        yield from on_selection(self.result)
        yield "Positions at a token's start, middle and end were interpolated between samples."
        if sensor := self.options["gesture"]:
            yield (
                f"Gestures of {sensor} were delimited as in MVIEW (Tiede, 2005), at 20% of the way "
                "from each minimum of tangential speed to its peak, after Gaussian smoothing "
                f"(σ = {self.options['smoothing_ms']:g} ms). A token got the gesture whose plateau "
                "lay nearest its middle."
            )


def _summary(rows: Sequence[Row]) -> Iterator[object]:
    yield from (len(rows), sum(not row["reason"] for row in rows) if "reason" in rows[0] else None)
    for key, (scale, form) in SUMMARY.items():
        values = [row[key] for row in rows if row.get(key) is not None]
        yield number(scale * median(values), form) if values else None

"""The result of `invert` in tables, figures and words."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from artmi_engine.arrays import Row
from artmi_engine.report.blocks import GAP, Block, Plot, plain, remarks, table
from artmi_engine.report.phrases import interval, listed, number, ranged
from artmi_engine.report.presenter import MOST_LABELS, Presenter, Sketch

MOST_TRACKS = 24


class InvertPresenter(Presenter):
    title = "What is audible"

    def blocks(self, *, in_full: bool = False) -> Iterator[Block]:
        for speaker in self.speakers:
            rows = self.result.about(speaker)["results"]
            unit = rows[0]["unit"] or "file units"
            headings = [
                "Channel",
                "Audio as",
                "r",
                "95% interval",
                f"Error ({unit})",
                "95% interval",
            ]
            lines = (
                [
                    *(row["channel"], row["representation"]),
                    *(number(row["r"]), interval(row["ci_low"], row["ci_high"])),
                    *(number(row["rmse"]), interval(row["rmse_low"], row["rmse_high"])),
                    number(row["sd"]),
                ]
                for row in rows
            )
            yield plain(
                f"Speaker {speaker}: tracks from the audio of new {rows[0]['held_out']}s", "bold"
            )
            yield from (GAP, table([*headings, "Movement"], lines, text_columns=2), GAP)
            yield from map(plain, self.findings(speaker))
            yield from self.frames_used(speaker)
        yield from remarks(
            "Figures are of movement beyond each take's mean and the takes' usual course.",
            *self.result.provenance["method_notes"],
        )

    def findings(self, speaker: str) -> Iterator[str]:
        own = self.result.about(speaker)
        for name, rows in _by(own["results"], "representation").items():
            rising = [
                f"{r['r']:z.2f} for {r['channel']}" for r in sorted(rows, key=lambda r: r["r"])
            ]
            ends = f", from {rising[0]} to {rising[-1]}" * (len(rows) > 1)
            yield f"From {name}, the mean r is {fmean(row['r'] for row in rows):z.2f}{ends}."
        yield from map(_on_sync, own.get("peaks", ()))

    def figures(self, speaker: str, sketch: Sketch) -> Iterator[Plot]:
        from artmi_engine.report.figures.bars import Bar, ranked_bars

        own = self.result.about(speaker)
        for name, rows in _by(own["results"], "representation").items():
            bars = [Bar(r["channel"], r["r"], r["ci_low"], r["ci_high"], None) for r in rows]
            caption = f"Held-out correlation from {name}, with 95% intervals."
            yield Plot(f"r-{name}", caption, ranked_bars(bars[:MOST_LABELS], "r", ".2f", ""))
        for name, rows in _by(own["examples"], "representation").items():
            caption = f"Tracks of {rows[0]['utterance']} predicted from {name}, all on one scale."
            yield Plot(f"predicted-{name}", caption, _overlaid(_by(rows, "channel")))
        if rows := own.get("offsets", []):
            caption = "Mean r from single frames of mfcc, as the tracks are moved in time."
            yield Plot("offsets", caption, _by_offset(rows))

    def steps(self) -> Iterator[str]:
        held_out = listed(f"{row['held_out']}s" for row in self.result.rows)
        yield (
            "Each channel was predicted by ridge regression from the audio within "
            f"{self.options['context_ms']:g} ms, in up to five folds of {held_out}, with the ridge "
            "chosen on training folds. Tracks and audio features were centred in each take, or in "
            "each part of a long one, and freed of their mean course over the takes. "
            "Intervals are 95% Student intervals from a jackknife."
        )


def _by(rows: Sequence[Row], key: str) -> dict[str, list[Row]]:
    alike = defaultdict(list)
    for row in rows:
        alike[row[key]].append(row)
    return alike


def _on_sync(peak: Row) -> str:
    if not peak["clear"]:
        return "At no offset does the audio clearly predict the tracks."
    span = peak["as_good_from_ms"], peak["as_good_to_ms"]
    found = f"Tracks fit the audio best with {peak['offset_ms']:+g} ms added to their times"
    found += f" ({ranged(span, '+g')} do as well)" * (span[0] != span[1])
    if peak["at_end"]:
        return f"{found}, the end of the range tried; see --ms."
    if span[0] <= 0 <= span[1]:
        return f"{found}, so there is no sign of a sync error."
    return (
        f"{found}. Movement may lead sound by a few tens of ms; add any more to offset_ms in "
        "artmi.toml."
    )


def _overlaid(by_channel: dict[str, list[Row]]) -> Any:
    from artmi_engine.report.figures.canvas import ACCENT, MAIN, canvas, label

    shown = dict(itertools.islice(by_channel.items(), MOST_TRACKS))
    values = np.array([[(r["measured"], r["predicted"]) for r in rows] for rows in shown.values()])
    values -= (values.max(axis=(1, 2), keepdims=True) + values.min(axis=(1, 2), keepdims=True)) / 2
    values *= 0.48 / (np.abs(values).max() or 1)
    axes, times = canvas(5.6, 0.42 * len(shown)), [r["time"] for r in next(iter(shown.values()))]
    for place, (measured, predicted) in enumerate(values.mT):
        lines = axes.plot(times, measured - place, color=MAIN, linewidth=1.4)
        lines += axes.plot(times, predicted - place, "--", color=ACCENT, linewidth=1.1)
    names = ["Measured", "Predicted"]
    axes.legend(lines, names, loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderaxespad=0)
    axes.set_yticks(-np.arange(len(shown)), list(map(label, shown)))
    axes.set(xlabel="Time (s)", ylim=(0.5 - len(shown), 0.5))
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    return axes


def _by_offset(rows: Sequence[Row]) -> Any:
    from artmi_engine.report.figures.canvas import MAIN, canvas

    axes = canvas(3.4, 2.2)
    ms, r, low, high = ([row[k] for row in rows] for k in ("offset_ms", "r", "ci_low", "ci_high"))
    axes.plot(ms, r, color=MAIN, marker="o", markersize=2.5, linewidth=1.3)
    axes.fill_between(ms, low, high, color=MAIN, alpha=0.14, linewidth=0)
    axes.set(xlabel="Added to the tracks' times (ms)", ylabel="Mean r")
    axes.locator_params(nbins=6)
    axes.grid(axis="y")
    return axes

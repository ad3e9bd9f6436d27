"""The result of `classify` in tables, figures and words."""

import itertools
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from artmi_engine.arrays import Row, Tables
from artmi_engine.errors import counted
from artmi_engine.report.blocks import (
    GAP,
    Block,
    Plot,
    comparison_table,
    crossed,
    plain,
    remarks,
    table,
)
from artmi_engine.report.contrasts import ContrastReport
from artmi_engine.report.letters import COMPARE_HINT, LETTERS_LEGEND, assign_letters
from artmi_engine.report.phrases import figure, interval, listed, number, ranged
from artmi_engine.report.presenter import MOST_LABELS, Presenter, Sketch
from artmi_engine.report.prose import PAIRED_TESTS, on_saved_model, used

SPLITS = {
    "utterance": "drawn at random",
    "session": "from each speaker's last session",
    "speaker": "of each speaker in turn, after training on the others",
}
COUNTS = ("correct", "deletions", "substitutions", "insertions")


class ClassifyPresenter(Presenter):
    title = "Recognition"

    @cached_property
    def _several(self) -> bool:
        views = {(row["stream"], row["representation"]) for row in self.result.rows}
        return len(views) > len({stream for stream, _ in views})

    @cached_property
    def _contrasts(self) -> ContrastReport:
        return ContrastReport(self.result)

    def system(self, row: Row, prefix: str = "") -> str:
        """A row's stream in words, given the prefix of its columns."""
        details = [
            row[f"{prefix}representation"] if self._several else None,
            row[f"{prefix}fusion"],
        ]
        named = ", ".join(filter(None, details))
        return row[f"{prefix}stream"] + (f" ({named})" if named else "")

    def lead(self) -> Iterator[Block]:
        return self._contrasts.iter_tables(leading=True)

    def lead_figures(self) -> Iterator[Plot]:
        return self._contrasts.iter_figures()

    def verdict(self) -> str:
        return " ".join(self._contrasts.iter_findings())

    def blocks(self, *, in_full: bool = False) -> Iterator[Block]:
        if in_full or self.options.get("compare"):
            yield from self._contrasts.iter_tables(leading=False)
        for speaker, parts in self.result.provenance["splits"].items():
            own = self.result.about(speaker)
            tested = counted(len(parts["test"]), "test utterance")
            unit = " of new texts" * (own["results"][0].get("held_out") == "text")
            yield plain(f"Speaker {speaker}: accuracy in percent on {tested}{unit}", "bold")
            yield from (GAP, self._accuracies(own["results"], own.get("comparisons", [])), GAP)
            for factor in self.options["factor"] if in_full or self.options.get("compare") else ():
                if pairs := [row for row in own.get("comparisons", []) if row["factor"] == factor]:
                    yield comparison_table(pairs, self.system, f"Differences in {factor}", ".1f")
                    yield GAP
            for row in own["results"] if in_full or self.options.get("confusions") else ():
                name = f"{row['factor']}, {self.system(row)}"
                caption = f"Confusions of {name}: said in rows, recognised in columns"
                yield from (crossed("", self._confusions(own, row), caption, folded=True), GAP)
            yield from self.frames_used(speaker)
        yield from remarks(
            f"Classifier {self.result.rows[0]['classifier']}. "
            "Accuracy is 100 (C - I) / (C + D + S), with a token per phone.",
            "Chance: the accuracy after the frames' scores are shifted out of place.",
            *(
                [f"Within a factor: {LETTERS_LEGEND}" + ("" if in_full else f" {COMPARE_HINT}")]
                if "comparisons" in self.result.tables
                else []
            ),
            *self.result.provenance["method_notes"],
            *on_saved_model(self.options),
        )

    def _accuracies(self, rows: list[Row], comparisons: list[Row]) -> Block:
        ranked, letters = sorted(rows, key=lambda row: -row["accuracy"]), {}
        for factor in self.options["factor"]:
            names = [self.system(row) for row in ranked if row["factor"] == factor]
            tests = [row for row in comparisons if row["factor"] == factor]
            letters[factor] = assign_letters(names, tests, self.system)
        return table(
            [
                "Factor",
                "Stream",
                "Ties",
                "Accuracy",
                "95% interval",
                "Chance",
                "C",
                "D",
                "S",
                "I",
                "Frames",
            ],
            (
                [
                    row["factor"],
                    self.system(row),
                    letters[row["factor"]].get(self.system(row)),
                    number(row["accuracy"], ".1f"),
                    interval(row["ci_low"], row["ci_high"], ".1f"),
                    number(row["chance"], ".0f"),
                    *(row[name] for name in COUNTS),
                    number(row["frame_accuracy"], ".1f"),
                ]
                for row in rows
            ),
            text_columns=3,
        )

    def _confusions(self, own: Tables, row: Row) -> dict[tuple[str, str], int]:
        """Every cell, by what was said and what was recognised."""
        counts = {
            (pair["reference"], pair["predicted"]): pair["count"]
            for pair in own.get("confusions", [])
            if (pair["factor"], self.system(pair)) == (row["factor"], self.system(row))
        }
        classes = [*sorted({name for pair in counts for name in pair if name is not None}), None]
        return {
            (said or "(inserted)", heard or "(deleted)"): counts.get((said, heard), 0)
            for said, heard in itertools.product(classes, repeat=2)
        }

    def findings(self, speaker: str) -> Iterator[str]:
        yield " ".join(self._told(speaker))

    def _told(self, speaker: str) -> Iterator[str]:
        own, title = self.result.about(speaker), self.system
        for factor in self.options["factor"]:
            if not (rows := [row for row in own["results"] if row["factor"] == factor]):
                continue
            best = max(rows, key=lambda row: row["accuracy"])
            tests = [
                test
                for test in own.get("comparisons", [])
                if (test["factor"], title(test)) == (factor, title(best))
            ]
            ties = listed(title(test, "other_") for test in tests if not test["significant"])
            verb = "does best, with" if tests and not ties else "reaches"
            yield (
                f"For {factor}, {title(best)} {verb} "
                f"{figure(best, 'accuracy', '.1f', '% accuracy')} "
                f"where chance is {best['chance']:z.0f}%"
                + (f"; it does not differ significantly from {ties}." if ties else ".")
            )

    def figures(self, speaker: str, sketch: Sketch) -> Iterator[Plot]:
        from artmi_engine.report.figures.bars import Bar, ranked_bars
        from artmi_engine.report.figures.heat import grid, heat_map

        own = self.result.about(speaker)
        title, rows = self.system, own["results"]
        bars = [
            Bar(f"{r['factor']}: {title(r)}", r["accuracy"], r["ci_low"], r["ci_high"], r["chance"])
            for r in rows
        ]
        caption = "Recognition accuracy, with 95% intervals."
        yield Plot("accuracy", caption, ranked_bars(bars, "Accuracy (%)", ".1f", "Chance"))
        for row in [row for row in rows if row["fusion"] is None] or rows:
            counts = self._confusions(own, row)
            said, heard = (list(dict.fromkeys(side)) for side in zip(*counts, strict=True))
            if not 0 < len(said) - 1 <= MOST_LABELS:
                continue
            numbers = grid(counts, said, heard, 0)
            numbers[-1, -1] = np.nan
            shares = 100 * numbers / np.maximum(np.nansum(numbers, axis=1, keepdims=True), 1)
            axes = heat_map(shares, numbers, ".0f", said, heard, "% of row")
            axes.set(xlabel="Recognised", ylabel="Said")
            caption = f"Confusions of {row['factor']} from {title(row)}, in tokens."
            yield Plot(f"confusions-{row['factor']}-{title(row)}", caption, axes)

    def steps(self) -> Iterator[str]:
        result, options = self.result, self.options
        splits = result.provenance["splits"].values()
        tested, tuned = (
            ranged(len(split[part]) for split in splits) for part in ("test", "tuning")
        )
        chosen = "named in advance" if options["test_list"] else SPLITS[options["split"]]
        fused = " was"
        if any(row["ema_weight"] is not None for row in result.rows):
            fused = " and the weight of the audio were"
        costs = next(m["options"] for m in result.provenance["methods"] if m["name"] == "htk")
        frames = ranged(split["fitted_frames"] for split in splits)
        classifier = listed(used(result, "classifier"))
        yield f"The classifier, fitted on {frames} frames, was {classifier}."
        yield (
            f"We decoded {tested} unsegmented test utterances {chosen}, through a free loop of the "
            f"classes. The insertion penalty{fused} tuned on {tuned} others. Accuracy is "
            f"100(C−I)/(C+D+S) as in HTK, at alignment costs of {costs['substitution']} "
            f"(substitution), {costs['insertion']} (insertion) and {costs['deletion']} (deletion)."
        )
        if any(row["ci_low"] is not None for row in result.rows):
            yield "Intervals (95%) come from a jackknife."
        if "comparisons" in result.tables:
            yield f"{PAIRED_TESTS}."
        yield from self._contrasts.iter_method_steps()
        if "contrasts" in result.tables:
            yield "There, each token was classified on its own, in three folds of the texts."

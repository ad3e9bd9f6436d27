"""The result of `apply` in a table and in words."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean

from artmi_engine.errors import counted
from artmi_engine.report.blocks import GAP, Block, remarks, table
from artmi_engine.report.phrases import listed, number
from artmi_engine.report.presenter import Presenter
from artmi_engine.report.prose import on_software, used


class ApplyPresenter(Presenter):
    title = "Model-labelled segments"
    usual_folder = "artmi-labels"

    def blocks(self, *, in_full: bool = False) -> Iterator[Block]:
        alike = defaultdict(list)
        for row in self.result.rows:
            alike[row["speaker"], row["factor"], row["stream"]].append(row)
        lines = (
            [
                *what,
                f"{len({row['utterance'] for row in rows}):,}",
                f"{len(rows):,}",
                number(fmean(row["confidence"] for row in rows)),
            ]
            for what, rows in alike.items()
        )
        headings = ["Speaker", "Factor", "Stream", "Utterances", "Segments", "Mean confidence"]
        yield from (table(headings, lines, text_columns=3, caption=self.title), GAP)
        yield from remarks(
            "Confidence was calibrated on the model's own speaker, and is too high on others."
        )

    def methods(self) -> str:
        result = self.result
        utterances = len({(row["speaker"], row["utterance"]) for row in result.rows})
        method = listed([*used(result, "classifier"), *used(result, "quantizer")])
        labelled = (
            f"We labelled {counted(utterances, 'utterance')} of "
            f"{counted(len(self.speakers), 'speaker')} with a saved model: {method}."
        )
        steps = [
            f"Preprocessing was {', then '.join(own)}."
            for own in [used(result, "preprocessor")]
            if own
        ]
        return " ".join([labelled, *steps, on_software(result)])

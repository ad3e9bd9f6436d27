"""What analyses share that measure information: their options, and a measurer per factor."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, Self

from artmi_engine.analysis import Analysis, Revisit
from artmi_engine.analysis.quota import (
    BY,
    REFERENCE_LEVEL,
    Quota,
    check_reference_level,
    contrasted,
    label_counts,
    on_quota,
    tabulate_side,
)
from artmi_engine.arrays import Row, Tables
from artmi_engine.corpus.discovery import folded
from artmi_engine.data.phonology.factors import PHONE, Factors
from artmi_engine.data.utterance import Corpus
from artmi_engine.errors import TooLittleData, UsageError
from artmi_engine.frames.speaker import Speaker
from artmi_engine.frames.views import Request, View
from artmi_engine.methods.options import FRAMES, option
from artmi_engine.methods.protocols import Estimator, Quantizer
from artmi_engine.methods.registry import Engine
from artmi_engine.results.result import Result
from artmi_engine.stats.estimate import Estimate
from artmi_engine.stats.scoring import Estimation
from artmi_engine.stats.streams import Measurer, measurers

FACTOR = option([], "Predict this key, such as manner or next.place; repeatable.")
COMPARE = option(False, "Show every paired comparison.")
BY_PHONE = option(False, "Break the figures down by label.")
EVALUATOR = option([], "Add one, or set its options.")


class InformationAnalysis(Analysis):
    factor: list[str] = FACTOR
    given: list[str] = option(
        [], "Measure only what each stream adds to this one.", metavar="STREAM"
    )
    estimator: Estimator | None = option(None, "Default: heldout, or counts with --quantizer.")
    quantizer: Quantizer | None = option(None, "Such as kmeans:clusters=99.")
    with_nil: bool = option(
        False, "Keep the phones to which a factor does not apply.", panel=FRAMES
    )
    by: str | None = BY
    reference_level: str | None = REFERENCE_LEVEL

    _estimation: Estimation
    _factors: Factors

    def prepare(self, engine: Engine) -> Self:
        self._estimation = Estimation(engine, self.estimator, self.quantizer, self.seed)
        self._factors = Factors(self.factor, self.phone_set)
        if self.phone_set and not self.where and self._factors.names == [PHONE]:
            raise UsageError("--phone-set maps phones to factors; name one with --factor")
        return self

    def requests(self, engine: Engine) -> list[Request]:
        return [Request(engine, self.stream, self.rep, self.given)]

    def admit(self, corpus: Corpus, speakers: Sequence[str]) -> None:
        check_reference_level(corpus, self.by, self.reference_level)

    def measurers(self, speaker: Speaker, views: Sequence[View]) -> Iterator[Measurer]:
        """One for each factor, on the frames that all these views can use."""
        return measurers(speaker, views, self._factors, self._estimation, with_nil=self.with_nil)

    def sampled(self, measurer: Measurer) -> Measurer:
        """The frames that `--by` shares out."""
        return measurer

    def estimate_side(
        self, measurer: Measurer, views: Sequence[View]
    ) -> Iterable[tuple[Row, Estimate | None]]:
        """Return the rows that `--by` compares, each with its estimate."""
        estimates = measurer.measure(views, "Comparing")
        return ((measurer.row(view, estimates.get(view)), estimates.get(view)) for view in views)

    def counted_for_contrasts(self, measurer: Measurer) -> Tables:
        """For `analyse` to yield."""
        return {
            "label_counts": list(label_counts(self.sampled(measurer), folded(self.by)))
            if self.by
            else []
        }

    def combine(self, result: Result, revisit: Revisit) -> Result:
        if not self.by:
            return result
        return contrasted(result, self.by, self.reference_level, revisit, self._on_quota)

    def _on_quota(
        self, quota: Quota, cells: Collection[tuple[str, ...]], speaker: Speaker
    ) -> Iterator[Tables]:
        for measurer in self.measurers(speaker, views := speaker.views()):
            for side, part in on_quota(
                self.sampled(measurer), folded(self.by or ""), quota, cells, self.seed
            ):
                with suppress(TooLittleData):
                    for row, estimate in self.estimate_side(part, views):
                        if estimate and estimate.ci_low is not None:
                            yield tabulate_side(side, row, estimate.target, estimate.frame_bits)
                        else:
                            yield tabulate_side(side, row, part.target, None)

    def recorded(self) -> dict[str, Any]:
        given = "+".join(dict.fromkeys(self.given)) or None
        return super().recorded() | {"factor": self._factors.names, "given": given}

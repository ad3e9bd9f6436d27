"""A saved model with its methods made again, and the choice among several speakers' models."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from artmi_engine.corpus.discovery import folded
from artmi_engine.data.utterance import Utterance
from artmi_engine.frames.streams import Source
from artmi_engine.frames.views import Term
from artmi_engine.methods.protocols import Classifier, Preprocessor, Quantizer, Representation
from artmi_engine.methods.registry import Engine
from artmi_engine.models.contents import Labeller, Learnt, Model, Scorer


class Fitted:
    """A `Scorer`, ready for use."""

    def __init__(self, saved: Scorer, engine: Engine) -> None:
        self.scale, self.method, self.model = saved.scale, *_restored(saved, engine)
        self.terms, self.transforms = list[Term](), []
        for each in saved.inputs:
            method, transform = each.representation.restored(Representation, engine)
            self.terms.append(Term(Source(each.source, each.modality, each.axes), method, 0))
            self.transforms.append(transform)


def _restored(saved: Scorer, engine: Engine) -> tuple[Classifier | Quantizer, Any]:
    if saved.scale is None:
        return saved.method.restored(Classifier, engine)
    return saved.method.restored(Quantizer, engine)


class Restored:
    def __init__(self, saved: Model, engine: Engine) -> None:
        def step(learnt: Learnt) -> Preprocessor:
            method, fitted = learnt.restored(Preprocessor, engine)
            return method.with_fitted(fitted)

        self.saved, self.scorers = saved, [Fitted(own, engine) for own in saved.scorers]
        self.preprocess = list(map(step, saved.preprocess))
        self.matching = step(saved.matching) if saved.matching else None

    def offered(self, streams: Sequence[str]) -> list[Labeller]:
        """Those of these streams, or else all."""
        asked = set(map(folded, streams))
        return [own for own in self.saved.labellers if not asked or folded(own.stream) in asked]


class Choice(NamedTuple):
    models: list[Restored]

    def of(self, speaker: str) -> Restored:
        """Their own, or else that of the most speech."""
        return max(self.models, key=lambda own: (own.saved.speaker == speaker, own.saved.frames))


class Matching(Preprocessor):
    """Each speaker gets the step of their own `Choice`."""

    name = "procrustes"
    phrase = "Procrustes matching of each head to that of the model"

    def apply(self, utterance: Utterance) -> Utterance:
        return self.prepare([utterance])(utterance)

    def prepare(self, utterances: Iterable[Utterance]) -> Callable[[Utterance], Utterance]:
        rest = iter(utterances)
        if (first := next(rest, None)) and (step := self.fitted.of(first.speaker).matching):
            return step.prepare(itertools.chain([first], rest))
        return replace

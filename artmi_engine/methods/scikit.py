"""scikit-learn models as classifiers and quantizers."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import field_serializer

from artmi_engine.arrays import Floats, Integers
from artmi_engine.errors import UsageError
from artmi_engine.methods.options import option
from artmi_engine.methods.predictions import Segments, neighbours
from artmi_engine.methods.protocols import (
    Classifier,
    ClassModel,
    Context,
    Method,
    Predictor,
    Quantizer,
)

STATES = 3
LEAST_PROBABILITY = 1e-6


class FrameClassifier(Classifier):
    """Define `build`. The model gets standardised frames with their context."""

    context: int = option(4, "Also use the frames this many hops before and after", ge=0, le=100)
    frames: int = option(100_000, "Most frames to train on", ge=100)

    @abstractmethod
    def build(self, seed: int) -> Any:
        """An unfitted model with `predict_proba`, `decision_function` or at least `predict`."""

    def fit(self, segments: Segments, context: Context) -> ClassModel:
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        offsets = sorted({-self.context, 0, self.context})
        rows = np.random.default_rng(context.seed).permutation(len(segments.labels))[: self.frames]
        rows = np.union1d(rows, np.unique(segments.labels, return_index=True)[1])
        examples = segments.features[neighbours(segments.stretches, offsets)[rows]]
        model = make_pipeline(StandardScaler(), self.build(context.seed))
        examples, labels = examples.reshape(len(rows), -1), segments.labels[rows]
        model.fit(examples, labels)
        if not hasattr(model, "predict_proba"):
            model = _Calibrated(model, examples, labels)
        return _Fitted(model, offsets, np.bincount(labels) / len(rows), segments.stay(STATES))


class _Calibrated:
    """Margins and bare predictions have no scale; a logistic regression on them gives one."""

    def __init__(self, model: Any, examples: Floats, labels: Integers) -> None:
        from sklearn.linear_model import LogisticRegression

        self._model, self._classes = model, labels.max() + 1
        self._scale = LogisticRegression(max_iter=1000).fit(self._margins(examples), labels)

    def predict_proba(self, examples: Floats) -> Floats:
        return self._scale.predict_proba(self._margins(examples))

    def _margins(self, examples: Floats) -> Floats:
        if hasattr(self._model, "decision_function"):
            return self._model.decision_function(examples).reshape(len(examples), -1)
        return np.eye(self._classes)[self._model.predict(examples)]


@dataclass(frozen=True, eq=False)
class _Fitted:
    model: Any
    offsets: list[int]
    prior: Floats
    stay: Floats

    def scores(self, features: Floats, stretches: Integers) -> Floats:
        examples = features[neighbours(stretches, self.offsets)].reshape(len(features), -1)
        posterior = self.model.predict_proba(examples)
        # Divided by the prior, a posterior stands in for a likelihood.
        ratios = np.log(np.maximum(posterior, LEAST_PROBABILITY) / self.prior)
        return np.repeat(ratios[..., None], STATES, axis=2)


class Borrowed(Method):
    """A scikit-learn model of the caller's."""

    name = "scikit-learn"

    model: Any

    @field_serializer("model")
    def _in_words(self, model: Any) -> str:
        return " ".join(repr(model).split())

    @property
    def spec(self) -> str:
        return type(self.model).__name__

    def build(self, seed: int) -> Any:
        """An unfitted copy, so that the caller's object is never changed. Unset seeds are set."""
        from sklearn.base import clone

        model = clone(self.model)
        unseeded = [
            name
            for name, value in model.get_params().items()
            if name.endswith("random_state") and value is None
        ]
        return model.set_params(**dict.fromkeys(unseeded, seed))


class BorrowedQuantizer(Borrowed, Quantizer):
    phrase = "scikit-learn's {model}"

    def fit(self, features: Floats, seed: int) -> Predictor:
        return self.build(seed).fit(features)


class BorrowedClassifier(Borrowed, FrameClassifier):
    phrase = "scikit-learn's {model}, on standardised frames with their context"


def borrowed[M: Method](base: type[M], model: object) -> M:
    wrapper: Any = {Quantizer: BorrowedQuantizer, Classifier: BorrowedClassifier}.get(base)
    if wrapper is None or isinstance(model, type) or not hasattr(model, "get_params"):
        further = ", or a scikit-learn model" if wrapper else ""
        raise UsageError(
            f"a {base.kind} is a name or a {base.__name__} object{further}, not {model!r}"
        )
    if not hasattr(model, "predict"):
        raise UsageError(f"{type(model).__name__} cannot predict for new frames; choose another")
    return wrapper(model=model)

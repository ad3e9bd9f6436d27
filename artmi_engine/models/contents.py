"""What a saved model holds. The names of these fields are the file's format."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, Self

import numpy as np
from pydantic import ConfigDict, TypeAdapter

from artmi_engine.arrays import Floats
from artmi_engine.errors import DataError, UsageError
from artmi_engine.frames.features import Features
from artmi_engine.frames.views import Term
from artmi_engine.methods.protocols import Method, Modality, Preprocessor, Representation, running
from artmi_engine.methods.registry import Engine

ARRAY = "$array"


@cache
def adapter(kind: Any) -> TypeAdapter[list[Any]]:
    """Between a list of such objects and plain data, in which arrays stay arrays."""
    return TypeAdapter(list[kind], config=ConfigDict(arbitrary_types_allowed=True))


def require_savable(method: Method) -> None:
    learns = method.kind in ("classifier", "quantizer") or any(
        isinstance(method, base) and type(method).fit is not base.fit
        for base in (Preprocessor, Representation)
    )
    if learns and method.fitted_type is None:
        raise UsageError(
            f"the model of the {method.kind} {method.spec} cannot be saved, since it declares no "
            "fitted_type; choose another, or drop --save-model"
        )


@dataclass(frozen=True)
class Learnt:
    """A method with all its options, so that no later default changes it, and what it fitted."""

    name: str
    package: str
    options: dict[str, Any]
    fitted: Any
    revision: str | None = None

    @classmethod
    def of(cls, method: Method, fitted: Any = None) -> Self:
        if fitted is not None:
            with running(method):
                (fitted,) = adapter(method.fitted_type).dump_python([fitted], warnings=False)
                json.dumps(fitted, default=partial(set_aside, {}), allow_nan=False)
        options = method.model_dump(mode="json")
        return cls(method.name, _package(type(method)), options, fitted, method.revision)

    def restored[M: Method](self, base: type[M], engine: Engine) -> tuple[M, Any]:
        """Only an installed method is made, and only the classes that it declares."""
        named = [kind for kind in engine.classes(base) if kind.name == self.name]
        if not named:
            raise DataError(f"it takes the {base.kind} {self.name!r}; install {self.package}")
        kind = max(named, key=lambda kind: _package(kind) == self.package)
        try:
            method = kind(**self.options)
            if method.revision != self.revision:
                raise DataError(
                    f"it was trained with {method.spec} at revision {self.revision}, not "
                    f"{method.revision}; get that one, or train it again"
                )
            if self.fitted is None:
                return method, None
            return method, adapter(kind.fitted_type).validate_python([self.fitted])[0]
        except (ValueError, TypeError) as error:
            raise DataError(
                f"the installed {base.kind} {self.name!r} cannot take its part of the model; "
                "install the version that saved it, or train it again"
            ) from error


def _package(kind: type[Method]) -> str:
    return kind.__module__.partition(".")[0]


def set_aside(arrays: dict[str, np.ndarray], value: Any) -> Any:
    """What stands in JSON for one of NumPy's values. An array is added to `arrays`."""
    if isinstance(value, np.generic):
        return value.item()
    if not isinstance(value, np.ndarray) or value.dtype.hasobject:
        raise TypeError(f"a saved model holds arrays, numbers and text, not {type(value).__name__}")
    arrays[name := f"{len(arrays)}.npy"] = value
    return {ARRAY: name}


@dataclass(frozen=True)
class Input:
    """A sensor, another channel or the audio, under one representation."""

    source: str
    modality: Modality
    axes: str
    representation: Learnt


@dataclass(frozen=True)
class Scorer:
    """A classifier, or a quantizer with the `scale` of its features."""

    inputs: list[Input]
    method: Learnt
    scale: Floats | None = None

    @classmethod
    def of(
        cls, method: Learnt, features: Features, terms: Sequence[Term], scale: Floats | None = None
    ) -> Self:
        inputs = [
            Input(
                term.source.name,
                term.source.modality,
                term.source.axes,
                Learnt.of(term.method, features.transform(term)),
            )
            for term in terms
        ]
        return cls(inputs, method, scale)


@dataclass(frozen=True)
class Labeller:
    """One way to label a factor."""

    factor: str
    stream: str

    scorers: list[int]
    """Places among the model's. Of two, the first has the `weight`."""

    classes: list[str]
    """The label that each of a classifier's classes gets."""

    penalty: float = 0.0
    weight: float | None = None

    sharpness: float = 1.0
    """The factor that makes log probabilities of the scores."""


@dataclass(frozen=True)
class Model:
    speaker: str
    frames: int
    """Those that it was fitted on."""

    hop_ms: float
    rate: float | None
    audio_rate: float | None
    unit: str | None

    axes: str
    """All that the sensors had."""

    preprocess: list[Learnt]
    matching: Learnt | None
    """The step that brings another head to this one."""

    scorers: list[Scorer]
    labellers: list[Labeller]
    """For each factor, the best comes first."""

    movements: dict[str, float] = field(default_factory=dict)
    """How far each articulator moved, after preprocessing; see `measure_movements`."""

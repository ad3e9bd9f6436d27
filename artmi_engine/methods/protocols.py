"""What a method of each hook is: a small class with a name, a docstring and typed options."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import metadata
from typing import Any, ClassVar, Literal, NamedTuple, Protocol, Self, runtime_checkable

import numpy as np

from artmi_engine.arrays import Floats, Integers
from artmi_engine.data.file import Contents, File
from artmi_engine.data.signal import Signal
from artmi_engine.data.utterance import Utterance
from artmi_engine.errors import ArtmiError, PluginError
from artmi_engine.methods.options import Options
from artmi_engine.methods.predictions import Evaluation, Prediction, Segments

Role = Literal["track", "audio", "labels"]
Modality = Literal["ema", "audio"]


class Method(Options):
    """A named method with its options. It is immutable: fitting returns a separate model,
    and several threads may use one method at a time."""

    name: ClassVar[str]
    kind: ClassVar[str]

    phrase: ClassVar[str] = ""
    """What it is, for a paper's methods paragraph: a noun phrase, with options as in `{bands}`."""

    fitted_type: ClassVar[Any] = None
    """The class of what `fit` returns, which `--save-model` needs: a dataclass or named tuple
    whose typed fields hold arrays, numbers, text, and lists, dicts or further such classes. Only
    those values are saved, by their fields' names, so keep the names from release to release."""

    libraries: ClassVar[tuple[str, ...]] = ()
    """Further installed packages on whose versions its numbers depend. Their versions go into the
    provenance and the cache's keys."""

    @property
    def spec(self) -> str:
        """The command-line form, with the options that differ from their defaults."""
        changed = ",".join(
            f"{key}={int(value) if isinstance(value, float) and value.is_integer() else value}"
            for key, value in self.model_dump(exclude_defaults=True).items()
        )
        return f"{self.name}:{changed}" if changed else self.name

    def in_words(self) -> str:
        return self.phrase.format(**self.model_dump())

    @property
    def note(self) -> str | None:
        """A sentence that readers of a result need; it is shown below the table."""
        return None

    @property
    def revision(self) -> str | None:
        """The version of what it takes from elsewhere, such as a pretrained model. It goes into
        the provenance, saved models and the cache's keys."""
        return None


@runtime_checkable
class Model(Protocol):
    """An unfitted scikit-learn model, which may stand for a quantizer or a classifier."""

    def get_params(self) -> dict[str, Any]: ...


Spec = str | Mapping[str, Any]
"""A method as `name:key=value`, or as a mapping with its `name` and options."""


@contextmanager
def running(method: Method) -> Iterator[None]:
    """Name the method in any failure that it did not foresee."""
    try:
        yield
    except ArtmiError, OSError, MemoryError:
        raise
    except Exception as error:
        raise failure(method, error) from error


def failure(method: Method, error: Exception) -> PluginError:
    cause = f"{type(error).__name__}: {error}"
    return PluginError(f"the {method.kind} {method.name!r} failed ({cause})")


def get_library_versions(method: Method) -> dict[str, str]:
    with running(method):
        return {name: metadata.version(name) for name in method.libraries}


class Use(NamedTuple):
    """What a result records of a method. Unlike the method, it is plain data in any process."""

    path: str
    description: dict[str, Any]
    note: str | None

    @classmethod
    def of(cls, method: Method) -> Use:
        with running(method):
            phrase, spec = method.in_words(), method.spec
            description = {
                "kind": method.kind,
                "name": method.name,
                "options": method.model_dump(mode="json"),
                "spec": spec,
                "phrase": f"{phrase} ({spec})" if phrase else f"the {method.kind} {spec}",
            }
            description |= {"revision": revision} if (revision := method.revision) else {}
            description |= {"libraries": get_library_versions(method)} if method.libraries else {}
            return cls(cls.path_of(type(method)), description, method.note)

    @staticmethod
    def path_of(method: type[Method]) -> str:
        return f"{method.__module__} {method.kind} {method.name}"


class Reader(Method):
    """Reads one file format."""

    kind = "reader"

    role: ClassVar[Role]
    """What such a file gives an utterance."""

    suffixes: ClassVar[tuple[str, ...]] = ()
    """Usual name endings, in lower case. Such a file is reported if it is not recognised."""

    many_utterances: ClassVar[bool] = False
    """True for a label file that holds a tier for each of many utterances."""

    @abstractmethod
    def recognises(self, head: File) -> bool:
        """Whether a file is in this format. `head` holds only its first 4,096 bytes."""

    @abstractmethod
    def read(self, file: File) -> Contents:
        """Read a whole file, or raise `DataError` with the cause. The engine adds the path."""


class Preprocessor(Method):
    """Changes an utterance before it is cut into frames."""

    kind = "preprocessor"

    _fitted: Any = None

    @abstractmethod
    def apply(self, utterance: Utterance) -> Utterance:
        """Return a changed copy, as `dataclasses.replace` makes."""

    def prepare(self, utterances: Iterable[Utterance]) -> Callable[[Utterance], Utterance]:
        """What to apply to one speaker's utterances, after looking at as many as it takes."""
        return self.apply

    def fit(self, speakers: Mapping[str, Iterable[Utterance]]) -> Any:
        """Learn what all speakers must share, such as a template, from a sample of each."""
        return None

    @property
    def fitted(self) -> Any:
        """What `fit` gave for this corpus, or for that of a saved model."""
        return self._fitted

    def with_fitted(self, fitted: Any) -> Self:
        other = self.model_copy()
        other._fitted = fitted
        return other


class Representation(Method):
    """Describes a signal around each frame's time."""

    kind = "representation"

    suits: ClassVar[tuple[Modality, ...]] = ("ema",)

    one_unit: ClassVar[bool] = False
    """True if distances between its features mean something. Else `cluster` standardises them."""

    by_channel: ClassVar[bool] = False
    """True if each channel has its own features, side by side in the channels' order. `extract`
    may then get several sensors at once, which is faster."""

    windowed: ClassVar[bool] = False
    """True if a frame depends only on its window, and is NaN if any sample in that is. `extract`
    may then get many utterances at once, with NaN between them, at uneven `times`."""

    cached: ClassVar[bool] = False
    """True if `extract` is so slow that its results should be kept in the user's cache."""

    @property
    def sees_ms(self) -> float | None:
        """The span of time that one frame describes, if that is known."""
        return getattr(self, "span_ms", getattr(self, "window_ms", None))

    @abstractmethod
    def extract(self, signal: Signal, times: Floats) -> Floats:
        """Return (frames, features) for windows centred on `times`, evenly spaced seconds.

        `signal` is one sensor or the audio, from one stretch without missing samples. A frame
        whose window does not fit inside it is NaN. Features are held as float32, or as float16 if
        they come so.
        """

    def fit(self, features: Floats, channels: int) -> Callable[[Floats], Floats] | None:
        """Learn a transform of the features, such as PCA, from a speaker's unlabelled frames."""
        return None

    def finish(self, features: Floats) -> Floats:
        """Change each frame once a stream's sensors are joined, keeping the shape."""
        return features

    def feature_names(self, source: str, channels: Sequence[str], count: int) -> list[str]:
        """A name for each of the `count` features of a source, such as `tt` or `audio`, whose
        `channels` are such as `tt_x` and `tt_y`. By default they are numbered from 0."""
        owners = channels if self.by_channel and count % len(channels) == 0 else [source]
        return [f"{owner}_{self.name}_{i}" for owner in owners for i in range(count // len(owners))]


class Predictor(Protocol):
    """A fitted model, as in scikit-learn."""

    def predict(self, features: Floats, /) -> Integers: ...


class Quantizer(Method):
    """Gives each frame a code, without seeing labels."""

    kind = "quantizer"

    @abstractmethod
    def fit(self, features: Floats, seed: int) -> Predictor:
        """Return a model whose `predict` gives whole numbers from 0."""


def quantize(
    quantizer: Quantizer, features: Floats, seed: int, coded: Floats | None = None
) -> Integers:
    """Fit a quantizer, and return a number from 0 for each frame of `features`, or of `coded`.

    Both are (frames, features).

    >>> bins = artmi.Engine().create(artmi.Quantizer, "bins:clusters=2")
    >>> np.bincount(artmi.quantize(bins, np.arange(10.0)[:, None], seed=0)).tolist()
    [5, 5]
    """
    with running(quantizer):
        model = quantizer.fit(features, seed)
    codes = checked_codes(quantizer, model, features if coded is None else coded)
    if codes.min() >= 0 and codes.max() < len(codes):
        return codes
    return np.unique(codes, return_inverse=True)[1]


def checked_codes(quantizer: Quantizer, model: Predictor, features: Floats) -> Integers:
    with running(quantizer):
        codes = np.asarray(model.predict(features))
    if codes.shape != (len(features),) or codes.dtype.kind not in "biu":
        raise PluginError(f"the quantizer {quantizer.name!r} did not give a whole number per frame")
    return codes.astype(np.intp, copy=False)


@dataclass(frozen=True, eq=False)
class Sample:
    """Frames in time order, ready for an estimator."""

    features: Floats
    """(frames, features), all finite: float32, or what the estimator's `encode` made of them."""

    labels: Integers
    """Class numbers from 0, each of which occurs."""

    groups: Integers
    """Numbers from 0 for the texts, utterances or blocks that must be held out whole."""

    sources: Integers | None = None
    """For each feature before `encode`, a number for the sensor that it describes. Given features
    share the number 0."""

    strata: Integers | None = None
    """For an estimator that `uses_strata`: a number from 0 for what is known of each frame
    anyway. Only what the features say within a stratum may count."""


@dataclass(frozen=True)
class Context:
    """What the caller chose for a whole analysis."""

    seed: int = 0
    jobs: int = 1
    quantizer: Quantizer | None = None

    conditional: bool = False
    """True if two scores will be subtracted. A model that grew with the number of features would
    then pass its own gain off as theirs."""

    predicted: Callable[[Integers], object] = id
    """A held-out estimator may call this with each frame's likeliest label, to get an `error`."""


class Estimator(Method):
    """Measures the information between features and labels."""

    kind = "estimator"

    held_out: ClassVar[bool] = False
    """True if no frame is scored by a model that saw its group. Such scores get an interval;
    all others are shown beside their floor on shifted labels."""

    uses_quantizer: ClassVar[bool] = False
    """True if it needs `context.quantizer`."""

    uses_jobs: ClassVar[bool] = False
    """True if it keeps `context.jobs` cores busy itself. Otherwise streams run in threads."""

    uses_strata: ClassVar[bool] = False
    """True if it heeds `sample.strata`. Otherwise it gets each stratum as a sample of its own."""

    def encode(self, features: Floats, context: Context) -> Floats:
        """Do the work that needs no labels, once for both an estimate and its floor.

        `features` is the estimator's own copy, so it may be overwritten to save memory.
        """
        return features

    @abstractmethod
    def score(self, sample: Sample, context: Context) -> Floats | float:
        """Return bits per frame, whose mean is the estimate, or else the estimate alone."""

    def rough(self) -> Self:
        """A much quicker variant, with which `--best-first` drops hopeless candidates."""
        return self

    def for_series(self, settings: Sequence[Callable[[Integers], Floats]], frames: int) -> Self:
        """A variant that shares work among a sweep's settings, and must favour none of them.

        They have the same frames, labels and columns, and each gives its encoded features for
        some of the frames. Only an estimator that is `held_out` and `uses_strata` is asked.
        """
        return self


class ClassModel(Protocol):
    """A fitted classifier. Each class is a chain of states, passed from left to right."""

    @property
    def stay(self) -> Floats:
        """(classes, states): the probability that a state lasts another frame."""

    def scores(self, features: Floats, stretches: Integers, /) -> Floats:
        """(frames, classes, states): log likelihoods, up to a constant per frame."""


class Classifier(Method):
    """Learns to score frames. The engine decodes the scores through a loop of the classes."""

    kind = "classifier"

    learns_phones: ClassVar[bool] = False
    """True to be fitted once, on the phones, from which manner, place and the like then follow."""

    @abstractmethod
    def fit(self, segments: Segments, context: Context) -> ClassModel:
        """Learn from the training part alone."""


class Evaluator(Method):
    """Scores predictions."""

    kind = "evaluator"

    suits: ClassVar[Literal["classify", "cluster"]] = "classify"

    @abstractmethod
    def evaluate(self, prediction: Prediction) -> Evaluation:
        """Return percentages, further figures, or a table."""


KINDS = (
    "reader",
    "preprocessor",
    "representation",
    "quantizer",
    "estimator",
    "classifier",
    "evaluator",
    "analysis",
)


def plural(kind: str) -> str:
    return "analyses" if kind == "analysis" else f"{kind}s"

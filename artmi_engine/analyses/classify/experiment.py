"""One set of classes on one split: fit, tune, and only then decode the test part."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from artmi_engine.arrays import Integers
from artmi_engine.errors import DataError, TooLittleData
from artmi_engine.frames.features import Features
from artmi_engine.frames.tokens import Values
from artmi_engine.frames.views import View
from artmi_engine.methods.predictions import Prediction, Rate, Segments
from artmi_engine.methods.protocols import Classifier, ClassModel, Context, running
from artmi_engine.stats.decoding import Decoded, Scored, beliefs, checked_scores, decode, mixed
from artmi_engine.stats.evaluation import Evaluators
from artmi_engine.stats.parts import Judge, Part
from artmi_engine.stats.scoring import FLOOR_SHIFT
from artmi_engine.stats.splits import Split

# From a discriminative model's few nats a frame to the hundreds of Gaussians in many dimensions.
PENALTIES = (4, 2, 0, -1, -2, -3.5, -5, -7, -10, -14, -20, -28, -40, -56, -80, -120, -200)
EMA_WEIGHTS = (0.1, 0.3, 0.5, 0.7, 0.9)
SHARPNESSES, FRAMES_TO_CALIBRATE, LEAST_BELIEF = np.geomspace(0.02, 2, 21), 4000, 1e-3
MOST_CLASSES = 300


class Trained(NamedTuple):
    model: ClassModel
    tuning: Scored
    test: Scored


class Tuned(NamedTuple):
    accuracy: float
    penalty: float
    ema_weight: float | None


@dataclass(frozen=True, eq=False)
class Recognised:
    decoded: Decoded
    prediction: Prediction
    accuracy: Rate
    chance: float
    tuned: Tuned


def coded(names: Values, tokens: Integers) -> tuple[list[str], Integers]:
    """The classes, and each token's number or -1. Those that `tokens` lack come last, so that a
    model's classes count from 0."""
    seen = set(names[tokens].tolist())
    classes = sorted(seen) + sorted({name for name in names if name} - seen)
    code_of = {name: code for code, name in enumerate(classes)}
    return classes, np.array([code_of.get(name, -1) for name in names])


def require_learnable(names: Values, tokens: Integers) -> None:
    if (count := len(set(names[tokens].tolist()))) < 2:
        raise TooLittleData("the training part holds one class only; check --tier and --factor")
    if count > MOST_CLASSES:
        raise DataError(f"{count:,} classes are over the limit of {MOST_CLASSES}; use phones")


class Factor:
    """Classes that follow from those which the models learn."""

    def __init__(self, split: Split, names: Values, examples: Integers) -> None:
        """`examples` holds a token of each class that is learnt."""
        self.classes, codes = coded(names, examples)
        self.class_of = codes[examples]
        self.tuning, self.test = (Judge(p, self.classes, codes) for p in (split.tuning, split.test))
        tokens = np.bincount(np.concatenate(self.test.references), minlength=len(self.classes))
        self.untrained = {
            self.classes[code]: int(tokens[code])
            for code in np.flatnonzero(tokens)
            if code > self.class_of.max()
        }


class Experiment:
    def __init__(
        self,
        features: Features,
        split: Split,
        taught: Values,
        factors: Mapping[str, Values],
        evaluators: Evaluators,
    ) -> None:
        """Models learn each token's `taught` class, and are judged on the `factors`."""
        self._features, self._split, self._evaluators = features, split, evaluators
        tokens = split.fitting.tokens
        classes, self._codes = coded(taught, tokens)
        examples = tokens[np.unique(self._codes[tokens], return_index=True)[1]]
        self.classes = classes[: len(examples)]
        self.factors = {name: Factor(split, own, examples) for name, own in factors.items()}

    def train(self, view: View, classifier: Classifier, context: Context) -> Trained:
        part = self._split.fitting
        features = self._features(view.terms, part.rows)
        segments = Segments(features, part.labels(self._codes), part.stretches, part.starts)

        def score(model: ClassModel, part: Part) -> Scored:
            own = self._features(view.terms, part.rows)
            return checked_scores(classifier, model, own, part.stretches, segments.classes)

        with running(classifier):
            model = classifier.fit(segments, context)
            return Trained(model, score(model, self._split.tuning), score(model, self._split.test))

    def tune(self, trained: Sequence[Trained]) -> dict[str, Tuned]:
        """With two models, EMA's and then audio's, the weight of their scores is tuned too."""
        tried: dict[str, list[Tuned]] = {name: [] for name in self.factors}
        for weight in EMA_WEIGHTS if trained[1:] else (None,):
            scored = mixed([own.tuning for own in trained], weight)
            decodings = decode(scored, self._split.tuning.stretches, PENALTIES)
            for name, factor in self.factors.items():
                each = (factor.tuning.prediction(own.mapped(factor.class_of)) for own in decodings)
                accuracies = [self._accuracy(prediction).percent for prediction in each]
                # The part is small, so neighbours count too.
                smooth = np.convolve(np.pad(accuracies, 1, "edge"), [0.25, 0.5, 0.25], "valid")
                tried[name].append(Tuned(smooth.max(), float(PENALTIES[smooth.argmax()]), weight))
        return {
            name: max(own, key=lambda t: (t.accuracy, -abs((t.ema_weight or 0) - 0.5)))
            for name, own in tried.items()
        }

    def sharpness(self, name: str, trained: Sequence[Trained], weight: float | None) -> float:
        """The factor on the scores that best foretells the tuning part's labels."""
        factor, scores = self.factors[name], mixed([own.tuning for own in trained], weight).scores
        some = slice(None, None, 1 + len(scores) // FRAMES_TO_CALIBRATE)
        belief = partial(beliefs, scores[some], factor.class_of, factor.tuning.labels[some])
        return float(max(SHARPNESSES, key=lambda x: np.log(belief(x) + LEAST_BELIEF).sum()))

    def recognise(self, trained: Sequence[Trained]) -> dict[str, Recognised]:
        tuned, split, outcomes = self.tune(trained), self._split, {}
        rows = np.arange(len(split.test.rows))
        misplaced = split.misplaced or [np.roll(rows, round(FLOOR_SHIFT * len(rows)))]
        for weight in {own.ema_weight for own in tuned.values()}:
            scored = mixed([own.test for own in trained], weight)
            penalties = list({own.penalty for own in tuned.values() if own.ema_weight == weight})
            moved = (scored._replace(scores=scored.scores[order]) for order in misplaced)
            each = itertools.chain([scored], moved)
            decodings = [decode(own, split.test.stretches, penalties) for own in each]
            for name in (name for name in tuned if tuned[name].ema_weight == weight):
                factor, place = self.factors[name], penalties.index(tuned[name].penalty)
                found = [own[place].mapped(factor.class_of) for own in decodings]
                prediction, *lucky = map(factor.test.prediction, found)
                chance = float(np.mean([self._accuracy(own).percent for own in lucky]))
                accuracy = self._accuracy(prediction)
                outcomes[name] = Recognised(found[0], prediction, accuracy, chance, tuned[name])
        return outcomes

    def _accuracy(self, prediction: Prediction) -> Rate:
        return self._evaluators.main(prediction).rates["accuracy"]

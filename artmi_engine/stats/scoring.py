"""Running an estimator on features and a target."""

import copy
from collections.abc import Iterator

import numpy as np

from artmi_engine.arrays import Floats, Integers, Mask, numbered
from artmi_engine.errors import PluginError, UsageError
from artmi_engine.frames.design.groups import LEAST_TEXTS
from artmi_engine.methods.protocols import (
    Context,
    Estimator,
    Model,
    Quantizer,
    Sample,
    Spec,
    running,
)
from artmi_engine.methods.registry import Engine
from artmi_engine.stats.estimate import Scores
from artmi_engine.stats.target import Target

MOST_SEED = 2**32 - 1
# The golden section: a shift by a half or a third would line up repetitions of a sentence list.
FLOOR_SHIFT = 0.381966


class Estimation:
    """An estimator with the choices it needs. Naming only a quantizer implies `counts`."""

    def __init__(
        self,
        engine: Engine,
        estimator: Spec | Estimator | None,
        quantizer: Spec | Quantizer | Model | None,
        seed: int,
    ) -> None:
        default = "heldout" if quantizer is None else "counts"
        self.estimator = engine.create(Estimator, estimator or default)
        chosen = None
        if self.estimator.uses_quantizer:
            chosen = engine.create(Quantizer, quantizer or "kmeans")
        elif quantizer is not None:
            name = self.estimator.name
            raise UsageError(f"the estimator {name!r} uses no quantizer; drop one of the two")
        if not 0 <= seed <= MOST_SEED:
            raise UsageError(f"the seed {seed} is out of range; use 0 to {MOST_SEED}")
        self.seed, self.quantizer = seed, chosen

    @property
    def name(self) -> str:
        return self.estimator.spec

    def with_estimator(self, estimator: Estimator) -> Estimation:
        other = copy.copy(self)
        other.estimator = estimator
        return other

    def encoded(self, features: Floats, context: Context) -> Floats:
        with running(self.estimator):
            encoded = self.estimator.encode(features, context)
        if np.ndim(encoded) != 2 or len(encoded) != len(features):
            raise PluginError(
                f"the estimator {self.estimator.name!r} must encode {len(features):,} frames as "
                f"rows; it gave the shape {np.shape(encoded)}"
            )
        return encoded

    def scores(
        self,
        features: Floats,
        target: Target,
        jobs: int,
        *,
        sources: Integers | None = None,
        conditional: bool = False,
    ) -> Scores:
        estimator, predicted = self.estimator, list[Integers]()
        context = Context(self.seed, jobs, self.quantizer, conditional, predicted.append)
        if (groups := target.centring_groups) is not None:
            sums = np.column_stack([np.bincount(groups, column) for column in features.T])
            features = (
                features - (sums / np.bincount(groups)[:, None]).astype(features.dtype)[groups]
            )
        encoded = self.encoded(features, context)
        whole = target.strata is None or estimator.uses_strata
        passes = []
        for labels in [target.labels] if estimator.held_out else [target.labels, _shifted(target)]:
            sample = Sample(encoded, labels, target.groups, sources, target.strata)
            bits, by_frame = np.zeros(len(labels)), True
            for own, part in [(slice(None), sample)] if whole else self._strata(sample):
                with running(estimator):
                    scores = np.asarray(estimator.score(part, context), dtype=np.float64)
                if scores.shape not in ((), part.labels.shape) or not np.isfinite(scores).all():
                    raise PluginError(
                        f"the estimator {estimator.name!r} must return one finite number, or one "
                        f"for each of {len(part.labels):,} frames; it gave the shape {scores.shape}"
                    )
                bits[own], by_frame = scores, by_frame and scores.ndim > 0
            passes.append(bits if by_frame else np.asarray(bits[0] if whole else bits.mean()))
        if not estimator.held_out:
            return Scores(self.name, target, passes[0], float(passes[1].mean()))
        error = None
        if whole and predicted:
            if np.shape(predicted[-1]) != target.labels.shape:
                raise PluginError(f"the estimator {estimator.name!r} must predict a label a frame")
            error = float(np.mean(predicted[-1] != target.labels))
        return Scores(self.name, target, passes[0], None, error)

    def _strata(self, sample: Sample) -> Iterator[tuple[Mask, Sample]]:
        """Those in which there is anything to learn."""
        for stratum in np.unique(np.asarray(sample.strata)):
            own = sample.strata == stratum
            labels, groups = numbered(sample.labels[own]), numbered(sample.groups[own])
            if labels.any() and (groups.max() + 1 >= LEAST_TEXTS or not self.estimator.held_out):
                yield own, Sample(sample.features[own], labels, groups, sample.sources)


def _shifted(target: Target) -> Integers:
    if target.misplaced is not None:
        return numbered(target.labels[target.misplaced])
    return np.roll(target.labels, round(FLOOR_SHIFT * len(target.labels)))

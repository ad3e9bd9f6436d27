"""A hidden Markov model per class."""

from dataclasses import dataclass

import numpy as np

from artmi_engine import (
    Classifier,
    ClassModel,
    Context,
    Floats,
    Integers,
    Segments,
    in_threads,
    option,
)
from artmi_plugins.classifiers.hmm.mixtures import Mixtures, powers
from artmi_plugins.classifiers.hmm.training import Chain, Examples, train
from artmi_plugins.scaling import Standardiser

BLOCK_FRAMES = 8192


@dataclass(frozen=True, eq=False)
class Models:
    scaled: Standardiser
    mixtures: list[Mixtures]
    stay: Floats

    def scores(self, features: Floats, stretches: Integers) -> Floats:
        blocks = []
        for block in np.array_split(features, 1 + len(features) // BLOCK_FRAMES):
            terms = powers(self.scaled(block))
            blocks.append(np.stack([own.evaluate(terms)[0].T for own in self.mixtures], axis=1))
        return np.concatenate(blocks)


class Hmm(Classifier):
    """Silva et al.'s classifier: a left-to-right HMM of diagonal Gaussian mixtures per class.

    Each is trained on its class's segments. Mixtures start as one Gaussian and double by splitting
    as HTK does. A segment with fewer frames than states has frames repeated.
    """

    name = "hmm"
    phrase = "an HMM a class, with {states} states of up to {gaussians} diagonal Gaussians"
    fitted_type = Models

    states: int = option(3, "States of each class", ge=1, le=10)
    gaussians: int = option(16, "Gaussians of each state", ge=1, le=256)
    frames_per_gaussian: int = option(40, "A rare class gets fewer Gaussians, to keep this", ge=1)
    variance_floor: float = option(0.01, "As a share of each feature's variance", ge=1e-4, le=1)
    steps: int = option(4, "EM steps after each doubling; the last gets twice as many", ge=1)

    def fit(self, segments: Segments, context: Context) -> ClassModel:
        scaled = Standardiser.fit(segments.features)

        def fit_class(label: int) -> Chain:
            own = segments.labels[segments.starts] == label
            rows, lengths = _rows(segments.starts[own], segments.lengths[own], self.states)
            examples = Examples(scaled(segments.features[rows]), lengths, self.states)
            size = min(self.gaussians, max(1, len(rows) // self.states // self.frames_per_gaussian))
            return train(examples, size, self.steps, self.variance_floor)

        chains = in_threads(fit_class, range(segments.classes), context.jobs)
        return Models(scaled, [c.mixtures for c in chains], np.array([c.stay for c in chains]))


def _rows(starts: Integers, lengths: Integers, least: int) -> tuple[Integers, Integers]:
    """The frames of some segments, with short ones stretched; and their new lengths."""
    stretched = np.maximum(lengths, least)
    place = np.arange(stretched.sum()) - (stretched.cumsum() - stretched).repeat(stretched)
    own = (2 * place + 1) * lengths.repeat(stretched) // (2 * stretched.repeat(stretched))
    return starts.repeat(stretched) + own, stretched

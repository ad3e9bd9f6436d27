"""The space that distances are measured in."""

import numpy as np

from artmi_engine.arrays import Floats, Integers
from artmi_engine.frames.features import Features
from artmi_engine.frames.views import Term, View


class Space:
    """A view's features, scaled by their spread over some rows.

    Features of mixed units get one variance each. Then the audio gets `audio_weight` times the
    total variance of EMA. With None, whichever has the larger numbers decides every distance.
    """

    def __init__(
        self, features: Features, view: View, rows: Integers, audio_weight: float | None
    ) -> None:
        self._features, self.terms, scales = features, list[Term](), []
        for modality, method in view.representations.items():
            terms = [term for term in view.terms if term.source.modality == modality]
            variances = features(terms, rows).var(axis=0, dtype=np.float64)
            weights = np.ones_like(variances)
            if not method.one_unit:
                weights = 1 / np.where(variances > 0, variances, np.inf)
            if audio_weight is not None:
                weights /= weights @ variances or 1
                weights *= audio_weight if modality == "audio" else 1
            self.terms += terms
            scales.append(np.sqrt(weights))
        self.scale = np.concatenate(scales, dtype=np.float32)

    def __call__(self, rows: Integers) -> Floats:
        return self._features(self.terms, rows) * self.scale

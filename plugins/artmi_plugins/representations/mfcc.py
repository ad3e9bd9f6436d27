"""Mel-frequency cepstral coefficients."""

from functools import cache
from typing import Self

import numpy as np
from pydantic import model_validator

from artmi_engine import Floats, Signal, option
from artmi_plugins.representations.mel import Mel


class Mfcc(Mel):
    """Mel-frequency cepstral coefficients without deltas, the audio reference of Silva et al.

    They are the cosine transform of `mel`, and equal librosa's with no clipping of quiet bands.
    """

    name = "mfcc"
    phrase = "{coefficients} mel-frequency cepstral coefficients of a {window_ms:g} ms window"

    coefficients: int = option(13, "Coefficients kept, from the zeroth", ge=1)
    bands: int = option(26, "Number of mel bands", ge=2, le=256)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.coefficients > self.bands:
            raise ValueError("there cannot be more coefficients than bands")
        return self

    def extract(self, signal: Signal, times: Floats) -> Floats:
        return super().extract(signal, times) @ _cosines(self.bands, self.coefficients)


@cache
def _cosines(bands: int, coefficients: int) -> Floats:
    from scipy.fft import dct

    return dct(np.eye(bands), norm="ortho")[:, :coefficients].astype(np.float32)

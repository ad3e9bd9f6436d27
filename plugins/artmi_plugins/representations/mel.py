"""Energies in mel bands."""

import warnings
from functools import lru_cache

import numpy as np

from artmi_engine import Floats, Representation, Signal, option
from artmi_plugins.representations.sound import CHANNEL, speech_channel

POWER_FLOOR = 1e-10  # librosa's
BLOCK_SAMPLES = 1 << 19


class Mel(Representation):
    """The level of each mel band in dB, from librosa's filter bank on Slaney's scale.

    The Hann window is padded only to the next length that transforms quickly, and quiet bands are
    not clipped.
    """

    name = "mel"
    phrase = "the levels of {bands} mel bands in a {window_ms:g} ms window"
    suits = ("audio",)
    one_unit = True
    windowed = True

    window_ms: float = option(20.0, "Length of the window", ge=2, le=1000)
    bands: int = option(40, "Number of mel bands", ge=2, le=256)
    top_hz: float = option(8000.0, "Top of the highest band; at most half the rate", ge=100)
    channel: int | None = CHANNEL

    def extract(self, signal: Signal, times: Floats) -> Floats:
        from scipy.fft import next_fast_len, rfft

        signal = speech_channel(signal, self.channel, self.name)
        length = max(2, round(self.window_ms / 1000 * signal.rate))
        if length > len(signal):
            return np.full((len(times), self.bands), np.nan, np.float32)
        size = next_fast_len(length, real=True)
        taper, bank = _analysis(signal.rate, length, size, self.bands, self.top_hz)
        energies = np.empty((len(times), self.bands), np.float32)
        step = max(1, BLOCK_SAMPLES // size)
        padded = np.zeros((min(step, len(times)), size), np.float32)
        for first in range(0, len(times), step):
            excerpts = signal.excerpts(times[first : first + step], length)[:, 0]
            np.multiply(excerpts, taper, out=padded[: len(excerpts), :length])
            parts = rfft(padded[: len(excerpts)]).view(np.float32)
            energies[first : first + step] = np.square(parts, out=parts)[:, : len(bank)] @ bank
        return 10 * np.log10(np.maximum(energies, POWER_FLOOR, out=energies), out=energies)


@lru_cache(maxsize=8)
def _analysis(
    rate: float, length: int, size: int, bands: int, top_hz: float
) -> tuple[Floats, Floats]:
    """The window, and the weights of each bin's real and imaginary part."""
    from librosa.filters import mel

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Empty filters")  # Such a band stays at the floor.
        bank = mel(sr=rate, n_fft=size, n_mels=bands, fmax=min(top_hz, rate / 2)).T
    heard = 1 + int(top_hz * size / rate)
    return np.hanning(length + 1)[:-1].astype(np.float32), bank[:heard].repeat(2, axis=0)

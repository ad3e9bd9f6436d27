"""Amplitude envelopes of audio bands."""

import itertools
import math
from functools import lru_cache
from typing import Self

import numpy as np
from pydantic import model_validator

from artmi_engine import DataError, Floats, Representation, Signal, option
from artmi_plugins.butterworth import band_pass_gain, low_pass_gain
from artmi_plugins.representations.sound import CHANNEL, speech_channel

BAND_ORDER, SMOOTHING_ORDER = 3, 4
HIGHEST_SHARE = 0.975  # of half the rate
LEAST_GAIN = 1e-3
# Smoothed envelopes are computed on a grid of this rate, and read off it.
GRID_HZ = 2000
# Audio is transformed in pieces, with margins in which the filters ring out. Their lengths come
# in steps, so that a few sets of gains serve a whole corpus.
PIECE_SECONDS, MARGIN_SECONDS, STEP_SECONDS = 7.5, 0.1, 0.25


class Envelope(Representation):
    """Amplitude envelopes of log-spaced bands, after Duran et al., with no delay.

    Each band of a zero-phase Butterworth filter bank gives 2/π times its analytic amplitude, which
    is what full-wave rectification leaves after smoothing. The paper's own filter settings were not
    available, so these are ours.
    """

    name = "envelope"
    phrase = "the amplitude envelopes of {bands} log-spaced bands from {low_hz:g} Hz"
    suits = ("audio",)
    one_unit = True

    bands: int = option(8, "Number of bands", ge=1, le=64)
    low_hz: float = option(80.0, "Bottom of the lowest band", ge=40)
    top_hz: float = option(7800.0, "Top of the highest band; kept below half the rate", gt=40)
    smoothing_hz: float = option(60.0, "Cutoff of the envelopes' low-pass", ge=20, le=400)
    channel: int | None = CHANNEL

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.top_hz < 2 * self.low_hz:
            raise ValueError("top_hz must be at least twice low_hz")
        return self

    def extract(self, signal: Signal, times: Floats) -> Floats:
        signal = speech_channel(signal, self.channel, self.name)
        if signal.rate < 4 * self.low_hz:
            raise DataError(f"its audio's rate of {signal.rate:g} Hz is too low for these bands")
        positions = signal.position(times)
        envelopes = np.full((len(times), self.bands), np.nan, np.float32)
        piece, margin = round(PIECE_SECONDS * signal.rate), round(MARGIN_SECONDS * signal.rate)
        for first in range(0, len(signal), piece):
            frames = slice(*positions.searchsorted([first, min(first + piece, len(signal))]))
            begin = max(first - margin, 0)
            samples = signal.samples[begin : first + piece + margin, 0].astype(np.float32)
            envelopes[frames] = self._at(samples, signal.rate, positions[frames] - begin)
        return envelopes

    def _at(self, samples: Floats, rate: float, positions: Floats) -> Floats:
        from scipy import fft

        steps = math.ceil((len(samples) / rate + MARGIN_SECONDS) / STEP_SECONDS)
        size = fft.next_fast_len(math.ceil(steps * STEP_SECONDS * rate), real=True)
        bank, smoothing = _filters(self, rate, size)
        spectrum = fft.rfft(samples, size)
        smoothed = np.empty((self.bands, len(smoothing)), np.complex64)
        for row, (first, gain, length) in zip(smoothed, bank, strict=True):
            # Moved down to zero, a band keeps its amplitude and needs only a few samples.
            amplitude = np.abs(fft.ifft(spectrum[first : first + len(gain)] * gain, length))
            row[:] = fft.rfft(amplitude)[: len(smoothing)] * smoothing
        points = fft.next_fast_len(math.ceil(size / rate * GRID_HZ), real=True)
        grid = fft.irfft(smoothed, points) * (4 / np.pi * points / size)
        below, share = np.divmod(positions * points / size, 1)
        index = below.astype(np.intp)
        return np.maximum(grid[:, index] * (1 - share) + grid[:, index + 1] * share, 0).T


@lru_cache(maxsize=64)
def _filters(
    method: Envelope, rate: float, size: int
) -> tuple[list[tuple[int, Floats, int]], Floats]:
    """Each band's first bin, gains and transform length; and the smoothing gains."""
    from scipy import fft

    shares = fft.rfftfreq(size)
    cutoff = min(method.smoothing_hz / rate, 0.4)
    smoothing = low_pass_gain(shares, cutoff, SMOOTHING_ORDER)
    smoothing = smoothing[smoothing > LEAST_GAIN]
    edges = np.geomspace(
        method.low_hz, min(method.top_hz, HIGHEST_SHARE * rate / 2), method.bands + 1
    )
    bank = []
    for low, high in itertools.pairwise(edges / rate):
        gain = band_pass_gain(shares, low, high, BAND_ORDER)
        passed = np.flatnonzero(gain > LEAST_GAIN)
        length = fft.next_fast_len(max(len(passed) + 2 * len(smoothing), 3 * len(smoothing)), True)
        bank.append((int(passed[0]), gain[passed].astype(np.float32), length))
    return bank, smoothing.astype(np.float32)

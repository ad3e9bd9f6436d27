"""Which channel of a sound file holds the speech, and not EGG, a sync signal or nothing.

Speech is the channel whose formants move. A glottal waveform keeps its spectral shape, and has
most of its power in the lowest harmonics.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from artmi_engine.arrays import Floats
from artmi_engine.data.signal import Signal
from artmi_engine.errors import DataError

FRAME_SECONDS, MIN_FRAME_COUNT = 0.032, 5
MIN_EXCERPT_SECONDS, MAX_EXCERPT_SECONDS, MAX_EXCERPT_COUNT = 5, 10, 12
BAND_EDGES_HZ = (60, 400, 800, 1200, 1700, 2300, 3000, 3900)
LOUD_RANGE_DB, BAND_FLOOR, ACTIVE_RANGE_DB = 15, 1e-5, 20
MIN_SPEECH_VARIATION_DB, VARIATION_MARGIN_DB, UPPER_SHARE_MARGIN_DB = 2.2, 1.0, 5.0
MAX_WHITE_NOISE_RANGE_DB = 3.0
MIN_SWAPPED_SHARE = 0.2


class _Spectrum(NamedTuple):
    """Measures of one channel's loud frames, in dB."""

    level: float

    variation: float
    """The standard deviation over time of the bands above the lowest, less level and tilt."""

    upper_share: float
    """The share of power above the lowest band; -inf for silence and white noise."""


def find_speech_channel(audio: Signal) -> int | None:
    """Return the index of the speech channel, or None if the channels do not differ clearly."""
    if audio.rate < 2 * BAND_EDGES_HZ[-1]:
        return None
    count = int(np.clip(audio.duration // MIN_EXCERPT_SECONDS, 1, MAX_EXCERPT_COUNT))
    length = min(len(audio) // count, round(MAX_EXCERPT_SECONDS * audio.rate))
    starts = np.linspace(0, len(audio) - length, count).astype(int).tolist()
    excerpts = [
        [_measure_spectrum(channel, audio.rate) for channel in audio.cut(i, i + length).samples.T]
        for i in starts
    ]
    # In a dialogue each microphone is silent in turn, which says nothing about its signal.
    levels = np.array([[spectrum.level for spectrum in excerpt] for excerpt in excerpts])
    is_active = (levels >= levels.max(axis=0) - ACTIVE_RANGE_DB).all(axis=1)
    votes = [
        (start, channel)
        for start, excerpt, active in zip(starts, excerpts, is_active, strict=True)
        if active and (channel := _choose_channel(excerpt)) is not None
    ]
    if not (ranking := Counter(channel for _, channel in votes).most_common(2)):
        return None
    if ranking[1:] and ranking[1][1] >= MIN_SWAPPED_SHARE * count:
        start, channel = next(vote for vote in votes if vote[1] != votes[0][1])
        raise DataError(
            f"the speech is in channel {votes[0][1] + 1} of its audio at first, but in channel "
            f"{channel + 1} at {start / audio.rate:.0f} s; save the speech as one channel"
        )
    return ranking[0][0]


def _choose_channel(spectra: list[_Spectrum]) -> int | None:
    variations = np.array([spectrum.variation for spectrum in spectra])
    shares = np.array([spectrum.upper_share for spectrum in spectra])
    if variations.max() >= MIN_SPEECH_VARIATION_DB:
        is_candidate = variations > variations.max() - VARIATION_MARGIN_DB
    else:
        is_candidate = np.ones(len(spectra), bool)
    is_candidate &= shares >= shares[is_candidate].max() - UPPER_SHARE_MARGIN_DB
    # Of several microphones, the first is used.
    return None if is_candidate.all() else int(is_candidate.argmax())


def _measure_spectrum(samples: Floats, rate: float) -> _Spectrum:
    length = round(FRAME_SECONDS * rate)
    frames = samples[: len(samples) // length * length].astype(np.float64).reshape(-1, length)
    frames = frames[np.isfinite(frames).all(axis=1)]
    frames -= frames.mean(axis=1, keepdims=True)
    edges = np.searchsorted(np.fft.rfftfreq(length, 1 / rate), BAND_EDGES_HZ)
    power = np.square(np.abs(np.fft.rfft(frames * np.hanning(length))[:, : edges[-1]]))
    bands = np.add.reduceat(power, edges[:-1], axis=1)
    totals = bands.sum(axis=1)
    if np.count_nonzero(totals) < MIN_FRAME_COUNT:
        return _Spectrum(-np.inf, 0.0, -np.inf)
    peak = np.quantile(totals[totals > 0], 0.95)
    is_loud = totals > peak * 10 ** (-LOUD_RANGE_DB / 10)
    shares = bands[is_loud] / totals[is_loud, None] + BAND_FLOOR
    shapes = 10 * np.log10(shares[:, 1:])
    trend = np.vander(np.arange(shapes.shape[1]), 2)
    residuals = shapes - shapes @ (trend @ np.linalg.pinv(trend))
    is_white = (
        np.ptp(10 * np.log10(shares.mean(axis=0) / np.diff(edges))) < MAX_WHITE_NOISE_RANGE_DB
    )
    return _Spectrum(
        float(10 * np.log10(peak)),
        float(np.sqrt(residuals.var(axis=0).mean())),
        -np.inf if is_white else float(10 * np.log10(np.median(shares[:, 1:].sum(axis=1)))),
    )

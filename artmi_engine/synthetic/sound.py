"""Synthetic sound: a buzz and a hiss, shaped by formants that follow the articulators."""

import numpy as np

from artmi_engine.arrays import Floats
from artmi_engine.synthetic.movement import Gestures, activation
from artmi_engine.synthetic.phones import PHONES, REST

HOP_SECONDS = 0.008
ROOM_NOISE = 0.002


def speak(gestures: Gestures, pitch: float, rate: int, rng: np.random.Generator) -> Floats:
    """The sentence's samples, with full scale at 1."""
    hop = round(HOP_SECONDS * rate)
    length = round(gestures.phones.ends[-1] * rate)
    hops = -(-length // hop)
    voiced, hissed = _spectra(gestures, np.arange(hops + 1) * hop / rate, rate, 2 * hop, rng)

    seconds = np.arange((hops + 2) * hop) / rate
    melody = pitch * (1 + 0.1 * np.sin(2 * np.pi * (0.7 * seconds + rng.random())))
    buzz = np.diff(np.floor(np.cumsum(melody) / rate), prepend=0) * np.sqrt(rate / pitch)
    hiss = rng.standard_normal(len(seconds))

    # Filtering by overlap-add: sine windows at half overlap, applied twice, sum to one.
    taper = np.sin(np.pi * (np.arange(2 * hop) + 0.5) / (2 * hop))
    shaped = sum(
        np.fft.rfft(np.lib.stride_tricks.sliding_window_view(source, 2 * hop)[::hop] * taper) * gain
        for source, gain in ((buzz, voiced), (hiss, hissed))
    )
    pieces = np.fft.irfft(shaped) * taper
    samples = (pieces[:-1, hop:] + pieces[1:, :hop]).ravel()[:length]
    return np.clip(0.2 * samples + ROOM_NOISE * rng.standard_normal(length), -1, 1).astype("f4")


def _spectra(
    gestures: Gestures, times: Floats, rate: int, size: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    hertz = np.fft.rfftfreq(size, 1 / rate)
    moves = dict(zip(REST, gestures.displacement(times).transpose(1, 2, 0), strict=True))
    formants = [
        480 - 30 * moves["TBL"][1] - 25 * moves["JAW"][1],
        1500 + 110 * moves["TD"][0] + 25 * moves["TBL"][1] - 50 * moves["LL"][0],
        2500 + 30 * moves["TT"][0] + 20 * moves["TT"][1] - 50 * moves["UL"][0],
    ]
    tract = sum(
        height / (1 + ((hertz - centre[:, None]) / 90) ** 2)
        for height, centre in zip((1.0, 0.5, 0.25), formants, strict=True)
    )
    phones = [PHONES[label] for label in gestures.phones.labels]
    effort = rng.lognormal(0, 0.3, (len(phones), 1))
    murmur = 0.1 + 3 / (1 + (hertz / 350) ** 4)
    voice = effort * [p.voice * (murmur if p.nasal else np.ones_like(hertz)) for p in phones]
    noise = effort * [p.noise / (1 + ((hertz - p.noise_hz) / 1200) ** 2) for p in phones]
    active = activation(gestures.phones, times, 0.008)
    return (active @ voice) * tract, active @ noise

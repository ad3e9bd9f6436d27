"""What the larynx does: f0, voicing and level."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import model_validator

from artmi_engine import Floats, Representation, Signal, option
from artmi_plugins.representations.sound import CHANNEL, speech_channel

RATE = 8000
BLOCK_FRAMES = 1000
# YIN takes the first dip below this. Its own 0.1 halves the f0 of a voice that changes.
DIP = 0.25
LEAST_VOICING, POWER_FLOOR = 0.5, 1e-10


class Pitch(Representation):
    """f0 in Hz by librosa's YIN, or 0 where unvoiced; voicing from 0 to 1; and level in dB.

    All are of the sound below 4 kHz. Voicing is the window's correlation with itself a period
    later. `--rep pitch --stream audio --given ema` asks what these add to the sensors.
    """

    name = "pitch"
    phrase = "f0 by YIN, voicing and level in a {window_ms:g} ms window"
    suits = ("audio",)

    window_ms: float = option(40.0, "Length of the window", ge=10, le=200)
    low_hz: float = option(60.0, "The lowest f0", ge=20)
    top_hz: float = option(500.0, "The highest f0", le=2000)
    channel: int | None = CHANNEL

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.low_hz * self.window_ms < 2100 or self.top_hz < 1.5 * self.low_hz:
            raise ValueError("the window must hold over two periods of low_hz, well below top_hz")
        return self

    def feature_names(self, source: str, channels: Sequence[str], count: int) -> list[str]:
        return [f"{source}_{name}" for name in ("f0", "voicing", "level")]

    def extract(self, signal: Signal, times: Floats) -> Floats:
        import librosa

        sound = speech_channel(signal, self.channel, self.name)
        features, length = np.full((len(times), 3), np.nan), round(self.window_ms / 1000 * RATE)
        if sound.duration < length / RATE:
            return features
        samples = sound.samples[:, 0].astype(np.float32)
        samples = librosa.resample(samples, orig_sr=sound.rate, target_sr=RATE)
        sound = Signal(samples, RATE, start=sound.start)
        for first in range(0, len(times), BLOCK_FRAMES):
            windows = sound.excerpts(times[first : first + BLOCK_FRAMES], length)[:, 0]
            if len(inside := np.flatnonzero(np.isfinite(windows[:, 0]))):
                features[first + inside] = self._of(windows[inside])
        return features

    def _of(self, windows: Floats) -> Floats:
        import librosa

        length, windows = windows.shape[1], windows - windows.mean(axis=1, keepdims=True)
        f0 = librosa.yin(
            windows,
            fmin=self.low_hz,
            fmax=self.top_hz,
            sr=RATE,
            frame_length=length,
            trough_threshold=DIP,
            center=False,
        )[:, 0]
        periods = np.rint(RATE / f0).astype(np.intp).clip(1, length - 1)
        padded = sliding_window_view(np.pad(windows, ((0, 0), (0, length))), length, axis=1)
        later = padded[np.arange(len(windows)), periods]
        earlier = windows * (np.arange(length) < length - periods[:, None])
        energy = (np.vecdot(earlier, earlier) + np.vecdot(later, later)) / 2
        voicing = (np.vecdot(earlier, later) / (energy + POWER_FLOOR)).clip(0, 1)
        taper = np.hanning(length + 2)[1:-1]
        level = 10 * np.log10(np.square(windows) @ taper / taper.sum() + POWER_FLOOR)
        return np.column_stack([f0 * (voicing > LEAST_VOICING), voicing, level])

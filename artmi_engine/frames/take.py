"""An utterance as an analysis holds it."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from artmi_engine.arrays import Floats
from artmi_engine.data.signal import Signal
from artmi_engine.data.utterance import Utterance, get_title
from artmi_engine.errors import DataError, first_few
from artmi_engine.frames.extraction import Extracted, MethodKey
from artmi_engine.frames.fault import Fault

MOST_HOURS = 48
FRAMES_TO_COMPARE = 100_000


@dataclass(frozen=True, eq=False)
class Take:
    """An utterance without its audio samples, and the times of its frames."""

    utterance: Utterance
    times: Floats
    audio_rate: float | None
    audio_features: dict[MethodKey, Extracted]

    span: tuple[float, float]
    """From time zero to the end of the audio, or else of the tracks."""

    derived: dict[str, bool]
    """The channels that preprocessors added, and whether each holds any value."""

    fingerprint: bytes | None
    """The same for copies of one recording."""

    glimpse: Signal | None
    """A few samples of the track before any preprocessor."""

    spikes: tuple[Fault, ...] = ()

    def with_track(self, track: Signal | None) -> Take:
        return replace(self, utterance=replace(self.utterance, ema=track))

    @property
    def title(self) -> str:
        """The first file, or else the name: what a message should point to."""
        return get_title(self.utterance)


def frame_times(signal: Signal, hop: float) -> Floats:
    """Window centres, every `hop` seconds.

    They lie midway between multiples of the hop, away from the boundaries that aligners write,
    and are then moved by at most half a sample so that windows hold whole samples.
    """
    if signal.duration > MOST_HOURS * 3600:
        raise DataError(
            f"at {signal.rate:g} Hz it lasts over the limit of {MOST_HOURS} hours; check its rate"
        )
    first = (math.ceil(round(signal.start / hop - 0.5, 6)) + 0.5) * hop
    first = signal.start + (math.floor(signal.position(first)) + 0.5) / signal.rate
    return first + hop * np.arange(max(0, math.ceil(round((signal.end - first) / hop, 6))))


def fingerprint(track: Signal | None, audio_features: dict[MethodKey, Extracted]) -> bytes | None:
    heard = [held.features[:FRAMES_TO_COMPARE] for held in audio_features.values()]
    arrays = [track.samples] if track else heard
    return hashlib.sha256(np.ascontiguousarray(arrays[0]).data).digest() if arrays else None


def describe_rates(rates: Sequence[tuple[float, str]]) -> str | None:
    """Name each rate with its files, if there is more than one."""
    titles = defaultdict(list)
    for rate, title in rates:
        titles[rate].append(title)
    # Clocks that are measured, not stated, differ a little from file to file.
    if not titles or max(titles) < 1.01 * min(titles):
        return None
    return first_few(f"{rate:g} Hz ({first_few(titles[rate], 2)})" for rate in sorted(titles))

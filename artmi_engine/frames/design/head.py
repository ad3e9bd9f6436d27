"""Whether tracks still hold the head's movement, and which references can remove it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from artmi_engine.arrays import Floats
from artmi_engine.data.sensors import find_sensors
from artmi_engine.data.signal import Signal
from artmi_engine.data.utterance import Utterance
from artmi_engine.errors import DataError
from artmi_engine.methods.options import configure
from artmi_engine.methods.protocols import Preprocessor, running

SUBSAMPLE_HZ = 8
MOST_POINTS, LEAST_POINTS = 4000, 40
# The head matters if this share of the articulators' variance is left without it, or less.
LEFT_BY_CORRECTION, LEFT_BY_ONE_REFERENCE = 0.95, 0.9
# Two references are on one bone if their distance varies by under this share of itself.
RIGID = 0.03
LEAST_CORRECTED = 0.5


def subsample_track(track: Signal) -> Signal:
    """Return a copy of `track` at about `SUBSAMPLE_HZ`, which suffices to see the head move."""
    stride = max(1, round(track.rate / SUBSAMPLE_HZ))
    return replace(track, samples=track.samples[::stride].copy(), rate=track.rate / stride)


def find_head_correction(
    tracks: Iterable[tuple[str, Signal | None]], head: Preprocessor
) -> Preprocessor | None:
    """Return `head` with the references to use, or None if it would not steady the tracks.

    `tracks` pairs each recording's speaker with its subsampled track.
    """
    tracks_by_speaker = defaultdict(list)
    for speaker, track in tracks:
        if track:
            tracks_by_speaker[speaker].append(track)
    corrections = [_correction(subsampled, head) for subsampled in tracks_by_speaker.values()]
    return next(filter(None, corrections), None)


def _correction(glimpses: Sequence[Signal], head: Preprocessor) -> Preprocessor | None:
    channels = Counter(glimpse.channels for glimpse in glimpses).most_common(1)[0][0]
    samples = np.vstack([glimpse.samples for glimpse in glimpses if glimpse.channels == channels])
    track = Signal(samples[:: 1 + len(samples) // MOST_POINTS].astype(float), 1, channels)
    references, moving = _positions(track, references=True), _positions(track, references=False)
    left = {
        name: _left(moving, {n: p - points for n, p in moving.items() if p.shape == points.shape})
        for name, points in references.items()
    }
    if not (ranked := sorted(left, key=left.__getitem__)):
        return None
    rigid = max((_rigid_set(first, references) for first in ranked), key=len)
    chosen = head
    if len(rigid) < len(references) or len(references) < _count_references(track):
        chosen = configure(type(head), {"references": "+".join(rigid)})
    cause = f"the references {', '.join(ranked)} do not keep their distances"
    try:
        with running(chosen):
            corrected = chosen.apply(Utterance("", ema=track)).ema or track
    except DataError as error:
        cause = str(error).partition(";")[0] if len(rigid) == len(ranked) else cause
    else:
        if _left(moving, _positions(corrected, references=False)) <= LEFT_BY_CORRECTION:
            return chosen
    if left[ranked[0]] <= LEFT_BY_ONE_REFERENCE:
        raise DataError(
            f"the head moves, since the articulators follow the reference {ranked[0]}, but "
            f"{cause}; name more references in artmi.toml, correct the tracks first, or go on "
            "with --ignore-design head"
        )
    return None


def _count_references(track: Signal) -> int:
    return sum(sensor.is_reference for sensor in find_sensors(tuple(track.channels)).values())


def _positions(track: Signal, *, references: bool) -> dict[str, Floats]:
    """Of the sensors that were mostly recorded."""
    found = {
        sensor.name: track.samples[:, list(sensor.columns.values())]
        for sensor in find_sensors(tuple(track.channels)).values()
        if sensor.is_reference == references
    }
    return {n: p for n, p in found.items() if np.isfinite(p).all(axis=1).mean() >= LEAST_CORRECTED}


def _left(before: dict[str, Floats], after: dict[str, Floats]) -> float:
    """The share of the variance that remains, as a geometric mean over the sensors."""
    shares: list[float] = []
    for name, points in after.items():
        both = np.isfinite(points + before[name]).all(axis=1)
        if both.sum() >= LEAST_POINTS and (whole := before[name][both].var(axis=0).sum()):
            shares.append(max(float(points[both].var(axis=0).sum() / whole), 1e-3))
    return float(np.exp(np.log(shares).mean())) if shares else 1.0


def _rigid_set(first: str, references: dict[str, Floats]) -> list[str]:
    def rigid(one: Floats, other: Floats) -> bool:
        if one.shape != other.shape:
            return False
        distances = np.linalg.norm(one - other, axis=1)
        distances = distances[np.isfinite(distances)]
        low, middle, high = (
            np.quantile(distances, [0.16, 0.5, 0.84]) if len(distances) else (0, 0, 1)
        )
        return bool((high - low) / 2 <= RIGID * middle)

    chosen = [first]
    for name, points in references.items():
        if name != first and all(rigid(points, references[other]) for other in chosen):
            chosen.append(name)
    return chosen

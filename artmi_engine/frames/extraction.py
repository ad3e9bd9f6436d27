"""Running a representation on a signal, so that no window reaches across a gap."""

import itertools
import threading
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from artmi_engine.arrays import Floats, run_starts, true_runs
from artmi_engine.data.signal import BLOCK_VALUES, LONG_SECONDS, Signal
from artmi_engine.errors import PluginError
from artmi_engine.frames.cache import remembered
from artmi_engine.frames.spilling import Spilled, zeros
from artmi_engine.methods.protocols import Method, Representation, running
from artmi_engine.parallel.threads import in_threads

# Why a frame has no features.
USABLE, AT_EDGE, MISSING = 0, 1, 2

PIECE_SECONDS, MARGIN_SECONDS = 300, 10

MethodKey = tuple[str, str, str]


class Extracted(NamedTuple):
    features: Floats | Spilled
    """(frames, features). There are no columns if no frame is usable."""

    status: NDArray[np.int8]


def method_key(method: Method) -> MethodKey:
    return type(method).__module__, type(method).__qualname__, method.spec


def nothing(frames: int) -> Extracted:
    return Extracted(np.empty((frames, 0), np.float32), np.full(frames, MISSING, np.int8))


class Gathering:
    """One block of features, whose parts may come from several threads."""

    def __init__(self, frames: int, method: Representation) -> None:
        self.block, self._method, self._lock = nothing(frames), method, threading.Lock()

    def store(self, first: int, part: Extracted) -> Extracted:
        """Returns the part as a view of the block."""
        rows = slice(first, first + len(part.status))
        self.block.status[rows] = part.status
        if not (width := part.features.shape[1]):
            return part
        with self._lock:
            if not (known := self.block.features.shape[1]):
                features = zeros(len(self.block.status), width, part.features.dtype)
                self.block = self.block._replace(features=features)
            elif known != width:
                name, widths = self._method.name, sorted([known, width])
                raise PluginError(f"the representation {name!r} gave {widths} features")
        self.block.features[rows] = part.features
        return part._replace(features=self.block.features[rows])


def is_divisible(method: Representation, signal: Signal) -> bool:
    return signal.duration > LONG_SECONDS and (method.windowed or "audio" in method.suits)


def pieces(signal: Signal, times: Floats) -> list[tuple[slice, tuple[int, int]]]:
    """Shares of the rising `times`, each with the samples to cut for it. Those of a long signal
    bound memory and keep all threads busy."""
    if signal.duration <= LONG_SECONDS or not len(times):
        return [(slice(0, len(times)), (0, len(signal)))]
    edges = [*run_starts((times - signal.start) // PIECE_SECONDS).tolist(), len(times)]
    found = []
    for first, stop in itertools.pairwise(edges):
        reach = signal.position(times[[first, stop - 1]] + [-MARGIN_SECONDS, MARGIN_SECONDS])
        begin, end = np.clip(reach, [0, 1], [len(signal) - 1, len(signal)]).astype(int).tolist()
        found.append((slice(first, stop), (begin, max(end, begin + 1))))
    return found


def extract(method: Representation, signal: Signal, times: Floats, jobs: int = 1) -> Extracted:
    if not len(times):
        return nothing(0)
    if not is_divisible(method, signal):
        return _between_gaps(method, signal, times)
    gathering = Gathering(len(times), method)

    def compute(piece: tuple[slice, tuple[int, int]]) -> None:
        frames, samples = piece
        gathering.store(frames.start, _between_gaps(method, signal.cut(*samples), times[frames]))

    in_threads(compute, pieces(signal, times), jobs)
    return gathering.block


def _between_gaps(method: Representation, signal: Signal, times: Floats) -> Extracted:
    if signal.is_complete:
        return extract_uncut(method, signal, times)

    present = np.isfinite(signal.samples).all(axis=1)
    positions = signal.position(times)
    features, status = nothing(len(times))
    status[(positions < -0.5) | (positions >= len(signal) - 0.5)] = AT_EDGE
    for first, stop in true_runs(present):
        inside = slice(*np.searchsorted(positions, [first - 0.5, stop - 0.5]))
        if inside.stop > inside.start:
            part = _call(method, signal.cut(first, stop), times[inside])
            if not features.shape[1]:
                features = np.full((len(times), part.shape[1]), np.nan, part.dtype)
            features[inside] = part
            # A window that does not fit is blamed on the nearer end of its stretch.
            nearer_start = positions[inside] < (first + stop) / 2
            at_edge = np.where(nearer_start, first == 0, stop == len(signal))
            status[inside] = np.where(_unusable(part), np.where(at_edge, AT_EDGE, MISSING), USABLE)
    return Extracted(features, status)


def extract_uncut(method: Representation, signal: Signal, times: Floats) -> Extracted:
    """For a signal without gaps, or one from `end_to_end`."""
    features = _call(method, signal, times)
    return Extracted(features, _unusable(features).astype(np.int8) * AT_EDGE)


def joinable(signal: Signal | None, times: Floats) -> Hashable | None:
    """Equal for signals that may go end to end; None for one that may not."""
    return (signal.rate, signal.channels) if signal and len(times) and signal.is_complete else None


def end_to_end(signals: Sequence[Signal], times: Sequence[Floats]) -> tuple[Signal, Floats]:
    """One signal with a NaN between its parts, and the frames' times in it.

    A few long calls of a `windowed` representation are much faster than many short ones, and let
    threads run side by side.
    """
    first, frames = signals[0], list(map(len, times))
    if len(signals) == 1:
        return first, times[0]
    gap = np.full((1, len(first.channels)), np.nan, np.float32)
    samples = np.concatenate([part for signal in signals for part in (signal.samples, gap)])
    lengths = np.array(list(map(len, signals)))
    positions = (np.concatenate(times) - np.repeat([s.start for s in signals], frames)) * first.rate
    # A frame beyond its own signal must meet the gap, and not a neighbour.
    positions = np.clip(positions, -1, lengths.repeat(frames))
    positions += (np.cumsum(lengths + 1) - lengths - 1).repeat(frames)
    return replace(first, samples=samples, start=0.0), positions / first.rate


def _unusable(features: Floats) -> NDArray[np.bool_]:
    # Zero times anything but a finite number is NaN. A product is far faster than a narrow `all`.
    ones, step = np.ones(features.shape[1], np.float32), 1 + BLOCK_VALUES // features.shape[1]
    blocks = (features[first : first + step] for first in range(0, len(features), step))
    with np.errstate(invalid="ignore"):
        return np.isnan(
            np.concatenate([(block * 0).astype("f4", copy=False) @ ones for block in blocks])
        )


def _call(method: Representation, signal: Signal, times: Floats) -> Floats:
    def compute() -> Floats:
        with np.errstate(over="ignore"):
            features = np.asarray(method.extract(signal, times))
            features = features if features.dtype == np.float16 else np.asarray(features, "f4")
        if features.ndim != 2 or len(features) != len(times) or not features.shape[1]:
            raise PluginError(
                f"the representation {method.name!r} returned the shape {features.shape}, "
                f"not ({len(times)} frames, features)"
            )
        return features

    with running(method):
        return remembered(method, signal, times, compute)

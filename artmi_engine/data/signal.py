"""A sampled signal, and the one place where seconds become sample indices."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from artmi_engine.arrays import Floats
from artmi_engine.errors import DataError

# Positions are rounded to this share of a sample, so that float error cannot pick the neighbour.
POSITION_DECIMALS = 4
# Values gathered at a time, which bounds memory on long recordings.
BLOCK_VALUES = 1 << 20
MOST_SHARED_WEIGHTS = 10
# A longer signal is decoded and analysed in pieces.
LONG_SECONDS = 1200
PIECE_SAMPLES = 1 << 22


def fill_masked(values: ArrayLike) -> NDArray[Any]:
    """Return `values` as a plain array, with NaN for the masked numbers of a masked array."""
    array = np.asanyarray(values)
    if type(array) is not np.ndarray and np.ma.is_masked(array) and array.dtype.kind in "biuf":
        return np.ma.filled(array.astype(np.result_type(array, "f4")), np.nan)
    return np.asarray(array)


@dataclass(frozen=True, eq=False)
class Signal:
    """Samples × named channels. Sample `i` lies at `start + i / rate` seconds.

    NaN is missing, and so is a masked value of a masked array.
    """

    samples: NDArray[Any]
    rate: float
    channels: Sequence[str] = ()
    start: float = 0.0
    unit: str | None = None

    def __post_init__(self) -> None:
        samples = fill_masked(self.samples)
        # Numbers that follow a file's header may lie at odd addresses, which slows every use.
        samples = samples if samples.flags.aligned else samples.copy()
        if samples.ndim == 1:
            samples = samples[:, None]
        if samples.ndim != 2 or samples.dtype.kind not in "iuf":
            raise DataError("a signal's samples must be numbers, shaped samples × channels")
        if not samples.size:
            raise DataError("it holds no samples; export it again")
        if not (0 < self.rate < math.inf and math.isfinite(self.start)):
            raise DataError(f"a rate of {self.rate} Hz from {self.start} s is impossible")
        names = tuple(self.channels) or tuple(f"channel[{i}]" for i in range(samples.shape[1]))
        if len(names) != samples.shape[1]:
            raise DataError(f"{len(names)} channel names were given for {samples.shape[1]} columns")
        object.__setattr__(self, "samples", samples)
        object.__setattr__(self, "channels", names)

    @staticmethod
    def on_demand(
        decode: Callable[[int, int], NDArray[Any]],
        length: int,
        rate: float,
        channels: Sequence[str] = (),
        start: float = 0.0,
        unit: str | None = None,
    ) -> Signal:
        """Of `length` samples, where `decode(first, stop)` gives some, in any thread.

        Past twenty minutes, `cut` decodes only its own part, and `samples` the whole.
        """
        if length <= LONG_SECONDS * rate:
            return Signal(decode(0, length), rate, channels, start, unit)
        signal = _OnDemand(decode(0, 1), rate, channels, start, unit)
        vars(signal).update(_decode=decode, _length=length)
        signal.release()
        return signal

    def __len__(self) -> int:
        return len(self.samples)

    @property
    def duration(self) -> float:
        return len(self) / self.rate

    @property
    def end(self) -> float:
        return self.start + self.duration

    @cached_property
    def is_complete(self) -> bool:
        """Whether no sample is missing."""
        return math.isfinite(self.samples.min()) and math.isfinite(self.samples.max())

    @property
    def times(self) -> Floats:
        return self.start + np.arange(len(self)) / self.rate

    def position(self, times: Floats | float) -> Floats:
        """Where times fall, in samples from the first."""
        return np.round((np.asarray(times) - self.start) * self.rate, POSITION_DECIMALS)

    def cut(self, first: int, stop: int) -> Signal:
        if first == 0 and stop >= len(self):
            return self
        return replace(self, samples=self.samples[first:stop], start=self.start + first / self.rate)

    def pieces(self, overlap: int = 0) -> Iterator[tuple[int, NDArray[Any]]]:
        """Its samples a few million at a time, each with the index of the first."""
        for first in range(0, len(self), PIECE_SAMPLES):
            yield first, self.cut(first, first + PIECE_SAMPLES + overlap).samples

    def release(self) -> None:
        """Free the samples, if they can be had again on demand."""

    def pick(self, columns: Sequence[int]) -> Signal:
        names = [self.channels[column] for column in columns]
        return replace(self, samples=self.samples.take(columns, axis=1), channels=names)

    def bridged(self, longest: float) -> Signal:
        """With straight lines across gaps of up to `longest` seconds, except those at an end."""
        if self.is_complete:
            return self
        samples, finite = self.samples, np.isfinite(self.samples)
        for column in np.flatnonzero(finite.any(axis=0) & ~finite.all(axis=0)):
            known, lost = np.flatnonzero(finite[:, column]), np.flatnonzero(~finite[:, column])
            lost = lost[(lost > known[0]) & (lost < known[-1])]
            lengths = np.diff(known)[np.searchsorted(known, lost) - 1] - 1
            # A measured clock may run a little slow.
            if len(short := lost[lengths <= 1.005 * longest * self.rate]):
                samples = samples.copy() if samples is self.samples else samples
                samples[short, column] = np.interp(short, known, samples[known, column])
        return self if samples is self.samples else replace(self, samples=samples)

    def excerpts(self, times: Floats, length: int) -> Floats:
        """The `length` samples most nearly centred on each time: (frames, channels, length).

        Frames that reach outside the signal are NaN.
        """
        first = np.floor(self.position(times) - length / 2 + 1).astype(np.intp)
        inside = (first >= 0) & (first + length <= len(self))
        shape = (len(times), len(self.channels), length)
        if not inside.any():
            return np.full(shape, np.nan, np.float32)
        views = sliding_window_view(self.samples, length, axis=0)
        gathered = views[np.where(inside, first, 0)].astype(np.float32, copy=False)
        gathered[~inside] = np.nan
        return gathered

    def weigh(self, times: Floats, span: float, weights: Callable[[Floats], Floats]) -> Floats:
        """Weighted sums of the samples within `span` seconds around each time.

        `weights` gets the samples' offsets from the centre in seconds, as (frames, taps), and
        returns (frames, taps, outputs). The result is (frames, channels, outputs), and NaN where
        the span reaches outside the signal.
        """
        step = max(1, BLOCK_VALUES // (math.ceil(span * self.rate + 2) * len(self.channels)))
        blocks = [
            self._weigh_block(self.position(times[first : first + step]), span, weights)
            for first in range(0, len(times), step)
        ]
        return blocks[0] if len(blocks) == 1 else np.concatenate(blocks)

    def _weigh_block(
        self, centres: Floats, span: float, weights: Callable[[Floats], Floats]
    ) -> Floats:
        # A sample stands for the half step on either side of it.
        reach = span * self.rate / 2 - 0.5 - 10.0**-POSITION_DECIMALS
        first = np.floor(centres - reach).astype(np.intp)
        last = np.ceil(centres + reach).astype(np.intp)
        # Frames that lie alike among the samples share their weights, and at most rates all do.
        leads, kinds = np.unique(np.round(first - centres, POSITION_DECIMALS), return_inverse=True)
        begin = first.min()
        held = self.samples.take(np.arange(begin, last.max() + 1), axis=0, mode="clip")
        held = held.astype(np.float64)
        taps = np.arange((last - first).max() + 1)
        matrices = weights((leads[:, None] + taps) / self.rate)
        # Sums are taken in double precision, but are no more exact than the samples.
        shape = (len(centres), len(self.channels), matrices.shape[2])
        sums = np.empty(shape, np.result_type(self.samples, np.float32))
        if len(leads) > MOST_SHARED_WEIGHTS:
            rows = np.minimum(first[:, None] + taps, last[:, None]) - begin
            sums[:] = held.take(rows, axis=0).mT @ matrices[kinds]
        else:
            for kind, matrix in enumerate(matrices):
                own = np.flatnonzero(kinds == kind)
                count = last[own[0]] - first[own[0]] + 1
                windows = sliding_window_view(held, count, axis=0).mT[first[own] - begin]
                sums[own if leads[1:].size else slice(None)] = windows.mT @ matrix[:count]
        sums[(first < 0) | (last >= len(self))] = np.nan
        return sums

    def windows(self, times: Floats, span: float, points: int) -> Floats:
        """Each window as `points` evenly spaced values, at any rate: (frames, channels, points).

        A value is the signal's mean over its part of the window. Where points and samples
        coincide, they are the samples.
        """
        edges = (np.arange(points + 1) / points - 0.5) * span

        def shares(offsets: Floats) -> Floats:
            passed = _share_before((edges - offsets[..., None]) * self.rate)
            return np.diff(passed, axis=-1) * (points / span / self.rate)

        return self.weigh(times, span + 2 / self.rate, shares)


class _OnDemand(Signal):
    """What `replace` makes of one holds its samples."""

    _decode: Callable[[int, int], NDArray[Any]]
    _length = 0

    @cached_property
    def samples(self) -> NDArray[Any]:
        return self._decode(0, self._length)

    def __len__(self) -> int:
        return self._length or len(self.samples)

    def release(self) -> None:
        if self._length:
            vars(self).pop("samples", None)

    def cut(self, first: int, stop: int) -> Signal:
        if "samples" in vars(self):
            return super().cut(first, stop)
        own = range(len(self))[first:stop]
        samples = self._decode(own.start, own.stop) if own else np.empty(0)
        return Signal(samples, self.rate, self.channels, self.start + first / self.rate, self.unit)


def _share_before(distance: Floats) -> Floats:
    """How much of a sample counts before a point `distance` samples after it.

    This is cubic interpolation of the running sum, which is known exactly between samples.
    """
    reach = np.minimum(np.abs(distance), 1.5)
    near = reach * (13 - 4 * reach**2) / 12
    far = 0.5 + (reach - 0.5) * (reach - 1.5) * (reach - 2.5) / 6
    return 0.5 + np.sign(distance) * np.where(reach < 0.5, near, far)

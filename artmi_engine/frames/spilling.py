"""The features and tracks of very many frames, kept in a temporary file and not in memory."""

import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from artmi_engine.arrays import Floats, Integers
from artmi_engine.data.signal import Signal
from artmi_engine.errors import WorkerError

# Nearly three hours.
MOST_FRAMES_IN_MEMORY = 1_000_000
READ_BYTES = 4 << 20


class Spilled:
    """As much of a (frames, features) array as blocks of features need. It starts as zeros."""

    def __init__(self, frames: int, width: int, dtype: DTypeLike) -> None:
        self.shape, self.dtype = (frames, width), np.dtype(dtype)
        self._first, self._row_bytes = 0, width * self.dtype.itemsize
        self._file = _File(frames * self._row_bytes)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice) -> Spilled:
        """A view of neighbouring rows."""
        view, own = Spilled.__new__(Spilled), range(len(self))[rows]
        vars(view).update(vars(self))
        view._first, view.shape = self._first + own.start, (len(own), self.shape[1])
        return view

    def __setitem__(self, rows: slice, values: Floats | Spilled) -> None:
        data = np.ascontiguousarray(values, self.dtype).data
        with self._file.at(self[rows]._first * self._row_bytes) as stream:
            stream.write(data)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Floats:
        values = np.empty(self.shape, self.dtype)
        with self._file.at(self._first * self._row_bytes) as stream:
            stream.readinto(values.data)
        return np.asarray(values, dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return np.asarray, (np.asarray(self),)

    def take(self, rows: Integers, axis: int = 0) -> Floats:
        """Quickest where the rows rise."""
        taken = np.empty((len(rows), self.shape[1]), self.dtype)
        order, step = np.argsort(rows, stable=True), 1 + READ_BYTES // self._row_bytes
        for places in np.split(order, 1 + np.flatnonzero(np.diff(rows[order] // step))):
            if len(own := rows[places]):
                taken[places] = np.asarray(self[own[0] : own[-1] + 1]).take(own - own[0], axis)
        return taken


class _File:
    def __init__(self, size: int) -> None:
        self._lock = threading.Lock()
        with _explained():
            self._stream = tempfile.TemporaryFile()  # noqa: SIM115  It lives as long as its views.
            weakref.finalize(self, self._stream.raw.close)
            self._stream.truncate(size)

    @contextmanager
    def at(self, offset: int) -> Iterator[Any]:
        with self._lock, _explained():
            self._stream.seek(offset)
            yield self._stream


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WorkerError(
            f"so many frames need room in the temporary folder ({error.strerror or error}); "
            "free some, or set TMPDIR to another folder"
        ) from error


def spilled(track: Signal) -> Signal:
    """The same, but its memory can be released."""
    stored = Spilled(len(track), len(track.channels), track.samples.dtype)
    for first, samples in track.pieces():
        stored[first : first + len(samples)] = samples
    layout = len(track), track.rate, track.channels, track.start, track.unit
    return Signal.on_demand(partial(_rows_of, stored), *layout)


def _rows_of(stored: Spilled, first: int, stop: int) -> Floats:
    return np.asarray(stored[first:stop])


def zeros(frames: int, width: int, dtype: DTypeLike) -> Floats | Spilled:
    if frames > MOST_FRAMES_IN_MEMORY:
        return Spilled(frames, width, dtype)
    return np.zeros((frames, width), dtype)

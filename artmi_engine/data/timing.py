"""Putting samples with time stamps, or from several files, on one even grid."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from artmi_engine.arrays import Floats, Integers
from artmi_engine.data.marks import without_marks
from artmi_engine.data.signal import Signal, fill_masked
from artmi_engine.errors import DataError

# How far, in steps, a stamp may lie from the grid: text files round their times.
JITTER = 0.3
# A grid may be this many times longer than the samples on it. More means a wrong time.
MOST_STRETCH = 20
# Of the steps between times: a share, and a count.
RARE, FEW = 0.02, 5


def signal_from_times(
    times: Floats, samples: NDArray[Any], channels: Sequence[str], unit: str | None = None
) -> Signal:
    """A signal from rows with time stamps in seconds. A skipped row becomes a missing sample.

    `times` is (rows,), and `samples` (rows, channels).

    >>> times = np.array([0, 0.01, 0.02, 0.04, 0.05])
    >>> signal = artmi.signal_from_times(times, np.ones((5, 1)), ["tt_x"])
    >>> round(signal.rate), np.isnan(signal.samples).sum().item()
    (100, 1)
    """
    if len(times) < 2:
        raise DataError("it holds fewer than two samples, so it has no rate; export it again")
    times, samples = np.ascontiguousarray(fill_masked(times)), fill_masked(samples)
    if not np.isfinite(extremes := np.array([times.min(), times.max()])).all():
        sample_number = np.argmin(np.isfinite(times)) + 1
        raise DataError(f"sample {sample_number} has no valid time; correct it, or delete its row")
    rounding = float(np.spacing(np.abs(extremes).max() / 2)) * 2
    rows: Integers = np.arange(len(times))
    if not _on_grid(times, rows.astype(np.float64), rounding):
        rows = _rows(times.astype(np.float64), rounding)
        if rows[-1] >= len(rows):
            shape = (rows[-1] + 1, samples.shape[1])
            spread = np.full(shape, np.nan, np.result_type(samples, "f4"))
            spread[rows] = samples
            samples = spread
    last_row, span = int(rows[-1]), float(times[-1]) - float(times[0])
    rate = last_row / span
    if round(rate) and abs(last_row / round(rate) - span) <= 2 * rounding + 1e-9:
        rate = float(round(rate))
    elif digit := _last_digit(times):
        # The first and the last time are rounded too, so only all of them tell the rate.
        whole = np.rint(1 / np.polyfit(rows, times.astype(np.float64), 1)[0])
        if whole > 0 and np.ptp(times - rows / whole) <= digit + 1e-9:
            rate = float(whole)
    # The shortest decimal that the stored number stands for: 0.005, not 0.00499999989.
    return Signal(samples, rate, channels, float(str(times[0])), unit)


def _last_digit(times: Floats) -> float:
    """What the times were rounded to, or 0. With significant digits, the latest are coarsest."""
    late = times[times >= 10 ** np.floor(np.log10(max(times[-1], 1e-3)))].astype(np.float64)
    late = late if len(late) >= FEW else times.astype(np.float64)
    with np.errstate(all="ignore"):
        for digit in (1e-2, 1e-3, 1e-4, 1e-5, 1e-6):
            if np.abs(late / digit - np.rint(late / digit)).max() < 0.01:
                return digit
    return 0.0


def _rows(seconds: Floats, rounding: float) -> Integers:
    """Each sample's row on an even grid, where times are rounded or rows are skipped."""
    steps, every = np.diff(seconds), np.arange(len(seconds))
    typical, digit = float(np.median(steps)), _last_digit(seconds)
    # Where the last digit is the step, a rare odd step is a skipped row, and not rounding.
    rare = np.sum(np.abs(steps - digit) > digit / 2) < max(FEW, RARE * len(steps))
    if not (digit / 2 < typical < 1.5 * digit and rare):
        rounding += digit
        alike = steps.min() >= 0 and np.ptp(steps) < 1.5 * digit
        if alike and _on_grid(seconds, every.astype(np.float64), rounding):
            return every
        if typical > 1.5 * digit > 0:
            typical = float(steps[steps < typical + 1.5 * digit].mean())
    if steps.min() <= 0 or seconds[-1] - seconds[0] > typical * MOST_STRETCH * len(seconds):
        at = steps.argmin() if steps.min() <= 0 else steps.argmax()
        raise DataError(
            f"time jumps from {seconds[at]:g} to {seconds[at + 1]:g} s at sample {at + 2}; "
            "split the recording there"
        )
    rows = np.concatenate([[0], np.cumsum(np.rint(steps / typical))]).astype(np.intp)
    if np.diff(rows).min() < 1 or not _on_grid(seconds, rows.astype(np.float64), rounding):
        raise DataError("its samples are not evenly spaced in time; resample it")
    return rows


def _on_grid(times: Floats, rows: Floats, rounding: float) -> bool:
    """`rows` is used up."""
    first = float(times[0])
    step = (float(times[-1]) - first) / rows[-1]
    rows *= step
    rows -= times
    error = max(rows.max() + first, -rows.min() - first)
    return bool(step > 0 and error <= JITTER * step + rounding)


def join_signals(signals: Sequence[Signal]) -> Signal:
    """All channels on the fastest signal's grid, missing where a signal does not reach.

    >>> tip = artmi.Signal(np.ones(200), 200, ["tt_x"])
    >>> lip = artmi.Signal(np.ones(99), 99, ["ul_x"])
    >>> artmi.join_signals([tip, lip]).samples.shape
    (200, 2)
    """
    if len(signals) == 1:
        return signals[0]
    grid = max(signals, key=lambda signal: signal.rate)
    edges = grid.position(np.array([[s.start, s.end - 1 / s.rate] for s in signals]))
    first, last = np.ceil(edges.min()), np.floor(edges.max())
    if last - first > MOST_STRETCH * sum(map(len, signals)):
        raise DataError("its tracks lie far apart in time; check their start times and rates")
    times = grid.start + np.arange(first, last + 1) / grid.rate
    return Signal(
        np.concatenate([_at(signal, times) for signal in signals], axis=1),
        grid.rate,
        [name for signal in signals for name in signal.channels],
        start=float(times[0]),
        unit=grid.unit,
    )


def _at(signal: Signal, times: Floats) -> Floats:
    samples = signal.samples.astype(np.result_type(signal.samples, "f4"), copy=False)
    if len(times) == len(signal) and signal.position(times[[0, -1]]).tolist() == [
        0,
        len(times) - 1,
    ]:
        return samples
    positions = signal.position(times)
    if between := (share := positions % 1).any():
        # Between a mark and a position lies a number that is neither.
        samples = without_marks(replace(signal, samples=samples)).samples
    values = samples.take(np.floor(positions).astype(np.intp), axis=0, mode="clip")
    if between:
        after = samples.take(np.ceil(positions).astype(np.intp), axis=0, mode="clip")
        with np.errstate(invalid="ignore"):
            values += (share[:, None] * (after - values)).astype(values.dtype)
    values[(positions < 0) | (positions > len(signal) - 1)] = np.nan
    return values

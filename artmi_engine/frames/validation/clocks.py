"""Estimating the delay of a signal against the labels, constant or drifting. Nothing is shifted."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from artmi_engine.arrays import Floats, Integers
from artmi_engine.frames.interval_lookup import IntervalLookup
from artmi_engine.frames.timeline import Timeline

MAX_ROW_COUNT, MIN_ROW_COUNT, FOLD_COUNT = 8000, 300, 8
MAX_DELAY_SECONDS, COARSE_SECONDS, FINE_SECONDS = 1.0, 0.04, 0.01
# Drift is sought in recordings of this length or more, up to this fraction of the rate.
MIN_DRIFT_SECONDS, MAX_DRIFT = 30.0, 0.01
FIRST_HORIZON_SECONDS, HORIZON_GROWTH = 45.0, 4
# At the estimated delay the labels must explain this fraction of the variance, and this multiple
# of what they explain without it, each by so many standard errors.
MIN_EXPLAINED_FRACTION, MIN_GAIN_RATIO, MIN_STANDARD_ERRORS = 0.02, 1.2, 5.0
# A drift's gain differs between folds by its nature, which inflates the standard error.
LARGE_GAIN_RATIO, MIN_LARGE_GAIN_STANDARD_ERRORS = 1.4, 2.0
MAX_DEVIATIONS = 4.0


class Delay(NamedTuple):
    """At time `t` of a recording, the signal shows the label of `t - seconds - drift * t`."""

    seconds: float = 0.0
    drift: float = 0.0


class DelayLimits(NamedTuple):
    """The delays, in seconds, that speech itself can have."""

    earliest: float
    latest: float


class TimedValues(NamedTuple):
    """A sample of a signal's rows."""

    values: Floats
    recordings: Integers
    times: Floats


class DelayEstimator:
    """Scores a delay by the variance that labels explain in other folds than their own."""

    def __init__(
        self, timeline: Timeline, signal: TimedValues, labels: Integers, folds: Integers
    ) -> None:
        """`labels` and `folds` have a value for each interval; a label of -1 is not scored."""
        self._lookup, self._signal = IntervalLookup(timeline), signal
        self._label_count = int(labels.max()) + 1
        self._cells = np.append(np.where(labels >= 0, folds * self._label_count + labels, -1), -1)

    def estimate(self, limits: DelayLimits) -> Delay | None:
        """Return the delay if it clearly lies outside `limits`, and else None."""
        if len(self._signal.times) < MIN_ROW_COUNT:
            return None
        whole = self._select_rows(np.inf)
        coarse = self._find_best(
            whole, map(Delay, _build_grid(0, MAX_DELAY_SECONDS, COARSE_SECONDS))
        )
        constant = self._find_best(
            whole, map(Delay, _build_grid(coarse.seconds, 0.03, FINE_SECONDS))
        )
        if (duration := float(self._signal.times.max())) >= MIN_DRIFT_SECONDS:
            drifting = self._fit_drift(whole, constant, duration)
            is_large = abs(drifting.drift) * duration > limits.latest
            if is_large and self._is_better(whole, drifting, constant, min_ratio=1.0):
                is_plausible = limits.earliest <= drifting.seconds <= limits.latest
                return drifting._replace(seconds=0.0) if is_plausible else drifting
        is_plausible = limits.earliest <= constant.seconds <= limits.latest
        if is_plausible or not self._is_better(whole, constant, Delay(), MIN_GAIN_RATIO):
            return None
        return constant

    def _fit_drift(self, whole: TimedValues, constant: Delay, duration: float) -> Delay:
        """Follow the drift from the start of the recordings, over ever longer horizons."""
        horizon = min(FIRST_HORIZON_SECONDS, duration)
        signal = self._select_rows(horizon)
        early = self._find_best(
            signal, map(Delay, _build_grid(0, MAX_DELAY_SECONDS, COARSE_SECONDS))
        )
        starts = {0.0, early.seconds, constant.seconds}
        centres, half_width = {0.0}, MAX_DRIFT * horizon
        while True:
            ends = {
                end for c in centres for end in _build_grid(c * horizon, half_width, COARSE_SECONDS)
            }
            best = self._find_best(
                signal, (Delay(s, end / horizon) for s in starts for end in ends)
            )
            if horizon >= duration:
                break
            horizon = min(HORIZON_GROWTH * horizon, duration)
            signal, starts = self._select_rows(horizon), {0.0, best.seconds}
            centres, half_width = {0.0, best.drift}, 2 * HORIZON_GROWTH * COARSE_SECONDS
        for step in (COARSE_SECONDS, FINE_SECONDS):
            starts = set(_build_grid(best.seconds, 2 * step, step))
            ends = set(_build_grid(best.seconds + best.drift * duration, 2 * step, step))
            best = self._find_best(
                whole, (Delay(s, (e - s) / duration) for s in starts for e in ends)
            )
        return best

    def _select_rows(self, horizon: float) -> TimedValues:
        """Return a bounded sample of the rows before `horizon`, with robustly scaled values."""
        rows = np.flatnonzero(self._signal.times <= horizon)
        rows = rows[:: 1 + len(rows) // MAX_ROW_COUNT]
        values = self._signal.values[rows].astype(np.float64)
        for column in values.T:
            is_finite = np.isfinite(column)
            quantiles = (
                np.quantile(column[is_finite], [0.05, 0.5, 0.95]) if is_finite.any() else [0] * 3
            )
            deviation = (quantiles[2] - quantiles[0]) / 3.29 or np.inf
            column[:] = np.where(is_finite, column - quantiles[1], 0) / deviation
        values = np.asfortranarray(values.clip(-MAX_DEVIATIONS, MAX_DEVIATIONS))
        return TimedValues(values, self._signal.recordings[rows], self._signal.times[rows])

    def _find_best(self, signal: TimedValues, delays: Iterable[Delay]) -> Delay:
        def score(delay: Delay) -> float:
            return _compute_explained(*self._sum_by_cell(signal, delay))

        return max(sorted(delays, key=lambda delay: abs(delay.seconds)), key=score)

    def _is_better(self, signal: TimedValues, delay: Delay, other: Delay, min_ratio: float) -> bool:
        """Return whether `delay` clearly explains more than `other`, by a jackknife over folds."""
        # Scores are per row, since the folds differ in size. The last column leaves no fold out.
        scores = np.empty((2, FOLD_COUNT + 1))
        for row, each in zip(scores, (delay, other), strict=True):
            sums, counts = self._sum_by_cell(signal, each)
            for fold in range(FOLD_COUNT + 1):
                is_kept = np.arange(FOLD_COUNT) != fold
                row_count = max(counts[is_kept].sum(), 1)
                row[fold] = _compute_explained(sums[is_kept], counts[is_kept]) / row_count
        score, other_score = scores[:, -1]
        score_error, gain_error = np.sqrt(FOLD_COUNT - 1) * np.std(
            [scores[0, :-1], scores[0, :-1] - scores[1, :-1]], axis=1
        )
        variance = np.square(signal.values).sum(axis=1).mean()
        is_large_gain = delay.drift and score > LARGE_GAIN_RATIO * other_score
        min_errors = MIN_LARGE_GAIN_STANDARD_ERRORS if is_large_gain else MIN_STANDARD_ERRORS
        return bool(
            score > max(MIN_EXPLAINED_FRACTION * variance, min_ratio * other_score)
            and score > MIN_STANDARD_ERRORS * score_error
            and score - other_score > min_errors * gain_error
        )

    def _sum_by_cell(self, signal: TimedValues, delay: Delay) -> tuple[Floats, Floats]:
        """Return the (folds, labels, columns) sums around each fold's mean, and their counts."""
        label_times = signal.times * (1 - delay.drift) - delay.seconds
        # Cell 0 collects the rows that are not scored.
        cells = self._cells[self._lookup.locate(signal.recordings, label_times)] + 1
        shape = FOLD_COUNT, self._label_count, -1
        size = FOLD_COUNT * self._label_count + 1
        counts = np.bincount(cells, minlength=size)[1:].reshape(shape).astype(np.float64)
        sums = np.transpose([np.bincount(cells, column, size)[1:] for column in signal.values.T])
        sums = sums.reshape(shape)
        means = sums.sum(axis=1, keepdims=True) / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        return sums - counts * means, counts


def _compute_explained(sums: Floats, counts: Floats) -> float:
    """Return the sum of squares between labels, from products of different folds only."""
    cross_products = np.square(sums.sum(axis=0)) - np.square(sums).sum(axis=0)
    return float((cross_products / np.maximum(counts.sum(axis=0), 1)).sum())


def _build_grid(centre: float, half_width: float, step: float) -> list[float]:
    count = round(half_width / step)
    return [round(centre + index * step, 6) for index in range(-count, count + 1)]

"""A gesture's landmarks from tangential speed, as MVIEW defines them."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from artmi_engine.arrays import Floats, Integers, Row
from artmi_engine.data.signal import Signal
from artmi_engine.stats.intervals import DEVIATIONS_PER_MAD

LANDMARKS = ("onset", "closing_peak", "target", "constriction", "release", "opening_peak", "offset")
FIGURES = ("peak_speed", "opening_speed", "displacement", "stiffness")
NO_GESTURE: Row = dict.fromkeys([*LANDMARKS, *FIGURES, "reason"])
THRESHOLD = 0.2
# How far from its label a gesture's peaks, and its plateau, may lie; in seconds.
PEAK_REACH, PLATEAU_REACH = 0.3, 0.03
# A peak stands out by this many deviations of the noise, and this share of the fastest movements.
NOISE_DEVIATIONS, LEAST_SHARE = 6, 0.06
# Slower than this share of its peak, a sensor counts as at rest where the samples end.
AT_REST = 0.1


class Movement:
    """One utterance's smoothed positions, their speed, and the noise in that speed."""

    def __init__(self, signal: Signal, smoothing_ms: float) -> None:
        from scipy.ndimage import gaussian_filter1d

        self.signal, samples = signal, signal.samples.astype(float)
        smooth = partial(
            gaussian_filter1d, sigma=smoothing_ms / 1000 * signal.rate, axis=0, mode="nearest"
        )
        self.positions, self.speed, self.noise = smooth(samples), np.full(len(signal), np.nan), 0.0
        if len(signal) > 3:
            self.speed = np.linalg.norm(np.gradient(self.positions, axis=0), axis=1) * signal.rate
            # Third differences hold next to no movement, and 20 times the variance of white noise.
            rough = np.abs(np.diff(samples, 3, axis=0))
            if len(rough := rough[np.isfinite(rough)]):
                gain = np.linalg.norm(np.gradient(smooth(np.eye(1, 401, 200)[0]))) * signal.rate
                self.noise = float(DEVIATIONS_PER_MAD * np.median(rough) / 20**0.5 * gain)

    def gestures(self, spans: Floats, fast: float) -> Iterator[Row]:
        """For each start and end, the gesture whose plateau lies nearest its middle, or else a
        `reason`. `fast` is the speed of the speaker's fast movements."""
        from scipy.signal import find_peaks

        least = max(NOISE_DEVIATIONS * self.noise, LEAST_SHARE * fast, 1e-9)
        peaks = find_peaks(np.nan_to_num(self.speed), prominence=least)[0]
        for start, end in self.signal.position(spans):
            found = self._nearest(peaks, start, end)
            why = {"reason": found} if isinstance(found, str) else found
            yield NO_GESTURE | why

    def _nearest(self, peaks: Integers, start: float, end: float) -> Row | str:
        rate, speed, middle = self.signal.rate, self.speed, (start + end) / 2
        if (
            start < -1
            or end > len(speed) + 1
            or np.isnan(speed[max(int(start), 0) : int(end) + 1]).any()
        ):
            return "samples are missing"
        reach, slack = PEAK_REACH * rate, PLATEAU_REACH * rate
        first, stop = peaks.searchsorted([start - reach, end + reach])
        plateaus = []
        for place in range(first, stop - 1):
            closing, opening = peaks[place : place + 2].tolist()
            if closing < end + slack and opening > start - slack:
                low = closing + int(np.nan_to_num(speed[closing:opening]).argmin())
                target, release = self._crossing(closing, low), self._crossing(opening, low)
                if target < end + slack and release > start - slack:
                    plateaus.append(
                        (max(target - middle, middle - release), place, low, target, release)
                    )
        if not plateaus:
            return "no closing and opening movement enclose the label"
        _, place, low, target, release = min(plateaus)
        closing, opening = peaks[place : place + 2].tolist()
        earliest = max(peaks[place - 1] if place else 0, closing - round(reach))
        latest = min(
            peaks[place + 2] if place + 2 < len(peaks) else len(speed) - 1, opening + round(reach)
        )
        before = earliest + int(np.nanargmin(speed[earliest : closing + 1]))
        after = opening + int(np.nanargmin(speed[opening : latest + 1]))
        for rest, peak in ((before, closing), (after, opening)):
            known = 0 < rest < len(speed) - 1 and np.isfinite(speed[rest - 1 : rest + 2]).all()
            if not known and speed[rest] > AT_REST * speed[peak]:
                return "the samples end during the movement"
        if np.isnan(speed[before : after + 1]).any():
            return "samples are missing"
        # On a flat plateau noise would place the minimum, so the middle of the stillest part does.
        still = closing + np.flatnonzero(speed[closing:opening] <= speed[low] + 2 * self.noise)
        constriction, onset = float(np.median(still)), self._crossing(closing, before)
        places = [
            onset,
            closing,
            target,
            constriction,
            release,
            opening,
            self._crossing(opening, after),
        ]
        way = self.positions[round(constriction)] - self.positions[round(onset)]
        displacement = float(np.linalg.norm(way))
        stiffness = speed[closing] / displacement if displacement else None
        times = (round(self.signal.start + place / rate, 6) for place in places)
        figures = speed[closing], speed[opening], displacement, stiffness
        return dict(zip([*LANDMARKS, *FIGURES], [*times, *figures], strict=True))

    def _crossing(self, peak: int, low: int) -> float:
        """Where the speed, going from a peak to a minimum, first passes the threshold."""
        step = 1 if low > peak else -1
        way = self.speed[np.arange(peak, low + step, step)]
        level = way[-1] + THRESHOLD * (way[0] - way[-1])
        if not (passed := int(np.argmax(way <= level))):
            return low
        above, below = way[passed - 1 : passed + 1]
        return peak + step * (passed - 1 + (above - level) / (above - below))

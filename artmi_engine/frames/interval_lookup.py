"""Finding the labelled interval at any time of any recording."""

import numpy as np

from artmi_engine.arrays import Floats, Integers
from artmi_engine.frames.timeline import Timeline


class IntervalLookup:
    def __init__(self, timeline: Timeline) -> None:
        # Recordings lie `_stride` seconds apart on one increasing time axis.
        extent = max(
            np.abs(times).max(initial=0) for times in (timeline.interval_span, timeline.time)
        )
        self._stride = 4 * float(extent) + 10
        self._starts, ends = timeline.interval_span + self._stride * timeline.interval_utterance
        self._ends = np.append(ends, -np.inf)

    def locate(self, recordings: Integers, times: Floats) -> Integers:
        """Return the interval at each of `times`, in seconds of its recording, or -1 for none."""
        times = recordings * self._stride + times
        intervals = self._starts.searchsorted(times, "right") - 1
        return np.where(times < self._ends[intervals], intervals, -1)

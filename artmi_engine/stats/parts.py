"""The frames of one side of a split, as stretches, segments and reference tokens."""

import numpy as np

from artmi_engine.arrays import Integers, run_starts
from artmi_engine.frames.timeline import Timeline
from artmi_engine.methods.predictions import Prediction, Transcript
from artmi_engine.stats.decoding import Decoded

# Alignment takes the square of a stretch's tokens, so long ones are cut at a segment's start.
LONGEST_STRETCH = 6000


class Part:
    def __init__(self, timeline: Timeline, rows: Integers, groups: Integers) -> None:
        self._timeline, self.rows = timeline, rows
        self.groups = np.unique(groups, return_inverse=True)[1]
        self._intervals = timeline.interval[rows]
        place = np.arange(len(rows))
        breaks = [rows - place, timeline.utterance[rows], self.groups]
        first = run_starts(*breaks)
        self.starts = np.union1d(first, run_starts(self._intervals))
        since = self.starts - first[np.searchsorted(first, self.starts, side="right") - 1]
        self._first = np.union1d(first, self.starts[run_starts(since // LONGEST_STRETCH)])
        self.stretches = np.searchsorted(self._first, place, side="right") - 1

    @property
    def tokens(self) -> Integers:
        return np.unique(self._intervals[self.starts])

    def labels(self, class_of_token: Integers) -> Integers:
        return class_of_token[self._intervals]

    def references(self, class_of_token: Integers) -> list[Integers]:
        """For each stretch a token per interval, even one too short to hold a frame."""
        spans = [
            class_of_token[ids.min() : ids.max() + 1]
            for ids in np.split(self._intervals, self._first[1:])
        ]
        return [span[span >= 0] for span in spans]

    def utterance_names(self) -> list[str]:
        used = np.unique(self._timeline.utterance[self.rows]).tolist()
        return [self._timeline.takes[index].utterance.name for index in used]


class Judge:
    """Sets decoded classes beside a part's right ones, for one factor."""

    def __init__(self, part: Part, classes: list[str], class_of_token: Integers) -> None:
        self.part, self._classes = part, classes
        self.labels = part.labels(class_of_token)
        self.references = part.references(class_of_token)

    def prediction(self, decoded: Decoded) -> Prediction:
        firsts = run_starts(self.part.stretches)
        groups = self.part.groups[firsts].tolist()
        tokens = np.split(decoded.frames[decoded.starts], decoded.starts.searchsorted(firsts[1:]))
        return Prediction(
            self._classes,
            self.labels,
            decoded.frames,
            self.part.groups,
            list(map(Transcript, groups, self.references, tokens, strict=True)),
        )

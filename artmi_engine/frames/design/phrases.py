"""A speaker's recordings as phrases: each whole, or split where one prompt follows another."""

import itertools
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from artmi_engine.arrays import Floats, Integers, Mask, freeze, numbered
from artmi_engine.frames.design.texts import spelt
from artmi_engine.frames.timeline import Timeline

# A longer phrase is examined in stretches of about `STRETCH_SECONDS`.
MAX_STRETCH_SECONDS, STRETCH_SECONDS = 8.0, 3.0


@dataclass(frozen=True, eq=False)
class Phrases:
    """Phrases are numbered in the order of their frames. A token is an interval but no pause."""

    tokens: Integers
    """The interval of each token."""
    labels: Integers
    """The label of each token."""

    recording: Integers
    """The recording of each phrase."""
    start: Floats
    """The start of each phrase, in seconds of its recording; -inf for a recording's first."""
    spellings: tuple[str, ...]
    """The labels of each phrase, as one character a token."""
    identity: Integers
    """A number for each phrase, which copies of a recording share."""

    order: Integers
    """The phrases in the order of recording."""

    of_interval: Integers
    of_token: Integers
    first_row: Integers
    first_token: Integers
    """These two have a further entry for the end of the last phrase."""

    def __post_init__(self) -> None:
        freeze(vars(self).values())

    def __len__(self) -> int:
        return len(self.recording)

    @property
    def is_split(self) -> bool:
        return bool(len(self) > self.recording[-1] + 1)

    @property
    def ranks(self) -> Integers:
        """Each phrase's position in `order`."""
        return np.argsort(self.order)


def find_tokens(timeline: Timeline, pauses: Collection[str]) -> Integers:
    """Return the indices of the intervals whose labels are not in `pauses`."""
    is_speech = np.array([*(name not in pauses for name in timeline.label_names), False])
    return np.flatnonzero(is_speech[timeline.interval_label])


def measure_pauses(timeline: Timeline, tokens: Integers) -> Floats:
    """Return the silence before each token in seconds; 0 for the first of a recording."""
    (starts, ends), recordings = (
        timeline.interval_span[:, tokens],
        timeline.interval_utterance[tokens],
    )
    pause_seconds = np.zeros(len(tokens))
    pause_seconds[1:] = np.where(recordings[1:] == recordings[:-1], starts[1:] - ends[:-1], 0)
    return pause_seconds


def split_phrases(
    timeline: Timeline, tokens: Integers, recording_ranks: Integers, breaks: Mask | None = None
) -> Phrases:
    """Return a phrase for each recording, and a further one at each of `breaks`.

    `breaks` says for each token whether it starts a phrase.
    """
    interval_recording, (starts, ends) = timeline.interval_utterance, timeline.interval_span
    before, after = tokens[:-1], tokens[1:]
    is_break = interval_recording[before] == interval_recording[after]
    is_break &= False if breaks is None else breaks[1:]
    before, after = before[is_break], after[is_break]
    boundaries = np.minimum((starts[after] + ends[before]) / 2, starts[after])
    return _split_at_times(timeline, tokens, recording_ranks, interval_recording[after], boundaries)


def subdivide_phrases(timeline: Timeline, phrases: Phrases, recording_ranks: Integers) -> Phrases:
    """Return `phrases` with each long one divided into stretches of a few seconds."""
    recordings, boundaries = list[int](), list[float]()
    rows = itertools.pairwise(phrases.first_row.tolist())
    for recording, start, (first, stop) in zip(
        phrases.recording.tolist(), phrases.start.tolist(), rows, strict=True
    ):
        times = [start] if start > -np.inf else []
        duration = timeline.time[stop - 1] - timeline.time[first] if stop > first else 0
        if duration > MAX_STRETCH_SECONDS:
            count = round(duration / STRETCH_SECONDS)
            times += (timeline.time[first] + duration * np.arange(1, count) / count).tolist()
        recordings += [recording] * len(times)
        boundaries += times
    if len(timeline.takes) + len(boundaries) == len(phrases):
        return phrases
    return _split_at_times(
        timeline, phrases.tokens, recording_ranks, np.array(recordings), np.array(boundaries)
    )


def _split_at_times(
    timeline: Timeline,
    tokens: Integers,
    recording_ranks: Integers,
    recordings: Integers,
    boundaries: Floats,
) -> Phrases:
    """Return phrases that begin with each recording, and at `boundaries` in their `recordings`."""
    interval_recording, starts = timeline.interval_utterance, timeline.interval_span[0]
    recording_count = len(timeline.takes)
    recording = np.append(np.arange(recording_count), recordings)
    start = np.append(np.full(recording_count, -np.inf), boundaries)
    order = np.lexsort((start, recording))
    recording, start = recording[order], start[order]

    # Recordings lie `stride` seconds apart on one increasing time axis.
    times = (timeline.interval_span, timeline.time)
    stride = 2 * max(np.abs(values).max(initial=0) for values in times) + 2
    edges = recording * stride + np.maximum(start, -stride / 2)
    of_interval = edges.searchsorted(interval_recording * stride + starts, "right") - 1
    first_row = (timeline.utterance * stride + timeline.time).searchsorted(np.append(edges, np.inf))
    first_token = of_interval[tokens].searchsorted(np.arange(len(recording) + 1))
    labels = timeline.interval_label[tokens]
    spelling = spelt(labels)
    index_in_recording = np.arange(len(recording)) - recording.searchsorted(recording)
    return Phrases(
        tokens=tokens,
        labels=labels,
        recording=recording,
        start=start,
        spellings=tuple(spelling[a:b] for a, b in itertools.pairwise(first_token.tolist())),
        identity=numbered(timeline.recordings()[recording], index_in_recording),
        order=np.argsort(recording_ranks[recording], stable=True),
        of_interval=of_interval,
        of_token=of_interval[tokens],
        first_row=first_row,
        first_token=first_token,
    )

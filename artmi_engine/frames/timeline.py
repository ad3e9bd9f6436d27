"""A speaker's frames in order: each one's time, utterance, interval and label."""

import copy
from collections.abc import Collection, Sequence

import numpy as np

from artmi_engine.arrays import Floats, Integers, Mask, freeze, run_starts
from artmi_engine.data.phonology.spelling import clean_label
from artmi_engine.data.tier import NO_INTERVAL, OVERLAPPING, Tier
from artmi_engine.frames.extraction import pieces
from artmi_engine.frames.streams import Source
from artmi_engine.frames.take import Take


class Timeline:
    """Its arrays have a value for each frame, or with `interval_`, for each labelled interval."""

    def __init__(self, takes: Sequence[Take], tiers: Sequence[Tier | None]) -> None:
        self.takes = tuple(takes)
        self.time: Floats = np.concatenate([take.times for take in takes])
        self.utterance: Integers = np.repeat(
            np.arange(len(takes), dtype="i4"), [len(t.times) for t in takes]
        )
        self.interval, labels = _intervals(takes, tiers)
        self.interval_utterance: Integers = np.repeat(
            np.arange(len(takes)), [len(tier or ()) for tier in tiers]
        )
        self.interval_span: Floats = np.hstack(
            [np.empty((2, 0)), *map(_spans, filter(None, tiers))]
        )
        self.label_names = sorted(set(labels) - {""})
        number = {name: index for index, name in enumerate(self.label_names)}
        self.interval_label: Integers = np.array([number.get(x, NO_INTERVAL) for x in labels], int)
        label_of = np.append(self.interval_label, [OVERLAPPING, NO_INTERVAL]).astype("i4")
        self.label = label_of[self.interval]
        freeze(vars(self).values())

    def with_takes(self, takes: Sequence[Take]) -> Timeline:
        """Return a copy with the same frames and other signals."""
        other = copy.copy(self)
        other.takes = tuple(takes)
        return other

    def recordings(self) -> Integers:
        """A number per utterance, shared by copies: one must not train a model for the other."""
        numbers: dict[object, int] = {}
        return np.array([numbers.setdefault(t.fingerprint or t, len(numbers)) for t in self.takes])

    def positions(self, source: Source) -> Floats:
        """(frames, axes): the samples nearest each frame's time; NaN where there are none."""
        found, first = np.full((len(self.time), len(source.channels())), np.nan, np.float32), 0
        for take in self.takes:
            own, first = found[first : first + len(take.times)], first + len(take.times)
            if track := take.utterance.ema:
                for frames, samples in pieces(track, take.times):
                    if signal := source.signal(track.cut(*samples)):
                        own[frames] = signal.excerpts(take.times[frames], 1)[..., 0]
        return found

    def by_take(self, intervals: Integers) -> list[tuple[int, Integers]]:
        """Each take that has any of these rising intervals, and their places among them."""
        owners = self.interval_utterance[intervals]
        places = np.split(np.arange(len(owners)), run_starts(owners)[1:])
        return [(int(owners[own[0]]), own) for own in places]

    def label_counts(self) -> dict[str, int]:
        counts = np.bincount(self.interval_label[self.interval_label >= 0]).tolist()
        return dict(zip(self.label_names, counts, strict=True))

    def of_frames(self, of_intervals: Mask) -> Mask:
        return np.append(of_intervals, [False, False])[self.interval]

    def labelled(self, labels: Collection[str]) -> Mask:
        return np.isin(self.label, [i for i, name in enumerate(self.label_names) if name in labels])


def _spans(tier: Tier) -> Floats:
    return np.array([tier.starts, tier.ends])[:, np.argsort(tier.starts, stable=True)]


def _intervals(takes: Sequence[Take], tiers: Sequence[Tier | None]) -> tuple[Integers, list[str]]:
    """Each row's interval (or a negative marker), and the labels of all intervals in time order."""
    rows, labels = [], list[str]()
    for take, tier in zip(takes, tiers, strict=True):
        if tier:
            order = np.argsort(tier.starts, stable=True)
            # The two markers are negative, so as indices they find themselves at the end.
            numbers = np.append(len(labels) + np.argsort(order), [OVERLAPPING, NO_INTERVAL])
            rows.append(numbers[tier.locate(take.times)])
            labels += [tier.labels[index] for index in order.tolist()]
        else:
            rows.append(np.full(len(take.times), NO_INTERVAL))
    cleaned = {label: clean_label(label) for label in set(labels)}
    return np.concatenate(rows, dtype="i4"), [cleaned[label] for label in labels]

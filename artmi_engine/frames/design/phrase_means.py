"""The mean position of each channel in each phrase."""

from typing import NamedTuple

import numpy as np

from artmi_engine.arrays import Floats, Integers, Mask, numbered
from artmi_engine.frames.design.phrases import Phrases
from artmi_engine.frames.timeline import Timeline

MAX_FRAMES_PER_PHRASE = 60


class PhraseMeans(NamedTuple):
    """Arrays of (phrases, channels) in the tracks' unit; NaN where a phrase has no sample."""

    means: Floats
    variances: Floats

    residuals: Floats
    """The means of the samples, after subtracting the mean of each sample's label."""


def list_channels(timeline: Timeline) -> list[str]:
    """Return the channels of all tracks, in the order of the columns of `PhraseMeans`."""
    tracks = (recording.utterance.ema for recording in timeline.takes)
    layouts = dict.fromkeys(tuple(track.channels) for track in tracks if track)
    return list(dict.fromkeys(name for layout in layouts for name in layout))


def compute_phrase_means(timeline: Timeline, phrases: Phrases, frame_mask: Mask) -> PhraseMeans:
    """Return the statistics of an evenly thinned sample of the frames in `frame_mask`."""
    channels = {name: column for column, name in enumerate(list_channels(timeline))}
    rows = np.flatnonzero(frame_mask)
    rows = rows[:: 1 + len(rows) // (MAX_FRAMES_PER_PHRASE * len(phrases))]
    edges = rows.searchsorted(timeline.utterance.searchsorted(np.arange(len(timeline.takes) + 1)))
    samples = np.full((len(rows), len(channels)), np.nan, np.float32)
    for recording, first, stop in zip(timeline.takes, edges, edges[1:], strict=False):
        if track := recording.utterance.ema:
            indices = ((timeline.time[rows[first:stop]] - track.start) * track.rate).astype(np.intp)
            columns = [channels[name] for name in track.channels]
            samples[first:stop, columns] = track.samples.take(indices, 0, mode="clip")
    row_phrases = phrases.first_row.searchsorted(rows, "right") - 1
    # All pauses share one label, however they are spelt.
    is_token = np.isin(timeline.interval[rows], phrases.tokens)
    row_labels = numbered(np.where(is_token, timeline.label[rows], -1))
    means, variances, residuals = np.full((3, len(phrases), len(channels)), np.nan)
    for column, values in enumerate(samples.T):
        is_finite = np.isfinite(values)
        values = values[is_finite].astype(np.float64)
        phrase_ids, labels = row_phrases[is_finite], row_labels[is_finite]
        means[:, column] = compute_group_means(phrase_ids, values, len(phrases))
        squares = (values - means[phrase_ids, column]) ** 2
        variances[:, column] = compute_group_means(phrase_ids, squares, len(phrases))
        deviations = values - compute_group_means(labels, values)[labels]
        residuals[:, column] = compute_group_means(phrase_ids, deviations, len(phrases))
    is_unplugged = (means == 0) & (variances == 0)
    means[is_unplugged] = residuals[is_unplugged] = np.nan
    return PhraseMeans(means, variances, residuals)


def compute_group_means(groups: Integers, values: Floats, group_count: int = 0) -> Floats:
    """Return the mean of `values` for each group from 0; NaN for an empty one."""
    sizes = np.bincount(groups, minlength=group_count)
    return np.bincount(groups, values, group_count) / np.where(sizes, sizes, np.nan)

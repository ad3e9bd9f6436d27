"""The groups that are held out whole: texts, takes, or blocks of a few long recordings."""

from typing import Literal

import numpy as np

from artmi_engine.arrays import Integers, distinct_by, numbered, run_starts
from artmi_engine.errors import TooLittleData, counted

HoldOut = Literal["text", "utterance"]

LEAST_GROUPS, LEAST_TEXTS = 10, 4
# A label can be learnt, and then judged, if this many groups hold it.
LEAST_GROUPS_OF_A_LABEL = 3
# Cutting needs enough to cut: label segments in all, and frames if there are real groups.
LEAST_SEGMENTS = 100
LEAST_FRAMES_TO_CUT = 2000
BLOCK_FRAMES = 500
BLOCK_SEGMENTS = 10


def groups_of_label(labels: Integers, groups: Integers) -> Integers:
    """For each row, in how many groups its label occurs."""
    starts = run_starts(labels, groups)
    return distinct_by(labels[starts], groups[starts])[labels]


def labels_recur(labels: Integers, groups: Integers) -> bool:
    """Whether models can learn most rows' labels without their own group."""
    enough = len(np.unique(groups[run_starts(groups)])) >= LEAST_TEXTS
    learnable = groups_of_label(labels, groups) >= LEAST_GROUPS_OF_A_LABEL
    return enough and bool(learnable.mean() >= 0.5)


def linked(one: Integers, other: Integers) -> Integers:
    """A number for each row, shared by rows that have either number in common."""
    if len(np.unique(other)) == len(other):
        return numbered(one)
    one, other = numbered(one), numbered(other) + len(one)
    return numbered(find_components(one, other, 2 * len(one))[one])


def find_components(first: Integers, second: Integers, node_count: int) -> Integers:
    """Return each node's connected component, under the edges from `first` to `second`."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(first), bool), (first, second)), shape=(node_count, node_count))
    return connected_components(graph, directed=False)[1].astype(np.intp)


def holdout_groups(labels: Integers, groups: Integers | None) -> Integers:
    """Numbers from 0: the groups as they are if there are enough, or else contiguous blocks."""
    if groups is None:
        return _blocks(labels, np.zeros(len(labels), np.intp), "rows that are not sorted by label")
    groups = numbered(groups)
    count = int(groups.max()) + 1
    # Holding out a recording that is most of the data would leave little to learn from.
    largest = groups == np.bincount(groups).argmax()
    dominant = largest.mean() > 0.5 and len(run_starts(labels[largest])) >= LEAST_SEGMENTS
    if count >= LEAST_GROUPS and not (dominant and len(labels) >= LEAST_FRAMES_TO_CUT):
        return groups
    if len(labels) < LEAST_FRAMES_TO_CUT:
        raise TooLittleData(
            f"too little data for an estimate: {counted(len(labels), 'frame')} in "
            f"{counted(count, 'utterance')}; it takes {LEAST_GROUPS} utterances, or "
            f"{LEAST_FRAMES_TO_CUT:,} frames in longer ones"
        )
    return _blocks(labels, groups, "more recordings")


def _blocks(labels: Integers, groups: Integers, remedy: str) -> Integers:
    # Cuts fall between segments: the halves of one phone are nearly copies of each other.
    order = np.argsort(groups, kind="stable")
    starts = run_starts(labels[order], groups[order])
    if len(starts) < LEAST_SEGMENTS:
        raise TooLittleData(
            f"too little data for an estimate: {counted(len(starts), 'label segment')}; it takes "
            f"{LEAST_SEGMENTS}, or {LEAST_GROUPS} utterances, so give {remedy}"
        )
    count = min(max(len(labels) // BLOCK_FRAMES, 2 * LEAST_GROUPS), len(starts) // BLOCK_SEGMENTS)
    cuts = starts[np.linspace(0, len(starts), count, endpoint=False).astype(np.intp)]
    blocks = np.empty(len(labels), np.intp)
    blocks[order] = np.searchsorted(cuts, np.arange(len(labels)), side="right") - 1
    return blocks

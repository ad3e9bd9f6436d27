"""From a class or a cluster for each frame to the tiers of each utterance."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from artmi_engine.arrays import Integers, run_starts
from artmi_engine.data.tier import Tier
from artmi_engine.frames.timeline import Timeline
from artmi_engine.methods.predictions import neighbours
from artmi_engine.results.textgrid import Segmentation
from artmi_engine.stats.decoding import Decoded

# Each frame takes the commonest cluster within this reach, or noise would cut slivers.
SMOOTHING_REACH_MS = 12
TIME_DECIMALS = 6


class Labelling(NamedTuple):
    """Segments that cover some rows."""

    tier: str

    starts: Integers
    """Each one's first place among the rows."""

    labels: Sequence[str]


def stretches_of(timeline: Timeline, rows: Integers) -> Integers:
    """A number for each run of rows that follow on each other in one utterance."""
    firsts = run_starts(rows - np.arange(len(rows)), timeline.utterance[rows])
    return np.arange(len(firsts)).repeat(np.diff(firsts, append=len(rows)))


def smoothed(codes: Integers, stretches: Integers, hop_ms: float) -> Decoded:
    """Clusters as segments."""
    reach = int(SMOOTHING_REACH_MS // hop_ms)
    # The frame itself comes first, so that it keeps its cluster in a tie.
    around = codes[neighbours(stretches, sorted(range(-reach, reach + 1), key=abs))]
    votes = sum(around == column[:, None] for column in around.T)
    codes = around[np.arange(len(codes)), np.argmax(votes, axis=1)]
    return Decoded(codes, run_starts(codes, stretches))


def cluster_names(decoded: Decoded) -> list[str]:
    return [f"c{code + 1}" for code in decoded.frames[decoded.starts].tolist()]


def segmentations(
    timeline: Timeline, rows: Integers, labellings: Sequence[Labelling], hop_ms: float
) -> list[Segmentation]:
    """For each utterance among the rows, a tier for each labelling."""
    firsts, stretches = run_starts(timeline.utterance[rows]), stretches_of(timeline, rows)
    takes = [timeline.takes[index] for index in timeline.utterance[rows[firsts]].tolist()]
    tiers: list[list[Tier]] = [[] for _ in takes]
    for name, first, labels in labellings:
        last = np.append(first[1:], len(rows)) - 1
        edges = timeline.time[rows[[first, last]]] + np.array([[-1], [1]]) * hop_ms / 2000
        joined = stretches[first[1:]] == stretches[last[:-1]]
        edges[1, :-1][joined] = edges[0, 1:][joined]
        cuts = [*first.searchsorted(firsts).tolist(), len(first)]
        for take, own, part in zip(
            takes, tiers, map(slice, cuts, cuts[1:], strict=False), strict=True
        ):
            starts, ends = np.clip(edges[:, part].round(TIME_DECIMALS), *take.span)
            own.append(Tier.of_columns(name, starts, ends, labels[part]))
    return [
        Segmentation(take.utterance.speaker, take.utterance.name, take.span, own)
        for take, own in zip(takes, tiers, strict=True)
    ]

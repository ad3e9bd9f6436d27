"""The cheapest alignment of recognised tokens with the reference, by HTK's rules."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from artmi_engine import Integers, Transcript

GAP = -1
BATCH_CELLS = 1 << 20


class Costs(NamedTuple):
    substitution: int = 10
    insertion: int = 7
    deletion: int = 7


def align(transcripts: Sequence[Transcript], costs: Costs) -> Integers:
    """(pairs, 3): group, reference and recognised class, with GAP for a missing side."""
    pairs = [
        pair
        for batch in _batches(transcripts)
        for transcript, table in zip(batch, _cheapest(batch, costs), strict=True)
        for pair in _trace_back(transcript, table, costs)
    ]
    return np.array(pairs, np.intp).reshape(-1, 3)


def _batches(transcripts: Sequence[Transcript]) -> Iterator[list[Transcript]]:
    def size(transcript: Transcript) -> int:
        return 1 + max(len(transcript.reference), len(transcript.predicted))

    waiting = sorted(transcripts, key=size, reverse=True)
    while waiting:
        count = max(1, BATCH_CELLS // size(waiting[0]) ** 2)
        yield waiting[:count]
        waiting = waiting[count:]


def _padded(rows: Sequence[Integers]) -> Integers:
    table = np.zeros((len(rows), max(map(len, rows))), np.intp)
    for line, row in zip(table, rows, strict=True):
        line[: len(row)] = row
    return table


def _cheapest(batch: Sequence[Transcript], costs: Costs) -> Integers:
    """For each transcript, the least cost of aligning each pair of beginnings."""
    said, heard = _padded([t.reference for t in batch]), _padded([t.predicted for t in batch])
    inserting = costs.insertion * np.arange(heard.shape[1] + 1, dtype=np.int32)
    table = np.empty((len(batch), said.shape[1] + 1, len(inserting)), np.int32)
    table[:, 0] = inserting
    for i in range(said.shape[1]):
        row = table[:, i] + costs.deletion
        paired = table[:, i, :-1] + costs.substitution * (heard != said[:, i, None])
        row[:, 1:] = np.minimum(row[:, 1:], paired)
        # Insertions run along the row: a running minimum, once their cost is taken out.
        table[:, i + 1] = np.minimum.accumulate(row - inserting, axis=1) + inserting
    return table


def _trace_back(
    transcript: Transcript, table: Integers, costs: Costs
) -> Iterator[tuple[int, int, int]]:
    group, said, heard = (
        transcript.group,
        transcript.reference.tolist(),
        transcript.predicted.tolist(),
    )
    i, j, cost = len(said), len(heard), table.item
    # In a tie HTK takes a match or substitution, then a deletion, then an insertion.
    while i or j:
        if (
            i
            and j
            and cost(i, j)
            == cost(i - 1, j - 1) + costs.substitution * (said[i - 1] != heard[j - 1])
        ):
            i, j = i - 1, j - 1
            yield group, said[i], heard[j]
        elif i and cost(i, j) == cost(i - 1, j) + costs.deletion:
            i -= 1
            yield group, said[i], GAP
        else:
            j -= 1
            yield group, GAP, heard[j]

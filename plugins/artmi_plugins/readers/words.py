"""Words and pauses in a list of labels."""

import re
from collections.abc import Sequence

import numpy as np

from artmi_engine import Floats, Tier

# Enough to see where a word ends. What an analysis takes for a pause is the engine's matter.
SILENT = re.compile(r"|[<\[{]?(?:sil\w*|ssil|sp|pau|h?#|&?p:|_)[>\]}]?", re.IGNORECASE)
ALIGN_IT = (
    "a transcript without times cannot label frames, so align it first with the Montreal Forced "
    "Aligner or WebMAUS"
)


def collapse_reversed_pauses(
    starts: Floats, ends: Floats, labels: Sequence[str]
) -> tuple[Floats, list[str]]:
    """Return `ends` with no length for each labelled pause that ends before it starts, and a note.

    Aligners write such a pause where there is no room for it. A reversed phone stays an error.
    """
    reversed_rows = np.flatnonzero(ends < starts).tolist()
    if not (
        rows := [row for row in reversed_rows if labels[row] and SILENT.fullmatch(labels[row])]
    ):
        return ends, []
    ends = ends.copy()
    ends[rows] = starts[rows]
    return ends, ["a pause that ends before it starts was left out"]


def word_tier(
    name: str, starts: Floats, ends: Floats, phones: Sequence[str], words: Sequence[str]
) -> Tier:
    """A word stands on its first phone or on each, and lasts until the next word or pause."""
    spans: list[tuple[float, float, str]] = []
    is_open, previous = False, ""
    for start, end, phone, word in zip(starts.tolist(), ends.tolist(), phones, words, strict=True):
        if word and word != previous:
            spans.append((start, end, word))
            is_open = True
        elif is_open := is_open and bool(word or not SILENT.fullmatch(phone)):
            spans[-1] = (spans[-1][0], end, spans[-1][2])
        previous = word
    return Tier(name, spans)

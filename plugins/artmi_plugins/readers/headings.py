"""What the headings of a track table mean."""

import re
from collections.abc import Sequence

import numpy as np

from artmi_engine import Signal, sensor_columns

TIME = re.compile(
    r"(?:(?:t|(?:(?:audio|wav|elapsed|sample|frame)[ _.]?)?time(?:s|[ _.]?stamps?)?)"
    r"[-, _./(\[]*+(?:in[ _.])?|(?=m?sec|millisec))"
    r"(?:(?P<prefix>m|milli|[uµμ]|micro|n|nano)?(?:s|secs?|seconds?))? ?[)\]._]?",
    re.IGNORECASE,
)
TICKS_PER_SECOND = {"": 1, "m": 1000, "milli": 1000, "n": 10**9, "nano": 10**9}
# What pandas, R and MATLAB call unnamed columns.
PLACEHOLDER = re.compile(r"(?:V|X|Var|col|column)?[ _]?\d+", re.IGNORECASE)
AXIS = re.compile(r"[xyz]", re.IGNORECASE)
FRAME = "frame number"


def get_ticks_per_second(heading: str) -> int | None:
    """Return None unless `heading` is that of a time column."""
    match = TIME.fullmatch(heading)
    return match and TICKS_PER_SECOND.get((match["prefix"] or "").casefold(), 1_000_000)


def find_required_columns(headings: Sequence[str]) -> set[int]:
    """Return the columns of positions and times; none if `headings` are not a track's."""
    if len(headings) < 2:
        return set()
    track = Signal(np.ones((1, len(headings))), 1, headings)
    sensors = (sensor_columns(track) | sensor_columns(track, references=True)).values()
    positions = {column for columns in sensors for column in columns.values()}
    axes = {i for i, heading in enumerate(headings) if AXIS.fullmatch(heading)}
    # A table of many utterances, as artmi exports one, is no track.
    if not (positions or len(axes) > 1) or {"speaker", "utterance"} <= set(headings):
        return set()
    return positions | axes | {i for i, heading in enumerate(headings) if TIME.fullmatch(heading)}

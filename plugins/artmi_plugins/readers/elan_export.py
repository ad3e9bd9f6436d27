"""ELAN's tab-delimited export with a column for each tier."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from artmi_engine import Floats, Tier

# The part before the dash follows the language of ELAN's interface. The time format does not.
TIME_HEADING = re.compile(
    r"(?P<role>.+?) - (?P<format>hh:mm:ss\.ms|ss\.msec|msec|(?:hh:mm:ss:ff\W*)?(?:pal|ntsc)\S*)",
    re.IGNORECASE,
)
FRAME_FORMAT = re.compile(r".*(?:pal|ntsc).*", re.IGNORECASE)
ENGLISH_ROLES = ("Begin Time", "End Time", "Duration")
DURATION = re.compile(r"dur|duu|dauer|längd|длит|持续|时长|時間長|長さ", re.IGNORECASE)
MAX_GAP_SECONDS = 0.002


def translate_headings(headings: Sequence[str]) -> list[str]:
    """Give ELAN's time columns their English headings. They come as begin, end and duration."""
    matches = [TIME_HEADING.fullmatch(heading) for heading in headings]
    roles = list(dict.fromkeys(match["role"] for match in matches if match))
    english = dict(zip(roles, ENGLISH_ROLES, strict=False))
    english |= {role: "Duration" for role in roles if DURATION.match(role)}
    english |= {role: known for role in roles for known in ENGLISH_ROLES if role.title() == known}
    translated = list(headings)
    for column, match in enumerate(matches):
        if match:
            is_usable = match["role"] in english and not FRAME_FORMAT.fullmatch(match["format"])
            translated[column] = (
                f"{english[match['role']]} - {match['format']}" if is_usable else ""
            )
    return translated


def merge_repeated_cells(
    columns: Mapping[str, Sequence[str]], starts: Floats, ends: Floats
) -> list[Tier]:
    """Return a tier for each of `columns`, of which the likeliest for phones comes first.

    ELAN repeats an annotation in the row of each annotation that it spans. So in any tier but the
    finest, equal cells of adjacent rows are one annotation.
    """
    order = np.lexsort((-ends, starts)).tolist()

    def count_runs(name: str) -> int:
        cells = [columns[name][row] for row in order if columns[name][row].strip()]
        return sum(cell != previous for previous, cell in zip(["", *cells], cells, strict=False))

    finest = max(columns, key=count_runs)
    is_subdivided = [bool(cell.strip()) for cell in columns[finest]]
    tiers = []
    for name, cells in columns.items():
        intervals: list[tuple[float, float, str]] = []
        previous_row = 0
        for row in (row for row in order if cells[row].strip()):
            start, end, label = float(starts[row]), float(ends[row]), cells[row]
            if intervals and name != finest and intervals[-1][2] == label:
                last_start, last_end, _ = intervals[-1]
                # A row without the finest tier is the annotation's own, with its true times.
                is_repeat = is_subdivided[row] and is_subdivided[previous_row]
                if start < last_end - MAX_GAP_SECONDS or (
                    is_repeat and start <= last_end + MAX_GAP_SECONDS
                ):
                    intervals[-1] = (last_start, max(end, last_end), label)
                    previous_row = row if end > last_end else previous_row
                    continue
            intervals.append((start, end, label))
            previous_row = row
        points = bool(intervals) and all(start == end for start, end, _ in intervals)
        tiers.append(Tier(name, intervals, points=points))
    return tiers

"""What each column of a table of labels holds: by its header, or as Audacity and ELAN write it."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import replace

from artmi_engine import DelimitedTable
from artmi_plugins.readers import elan_export
from artmi_plugins.readers.headings import find_required_columns
from artmi_plugins.readers.numbers import IS_NUMBER, NUMBER, to_float

CLOCK = r"(\d{1,4}):(\d\d):(\d\d(?:[.,]\d+)?)"
IS_CLOCK = re.compile(CLOCK)
IS_TIME = re.compile(rf"{NUMBER}|{CLOCK}|\d\d(?::\d\d){{3}}")
UNIT = r"(?:[ _.]?time)?[ _.(\[-]*(?:m?s|m?secs?|(?:milli)?seconds|ss\.msec|hh:mm:ss\.ms)?[)\]]?"
MILLISECONDS = re.compile(r"(?<!ss\.)ms|milli")
ROLES = {
    "start": re.compile(rf"(?:phone[ _.]?)?(?:start|begin|onset|[tx]min|t1){UNIT}"),
    "end": re.compile(rf"(?:phone[ _.]?)?(?:end|stop|offset|[tx]max|t2){UNIT}"),
    "duration": re.compile(rf"(?:dur|duration){UNIT}"),
    "tier": re.compile(r"tier(?:[ _]?name)?|level|type"),
    "utterance": re.compile(r"utterance|file|filename|bundle|fichier|datei|archivo|bestand"),
}
TIME_HEADING = re.compile(
    rf"{ROLES['start'].pattern}|{ROLES['end'].pattern}|^.+ - (?:hh:mm:ss\.ms|ss\.msec|msec)",
    re.IGNORECASE,
)
# Every table's head is tested, and `TIME_HEADING` is slow to search for.
TIME_WORDS = ("start", "begin", "onset", "min", "t1", "end", "stop", "offset", "max", "t2", " - ")
# Headings of the column that holds the phones, best first.
LABELS = [
    re.compile(pattern)
    for pattern in (
        r"phones?",
        r"phonemes?|phonetic|phon|phn|phone[ _.]?(?:label|name|symbol)",
        r"labels?|segments?|ipa|x?-?sampa|arpabet|symbol",
        r"text|annotation",
    )
]
ELAN_MEDIA_LINE = "#file:"
MAX_TITLE_LINES = 5
TOP_LINES = re.compile(r"(?:[^\n]*\n?){0,70}")
FREQUENCIES = "\\"  # Audacity starts the row below a label so, if that has a range in Hz.

Rows = Sequence[Sequence[str]]


def find_label_table(text: str) -> DelimitedTable | None:
    """Return the table with its headings as written, or as they would be if it has no header.

    It may lack a column that labels need.
    """
    top = TOP_LINES.match(text)[0]  # type: ignore[index]
    lines = top.split("\n")
    if len(lines) > 2 and not top.endswith("\n"):
        lines = lines[:-1]  # The head of a file ends in mid-line.
    table = _find_by_header(top) or _find_by_columns(lines)
    return table and replace(table, text=text)


def find_columns(headings: Sequence[str], role: str) -> list[int]:
    return [i for i, heading in enumerate(headings) if ROLES[role].fullmatch(heading.casefold())]


def parse_time(cell: str) -> float:
    if ":" in cell and (clock := IS_CLOCK.fullmatch(cell.strip())):
        return round(3600 * int(clock[1]) + 60 * int(clock[2]) + to_float(clock[3]), 9)
    return to_float(cell)


def get_label_rank(heading: str) -> int:
    """Lower for a likelier column of phones; `len(LABELS)` for any other heading."""
    matches = (rank for rank, known in enumerate(LABELS) if known.fullmatch(heading.casefold()))
    return next(matches, len(LABELS))


def _find_by_header(top: str) -> DelimitedTable | None:
    lower_case = top.casefold()
    if not any(word in lower_case for word in TIME_WORDS):
        return None
    if not (table := DelimitedTable.find(top, TIME_HEADING, _is_label_header)):
        return None
    first_row = "".join(top.split("\n")[table.first_line : table.first_line + 1]).split()
    if table.separator == " " and not any(map(IS_TIME.fullmatch, first_row)):
        return None  # It is prose.
    headings = elan_export.translate_headings(table.headings)
    for role in ("start", "end", "duration"):
        for column in find_columns(headings, role):
            if MILLISECONDS.search("".join(table.units[column : column + 1]).casefold()):
                headings[column] = f"{role}_ms"
    return replace(table, headings=headings)


def _is_label_header(headings: Sequence[str]) -> bool:
    """Two of start, end and label will do, so that reading can name the one that is missing."""
    headings = elan_export.translate_headings(headings)
    has_start = bool(find_columns(headings, "start"))
    has_end = bool(find_columns(headings, "end") or find_columns(headings, "duration"))
    has_label = min(map(get_label_rank, headings)) < len(LABELS)
    role_count = has_start + has_end + has_label
    return role_count == 3 or (role_count == 2 and not find_required_columns(headings))


def _find_by_columns(lines: Sequence[str]) -> DelimitedTable | None:
    for separator in "\t;,":
        first = 0
        while first < min(MAX_TITLE_LINES, len(lines)) and _is_title(lines[first], separator):
            first += 1
        if separator not in "".join(lines[first : first + 1]):
            continue
        split = (_split_line(line, separator) for line in lines[first:] if separator in line)
        rows = [row for row in split if any(row)]
        if rows and (
            headings := _infer_audacity_headings(rows, separator) or _infer_elan_headings(rows)
        ):
            return DelimitedTable("", separator, first, headings)
    return None


def _split_line(line: str, separator: str) -> list[str]:
    if line.count('"') % 2:  # SAMPA marks stress with a lone quote.
        return [cell.strip() for cell in line.split(separator)]
    return DelimitedTable.split_cells(line, separator)


def _is_title(line: str, separator: str) -> bool:
    is_text = separator not in line.rstrip(separator) and not IS_NUMBER.match(line.lstrip())
    return is_text or line.lstrip('"').startswith(ELAN_MEDIA_LINE)


def _is_text(cell: str) -> bool:
    is_missing = cell in DelimitedTable.MISSING_TEXT or cell.casefold() in ("nan", "null", "none")
    return not (is_missing or IS_TIME.fullmatch(cell))


def _infer_audacity_headings(rows: Rows, separator: str) -> list[str] | None:
    """Start, end and label, which a track's three columns of numbers must not pass for."""
    labelled = [row for row in rows if row[0] != FREQUENCIES]
    timed = [row for row in labelled if len(row) > 1 and all(map(IS_NUMBER.fullmatch, row[:2]))]
    if not timed or timed[0] is not rows[0] or max(map(len, timed)) not in (3, 4):
        return None
    headings = ["start", "end", "label", "words"][: max(map(len, timed))]
    if any(map(_is_text, rows[0][2:3])) or len(labelled) < len(rows):
        return headings
    labels = [label for row in timed for label in row[2:3]]
    times = [to_float(cell) for row in timed for cell in row[:2]]
    if any(map(_is_text, labels)):
        is_forward = all(start <= end for start, end in zip(times[::2], times[1::2], strict=True))
        return headings if is_forward else None
    is_sorted = times == sorted(times) and times[0] < times[-1] and not rows[0][1].isdecimal()
    are_digits = len(headings) == 3 and all(label.isdecimal() or not label for label in labels)
    return headings if separator == "\t" and is_sorted and are_digits else None


def _infer_elan_headings(rows: Rows) -> list[str] | None:
    """Tier and participant if asked for; begin, end and duration in each chosen format; label."""
    columns = list(itertools.zip_longest(*rows, fillvalue=""))
    types = "".join(map(_classify_column, columns))
    # Each time comes in the same formats, and only the label's own digits may follow them.
    match = re.fullmatch(r"(t[t-]?)?(c?s?m?f?)\2(\2)?([tm-])[t-]{0,2}", types)
    if not (match and match[2].strip("f")) or not (match[4] == "t" or match[1]):
        return None
    start_column = len(match[1] or "")
    end_column = start_column + len(match[2])
    starts, ends = (list(map(parse_time, columns[i])) for i in (start_column, end_column))
    if any(end < start for start, end in zip(starts, ends, strict=True)):
        return None
    if match[4] != "t" and not (match[3] or "c" in types):
        return None
    unit = "_ms" if match[2][0] == "m" else ""
    headings = {0: "tier", start_column: f"start{unit}", end_column: f"end{unit}"}
    headings[match.start(4)] = "label"
    return [headings.get(index, "") for index in range(len(columns))]


def _classify_column(column: Sequence[str]) -> str:
    """Return the initial of clock, seconds, milliseconds, frames or text; `-` if it is empty."""
    if not all(map(IS_TIME.fullmatch, column)):
        return "t" if any(map(_is_text, column)) else "-"
    if all(map(IS_CLOCK.fullmatch, column)):
        return "c"
    if all(map(IS_NUMBER.fullmatch, column)):
        return "m" if all(map(str.isdecimal, column)) else "s"
    return "f"

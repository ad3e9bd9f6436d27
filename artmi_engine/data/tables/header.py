"""Finding a table's header below any title."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from artmi_engine.data.tables.cells import (
    SEPARATORS,
    WHITESPACE,
    clear_row_names,
    count_columns,
    is_unit_row,
    split_cells,
)

MAX_TITLE_LINES, SAMPLE_ROW_COUNT = 60, 5
COMMENT_PREFIX = re.compile(r"^[#%] ?(?=\w)")
YEAR_OR_NUMBER = re.compile(r"[\d .,/-]+|.*\s(?:19|20)\d\d")

HeaderTest = Callable[[Sequence[str]], bool]


class Header(NamedTuple):
    line_index: int
    separator: str
    headings: list[str]
    key_column: int
    units: list[str]
    """The row of units below the headings, if there is one."""


def find_header(text: str, keyword: re.Pattern[str], is_header: HeaderTest | None) -> Header | None:
    """Return the first line with a cell that matches `keyword`, unless that line is a title."""
    line_limit = MAX_TITLE_LINES + SAMPLE_ROW_COUNT
    lines = text.split("\n", line_limit)[:line_limit]
    header = None
    for candidate in _find_candidates(lines, keyword, is_header):
        if header is None or _is_title(header, candidate, lines):
            header = candidate
    return header


def _find_candidates(
    lines: Sequence[str], keyword: re.Pattern[str], is_header: HeaderTest | None
) -> Iterator[Header]:
    for index, line in enumerate(lines[:MAX_TITLE_LINES]):
        if not keyword.search(line):
            continue
        for separator in (separator for separator in SEPARATORS if separator in line):
            header = _parse_header(lines, index, separator, keyword)
            if header and (is_header is None or is_header(header.headings)):
                yield header
                break


def _parse_header(
    lines: Sequence[str], index: int, separator: str, keyword: re.Pattern[str]
) -> Header | None:
    line = COMMENT_PREFIX.sub("", lines[index])
    if not any(map(keyword.fullmatch, split_cells(line, separator))):
        return None
    rows = [split_cells(row, separator) for row in lines[index + 1 : index + 1 + SAMPLE_ROW_COUNT]]
    units = rows.pop(0) if rows and is_unit_row(rows[0]) and rows[0][1:] else []
    rows = [row for row in rows if any(row)]
    headings = clear_row_names(line, separator, rows)
    # Any sentence has words between spaces, so the first row must confirm their number.
    is_prose = separator == WHITESPACE and not (rows and len(rows[0]) == len(headings))
    if count_columns(headings) < 2 or is_prose:
        return None
    key_columns = [column for column, cell in enumerate(headings) if keyword.fullmatch(cell)]
    return Header(index, separator, headings, key_columns[0], units) if key_columns else None


def _is_title(earlier: Header, later: Header, lines: Sequence[str]) -> bool:
    """Return whether `earlier` is a title such as `Participants, 2024`, and `later` the header.

    Otherwise `later` is a data row that holds the keyword, or the header repeated.
    """
    if later.headings == earlier.headings:
        return False
    if later.separator != earlier.separator:
        return later.separator != WHITESPACE and earlier.separator not in lines[later.line_index]
    if any(map(YEAR_OR_NUMBER.fullmatch, earlier.headings)):
        return not any(map(YEAR_OR_NUMBER.fullmatch, later.headings))
    between = lines[earlier.line_index + 1 : later.line_index]
    if any(count_columns(split_cells(line, later.separator)) > 1 for line in between):
        return False
    is_wider = count_columns(later.headings) > count_columns(earlier.headings)
    return is_wider or bool(between) or later.key_column == earlier.key_column

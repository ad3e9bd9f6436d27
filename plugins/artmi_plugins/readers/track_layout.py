"""Where a track table's numbers start, and what the lines above them call its columns."""

import itertools
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from artmi_engine import DelimitedTable
from artmi_plugins.readers.headings import AXIS, FRAME, PLACEHOLDER, TIME, find_required_columns
from artmi_plugins.readers.marker_header import find_marker_table
from artmi_plugins.readers.numbers import IS_NUMBER

MAX_HEADER_LINES = 60
MIN_WIDE_HEADER_COLUMNS = 50
LENGTH_UNIT = re.compile(r"[(\[]?([mcuµμ]?m)[)\]]?", re.IGNORECASE)
EMPTY_LINES = re.compile(r'(?:(?:[ \t,;|"]|nan|na)*+\n)*+', re.IGNORECASE)
MISSING = DelimitedTable.MISSING_NUMBER
split_cells = DelimitedTable.split_cells


class TrackLayout(NamedTuple):
    table: DelimitedTable
    """It starts at the first sample, which may be missing. An empty heading marks a column that
    is not read."""

    has_header: bool
    unit: str | None = None


def find_track_layout(text: str) -> TrackLayout | None:
    if marker_table := find_marker_table(text):
        return _apply_units(*marker_table)
    above: list[tuple[int, str]] = []
    offset = line_index = 0
    while offset < len(text) and len(above) < MAX_HEADER_LINES:
        # There may be any number of missing samples before the first that shows the layout.
        skipped = EMPTY_LINES.match(text, offset)[0]  # type: ignore[index]
        offset, line_index = offset + len(skipped), line_index + skipped.count("\n")
        end = text.find("\n", offset) + 1 or len(text)
        line = text[offset:end].rstrip("\n")
        for separator in DelimitedTable.SEPARATORS:
            row = _split_sample(line, separator)
            if row and (layout := _make_layout(text, above, row, separator)):
                return _include_missing_samples(layout, row, offset, line_index)
        if not any(set(split_cells(line, s)) <= MISSING for s in DelimitedTable.SEPARATORS):
            above.append((line_index, line))
        offset, line_index = end, line_index + 1
    return None


def is_track_head(head: str) -> bool:
    """`head` is the start of a file, which a wide header or missing samples may fill."""
    if find_track_layout(head):
        return True
    lines = head.split("\n")
    for separator in DelimitedTable.SEPARATORS:
        *rows, last_row = (split_cells(line, separator) for line in lines)
        missing = [row for row in rows if row[1:] and set(row) <= MISSING]
        if len(missing) > max(len(rows) / 2, 1):
            return True
        if re.match(rf'scorer[{separator}]DLC|"?Format Version"?[{separator}].*Take Name', head):
            return True
        header = (rows or [last_row])[0]
        if separator != " " and any(map(TIME.fullmatch, header)):
            is_export = {"speaker", "utterance"} <= set(header)
            is_wide = len(header) >= MIN_WIDE_HEADER_COLUMNS and len(rows) < 2 and not is_export
            if is_wide or find_required_columns(header):
                return True
    return False


def _split_sample(line: str, separator: str) -> list[str] | None:
    row = split_cells(line, separator) if separator in line else []
    # Beside a text column, a missing sample may have no number at all.
    is_missing = sum(cell in MISSING for cell in row) > 1 and not set(row) <= MISSING
    has_numbers = row[1:] and any(map(IS_NUMBER.fullmatch, row))
    return row if has_numbers or (is_missing and not DelimitedTable.is_unit_row(row)) else None


def _make_layout(
    text: str, above: Sequence[tuple[int, str]], row: list[str], separator: str
) -> TrackLayout | None:
    """Return the layout in which `row` has the first numbers. It starts below the lines `above`."""
    numbers = {index for index, cell in enumerate(row) if IS_NUMBER.fullmatch(cell)}
    words = {index for index, cell in enumerate(row) if cell not in MISSING} - numbers
    lines = [line.lstrip("#% ") for _, line in above[-4:]]
    if lines and not numbers and _is_axis_row(split_cells(lines[-1], separator)):
        return None
    headings, units = _parse_header(lines, separator, row)
    required = find_required_columns(headings) if words else set()
    # With a number in one required column, text in another is a fault for the parser to name.
    is_sample = required and (required.isdisjoint(words) or not required.isdisjoint(numbers))
    has_row_names = words == {0} and headings[:1] == [""] and _is_header(headings[1:])
    filled_count = max(index + 1 for index, cell in enumerate(row) if cell)
    if words and not (filled_count <= len(headings) <= len(row) and (is_sample or has_row_names)):
        return None
    has_header = len(headings) >= filled_count
    headings = (headings + [""] * len(row))[: len(row)] if has_header else [""] * len(row)
    first_line = above[-1][0] + 1 if above else 0
    table = DelimitedTable(text, separator, first_line, headings, units[: len(row)])
    return _apply_units(table, None) if has_header else TrackLayout(table, has_header=False)


def _is_header(headings: Sequence[str]) -> bool:
    """Return whether these are a track's headings, and not a title of as many words."""
    is_unnamed = all(map(PLACEHOLDER.fullmatch, headings))
    return bool(headings and (is_unnamed or find_required_columns(headings)))


def _parse_header(
    lines: list[str], separator: str, sample: list[str]
) -> tuple[list[str], list[str]]:
    """Return the headings that the `lines` above the first `sample` give, and any row of units."""
    rows, units = [split_cells(line, separator) for line in lines], list[str]()
    if rows[1:] and DelimitedTable.is_unit_row(rows[-1]) and len(rows[-2]) >= len(rows[-1]):
        units = rows.pop()
    # Below a header of several rows, pandas puts the name of its index.
    has_index_name = len(rows) > 2 and not any(rows[-1][1:]) and _is_axis_row(rows[-2])
    index_name = rows.pop()[0] if has_index_name else ""
    if not rows:
        return [], units
    headings = rows.pop()
    if rows and _is_axis_row(headings):
        # DeepLabCut has `coords` over the frame number.
        headings = _prefix_sensors([FRAME if cell == "coords" else cell for cell in headings], rows)
        return [index_name or headings[0], *headings[1:]], units
    cleared = DelimitedTable.clear_row_names(lines[len(rows)], separator, [sample])
    if cleared != headings and _is_header(list(filter(None, cleared))):
        return cleared, [""] * (len(cleared) - len(headings)) + units
    return headings, units


def _apply_units(table: DelimitedTable, unit: str | None) -> TrackLayout:
    """Move the row of units into the headings. Millimetres become the unit of the track."""
    headings = list(table.headings)
    for column, cell in enumerate(table.units[: len(headings)]):
        if cell and TIME.fullmatch(headings[column]) and TIME.fullmatch(f"time {cell}"):
            headings[column] = f"time {cell}"
        elif (length := LENGTH_UNIT.fullmatch(cell)) and length[1].casefold() == "mm":
            unit = "mm"
        elif length and headings[column]:
            headings[column] += f" ({length[1]})"
    return TrackLayout(replace(table, headings=headings), has_header=True, unit=unit)


def _is_axis_row(row: Sequence[str]) -> bool:
    axes = [cell.casefold() for cell in row if AXIS.fullmatch(cell)]
    return len(set(axes)) > 1 and (len(set(axes)) < len(axes) or not row[0] or "coords" in row)


def _prefix_sensors(axes: list[str], rows: list[list[str]]) -> list[str]:
    """A sensor's name stands over each of its columns, or over only the first."""
    sensors = rows[-1]
    if rows[1:] and rows[-2][0] == "individuals" and len(set(rows[-2][1:])) > 1:
        sensors = [f"{owner}_{part}" for owner, part in zip(rows[-2], sensors, strict=False)]
    padded = [*sensors, *[""] * len(axes)][: len(axes)]
    filled: Iterable[str] = itertools.accumulate(padded, lambda last, cell: cell or last)
    return [
        axis if axis == FRAME or TIME.fullmatch(axis) else f"{sensor}_{axis}" if axis else cell
        for axis, cell, sensor in zip(axes, padded, filled, strict=True)
    ]


def _include_missing_samples(
    layout: TrackLayout, row: list[str], offset: int, line_index: int
) -> TrackLayout:
    """`row` is the first with a number, and `offset` and `line_index` say where it starts."""
    table, counter = layout.table, [str(index) for index in range(len(row))]
    if not layout.has_header and row in (counter, ["", *counter[:-1]]) and row[2:]:
        # pandas numbers unnamed columns.
        return TrackLayout(replace(table, first_line=line_index + 1, headings=row), has_header=True)
    for line in reversed(table.text[:offset].split("\n")[table.first_line : line_index]):
        if line.strip(" ") and len(split_cells(line, table.separator)) != len(row):
            break
        line_index -= 1
    return layout._replace(table=replace(table, first_line=line_index))

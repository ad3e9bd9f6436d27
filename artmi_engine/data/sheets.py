"""Tables with a key column, as people write or save them: of phones, speakers or utterances."""

import re
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from artmi_engine.data.file import File
from artmi_engine.data.metadata_values import find_missing_markers
from artmi_engine.data.tables.delimited import DelimitedTable
from artmi_engine.data.tables.workbook import WORKBOOK_SUFFIXES, read_worksheets
from artmi_engine.errors import DataError

# The heading of row names that serve as the key column.
ROW_NAMES = ""

Records = dict[int, dict[str, str]]
"""For each line number, the cells that are not empty, by heading in lower case."""


class NoHeader(DataError):
    """No line has the table's key column."""


def read_sheet(path: Path, key_pattern: str, example: str) -> tuple[str, Records]:
    """Return the first heading that matches `key_pattern`, and the rows without missing values.

    `example` is a valid header, for error messages.
    """
    keys, records = read_records(path, key_pattern, example)
    require_key(records, keys[0])
    return keys[0], drop_missing_values(records, keys[:1])


def read_records(
    path: Path, key_pattern: str, example: str, *, allow_row_names: bool = False
) -> tuple[list[str], Records]:
    """Return all headings that match `key_pattern`, and the rows as they are written.

    With `allow_row_names`, row names other than numbers stand in for an absent key column.
    """
    file, keyword = File.open(path), re.compile(key_pattern, re.IGNORECASE)
    is_workbook = path.suffix.casefold() in WORKBOOK_SUFFIXES
    texts = read_worksheets(file) if is_workbook else {path.name: file.text}
    tables = {name: DelimitedTable.find(text, keyword) for name, text in texts.items()}
    matches = {name: table for name, table in tables.items() if table}
    if len(matches) > 1:
        raise DataError(
            f"the worksheets {' and '.join(map(repr, matches))} each hold such a table; merge "
            "them, or hide all but one"
        )
    for table in matches.values():
        keys = [heading.casefold() for heading in table.headings if keyword.fullmatch(heading)]
        return keys, _make_records(table, example, keep_row_names=False)
    for text in texts.values() if allow_row_names else ():
        if records := _read_by_row_names(text, example):
            return [ROW_NAMES], records
    raise NoHeader(
        f"it has no header with a {example.split(',')[0]} column; add one such as {example!r}"
    )


def require_key(records: Records, key: str) -> None:
    for line_number, record in records.items():
        if key not in record:
            raise DataError(f"line {line_number} has no {key}; fill it in, or delete the line")


def drop_missing_values(records: Records, key_headings: Collection[str]) -> Records:
    """A cell under `key_headings` is a name even if it is `NA`."""
    columns: dict[str, set[str]] = {}
    for record in records.values():
        for heading, cell in record.items():
            columns.setdefault(heading, set()).add(cell)
    markers = {
        heading: find_missing_markers(heading, cells) if heading not in key_headings else set()
        for heading, cells in columns.items()
    }
    return {
        line_number: {key: cell for key, cell in record.items() if cell not in markers[key]}
        for line_number, record in records.items()
    }


def _read_by_row_names(text: str, example: str) -> Records:
    table = DelimitedTable.find(text, re.compile(r".+"), lambda headings: not headings[0])
    records = _make_records(table, example, keep_row_names=True) if table else {}
    is_counter = all(record.get(ROW_NAMES, "0").isdecimal() for record in records.values())
    return {} if is_counter else records


def _make_records(table: DelimitedTable, example: str, *, keep_row_names: bool) -> Records:
    headings = [" ".join(heading.split()).casefold() for heading in table.headings]
    if repeated := [name for name, count in Counter(headings).items() if name and count > 1]:
        raise DataError(
            f"it has two columns {repeated[0]!r}; it needs a header of distinct names, such as "
            f"{example!r}"
        )
    first_named = next(index for index, heading in enumerate(headings) if heading)
    records = {}
    for line_number, row in table.read_rows().items():
        cells = [cell.strip() for cell in row]
        record = {ROW_NAMES: cells[0]} if keep_row_names and cells[0] else {}
        for index in range(first_named, len(cells)):
            if cells[index] and not headings[index]:
                raise DataError(
                    f"line {line_number} does not fit the header: column {index + 1} has no "
                    "heading; add one, or check the line's quotes"
                )
            if cells[index]:
                record[headings[index]] = cells[index]
        if record:
            records[line_number] = record
    return records

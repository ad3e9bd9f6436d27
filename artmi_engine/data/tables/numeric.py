"""Parsing a table's numeric columns with pyarrow."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from artmi_engine.arrays import Floats
from artmi_engine.data.tables.cells import MINUS_SIGNS, MISSING_NUMBER, WHITESPACE, split_cells
from artmi_engine.errors import DataError, counted

QUOTED_DECIMAL_COMMA = re.compile(r'"[-+]?\d+,\d+"')
DECIMAL_COMMA = re.compile(
    r'(?:^|[\t;|])[ "]*+[-+]?\d*+,\d++(?:e\S++)?[ "]*+(?:[\t;|]|$)', re.MULTILINE | re.IGNORECASE
)
MAX_CAUSE_LENGTH = 120


def parse_columns(
    text: str,
    separator: str,
    first_line: int,
    headings: Sequence[str],
    columns: Sequence[int],
    optional: Collection[int],
) -> tuple[Floats, dict[int, np.ndarray]]:
    """See `DelimitedTable.read_numbers`."""
    import pyarrow as pa
    from pyarrow import csv as arrow_csv

    for sign in MINUS_SIGNS:
        text = text.replace(sign, "-")
    if separator == WHITESPACE:
        # Spaces inside quotes become tabs as well, but there they separate nothing.
        text, separator = "\n".join("\t".join(line.split()) for line in text.split("\n")), "\t"
    offset = 0
    for _ in range(first_line):
        offset = text.find("\n", offset) + 1 or len(text)
    decimal_point = "," if _has_decimal_comma(text, offset, separator) else "."
    required = [column for column in columns if column not in optional]
    conversion = arrow_csv.ConvertOptions(
        column_types={str(column): pa.float64() for column in required},
        include_columns=list(map(str, columns)),
        null_values=list(MISSING_NUMBER),
        decimal_point=decimal_point,
    )

    def parse_csv(body: memoryview | bytes, column_count: int) -> Any:
        names = list(map(str, range(column_count)))
        return arrow_csv.read_csv(
            pa.BufferReader(body),
            arrow_csv.ReadOptions(column_names=names, use_threads=False),
            arrow_csv.ParseOptions(delimiter=separator),
            conversion,
        )

    first_row = split_cells(text[offset : text.find("\n", offset) + 1 or None], separator)
    # Every row may end in a separator that the header lacks.
    has_empty_end = not any(first_row[len(headings) :])
    column_count = max(len(headings), len(first_row)) if has_empty_end else len(headings)
    byte_offset = len(text[:offset].encode(errors="replace"))
    try:
        body = memoryview(text.encode(errors="replace"))[byte_offset:]
        table = parse_csv(body, column_count)
    except pa.ArrowInvalid:
        # Normalising takes longer than parsing, and few files need it.
        lines = _normalise_lines(text[offset:], separator, len(headings))
        try:
            table = parse_csv("\n".join(lines).encode(errors="replace"), len(headings))
        except pa.ArrowInvalid as error:
            cause = _find_invalid_cell(
                lines, first_line, separator, decimal_point, headings, required
            )
            cause = cause or " ".join(str(error)[:MAX_CAUSE_LENGTH].split())
            raise DataError(
                f"it is truncated or no table of numbers ({cause}); correct it"
            ) from error
    numbers, text_columns = np.full((len(columns), len(table)), np.nan), {}
    for values, column in zip(numbers, columns, strict=True):
        parsed = table[str(column)]
        if parsed.type in (pa.float64(), pa.int64()):
            np.concatenate([[], *map(np.asarray, parsed.chunks)], out=values)
        elif parsed.type == pa.bool_():
            values[:] = parsed.to_numpy()
        elif parsed.type == pa.string():
            text_columns[column] = parsed.to_numpy()
    return numbers.T, text_columns


def _has_decimal_comma(text: str, offset: int, separator: str) -> bool:
    sign, pattern = ('"', QUOTED_DECIMAL_COMMA) if separator == "," else (",", DECIMAL_COMMA)
    return text.find(sign, offset) >= 0 and bool(pattern.search(text, offset))


def _normalise_lines(body: str, separator: str, column_count: int) -> list[str]:
    """Strip padding around cells and separators beyond the last column. No line is removed."""
    padding = rf"(?m)(?<! ) ++(?=[{separator}]|$)|(?<=[{separator}]) +"
    lines = re.sub(padding, "", unicodedata.normalize("NFKC", body)).split("\n")
    for index, line in enumerate(lines):
        if line.endswith(separator):
            surplus = len(split_cells(line, separator)) - column_count
            lines[index] = line.removesuffix(separator * surplus)
    return lines


def _find_invalid_cell(
    lines: Sequence[str],
    first_line: int,
    separator: str,
    decimal_point: str,
    headings: Sequence[str],
    columns: Sequence[int],
) -> str | None:
    """Describe the first fault by its line and heading, which pyarrow's message lacks."""
    point = re.escape(decimal_point)
    number = re.compile(rf"[-+]?(?:\d+{point}?\d*|{point}\d+)(?:e[-+]?\d+)?|[-+]?infinity", re.I)
    for line_number, line in enumerate(lines, first_line + 1):
        if not (cells := split_cells(line, separator)):
            continue
        if len(cells) != len(headings):
            return f"line {line_number} has {counted(len(cells), 'cell')}, expected {len(headings)}"
        for column in columns:
            if not (number.fullmatch(cell := cells[column]) or cell in MISSING_NUMBER):
                return (
                    f"line {line_number} has {cell[:40]!r} in column "
                    f"{headings[column] or column + 1}, expected a number like "
                    f"-1234{decimal_point}5"
                )
    return None

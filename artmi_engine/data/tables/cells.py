"""Separators, missing-value markers, units and row names, as every table has them."""

import csv
import re
from collections.abc import Sequence

WHITESPACE = " "
# In order of precedence: a comma or a space may also stand inside a cell.
SEPARATORS = ("\t", ";", "|", ",", WHITESPACE)

# As R, pandas, SQL, Praat and spreadsheets write a missing value in a column of any type.
MISSING_TEXT = frozenset(
    {"", "NA", "N/A", "n/a", "NaN", "<NA>", "NULL", "--undefined--"}
    | {"#N/A", "#NV", "#NUM!", "#VALUE!", "#DIV/0!", "#REF!", "#NAME?", "#NULL!"}
)
# These are also words or phonetic symbols, so they are missing only where a number must stand.
MISSING_NUMBER = MISSING_TEXT | frozenset(
    {"nan", "Nan", "NAN", "na", "null", "None", "missing", "?", ".", "-", "--"}
    | {"-nan", "-NaN", "nan(ind)", "-nan(ind)", "1.#QNAN", "-1.#IND", "Inf", "-Inf", "inf", "-inf"}
)
MINUS_SIGNS = "\N{MINUS SIGN}\N{EN DASH}"

UNIT = re.compile(
    r"[(\[]?(?:[muµμ]?s|m?sec|(?:milli)?seconds|[mcuµμ]?m(?:/s\S*)?|px|deg|degrees|°|rad|-|)[)\]]?",
    re.IGNORECASE,
)
# A quoted cell, or a word with the unit that may follow it.
WHITESPACE_CELL = re.compile(r'"((?:[^"\\]|\\.|"")*+)"|(\S++(?: [(\[][^\s()\[\]]++[)\]])?)')
# What pandas, R and readr call a column of row names that they have read as data.
ROW_NAME_HEADING = re.compile(r"|Unnamed: 0(?:\.\d)?|X(?:\.\d)?|\.\.\.\d")


def split_cells(line: str, separator: str) -> list[str]:
    if separator == WHITESPACE:
        return [quoted or word for quoted, word in WHITESPACE_CELL.findall(line)]
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        cells = line.split(separator)
    return [cell.strip() for cell in cells]


def count_columns(cells: Sequence[str]) -> int:
    """Return the number of cells up to the last that is not empty."""
    return max((index + 1 for index, cell in enumerate(cells) if cell), default=0)


def is_unit_row(cells: Sequence[str]) -> bool:
    return any(cells) and all(map(UNIT.fullmatch, cells))


def clear_row_names(header_line: str, separator: str, rows: Sequence[Sequence[str]]) -> list[str]:
    """Return the headings of `header_line`, with an empty one for each column of row names.

    `rows` are the first data rows. R's `write.table` omits the heading of its row names.
    """
    headings = split_cells(header_line, separator)
    if _lacks_first_heading(header_line, separator, len(headings), rows):
        headings.insert(0, "")
    for index, heading in enumerate(headings):
        column = [cell for row in rows for cell in row[index : index + 1]]
        is_axis = heading == "X" and ("Y" in headings or not all(map(str.isdecimal, column)))
        if is_axis or not ROW_NAME_HEADING.fullmatch(heading):
            break
        headings[index] = ""
    return headings


def _lacks_first_heading(
    header_line: str, separator: str, heading_count: int, rows: Sequence[Sequence[str]]
) -> bool:
    if any(len(row) != heading_count + 1 for row in rows) or not any(row[-1] for row in rows):
        return False
    row_names = {row[0] for row in rows}
    if len(row_names) < len(rows):
        return False
    if header_line.startswith('"'):
        return True
    # An unquoted decimal comma also makes a row one cell longer than the header.
    has_decimal_comma = separator == "," and all(
        cell.lstrip("-").isdecimal() for row in rows for cell in row
    )
    return all(map(str.isdecimal, row_names)) and not has_decimal_comma

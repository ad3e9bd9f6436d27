"""A table in delimited text."""

import csv
import io
import itertools
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from artmi_engine.arrays import Floats
from artmi_engine.data.tables import cells
from artmi_engine.data.tables.header import HeaderTest, find_header
from artmi_engine.data.tables.numeric import parse_columns
from artmi_engine.errors import DataError

# Inside one cell, this shows that a lone quote has swallowed the following row.
EMBEDDED_ROW = re.compile(r"\n[\d.,]++\t[\d.,]++\t")


@dataclass(frozen=True, eq=False)
class DelimitedTable:
    """The rows of `text` from the line with index `first_line`, split at `separator`.

    `headings` has an entry for each column, which is empty for row names.
    """

    text: str
    separator: str
    first_line: int
    headings: Sequence[str]

    units: Sequence[str] = ()
    """The row of units below the header, if there is one."""

    SEPARATORS: ClassVar[tuple[str, ...]] = cells.SEPARATORS
    """In order of precedence. A space stands for any run of whitespace."""

    MISSING_TEXT: ClassVar[frozenset[str]] = cells.MISSING_TEXT
    MISSING_NUMBER: ClassVar[frozenset[str]] = cells.MISSING_NUMBER
    MINUS_SIGNS: ClassVar[str] = cells.MINUS_SIGNS

    split_cells = staticmethod(cells.split_cells)
    is_unit_row = staticmethod(cells.is_unit_row)
    clear_row_names = staticmethod(cells.clear_row_names)

    @classmethod
    def find(
        cls, text: str, keyword: re.Pattern[str], is_header: HeaderTest | None = None
    ) -> DelimitedTable | None:
        """Return the table whose header has a cell that matches `keyword`, below any title.

        `is_header` may test a line's cells further.
        """
        if not (header := find_header(text, keyword, is_header)):
            return None
        first_line = header.line_index + 1 + bool(header.units)
        return cls(text, header.separator, first_line, header.headings, header.units)

    def read_rows(self, *, allow_lone_quotes: bool = False) -> dict[int, list[str]]:
        """Return the cells of each row that is not empty, by its line number from 1.

        With `allow_lone_quotes`, quotes are ordinary text in a table where they do not pair up,
        as SAMPA's stress marks leave them.
        """
        body = "".join(self.text.split("\n", self.first_line)[self.first_line :])
        try:
            rows = self._split_rows(body, csv.QUOTE_MINIMAL)
        except DataError:
            if not allow_lone_quotes:
                raise
            rows = self._split_rows(body, csv.QUOTE_NONE)
        all_cells = itertools.chain.from_iterable(rows.values())
        if allow_lone_quotes and '"' in body and any(map(EMBEDDED_ROW.search, all_cells)):
            rows = self._split_rows(body, csv.QUOTE_NONE)
        width = len(self.headings)
        for line_number, row in rows.items():
            # Editors strip empty cells from a line's end, and spreadsheets add some.
            if len(row) != width:
                if "".join(row[width:]).strip():
                    raise DataError(
                        f"line {line_number} does not fit the header: it has {len(row)} cells, "
                        f"expected {width}; check its separators and quotes"
                    )
                rows[line_number] = (row + [""] * width)[:width]
        return rows

    def read_numbers(
        self, columns: Sequence[int], optional: Collection[int] = ()
    ) -> tuple[Floats, dict[int, np.ndarray]]:
        """Return `columns` as rows × columns, with NaN where a value is missing.

        A column in `optional` may hold text. It is then NaN throughout, and its cells are in the
        returned dictionary.
        """
        return parse_columns(
            self.text, self.separator, self.first_line, self.headings, columns, optional
        )

    def _split_rows(self, body: str, quoting: int) -> dict[int, list[str]]:
        reader = csv.reader(
            io.StringIO(body),
            delimiter=self.separator,
            quoting=quoting,  # type: ignore[arg-type]
            skipinitialspace=True,
            strict=True,
        )
        rows, line_number = {}, self.first_line + 1
        try:
            for row in reader:
                if "".join(row).strip():
                    rows[line_number] = row
                line_number = self.first_line + reader.line_num + 1
        except csv.Error as error:
            raise DataError(f"line {line_number} is not CSV ({error}); check its quotes") from error
        return rows

"""Lines and tables, which a terminal, the report and a notebook all show."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from artmi_engine.arrays import Row
from artmi_engine.errors import counted
from artmi_engine.report.phrases import interval, number, p_value

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Line:
    text: str
    style: str = ""
    """Empty, `bold`, `dim`, `red` or `yellow`."""


@dataclass(frozen=True)
class Table:
    headings: list[str]
    numeric: list[bool]
    rows: list[list[str]]
    caption: str = ""
    folded: bool = False


class Plot(NamedTuple):
    """A figure: a word for its files' names, its caption, and Matplotlib axes from `canvas`."""

    name: str
    caption: str
    axes: Any


Block = Line | Table

GAP = Line("")


def printable(text: object) -> str:
    """Users' text with control characters spelt out, so that none can steer the terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], str(text))


def plain(text: object, style: str = "") -> Line:
    """A line for a `Presenter`, in the style `bold`, `dim`, `red`, `yellow` or none.

    >>> artmi.plain("Done", "bold").text
    'Done'
    """
    return Line(printable(text), style)


def table(
    headings: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    text_columns: int | None = None,
    caption: str = "",
    folded: bool = False,
) -> Table:
    """Columns after the first `text_columns` hold numbers. A column with no entry is dropped.

    The report shows a `folded` table only on a click.

    >>> artmi.table(["Stream", "Bits", "Floor"], [["TT", "1.57", None]], text_columns=1).headings
    ['Stream', 'Bits']
    """
    cells = [["" if cell is None else printable(cell) for cell in row] for row in rows]
    kept = [i for i in range(len(headings)) if not cells or any(row[i] for row in cells)]
    return Table(
        [printable(headings[i]) for i in kept],
        [text_columns is not None and i >= text_columns for i in kept],
        [[row[i] for i in kept] for row in cells],
        printable(caption),
        folded,
    )


def crossed(
    corner: str, cells: Mapping[tuple[Any, Any], object], caption: str, *, folded: bool = False
) -> Table:
    """From cells by their row and column, in the order in which those first occur."""
    rows, columns = (dict.fromkeys(side) for side in zip(*cells, strict=True))
    lines = ([row, *(cells.get((row, column)) for column in columns)] for row in rows)
    return table([corner, *columns], lines, text_columns=1, caption=caption, folded=folded)


def remarks(*lines: str) -> list[Block]:
    return [plain(line, "dim") for line in lines]


def comparison_table(
    comparisons: list[Row], title: Callable[[Row, str], str], what: str, form: str
) -> Block:
    """`title` names a row's stream, given the prefix of its columns."""
    count = counted(len(comparisons), "comparison")
    heading = f"{what}, paired and corrected for {count}"
    rows = (
        [
            title(row, ""),
            "is above" if row["significant"] else "does not differ significantly from",
            title(row, "other_"),
            number(row["difference"], form),
            interval(row["ci_low"], row["ci_high"], form),
            p_value(row["p_value"]),
        ]
        for row in comparisons
    )
    columns = ["Stream", "", "Other", "By", "95% interval", "p"]
    return table(columns, rows, text_columns=3, caption=heading, folded=True)

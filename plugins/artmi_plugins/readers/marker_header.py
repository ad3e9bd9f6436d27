"""Headers of motion capture exports, which name each marker above its `X`, `Y` and `Z`.

OptiTrack's Motive writes rows of types, names, IDs and quantities; Vicon's Nexus one of names.
"""

import itertools
import re
from collections.abc import Sequence

from artmi_engine import DelimitedTable
from artmi_plugins.readers.headings import AXIS, TIME

HEADER_LINES = re.compile(r"(?:[^\n]*\n?){0,12}")
AXIS_ROW = re.compile(
    r'^"?(?:frame|time)[^\n]*?([,;\t]) ?"?x"?\1 ?"?y"?(?:\1|$)', re.IGNORECASE | re.MULTILINE
)
QUANTITY = re.compile(r"position|rotation|.*error.*|.*quality", re.IGNORECASE)
LENGTH_UNIT = re.compile(r"Length Units\W+(Meters|Centimeters|Millimeters)", re.IGNORECASE)
UNIT_SYMBOLS = {"meters": "m", "centimeters": "cm", "millimeters": "mm"}
# Motive solves where a marker of a rigid body or a bone should be, and gives it the same name.
SOLVED_MARKER = re.compile(r"(?:rigid body|bone) marker", re.IGNORECASE)

Row = Sequence[str]


def find_marker_table(text: str) -> tuple[DelimitedTable, str | None] | None:
    """Return the table with a heading such as `TT_X` for each column, and the unit of length."""
    top = HEADER_LINES.match(text)[0]  # type: ignore[index]
    if not (match := AXIS_ROW.search(top)):
        return None
    separator, axis_index = match[1], top.count("\n", 0, match.start())
    rows = [DelimitedTable.split_cells(line, separator) for line in top.split("\n")]
    axes = rows[axis_index]
    above = [(row + [""] * len(axes))[: len(axes)] for row in rows[:axis_index] if any(row)]
    if not (headings := _make_headings(axes, above)):
        return None
    units = next(filter(DelimitedTable.is_unit_row, rows[axis_index + 1 : axis_index + 2]), [])
    stated_unit = LENGTH_UNIT.search(top)
    unit = UNIT_SYMBOLS[stated_unit[1].casefold()] if stated_unit else None
    return DelimitedTable(text, separator, axis_index + 1 + bool(units), headings, units), unit


def _make_headings(axes: Row, above: Sequence[Row]) -> list[str] | None:
    first = next(index for index, cell in enumerate(axes) if AXIS.fullmatch(cell))
    labelled = {cell.casefold(): row for row in above for cell in row[:first]}
    quantities = next((row for row in above if QUANTITY.fullmatch(row[first])), None)
    types = labelled.get("type") or next(
        (row for row in above if re.fullmatch(r"(?i)marker|rigid body|bone", row[first])), None
    )
    if "name" in labelled:
        names = labelled["name"]
    elif types and types is not above[-1]:
        names = above[above.index(types) + 1]
    elif others := [row for row in above if row is not quantities]:
        names = others[-1] if quantities or axes.count(axes[first]) > 1 else []
    else:
        names = []
    if not (names and names[first]):
        return None
    names = list(itertools.accumulate(names[first:], _keep_last_name))
    is_solved = [bool(types and SOLVED_MARKER.fullmatch(cell)) for cell in (types or axes)[first:]]
    measured = {name for name, solved in zip(names, is_solved, strict=True) if not solved}
    short_names = _remove_asset_names(set(names))
    headings = list(axes[:first])
    for index, (name, solved) in enumerate(zip(names, is_solved, strict=True), first):
        quantity = quantities[index].casefold() if quantities else ""
        parts = [short_names[name], "" if quantity == "position" else quantity, axes[index]]
        if TIME.fullmatch(axes[index]):
            headings.append(axes[index])
        else:
            is_unused = (solved and name in measured) or not any(parts[1:])
            headings.append("" if is_unused else "_".join(filter(None, parts)))
    return headings


def _keep_last_name(last_name: str, cell: str) -> str:
    return cell or last_name


def _remove_asset_names(names: set[str]) -> dict[str, str]:
    """`Face:UL` is the marker `UL`, unless another asset has an `UL` too."""
    short_names = {name: name.rpartition(":")[2] for name in names}
    is_distinct = len(set(short_names.values())) == len(names)
    return short_names if is_distinct else {name: name for name in names}

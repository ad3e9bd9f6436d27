"""Which columns of an NDI export belong to which sensor.

Labs' headers are often damaged or abridged, so the first row says how many sensors there are.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from artmi_engine import DataError
from artmi_plugins.readers.numbers import IS_NUMBER, to_float

VALUE = re.compile(r"(?P<axis>[xyz])(?:\[mm\])?|t(?P<shift>[xyz])|(?P<turn>q[0xyz])", re.IGNORECASE)
# A heading with spaces of its own, or a word.
HEADING = re.compile(
    r"sensor ?\w* (?:id|status)\b|(?:(?:wav|audio) ?)?time(?: ?[(\[]s[)\]])?|(?:meas|wav) id|\S+",
    re.I,
)
STATE = re.compile(r"state|(?P<sensor>.*?) ?status", re.IGNORECASE)
KNOWN_HEADING = re.compile(
    r"[tq]?[xyz]|q0|[xyz](?:\[mm\])?|frame|state|.*(?:status|id|time.*)", re.I
)


class SensorBlock(NamedTuple):
    sensor: str

    value_columns: dict[str, int]
    """By the suffix of the channel's name."""

    state_column: int | None
    """Set if the state is a word such as `OK`. A numeric status does not say what is missing."""


def find_sensor_blocks(
    header: Sequence[str], first_row: Sequence[str]
) -> tuple[list[str], list[SensorBlock]]:
    """Return a heading for each column of `first_row`, and each sensor's columns."""
    headings = list(header)
    while headings and not headings[-1]:
        headings.pop()
    is_numbered = all(re.search(r"\d", h) for h in headings if h.casefold().endswith("status"))
    if not (is_numbered and _fits_row(headings, first_row)):
        headings = _rebuild_headings(headings, first_row)
    blocks: list[SensorBlock] = []
    for column, heading in enumerate(headings):
        if state := STATE.fullmatch(heading):
            is_word = state["sensor"] is None
            sensor = headings[column - 2] if is_word else state["sensor"]
            blocks.append(SensorBlock(sensor, {}, column if is_word else None))
        elif blocks and (value := VALUE.fullmatch(heading)):
            # `q_x` after a sensor's name marks a quantity that is no position.
            suffix = value["axis"] or value["shift"] or "_".join(value["turn"])
            blocks[-1].value_columns[suffix.lower()] = column
    if not any(block.value_columns for block in blocks):
        raise DataError("its header names no position; export it again")
    return headings, blocks


def _fits_row(headings: Sequence[str], row: Sequence[str]) -> bool:
    """A heading that holds two of NDI's has lost the tab between them."""
    for heading in headings:
        words = HEADING.findall(heading)
        if words[1:] and any(map(KNOWN_HEADING.fullmatch, words)):
            return False
    if len(headings) > len(row) or any(row[len(headings) :]):
        return False
    # If the header has lost the empty heading between two control units, later states are shifted.
    return not _has_shifted_states(headings, row)


def _has_shifted_states(headings: Sequence[str], row: Sequence[str]) -> bool:
    return any(
        IS_NUMBER.fullmatch(cell)
        for heading, cell in zip(headings, row, strict=False)
        if heading.casefold() == "state"
    )


def _rebuild_headings(header: Sequence[str], row: Sequence[str]) -> list[str]:
    """Repeat the first sensor's headings for as many sensors as `row` holds."""
    words = [word for cell in header for word in HEADING.findall(cell)]
    if not (state_indices := [i for i, word in enumerate(words) if STATE.fullmatch(word)]):
        raise DataError("its header names no sensor's state or status; export it again")
    has_port_names = words[state_indices[0]].casefold() == "state"
    state_offset = 2 if has_port_names else 1
    first = max(state_indices[0] - state_offset, 1)
    stop = state_indices[1] - state_offset if state_indices[1:] else len(words)
    template = words[first:stop]
    starts, column = [], first
    while any(row[column:]):
        if row[column] or not has_port_names:
            starts.append(column)
            column += len(template)
        else:
            column += 1  # An empty column separates two control units.
    if not starts or starts[-1] + len(template) > len(row) or len(template) <= state_offset:
        raise DataError(
            f"it is truncated or its header is damaged: the first row has {len(row)} cells, which "
            f"is not {first} and then {len(template)} for each sensor; export it again"
        )
    named = [
        words[i - 2] if has_port_names else words[i][: -len("status")].strip()
        for i in state_indices
    ]
    if len(set(named)) != len(starts) or not all(re.search(r"\d", name) for name in named):
        named = _name_sensors([row[start] for start in starts])
    headings = words[:first]
    for start, sensor in zip(starts, named, strict=True):
        identity = [sensor] if has_port_names else [f"{sensor} Id", f"{sensor} Status"]
        headings += [""] * (start - len(headings)) + identity + template[len(identity) :]
    return headings


def _name_sensors(identifiers: Sequence[str]) -> list[str]:
    """`identifiers` are the first cells of the sensors' blocks: port names, or IDs."""
    numbers = list(range(1, len(identifiers) + 1))
    if len(set(identifiers)) == len(identifiers) and all(identifiers):
        if not all(map(IS_NUMBER.fullmatch, identifiers)):
            return list(identifiers)
        # NDI's `Sensor 1` has the ID 0.
        if (ids := list(map(to_float, identifiers))) != numbers:
            return [f"Sensor {sensor_id + 1:g}" for sensor_id in ids]
    return [f"Sensor {number}" for number in numbers]

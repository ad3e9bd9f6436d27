"""Tracks as plain tables: text, and NumPy's arrays."""

import io
import re
import warnings
from collections.abc import Sequence

import numpy as np

from artmi_engine import Contents, DataError, File
from artmi_plugins.readers.columns import Columns
from artmi_plugins.readers.headings import PLACEHOLDER, find_required_columns
from artmi_plugins.readers.label_table import LabelTable
from artmi_plugins.readers.ndi import Ndi
from artmi_plugins.readers.track_layout import find_track_layout, is_track_head

MOST_HEADER_BYTES = 1 << 14
STATE_HEADING = re.compile(r"(?P<sensor>.+[_. -])?(?:state|status|valid|success|tracked)", re.I)
VALID_STATE = re.compile(r"ok|valid|good|tracked|success|true|t|yes|y", re.IGNORECASE)
FAILED_STATE = re.compile(r".*(?:missing|lost|fail|invalid|bad fit|error).*", re.IGNORECASE)


class Table(Columns):
    """Tracks as CSV, TSV or blank-separated numbers, with a `time` column or a given rate."""

    name = "csv"

    def recognises(self, head: File) -> bool:
        if head.path.suffix.casefold() not in (".csv", ".tsv", ".txt", ".dat", ".ema"):
            return False
        if "\0" in head.text or "EST_File" in head.text or "ooTextFile" in head.text:
            return False
        others = Ndi().recognises(head) or LabelTable().recognises(head)
        return not others and is_track_head(head.text)

    def read(self, file: File) -> Contents:
        if not (layout := find_track_layout(file.text)):
            raise DataError(
                "it has no row of numbers below its header; check its separators and decimal point"
            )
        table = layout.table
        columns = [
            i for i, heading in enumerate(table.headings) if heading or not layout.has_header
        ]
        required = find_required_columns(table.headings)
        optional = set(columns) - required if required else set()
        samples, text_columns = table.read_numbers(columns, optional)
        if not layout.has_header:
            # A separator at each line's end makes an empty column.
            named_count = max(len(self.column_names), 1)
            while samples.shape[1] > named_count and np.isnan(samples[:, -1]).all():
                samples = samples[:, :-1]
            return Contents(self.track(samples, None))
        header, notes = [table.headings[column] for column in columns], []
        if all(map(PLACEHOLDER.fullmatch, header)):
            return Contents(self.track(samples, None))
        _require_names(header, table.first_line)
        for index, column in enumerate(columns):
            state = STATE_HEADING.fullmatch(header[index]) if column in text_columns else None
            if state and (is_valid := _parse_states(text_columns[column])) is not None:
                header[index], samples[:, index] = f"{state['sensor'] or ''}valid", is_valid
            if column in optional and np.isnan(samples[:, index]).all():
                notes.append(f"its column {header[index]} holds text or nothing, and was not read")
                header[index] = ""
        return Contents(self.track(samples, header, layout.unit), notes=notes)


def _parse_states(cells: np.ndarray) -> np.ndarray | None:
    """Return where a tracker's state is valid, or None if `cells` are no such states."""
    states, inverse = np.unique(cells, return_inverse=True)
    is_valid = np.array([bool(VALID_STATE.fullmatch(state.strip())) for state in states])
    is_failure = any(FAILED_STATE.fullmatch(state.strip()) for state in states)
    return is_valid[inverse] if is_valid.any() or is_failure else None


def _require_names(header: Sequence[str], line_number: int) -> None:
    if any(cell[0] in "-+0123456789" and not re.search("[A-Za-z]", cell) for cell in header):
        raise DataError(f"line {line_number} mixes numbers and text; correct it")


class Npy(Columns):
    """Tracks as NumPy `.npy` arrays, samples × columns. Their names and rate go in artmi.toml."""

    name = "npy"
    suffixes = (".npy",)

    def recognises(self, head: File) -> bool:
        return head.data.startswith(b"\x93NUMPY")

    def read(self, file: File) -> Contents:
        from numpy.lib import format as npy

        # `np.load` would allocate whatever the header claims.
        stream = io.BytesIO(file.start(MOST_HEADER_BYTES))
        try:
            first_version = npy.read_magic(stream)[0] == 1
            read_header = npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0
            with warnings.catch_warnings(action="ignore"):  # about a damaged header's syntax
                shape, by_column, dtype = read_header(stream)
            samples = np.frombuffer(file.buffer, dtype, offset=stream.tell())
            samples = samples.reshape(shape, order="F" if by_column else "C")
        except Exception as error:  # The header is Python syntax, and can fail in many ways.
            raise DataError(
                f"it is truncated or no array of numbers ({error}); save it again"
            ) from error
        if samples.ndim != 2 or samples.dtype.kind not in "iuf" or not samples.size:
            raise DataError(f"it holds {samples.dtype} of shape {shape}; save samples × columns")
        return Contents(self.track(self.upright(samples), None))

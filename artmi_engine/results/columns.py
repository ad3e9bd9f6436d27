"""Tables given as batches of columns, written as CSV, Parquet or `.npz`."""

import csv
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from artmi_engine.data.file import FORMULA

Batch = Mapping[str, np.ndarray]
"""Columns of one length. Every batch of a table has the same names and types."""

BLOCK_ROWS = 10_000

# What pandas, R or readr takes for a gap, a truth value, a number or a date, even in quotes; and
# the spaces and line ends that they change.
_NO_PLAIN_TEXT = re.compile(
    r"""(?i: na | nani? | n/a | \#n/a (?:[ ]n/a)? | \#na | <na> | null | none | true | false
           | inf (?:inity)? i? | 1\.\#(?:ind|qnan) | 0x[\da-f.p+-]+ | \.?\d [\d.,:/+defil-]* )
        | T | F | \s.* | .*\s | .*\r.*""",
    re.VERBOSE | re.DOTALL,
)


def as_batch(rows: Sequence[Mapping[str, Any]]) -> Batch:
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: np.fromiter((row.get(name) for row in rows), object) for name in names}


def length(batch: Batch) -> int:
    return len(next(iter(batch.values()), ()))


def unfit_for_csv(batch: Batch) -> set[str]:
    """The texts that R or pandas may not get back from a CSV file as they are."""
    columns = (values.tolist() for values in batch.values() if values.dtype.kind in "UO")
    texts = {cell for column in columns for cell in column if isinstance(cell, str)}
    return {text for text in texts if FORMULA.match(text) or _NO_PLAIN_TEXT.fullmatch(text)}


def _defused(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def _cells(values: np.ndarray) -> list[Any]:
    """A float gets the digits of its stored type, not those of a double."""
    if values.dtype.kind != "f":
        return list(map(_defused, values.tolist()))
    import pyarrow as pa
    from pyarrow import compute

    texts = pa.array(values.astype("f4" if values.itemsize < 8 else "f8"), from_pandas=True).cast(
        "string"
    )
    # Without a point, a column of whole numbers would be read as integers.
    texts = compute.replace_substring_regex(texts, r"^-?\d+$", r"\0.0")
    return list(texts.to_numpy(zero_copy_only=False))


def _csv(path: Path, first: Batch, batches: Iterable[Batch]) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(map(_defused, first))
        for batch in batches:
            for start in range(0, length(batch), BLOCK_ROWS):
                columns = (_cells(values[start : start + BLOCK_ROWS]) for values in batch.values())
                writer.writerows(zip(*columns, strict=True))


def _parquet(path: Path, first: Batch, batches: Iterable[Batch]) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    def as_column(values: np.ndarray) -> Any:
        try:
            return pa.array(values, from_pandas=True)
        except pa.ArrowException, UnicodeError:  # Mixed types, or a file name that is no text.
            cells = (v if v is None else str(v).encode(errors="backslashreplace") for v in values)
            return pa.array(cells, pa.string())

    def as_table(batch: Batch) -> Any:
        return pa.table({name: as_column(values) for name, values in batch.items()})

    with parquet.ParquetWriter(path, as_table(first).schema) as writer:
        for batch in batches:
            writer.write_table(as_table(batch))


def _npz(path: Path, first: Batch, batches: Iterable[Batch]) -> None:
    import zipfile

    held = list(batches)
    # `np.savez` takes columns as keywords, so it could not store one named `file`.
    with zipfile.ZipFile(path, "w") as archive:
        for name in first:
            with archive.open(f"{name}.npy", "w", force_zip64=True) as stream:
                np.lib.format.write_array(stream, np.concatenate([batch[name] for batch in held]))


WRITERS: dict[str, Callable[[Path, Batch, Iterable[Batch]], None]] = {
    ".csv": _csv,
    ".parquet": _parquet,
    ".npz": _npz,
}

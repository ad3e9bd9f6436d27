"""SSFF, the track format of EMU and wrassp."""

import re
from functools import lru_cache

import numpy as np

from artmi_engine import Contents, DataError, File, Reader, Signal
from artmi_plugins.readers.numbers import to_float

MAGIC = b"SSFF -- (c) SHLRC"
HEADER_END = re.compile(rb"^-{17}\r?\n", re.MULTILINE)
MOST_HEADER_BYTES = 1 << 20
TYPES = {"CHAR": "S1", "BYTE": "u1", "SHORT": "i2", "LONG": "i4", "FLOAT": "f4", "DOUBLE": "f8"}
LITTLE_ENDIAN = ("IBM-PC", "VAX")

Column = tuple[str, np.dtype, int]


class Ssff(Reader):
    """SSFF tracks from EMU and wrassp, under any extension."""

    name = "ssff"
    role = "track"
    suffixes = (".ssff",)

    def recognises(self, head: File) -> bool:
        return head.data.startswith(MAGIC)

    def read(self, file: File) -> Contents:
        if not (head := file.start(MOST_HEADER_BYTES)).startswith(MAGIC):
            raise DataError(f"it is not SSFF: it does not start with {MAGIC.decode()!r}")
        end = HEADER_END.search(head)
        if not end:
            raise DataError("the file is truncated inside its SSFF header; copy it again")
        header = File(file.path, head[: end.start()]).text
        lines = [words for line in header.split("\n") if len(words := line.split()) > 1]
        fields = {words[0]: words[1] for words in lines}
        for key in ("Machine", "Record_Freq", "Column"):
            if key not in fields:
                raise DataError(f"its SSFF header has no {key} line; export it again")
        order = "<" if fields["Machine"] in LITTLE_ENDIAN else ">"
        columns = [_column(tuple(words), order) for words in lines if words[0] == "Column"]
        samples = _records(file.buffer[end.end() :], columns)
        names = [
            name if count == 1 else f"{name}[{index}]"
            for name, dtype, count in columns
            if dtype.kind != "S"
            for index in range(count)
        ]
        texts = [name for name, dtype, _ in columns if dtype.kind == "S"]
        rate, start = _number(fields, "Record_Freq"), _number(fields, "Start_Time")
        return Contents(
            track=Signal(samples, rate, names, start),
            notes=[f"its text column {name} was not read" for name in texts],
        )


def _number(fields: dict[str, str], key: str) -> float:
    try:
        return to_float(fields.get(key, "0"))
    except ValueError:
        raise DataError(f"its {key} is {fields[key]!r}, not a number; export it again") from None


@lru_cache(maxsize=1024)  # Every file of a corpus has the same.
def _column(words: tuple[str, ...], order: str) -> Column:
    if len(words) != 4 or words[2] not in TYPES or not re.fullmatch(r"0*[1-9][0-9]{0,8}", words[3]):
        raise DataError(
            f"its header line {' '.join(words)!r} is not 'Column NAME TYPE COUNT' "
            f"with a type out of {', '.join(TYPES)}; export it again"
        )
    return words[1], np.dtype(order + TYPES[words[2]]), int(words[3])


def _records(body: memoryview, columns: list[Column]) -> np.ndarray:
    size = sum(dtype.itemsize * count for _, dtype, count in columns)
    records, remainder = divmod(len(body), size)
    if remainder or not records:
        raise DataError(
            f"the file is truncated: {len(body):,} bytes of data are no whole number of "
            f"{size:,}-byte records; copy it again"
            if remainder
            else "it holds a header but no samples; export it again"
        )
    numeric = {dtype for _, dtype, _ in columns if dtype.kind != "S"}
    if not numeric:
        raise DataError("it holds only text columns, and no track")
    if len({dtype for _, dtype, _ in columns}) == 1:
        samples = np.frombuffer(body, columns[0][1]).reshape(records, -1)
        return samples.astype(samples.dtype.newbyteorder("="), copy=False)
    table = np.frombuffer(body, np.uint8).reshape(records, size)
    parts, offset = [], 0
    for _, dtype, count in columns:
        if dtype.kind != "S":
            parts.append(table[:, offset : offset + dtype.itemsize * count].view(dtype))
        offset += dtype.itemsize * count
    with np.errstate(invalid="ignore"):  # Widening a signalling NaN raises the flag.
        return np.concatenate(parts, axis=1)

"""NDI Wave and Vox exports."""

import re

import numpy as np

from artmi_engine import Contents, DataError, DelimitedTable, File, Reader, signal_from_times
from artmi_plugins.readers.columns import drop_empty_rows
from artmi_plugins.readers.ndi_header import find_sensor_blocks

HEADER = re.compile(
    r'^[ "]*(?:(?:Wav|Audio)[ _.]?)?Time(?: ?[(\[]s[)\]])?(?=[ "\t;,]).*?([\t;,]).*', re.M | re.I
)
FIRST_ROW = re.compile(r'^[ "]*[-+.\d].*', re.MULTILINE)
# However the time is headed, and wherever it stands: a plain table would lose the states.
SIGNATURE = re.compile(
    r"(?:frame\W++state|sensor ?\w* status)\W++(?:q0|tx|x\[mm\])"
    r"|(?:wav time|audiotime\[s\]).*\Wq0\b",
    re.I,
)
# The recorder writes -3.697314E28 for no value.
MAX_VALUE = 1e20


class Ndi(Reader):
    """NDI Wave and Vox `.tsv` files, in either layout. A state other than OK is missing."""

    name = "ndi"
    role = "track"

    def recognises(self, head: File) -> bool:
        text = head.text.lower()  # Every file is tested, and the search is slow.
        return ("stat" in text or "q0" in text) and bool(SIGNATURE.search(text))

    def read(self, file: File) -> Contents:
        if not (header := HEADER.search(file.text)):
            # Every sensor's columns have the same names, so only their order tells whose they are.
            raise DataError(
                "its first column is not NDI's 'Wav Time' or 'AudioTime[s]'; keep the columns in "
                "the order of the export"
            )
        if not (first_row := FIRST_ROW.search(file.text, header.end())):
            raise DataError("it holds no samples; export it again")
        separator = header[1]
        headings, blocks = find_sensor_blocks(
            DelimitedTable.split_cells(header[0], separator),
            DelimitedTable.split_cells(first_row[0], separator),
        )
        first_line = file.text.count("\n", 0, first_row.start())
        value_columns = [column for block in blocks for column in block.value_columns.values()]
        state_columns = [block.state_column for block in blocks if block.state_column]
        rows, states = DelimitedTable(file.text, separator, first_line, headings).read_numbers(
            [0, *value_columns, *state_columns], optional=state_columns
        )
        rows, channels = rows[:, : 1 + len(value_columns)], list[str]()
        for block in blocks:
            values = rows[:, 1 + len(channels) : 1 + len(channels) + len(block.value_columns)]
            values[np.abs(values) > MAX_VALUE] = np.nan
            if block.state_column:
                state = states.get(block.state_column, np.full(len(rows), ""))
                values[(state != "OK") & (state != "ok")] = np.nan
            channels += [f"{block.sensor}_{suffix}" for suffix in block.value_columns]
        rows = drop_empty_rows(rows, has_times=True)
        samples = rows[:, 1:].astype(np.float32)
        return Contents(track=signal_from_times(rows[:, 0], samples, channels, unit="mm"))

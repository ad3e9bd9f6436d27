"""Pellet tracks of the Wisconsin X-ray microbeam database."""

import re

import numpy as np

from artmi_engine import Contents, DataError, DelimitedTable, File, Reader, signal_from_times
from artmi_plugins.readers.numbers import NUMBER

PELLETS = ("UL", "LL", "T1", "T2", "T3", "T4", "MNI", "MNM")
CHANNELS = [f"{pellet}_{axis}" for pellet in PELLETS for axis in "xy"]
ROW = re.compile(rf"\s*+(?:{NUMBER}[ \t]++){{{len(CHANNELS)}}}{NUMBER}[ \t]*+$", re.MULTILINE)
AS_BLANKS = str.maketrans(',;|"', "    ")
NOT_TRACKED = 1_000_000
# The database has about 146 samples a second.
MOST_RATE = 10_000


class Microbeam(Reader):
    """X-ray microbeam `.txy` files: the time in µs, then x and y of eight pellets in µm."""

    name = "txy"
    role = "track"
    suffixes = (".txy",)

    def recognises(self, head: File) -> bool:
        named = head.path.name.casefold().endswith(self.suffixes)
        return named and bool(ROW.match(head.text.translate(AS_BLANKS)))

    def read(self, file: File) -> Contents:
        text = file.text.translate(AS_BLANKS)
        if not ROW.match(text):
            raise DataError(
                f"its first line is not a time and {len(CHANNELS)} positions; "
                "for another table, use --reader csv"
            )
        table = DelimitedTable(text, " ", 0, ["time", *CHANNELS])
        rows = table.read_numbers(range(len(table.headings)))[0]
        microns = np.where(np.abs(rows[:, 1:]) < NOT_TRACKED, rows[:, 1:], np.nan)
        track = signal_from_times(rows[:, 0] / 1e6, (microns / 1000).astype("f4"), CHANNELS, "mm")
        if track.rate > MOST_RATE:
            raise DataError("its times are not microseconds; for another table, use --reader csv")
        return Contents(track=track)

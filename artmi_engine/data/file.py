"""What a reader gets, and what it gives back."""

import codecs
import hashlib
import re
import stat
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from artmi_engine.data.signal import Signal
from artmi_engine.data.tier import Tier
from artmi_engine.errors import DataError

HEAD_BYTES = 4096
LARGE_BYTES = 4 << 20
MOST_BYTES = 8 << 30
MOST_TEXT_BYTES = 1 << 30
# A sign on its own is text to a spreadsheet. Leading apostrophes count too, so that dropping
# one from a cell that matches always gives the label back.
FORMULA = re.compile(r"'*\s*[=+\-@].", re.DOTALL)


class File:
    """A file's path and content. The engine reads it, so that it can record what was read."""

    def __init__(self, path: Path, data: bytes | None = None) -> None:
        """Without `data`, the file is read once, in the form that is first asked for."""
        self.path = path
        self._content: bytes | NDArray[np.uint8] | None = data

    @classmethod
    def open(cls, path: Path, *, head_only: bool = False) -> File:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise DataError("it is not a file; name a track, a sound or a label file")
        if head_only:
            return cls(path, cls(path).start(HEAD_BYTES))
        if status.st_size > MOST_BYTES:
            raise DataError(f"it is over the limit of {MOST_BYTES >> 30} GiB a file; split it")
        return cls(path, path.read_bytes() if status.st_size < LARGE_BYTES else None)

    @cached_property
    def data(self) -> bytes:
        if self._content is None:
            self._content = self.path.read_bytes()
        return bytes(self._content)

    @cached_property
    def buffer(self) -> memoryview:
        """The bytes for `numpy.frombuffer`. On a large file this is much faster than `data`."""
        if self._content is None:
            self._content = np.fromfile(self.path, np.uint8)
        return memoryview(self._content).toreadonly()

    @property
    def is_in_memory(self) -> bool:
        """A large file is not, until its `data`, `buffer` or `text` is asked for."""
        return self._content is not None

    def start(self, count: int) -> bytes:
        """The first bytes, such as a header."""
        if self._content is not None:
            return bytes(self._content[:count])
        with self.path.open("rb") as stream:
            return stream.read(count)

    @cached_property
    def digest(self) -> str:
        if self.is_in_memory:
            return hashlib.sha256(self.buffer).hexdigest()
        with self.path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()

    @cached_property
    def text(self) -> str:
        """The text, with LF line ends: by its byte-order mark, else UTF-8, else Windows-1252."""
        from bs4 import UnicodeDammit

        size = self.path.stat().st_size if self._content is None else len(self._content)
        if size > MOST_TEXT_BYTES:
            raise DataError(
                f"it is over the limit of {MOST_TEXT_BYTES >> 30} GiB of text; split it"
            )
        if self.data in (b"", codecs.BOM_UTF8):  # bs4 logs a warning about empty text.
            return ""
        decoded = UnicodeDammit(self.data, user_encodings=["utf-8", "windows-1252", "latin-1"])
        text = decoded.unicode_markup or ""
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


@dataclass(frozen=True, eq=False)
class Contents:
    """What one file holds."""

    track: Signal | None = None
    audio: Signal | None = None
    tiers: Sequence[Tier] = ()

    entries: Sequence[str] = ()
    """In a file that labels many utterances: for each tier, the path of the file it stands for."""

    notes: Sequence[str] = ()
    """What the user should know, as phrases that can follow the file's name."""

    cut_short: bool = False
    """The header promises more audio than there is. Some recorders always write it so."""

    audio_rate: float | None = None
    """The audio rate that labels counted in samples were converted with."""


def from_cell(cell: str) -> str:
    """Without the apostrophe that export puts before text that a spreadsheet would run.

    >>> artmi.from_cell("'=a"), artmi.from_cell("'a")
    ('=a', "'a")
    """
    return cell.removeprefix("'") if FORMULA.match(cell) else cell

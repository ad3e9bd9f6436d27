"""Lists of utterances by name: those to test on, or to leave out."""

import re
from collections.abc import Sequence
from pathlib import Path

from artmi_engine.corpus.discovery import folded
from artmi_engine.corpus.name_matching import (
    GENERIC_HEADING,
    SPEAKER_HEADING,
    UTTERANCE_HEADING,
    NameIndex,
)
from artmi_engine.data.file import File, from_cell
from artmi_engine.data.sheets import NoHeader, read_records, require_key
from artmi_engine.data.tables.workbook import WORKBOOK_SUFFIXES, read_worksheets
from artmi_engine.data.utterance import Entry
from artmi_engine.errors import DataError, concerning, first_few

KEY_HEADING = f"{UTTERANCE_HEADING}|{GENERIC_HEADING}"


class Listed:
    """From names, a file with a name a line, or a table with a column `utterance`."""

    def __init__(self, source: Path | Sequence[str]) -> None:
        self._source = source if isinstance(source, Path) else "the list"
        self.names = _read_names(source) if isinstance(source, Path) else list(source)
        self._members: set[tuple[str, str]] | None = None if self.names else set()

    def __contains__(self, utterance: Entry) -> bool:
        if self._members is None:  # What a name means depends on the whole corpus.
            raise RuntimeError("call require_among before testing for membership")
        return (utterance.speaker, utterance.name) in self._members

    def require_among(self, entries: Sequence[Entry]) -> None:
        """Resolve `names` against `entries`. Raise DataError if one is unknown or ambiguous."""
        if not self.names:
            return
        index = NameIndex(entries)
        matches = {name: index.match_utterance(name) for name in self.names}
        if unknown := [name for name, match in matches.items() if not match.indices]:
            raise DataError(
                f"{self._source}: no utterance is named {first_few(map(repr, unknown))}; "
                "list one name a line"
            )
        for name, match in matches.items():
            if match.rivals:
                raise DataError(
                    f"{self._source}: {name!r} could be {' or '.join(map(repr, match.rivals))}; "
                    "write the name in full"
                )
        self._members = {
            (entries[i].speaker, entries[i].name) for m in matches.values() for i in m.indices
        }


def _read_names(path: Path) -> list[str]:
    with concerning(path):
        try:
            keys, records = read_records(path, KEY_HEADING, "utterance,speaker")
        except NoHeader:
            return _read_lines(File.open(path))
        key = min(keys, key=lambda key: (key != "utterance", not re.match(UTTERANCE_HEADING, key)))
        require_key(records, key)
    headings = list(dict.fromkeys(heading for record in records.values() for heading in record))
    speaker_key = find_speaker_heading(headings)
    parts = ((record.get(speaker_key or ""), record[key]) for record in records.values())
    return ["/".join(map(from_cell, filter(None, cells))) for cells in parts]


def find_speaker_heading(headings: Sequence[str]) -> str | None:
    """Return the heading that says whose utterance a row names."""
    matches = [heading for heading in headings if re.fullmatch(SPEAKER_HEADING, heading)]
    return min(matches, key=lambda heading: heading != "speaker", default=None)


def _read_lines(file: File) -> list[str]:
    is_workbook = file.path.suffix.casefold() in WORKBOOK_SUFFIXES
    text = "".join(read_worksheets(file).values()) if is_workbook else file.text
    lines = (line.strip(' \t,;"') for line in text.split("\n"))
    names = [line for line in lines if line and not line.startswith("# ")]
    return names[1:] if names and re.fullmatch(KEY_HEADING, folded(names[0])) else names

"""Joining the speaker table, the utterance table and the speaker pattern to utterances."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from artmi_engine.corpus.assembly import StoredUtterance
from artmi_engine.corpus.discovery import METADATA_FILE
from artmi_engine.corpus.lists import find_speaker_heading
from artmi_engine.corpus.name_matching import (
    GENERIC_HEADING,
    SPEAKER_HEADING,
    UTTERANCE_HEADING,
    Match,
    NameIndex,
    Precision,
)
from artmi_engine.data.file import File, from_cell
from artmi_engine.data.sheets import (
    NoHeader,
    Records,
    drop_missing_values,
    read_records,
    require_key,
)
from artmi_engine.errors import DataError, concerning, first_few

SPEAKER, UTTERANCE = "speaker", "utterance"
KEY_HEADINGS = {SPEAKER: SPEAKER_HEADING, UTTERANCE: UTTERANCE_HEADING}
EXAMPLE_HEADERS = {SPEAKER: "speaker,group", UTTERANCE: "utterance,text,rate"}


@dataclass
class JoinedMetadata:
    records: list[dict[str, str]]
    """One for each entry."""

    notices: list[str] = field(default_factory=list)
    digests: dict[str, str] = field(default_factory=dict)

    unread_files: dict[str, str] = field(default_factory=dict)
    """Why a table was not read, by its file name."""


class _Row(NamedTuple):
    line_number: int
    name: str
    match: Match
    values: dict[str, str]


def join_metadata(
    root: Path, entries: Sequence[StoredUtterance], speaker_pattern: str | None
) -> JoinedMetadata:
    """An utterance's row overrides its file's name, and that overrides its speaker's row."""
    joined = JoinedMetadata([{} for _ in entries])
    tables = _find_tables(root)
    index = NameIndex(entries if tables else [])
    _join_tables(joined, tables.get(SPEAKER, []), SPEAKER, entries, index)
    for record, entry in zip(joined.records, entries, strict=True) if speaker_pattern else ():
        record.update(_extract_named_groups(speaker_pattern or "", entry))
    _join_tables(joined, tables.get(UTTERANCE, []), UTTERANCE, entries, index)
    return joined


def _find_tables(root: Path) -> dict[str, list[Path]]:
    tables: dict[str, list[Path]] = {}
    for path in sorted(root.glob("[sSuU]*")):
        if match := METADATA_FILE.fullmatch(path.name):
            tables.setdefault(match["kind"].casefold(), []).append(path)
    return tables


def _extract_named_groups(pattern: str, entry: StoredUtterance) -> dict[str, str]:
    file = entry.files[0]
    match = re.search(pattern, file.file_name) or re.search(pattern, file.relative)
    groups = match.groupdict() if match else {}
    return {key.casefold(): value for key, value in groups.items() if value}


def _join_tables(
    joined: JoinedMetadata,
    paths: Sequence[Path],
    kind: str,
    entries: Sequence[StoredUtterance],
    index: NameIndex,
) -> None:
    """Several files of one `kind`, such as a workbook and its CSV export, must not disagree."""
    merged: dict[int, dict[str, str]] = {}
    for path in paths:
        try:
            with concerning(path):
                rows = _read_rows(path, kind, entries, index)
                values_of = _assign_rows(rows)
        except NoHeader:
            joined.unread_files[path.name] = (
                f"a table without a {kind} column; add a header such as {EXAMPLE_HEADERS[kind]!r}"
            )
            continue
        joined.digests[path.name] = File.open(path).digest
        names = [_get_display_name(entry, kind) for entry in entries]
        joined.notices += _describe_gaps(path.name, rows, values_of, names)
        for entry_index, values in values_of.items():
            record = merged.setdefault(entry_index, {})
            for key, value in values.items():
                if record.setdefault(key, value).casefold() != value.casefold():
                    raise DataError(
                        f"{path}: it gives {names[entry_index]} the {key} {value!r}, but "
                        f"{paths[0].name} gives {record[key]!r}; keep one of the files"
                    )
    for entry_index, record in merged.items():
        joined.records[entry_index].update(record)


def _read_rows(
    path: Path, kind: str, entries: Sequence[StoredUtterance], index: NameIndex
) -> list[_Row]:
    keys, records = read_records(
        path, f"{KEY_HEADINGS[kind]}|{GENERIC_HEADING}", EXAMPLE_HEADERS[kind], allow_row_names=True
    )
    specific = [key for key in keys if re.fullmatch(KEY_HEADINGS[kind], key)]
    match_name = index.match_speaker if kind == SPEAKER else index.match_utterance

    def count_matches(key: str) -> int:
        return sum(bool(match_name(row[key]).indices) for row in records.values() if key in row)

    # Under `utterance` may stand the text, beside the name under `file`.
    candidates = specific or keys
    key = max(candidates, key=count_matches) if len(candidates) > 1 else candidates[0]
    require_key(records, key)
    if kind == UTTERANCE:
        rows = _match_utterances(records, key, entries, index)
    else:
        rows = [
            _Row(line_number, name := from_cell(record.pop(key)), match_name(name), record)
            for line_number, record in drop_missing_values(records, [key]).items()
        ]
    for row in rows:
        if row.match.rivals:
            raise DataError(
                f"line {row.line_number} names {row.name!r}, which could be "
                f"{' or '.join(map(repr, row.match.rivals))}; write the name in full, in a column "
                "formatted as text"
            )
    return _discard_displaced_matches(rows)


def _match_utterances(
    records: Records, key: str, entries: Sequence[StoredUtterance], index: NameIndex
) -> list[_Row]:
    headings = list(dict.fromkeys(heading for record in records.values() for heading in record))
    speaker_key = find_speaker_heading(headings)
    sessions = {record["session"] for record in records.values() if "session" in record}
    # Otherwise the column only labels sessions, which the directories do not tell apart.
    has_sessions = any(index.match_session(session).indices for session in sessions)
    rows = []
    for line_number, record in drop_missing_values(records, [key, speaker_key or key]).items():
        speaker = record.get(speaker_key) if speaker_key else None
        name = "/".join(map(from_cell, filter(None, [speaker, record.pop(key)])))
        match = index.match_utterance(name, record.get("session") if has_sessions else None)
        speakers = {entries[entry_index].speaker for entry_index in match.indices}
        if speaker_key and not speaker and len(speakers) > 1:
            raise DataError(
                f"line {line_number} has no {speaker_key}, and {first_few(sorted(speakers), 3)} "
                f"each have an utterance {name!r}; fill in the {speaker_key}"
            )
        record.pop(SPEAKER, None)
        rows.append(_Row(line_number, name, match, record))
    return rows


def _discard_displaced_matches(rows: Sequence[_Row]) -> list[_Row]:
    """The row `1` does not reach `01` if `01` has a row of its own."""
    claimed = {
        i for row in rows if row.match.precision < Precision.NUMERIC for i in row.match.indices
    }
    return [
        row._replace(match=Match([i for i in row.match.indices if i not in claimed]))
        if row.match.precision == Precision.NUMERIC
        else row
        for row in rows
    ]


def _assign_rows(rows: Sequence[_Row]) -> dict[int, dict[str, str]]:
    """Return the values of each entry that has a row. `ann/u1` overrides a row for every `u1`."""
    rows_of: dict[int, dict[bool, _Row]] = {}
    for row in rows:
        for entry_index in row.match.indices:
            earlier = rows_of.setdefault(entry_index, {}).setdefault("/" in row.name, row)
            if earlier.values != row.values:
                raise DataError(
                    f"line {row.line_number} gives {row.name!r} other values than line "
                    f"{earlier.line_number}; keep one"
                )
    return {
        entry_index: {k: v for _, row in sorted(entry_rows.items()) for k, v in row.values.items()}
        for entry_index, entry_rows in rows_of.items()
    }


def _get_display_name(entry: StoredUtterance, kind: str) -> str:
    return entry.speaker if kind == SPEAKER else f"{entry.speaker}/{entry.name}"


def _describe_gaps(
    file_name: str, rows: Sequence[_Row], values_of: dict[int, dict[str, str]], names: Sequence[str]
) -> Iterator[str]:
    """Name the rows without a recording, the recordings without a row, and missing values."""
    if unmatched := dict.fromkeys(row.name for row in rows if not row.match.indices):
        yield f"{file_name} names {first_few(unmatched, 3)}, which the corpus lacks"
    if absent := dict.fromkeys(name for i, name in enumerate(names) if i not in values_of):
        yield f"{file_name} has no row for {first_few(absent)}"
    gaps = []
    for key in dict.fromkeys(key for row in rows for key in row.values):
        if missing := dict.fromkeys(names[i] for i in sorted(values_of) if key not in values_of[i]):
            gaps.append(f"no {key} for {first_few(missing, 3)}")
    if gaps:
        yield f"{file_name} has {', and '.join(gaps)}"

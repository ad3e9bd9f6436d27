"""Labels as a table: CSV with a header, or the text that Audacity, ELAN and Praat export."""

import re
import string
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from artmi_engine import Contents, DataError, DelimitedTable, File, Floats, Reader, Tier, from_cell
from artmi_plugins.readers import elan_export
from artmi_plugins.readers.empty_labels import clear_missing_labels, clear_praat_placeholders
from artmi_plugins.readers.label_columns import (
    FREQUENCIES,
    IS_TIME,
    LABELS,
    MILLISECONDS,
    ROLES,
    find_columns,
    find_label_table,
    get_label_rank,
    parse_time,
)
from artmi_plugins.readers.words import collapse_reversed_pauses, word_tier

MAX_MEDIAN_SECONDS, ROUNDING_SECONDS = 30, 0.002
FILE_HEADING = re.compile(r"speaker|participant|annotator|session|file ?path")
# Units that span several phones, and are repeated in the row of each.
WORD_HEADING = re.compile(r"(?:.+[ _-])?(?:words?|syllables?)|wrd|ort(?:-mau)?", re.IGNORECASE)
PRAAT_HEADINGS = {"tmin", "text", "tmax"}

Column = Sequence[str]


class LabelTable(Reader):
    """Labels as CSV or TSV with the columns start, end and label; or Audacity's or ELAN's text."""

    name = "csv-labels"
    role = "labels"

    def recognises(self, head: File) -> bool:
        has_suffix = head.path.suffix.casefold() in (".csv", ".tsv", ".txt", ".table")
        return has_suffix and bool(find_label_table(head.text))

    def read(self, file: File) -> Contents:
        if not (table := find_label_table(file.text)):
            raise DataError("it has no header with start, end and label; add one")
        headings = table.headings
        starts, ends, columns = _parse_rows(table)
        if any(len(set(columns[i])) > 1 for i in find_columns(headings, "utterance")[:1]):
            return Contents(
                notes=["not used: it labels several utterances; give each its own file"]
            )
        with np.errstate(invalid="ignore", over="ignore"):
            durations = np.sort(ends - starts)
        if len(durations) > 2 and durations[len(durations) // 2] > MAX_MEDIAN_SECONDS:
            raise DataError(
                "its times cannot be seconds; name the columns start_ms and end_ms if so"
            )
        if not len(starts):
            return Contents(notes=["it has no rows below its header"])
        if not (label_columns := _find_label_columns(headings, columns)):
            return Contents(notes=["not used: it has start and end times, but no column of labels"])
        notes = clear_missing_labels(table, columns, label_columns)
        ends, reversal_notes = collapse_reversed_pauses(starts, ends, columns[label_columns[0]])
        tiers = list(_make_tiers(headings, starts, ends, columns, label_columns))
        if set(headings) >= PRAAT_HEADINGS:
            tiers, praat_notes = clear_praat_placeholders(tiers)
            notes += praat_notes
        return Contents(tiers=tiers, notes=[*notes, *reversal_notes])


def _find_time_columns(headings: Sequence[str]) -> tuple[int, int]:
    """Return the columns of the start and of the end, or else of the duration."""
    starts = find_columns(headings, "start")
    ends = find_columns(headings, "end") or find_columns(headings, "duration")
    present = {"start": starts, "end": ends, "label": len(list(filter(None, headings))) > 2}
    if missing := next((role for role, columns in present.items() if not columns), None):
        raise DataError(
            f"its header has {', '.join(filter(None, headings[:8]))}, but no {missing} column; "
            "a table of labels needs start, end (or duration) and label"
        )
    return starts[0], ends[0]


def _parse_rows(table: DelimitedTable) -> tuple[Floats, Floats, list[list[str]]]:
    """Return starts and ends in seconds, and the cells of each column."""
    headings, time_columns = table.headings, _find_time_columns(table.headings)
    rows = table.read_rows(allow_lone_quotes=True)
    rows = {line_number: row for line_number, row in rows.items() if row[0] != FREQUENCIES}
    times = []
    for column in time_columns:
        values = []
        for line_number, row in rows.items():
            try:
                values.append(parse_time(row[column]))
            except ValueError as error:
                raise DataError(
                    f"line {line_number} has {row[column][:40]!r} in column {headings[column]}, "
                    "expected a time; correct it"
                ) from error
        times.append(
            np.array(values) / (1000 if MILLISECONDS.search(headings[column].lower()) else 1)
        )
    starts, ends = times
    if not find_columns(headings, "end"):
        with np.errstate(invalid="ignore", over="ignore"):
            ends = (starts + ends).round(9)
    return starts, ends, [[row[index] for row in rows.values()] for index in range(len(headings))]


def _make_tiers(
    headings: Sequence[str],
    starts: Floats,
    ends: Floats,
    columns: Sequence[Column],
    label_columns: Sequence[int],
) -> Iterator[Tier]:
    times, all_rows = np.array([starts, ends]), list(range(len(starts)))

    def make_tier(name: str | None, cells: Column, rows: Sequence[int]) -> Tier:
        label_of = {cell: from_cell(cell) for cell in set(cells)}
        first, last = times[:, np.array(rows, int)]
        points = bool(rows) and bool((first == last).all())
        return Tier.of_columns(name, first, last, [label_of[cells[i]] for i in rows], points=points)

    names = _name_tiers([headings[column] for column in label_columns])
    main_column = label_columns[0]
    if any(map(elan_export.TIME_HEADING.fullmatch, headings)):
        annotations = [c for c in label_columns if headings[c].casefold() == "annotation"]
        if not annotations:
            cells_of = {
                name or headings[column]: columns[column]
                for column, name in zip(label_columns, names, strict=True)
            }
            yield from elan_export.merge_repeated_cells(cells_of, starts, ends)
            return
        main_column = annotations[0]
    tier_column = _find_tier_column(headings, starts, ends, columns, main_column)
    for column, name in zip(label_columns, names, strict=True):
        cells = columns[column]
        if column == main_column and tier_column is not None:
            rows_of = defaultdict(list)
            for row, tier_name in enumerate(columns[tier_column]):
                rows_of[from_cell(tier_name.strip())].append(row)
            yield from (make_tier(key or None, cells, rows) for key, rows in rows_of.items())
        elif column == main_column:
            yield make_tier(name, cells, all_rows)
        elif WORD_HEADING.fullmatch(headings[column]):
            words = list(map(str.strip, cells))
            yield word_tier(headings[column], starts, ends, columns[main_column], words)
        else:
            rows = [row for row in all_rows if cells[row].strip()]
            yield make_tier(name or headings[column], cells, rows)


def _find_tier_column(
    headings: Sequence[str], starts: Floats, ends: Floats, columns: Sequence[Column], main: int
) -> int | None:
    """`type` or `level` may only say what a label is. Rows of several tiers would overlap."""
    order = np.argsort(starts)
    has_overlaps = (starts[order][1:] < ends[order][:-1] - ROUNDING_SECONDS).any()
    is_generic = get_label_rank(headings[main]) > 1
    for column in find_columns(headings, "tier"):
        is_single_level = headings[column].lower() == "level" and len(set(columns[column])) == 1
        if "tier" in headings[column].lower() or (is_generic and (has_overlaps or is_single_level)):
            return column
    return None


def _find_label_columns(headings: Sequence[str], columns: Sequence[Column]) -> list[int]:
    """Return the columns that hold labels, the likeliest for phones first."""
    roles = [*ROLES.values(), FILE_HEADING]
    ranks = {
        column: get_label_rank(heading)
        for column, heading in enumerate(headings)
        if heading and not any(role.fullmatch(heading.casefold()) for role in roles)
    }
    ranked = sorted(ranks, key=ranks.__getitem__)
    texts = [column for column in ranked if not _is_numeric(columns[column], ranks[column])]
    # Numbers are labels where no better column is meant for them, unless they only count rows.
    if ranked and not any(ranks[column] < len(LABELS) for column in texts):
        cells = columns[ranked[0]]
        is_counter = texts and len(set(cells)) == len(cells)
        is_elan_tier = any(map(elan_export.TIME_HEADING.fullmatch, headings))
        is_meant = ranks[ranked[0]] < len(LABELS) or is_elan_tier
        if ranked[0] not in texts and is_meant and not is_counter:
            return [ranked[0], *texts]
    return texts


def _is_numeric(cells: Column, rank: int) -> bool:
    """Return whether a column numbers its rows or holds measurements."""
    if rank <= 1:  # Phones may be SAMPA's digits.
        return False
    values = {cell.strip() for cell in set(cells)}
    stems = {value.rstrip(string.digits) for value in values}
    is_counter = len(values) == len(cells) > 2 and len(stems) == 1
    markers = DelimitedTable.MISSING_TEXT | {"nan", "null", "None"}
    return is_counter or all(IS_TIME.fullmatch(value) or value in markers for value in values)


def _name_tiers(headings: Sequence[str]) -> list[str | None]:
    """Names by which the likeliest column is the default tier, and equally likely ones a question.

    A tier without a name goes by the file's extension, which stands for phones.
    """
    ranks = list(map(get_label_rank, headings))
    names: list[str | None] = list(headings)
    if ranks[0] > 0:
        # As a tier's name, `segment` would settle what as a heading it leaves open.
        names = [f"column:{n}" if n.casefold().startswith("segment") else n for n in headings]
    if ranks[0] < min(ranks[1:], default=len(LABELS)) and (ranks[0] > 1 or not ranks[1:]):
        names[0] = None
    return names

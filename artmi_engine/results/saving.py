"""A result's document as a folder, and back."""

import json
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from artmi_engine.arrays import Row
from artmi_engine.corpus.discovery import OUTPUT_MARK
from artmi_engine.data.file import File
from artmi_engine.errors import DataError, concerning
from artmi_engine.methods.options import RUNNING, Options, option
from artmi_engine.parallel.progress import tracked
from artmi_engine.results.columns import WRITERS, as_batch, unfit_for_csv
from artmi_engine.results.output import (
    file_name,
    marked_folder,
    parse_output_path,
    record_of,
    require_free,
    written_whole,
)
from artmi_engine.results.textgrid import Segmentation, write_segments

FORMAT_VERSION = 1
JSON_FILE, STUDY_FILE, PAGE_FILE = "results.json", "rerun.toml", "report.html"
FIGURES, SEGMENTS = "figures", "segments"
KEYS = {"analysis": str, "results": list, "provenance": dict}

Document = dict[str, Any]


class Saving(Options):
    out: Path | None = option(
        None,
        "Save tables and report here.",
        metavar="DIR",
        panel=RUNNING,
        read=lambda written, _: parse_output_path(written),
    )
    overwrite: bool = option(False, "Replace artmi's own, unchanged files.", panel=RUNNING)
    report: bool = option(True, "With --out, draw the page and figures.", panel=RUNNING)

    def require_room(self) -> None:
        """Fail before a long analysis if its result could not be saved."""
        if self.out:
            names = [JSON_FILE, "results.csv", STUDY_FILE, *[PAGE_FILE, FIGURES] * self.report]
            paths = [self.out / name for name in names]
            require_free(paths, overwrite=self.overwrite, find_unrecorded=unrecorded_files)


def as_json(document: Document) -> str:
    """A table's rows take a line each, which is also several times faster to write."""
    dump, entries = partial(json.dumps, allow_nan=False), []
    for key, value in document.items():
        if isinstance(value, list) and value:
            text = "[\n  " + ",\n  ".join(map(dump, value)) + "\n]"
        else:
            text = dump(value, indent=2)
        entries.append(f"  {dump(key)}: " + text.replace("\n", "\n  "))
    return "{\n" + ",\n".join(entries) + "\n}"


def tables_in(document: Document) -> dict[str, list[Row]]:
    tables = {name: rows for name, rows in document.items() if isinstance(rows, list)}
    for name, part in document.get("parts", {}).items():
        tables |= {f"{name}.{table}": rows for table, rows in tables_in(part).items()}
    return tables


def save_folder(
    folder: Path,
    document: Document,
    segments: Mapping[str, Sequence[Segmentation]],
    report: Mapping[str, bytes],
    *,
    overwrite: bool,
    inputs: Collection[Path],
) -> list[Path]:
    import tomli_w

    tables = {file_name(name): as_batch(rows) for name, rows in tables_in(document).items()}
    # If one table needs Parquet, those that it is joined with do too.
    formats = [".csv", ".parquet"] if any(map(unfit_for_csv, tables.values())) else [".csv"]
    sheets = {name + suffix: table for suffix in formats for name, table in tables.items()}
    segments = {f"{part}.{SEGMENTS}".lstrip("."): own for part, own in segments.items() if own}
    texts = {JSON_FILE: as_json(document) + "\n"}
    texts |= {STUDY_FILE: tomli_w.dumps(document["study"])} if "study" in document else {}
    files = {name: text.encode(errors="backslashreplace") for name, text in texts.items()} | {
        **report
    }
    names = [*(name for name in files if "/" not in name), *sheets, *segments]
    names += dict.fromkeys(name.partition("/")[0] for name in files if "/" in name)
    paths = [folder / name for name in names]
    with written_whole(
        paths, overwrite=overwrite, record=True, find_unrecorded=unrecorded_files, inputs=inputs
    ) as (first, *_):
        for name, content in files.items():
            if not (path := first.parent / name).parent.exists():
                marked_folder(path.parent)
            path.write_bytes(content)
        for name, table in tracked(list(sheets.items()), "Saving tables"):
            WRITERS[Path(name).suffix](first.with_name(name), table, [table])
        for name, found in segments.items():
            write_segments(first.with_name(name), found)
    return paths


def read_document(path: Path) -> Document:
    with concerning(path):
        try:
            return _checked(json.loads(File.open(path).text))
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            raise DataError(f"it is no result of artmi ({error!r}); name a {JSON_FILE}") from error


def _checked(document: Document) -> Document:
    if document["format"] > FORMAT_VERSION:
        raise DataError(f"it has format {document['format']}, from a newer artmi; upgrade artmi")
    for key, kind in (
        KEYS | {k: dict for k in ("sketches", "study", "parts") if k in document}
    ).items():
        if not isinstance(document.get(key), kind):
            raise TypeError(f"{key} is no {kind.__name__}")
    for part in document.get("parts", {}).values():
        _checked(part)
    if not all(isinstance(row, dict) for rows in tables_in(document).values() for row in rows):
        raise TypeError("a row is no dict")
    return document


def unrecorded_files(folder: Path) -> list[Path]:
    """The files of a result that was saved without a record, going by their names."""
    try:
        with concerning(folder):
            if record_of(folder / JSON_FILE).exists():
                return []
            earlier = read_document(folder / JSON_FILE)
    except DataError:
        return []
    sheets = [f"{file_name(name)}.csv" for name in tables_in(earlier)]
    files = [folder / name for name in (JSON_FILE, STUDY_FILE, PAGE_FILE, *sheets)]
    if (folder / FIGURES / OUTPUT_MARK).exists():
        twins = ((svg, svg.with_suffix(".pdf")) for svg in (folder / FIGURES).glob("*.svg"))
        files += [path for pair in twins if pair[1].exists() for path in pair]
    for name in (SEGMENTS, *(f"{file_name(part)}.{SEGMENTS}" for part in earlier.get("parts", ()))):
        if (folder / name / OUTPUT_MARK).exists():
            files += (folder / name).glob("*/*.TextGrid")
    return [path for path in files if path.is_file()]

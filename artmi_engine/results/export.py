"""Samples, labels or features as tables, and labels as TextGrids."""

import itertools
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path
from typing import Literal

import numpy as np

from artmi_engine.corpus.assembly import StoredUtterance
from artmi_engine.data.file import Contents
from artmi_engine.data.signal import Signal
from artmi_engine.data.tier import Tier
from artmi_engine.data.utterance import Corpus, Utterance
from artmi_engine.errors import DataError, UsageError, concerning, first_few, unknown_name
from artmi_engine.frames.options import FrameOptions
from artmi_engine.frames.table import FrameTable, told_apart
from artmi_engine.methods.registry import Engine
from artmi_engine.parallel.progress import tracked
from artmi_engine.results.columns import WRITERS, Batch, length, unfit_for_csv
from artmi_engine.results.output import parse_output_path, written_whole
from artmi_engine.results.preprocessed import PreprocessorSpecs, Steps
from artmi_engine.results.textgrid import Segmentation, textgrid_text, write_segments

TIME_DECIMALS = 9
BATCH_ROWS = 16_384
TEXTGRID = ".textgrid"

What = Literal["samples", "labels"]
Data = Contents | Corpus | Sequence[FrameTable]


def export(
    data: Data,
    out: str | PathLike[str],
    *,
    what: What | None = None,
    preprocess: PreprocessorSpecs = None,
    ignore_design: str | Sequence[str] | None = None,
    overwrite: bool = False,
    engine: Engine | None = None,
) -> int:
    """Write a file's contents, a corpus or frame tables, and return the number of rows.

    The name of `out` sets the format: `.csv`, `.parquet`, `.npz`, or `.TextGrid` for labels, which
    for a corpus is a folder. `what` picks samples or labels where there are both, and `preprocess`
    changes the tracks' samples first. A CSV file with text that R or pandas would misread, such as
    `NA` or `@@`, gets a `.csv.parquet` beside it. `overwrite` replaces only an unchanged export.

    A corpus's samples are corrected for a moving head, unless `ignore_design` is "head".
    Times are in seconds; a frame's is the centre of its window.

    >>> track = artmi.Signal(np.zeros((50, 2)), 100, ["tt_x", "tt_y"])
    >>> artmi.export(artmi.Contents(track), "track.csv")
    50
    """
    return write_export(
        data,
        parse_output_path(out),
        what,
        preprocess,
        ignore_design,
        overwrite=overwrite,
        engine=engine,
    )[0]


def write_export(
    data: Data,
    out: Path,
    what: What | None,
    preprocess: PreprocessorSpecs,
    ignore_design: str | Sequence[str] | None,
    *,
    overwrite: bool,
    engine: Engine | None,
) -> tuple[int, list[str]]:
    """The number of rows, and what the user should know."""
    suffix, notices = format_of(out), list[str]()
    if what not in (None, "samples", "labels"):
        raise unknown_name("content", str(what), ["samples", "labels"])
    if suffix == TEXTGRID and (what == "samples" or not isinstance(data, Contents | Corpus)):
        raise UsageError(f"{out}: a TextGrid holds only labels; choose another format")
    what = "labels" if suffix == TEXTGRID else what
    ignored = FrameOptions.of({"ignore_design": ignore_design}).ignored
    correct_head = isinstance(data, Corpus) and what != "labels" and "head" not in ignored
    steps = Steps(preprocess, engine or Engine(), correct_head=correct_head)
    if isinstance(data, Corpus):
        require_apart(out, data)
    with written_whole([out], overwrite=overwrite, record=True) as (draft,):
        if preprocess or correct_head:
            if what == "labels" or not isinstance(data, Contents | Corpus):
                raise UsageError("a preprocessor changes samples; export those, or drop it")
            data = steps.applied_to(data)
        if suffix == TEXTGRID:
            assert isinstance(data, Contents | Corpus)
            return _textgrids(data, draft), notices
        rows, unfit = _table(data, what, draft)
        if unfit:
            _table(data, what, beside := draft.with_name(f"{draft.name}.parquet"))
            notices.append(
                f"R and pandas do not read {first_few(map(repr, sorted(unfit)), 3)} from CSV as "
                f"written; {beside.name} holds the same table exactly"
            )
    return rows, [*steps.notices, *notices]


def require_apart(out: Path, corpus: Corpus) -> None:
    """Even a file that artmi exported may since have become a recording."""
    stored = (entry for entry in corpus.entries if isinstance(entry, StoredUtterance))
    with concerning(out):
        if out.is_file() and any(
            found.path.exists() and out.samefile(found.path) for e in stored for found in e.files
        ):
            raise UsageError("it is a file of the corpus; choose another name")


def format_of(out: Path) -> str:
    if (suffix := out.suffix.casefold()) not in (*WRITERS, TEXTGRID):
        raise UsageError(f"{out}: give --out a name that ends in {', '.join(WRITERS)} or .TextGrid")
    return suffix


def _table(data: Data, what: What | None, path: Path) -> tuple[int, set[str]]:
    """The number of rows, and any texts that the format does not keep."""
    suffix, batches = format_of(path), _batches(data, what)
    if (first := next(batches, None)) is None:
        raise DataError(f"there are no {what or 'samples'} to export; see `artmi info` or `check`")
    sizes, unfit = [], set[str]()

    def watched() -> Iterator[Batch]:
        for batch in itertools.chain([first], batches):
            sizes.append(length(batch))
            unfit.update(unfit_for_csv(batch) if suffix == ".csv" else ())
            yield batch

    WRITERS[suffix](path, first, watched())
    return sum(sizes), unfit


def _batches(data: Data, what: What | None) -> Iterator[Batch]:
    if isinstance(data, Contents):
        if (signal := data.track or data.audio) and what != "labels":
            yield _samples(signal)
        elif what != "samples" and (data.tiers or not signal):
            yield _labels(data.tiers)
    elif not isinstance(data, Corpus):
        yield from _features(data)
    elif what == "labels":
        yield from (_owned(u, _labels(u.tiers)) for u in _read(data) if u.tiers)
    else:
        # A first pass finds every channel, since all rows need the same columns.
        names = dict.fromkeys(
            name
            for u in _read(data, "Finding channels")
            if u.ema
            for name in _samples(u.ema.cut(0, 1))
        )
        for utterance in _read(data):
            if utterance.ema:
                own, absent = _samples(utterance.ema), np.full(len(utterance.ema), np.nan)
                columns = {
                    n: own.get(n, absent).astype("f8" if n == "time" else "f4") for n in names
                }
                yield _owned(utterance, columns)


def _read(corpus: Corpus, task: str = "Exporting") -> Iterator[Utterance]:
    return (entry.read(audio=False) for entry in tracked(corpus.entries, task))


def _owned(utterance: Utterance, batch: Batch) -> Batch:
    rows = length(batch)
    return {
        "speaker": np.full(rows, utterance.speaker),
        "utterance": np.full(rows, utterance.name),
        **batch,
    }


def _samples(signal: Signal) -> Batch:
    names = told_apart(["time", "speaker", "utterance", *signal.channels])[3:]
    columns = dict(zip(names, signal.samples.T, strict=True))
    return {"time": signal.times.round(TIME_DECIMALS), **columns}


def _labels(tiers: Sequence[Tier]) -> Batch:
    return {
        "tier": np.array([tier.name or "" for tier in tiers for _ in tier.labels], str),
        "start": np.concatenate([[], *(tier.starts for tier in tiers)]),
        "end": np.concatenate([[], *(tier.ends for tier in tiers)]),
        "label": np.array([label for tier in tiers for label in tier.labels], str),
    }


def _features(tables: Sequence[FrameTable]) -> Iterator[Batch]:
    names = dict.fromkeys(name for table in tables for name in table.columns)
    placed = any(table.place is not None for table in tables)
    for table in tables:
        own = dict(zip(table.columns, table.features.T, strict=True))
        absent = np.full(len(table.time), np.nan, np.float32)
        place = np.zeros(len(table.time)) if table.place is None else table.place
        batch = {
            "speaker": table.speakers,
            "utterance": table.utterance,
            "time": table.time.round(TIME_DECIMALS),
            "label": table.label,
            "group": table.group.astype(np.int64),
            **({"place": place.astype(np.int64)} if placed else {}),
            **{name: own.get(name, absent) for name in names},
        }
        for first in tracked(range(0, len(absent), BATCH_ROWS), f"Exporting {table.speaker}"):
            yield {name: values[first : first + BATCH_ROWS] for name, values in batch.items()}


def _textgrids(data: Contents | Corpus, draft: Path) -> int:
    grids = (
        [Segmentation("", "", (0.0, 0.0), data.tiers)]
        if isinstance(data, Contents)
        else [Segmentation(u.speaker, u.name, (0.0, 0.0), u.tiers) for u in _read(data)]
    )
    if not (grids := [grid for grid in grids if any(grid.tiers)]):
        raise DataError("there are no labels to export; see `artmi info` or `check`")
    if isinstance(data, Contents):
        draft.write_text(textgrid_text(*data.tiers, span=(0.0, 0.0)), "utf-8", "backslashreplace")
    else:
        write_segments(draft, grids)
    return sum(len(tier) for grid in grids for tier in grid.tiers)

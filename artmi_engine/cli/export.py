"""`artmi export`"""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from artmi_engine.analysis.calling import frame_table
from artmi_engine.analysis.visit import NO_LABELS
from artmi_engine.cli.console import notify
from artmi_engine.cli.options import flag, only, parse_path, taking
from artmi_engine.cli.progress import showing_progress
from artmi_engine.corpus.discovery import folded
from artmi_engine.corpus.formats import read_file
from artmi_engine.corpus.lists import Listed
from artmi_engine.corpus.loading import Search, load_corpus
from artmi_engine.data.file import Contents
from artmi_engine.data.utterance import Corpus
from artmi_engine.errors import TooLittleData, UsageError, counted, unknown_name
from artmi_engine.frames.options import FrameOptions
from artmi_engine.frames.table import FrameTable
from artmi_engine.methods.options import RUNNING
from artmi_engine.methods.registry import Engine
from artmi_engine.results.export import TEXTGRID, format_of, require_apart, write_export
from artmi_engine.results.inputs import find_input_paths
from artmi_engine.results.output import parse_output_path, require_free
from artmi_engine.results.saving import Saving

Source = Annotated[
    Path, typer.Argument(metavar="PATH", parser=parse_path, help="One file, or a corpus's folder.")
]
Out = Annotated[Path, flag("--out", "A .csv, .parquet, .npz or .TextGrid.", "FILE", RUNNING)]
What = Annotated[
    Literal["samples", "labels", "features"] | None,
    flag("--what", "Samples, labels, or a corpus's features (its default).", "WHAT"),
]


CORPUS_OPTIONS = ("speaker", "exclude")
"""The options for frames that choose whole utterances, and so suit samples and labels too."""


@taking(FrameOptions.declared(), Search.declared(), only(Saving, "overwrite"))
def export(path: Source, out: Out, what: What = None, **given: Any) -> None:
    """Write the samples, labels or features of a file or a corpus for R, pandas or Praat."""
    usual: What = "labels" if format_of(out) == TEXTGRID else "features" if path.is_dir() else None
    what, search, overwrite = what or usual, Search.taken_from(given), given.pop("overwrite", False)
    preprocess = None if what == "features" else given.pop("preprocess", None)
    ignore_design = None if what == "features" else given.pop("ignore_design", None)
    allowed = CORPUS_OPTIONS if path.is_dir() else ()
    if what != "features" and (refused := [name for name in given if name not in allowed]):
        flags = ", ".join(f"--{name.replace('_', '-')}" for name in refused)
        raise UsageError(
            f"samples and labels are exported whole; drop {flags}, or export a corpus's features"
        )
    out = parse_output_path(out)
    engine = Engine()
    data: Contents | Corpus | Sequence[FrameTable]
    if not path.is_dir():
        reader, *more = search.pop("reader", [None])
        if what == "features" or search or more:
            raise UsageError(f"{path}: this is one file; name its corpus's folder, or drop options")
        if out.exists() and path.exists() and out.samefile(path):
            raise UsageError(f"{out} is the file to export; choose another name")
        data = read_file(path, reader=reader, engine=engine)
        notices = [*engine.failures, *(f"{path}: {note}" for note in data.notes)]
        if skipped := sum(held.zero_length for held in data.tiers):
            notices.append(f"{path}: left out {counted(skipped, 'interval')} of no length")
    else:
        skip_bad = given.get("skip_bad", False)
        with showing_progress():
            data = corpus = load_corpus(path, skip_bad=skip_bad, engine=engine, **search)
        notices = [*engine.failures, *corpus.notices]
        written = FrameOptions.written(given)
        require_apart(out, corpus)
        require_free([out], overwrite=overwrite, inputs=find_input_paths(written))
        if what == "features":
            data = tables = _compute_features(corpus, engine, given)
            notices = tables[0].notices
        else:
            data = _select_utterances(corpus, given.get("speaker", []), written.get("exclude"))
    part = None if what == "features" else what
    with showing_progress():
        rows, remarks = write_export(
            data, out, part, preprocess, ignore_design, overwrite=overwrite, engine=engine
        )
    notify([*notices, *remarks, f"wrote {counted(rows, 'row')} to {out}"])


def _compute_features(corpus: Corpus, engine: Engine, options: dict[str, Any]) -> list[FrameTable]:
    try:
        with showing_progress():
            return frame_table(corpus, engine=engine, **options)
    except TooLittleData as error:
        if NO_LABELS not in str(error):
            raise
        raise TooLittleData(f"{error}; --what samples exports without labels") from error


def _select_utterances(corpus: Corpus, speakers: Sequence[str], exclude: Path | None) -> Corpus:
    """Return the utterances of `speakers`, or of all, that the file `exclude` does not list."""
    selected = set() if speakers else set(corpus.speakers)
    for name in speakers:
        matches = [speaker for speaker in corpus.speakers if folded(speaker) == folded(name)]
        if not matches:
            raise unknown_name("speaker", name, corpus.speakers)
        selected.update([name] if name in matches else matches)
    excluded = Listed(exclude or [])
    excluded.require_among(corpus.entries)
    return Corpus(e for e in corpus.entries if e.speaker in selected and e not in excluded)

"""Analyses from Python: a function for each, the frame table, and saved results."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from artmi_engine.analysis import Analysis
from artmi_engine.analysis.runner import CorpusLike, Run
from artmi_engine.analysis.visit import Job
from artmi_engine.arrays import Tables
from artmi_engine.corpus.loading import Search
from artmi_engine.errors import UsageError
from artmi_engine.frames.speaker import Speaker
from artmi_engine.frames.table import FrameTable
from artmi_engine.methods.registry import Engine
from artmi_engine.parallel import Workers
from artmi_engine.parallel.progress import Progress
from artmi_engine.report.presenter import PartsPresenter, Presenter
from artmi_engine.results.result import Result
from artmi_engine.results.saving import JSON_FILE, Document, Saving, read_document

ARGUMENTS = """
corpus : folder, Corpus, or Utterances
engine : Engine
    Only needed for methods that are not installed.
progress : callable
    Called with the task, the steps done and the steps in all.

Returns
-------
Result
"""


def function_of(kind: type[Analysis]) -> Callable[..., Result]:
    """The function that takes an analysis's command-line options as its arguments."""
    declared = {**kind.declared(), **Search.declared(), **Workers.declared(), **Saving.declared()}
    leading = [*(key for key, each in declared.items() if each.usage.positional), "corpus"]

    def call(
        *words: Any, engine: Engine | None = None, progress: Progress | None = None, **given: Any
    ) -> Result:
        if len(words) > len(leading) or not given.keys().isdisjoint(leading[: len(words)]):
            raise UsageError(f"give {', '.join(leading)} once, and all other arguments by name")
        given |= dict(zip(leading, words, strict=False))
        engine, corpus = engine or Engine(), given.pop("corpus", ".")
        search = Search.taken_from(given)
        workers, saving = Workers.of(Workers.taken_from(given)), Saving.of(Saving.taken_from(given))
        job = Job(kind, given, engine)
        saving.require_room()
        run = Run({"": job}, corpus, search, workers, engine, progress)
        results, refusals = run.results(overwrite=saving.overwrite)
        if refusals:
            raise refusals[""]
        return run.finished(results[""], saving)

    of = inspect.Parameter
    named = {key: each.default for key, each in declared.items() if key not in leading}
    call.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [
            *(of(key, of.POSITIONAL_OR_KEYWORD) for key in leading[:-1]),
            of("corpus", of.POSITIONAL_OR_KEYWORD, default="."),
            *(
                of(k, of.KEYWORD_ONLY, default=v)
                for k, v in {**named, "engine": None, "progress": None}.items()
            ),
        ]
    )
    listed = "\n".join(
        f"{key} : {each.type_name}{', or several' * each.many}\n    {each.help}"
        for key, each in declared.items()
    )
    call.__doc__ = f"{inspect.getdoc(kind)}\n\nParameters\n----------\n{listed}{ARGUMENTS}"
    call.__name__ = call.__qualname__ = kind.name.replace("-", "_")
    call.__module__ = "artmi_engine"
    return call


def analyse(analysis: str | type[Analysis], /, *words: Any, **options: Any) -> Result:
    """Run an analysis by its name or its class, with the arguments of its own function.

    >>> corpus = artmi.synthetic_corpus(speakers=1, utterances=12)
    >>> artmi.analyse("sweep", "lag", corpus, stream="TT", ms=[0, 20]).analysis
    'sweep lag'
    """
    if isinstance(analysis, str):
        options["engine"] = options.get("engine") or Engine()
        analysis = options["engine"].find(Analysis, analysis)
    return function_of(analysis)(*words, **options)


class _Tabulate(Analysis):
    name = "frame-table"

    def analyse(self, speaker: Speaker) -> Tables:
        speaker.models["table"] = speaker.table()
        return {}


def frame_table(corpus: CorpusLike = ".", **options: Any) -> list[FrameTable]:
    """For each speaker, the frames and features that `pipeline` scores.

    `options` are those of `pipeline` that find the corpus and choose the frames: `stream`, `rep`,
    `hop_ms`, `tier` and so on. The features of all streams stand side by side.

    >>> corpus = artmi.synthetic_corpus(speakers=1, utterances=4)
    >>> (table,) = artmi.frame_table(corpus, stream="TT", rep="position")
    >>> table.features.shape == (len(table.time), 2)
    True
    """
    result = analyse(_Tabulate, corpus, **options)
    return [replace(own["table"], notices=result.notices) for own in result.models.values()]


def load_result(path: str | PathLike[str], *, engine: Engine | None = None) -> Result:
    """Open a saved `results.json`, or the folder that holds one. Segments stay in their files.

    If its analysis is not installed, or in `engine`, it is shown as plain tables.

    >>> _ = artmi.check(artmi.synthetic_corpus(speakers=1, utterances=3), out="checked")
    >>> artmi.load_result("checked").analysis
    'check'
    """
    path = Path(path, JSON_FILE) if Path(path).is_dir() else Path(path)
    return _opened(read_document(path), partial(_presenter, engine))


def _opened(document: Document, presenter: Callable[[Result], Presenter]) -> Result:
    tables = {name: rows for name, rows in document.items() if isinstance(rows, list)}
    return Result(
        document["analysis"],
        tables.pop("results"),
        document["provenance"],
        tables,
        sketches=document.get("sketches", {}),
        study=document.get("study", {}),
        parts={name: _opened(part, presenter) for name, part in document.get("parts", {}).items()},
        presenter=PartsPresenter if "parts" in document else presenter,
    )


def _presenter(engine: Engine | None, result: Result) -> Presenter:
    try:
        return (
            (engine or Engine()).find(Analysis, result.analysis.partition(" ")[0]).presenter(result)
        )
    except UsageError:
        return Presenter(result)

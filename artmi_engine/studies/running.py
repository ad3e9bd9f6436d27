"""Running a study: from a file, a bundled paper, a saved result or a dict."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from artmi_engine.analysis.calling import load_result
from artmi_engine.analysis.runner import CorpusLike, Run
from artmi_engine.corpus.loading import Search
from artmi_engine.corpus.toml import read_toml
from artmi_engine.errors import DataError, TooLittleData, UsageError, concerning, unknown_name
from artmi_engine.methods.registry import Engine
from artmi_engine.parallel import Workers
from artmi_engine.parallel.progress import Progress
from artmi_engine.report.presenter import PartsPresenter
from artmi_engine.results.result import Result
from artmi_engine.results.saving import JSON_FILE, STUDY_FILE, Saving
from artmi_engine.studies.changes import Basis
from artmi_engine.studies.study import Study

PAPERS = {path.stem: path for path in sorted(Path(__file__).with_name("papers").glob("*.toml"))}
OVERRIDES = ("speaker", "where", "exclude", "tier", "phone_set", "skip_bad")


def run_study(
    study: str | PathLike[str] | Mapping[str, Any] | Result,
    corpus: CorpusLike | None = None,
    *,
    engine: Engine | None = None,
    progress: Progress | None = None,
    **given: Any,
) -> Result:
    """Run a study file, `silva` or `duran`, a result or its saved form, or a study as a dict.

    `given` holds options of `artmi run`, such as `speaker`, `tier`, `seed`, `jobs` or `out`. They
    and `corpus` go before what the study says. A study of one analysis gives that analysis's
    result. With several, each is in `parts`, and one that the corpus has too little for is left
    out and named. Each file is read once for all of them.

    >>> study = {"stream": "TT", "analyses": {"pipeline": {}, "sweep-lag": {"ms": 0}}}
    >>> list(artmi.run_study(study, artmi.synthetic_corpus(speakers=1, utterances=12)).parts)
    ['pipeline', 'sweep-lag']
    """
    engine = engine or Engine()
    workers, saving = Workers.of(Workers.taken_from(given)), Saving.of(Saving.taken_from(given))
    for key in given.keys() - (known := [*OVERRIDES, "seed", *Search.option_names()]):
        raise unknown_name("argument", key, known)
    written, path, earlier = _opened(study)
    with concerning(path or "the study"):
        overrides = {k: v for k, v in given.items() if v is not None and v is not False}
        plan = Study(written, path.parent if path else Path(), overrides, engine)
        if corpus is None and earlier and plan.corpus is None:
            raise UsageError("its corpus was not a whole folder; name the corpus")
        if corpus is None and plan.corpus and not plan.corpus.is_dir():
            raise DataError(
                f"its corpus {plan.corpus} is no folder; name the corpus: artmi run STUDY CORPUS"
            )
    corpus = (plan.corpus or Path()) if corpus is None else corpus
    search = plan.search if isinstance(corpus, str | PathLike) else {}
    saving.require_room()
    run = Run(plan.jobs, corpus, search, workers, engine, progress)
    parts, refusals = run.results(overwrite=saving.overwrite)
    left_out = {name: str(refusals[name]) for name in plan.jobs if name in refusals}
    if not parts:
        raise TooLittleData(f"no analysis can be done: {next(iter(left_out.values()))}")
    result = _joined(parts, left_out) if len(plan.jobs) > 1 else next(iter(parts.values()))
    if earlier:
        result.notices.extend(Basis.of(result).changes_since(earlier))
    return run.finished(result, saving, plan.title)


def _opened(
    study: str | PathLike[str] | Mapping[str, Any] | Result,
) -> tuple[Mapping[str, Any], Path | None, Basis | None]:
    if isinstance(study, Result):
        return study.study, None, Basis.of(study)
    if isinstance(study, Mapping):
        return study, None, None
    path = Path(study)
    # A folder named like a paper is most likely where its result was saved.
    if isinstance(study, str) and study.casefold() in PAPERS and not path.is_file():
        path = PAPERS[study.casefold()]
    if path.suffix.casefold() == ".json" or (path / JSON_FILE).is_file():
        path = path / JSON_FILE if path.is_dir() else path
        result, basis = _saved(path)
        return result.study, path, basis
    if not path.is_file():
        raise UsageError(
            f"{study}: this is no study; name a study file, a saved result, {' or '.join(PAPERS)}"
        )
    try:
        with concerning(path):
            written = read_toml(path)
    except DataError as error:
        raise UsageError(str(error)) from error
    beside = path.with_name(JSON_FILE)
    return written, path, _saved(beside)[1] if path.name == STUDY_FILE and beside.exists() else None


def _saved(path: Path) -> tuple[Result, Basis]:
    result = load_result(path)
    with concerning(path):
        return result, Basis.of(result)


def _joined(parts: dict[str, Result], left_out: dict[str, str]) -> Result:
    """What the parts share is kept once, in the whole."""
    first, inputs, sketches = next(iter(parts.values())), {}, dict[str, Any]()
    whose: dict[str, list[str]] = {}
    for name, part in parts.items():
        inputs.update(part.provenance.pop("inputs"))
        sketches = part.sketches | sketches
        for notice in part.notices:
            whose.setdefault(notice, []).append(name)
    notices = [f"left out the analysis {name}: {why}" for name, why in left_out.items()]
    notices += [
        notice if len(names) == len(parts) else f"{', '.join(names)}: {notice}"
        for notice, names in whose.items()
    ]
    provenance = {
        "versions": {
            k: v for part in parts.values() for k, v in part.provenance["versions"].items()
        },
        "corpus": first.provenance["corpus"],
        "left_out": left_out,
        "notices": notices,
        "inputs": inputs,
    }
    return Result(
        "study",
        [{"part": name, **row} for name, part in parts.items() for row in part.rows],
        provenance,
        sketches=sketches,
        parts={name: replace(part, sketches={}) for name, part in parts.items()},
        presenter=PartsPresenter,
    )

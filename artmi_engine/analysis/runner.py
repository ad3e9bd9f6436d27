"""The one runner: it visits each speaker once for all analyses, and keeps the provenance."""

import platform
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

from artmi_engine.analysis import Work
from artmi_engine.analysis.keeping import KEPT, KeepingAnalysis
from artmi_engine.analysis.speaker_checks import validate_speakers
from artmi_engine.analysis.visit import Answer, Job, Visit, joined_tables
from artmi_engine.arrays import Tables
from artmi_engine.corpus.discovery import folded
from artmi_engine.corpus.loading import load_corpus
from artmi_engine.corpus.toml import as_toml
from artmi_engine.data.utterance import Corpus, Entry
from artmi_engine.errors import (
    ArtmiError,
    DataError,
    TooLittleData,
    UnknownPhones,
    UsageError,
    concerning,
    first_few,
    unknown_name,
)
from artmi_engine.methods.protocols import Use, running
from artmi_engine.methods.registry import Engine
from artmi_engine.models.archive import write_models
from artmi_engine.parallel import Workers
from artmi_engine.parallel.progress import Progress, reporting_to
from artmi_engine.results.inputs import find_input_paths
from artmi_engine.results.output import require_free
from artmi_engine.results.result import Result
from artmi_engine.results.saving import Saving
from artmi_engine.thread_limits import limit_native_threads

CorpusLike = Corpus | Iterable[Entry] | str | PathLike[str]

STUDY_FORMAT = 1
VERSIONED = ("artmi", "numpy", "scipy", "scikit-learn", "PyWavelets", "faiss-cpu", "soundfile")
# An hour and a half of speech, and about 200 MB.
MOST_KEPT_FRAMES = 500_000


class Run:
    """Analyses of one corpus, by their names in a study."""

    def __init__(
        self,
        jobs: Mapping[str, Job],
        corpus: CorpusLike,
        search: Mapping[str, Any],
        workers: Workers,
        engine: Engine,
        progress: Progress | None,
    ) -> None:
        self.jobs, self.workers, self.engine, self.progress = jobs, workers, engine, progress
        if isinstance(corpus, str | PathLike):
            skip_bad = all(job.analysis.skip_bad for job in jobs.values())
            with reporting_to(progress):
                corpus = load_corpus(
                    corpus, skip_bad=skip_bad, jobs=workers.cores, engine=engine, **search
                )
        elif named := [key for key, value in search.items() if value]:
            raise UsageError(f"{named[0]} is for a folder; give it to load_corpus")
        self.corpus = corpus if isinstance(corpus, Corpus) else Corpus(corpus)
        if not self.corpus:
            raise DataError("the corpus has no utterances")
        self._visits: dict[Hashable, Visit] = {}

    def results(self, *, overwrite: bool) -> tuple[dict[str, Result], dict[str, ArtmiError]]:
        """Those that there are, and why the corpus has too little for the others.

        Models that were asked for are saved.
        """
        files = self._model_files(overwrite=overwrite)
        answers: dict[str, dict[tuple[str, ...], Any]] = {}
        results, refusals = {}, dict[str, ArtmiError]()
        for part, job in self.jobs.items():
            try:
                answers[part] = dict.fromkeys(self._plan(part, job))
            except TooLittleData as refusal:
                refusals[part] = refusal
        with limit_native_threads(), reporting_to(self.progress):
            visits = self._visits.values()
            for visit, given in zip(visits, self._each(visits), strict=True):
                for part, answer in given.items():
                    answers[part][visit.speakers] = answer
                    if isinstance(answer.refusal, UnknownPhones):
                        refusals.setdefault(part, answer.refusal)
                if len(refusals) == len(self.jobs):
                    break
            for part in (part for part in answers if part not in refusals):
                try:
                    results[part] = self._result(part, answers[part])
                except TooLittleData as refusal:
                    refusals[part] = refusal
        for part in files.keys() & results.keys():
            kept = [own.pop(KEPT) for own in results[part].models.values()]
            write_models(files[part], kept, overwrite=overwrite)
        return results, refusals

    def finished(self, result: Result, saving: Saving, title: str | None = None) -> Result:
        """With the study that repeats it, and saved if that was asked for."""
        parts = {
            name or job.name.replace(" ", "-"): job.as_study() for name, job in self.jobs.items()
        }
        top = {
            "format": STUDY_FORMAT,
            "title": title,
            **self.corpus.provenance.get("loaded_as", {}),
        }
        inputs = [path for job in self.jobs.values() for path in find_input_paths(job.written)]
        result = replace(result, study=as_toml(top | {"analyses": parts}), input_paths=inputs)
        if saving.out:
            result.save(saving.out, overwrite=saving.overwrite, report=saving.report)
        return result

    def _model_files(self, *, overwrite: bool) -> dict[str, Path]:
        files = {
            part: job.analysis.save_model
            for part, job in self.jobs.items()
            if isinstance(job.analysis, KeepingAnalysis) and job.analysis.save_model
        }
        if len(set(files.values())) < len(files):
            raise UsageError("two analyses have one save_model; give each its own file")
        for path in files.values():
            require_free([path], overwrite=overwrite)
        return files

    def _plan(self, part: str, job: Job) -> Sequence[tuple[str, ...]]:
        """Add its question to the visits. Returns whose they are."""
        job.settle(self.corpus, self.engine)
        with concerning(f"analyses.{part}") if part else nullcontext():
            entries_of = job.entries_of(self.corpus)
            speakers = tuple(
                name for name in self._speakers(job.analysis.speaker) if name in entries_of
            )
        if not speakers:
            raise TooLittleData("no utterance is left; check --where, --exclude and --speaker")
        job.analysis.admit(self.corpus, speakers)
        folder = f"{self.corpus.root}, ".removeprefix("., ") if self.corpus.root else ""
        groups = (
            [speakers]
            if job.analysis.pooled
            else [speakers[i : i + 1] for i in range(len(speakers))]
        )
        keep = MOST_KEPT_FRAMES // len(groups) * (len(groups) > 1)
        job.is_alone = len(groups) == 1
        for group in groups:
            entries = [entry for name in group for entry in entries_of[name]]
            new = Visit(group, f"{folder}speaker {first_few(group, 3)}", entries, {}, keep)
            self._visits.setdefault(tuple(map(id, entries)), new).jobs[part] = job
        return groups

    def _speakers(self, wanted: Sequence[str]) -> list[str]:
        known = self.corpus.speakers
        by_key = {folded(name): name for name in known}
        for name in wanted:
            if folded(name) not in by_key:
                raise unknown_name("speaker", name, known)
        return list(dict.fromkeys(n if n in known else by_key[folded(n)] for n in wanted)) or known

    def _each(self, visits: Collection[Visit]) -> Iterable[dict[str, Answer]]:
        stored = sum(len(visit.entries) for visit in visits) if self.corpus.root else 0
        return self.workers.outcomes(list(visits), stored) if visits else ()

    def _revisit(self, part: str, speakers: Sequence[str], work: Work) -> Tables:
        own = {visit.speakers: visit for visit in self._visits.values() if part in visit.jobs}
        again = [replace(own[name,], further=(part, work)) for name in speakers]
        return joined_tables(answers[part].tables for answers in self._each(again))

    def _result(self, part: str, answers: Mapping[tuple[str, ...], Answer]) -> Result:
        job, corpus = self.jobs[part], self.corpus
        answers, speaker_warnings = validate_speakers(job.analysis, answers)
        whole = list(answers.values())
        analysis, refusals = job.analysis, [own.refusal for own in whole if own.refusal]
        for condition, message in whole[0].lacking.items():
            if all(condition in own.lacking for own in whole):
                raise UsageError(message)
        if len(refusals) == len(answers):
            others = f" (none of the {len(refusals)} speakers has enough)" if refusals[1:] else ""
            raise TooLittleData(f"{refusals[0]}{others}")
        notices = [*self.engine.failures, *corpus.notices, *job.notices, *speaker_warnings]
        records, sketches, models = dict[str, Any](), dict[str, Any](), dict[str, Any]()
        for group, own in answers.items():
            name, refused = first_few(group, 3), {"left_out": str(own.refusal)}
            notices += [f"{name}: {notice}" for notice in own.notices]
            records |= dict.fromkeys(group, refused if own.refusal else own.record)
            sketches |= {name: own.sketch} if own.sketch and not analysis.pooled else {}
            models |= {name: own.models} if own.models else {}
        uses = {repr(use): use for own in whole for use in own.methods}.values()
        unread = [f"{f}: {why}" for f, why in corpus.provenance.get("refused_files", {}).items()]
        inputs = {path: sha for own in whole for path, sha in own.inputs.items()}
        versions = {"python": platform.python_version(), **{n: version(n) for n in VERSIONED}}
        for use in uses:
            versions |= use.description.get("libraries", {})
        provenance = {
            "versions": versions,
            "analysis": {"name": analysis.name, **self.engine.origin(Use.path_of(type(analysis)))},
            "options": job.recorded() | {"speaker": list(records)},
            "methods": list(map(self.engine.describe, uses)),
            "method_notes": list(dict.fromkeys(use.note for use in uses if use.note)),
            "corpus": corpus.provenance,
            "speakers": records,
            "notices": [*notices, *(f"left out {why}" for why in refusals)],
            **({"speaker_warnings": speaker_warnings} if speaker_warnings else {}),
            "skipped": [*unread, *(fault for own in whole for fault in own.skipped)],
            "inputs": inputs | corpus.provenance.get("metadata", {}),
        }
        tables = joined_tables(own.tables for own in whole)
        segments = [each for own in whole for each in own.segments] or ()
        result = Result(job.name, tables.pop("results", []), provenance, tables, segments, sketches)
        result = replace(result, models=models, presenter=analysis.presenter)
        with running(analysis):
            return analysis.combine(result, partial(self._revisit, part))

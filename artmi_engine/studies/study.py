"""A study, checked before anything runs. Its keys are the options of the analyses."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from artmi_engine.analysis import Analysis
from artmi_engine.analysis.information import InformationAnalysis
from artmi_engine.analysis.runner import STUDY_FORMAT
from artmi_engine.analysis.visit import Job
from artmi_engine.corpus.loading import Search
from artmi_engine.corpus.toml import plain_keys
from artmi_engine.errors import ArtmiError, UsageError, concerning, unknown_name
from artmi_engine.methods.options import IN_WORDS, whole_path
from artmi_engine.methods.registry import Engine
from artmi_engine.results.home import expand_study_paths

PART_NAME = re.compile(r"\w[\w -]{0,59}")
TOP_KEYS = {"format": int, "title": str, "corpus": str}


class Study:
    def __init__(
        self, written: Mapping[str, Any], folder: Path, overrides: Mapping[str, Any], engine: Engine
    ) -> None:
        """Paths start from `folder`. `overrides` go before anything that is written."""
        self._folder, self._engine = folder, engine
        self._kinds = {
            _spaced(name): (kind, words)
            for kind in engine.classes(Analysis)
            for name, words in kind.variants().items()
        }
        top = plain_keys(expand_study_paths(written))
        for key, kind in TOP_KEYS.items():
            if type(top.get(key, kind())) is not kind:
                raise UsageError(f"{key}: it cannot be {top[key]!r}; give {IN_WORDS[kind]}")
        if (version := top.pop("format", STUDY_FORMAT)) > STUDY_FORMAT:
            raise UsageError(f"format {version} is from a newer artmi; upgrade artmi")
        analyses, self.title = top.pop("analyses", None), top.pop("title", None)
        with concerning("corpus"):
            self.corpus: Path | None = whole_path(top.pop("corpus", None), folder)
        self.search = Search.taken_from(top)
        if not overrides.keys().isdisjoint(["speaker_pattern", "one_speaker"]):
            self.search = {key: value for key, value in self.search.items() if key == "reader"}
        self.search |= Search.taken_from(overrides := dict(overrides))
        for key, value in self.search.items():
            with concerning(key):
                Search.of({key: value}, engine.create)
        known = [key for kind, _ in self._kinds.values() for key in keys_of(kind)]
        for key in top:
            if key in ("analysis", *(kind.name for kind, _ in self._kinds.values())):
                raise UsageError(f"{key}: each analysis is a table like [analyses.NAME]; rename it")
            if key not in known:
                raise unknown_name(
                    "key", key, [*TOP_KEYS, *Search.option_names(), *known, "analyses"]
                )
        if not analyses or not isinstance(analyses, dict):
            raise UsageError("analyses: add a table for each, such as [analyses.pipeline]")
        self.jobs: dict[str, Job] = {}
        for name, table in analyses.items():
            self.jobs[name] = self._job(name, table, top, overrides)
        for key in top:
            if all(key not in keys_of(type(job.analysis)) for job in self.jobs.values()):
                raise UsageError(f"{key}: none of these analyses takes it; remove it")

    def _job(
        self, name: str, table: Any, shared: Mapping[str, Any], overrides: Mapping[str, Any]
    ) -> Job:
        place = f"analyses.{name}"
        if not isinstance(table, dict):
            raise UsageError(f"{place}: each analysis is a table like [analyses.NAME]; make it one")
        if not PART_NAME.fullmatch(name) or name.casefold() in map(str.casefold, self.jobs):
            raise UsageError(f"{place}: its files take this name; use a short, distinct word")
        own = plain_keys(table)
        if _spaced(run := str(own.pop("run", name))) not in self._kinds:
            raise UsageError(f"{place}.run: {unknown_name('analysis', run, self._kinds)}")
        kind, words = self._kinds[_spaced(run)]
        self._engine.find(Analysis, kind.name)  # Two plugins may claim the name.
        for key in own:
            if key in (*TOP_KEYS, *Search.option_names()):
                raise UsageError(f"{place}.{key}: move it to the top, above the first table")
            if key not in keys_of(kind):
                raise UsageError(
                    f"{place}.{key}: {unknown_name('key', key, ['run', *keys_of(kind)])}"
                )
        given = {k: v for k, v in {**shared, **own, **overrides}.items() if k in keys_of(kind)}
        if (
            issubclass(kind, InformationAnalysis)
            and given.keys().isdisjoint(["factor", "where"])
            and "phone_set" not in own
        ):
            given.pop("phone_set", None)  # It is meant for the analyses that map phones.

        def attempt(keys: Iterable[str]) -> Job | str:
            options: dict[str, Any] = dict(words)
            try:
                for key in keys:
                    options |= kind.written(
                        {key: given[key]}, Path() if key in overrides else self._folder
                    )
                return Job(kind, options, self._engine)
            except ArtmiError as error:
                return str(error)

        if isinstance(job := attempt(given), Job):
            return job
        # The key to blame is one without which the fault is gone, or is another.
        for key in reversed(given):
            if attempt(other for other in given if other != key) != job:
                place = f"{place}.{key}" if key in own and key not in overrides else key
                job = job.replace(f"{key} cannot", "it cannot", 1)
                break
        raise UsageError(f"{place}: {job}")


def keys_of(kind: type[Analysis]) -> list[str]:
    words = [key for key, each in kind.declared().items() if each.is_word]
    return [key for key in kind.option_names() if key not in words]


def _spaced(name: str) -> str:
    return re.sub("[-_]", " ", name.casefold())

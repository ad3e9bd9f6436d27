"""The task for one speaker. It holds all that it needs, so any process or machine can run it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from artmi_engine.analysis import Analysis, Work
from artmi_engine.arrays import RESERVED_NAMES, Row, Tables, plain_row
from artmi_engine.corpus.lists import Listed
from artmi_engine.corpus.preprocessing import fitted_to
from artmi_engine.corpus.toml import as_toml
from artmi_engine.data.utterance import Corpus, Entry
from artmi_engine.errors import (
    ArtmiError,
    TooLittleData,
    UnknownPhones,
    Withheld,
    concerning,
    first_few,
)
from artmi_engine.frames.conditions import Condition
from artmi_engine.frames.design.messages import summarise_steps
from artmi_engine.frames.entry_selection import select_entries
from artmi_engine.frames.extraction import method_key
from artmi_engine.frames.fault import FAULTS
from artmi_engine.frames.recordings import Need, Recordings
from artmi_engine.frames.sketch import sketch
from artmi_engine.frames.speaker import Speaker
from artmi_engine.frames.step_table import POSITION_STEPS
from artmi_engine.frames.take import Take
from artmi_engine.frames.validation.geometry import Geometry
from artmi_engine.methods.protocols import Preprocessor, Use, running
from artmi_engine.methods.registry import Engine
from artmi_engine.parallel.progress import as_part_of
from artmi_engine.results.textgrid import Segmentation

NO_LABELS = (
    "no labels; add label files with the recordings' names, or align "
    "transcripts with the Montreal Forced Aligner or WebMAUS"
)


class Job:
    """An analysis whose options have been checked. No file of a corpus is read for that."""

    def __init__(self, kind: type[Analysis], given: Mapping[str, Any], engine: Engine) -> None:
        self.written = kind.written(given)
        self.analysis = kind.of(self.written, engine.create)
        self.conditions = list(map(Condition.parse, self.analysis.where))
        self.notices: list[str] = []
        self.excluded = Listed(self.analysis.exclude or [])
        with running(self.analysis):
            self.analysis = self.analysis.prepare(engine)
            self.requests = self.analysis.requests(engine)
        words = (self.written[key] for key, own in kind.declared().items() if own.is_word)
        self.is_alone = True
        self.name = " ".join([kind.name, *words])

    def settle(self, corpus: Corpus, engine: Engine) -> None:
        """Take the corpus's settings for options that were not given, and work out the `need`."""
        unset = corpus.defaults.keys() - self.analysis.model_fields_set
        usual = {key: value for key in unset if (value := corpus.defaults[key]) is not None}
        usual["preprocess"] = fitted_to(corpus.entries, self.analysis.preprocess)
        analysis = self.analysis = self.analysis.model_copy(update=usual)
        for method in (method for request in self.requests for method in request.named):
            with running(method):
                method.revision  # noqa: B018  What it lacks is best known before any file is read.
        channels = {name for request in self.requests for name in request.channels}
        settled = "head" in [*analysis.ignored, *(step.name for step in analysis.preprocess)]
        trackless = self.requests[0].channels == {"audio"}
        head = None if settled or trackless else engine.create(Preprocessor, "artmi/head")
        self.need = Need(analysis, [rep for r in self.requests for rep in r.audio], channels, head)

    def entries_of(self, corpus: Corpus) -> dict[str, list[Entry]]:
        """Of each speaker who has any that `--exclude` and `--where` leave."""
        self.excluded.require_among(corpus.entries)
        # A speaker's other utterances still show their design, and may hold their bite plane.
        speakers, self.conditions, self.notices = select_entries(corpus.entries, self.conditions)
        entries = defaultdict(list)
        for entry in corpus.entries:
            if entry.speaker in speakers and not (self.excluded.names and entry in self.excluded):
                entries[entry.speaker].append(entry)
        return entries

    def recorded(self) -> dict[str, Any]:
        return self.analysis.recorded() | {
            "exclude": self.excluded.names,
            "where": [condition.text for condition in self.conditions],
            "stream": self.requests[0].names,
        }

    def as_study(self) -> dict[str, Any]:
        """Its table in a study file. Of a file, that holds what the analysis records."""
        declared, recorded = self.analysis.declared(), self.recorded()
        options = {
            key: recorded[key] if isinstance(value, Path) else value
            for key, value in self.written.items()
            if not (declared[key].is_word or declared[key].usage.output)
            if not (value is declared[key].default is False)
        }
        return as_toml({"run": self.name, "seed": self.analysis.seed, **options})


@dataclass
class Answer:
    """Tables or a refusal, with what the provenance needs."""

    skipped: list[str]
    inputs: dict[str, str]
    notices: list[str]
    refusal: ArtmiError | None = None
    tables: dict[str, list[Row]] = field(default_factory=dict)
    methods: list[Use] = field(default_factory=list)
    record: dict[str, Any] = field(default_factory=dict)
    sketch: dict[str, Any] | None = None
    models: dict[str, Any] = field(default_factory=dict)
    segments: list[Segmentation] = field(default_factory=list)
    lacking: dict[str, str] = field(default_factory=dict)
    fingerprints: set[bytes] = field(default_factory=set)
    geometries: Sequence[Geometry] = ()


@dataclass(eq=False)
class Visit:
    speakers: tuple[str, ...]
    where: str
    entries: Sequence[Entry]
    jobs: dict[str, Job]
    """By their names in a study; an analysis on its own has none."""

    frames_to_keep: int
    """Up to this size, what was read stays for a further pass."""

    recordings: Recordings | None = None

    further: tuple[str, Work] | None = None
    """For a further pass: whose it is, and what to do."""

    def __call__(self, cores: int) -> dict[str, Answer]:
        needs = [job.need for job in self.jobs.values()]
        inspectors = [job.analysis.inspect for job in self.jobs.values()]
        recordings = self.recordings or Recordings(self.entries, needs, inspectors, cores)
        takes = [take for read in recordings.reads for take in read.takes if isinstance(take, Take)]
        inputs = {path: sha for take in takes for path, sha in take.utterance.sources.items()}
        answers, usual = {}, [(part, job.analysis.analyse) for part, job in self.jobs.items()]
        for part, work in [self.further] if self.further else usual:
            job, place = self.jobs[part], list(self.jobs).index(part)
            speaker = Speaker(first_few(self.speakers, 3), recordings, job.need, job.requests[0])
            speaker.seen = [read.seen[place] for read in recordings.reads if read.seen]
            speaker.is_alone, speaker.conditions = job.is_alone, job.conditions
            answer = answers[part] = Answer(speaker.skipped, inputs, speaker.notices.copy())
            with concerning(f"analyses.{part}") if part else nullcontext(), as_part_of(part):
                try:
                    with concerning(self.where), running(job.analysis):
                        if job.analysis.needs_labels and not _is_labelled(speaker):
                            raise TooLittleData(NO_LABELS)
                        given = work(speaker)
                        tables = [given] if isinstance(given, Mapping) else list(given)
                        _take_down(answer, tables, speaker)
                except (TooLittleData, Withheld, UnknownPhones) as refusal:
                    answer.refusal = refusal.with_traceback(None)
            answer.lacking = speaker.lacking
            answer.fingerprints = {t.fingerprint for t in speaker.usable.takes if t.fingerprint}
        if sum(len(take.times) for take in takes) <= self.frames_to_keep:
            self.recordings = recordings
        return answers


def joined_tables(parts: Iterable[Tables]) -> dict[str, list[Row]]:
    tables: dict[str, list[Row]] = defaultdict(list)
    for part in parts:
        for name, rows in part.items():
            tables[name] += rows
    return {name: rows for name, rows in tables.items() if rows}


def _is_labelled(speaker: Speaker) -> bool:
    takes = speaker.usable.takes
    return (not takes or any(take.utterance.tiers for take in takes)) and any(speaker.speech.tiers)


def _take_down(answer: Answer, parts: Sequence[Tables], speaker: Speaker) -> None:
    for name, rows in joined_tables(parts).items():
        if name != "results" and name in RESERVED_NAMES:
            raise ValueError(f"its table {name!r} needs a name that no result uses")
        answer.tables[name] = list(map(plain_row, rows))
    if "design" in speaker.record:
        answer.geometries = speaker.speech.validation.geometries
    answer.tables.setdefault(FAULTS, list(map(asdict, speaker.faults)))
    steps = speaker.tabulate_steps()
    answer.tables.setdefault(POSITION_STEPS, steps)
    analysed_steps = [row for row in steps if row["analysed"]]
    step_summary = [summarise_steps(analysed_steps)] if analysed_steps else []
    answer.notices = list(dict.fromkeys([*speaker.statements, *step_summary, *speaker.notices]))
    answer.methods = list(map(Use.of, {method_key(m): m for m in speaker.methods}.values()))
    answer.record, answer.models, answer.segments = speaker.record, speaker.models, speaker.segments
    answer.sketch = sketch(speaker.speech) if "frames" in speaker.record else None

"""How well phonological classes can be recognised from articulation, audio and both."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np

from artmi_engine import Corpus, Engine, Result, Revisit, Speaker, Tables
from artmi_engine.analyses.classify.experiment import MOST_CLASSES
from artmi_engine.analyses.classify.presenter import ClassifyPresenter
from artmi_engine.analyses.classify.sides import accuracies
from artmi_engine.analyses.classify.systems import Recognition
from artmi_engine.analysis.information import COMPARE, EVALUATOR, FACTOR
from artmi_engine.analysis.keeping import HEAD_STEPS, MATCHING, KeepingAnalysis
from artmi_engine.analysis.quota import (
    BY,
    REFERENCE_LEVEL,
    Quota,
    check_reference_level,
    contrasted,
    label_counts,
    on_quota,
    tabulate_side,
)
from artmi_engine.arrays import Integers, numbered, run_starts
from artmi_engine.corpus.discovery import folded
from artmi_engine.data.phonology.factors import NIL, PHONE, SILENCE, Factors
from artmi_engine.errors import UsageError
from artmi_engine.frames.tokens import Values, about
from artmi_engine.frames.views import Request, View
from artmi_engine.methods.options import FRAMES, option
from artmi_engine.methods.protocols import Classifier, Evaluator, Preprocessor
from artmi_engine.parallel.threads import in_threads
from artmi_engine.stats.evaluation import Evaluators
from artmi_engine.stats.selection import Selection
from artmi_engine.stats.splits import Split, Splitter
from artmi_engine.stats.target import Target

PAPERS_FACTORS = ("manner", "place", "front-back", "rounding")
SPLIT = "Splitting"


class Classify(KeepingAnalysis):
    """Recognise manner, place, front-back and rounding from articulation, audio and both.

    There is a row for each speaker, factor and stream, with `accuracy` in percent, after Silva et
    al. Pauses are always a class. `tables` holds the paired `comparisons` and the `confusions`,
    `models` each speaker's fitted classifiers, and `segments` what was recognised in the test.

    >>> corpus = artmi.synthetic_corpus(speakers=1, utterances=24)
    >>> (row,) = artmi.classify(corpus, stream="ema", factor="place").rows
    >>> row["accuracy"] > row["chance"]
    True
    """

    name = "classify"
    presenter = ClassifyPresenter

    factor: list[str] = FACTOR
    classifier: Classifier = option("network", "The paper's is hmm.")
    evaluator: list[Evaluator] = EVALUATOR
    compare: bool = COMPARE
    by: str | None = BY
    reference_level: str | None = REFERENCE_LEVEL
    confusions: bool = option(False, "Show the confusion tables.")
    split: Literal["utterance", "session", "speaker"] = option(
        "utterance", "What to split by.", metavar="BY", panel=SPLIT
    )
    test_share: float | None = option(
        None, "Share of utterances to test on.", metavar="SHARE", panel=SPLIT, gt=0, le=0.8
    )
    test_list: Path | list[str] | None = option(None, "Test on these: a name a line.", panel=SPLIT)
    normalise: bool = option(
        True, "Match the heads where a model crosses speakers.", panel=SPLIT, opposite="raw_heads"
    )
    with_pauses: bool = option(False, "Not needed: pauses are always a class.", panel=FRAMES)

    _factors: Factors
    _evaluators: Evaluators
    _splitter: Splitter

    @property
    def pooled(self) -> bool:
        return self.split == "speaker"

    def prepare(self, engine: Engine) -> Self:
        self._factors = Factors(self.factor, self.phone_set, usual=PAPERS_FACTORS)
        self._evaluators = Evaluators(
            engine, self.name, ("htk", "frames", "confusions"), self.evaluator
        )
        self._splitter = Splitter(self.split, self.test_share, self.test_list, self.seed)
        steps = self.preprocess
        if self.by and self.pooled:
            raise UsageError("--by trains a model for each speaker and side; drop --split speaker")
        if self.pooled and self.normalise and all(step.name not in HEAD_STEPS for step in steps):
            steps = [*steps, engine.create(Preprocessor, MATCHING)]
        prepared = self.model_copy(update={"preprocess": steps, "with_pauses": True})
        prepared.prepare_to_keep(engine, self.classifier, match=self.normalise)
        return prepared

    def requests(self, engine: Engine) -> list[Request]:
        return [Request(engine, self.stream, self.rep, usual="modalities")]

    def admit(self, corpus: Corpus, speakers: Sequence[str]) -> None:
        self._splitter.check(corpus.entries, speakers)
        check_reference_level(corpus, self.by, self.reference_level)
        for name in (name for name in self._factors.names if name not in self._factors.offered):
            column = name.removeprefix("metadata.")
            pairs = {(entry.speaker, about(entry).get(column)) for entry in corpus.entries}
            speaker_counts = Counter(speaker for speaker, value in pairs if value)
            if name != PHONE and max(speaker_counts.values(), default=0) == 1:
                raise UsageError(
                    f"each speaker has one {name}, so it cannot be recognised token by token; to "
                    f"compare speakers by it, use --by {name} in classify or pipeline"
                )

    def analyse(self, speaker: Speaker) -> Iterator[Tables]:
        rows, class_of, lessons = self._classes(speaker)
        speaker.methods += [self.classifier, *self._evaluators.methods]
        # A model that learns phones is kept with them.
        kept = {taught: [*dict.fromkeys([taught, *names])] for taught, names in lessons.items()}

        def trained(split: Split) -> Recognition:
            own = kept if self.save_model else lessons
            return Recognition(
                speaker, split, class_of, own, self.classifier, self._evaluators, self.seed
            )

        for split in self._splitter.splits(speaker, rows):
            speaker.record.setdefault("splits", {})[split.speaker] = {
                "fitted_frames": len(split.fitting.rows),
                "test": split.test.utterance_names(),
                "tuning": split.tuning.utterance_names(),
            }
            recognition = trained(split)
            yield from recognition.tested(self._factors.names)
        if self.save_model:
            if self.pooled:  # Each of those models lacked a speaker.
                everyone = Splitter("utterance", None, None, self.seed)
                recognition = trained(next(everyone.splits(speaker, rows)))
            self.keep(speaker, *recognition.to_keep())
        for spoken in _spoken(speaker, rows, class_of, lessons) if self.by else ():
            yield {"label_counts": list(label_counts(spoken, folded(self.by or "")))}

    def _classes(
        self, speaker: Speaker
    ) -> tuple[Integers, dict[str, Values], dict[str, list[str]]]:
        """The frames; each token's classes; and the factors that follow from what is learnt."""
        classes, rows = speaker.select_classed(speaker.views(), self._factors)
        phones, tokens = speaker.tokens[PHONE], speaker.speech.timeline.interval[rows]
        in_pause, lessons = np.isin(phones, speaker.speech.pauses), defaultdict(list)
        class_of = {PHONE: np.where(in_pause, SILENCE, phones)}
        few = len(set(class_of[PHONE][np.unique(tokens)].tolist())) <= MOST_CLASSES
        for name, values in classes.items():
            is_key = name not in (PHONE, *self._factors.offered)
            lacks = is_key & (values == "") & (phones != "")
            class_of[name] = np.where(in_pause, SILENCE, np.where(lacks, NIL, values))
            follows = self.classifier.learns_phones and few and not is_key
            lessons[PHONE if follows else name].append(name)
            if is_key:  # It may come in blocks.
                spoken = ~in_pause[tokens]
                speaker.hold_out(rows[spoken], numbered(class_of[name])[tokens[spoken]], name)
        return rows, class_of, lessons

    def combine(self, result: Result, revisit: Revisit) -> Result:
        splits = result.provenance["splits"] = {}
        for record in result.provenance["speakers"].values():
            splits |= record.pop("splits", {})
        if not self.by:
            return result
        return contrasted(
            result, self.by, self.reference_level, revisit, self._on_quota, "accuracy"
        )

    def _on_quota(
        self, quota: Quota, cells: Collection[tuple[str, ...]], speaker: Speaker
    ) -> list[Tables]:
        rows, class_of, lessons = self._classes(speaker)

        def judged(job: tuple[tuple[str, Selection], View]) -> list[Tables]:
            (side, part), view = job
            factors = {name: class_of[name] for name in lessons[part.factor]}
            token_target = part.target.select(run_starts(part.tokens))
            return [
                tabulate_side(side, row, token_target, scores)
                for row, scores in accuracies(part, view, factors, self.classifier, self.seed)
            ]

        sides = (
            side
            for spoken in _spoken(speaker, rows, class_of, lessons)
            for side in on_quota(spoken, folded(self.by or ""), quota, cells, self.seed)
        )
        jobs = list(itertools.product(sides, speaker.views()))
        return [
            *itertools.chain(*in_threads(judged, jobs, speaker.jobs, f"Comparing {speaker.name}"))
        ]

    def recorded(self) -> dict[str, Any]:
        return super().recorded() | {
            "factor": self._factors.names,
            "test_list": self._splitter.listed and self._splitter.listed.names,
        }


def _spoken(
    speaker: Speaker, rows: Integers, class_of: Mapping[str, Values], taught: Iterable[str]
) -> Iterator[Selection]:
    timeline = speaker.speech.timeline
    rows = rows[~timeline.labelled(speaker.speech.pauses)[rows]]
    for name in taught if len(rows) else ():
        classes, codes = np.unique(class_of[name], return_inverse=True)
        held_out, groups, *_ = speaker.hold_out(rows)
        target = Target(codes[timeline.interval[rows]], groups, classes)
        yield Selection(speaker, rows, name, target, held_out)

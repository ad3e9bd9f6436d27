"""Measuring views of one speaker against one target, all on the same frames."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from artmi_engine.arrays import Floats, Integers, Row, run_starts
from artmi_engine.data.phonology.factors import NIL, PHONE, Factors
from artmi_engine.errors import TooLittleData, Withheld, first_few
from artmi_engine.frames.design.groups import LEAST_GROUPS_OF_A_LABEL
from artmi_engine.frames.design.holdout import draw_null_rows
from artmi_engine.frames.speaker import Speaker
from artmi_engine.frames.views import View
from artmi_engine.methods.protocols import Context, Estimator, running
from artmi_engine.parallel.progress import Stage
from artmi_engine.parallel.threads import in_threads
from artmi_engine.stats.estimate import Estimate, Scores, interleaved, summarise
from artmi_engine.stats.scoring import Estimation
from artmi_engine.stats.selection import Selection
from artmi_engine.stats.target import Target

FEW_SEGMENTS_PER_LABEL = 20
FEW_GROUPS, MAX_UNREPORTED_RARE_FRACTION, MAX_NAMED_LABELS = 5, 0.2, 20
LEAST_OF_A_SERIES = 3
MOST_VALUES_AT_ONCE, LEAST_FRAMES_OF_A_SLICE = 60_000_000, 600_000
FIGURES = ("bits", "ci_low", "ci_high", "floor", "share", "error", "least_error")


@dataclass(eq=False)
class Measurer(Selection):
    estimation: Estimation
    _scores: dict[frozenset[object], Scores | Withheld] = field(default_factory=dict, init=False)

    def measure(self, views: Sequence[View], task: str = "Estimating") -> dict[View, Estimate]:
        """An estimate per view, highest first. One that would mislead is named and withheld.

        With an empty `task`, its progress is that of the caller's step.
        """
        if self.held_out is None:
            return {}
        # One analysis is conditional throughout or not at all, so the flag need not be in the key.
        conditional = any(view.given for view in views)
        needed = {v.key: v for view in views for v in (view.given, view) if v}
        new = [view for key, view in needed.items() if key not in self._scores]
        # The widest takes the most time and memory, so it goes first.
        new.sort(key=lambda view: -len(self._sources(view)))
        speaker, held = self.speaker, self.features

        def score(view: View) -> Scores | Withheld:
            if obstacle := speaker.find_obstacle([term.source for term in view.terms]):
                return Withheld(obstacle)
            if view.stream.is_control and held.status(view.terms)[self.rows].any():
                return Withheld("it has gaps where the articulators have none")
            # Given features are one source wherever they stand, so that their model is the same.
            sources = self._sources(view) if view.given or not conditional else None
            parts, stage = [], Stage(count := self._slices(view), "")
            try:
                for first in range(count):
                    with stage.item(first):
                        scores = self.estimation.scores(
                            held(view.terms, self.rows[first::count]),
                            self.target.select(slice(first, None, count))
                            if count > 1
                            else self.target,
                            speaker.jobs,
                            sources=sources,
                            conditional=conditional,
                        )
                    parts.append(replace(scores, target=self.target))
                return interleaved(parts)
            except Withheld as refusal:
                return refusal

        threads = 1 if self.estimation.estimator.uses_jobs else speaker.jobs
        scored = in_threads(score, new, threads, task and f"{task} {speaker.name}")
        self._scores |= {view.key: scores for view, scores in zip(new, scored, strict=True)}
        estimates, withheld_streams = {}, defaultdict(list)
        for view in views:
            try:
                given = self._best_within(view.given, alone=True) if view.given else None
                estimates[view] = summarise(self._best_within(view), given)
            except Withheld as error:
                withheld_streams[str(error)].append(view.stream.name)
        for cause, names in withheld_streams.items():
            speaker.notices.append(f"no result for {', '.join(dict.fromkeys(names))}: {cause}")
        ranked = sorted(estimates, key=lambda view: (view.stream.is_control, -estimates[view].bits))
        return {view: estimates[view] for view in ranked}

    def rough(self) -> Measurer:
        """With the estimator's quick variant, if it has one."""
        with running(estimator := self.estimation.estimator):
            quick = estimator.rough()
        if quick is estimator:
            return self
        return replace(self, estimation=self.estimation.with_estimator(quick))

    def for_series(self, views: Sequence[View]) -> Measurer:
        """For views like these, which differ in one setting: the estimator may share its work.

        What is given is measured apart from any series, so then nothing is shared.
        """
        estimation, estimator = self.estimation, self.estimation.estimator
        shares = type(estimator).for_series is not Estimator.for_series
        if not (shares and estimator.held_out and estimator.uses_strata and self.held_out):
            return self
        widths = {len(self._sources(view)) for view in views}
        alike = len(widths) == 1 and not any(view.given for view in views)
        alike &= self.target.centring_groups is None
        if len(views) < LEAST_OF_A_SERIES or not alike or self._slices(views[0]) > 1:
            return self
        context = Context(estimation.seed, self.speaker.jobs, estimation.quantizer)

        def encoded(view: View, own: Integers) -> Floats:
            features = self.features(view.terms, self.rows[own])
            return estimation.encoded(features, context)

        with running(estimator):
            sharing = estimator.for_series([partial(encoded, v) for v in views], len(self.rows))
        return replace(self, estimation=estimation.with_estimator(sharing))

    def forget(self, views: Sequence[View]) -> None:
        """Free the frame scores of views that will not be asked for again."""
        for view in views:
            self._scores.pop(view.key, None)

    def identify(self, view: View) -> Row:
        """The columns that say what a row is about."""
        row = {
            "speaker": self.speaker.name,
            "stream": view.stream.name,
            "representation": view.representation_name,
            "factor": self.factor,
        }
        if view.given:
            row["given"] = view.given.stream.name
            row["given_representation"] = view.given.representation_name
        return row

    def row(self, view: View, estimate: Estimate | None) -> Row:
        figures = (*FIGURES, "given_bits") if view.given else FIGURES
        return {
            **self.identify(view),
            "estimator": self.estimation.name,
            "held_out": self.held_out,
            **{name: getattr(estimate, name) if estimate else None for name in figures},
            "entropy": self.target.entropy,
            "frames": len(self.rows),
            "utterances": len(run_starts(self.speaker.speech.timeline.utterance[self.rows])),
            "labels": len(self.target.classes),
            "dimensions": len(self._sources(view)),
        }

    def _slices(self, view: View) -> int:
        """A held-out model of every few frames of so many hours is as good, in bounded memory."""
        if not self.estimation.estimator.held_out:
            return 1
        wanted = 1 + len(self.rows) * len(self._sources(view)) // MOST_VALUES_AT_ONCE
        return min(wanted, max(len(self.rows) // LEAST_FRAMES_OF_A_SLICE, 1))

    def _best_within(self, view: View, *, alone: bool = False) -> Scores:
        """A model of some of a view's sensors is a model of all, so the better of them counts."""
        if isinstance(own := self._scores[view.key], Withheld):
            raise own
        if alone or not self.estimation.estimator.held_out:
            return own
        given = view.given.key if view.given else frozenset()
        smaller = (s for key, s in self._scores.items() if given < key < view.key)
        return max(
            [own, *(s for s in smaller if isinstance(s, Scores))], key=lambda s: s.bits.mean()
        )

    def _sources(self, view: View) -> Integers:
        """A number for each feature's sensor, with 0 for all that are given."""
        terms, given = view.terms, view.given.key if view.given else frozenset()
        widths = list(map(self.features.width, terms))
        numbers = [0 if term.key in given else place for place, term in enumerate(terms, 1)]
        return np.repeat(numbers, widths)


def mean_figures(parts: Iterable[Measurer], views: Sequence[View], task: str) -> dict[View, Row]:
    """Each view's figures, as means over some parts of the speech."""
    draws, means = [part.measure(views, task) for part in parts], dict[View, Row]()
    for view in views:
        each = {
            n: [getattr(draw[view], n) for draw in draws if view in draw]
            for n in (*FIGURES, "entropy", "frames")
        }
        means[view] = {
            n: float(np.mean(own)) if own and None not in own else None for n, own in each.items()
        }
    return means


def measurers(
    speaker: Speaker,
    views: Sequence[View],
    factors: Factors,
    estimation: Estimation,
    *,
    with_nil: bool,
) -> Iterator[Measurer]:
    """A measurer per factor, on the frames that all these views can use."""
    classes_of, shared = speaker.select_classed(views, factors, allow_invalid=True)
    timeline, design, lacking = speaker.speech.timeline, speaker.speech.design, []
    speaker.methods += filter(None, [estimation.estimator, estimation.quantizer])
    for factor, values in classes_of.items():
        classes, codes = np.unique(values, return_inverse=True)
        applies = (classes != "") & ((classes != NIL) | (with_nil or factor == PHONE))
        if not len(rows := shared[applies[codes][timeline.interval[shared]]]):
            lacking.append(f"{factor} applies to none of the phones that are scored")
            continue
        if len(rows) < len(shared):
            speaker.record.setdefault("without_nil", []).append(factor)
        labels = codes[timeline.interval[rows]]
        try:
            held_out, groups, _, strata, fixed_words = speaker.hold_out(rows, labels, factor)
        except Withheld as error:
            speaker.notices.append(f"no result: {error}")
            target = Target(
                labels,
                design.prompts.get_phrase_ids(rows),
                classes,
                strata=design.prompts.get_strata(rows),
            )
            yield Measurer(speaker, rows, factor, target, None, estimation)
            continue
        except TooLittleData as error:
            lacking.append(str(error))
            continue
        floored = not estimation.estimator.held_out
        misplaced = draw_null_rows(design, rows, groups, estimation.seed) if floored else None
        target = Target(
            labels, groups, classes, strata=strata, misplaced=misplaced, centring_groups=fixed_words
        )
        speaker.notices += _shortages(target, held_out)
        yield Measurer(speaker, rows, factor, target, held_out, estimation)
    if len(lacking) == len(factors.names):
        raise TooLittleData(lacking[0])
    speaker.notices += [f"left out a factor: {why}" for why in lacking]


def _shortages(target: Target, held_out: str) -> Iterator[str]:
    if target.segments < FEW_SEGMENTS_PER_LABEL * len(target.classes):
        yield (
            f"little data: {target.segments:,} segments of {len(target.classes):,} labels; "
            "held-out estimates fall short of the truth, and others overshoot it"
        )
    group_count = len(target.group_ids)
    group_counts = np.bincount(target.cells[1])
    unlearnable_fraction = np.mean(group_counts[target.labels] < LEAST_GROUPS_OF_A_LABEL)
    # Among many recordings, a few rare labels are usual and cost little.
    is_relevant = held_out == "text" or unlearnable_fraction > MAX_UNREPORTED_RARE_FRACTION
    is_rare = group_counts <= min(FEW_GROUPS, group_count - 1)
    if is_relevant and is_rare.any():
        codes = sorted(np.flatnonzero(is_rare), key=group_counts.__getitem__)
        listing = first_few(
            (f"{target.classes[c]} ({group_counts[c]})" for c in codes), MAX_NAMED_LABELS
        )
        yield (
            f"some labels occur in few of the {group_count:,} {held_out}s, so their bits "
            f"are uncertain, and with under {LEAST_GROUPS_OF_A_LABEL} they cannot be learnt: "
            f"{listing}"
        )

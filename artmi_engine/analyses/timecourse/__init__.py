"""Coarticulation in bits: what a sensor tells about a token before and after its start."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np

from artmi_engine.analyses.timecourse.presenter import TimecoursePresenter
from artmi_engine.analysis.information import InformationAnalysis
from artmi_engine.arrays import Floats, Integers, Row, Tables, numbered, run_starts
from artmi_engine.data.phonology.spelling import clean_label
from artmi_engine.errors import TooLittleData, UsageError, counted
from artmi_engine.frames.design.groups import LEAST_TEXTS
from artmi_engine.frames.extraction import extract
from artmi_engine.frames.recordings import Speech
from artmi_engine.frames.speaker import Speaker
from artmi_engine.frames.timeline import Timeline
from artmi_engine.frames.views import Request, View
from artmi_engine.methods.options import option
from artmi_engine.methods.protocols import Estimator
from artmi_engine.methods.registry import Engine
from artmi_engine.parallel.threads import in_threads
from artmi_engine.stats.estimate import Estimate, summarise
from artmi_engine.stats.intervals import SCORE_ALLOWANCE, mean_by_group
from artmi_engine.stats.streams import Measurer
from artmi_engine.stats.target import Target

USUAL_MS = range(-200, 201, 20)
MOST_TIMES, MOST_MS = 200, 2000


class Timecourse(InformationAnalysis):
    """Measure what each sensor tells about a token at times around its start: coarticulation.

    There is a row for each speaker, stream and `time_ms`, negative before the start, with the
    `bits` a token that the stream holds beyond the label at that time. A window ends at a time
    before the start, and begins at any other. `clear` allows for the number of times, and `tables`
    holds each curve's first and last such time as `spans`.

    >>> corpus = artmi.synthetic_corpus(speakers=1, utterances=24)
    >>> [row["clear"] for row in artmi.timecourse(corpus, stream="ema", ms=[-20, 0]).rows]
    [True, False]
    """

    name = "timecourse"
    presenter = TimecoursePresenter
    omitted = ("given", "hop_ms")

    ms: list[float] | None = option(
        None, "The times. Default: -200 to 200, every 20.", metavar="LIST"
    )
    estimator: Estimator | None = option(None, "Default: additive, or counts with --quantizer.")

    def prepare(self, engine: Engine) -> Self:
        times = sorted(set(map(float, USUAL_MS if self.ms is None else self.ms)))
        if not (0 < len(times) <= MOST_TIMES and all(abs(time) <= MOST_MS for time in times)):
            raise UsageError(f"a time course takes 1 to {MOST_TIMES} times of at most {MOST_MS} ms")
        usual = None if self.quantizer else engine.create(Estimator, "artmi/additive")
        ready = self.model_copy(update={"ms": times, "estimator": self.estimator or usual})
        return InformationAnalysis.prepare(ready, engine)

    def requests(self, engine: Engine) -> list[Request]:
        # One moment: a window holds neighbouring phones, which hint at the token too.
        request = Request(
            engine, self.stream, self.rep, usual="singles", defaults={"ema": "position"}
        )
        if "audio" in request.channels or not all(rep.windowed for rep in self.rep):
            raise UsageError("a time course takes tracks, and a representation with a window")
        return [request]

    def analyse(self, speaker: Speaker) -> Iterator[Tables]:
        views = speaker.views()
        speaker.require_valid([term.source for view in views for term in view.terms])
        if any(method.sees_ms for method in self.rep):
            speaker.notices.append(
                "a window also holds neighbouring phones, which hint at the token without any "
                "coarticulation; --rep position does not"
            )
        for measurer in self.measurers(speaker, views):
            rows = [row for row, _ in self.estimate_side(measurer, views)]
            curves = itertools.batched(rows, len(self.ms or []), strict=True)
            for view, curve in zip(views, curves, strict=True):
                clear = [row["time_ms"] for row in curve if row["clear"]]
                span = {
                    "earliest_ms": min(clear, default=None),
                    "latest_ms": max(clear, default=None),
                }
                yield {"results": curve, "spans": [measurer.identify(view) | span]}
            yield self.counted_for_contrasts(measurer)

    def sampled(self, measurer: Measurer) -> Measurer:
        return measurer.on(run_starts(measurer.tokens))

    def estimate_side(
        self, measurer: Measurer, views: Sequence[View]
    ) -> list[tuple[Row, Estimate | None]]:
        """Return a row for each view and time, in that order, with its estimate."""
        times = self.ms or []
        speaker, timeline = measurer.speaker, measurer.features.timeline
        first = run_starts(measurer.tokens)
        intervals, seconds = measurer.tokens[first], np.array(times) / 1000
        labels = _labels(speaker.speech, intervals, seconds)
        features = {view: _features(timeline, view, intervals, seconds) for view in views}
        # Every time and stream has the same tokens.
        whole = np.all([np.isfinite(own).all(axis=(1, 2)) for own in features.values()], axis=0)
        if len(np.unique(measurer.target.groups[first[whole]])) < LEAST_TEXTS:
            raise TooLittleData("too few tokens have recordings at all of these times; narrow --ms")
        if lost := int((~whole).sum()):
            speaker.notices.append(f"left out {counted(lost, 'token')} too near an edge or a gap")
        tokens = measurer.on(first[whole])
        target = tokens.target

        def row_of(job: tuple[View, int]) -> tuple[Row, Estimate | None]:
            view, step = job
            known = [labels[whole, step], *([] if target.strata is None else [target.strata])]
            there = Target(
                target.labels,
                target.group_ids[target.groups],
                target.classes,
                strata=numbered(*known),
            )
            estimate, clear = None, None
            if measurer.held_out:
                own = view.representations["ema"].finish(features[view][whole, step])
                estimate = summarise(measurer.estimation.scores(own, there, 1))
            if estimate and estimate.floor is None and estimate.frame_bits is not None:
                mean = mean_by_group(
                    estimate.frame_bits, there.groups, SCORE_ALLOWANCE
                ).add_seed_error(there.segments)
                clear = mean.interval(len(times))[0] > 0
            figures = {"clear": clear, "tokens": len(there.labels), "entropy_left": there.entropy}
            return tokens.row(view, estimate) | {"time_ms": times[step]} | figures, estimate

        jobs = list(itertools.product(views, range(len(times))))
        return in_threads(row_of, jobs, speaker.jobs, f"Tracing {speaker.name}")


def _labels(speech: Speech, intervals: Integers, seconds: Floats) -> Integers:
    """(tokens, times): a number for the label at each time from each token's start."""
    parts, timeline = [], speech.timeline
    for index, own in timeline.by_take(intervals):
        tier, times = speech.tiers[index], timeline.interval_span[0, intervals[own], None] + seconds
        assert tier is not None
        parts.append(np.array([*map(clean_label, tier.labels), "", ""])[tier.locate(times.ravel())])
    return numbered(np.concatenate(parts)).reshape(len(intervals), -1)


def _features(timeline: Timeline, view: View, intervals: Integers, seconds: Floats) -> Floats:
    """(tokens, times, features), at the very times and not at the frames nearest to them."""
    method, parts = view.representations["ema"], []
    centres = seconds + np.where(seconds < 0, -1, 1) * (method.sees_ms or 0) / 2000
    for index, own in timeline.by_take(intervals):
        track = timeline.takes[index].utterance.ema
        times = (timeline.interval_span[0, intervals[own], None] + centres).ravel()
        signals = [track and source.signal(track) for source in view.stream.sources]
        order = np.argsort(times)
        held = [extract(method, signal, times[order]).features for signal in signals if signal]
        parts.append(np.hstack(list(map(np.asarray, held)))[np.argsort(order)])
    width = max(part.shape[1] for part in parts)
    parts = [p if p.shape[1] == width else np.full((len(p), width), np.nan, "f4") for p in parts]
    return np.concatenate(parts).reshape(len(intervals), len(seconds), width)

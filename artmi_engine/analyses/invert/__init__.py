"""How well the audio predicts each channel of the tracks."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Self

import numpy as np

from artmi_engine.analyses.invert.frames import Pieces
from artmi_engine.analyses.invert.presenter import InvertPresenter
from artmi_engine.analyses.invert.probe import (
    Probe,
    bounds,
    correlation,
    deviation,
    error,
    jackknifed,
)
from artmi_engine.analyses.invert.sync import swept
from artmi_engine.analysis import Analysis
from artmi_engine.arrays import Floats, Row, Tables
from artmi_engine.errors import UsageError
from artmi_engine.frames.design import messages
from artmi_engine.frames.recordings import Speech
from artmi_engine.frames.speaker import Speaker
from artmi_engine.frames.tokens import about
from artmi_engine.frames.views import Request, Term, View
from artmi_engine.methods.options import option
from artmi_engine.methods.protocols import Representation
from artmi_engine.methods.registry import Engine
from artmi_engine.parallel.threads import in_threads

CONTEXT_STEP_MS, OFFSET_REACH_MS, MOST_OFFSETS = 40, 200, 500
EXAMPLE_FRAMES, EXAMPLE_STRIDE = 250, 2
TEXTS_UNKNOWN = (
    "Neither labels nor a column text in utterances.csv say which takes share a text, so any "
    "repeats were held out apart, which flatters the figures."
)


class Invert(Analysis):
    """Measure how much of each articulator is audible, and find an offset between the two.

    There is a row for each speaker, `channel` and `representation` of the audio, with the held-out
    correlation `r` of a ridge regression and its `rmse`. It takes no labels. `tables` holds the
    mean r at several `offsets` of the tracks, and the best of those in `peaks`.

    >>> rows = artmi.invert(artmi.synthetic_corpus(speakers=1, utterances=12), stream="JAW").rows
    >>> [(row["channel"], row["r"] > 0.5) for row in rows]
    [('JAW_x', True), ('JAW_z', True)]
    """

    name = "invert"
    presenter = InvertPresenter
    needs_labels = False

    context_ms: float = option(
        120.0, "How far before and after a frame the audio is heard.", metavar="MS", ge=0, le=400
    )
    ms: list[float] | None = option(
        None, "The offsets to try. Default: every hop up to 200.", metavar="LIST"
    )

    _requests: list[Request]
    _hops: list[int]

    def prepare(self, engine: Engine) -> Self:
        if deaf := [method.name for method in self.rep if "audio" not in method.suits]:
            raise UsageError(f"invert predicts from audio, which {deaf[0]} does not suit; try mfcc")
        tracks = Request(
            engine, self.stream, [], usual="singles", defaults={"ema": "artmi/position"}
        )
        if "audio" in tracks.channels:
            raise UsageError("--stream names the sensors to predict; drop audio")
        # One short window has no slopes to make up for an offset with, so its peak is sharp.
        channel = getattr(next(iter(self.rep), None), "channel", 1)
        instant = engine.create(Representation, {"name": "artmi/mfcc", "channel": channel})
        self._requests = [tracks, *(Request(engine, ["audio"], r) for r in (self.rep, [instant]))]
        reach = round(OFFSET_REACH_MS / self.hop_ms)
        self._hops = sorted(
            {round(ms / self.hop_ms) for ms in self.ms or ()} or range(-reach, reach + 1)
        )
        if len(self._hops) > MOST_OFFSETS or max(map(abs, self._hops)) * self.hop_ms > 10_000:
            raise UsageError(f"--ms takes up to {MOST_OFFSETS} offsets of at most 10,000 ms")
        return self

    def requests(self, engine: Engine) -> list[Request]:
        return self._requests

    def analyse(self, speaker: Speaker) -> Iterator[Tables]:
        speaker.accepts_clock_errors = True
        sensors, sounds, (instant,) = map(speaker.views, self._requests)
        speech, takes = speaker.speech, speaker.speech.timeline.takes
        labelled = 2 * sum(map(bool, speech.tiers)) > len(takes)
        terms = list({term.key: term for view in sensors for term in view.terms}.values())
        pieces = Pieces(speaker, [*sensors, *sounds, instant], terms, labelled=labelled)
        if pieces.held_out == "text":
            speaker.statements.append(messages.TEXTS_HELD_OUT)
        elif not (labelled or any(about(take.utterance).get("text") for take in takes)):
            speaker.statements.append(TEXTS_UNKNOWN)
        channels = [name for term in terms for name in term.source.channels()]
        tracks = pieces.centred(terms)
        unit = next(take.utterance.ema.unit for take in takes if take.utterance.ema)
        reach, step = (
            int(self.context_ms // CONTEXT_STEP_MS),
            max(1, round(CONTEXT_STEP_MS / self.hop_ms)),
        )
        context = range(-reach * step, reach * step + 1, step)

        def predict(view: View) -> Tables:
            heard = pieces.around(pieces.standardised(view.terms), context)
            probe = Probe(heard, tracks.__getitem__, pieces.scored, pieces.groups, self.seed)
            sums, name = probe.sums(), {"representation": view.representation_name}
            each = zip(
                channels, jackknifed(correlation, sums), jackknifed(error, sums), strict=True
            )
            shared = {"unit": unit, "held_out": pieces.held_out, "frames": len(pieces.scored)}
            rows = [
                {"channel": channel, **name, "r": r.value, **bounds(r, "ci", -1, 1)}
                | {"rmse": rmse.value, **bounds(rmse, "rmse", 0), "sd": sd, **shared}
                for (channel, r, rmse), sd in zip(each, deviation(sums.sum(axis=1)), strict=True)
            ]
            shown = _example(speech, pieces, probe, terms, tracks)
            return {"results": rows, "examples": [name | row for row in shown]}

        def sweep() -> Tables:
            sound = pieces.standardised(instant.terms)
            found = swept(pieces, sound, tracks, self._hops, self.hop_ms, self.seed)
            speaker.notices += ["the takes are too short for these offsets; see --ms"] * (not found)
            return found

        jobs: list[Callable[[], Tables]] = [*(partial(predict, view) for view in sounds), sweep]
        task = f"Predicting {speaker.name}"
        for tables in in_threads(lambda job: job(), jobs, speaker.jobs, task):
            yield {
                k: [{"speaker": speaker.name} | row for row in rows] for k, rows in tables.items()
            }


def _example(
    speech: Speech, pieces: Pieces, probe: Probe, terms: Sequence[Term], tracks: Floats
) -> Iterator[Row]:
    """The first seconds that were scored, as measured and as predicted."""
    piece = pieces.piece[first := pieces.scored[0]]
    own = np.arange(first, min(first + EXAMPLE_FRAMES, len(tracks)), EXAMPLE_STRIDE)
    own = own[(pieces.piece[own] == piece) & (pieces.stretches[own] == pieces.stretches[first])]
    timeline, raw = speech.timeline, speech.measured_features(terms, pieces.rows[own])
    both = np.array([raw, raw - tracks[own] + probe.predicted(own, pieces.groups[0])], float).round(
        4
    )
    channels = [name for term in terms for name in term.source.channels()]
    utterance = timeline.takes[timeline.utterance[pieces.rows[first]]].utterance.name
    for channel, pairs in zip(channels, both.T.tolist(), strict=True):
        for time, (measured, predicted) in zip(timeline.time[pieces.rows[own]], pairs, strict=True):
            place = {"channel": channel, "utterance": utterance, "time": round(time, 5)}
            yield place | {"measured": measured, "predicted": predicted}

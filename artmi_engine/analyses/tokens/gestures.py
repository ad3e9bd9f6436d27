"""The gestures of a speaker's tokens."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from artmi_engine.analyses.tokens.landmarks import LANDMARKS, NO_GESTURE, Movement
from artmi_engine.arrays import Floats, Integers, Row
from artmi_engine.corpus.discovery import folded
from artmi_engine.data.signal import Signal
from artmi_engine.data.tier import Tier
from artmi_engine.errors import UsageError
from artmi_engine.frames.speaker import Speaker
from artmi_engine.frames.take import Take
from artmi_engine.frames.tokens import Values
from artmi_engine.parallel.progress import report_progress
from artmi_engine.results.textgrid import Segmentation

FAST_QUANTILE = 0.99
# What the report draws.
EXAMPLES, MARGIN_SECONDS = 4, 0.1


def gestures(
    speaker: Speaker,
    name: str,
    smoothing_ms: float,
    parts: Sequence[tuple[Take, Integers]],
    spans: Floats,
    labels: Values,
) -> tuple[list[Row], list[Row]]:
    """A row for each token, and the speed around a few. The landmarks also go to `segments`."""
    signal_of, movements = _signal_of(speaker, name), {}
    for take, _ in parts:
        if signal := take.utterance.ema and signal_of(take.utterance.ema):
            movements[take] = Movement(signal, smoothing_ms)
    speeds = np.concatenate([[0], *(movement.speed for movement in movements.values())])
    fast, rows = float(np.nanquantile(speeds, FAST_QUANTILE)), list[Row]()
    for take, own in parts:
        found: list[Row] = []
        absent = itertools.repeat(NO_GESTURE | {"reason": "samples are missing"}, len(own))
        for row in movements[take].gestures(spans[own], fast) if take in movements else absent:
            found.append(row)
            report_progress(
                f"Finding gestures of {speaker.name}", len(rows) + len(found), len(spans)
            )
        rows += found
        held = [row for row in found if not row["reason"]]
        points = {n: sorted({(row[n], row[n], n) for row in held}) for n in LANDMARKS}
        tokens = Tier("tokens", zip(*spans[own].T.tolist(), labels[own], strict=True))
        tiers = [tokens, *(Tier(n, marks, points=True) for n, marks in points.items())]
        speaker.segments.append(
            Segmentation(take.utterance.speaker, take.utterance.name, take.span, tiers)
        )
    whole, examples = [i for i, row in enumerate(rows) if not row["reason"]], []
    take_of = [take for take, own in parts for _ in own]
    for index in whole[:: max(1, math.ceil(len(whole) / EXAMPLES))]:
        movement, row = movements[take_of[index]], rows[index]
        times = movement.signal.times
        near = (times > row["onset"] - MARGIN_SECONDS) & (times < row["offset"] + MARGIN_SECONDS)
        token = {"speaker": speaker.name, "row": index}
        examples += [
            token | {"time": t, "speed": v}
            for t, v in zip(times[near], movement.speed[near], strict=True)
        ]
    return rows, examples


def _signal_of(speaker: Speaker, name: str) -> Callable[[Signal], Signal | None]:
    streams = speaker.speech.streams
    if folded(name) == "la" and "la" not in map(folded, streams.layout.channels):
        upper, lower = streams.resolve("UL+LL").sources
        speaker.require_valid([upper, lower])
        speaker.stream_names |= {source.name: source.name for source in (upper, lower)}

        def aperture(track: Signal) -> Signal | None:
            if not ((one := upper.signal(track)) and (other := lower.signal(track))):
                return None
            distance = np.linalg.norm(one.samples - other.samples, axis=1)
            return replace(track, samples=distance, channels=["LA"])

        return aperture
    source, *others = streams.resolve(name).sources
    if others:
        raise UsageError(f"a gesture is of one sensor or channel, not of {name}; name one")
    speaker.require_valid([source])
    speaker.stream_names.setdefault(source.name, name)
    return source.signal

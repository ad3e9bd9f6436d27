"""A row per token, for R or pandas: its keys, its positions, and its gesture."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from artmi_engine.analyses.tokens.gestures import gestures
from artmi_engine.analyses.tokens.presenter import TokensPresenter
from artmi_engine.analysis import Analysis
from artmi_engine.arrays import Floats, Row, Tables
from artmi_engine.corpus.labels import is_phone_tier
from artmi_engine.data.phonology.factors import PHONE
from artmi_engine.errors import TooLittleData, UnknownPhones, UsageError
from artmi_engine.frames.speaker import Speaker
from artmi_engine.frames.streams import Source
from artmi_engine.frames.take import Take
from artmi_engine.frames.tokens import Values
from artmi_engine.frames.views import Request
from artmi_engine.methods.options import option
from artmi_engine.methods.registry import Engine

PLACES = {"start": 0.0, "middle": 0.5, "end": 1.0}
DECIMALS = 6
UNKNOWN_UNIT = "unknown"
# What the report draws.
LABELS_DRAWN, TIMES_MS = 7, np.arange(-150, 151, 10)


class Tokens(Analysis):
    """Tabulate each token with its keys and the sensors' positions, and find its gesture.

    There is a row for each token that is no pause, with `start`, `end` and `duration` in seconds,
    and positions such as `tt_y_middle` in its `unit`. With `gesture` it has MVIEW's landmarks
    from `onset` to `offset` in seconds, `peak_speed` in that unit a second, `displacement` from
    onset to constriction, and `stiffness`; or else the `reason` why not. `save` then writes the
    landmarks as TextGrids too.

    >>> corpus = artmi.synthetic_corpus(speakers=1, utterances=4)
    >>> rows = artmi.tokens(corpus, where="phone=t", gesture="TT").rows
    >>> all(row["onset"] < row["constriction"] < row["offset"] for row in rows if row["onset"])
    True
    """

    name = "tokens"
    presenter = TokensPresenter
    compares_positions = True
    omitted = ("rep", "hold_out", "hop_ms")

    gesture: str | None = option(
        None, "Find the gestures of this sensor, or channel such as LA.", metavar="SENSOR"
    )
    smoothing_ms: float = option(
        8.0, "Deviation of the Gaussian that smooths it.", metavar="MS", ge=1, le=50
    )

    def requests(self, engine: Engine) -> list[Request]:
        named = [*self.stream, *filter(None, [self.gesture])]
        if "audio" in (request := Request(engine, named, [], usual="singles")).channels:
            raise UsageError("tokens gives positions, and the audio has none; drop that stream")
        return [Request(engine, self.stream, [], usual="singles"), request]

    def analyse(self, speaker: Speaker) -> Tables:
        speech, timeline, labels = speaker.speech, speaker.speech.timeline, speaker.tokens[PHONE]
        unwanted = np.isin(labels, ["", *speaker.excluded_pauses])
        if not len(chosen := np.flatnonzero(speaker.chosen & ~unwanted)):
            raise TooLittleData("no token is left; check --where")
        has_tracks = self.stream or speech.streams.articulators
        sources = [
            s for view in (speaker.views() if has_tracks else ()) for s in view.stream.sources
        ]
        speaker.require_valid(sources)
        spans = timeline.interval_span[:, chosen].T
        parts = [(timeline.takes[index], own) for index, own in timeline.by_take(chosen)]
        columns: dict[str, Any] = {
            **{key: speaker.tokens[key][chosen] for key in ("speaker", "utterance")},
            "label": labels[chosen],
            "start": spans[:, 0],
            "end": spans[:, 1],
            "duration": np.diff(spans)[:, 0].round(DECIMALS),
        }
        if (
            carrier := np.isin(chosen, timeline.interval[speech.design.prompts.carrier_mask])
        ).any():
            columns["carrier"] = carrier
        track = next((take.utterance.ema for take, _ in parts if take.utterance.ema), None)
        if track:
            columns["unit"] = np.full(len(chosen), track.unit or UNKNOWN_UNIT)
        trajectories: list[Row] = []
        for source in dict.fromkeys(sources):
            around = spans.mean(axis=1, keepdims=True) + TIMES_MS / 1000
            times = np.hstack([spans[:, :1] + np.diff(spans) * list(PLACES.values()), around])
            values = np.concatenate([_at(take, source, times[own]) for take, own in parts])
            for channel, own in zip(source.channels(), np.moveaxis(values, 2, 0), strict=True):
                columns |= {
                    f"{channel}_{name}": own[:, i].round(DECIMALS) for i, name in enumerate(PLACES)
                }
                trajectories += _means(speaker.name, channel, labels[chosen], own[:, len(PLACES) :])
        found, examples = (
            gestures(speaker, self.gesture, self.smoothing_ms, parts, spans, labels[chosen])
            if self.gesture
            else ([], [])
        )
        taken = {*columns, *(found[0] if found else ())}
        keys = {f"key_{k}" if k in taken else k: v[chosen] for k, v in _keys(speaker)}
        columns = {**dict(list(columns.items())[:6]), **keys, **columns}
        rows = [
            dict(zip(columns, row, strict=True))
            for row in zip(*(c.tolist() for c in columns.values()), strict=True)
        ]
        speaker.record |= {"tokens": len(rows), "unit": track and track.unit}
        rows = [row | gesture for row, gesture in zip(rows, found, strict=True)] if found else rows
        return {"results": rows, "trajectories": trajectories, "examples": examples}


def _keys(speaker: Speaker) -> Iterator[tuple[str, Values]]:
    """Those that this corpus has."""
    for key in speaker.tokens.keys:
        if key not in (PHONE, "speaker", "utterance"):
            with suppress(UnknownPhones, UsageError):
                values = speaker.tokens[key]
                if (
                    values.any()
                    and not np.array_equal(values, speaker.tokens[PHONE])
                    and not (key in speaker.tokens.tiers and is_phone_tier(key))
                ):
                    yield key, np.where(values == "", np.array(None), values)


def _at(take: Take, source: Source, times: Floats) -> Floats:
    """(tokens, times, axes), between the neighbouring samples; NaN outside the track."""
    if not (signal := take.utterance.ema and source.signal(take.utterance.ema)):
        return np.full((*times.shape, len(source.channels())), np.nan)
    # The last sample stands for the time up to the track's end.
    places, samples = signal.position(times), np.arange(len(signal))
    values = np.stack([np.interp(places, samples, axis) for axis in signal.samples.T], axis=2)
    values[(places < -1) | (places > len(signal))] = np.nan
    return values


def _means(speaker: str, channel: str, labels: Values, values: Floats) -> Iterator[Row]:
    whole = np.isfinite(values).all(axis=1)
    for label, count in Counter(labels[whole].tolist()).most_common(LABELS_DRAWN):
        row = {"speaker": speaker, "channel": channel, "label": label, "tokens": count}
        for time, mean in zip(
            TIMES_MS, values[whole & (labels == label)].mean(axis=0), strict=True
        ):
            yield row | {"time_ms": time, "mean": mean}

"""Checks for representations."""

from collections.abc import Iterator
from dataclasses import replace
from typing import cast

import numpy as np

from artmi_engine import Floats, Representation, Signal, Utterance
from artmi_engine.frames.extraction import USABLE, end_to_end, extract, extract_uncut, method_key
from artmi_engine.frames.features import Features
from artmi_engine.frames.reading import Recipe, read_takes
from artmi_engine.frames.streams import AUDIO, Source
from artmi_engine.frames.take import Take, frame_times
from artmi_engine.frames.timeline import Timeline
from artmi_engine.frames.views import Term
from artmi_engine.testing.trial import Trial, require, require_repeats, require_unchanged

RATES = {"ema": (200.0, 500.0), "audio": (16_000.0, 44_100.0)}
CHANNELS = {"ema": ("TT_x", "TT_z"), "audio": ("audio[0]",)}
SECONDS, HOP, BURST_SECONDS = 6, 0.01, 0.03


def _signals(method: Representation) -> Iterator[Signal]:
    """White noise of each kind that the method suits, at two rates."""
    for modality in method.suits:
        for rate in RATES[modality]:
            shape = (round(SECONDS * rate), len(CHANNELS[modality]))
            noise = 0.1 * np.random.default_rng(0).standard_normal(shape, np.float32)
            yield Signal(noise, rate, CHANNELS[modality])


def _features(method: Representation, signal: Signal) -> Floats:
    return np.asarray(extract(method, signal, frame_times(signal, HOP)).features)


def gives_a_row_per_frame(trial: Trial[Representation]) -> None:
    method = trial.method
    require(method.suits and set(method.suits) <= RATES.keys(), "suits takes 'ema' and 'audio'")
    for signal in _signals(method):
        features, status = extract(method, signal, times := frame_times(signal, HOP))
        middle = np.abs(times - SECONDS / 2) < 0.5
        require((status[middle] == USABLE).all(), "frames far from any edge are not finite")
        # A stretch between two gaps can be as short as this.
        short = extract(method, signal.cut(0, 2), signal.times[:1]).features
        require(short.shape[1] == features.shape[1], "a short signal gives other features")


def fits_and_finishes_in_shape(trial: Trial[Representation]) -> None:
    for signal in _signals(method := trial.method):
        is_audio = signal.channels == CHANNELS["audio"]
        utterance = Utterance("u", audio=signal) if is_audio else Utterance("u", ema=signal)
        recipe = Recipe([], HOP, {method_key(method): method} if is_audio else {}, set())
        take = cast(Take, read_takes([utterance], [recipe])[0][0].takes[0])
        term = Term(AUDIO if is_audio else Source("TT", axes="xz"), method, 0)
        Features(Timeline([take], [None]))([term], len(take.times) // 2 + np.arange(10))


def keeps_channels_apart_if_it_says_so(trial: Trial[Representation]) -> None:
    for signal in _signals(method := trial.method) if trial.method.by_channel else ():
        apart = np.hstack(
            [_features(method, signal.pick([c])) for c in range(len(signal.channels))]
        )
        joint = _features(method, signal)
        alike = joint.shape == apart.shape and np.allclose(joint, apart, 1e-4, 1e-5, equal_nan=True)
        require(alike, "its channels affect each other's features; drop by_channel")


def stays_in_its_window_if_it_says_so(trial: Trial[Representation]) -> None:
    for signal in _signals(method := trial.method) if trial.method.windowed else ():
        halves = [signal.cut(0, len(signal) // 2), signal.cut(len(signal) // 2, len(signal))]
        times = [frame_times(half, HOP) for half in halves]
        apart = np.vstack([_features(method, half) for half in halves])
        joined = extract_uncut(method, *end_to_end(halves, times)).features
        alike = np.allclose(joined, apart, 1e-4, 1e-4 * np.nanstd(apart), equal_nan=True)
        require(alike, "utterances affect each other's features when joined; drop windowed")


def repeats_itself(trial: Trial[Representation]) -> None:
    require_repeats(lambda: [_features(trial.method, signal) for signal in _signals(trial.method)])


def leaves_its_input_alone(trial: Trial[Representation]) -> None:
    for signal in _signals(trial.method):
        given = signal, frame_times(signal, HOP)
        require_unchanged(lambda pair: extract(trial.method, *pair), given)


def is_centred_on_its_frames(trial: Trial[Representation]) -> None:
    for signal in _signals(trial.method):
        # Mirrored about the middle, so that a late window has no chance to look centred.
        mirrored = (signal.samples + signal.samples[::-1]) / 2
        middle = signal.times.mean()
        burst = 1 + 9 * (np.abs(signal.times - middle) < BURST_SECONDS)[:, None]
        quiet, loud = (
            _features(trial.method, replace(signal, samples=(mirrored * gain).astype("f4")))
            for gain in (1, burst)
        )
        change = np.nan_to_num(np.abs(loud - quiet) / (np.nanstd(quiet, axis=0) + 1e-30)).max(
            axis=1
        )
        require(change.any(), "its features do not depend on the signal")
        touched = frame_times(signal, HOP)[change > 0.02 * change.max()]
        delay = (touched[0] + touched[-1]) / 2 - middle
        require(abs(delay) < HOP, f"an event shows {1000 * delay:+.0f} ms from its time")


def tells_nothing_but_the_signal(trial: Trial[Representation]) -> None:
    """A feature that holds the time would pass for information, even in noise."""
    for signal in _signals(method := trial.method):
        times = frame_times(signal, HOP)
        whole = np.asarray(extract(method, signal, times).features)
        later = np.asarray(extract(method, replace(signal, start=7.25), times + 7.25).features)
        close = np.isclose(whole, later, 1e-3, 1e-3 * np.nanstd(whole, axis=0), equal_nan=True)
        require(close.all(), "its features change with the signal's start; use signal.position")
        first, _, last = np.array_split(whole[np.isfinite(whole).all(axis=1)], 3)
        drift = np.abs(first.mean(axis=0) - last.mean(axis=0))
        spread = first.std(axis=0) + last.std(axis=0) + 1e-5 * np.abs(first).mean(axis=0)
        require((drift <= 2 * spread).all(), "in steady noise, a feature drifts with time")

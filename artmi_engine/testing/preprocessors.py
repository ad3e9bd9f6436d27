"""Checks for preprocessors."""

from dataclasses import replace

import numpy as np

from artmi_engine import Floats, Preprocessor, Signal, Utterance, sensor_columns, synthetic_corpus
from artmi_engine.corpus.preprocessing import Preprocessing, fitted_to
from artmi_engine.errors import DataError, UsageError
from artmi_engine.testing.trial import (
    NotTried,
    Trial,
    require,
    require_repeats,
    require_unchanged,
    same,
)

# Still sensors for methods that correct or turn the head, in mm.
REFERENCES = {
    "UI": (0, 0, 0),
    "nasion": (10, 0, 70),
    "left_mastoid": (-90, 60, 30),
    "bite_front": (20, 0, -2),
    "bite_back": (-20, 0, -4),
}
BUMP_SECONDS, GAP_SECONDS, SLACK_SECONDS = 0.05, 0.6, 0.005


def _utterances(trial: Trial[Preprocessor]) -> list[Utterance]:
    if trial.utterances:
        return trial.utterances
    made = []
    for utterance, name in zip(
        synthetic_corpus(speakers=1, utterances=2), ("u", "bite"), strict=True
    ):
        track = utterance.ema
        assert track is not None
        still = np.tile(np.ravel(list(REFERENCES.values())) + 1, (len(track), 1))
        names = [*track.channels, *(f"{sensor}_{axis}" for sensor in REFERENCES for axis in "xyz")]
        track = replace(
            track, samples=np.hstack([track.samples, still], dtype="f4"), channels=names
        )
        made.append(replace(utterance, name=name, ema=track))
    return made


def _applied(trial: Trial[Preprocessor], utterance: Utterance) -> Utterance:
    try:
        step = Preprocessing(fitted_to(_utterances(trial), [trial.method]), _utterances(trial))
        step(_utterances(trial)[0])
    except (DataError, UsageError) as error:
        raise NotTried(f"it takes other recordings ({error}); give them as examples") from error
    return step(utterance)


def _first(trial: Trial[Preprocessor]) -> tuple[Utterance, Signal]:
    utterance = _utterances(trial)[0]
    if utterance.ema is None:
        raise NotTried("the first example has no tracks")
    return utterance, utterance.ema


def _changed(trial: Trial[Preprocessor], samples: Floats) -> Signal:
    utterance, track = _first(trial)
    after = _applied(trial, replace(utterance, ema=replace(track, samples=samples))).ema
    require(after, "it dropped the tracks")
    assert after is not None
    return after


def keeps_whose_utterance_it_is(trial: Trial[Preprocessor]) -> None:
    after = _applied(trial, before := _utterances(trial)[0])
    kept = all(same(getattr(before, n), getattr(after, n)) for n in ("name", "speaker", "session"))
    require(kept, "it changed the name, speaker or session; use dataclasses.replace")


def copes_without_tracks_or_audio(trial: Trial[Preprocessor]) -> None:
    _applied(trial, replace(_utterances(trial)[0], ema=None))
    _applied(trial, replace(_utterances(trial)[0], audio=None))


def repeats_itself(trial: Trial[Preprocessor]) -> None:
    require_repeats(lambda: _applied(trial, _utterances(trial)[0]))


def leaves_its_input_alone(trial: Trial[Preprocessor]) -> None:
    require_unchanged(lambda utterance: _applied(trial, utterance), _utterances(trial)[0])


def delays_nothing(trial: Trial[Preprocessor]) -> None:
    _, track = _first(trial)
    middle = track.times[len(track) // 2]
    bump = np.exp(-(((track.times - middle) / BUMP_SECONDS) ** 2))
    still = np.tile(np.nanmean(track.samples, axis=0), (len(track), 1))
    # A sensor that never moves would count as frozen.
    still += 1e-3 * (track.samples - still)
    moved = still.copy()
    for size, axes in enumerate(sensor_columns(track).values(), 1):
        if not np.array_equal(*track.samples[:2, list(axes.values())]):
            moved[:, list(axes.values())] += size / 10 * bump[:, None]
    before, after = _changed(trial, still), _changed(trial, moved)
    change = np.nan_to_num(after.samples - before.samples) ** 2
    change = change[:, change.sum(axis=0) > 1e-4 * change.sum()]
    delays = after.times @ change / change.sum(axis=0) - middle
    delay = float(np.abs(delays).max(initial=0))
    require(delay < SLACK_SECONDS, f"a movement comes out {1000 * delay:.0f} ms from its time")


def keeps_a_long_gap_and_the_rest(trial: Trial[Preprocessor]) -> None:
    _, track = _first(trial)
    middle = track.start + track.duration / 2
    gap = np.abs(track.times - middle) < GAP_SECONDS / 2
    after = _changed(trial, np.where(gap[:, None], np.nan, track.samples))
    at = np.round(after.position(np.array([middle, middle - track.duration / 3]))).astype(int)
    inside, outside = np.isfinite(after.samples[at])
    require(not inside.any(), f"it made up samples in a gap of {GAP_SECONDS} s")
    require(outside.any(), "a gap spread to the whole recording; filter each stretch on its own")

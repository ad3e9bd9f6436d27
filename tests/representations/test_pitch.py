import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import artmi_engine as artmi
from support import SHARED, import_parselmouth, method, needs_recordings


def pitch(signal, times):
    return method(artmi.Representation, "pitch").extract(signal, times)


@settings(max_examples=25)
@given(st.floats(75, 400), st.sampled_from([8000, 16_000, 22_050, 48_000]), st.floats(0.01, 0.5))
def test_a_harmonic_tone_and_noise(f0, rate, size):
    phases = 2 * np.pi * f0 * np.arange(rate // 2)[:, None] / rate * [1, 2, 3]
    noise = np.random.default_rng(0).normal(0, 0.1, rate // 2)
    signal = artmi.Signal(np.append(size * np.sin(phases).sum(axis=1), noise), rate, start=2.0)
    tone, hiss, outside = pitch(signal, np.array([2.25, 2.75, 3.25]))
    assert tone[0] == pytest.approx(f0, rel=0.015) and tone[1] > 0.9
    assert tone[2] == pytest.approx(10 * np.log10(1.5 * size**2), abs=0.5)
    assert hiss[0] == 0 and hiss[1] < 0.4 and np.isnan(outside).all()


@needs_recordings
def test_real_speech_beside_praat():
    parselmouth = import_parselmouth()
    ours, theirs = [], []
    for path in sorted(SHARED.glob("data/timit_sample/*/sa1.wav")):
        audio = artmi.read_file(path).audio
        track = parselmouth.Sound(audio.samples[:, 0].astype(float), audio.rate).to_pitch(
            0.01, 60, 500
        )
        theirs.append(track.selected_array["frequency"])
        ours.append(pitch(audio, track.xs())[:, 0])
    ours, theirs = np.concatenate(ours), np.concatenate(theirs)
    both = (ours > 0) & (theirs > 0)
    assert np.mean((ours > 0) == (theirs > 0)) > 0.88
    assert np.mean(np.abs(ours[both] / theirs[both] - 1) < 0.1) > 0.94

import librosa
import numpy as np
import pytest

import artmi_engine as artmi
from support import method, track


def mfcc(signal, times, spec="mfcc"):
    return method(artmi.Representation, spec).extract(signal, times)


@pytest.mark.parametrize(("rate", "size"), [(8000, 160), (16000, 320), (24000, 480), (44100, 900)])
def test_mfcc_matches_librosa(rate, size):
    signal, hop = track(["a"], rate // 2, rate), rate // 100
    power = librosa.feature.melspectrogram(
        y=signal.samples[:, 0],
        sr=rate,
        n_fft=size,
        win_length=2 * hop,
        hop_length=hop,
        n_mels=26,
        fmax=min(8000, rate / 2),
        center=False,
    )
    expected = librosa.feature.mfcc(S=librosa.power_to_db(power, top_db=None), n_mfcc=13).T
    times = (np.arange(len(expected)) * hop + (size - 1) / 2) / rate
    np.testing.assert_allclose(mfcc(signal, times), expected, atol=2e-3)
    levels = librosa.power_to_db(power, top_db=None).T
    np.testing.assert_allclose(mfcc(signal, times, "mel:bands=26"), levels, atol=2e-3)


def test_click_is_loudest_in_the_frame_at_its_time():
    samples = np.zeros((16000, 2))
    samples[4000, 1] = 1
    times = 3 + np.arange(200, 300) / 1000
    features = mfcc(artmi.Signal(samples, 16000, start=3.0), times, "mfcc:channel=2")
    assert np.isfinite(features).all()
    assert times[features[:, 0].argmax()] == 3.25

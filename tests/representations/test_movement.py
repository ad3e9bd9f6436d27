import numpy as np
import pytest
import pywt
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA

import artmi_engine as artmi
from support import method, noise_utterances, track

RATES = st.sampled_from([50, 100, 100.08, 200, 250, 400, 500, 1250])
COEFFICIENT = st.floats(-50, 50)


def extract(spec, signal, times):
    return method(artmi.Representation, spec).extract(signal, np.asarray(times))


def sampled(function, rate, start=0.0):
    return artmi.Signal(function(start + np.arange(int(2 * rate)) / rate), rate, start=start)


@given(RATES, st.floats(0, 0.2), COEFFICIENT, COEFFICIENT, COEFFICIENT)
def test_time_is_exact_for_a_parabola(rate, start, a, b, c):
    t = 0.5 + np.arange(20) / 100
    features = extract("time", sampled(lambda t: a + b * t + c * t**2, rate, start), t)
    expected = np.column_stack([a + b * t + c * t**2, b + 2 * c * t, np.full(20, 2 * c)])
    np.testing.assert_allclose(features, expected, atol=0.002)


@pytest.mark.parametrize("spec", ["time", "wavelet", "window:window_ms=80"])
@pytest.mark.parametrize("rate", [250, 400, 500, 1250])
def test_one_movement_gives_the_same_features_at_any_rate(spec, rate):
    def movement(t):
        return np.sin(2 * np.pi * 4 * t) + 0.3 * np.cos(2 * np.pi * 9 * t)

    times = 0.5075 + np.arange(100) / 100
    usual, other = (extract(spec, sampled(movement, r), times) for r in (200, rate))
    assert (np.abs(other - usual).max(axis=0) < 0.08 * np.abs(usual).max(axis=0)).all()


@pytest.mark.filterwarnings("ignore:Level value")
@pytest.mark.parametrize(("bands", "family"), [(4, "db4"), (8, "db4"), (16, "sym5"), (2, "haar")])
def test_wavelet_matches_pywavelets_frame_by_frame(bands, family):
    signal, firsts = track(), range(2, 100, 2)
    times = [(first + (bands - 1) / 2) / 200 for first in firsts]
    spec = f"wavelet:bands={bands},window_ms={5 * bands},family={family}"
    level = int(np.log2(bands))
    for first, features in zip(firsts, extract(spec, signal, times), strict=True):
        expected = [
            node.data[0] ** 2
            for window in signal.samples[first : first + bands].T.astype(float)
            for node in pywt.WaveletPacket(window, family, "periodization", level).get_level(
                level, "freq"
            )
        ]
        np.testing.assert_allclose(features, expected, atol=1e-9)


def test_window_averages_samples_that_are_denser_than_its_points():
    signal = track(["a"], rate=600)
    features = extract("window", signal, [(30 + 5.5) / 600])
    np.testing.assert_allclose(features[0], signal.samples[30:42].reshape(4, 3).mean(1), atol=1e-6)


def test_window_is_reduced_as_scikit_learn_would():
    utterances = noise_utterances(5)
    for utterance in utterances:
        utterance.ema.samples[:] = utterance.ema.samples.cumsum(axis=0)
    raw, reduced = (
        artmi.frame_table(utterances, rep=f"window:window_ms=80,components={n}")[0].features
        for n in (0, 2)
    )
    assert (raw.shape[1], reduced.shape[1]) == (32, 4)
    expected = PCA(4).fit_transform(raw.astype(float))
    np.testing.assert_allclose(np.abs(reduced), np.abs(expected), atol=1e-3)


@pytest.mark.parametrize("spec", ["time", "wavelet", "window"])
def test_window_that_does_not_fit_is_missing(spec):
    features = extract(spec, track(), [-5, 0.001, 0.5, 0.999, 7])
    assert np.isnan(features).all(axis=1).tolist() == [True, True, False, True, True]


@pytest.mark.parametrize(("hertz", "low", "high"), [(5, 0.98, 1), (12, 0.7, 0.8), (45, 0, 0.05)])
def test_time_keeps_movement_and_drops_noise(hertz, low, high):
    signal = sampled(lambda t: np.sin(2 * np.pi * hertz * t), 500)
    position, velocity, _ = extract("time", signal, np.arange(500, 1500) / 1000).T
    assert low <= position.max() <= high
    assert low <= velocity.max() / (2 * np.pi * hertz) <= high

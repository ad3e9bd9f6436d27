import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

import artmi_engine as artmi
from support import ENGINE, method, noise_utterances, track


def apply(spec, ema):
    return method(artmi.Preprocessor, spec).apply(artmi.Utterance("u", ema=ema)).ema


@given(st.sampled_from([100.08, 250, 400, 1250]), st.floats(5, 40), st.integers(1, 8))
def test_lowpass_matches_scipy(rate, hz, order):
    ema = track(samples=int(6 * rate), rate=rate)
    ema.samples[:] += 50
    sections = signal.butter(order, hz, fs=rate, output="sos")
    expected = signal.sosfiltfilt(sections, ema.samples.astype(float), axis=0, padlen=len(ema) - 1)
    found = apply(f"lowpass:hz={hz},order={order}", ema).samples
    np.testing.assert_allclose(found, expected, atol=2e-3)


@pytest.mark.parametrize("spec", ["lowpass", "resample:rate=100", "resample:rate=400"])
def test_nothing_reaches_across_a_gap(spec):
    values = np.repeat([1, np.nan, 2, np.nan, 9], [90, 9, 1, 10, 90])
    found = apply(spec, artmi.Signal(np.column_stack([values, np.ones(200)]), 200))
    for start, end, value in ((0, 0.445, 1), (0.446, 0.49, np.nan), (0.55, 1, 9)):
        inside = (found.times >= start) & (found.times <= end)
        np.testing.assert_allclose(found.samples[inside, 0], value, atol=1e-4)
    np.testing.assert_allclose(found.samples[:, 1], 1, atol=1e-4)


@pytest.mark.parametrize(("old", "new"), [(400, 250), (100.08, 250), (1250, 100)])
def test_resampling_keeps_the_movement_and_its_time(old, new):
    t = 1.5 + np.arange(int(2 * old)) / old
    fast = np.sin(2 * np.pi * 0.7 * new * t) if new < old else 0
    found = apply(
        f"resample:rate={new}", artmi.Signal(np.sin(2 * np.pi * 7 * t) + fast, old, start=1.5)
    )
    assert (found.rate, found.start, len(found)) == (new, 1.5, int((t[-1] - 1.5) * new) + 1)
    expected = np.sin(2 * np.pi * 7 * found.times)
    np.testing.assert_allclose(found.samples[25:-25, 0], expected[25:-25], atol=0.01)


def test_aperture_and_distance():
    names = [f"{sensor}_{axis}" for sensor in ("upperlip", "lowerlip") for axis in "xyz"]
    ema = artmi.Signal([[1, 1, 1, 4, 5, 13], [0, 0, np.nan, 3, 4, 0]], 100, names)
    found = apply("aperture", ema)
    assert found.channels[-1] == "LA"
    np.testing.assert_array_equal(found.samples[:, -1], [13, np.nan])
    assert apply("distance:first=UL,second=ll,axes=xy", ema).samples[:, -1].tolist() == [5, 5]
    with pytest.raises(artmi.UsageError, match="unknown sensor 'lowrlip'"):
        apply("distance:first=UL,second=lowrlip", ema)


def test_an_unplugged_sensor_gives_no_distance():
    ema = track(["ul_x", "ul_y", "ll_x", "ll_y"])
    ema.samples[:, :2] = 0
    assert np.isnan(apply("aperture", ema).samples[:, -1]).all()


@pytest.mark.parametrize("rate", [100, 250, 1250])
def test_speed_around_a_circle(rate):
    angle = 2 * np.pi * 2 * np.arange(rate) / rate
    circle = artmi.Signal(
        3 * np.column_stack([np.cos(angle), np.sin(angle)]), rate, ["t1_x", "t1_y"]
    )
    speed = apply("speed", circle).samples[:, -1]
    np.testing.assert_allclose(speed[rate // 10 : -rate // 10], 3 * 2 * np.pi * 2, rtol=0.01)


def test_a_derived_channel_is_a_stream_of_its_own():
    corpus = noise_utterances(10, ["ul_x", "ul_y", "ll_x", "ll_y"])
    rows = artmi.pipeline(corpus, preprocess="aperture", quantizer="bisecting", engine=ENGINE).rows
    assert {row["stream"]: row["dimensions"] for row in rows} == {
        "ul": 6,
        "ll": 6,
        "ema": 12,
        "LA": 3,
    }

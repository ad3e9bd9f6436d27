import itertools

import numpy as np
import pytest
from scipy import signal

import artmi_engine as artmi
from support import method, noise_utterances

EDGES = np.geomspace(80, 7800, 9)


def envelope(samples, rate, times):
    return method(artmi.Representation, "envelope").extract(artmi.Signal(samples, rate), times)


@pytest.mark.parametrize("rate", [16000, 44100])
@pytest.mark.parametrize("band", range(8))
def test_a_sine_gives_two_over_pi_in_its_own_band(rate, band):
    sine = np.sin(2 * np.pi * np.sqrt(EDGES[band] * EDGES[band + 1]) * np.arange(rate) / rate)
    found = envelope(sine, rate, np.arange(75, 175) / 250)
    np.testing.assert_allclose(found[:, band], 2 / np.pi, atol=0.01)
    assert np.delete(found, band, axis=1).max() < 0.04


def test_a_click_peaks_with_no_delay_even_where_pieces_meet():
    samples = np.zeros(160_000)
    samples[[16_000, 120_000]] = 1
    early, late = (envelope(samples, 16000, t + np.arange(-40, 41) / 1000) for t in (1, 7.5))
    assert early.argmax(axis=0).tolist() == [40] * 8
    assert early.min() >= 0
    np.testing.assert_allclose(late / early.max(axis=0), early / early.max(axis=0), atol=0.02)


def test_speech_matches_filtering_and_rectifying_with_scipy():
    audio = artmi.synthetic_corpus(utterances=1, speakers=1)[0].audio.samples[:, 0]
    bands = [
        signal.butter(3, band, "bandpass", fs=16000, output="sos")
        for band in itertools.pairwise(EDGES)
    ]
    rectified = np.abs([signal.sosfiltfilt(band, audio) for band in bands])
    expected = signal.sosfiltfilt(signal.butter(4, 60, fs=16000, output="sos"), rectified).T
    rows = np.arange(1600, len(audio) - 1600, 64)
    error = envelope(audio, 16000, rows / 16000) - expected[rows]
    assert (np.linalg.norm(error, axis=0) < 0.08 * np.linalg.norm(expected[rows], axis=0)).all()


def test_position_is_the_sample_and_unit_length_spans_the_stream():
    (utterance,) = noise_utterances(1, ["tt_x", "tt_y", "ul_x", "ul_y"])
    on_samples = method(artmi.Representation, "position").extract(
        utterance.ema, np.arange(5, 9) / 200
    )
    np.testing.assert_allclose(on_samples, utterance.ema.samples[5:9], atol=1e-6)
    plain, unit = (
        artmi.frame_table([utterance], stream="ema", rep=f"position:unit_length={on}")[0].features
        for on in (False, True)
    )
    np.testing.assert_allclose(unit, plain / np.linalg.norm(plain, axis=1, keepdims=True))

"""Sound files with the speech in one channel, and EGG or another signal in the other."""

import numpy as np
import pytest
from scipy.signal import sawtooth

import artmi_engine as artmi
from artmi_engine.corpus.preprocessing import settled
from support import method

RATE = 16_000
SPEECH = np.concatenate(
    [u.audio.samples[:, 0] for u in artmi.synthetic_corpus(speakers=1, utterances=3)]
)[: 4 * RATE]
TIMES = np.arange(len(SPEECH)) / RATE
NOISE = np.random.default_rng(0).normal(0, 0.002, len(SPEECH))
OTHER_SIGNALS = {
    "EGG": sawtooth(2 * np.pi * (120 * TIMES + np.sin(TIMES))) * (np.sin(9 * TIMES) > 0) / 2
    + NOISE,
    "hum": np.sin(2 * np.pi * 100 * TIMES) / 2 + NOISE,
    "sync pulses": (TIMES % 1 < 0.01) + NOISE,
    "noise": 100 * NOISE,
    "silence": 0 * NOISE,
}


def settle_audio(*channels):
    return settled(artmi.Utterance("u", audio=artmi.Signal(np.column_stack(channels), RATE)))


@pytest.mark.parametrize("name", OTHER_SIGNALS)
@pytest.mark.parametrize("speech_index", [0, 1])
def test_speech_channel_is_used_and_named(name, speech_index):
    channels = [OTHER_SIGNALS[name]]
    channels.insert(speech_index, SPEECH)
    utterance = settle_audio(*channels)
    np.testing.assert_array_equal(utterance.audio.samples[:, 0], SPEECH)
    assert f"channel {speech_index + 1} of its audio holds the speech" in utterance.notes[0][1]


@pytest.mark.parametrize(
    ("spec", "index"), [("mel", 1), ("mel:channel=1", 0), ("mel:channel=2", 1)]
)
def test_channel_option_counts_as_the_file_does(spec, index):
    channels, times = [OTHER_SIGNALS["EGG"], SPEECH], np.array([0.5, 1.0])
    np.testing.assert_array_equal(
        method(artmi.Representation, spec).extract(settle_audio(*channels).audio, times),
        method(artmi.Representation, "mel").extract(artmi.Signal(channels[index], RATE), times),
    )


def test_first_of_two_microphones_is_used():
    utterance = settle_audio(SPEECH / 2, np.roll(SPEECH, 9))
    np.testing.assert_array_equal(utterance.audio.samples[:, 0], SPEECH / 2)
    assert "the first is used" in utterance.notes[0][1]


def test_swap_within_a_file_is_refused_but_a_dialogue_is_not():
    speech, egg, quiet = (
        np.tile(signal, 3) for signal in (SPEECH, OTHER_SIGNALS["EGG"], NOISE / 9)
    )
    with pytest.raises(artmi.DataError, match="channel 1 of its audio at first, but in channel 2"):
        settle_audio(np.r_[speech, egg], np.r_[egg, speech])
    assert (
        "the first is used" in settle_audio(np.r_[speech, quiet], np.r_[quiet, speech]).notes[0][1]
    )

import numpy as np
import pytest

import artmi_engine as artmi
from support import write


def first(**settings):
    return artmi.synthetic_corpus(utterances=1, speakers=1, **settings)[0]


def test_gestures_lead_by_the_time_asked_for():
    level, early = (first(lead_ms=lead).ema.samples for lead in (0, 40))
    errors = [np.abs(early[:-20] - level[shift : shift - 20]).mean() for shift in range(1, 20)]
    assert 1 + np.argmin(errors) == 8


def test_lips_close_for_labials_and_sound_follows_labels():
    labial, other, loudness = [], [], {}
    for utterance in artmi.synthetic_corpus(utterances=5, speakers=1, lead_ms=0):
        ema, audio = utterance.ema, utterance.audio
        height = ema.samples[:, ema.channels.index("LL_z")]
        for start, end, label in utterance.tiers[0]:
            middle = (start + end) / 2
            (labial if label in "pbm" else other).append(height[int(middle * ema.rate)])
            around = int(middle * audio.rate)
            loudness.setdefault(label, []).append(audio.samples[around - 160 : around + 160].std())
    assert np.mean(labial) > np.mean(other) + 4
    assert np.mean(loudness["aa"]) > np.mean(loudness["p"]) * 3
    assert np.mean(loudness["s"]) > np.mean(loudness["sil"]) * 3


def test_a_folder_with_other_files_is_left_alone(tmp_path):
    write(tmp_path / "README.txt", "mine")
    with pytest.raises(artmi.UsageError, match="holds other files"):
        artmi.write_synthetic_corpus(tmp_path, utterances=1)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_an_interrupted_corpus_leaves_nothing(tmp_path):
    def interrupt(task, done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        artmi.write_synthetic_corpus(tmp_path, progress=interrupt)
    assert not list(tmp_path.iterdir())

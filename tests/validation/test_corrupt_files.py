"""`check` names what an analysis would meet. All data is synthetic."""

from dataclasses import replace

import numpy as np
import pytest

import artmi_engine as artmi
from support import ENGINE

SPEECH = list(artmi.synthetic_corpus(speakers=1, utterances=14))
QUICK = {"estimator": "additive", "engine": ENGINE, "jobs": 1}


def replace_first(**changes):
    return [replace(SPEECH[0], **changes), *SPEECH[1:]]


def get_problems(corpus):
    rows = artmi.check(corpus, engine=ENGINE).rows
    return " ".join(row["problem"] for row in rows if row["file"] == SPEECH[0].name)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("value", [1e29, -3e38, 1e6, np.inf])
def test_corrupt_audio_sample_is_missing_and_named(value):
    samples = SPEECH[0].audio.samples.astype(np.float32)
    samples[9000] = value
    corpus = replace_first(audio=replace(SPEECH[0].audio, samples=samples))
    assert "far beyond full scale" in get_problems(corpus)
    corrupt, control = (
        artmi.pipeline(each, stream="audio", **QUICK).rows[0] for each in (corpus, SPEECH)
    )
    assert 0 < control["frames"] - corrupt["frames"] < 30
    assert corrupt["bits"] == pytest.approx(control["bits"], abs=0.05)


def test_integer_levels_stored_as_floats_are_no_fault():
    samples = 32767 * SPEECH[0].audio.samples.astype(np.float32)
    corpus = replace_first(audio=replace(SPEECH[0].audio, samples=samples))
    assert "far beyond full scale" not in get_problems(corpus)


def test_failed_alignment_is_named():
    tier = artmi.Tier(SPEECH[0].tiers[0].name, [(0.0, SPEECH[0].ema.end, "")])
    assert "holds no phone" in get_problems(replace_first(tiers=[tier]))

from dataclasses import replace

import numpy as np
import pytest

import artmi_engine as artmi
from support import ENGINE, noise_utterances

QUICK = {"engine": ENGINE, "estimator": "heldout:folds=3,effort=0.3"}


@pytest.mark.parametrize("lead", [40, -30])
def test_a_planted_lead_is_found(lead):
    corpus = artmi.synthetic_corpus(speakers=1, lead_ms=lead, audio=False)
    result = artmi.sweep("lag", corpus, stream="TT", **QUICK)
    (peak,) = result.tables["peaks"]
    assert abs(peak["lag_ms"] - lead) <= 10
    assert -100 < peak["as_good_from_ms"] <= lead <= peak["as_good_to_ms"] < 100
    assert peak["bits"] == max(row["bits"] for row in result.rows)
    assert len(result.rows) == 13
    assert len({(row["frames"], row["entropy"]) for row in result.rows}) == 1


def test_sound_does_not_lead_its_labels(lab):
    result = artmi.sweep(
        "lag", lab, stream="audio", speaker="synthetic_a", ms=[-20, 0, 20], **QUICK
    )
    assert result.tables["peaks"][0]["lag_ms"] == 0


def test_a_lag_never_reaches_into_the_next_utterance():
    def frames(ms):
        corpus = noise_utterances(10)
        return artmi.sweep("lag", corpus, ms=ms, quantizer="bins", engine=ENGINE).rows[0]["frames"]

    class Everywhere(artmi.Representation):
        name = "everywhere"

        def extract(self, signal, times):
            return times[:, None]

    assert frames([0]) - frames([-50, 30]) == 10 * 8
    swept = artmi.sweep("lag", noise_utterances(10), ms=[-50, 30], rep=Everywhere(), **QUICK)
    assert swept.rows[0]["frames"] == 10 * (200 - 8)


def test_longer_windows_average_noise_away():
    """A label lasts 500 ms, and shifts white noise by a half of its deviation."""
    corpus = []
    for number, utterance in enumerate(noise_utterances(60)):
        codes = np.random.default_rng(number).integers(2, size=4)
        utterance.ema.samples[:, 0] += 0.5 * codes.repeat(100)
        tier = artmi.Tier("phones", [(i / 2, i / 2 + 0.5, "ab"[c]) for i, c in enumerate(codes)])
        corpus.append(replace(utterance, tiers=[tier]))
    rows = artmi.sweep("window", corpus, **QUICK).rows
    assert [row["window_ms"] for row in rows] == [20, 40, 80, 160]
    assert {(row["representation"], row["dimensions"]) for row in rows} == {("window", 8)}
    assert len({row["frames"] for row in rows}) == 1
    assert (np.diff([row["bits"] for row in rows]) > 0.05).all()


def test_what_is_given_stays_put(lab):
    for kind, ms in (("lag", [0, 40]), ("window", [20, 40])):
        result = artmi.sweep(
            kind, lab, ms=ms, stream="TT", given="audio", speaker="synthetic_a", **QUICK
        )
        assert len({row["given_bits"] for row in result.rows}) == 1
        assert len({row["bits"] + row["ci_high"] for row in result.rows}) == 2


def test_windows_of_audio(lab):
    rows = artmi.sweep("window", lab, ms=[20, 160], stream="audio", **QUICK).rows
    assert rows[0]["bits"] > rows[1]["bits"] > 0


def test_audio_that_comes_with_the_tracks_is_not_swept_unasked():
    in_memory = list(artmi.synthetic_corpus(speakers=1, utterances=10))
    rows = artmi.sweep("lag", in_memory, ms=[0], quantizer="bins:clusters=4").rows
    assert {row["stream"] for row in rows} == {"TT", "TBL", "TD", "JAW", "UL", "LL"}

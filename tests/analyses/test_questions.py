"""The further questions of `pipeline`, on sensors that were each given known bits of the label."""

from dataclasses import replace

import numpy as np
import pytest

import artmi_engine as artmi
from support import ENGINE, noise_utterances

PHONES = ["p", "t", "b", "d", "f", "s", "v", "z"]
PLACE, VOICE, MANNER = 1, 2, 4
TELLS = {"tt": (PLACE, MANNER), "td": (PLACE, 0), "ul": (VOICE, 0), "ll": (0, 0)}
SETTINGS = {
    "rep": "window:window_ms=5",
    "engine": ENGINE,
    "estimator": "heldout:folds=3,effort=0.3",
}


@pytest.fixture(scope="module")
def corpus():
    utterances = []
    rng = np.random.default_rng(0)
    for utterance in noise_utterances(40, [f"{name}_{axis}" for name in TELLS for axis in "xy"]):
        codes = rng.permutation(np.arange(24) % 8)[:20]
        masks = np.array(list(TELLS.values())).ravel()
        utterance.ema.samples[:] += 20 * (codes[:, None] & masks > 0).repeat(20, axis=0)
        # The frame that straddles two phones stays unlabelled.
        spans = [(i / 10, i / 10 + 0.09, PHONES[code]) for i, code in enumerate(codes)]
        utterances.append(replace(utterance, tiers=[artmi.Tier("phones", spans)]))
    return utterances


def bits(rows, *keys):
    return {tuple(row[key] for key in keys): pytest.approx(row["bits"], abs=0.05) for row in rows}


def test_joint_streams_and_their_comparisons(corpus):
    result = artmi.pipeline(corpus, stream=["td", "ul", "td+ul", "tt+td"], **SETTINGS)
    assert bits(result.rows, "stream") == {("td",): 1, ("ul",): 1, ("td+ul",): 2, ("tt+td",): 2}
    assert result.rows[0]["share"] == pytest.approx(2 / 3, abs=0.02)
    assert result.rows[0]["least_error"] == pytest.approx(artmi.least_error(2, 3, 8), abs=0.01)
    comparisons = result.tables["comparisons"]
    assert {row["comparisons"] for row in comparisons} == {6}
    unequal = [row for row in comparisons if row["difference"] > 0.9]
    assert len(unequal) == 4 and all(row["significant"] for row in unequal)


def test_what_each_stream_adds(corpus):
    result = artmi.pipeline(corpus, given="td", **SETTINGS)
    assert bits(result.rows, "stream") == {("ema",): 2, ("tt",): 1, ("ul",): 1, ("ll",): 0}
    assert result.rows[0]["given_bits"] == pytest.approx(1, abs=0.05)


def test_best_first_passes_over_a_redundant_sensor(corpus):
    steps = artmi.pipeline(corpus, best_first=3, **SETTINGS).tables["best_first"]
    assert [row["sensor"] for row in steps[:2]] == ["tt", "ul"]
    assert [row["gain"] for row in steps] == pytest.approx([2, 1, 0], abs=0.05)
    assert (steps[1]["stream"], steps[1]["as_good"]) == ("tt+ul", "")


def test_factors_as_the_target(corpus):
    result = artmi.pipeline(corpus, stream=["td", "ul"], factor=["place", "voicing"], **SETTINGS)
    assert bits(result.rows, "factor", "stream") == {
        ("place", "td"): 1,
        ("place", "ul"): 0,
        ("voicing", "td"): 0,
        ("voicing", "ul"): 1,
    }


def test_representations_of_one_stream_are_compared(corpus):
    result = artmi.pipeline(corpus, stream=["tt", "ul"], **SETTINGS | {"rep": ["time", "wavelet"]})
    changed = [
        (row["stream"] != row["other_stream"], row["representation"] != row["other_representation"])
        for row in result.tables["comparisons"]
    ]
    assert sorted(changed) == [(False, True)] * 2 + [(True, False)] * 2


def test_an_impossible_estimate_is_withheld_and_the_rest_stand(corpus):
    class Inflated(artmi.Estimator):
        name = "inflated"

        def score(self, sample, context):
            return float(sample.features.shape[1])

    result = artmi.pipeline(corpus, stream=["ema", "tt"], **SETTINGS | {"estimator": Inflated()})
    assert [(row["stream"], row["bits"]) for row in result.rows] == [("tt", 2), ("ema", None)]
    assert "no result for ema" in result.notices[0]


def test_unknown_symbols_are_named_and_left_out(corpus):
    odd = replace(corpus[0], tiers=[artmi.Tier("phones", [(0.1, 0.2, "xyz"), (0.2, 0.3, "p")])])
    result = artmi.pipeline([odd, *corpus[1:]], stream="ul", factor="voicing", **SETTINGS)
    assert "'xyz' (1)" in result.notices[0]
    assert result.provenance["speakers"]["speaker"]["frames_left_out"]["with unknown symbols"] == 10

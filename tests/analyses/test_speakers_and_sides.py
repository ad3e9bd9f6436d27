"""Means over speakers, `--by`, and information by the amount of speech."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import artmi_engine as artmi
from artmi_engine.stats.speakers import concordance
from support import ENGINE

QUICK = {"rep": "position", "estimator": "additive", "engine": ENGINE}
PHONES = np.array(list("ptkaiu"))
TARGETS = 2 * np.random.default_rng(0).normal(size=(6, 4))
EVEN, SKEWED = np.ones(6) / 6, np.array([10, 4, 2, 2, 1, 1]) / 20


def said(speaker, takes, rng, *, reach=1.0, shares=EVEN, samples=12, tip="tt", **metadata):
    for number in range(takes):
        codes = rng.choice(6, 24, p=shares)
        track = (TARGETS[codes] * [reach, reach, 1, 1]).repeat(samples, axis=0)
        track += rng.normal(size=track.shape) + rng.normal(size=(24, 4)).repeat(samples, axis=0)
        edges = np.arange(25) * samples / 200
        yield artmi.Utterance(
            f"{''.join(metadata.values())}{number}",
            speaker,
            artmi.Signal(track, 200, [f"{tip}_x", f"{tip}_y", "ul_x", "ul_y"]),
            tiers=[artmi.Tier("phones", zip(edges, edges[1:], PHONES[codes], strict=False))],
            metadata=metadata,
        )


def groups(seed, **patients):
    rng = np.random.default_rng(seed)
    controls = (u for n in range(4) for u in said(f"c{n}", 20, rng, group="control"))
    patients = {"takes": 20, "rng": rng, "group": "patient", "tip": "t1"} | patients
    return [*controls, *(u for n in range(4) for u in said(f"p{n}", **patients))]


def contrasts(corpus, by, analysis=artmi.pipeline, **options):
    result = analysis(corpus, by=by, **QUICK, **options)
    return {row["stream"]: row for row in result.tables["contrasts"]}, result


@given(st.integers(0, 10_000), st.integers(2, 8), st.integers(2, 8))
def test_concordance_matches_scipy(seed, one, other):
    rng = np.random.default_rng(seed)
    scores = rng.integers(6, size=(one, other + 1)) + np.arange(other + 1) / 2
    if np.ptp(scores, axis=1).any():
        assert concordance(scores)[1] == pytest.approx(stats.friedmanchisquare(*scores.T).pvalue)


def test_a_groups_difference_is_found_in_its_sensor_whatever_that_is_called(tmp_path):
    found, result = contrasts(groups(0, reach=0.3), "group")
    assert (found["tt"]["first"], found["tt"]["test"], found["tt"]["speakers"]) == (
        "control",
        "between",
        8,
    )
    assert found["tt"]["ci_low"] > 0 and found["ul"]["ci_low"] < 0 < found["ul"]["ci_high"]
    means = {row["stream"]: row for row in result.tables["across_speakers"]}
    own = [row["matched_bits"] for row in result.rows if row["stream"] == "ul"]
    interval = stats.t.interval(0.95, 7, np.mean(own), stats.sem(own))
    arms = [r["matched_ci_high"] - r["matched_bits"] for r in result.rows if r["stream"] == "ul"]
    half_width = max(np.ptp(interval) / 2, np.linalg.norm(arms) / 8)
    expected = np.mean(own) - half_width, np.mean(own) + half_width
    assert (means["ul"]["ci_low"], means["ul"]["ci_high"]) == pytest.approx(expected)
    assert {name: row["speakers"] for name, row in means.items()} == {"ema": 8, "tt": 8, "ul": 8}
    result.save(tmp_path)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "more for control than patient" in page
    assert page.index("Mean over speakers") < page.index("All speakers") < page.index("<h3>Speaker")
    assert page.index("Bits by group") < page.index("<h2>Results")


def test_other_amounts_shares_and_tempo_are_no_difference():
    found, result = contrasts(groups(1, takes=50, shares=SKEWED, samples=18), "group")
    raw = [
        np.mean([r["bits"] for r in result.rows if r["speaker"][0] == s and r["stream"] == "ema"])
        for s in "cp"
    ]
    assert raw[0] - raw[1] > 0.15
    assert all(row["ci_low"] < 0 < row["ci_high"] for row in found.values())
    assert len({(row["frames"], round(row["entropy"], 9)) for row in result.tables["sides"]}) == 1


@pytest.mark.parametrize(("speakers", "test"), [(1, "one speaker"), (5, "paired")])
def test_conditions_within_speakers(speakers, test):
    rng = np.random.default_rng(2)
    corpus = [
        utterance
        for number in range(speakers)
        for rate, reach in (("fast", 0.3), ("slow", 1))
        for utterance in said(f"s{number}", 25, rng, reach=reach, rate=rate)
    ]
    found, _ = contrasts(corpus, "rate")
    assert (
        found["tt"]["test"] == test and found["tt"]["ci_high"] < 0 and found["ul"]["p_value"] > 0.05
    )


def test_speakers_who_happen_to_agree_give_no_false_certainty():
    one = [u for u in groups(5) if u.speaker[1] == "0"]
    # An offset keeps the second of each pair from being left out as a copy.
    copies = [
        replace(u, speaker=u.speaker + mark, ema=replace(u.ema, samples=u.ema.samples + offset))
        for offset, mark in enumerate("ab")
        for u in one
    ]
    found, _ = contrasts(copies, "group", stream="UL")
    assert found["UL"]["difference"] != 0 and found["UL"]["p_value"] > 0.05


def test_one_speaker_a_side_is_no_test():
    found, result = contrasts([u for u in groups(3) if u.speaker[1] == "0"], "group")
    assert found["tt"]["p_value"] is None and "too few speakers" in result.notices[-1]


def test_time_courses_are_compared_at_each_time():
    _, result = contrasts(groups(4), "group", artmi.timecourse, ms=[-30, 90], stream="UL")
    assert [(r["time_ms"], r["p_value"] > 0.05) for r in result.tables["contrasts"]] == [
        (-30, True),
        (90, True),
    ]


def test_a_sweep_of_sizes_says_whether_it_has_levelled_off():
    plenty = artmi.sweep("size", list(said("s", 320, np.random.default_rng(0))), **QUICK)
    assert [row["utterances"] for row in plenty.rows] == [10, 20, 40, 80, 160, 320]
    assert [row["frames"] / row["utterances"] for row in plenty.rows] == pytest.approx(
        [144] * 6, abs=1
    )
    assert "has levelled off" in next(plenty.presented().findings("s"))
    little = artmi.sweep("size", artmi.synthetic_corpus(speakers=1, utterances=20, audio=False))
    assert little.tables["growth"][0]["levelled"] is False
    assert replace(little, sketches={}).presented().drawn()[0].name.endswith("utterances-phone")


@pytest.mark.parametrize(
    ("patients", "differs"),
    [({"reach": 0.3}, True), ({"takes": 60, "shares": SKEWED, "samples": 16}, False)],
)
def test_recognition_by_group(patients, differs):
    options = {"classifier": "hmm:gaussians=1", "factor": "phone", "stream": ["TT", "UL"]}
    result = artmi.classify(groups(0, **patients), by="group", rep="position", **options)
    tip, lip = result.tables["contrasts"]
    assert (tip["p_value"] < 0.05 and tip["difference"] > 15) == differs
    assert lip["p_value"] > 0.05 and (differs or tip["p_value"] > 0.05)
    assert len({row["frames"] for row in result.tables["sides"]}) == 1
    assert ("points of accuracy more for control" in result.presented().verdict()) == differs


@pytest.mark.parametrize("analysis", [artmi.pipeline, artmi.timecourse, artmi.classify])
def test_levels_that_share_their_texts_are_paired_and_tested_together(analysis, tmp_path):
    sentences, corpus = list(said("s", 12, np.random.default_rng(0))), []
    rng = np.random.default_rng(1)
    for index, (level, noise) in enumerate({"calm": 0.3, "fast": 0.3, "loud": 6.0}.items()):
        for number, utterance in enumerate(sentences):
            samples = utterance.ema.samples + rng.normal(0, [noise, noise, 0.3, 0.3], (288, 4))
            track, name = replace(utterance.ema, samples=samples), f"take{12 * index + number}"
            corpus.append(replace(utterance, name=name, ema=track, metadata={"style": level}))
    options = {
        artmi.pipeline: {"estimator": "additive"},
        artmi.timecourse: {"ms": [-20, 70]},
        artmi.classify: {"classifier": "hmm:gaussians=1", "factor": "phone"},
    }[analysis]
    options |= {"stream": ["tt", "ul"], "rep": "position", "by": "style", "engine": ENGINE}
    result = analysis(corpus, reference_level="Calm", out=tmp_path, **options)
    assert {(r["first"], r["second"], r["paired_by"]) for r in result.tables["contrasts"]} == {
        ("fast", "calm", "text"),
        ("loud", "calm", "text"),
    }
    significant = [row["stream"] for row in result.tables["overall_tests"] if row["p_value"] < 0.05]
    assert significant == ([] if analysis is artmi.timecourse else ["tt"])
    assert list(tmp_path.glob("figures/by-style*.svg"))
    with pytest.raises(artmi.UsageError, match="did you mean 'calm'"):
        analysis(corpus, reference_level="clam", **options)


@pytest.mark.parametrize("options", [{}, {"split": "speaker"}])
def test_classify_refuses_a_key_that_is_constant_within_speakers(options):
    with pytest.raises(artmi.UsageError, match=r"each speaker has one group.*--by group"):
        artmi.classify(groups(0), factor="group", engine=ENGINE, **options)

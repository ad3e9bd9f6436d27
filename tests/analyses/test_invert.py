"""`artmi invert`, on synthetic tones whose levels follow a track."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter1d
from sklearn.linear_model import Ridge

import artmi_engine as artmi
from artmi_engine.analyses.invert import probe
from support import ENGINE


def wander(rng, samples=400):
    return gaussian_filter1d(rng.normal(size=(samples + 80, 2)), 6, axis=0)[40:-40] * 4.6


def take(number, heard, moved, **more):
    times = np.arange(40 * len(heard)) / 8000
    levels = np.array([np.interp(200 * times, np.arange(len(heard)), x) for x in heard.T]).T
    sound = (0.05 * np.exp(0.3 * levels) * np.sin(2 * np.pi * times[:, None] * [500, 2500])).sum(1)
    sound += np.random.default_rng(number).normal(0, 1e-4, len(sound))
    track = artmi.Signal(moved + 20, 200, ["tt_x", "tt_y"], unit="mm")
    return artmi.Utterance(f"u{number}", ema=track, audio=artmi.Signal(sound, 8000), **more)


def audible(count=20, samples=400):
    tracks = [wander(np.random.default_rng(number), samples) for number in range(count)]
    return [take(number, track, track) for number, track in enumerate(tracks)]


def invert(corpus, **options):
    return artmi.invert(corpus, engine=ENGINE, **options)


def test_r_and_the_error_are_those_of_a_known_share():
    rng, tracks = np.random.default_rng(0), [wander(np.random.default_rng(n)) for n in range(1, 61)]
    corpus = [take(n, x, 3 * x + [0, 4] * rng.normal(size=x.shape)) for n, x in enumerate(tracks)]
    whole, part = invert(corpus).rows
    assert whole["r"] > 0.99 and whole["rmse"] < 0.15 * whole["sd"] and whole["unit"] == "mm"
    # A frame lies between two samples, whose cubic mean keeps this much of white noise.
    noise = 4 * np.linalg.norm(np.array([-1, 9, 9, -1]) / 16)
    assert part["rmse_low"] < noise * 1.02 and noise * 0.96 < part["rmse_high"]
    assert part["r"] == pytest.approx(whole["sd"] / np.hypot(whole["sd"], noise), abs=0.03)


def test_drift_and_rest_in_both_are_no_relation():
    rng, corpus = np.random.default_rng(0), []
    for n in range(60):
        rest = (
            2.0 * (np.abs(np.arange(length := 300 + 4 * n) - length / 2) > length / 2 - 60)[:, None]
        )
        corpus.append(
            take(n, wander(rng, length) + n / 16 - rest, wander(rng, length) + n / 4 + rest)
        )
    result = invert(corpus)
    assert all(row["r"] < 0.1 and row["ci_low"] < 0 for row in result.rows)
    assert not result.tables["peaks"][0]["clear"]


@pytest.mark.parametrize("known_by", ["metadata", "labels"])
def test_repeated_texts_are_held_out_together(known_by):
    rng, corpus = np.random.default_rng(0), []
    prompts = [
        (wander(rng, 150), wander(rng, 150), rng.choice([*"ptkbdgaiueo"], 15)) for _ in range(6)
    ]
    for number in range(48):
        heard, moved, labels = prompts[number % 6]
        tier = artmi.Tier("phones", [(i / 20, (i + 1) / 20, x) for i, x in enumerate(labels)])
        more = (
            {"tiers": [tier]} if known_by == "labels" else {"metadata": {"text": f"t{number % 6}"}}
        )
        corpus.append(take(number, heard, moved + 0.1 * wander(rng, 150), **more))
    rows = invert(corpus).rows
    assert all(row["held_out"] == "text" and row["ci_low"] < 0 for row in rows)
    unknown = invert([replace(u, tiers=[], metadata={}) for u in corpus])
    assert min(row["r"] for row in unknown.rows) > 0.3
    assert "which takes share a text" in unknown.notices[0]
    assert "which takes share a text" in unknown.presented().methods()


@pytest.mark.parametrize("late_ms", [0, 40, -70])
def test_an_offset_is_found_and_its_setting_mends_it(late_ms):
    result = invert([replace(u, ema=replace(u.ema, start=late_ms / 1000)) for u in audible()])
    (peak,) = result.tables["peaks"]
    assert peak["offset_ms"] == peak["as_good_from_ms"] == peak["as_good_to_ms"] == -late_ms
    assert ("no sign of a sync error" in [*result.presented().findings("speaker")][-1]) == (
        not late_ms
    )


def test_a_mistracked_moment_is_left_out_and_named():
    corpus = audible()
    corpus[3].ema.samples[100:120] += 80
    result = invert(corpus)
    assert min(row["r"] for row in result.rows) > 0.97
    assert any("wild positions: u3" in notice for notice in result.notices)


def test_one_long_recording_is_cut_into_blocks():
    rows = invert(audible(1, 6000), rep=["mel", "mfcc"]).rows
    assert [(row["representation"], row["held_out"]) for row in rows[::2]] == [
        ("mel", "block"),
        ("mfcc", "block"),
    ]
    assert min(row["ci_low"] for row in rows) > 0.9


def test_the_demos_lead_is_found_and_drawn(cli, lab, tmp_path):
    found = cli("invert", lab, "--speaker", "synthetic_a", "--out", tmp_path, "--json").json
    assert found["peaks"][0]["offset_ms"] == pytest.approx(30, abs=10)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "Predicted" in page and "ridge regression" in page


@pytest.mark.parametrize(
    ("corpus", "options", "message"),
    [
        (lambda: audible(3), {}, "too little data"),
        (lambda: [replace(u, audio=None) for u in audible()], {}, "no audio"),
        (lambda: [replace(u, ema=None) for u in audible()], {}, "no single sensor"),
        (lambda: [replace(u, metadata={"text": "a"}) for u in audible()], {}, "1 text"),
        (audible, {"rep": "time"}, "does not suit"),
        (audible, {"stream": "audio"}, "drop audio"),
    ],
)
def test_what_cannot_be_inverted(corpus, options, message):
    with pytest.raises(artmi.ArtmiError, match=message):
        invert(corpus(), **options)


@given(st.integers(0, 10_000))
def test_the_probe_matches_scikit_learn(monkeypatch, seed):
    monkeypatch.setattr(probe, "RIDGES", np.array([0.3]))
    rng, groups = np.random.default_rng(seed), np.arange(200) // 40
    x = rng.normal(size=(200, 4))
    y = x @ rng.normal(size=(4, 2)) + rng.normal(size=(200, 2))
    sums = (
        probe.Probe(x.__getitem__, y.__getitem__, np.arange(200), groups, seed).sums().sum(axis=1)
    )
    predicted = np.empty_like(y)
    for own in groups == np.arange(5)[:, None]:
        ridge = Ridge(0.3 * np.square(x[~own]).sum() / 4, fit_intercept=False)
        predicted[own] = ridge.fit(x[~own], y[~own]).predict(x[own])
    np.testing.assert_allclose(
        probe.correlation(sums), np.corrcoef(y.T, predicted.T).diagonal(2), atol=1e-5
    )
    np.testing.assert_allclose(
        probe.error(sums), np.square(y - predicted).mean(axis=0) ** 0.5, rtol=1e-5
    )

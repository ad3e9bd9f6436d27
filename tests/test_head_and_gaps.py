from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import procrustes
from scipy.spatial.transform import Rotation

import artmi_engine as artmi
from artmi_engine.corpus.preprocessing import fitted_to
from support import method, noise_utterances

HEAD = {
    "nose": [0, 0, 70],
    "ref_left": [-110, 70, 10],
    "ref_right": [-110, -70, 10],
    "UI": [0, 0, 0],
}


def utterance(points, name="u", axes="xyz"):
    channels = [f"{sensor}_{axis}" for sensor in points for axis in axes]
    samples = np.hstack([np.broadcast_to(p, (50, len(axes))) for p in points.values()])
    return artmi.Utterance(name, ema=artmi.Signal(samples.astype("f4"), 100, channels))


def prepared(spec, *utterances):
    step = method(artmi.Preprocessor, spec).prepare(utterances)
    return [step(each) for each in utterances]


@given(seed=st.integers(0, 1000), references=st.sampled_from([3, 4]))
def test_a_known_head_motion_is_removed(seed, references):
    rng = np.random.default_rng(seed)
    still = {"TT": rng.normal(-15, 5, (50, 3)), **dict(list(HEAD.items())[:references])}
    turn, shift = Rotation.random(50, rng), rng.normal(0, 100, (50, 3))
    moving = {
        name: turn.apply(np.broadcast_to(p, (50, 3)).astype(float)) + shift
        for name, p in still.items()
    }
    _, corrected = prepared("head", utterance(still), utterance(moving))
    assert np.abs(corrected.ema.samples - utterance(still).ema.samples).max() < 0.01
    assert not corrected.notes


def test_two_references_suffice_only_in_a_plane():
    flat = {"TT": [-15.0, -5], "UI": [0.0, 0], "nose": [5.0, 60]}
    turned = {name: np.array([[0, -1], [1, 0]]) @ p + 7 for name, p in flat.items()}
    _, corrected = prepared("head", utterance(flat, axes="xy"), utterance(turned, axes="xy"))
    np.testing.assert_allclose(corrected.ema.samples[0, :2], flat["TT"], atol=1e-4)
    for more in ({}, {"ref": [0, 0, 30]}):
        with pytest.raises(artmi.DataError, match="three that are not in line"):
            prepared(
                "head", utterance({"TT": [1, 2, 3], "UI": [0, 0, 1], "nose": HEAD["nose"], **more})
            )


def test_a_missing_reference_leaves_a_gap_and_a_loose_one_is_named():
    sound, gap = utterance({"TT": [1, 2, 3], **HEAD}), utterance({"TT": [1, 2, 3], **HEAD})
    gap.ema.samples[7, 4] = np.nan
    loose = utterance({"TT": [1, 2, 3], **HEAD, "nose": [0, 0, 85]})
    _, gap, loose = prepared("head:references=nose+ref_left+ref_right+UI", sound, gap, loose)
    assert np.flatnonzero(np.isnan(gap.ema.samples[:, 0])).tolist() == [7]
    assert "loose" in loose.notes[0][1]


def test_the_bite_plane_comes_to_lie_along_x():
    wanted = {"TT": [-15, 3, -6], "UI": [0, 0, 0], "nasion": [-5, 0, 70]}
    plate = {"bite_front": [10, 0, -4], "bite_back": [-30, 0, -4]}
    turn = Rotation.from_euler("xyz", [20, 50, -100], degrees=True)
    recorded = {name: turn.apply(p) + [30, -200, 5] for name, p in (wanted | plate).items()}  # noqa: RUF005
    speech = utterance({name: recorded[name] for name in wanted})
    found, _ = prepared("bite-plane", speech, utterance(recorded, "Bite"))
    np.testing.assert_allclose(found.ema.samples, utterance(wanted).ema.samples, atol=1e-3)
    with pytest.raises(artmi.DataError, match="no track is named 'bite'"):
        prepared("bite-plane", speech)


def test_only_short_inner_dropouts_are_filled():
    line = np.arange(30.0)
    samples = line.copy()
    samples[[0, 5, 6, 7, 12, 13, 14, 15, 29]] = np.nan
    (filled,) = prepared("fill", artmi.Utterance("u", ema=artmi.Signal(samples, 100)))
    line[[0, 12, 13, 14, 15, 29]] = np.nan
    np.testing.assert_array_equal(filled.ema.samples[:, 0], line)


def test_normalising_by_session_removes_a_sensor_that_was_glued_again():
    days = [replace(u, session=f"day{i // 2}") for i, u in enumerate(noise_utterances(4))]
    for later in days[2:]:
        later.ema.samples[:] = 3 * later.ema.samples + 40
    for spec, means in (("normalise:per=session,scale=true", [0, 0]), ("normalise", [-20, 20])):
        (table,) = artmi.frame_table(days, preprocess=spec, rep="position")
        halves = np.array_split(table.features, 2)
        assert [half.mean() for half in halves] == pytest.approx(means, abs=0.1)
    scaled = prepared("normalise:per=session,scale=true", *days)
    assert np.vstack([u.ema.samples for u in scaled[2:]]).var() == pytest.approx(1)


def head(speaker, change, seed=0):
    places = np.array([[0, 0], [20, 8], [40, 5], [-10, -20]])
    points = change(places + np.random.default_rng(seed).normal(0, 0.2, (2000, 4, 2)))
    channels = [f"{name}_{axis}" for name in ("tt", "tb", "td", "ll") for axis in "xy"]
    return artmi.Utterance("u", speaker, artmi.Signal(points.reshape(-1, 8), 200, channels))


def matched(spec, *heads):
    (step,) = fitted_to(heads, [method(artmi.Preprocessor, spec)])
    return [step.apply(own).ema.samples for own in heads]


@given(st.floats(-3, 3), st.floats(0.1, 10), st.floats(5, 50), st.sampled_from([1, -1]))
def test_procrustes_undoes_a_shift_turn_scale_and_mirror(angle, scale, shift, side):
    turn = scale * np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    first, second = head("a", np.asarray), head("b", lambda p: p * [side, 1] @ turn + shift)
    one, other = matched("procrustes", first, second)
    np.testing.assert_array_equal(one, first.ema.samples)
    np.testing.assert_allclose(other, one, atol=0.01)


def test_procrustes_leaves_what_scipy_leaves_unless_each_sensor_is_shifted():
    glue = np.array([[3, 1], [-2, 0], [0, 2], [1, -3]])
    heads = head("a", lambda p: 2 * (p + glue) @ [[0.8, 0.6], [-0.6, 0.8]]), head("b", np.asarray)
    for spec, share in (("procrustes:to=b,each_sensor=false", 1), ("procrustes:to=b", 0)):
        moved, template = (own.mean(axis=0).reshape(4, 2) for own in matched(spec, *heads))
        left = np.square(moved - template).sum() / np.square(template - template.mean(0)).sum()
        expected = procrustes(template, heads[0].ema.samples.mean(axis=0).reshape(4, 2))[2]
        assert left == pytest.approx(share * expected, rel=0.02, abs=1e-9)

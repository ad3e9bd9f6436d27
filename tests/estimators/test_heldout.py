import numpy as np
import pytest

import artmi_engine as artmi
from artmi_plugins.estimators import heldout
from artmi_plugins.estimators.heldout.pooling import Pool
from support import information, method, series, true_bits


@pytest.mark.parametrize("means", [[0, 1], [0, 3], [0, 1, 2, 5, 9]])
def test_matches_the_integral(means):
    X, y, groups = series(means, utterances=150)
    estimate = information(X, y, groups=groups)
    assert estimate.bits == pytest.approx(true_bits(means), abs=0.04)
    assert estimate.ci_low < estimate.bits < estimate.ci_high < estimate.ci_low + 0.12
    assert estimate.floor is None


@pytest.mark.parametrize("seed", range(3))
def test_finds_classes_that_no_gaussian_separates(seed):
    X, corner, groups = series([[0, 0], [8, 8], [16, 16], [8, 0], [0, 8], [16, 8]], utterances=60)
    assert information(X, corner // 3, groups=groups, seed=seed).bits > 0.97


@pytest.mark.parametrize(("features", "utterances"), [(1, 10), (6, 60), (200, 20)])
def test_finds_nothing_in_noise(features, utterances):
    X, y, groups = series(np.zeros((30, features)), utterances)
    estimate = information(X, y, groups=groups)
    assert estimate.bits < 0.02
    assert estimate.ci_low == 0


def test_labels_that_only_identify_the_utterance_give_nothing():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(60), 100)
    X = rng.normal(size=(60, 8))[groups] + rng.normal(0, 0.01, (6000, 8))
    assert information(X, rng.integers(2, size=60)[groups], groups=groups).bits < 0.02


def test_units_offsets_and_useless_channels_do_not_matter():
    X, y, groups = series([[0, 0], [1, 0], [0, 2]])
    odd = np.column_stack([1e-25 * X[:, 0], 1e12 + 3 * X[:, 1], np.full(len(X), 7), 5 - X[:, 0]])
    plain = information(X, y, groups=groups).bits
    assert information(odd, y, groups=groups).bits == pytest.approx(plain, abs=0.002)


def test_labels_seen_once_do_not_matter():
    X, y, groups = series([0, 3])
    rare = y.copy()
    rare[::1000] = 2 + np.arange(10)
    assert information(X, rare, groups=groups).bits == pytest.approx(
        information(X, y, groups=groups).bits, abs=0.02
    )


def test_thousands_of_labels_are_merged_not_refused():
    X, y, groups = series([0, 9], utterances=20)
    many = np.where(y == 0, 0, 1 + np.arange(len(y)))
    assert 0.9 < information(X, many, groups=groups).bits < 1.1


def test_seed_sets_the_numbers_and_jobs_do_not():
    X, y, groups = series([0, 1], utterances=12)
    one, two, other = (
        information(X, y, groups=groups, seed=seed, jobs=jobs).frame_bits
        for seed, jobs in ((3, 1), (3, 2), (4, 1))
    )
    np.testing.assert_array_equal(one, two)
    assert not np.array_equal(one, other)


def test_no_label_of_an_utterance_reaches_the_model_that_scores_it(monkeypatch):
    # The pooling weights depend on other folds' models, so they are held fixed.
    monkeypatch.setattr(heldout, "fit_pool", lambda prior, weights, _: Pool(prior, weights, 0.01))
    X, y, groups = series([0, 2, 4], utterances=12)
    # Reversing all but its first frames keeps the shares of the labels, which are common to all.
    changed = y.copy()
    changed[50:250] = y[50:250][::-1]
    estimator = method(artmi.Estimator, "heldout")
    before, after = (
        estimator.score(artmi.Sample(X.astype("f4"), labels, groups), artmi.Context())
        for labels in (y, changed)
    )
    np.testing.assert_array_equal(before[:50], after[:50])
    assert not np.array_equal(before[250:], after[250:])


@pytest.mark.parametrize("rare", ["a long tail", "a whole utterance", "every frame"])
def test_rare_labels_make_no_information_in_noise(rare):
    X, y, groups = series(np.zeros((4, 6)), utterances=20, memory=0.95)
    if rare == "a long tail":
        y = np.random.default_rng(0).zipf(1.4, len(y) // 25).repeat(25)
    elif rare == "every frame":
        X, y, groups = X[:1000], np.arange(1000), None
    else:
        y[groups == 3] = 9
    assert information(X, y, groups=groups).bits < 0.005

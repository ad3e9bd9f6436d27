"""The estimators and quantizers that stand beside the default."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.feature_selection import mutual_info_classif
from sklearn.metrics import adjusted_rand_score

import artmi_engine as artmi
from support import information, method, series, true_bits

IN_SAMPLE = ["ross", "copula", "partition"]


def independent(means, utterances=40):
    """A series whose frames are as independent as these estimators assume."""
    X, y, _ = series(means, utterances, memory=0)
    order = np.random.default_rng(0).permutation(len(y))
    return X[order], y[order]


@pytest.mark.parametrize("estimator", IN_SAMPLE)
def test_independent_frames_give_the_truth_and_no_floor(estimator):
    estimate = information(*independent([0, 0.7, 1.4], 100), estimator=estimator)
    assert estimate.bits == pytest.approx(true_bits([0, 0.7, 1.4]), abs=0.025)
    assert estimate.floor < 0.02
    assert estimate.ci_low is None


@pytest.mark.parametrize("estimator", IN_SAMPLE)
def test_drifting_noise_shows_in_the_floor(estimator):
    X, y, groups = series(np.zeros((40, 6)), memory=0.95)
    estimate = information(X, y, groups=groups, estimator=estimator)
    assert estimate.bits > 0.2
    assert estimate.floor == pytest.approx(estimate.bits, rel=0.3)


@pytest.mark.parametrize("neighbours", [1, 3, 7])
def test_ross_matches_scikit_learn_in_one_dimension(neighbours):
    X, y = independent([0, 1, 3], 8)
    y[:4] = [3, 4, 4, 4]
    expected = mutual_info_classif(X, y, n_neighbors=neighbours, random_state=0)[0] / np.log(2)
    found = information(X, y, estimator=f"ross:neighbours={neighbours}").bits
    assert found == pytest.approx(expected, abs=0.001)


def test_ross_takes_ties_as_discrete_values():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=4000)
    X = y ^ (rng.random(4000) < 0.11)
    assert information(X, y, estimator="ross").bits == pytest.approx(0.5, abs=0.03)


def test_copula_on_two_separate_classes_is_that_of_half_normals():
    X, y = independent([0, 50])
    expected = -np.log2(stats.halfnorm.var()) / 2
    assert information(X, y, estimator="copula").bits == pytest.approx(expected, abs=0.005)
    odd = np.hstack([np.exp(X), X, np.ones_like(X)])
    assert information(odd, y, estimator="copula").bits == pytest.approx(expected, abs=0.005)


def test_more_bits_than_the_entropy_are_no_result():
    noise, y = independent(np.zeros((2, 2)))
    X = np.column_stack([noise[:, 0], (2 * y - 1) * noise[:, 0] + 0.05 * noise[:, 1]])
    with pytest.raises(artmi.ImpossibleEstimate, match=r"copula gave 4\.\d+ bits"):
        information(X, y, estimator="copula")


def test_partition_sees_classes_that_differ_only_in_spread():
    noise, y = independent(np.zeros((2, 2)))
    X = np.column_stack([noise[:, 0], noise[:, 1] * np.where(y, 1, 1000)])
    assert information(X, y, estimator="partition").bits > 0.9


@given(st.integers(1, 12), st.integers(1, 4))
def test_bins_hold_equally_many_frames(bins, features):
    X = np.random.default_rng(bins).lognormal(size=(60 * bins, features)).astype("f4")
    codes = artmi.quantize(method(artmi.Quantizer, f"bins:clusters={bins}"), X, 0)
    assert np.abs(np.bincount(codes, minlength=bins) - 60).max() <= 1
    if features == 1:
        np.testing.assert_array_equal(codes, (stats.rankdata(X) - 1) // 60)


def test_mixture_separates_what_distance_alone_cannot():
    noise, y = independent(np.zeros((2, 2)))
    X = (noise * np.where(y[:, None], [30, 0.3], [0.3, 30])).astype("f4")
    codes = artmi.quantize(method(artmi.Quantizer, "gmm:clusters=2,tolerance=1e-4"), X, 0)
    assert adjusted_rand_score(y, codes) > 0.9


@pytest.mark.parametrize("quantizer", ["bins", "bisecting", "gmm", "kmeans"])
def test_quantizers_take_constant_and_tied_features(quantizer):
    y = np.arange(3000) % 3
    X = np.column_stack([y, np.ones(3000)])
    assert information(X, y, quantizer=quantizer).bits == pytest.approx(np.log2(3))
    assert information(X[:, 1], y, quantizer=quantizer).bits == pytest.approx(0)

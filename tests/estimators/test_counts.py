import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans
from sklearn.metrics import mutual_info_score

import artmi_engine as artmi
from artmi_plugins.estimators.tables import pointwise_bits
from support import information, method, series, true_bits


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 4)), min_size=1, max_size=60))
def test_counting_matches_scikit_learn(pairs):
    cells, labels = np.array(pairs).T
    expected = mutual_info_score(cells, labels) / np.log(2)
    assert pointwise_bits(cells, labels).mean() == pytest.approx(expected, abs=1e-9)


def test_few_prototypes_and_many_frames_give_the_truth():
    X, y, groups = series([0, 2], utterances=200)
    estimate = information(X, y, groups=groups, quantizer="kmeans:clusters=30")
    assert estimate.estimator == "counts"
    assert estimate.bits == pytest.approx(true_bits([0, 2]), abs=0.03)
    assert estimate.floor < 0.01


def test_the_floor_shows_what_counting_finds_in_noise():
    X, y, groups = series(np.zeros((40, 6)), utterances=60)
    estimate = information(X, y, groups=groups, estimator="counts")
    assert estimate.bits > 1
    assert estimate.floor == pytest.approx(estimate.bits, abs=0.05)
    assert estimate.ci_low is None


def test_kmeans_is_about_as_tight_as_scikit_learns_on_new_frames():
    X = series(np.random.default_rng(0).normal(size=(20, 4)), utterances=160)[0].astype("f4")
    fitted, new = X[:30_000], X[30_000:]
    ours = method(artmi.Quantizer, "kmeans:clusters=100").fit(fitted, 0)
    distortion = np.square(ours.centred(new) - ours.prototypes[ours.predict(new)]).sum()
    assert distortion < 1.05 * -KMeans(100, random_state=0).fit(fitted).score(new)


def test_kmeans_with_more_prototypes_than_distinct_frames():
    X = np.repeat([[0.0], [1.0], [5.0]], 20, axis=0).astype("f4")
    codes = artmi.quantize(method(artmi.Quantizer, "kmeans"), X, 0)
    assert mutual_info_score(codes, X[:, 0].astype(int)) == pytest.approx(np.log(3))
    assert len(set(codes)) == 3

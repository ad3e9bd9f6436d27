import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import artmi_engine as artmi
from support import MOCHA, information, needs_recordings, series, true_bits


@pytest.fixture(scope="module")
def estimates():
    X, y, groups = series([[0, 0, 0], [3, 1, 1]])
    names = ("strong", "weak", "twin")
    return {name: information(x, y, groups=groups) for name, x in zip(names, X.T, strict=True)}


def test_a_real_difference_is_found_and_an_equal_pair_is_not(estimates):
    apart, _, equal = artmi.compare(estimates)
    assert (apart.first, apart.second, apart.significant) == ("strong", "weak", True)
    assert apart.ci_low < true_bits([0, 3]) - true_bits([0, 1]) < apart.ci_high
    assert not equal.significant and equal.p_value > 0.05


def test_it_is_a_widened_paired_t_test_with_bonferronis_correction(estimates):
    weak, twin = (estimates[n].frame_bits.reshape(40, -1).mean(axis=1) for n in ("weak", "twin"))
    gap = np.mean(weak - twin)
    token_count = estimates["weak"].target.segments
    error = np.hypot(2**0.5 * stats.sem(weak - twin), 0.2 / token_count**0.5)
    (alone,) = artmi.compare(estimates, [("weak", "twin")])
    assert alone.p_value == pytest.approx(2 * stats.t.sf(abs(gap) / error, 39))
    among_three = artmi.compare(estimates)[2]
    expected = stats.t.interval(1 - 0.05 / 3, 39, gap, error)
    assert (among_three.ci_low, among_three.ci_high) == pytest.approx(expected)
    assert among_three.p_value == pytest.approx(min(1, 3 * alone.p_value))


def test_only_held_out_scores_of_the_same_frames_are_compared(estimates):
    X, y, groups = series([0, 1], seed=1)
    for other, message in (("heldout", "different frames"), ("counts", "with an interval")):
        with pytest.raises(artmi.UsageError, match=message):
            artmi.compare({**estimates, "other": information(X, y, groups=groups, estimator=other)})


def test_conditional_information_follows_the_chain_rule():
    X, y, groups = series([[0, 0], [1.5, 2]], utterances=120)
    added = information(X[:, 1], y, groups=groups, given=X[:, 0])
    assert added.bits == pytest.approx(true_bits([0, 2.5]) - true_bits([0, 1.5]), abs=0.03)
    assert added.given_bits == pytest.approx(true_bits([0, 1.5]), abs=0.04)
    assert 0 < added.ci_low < added.bits < added.ci_high


def test_features_that_are_useless_alone_can_add_everything():
    X, corner, groups = series([[0, 0], [9, 9], [0, 9], [9, 0]])
    added = information(X[:, 1], corner // 2, groups=groups, given=X[:, 0])
    assert added.given_bits < 0.01 and added.bits > 0.95


def copy_adds(X, y, groups):
    copy = X + 0.1 * X.std(axis=0) * np.random.default_rng(0).normal(size=X.shape)
    return information(copy, y, groups=groups, given=X, jobs=2).bits


def test_a_noisy_copy_adds_nothing():
    X, mode, groups = series(np.random.default_rng(0).normal(0, 2, (60, 6)), utterances=60)
    assert copy_adds(X, mode // 4, groups) < 0.03


@needs_recordings
def test_a_noisy_copy_of_real_movement_adds_nothing():
    (table,) = artmi.frame_table(MOCHA, stream="TT+LL")
    assert copy_adds(table.features, table.label, table.utterance) < 0.03


def test_breakdown_by_label_gives_each_its_divergence():
    X, y, groups = series([0, 0, 20])
    estimate = information(X, np.array(["a", "b", "apart"])[y], groups=groups)
    rows = {row["label"]: row for row in estimate.by_label()}
    share = np.mean(y == 2)
    assert rows["apart"]["bits"] == pytest.approx(-np.log2(share), abs=0.01)
    # Chance moves score between two labels that are alike; only their joint mean is fixed.
    alike = (rows["a"]["contribution"] + rows["b"]["contribution"]) / (1 - share)
    assert alike == pytest.approx(-np.log2(1 - share), abs=0.02)
    assert rows["b"]["frames"] == np.sum(y == 1)
    assert sum(row["contribution"] for row in rows.values()) == pytest.approx(estimate.bits)


@pytest.mark.parametrize(
    ("labels", "bits", "error"), [(2, 0.5, 0.11), (8, 1, 0.373), (40, 1.79, 0.4793)]
)
def test_fano(labels, bits, error):
    assert artmi.least_error(bits, np.log2(labels), labels) == pytest.approx(error, abs=5e-5)


@given(st.integers(2, 60), st.floats(0, 1))
def test_fano_is_exact_for_a_symmetric_channel(labels, share):
    error = share * (1 - 1 / labels)
    left = stats.entropy([1 - error, *[error / (labels - 1)] * (labels - 1)], base=2)
    found = artmi.least_error(np.log2(labels) - left, np.log2(labels), labels)
    assert found == pytest.approx(error, abs=1e-4)

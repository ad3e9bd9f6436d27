"""Estimates from a few labels in a few repeated texts. All data is synthetic."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import artmi_engine as artmi
from artmi_plugins.estimators.heldout.folds import assign_folds
from support import ENGINE, information, true_bits


def draw_texts(seed, separation):
    """Return 16 texts of two tokens, seven times each. A token's context shifts it in all seven."""
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.repeat([0, 1, 2], [6, 16, 10]))
    token_means = separation * labels + 0.7 * rng.normal(size=32)
    repetitions = token_means.repeat(7) + 0.7 * rng.normal(size=32 * 7)
    features = np.column_stack([repetitions, rng.normal(size=(32, 3)).repeat(7, axis=0)])
    features = features.repeat(8, axis=0) + 0.1 * rng.normal(size=(32 * 56, 4))
    # Within a text, its two tokens alternate.
    order = np.arange(32 * 56).reshape(16, 2, 7, 8).swapaxes(1, 2).ravel()
    return features[order], labels.repeat(56)[order], np.arange(16).repeat(112)


def test_estimate_hardly_depends_on_the_seed_and_approaches_the_truth():
    features, labels, texts = draw_texts(0, separation=3)
    bits = [information(features, labels, groups=texts, seed=seed).bits for seed in range(5)]
    assert np.ptp(bits) < 0.05
    assert 0.7 < np.mean(bits) / true_bits([0] * 3 + [3] * 8 + [6] * 5) < 1.1


def test_labels_that_only_follow_the_text_give_no_bits():
    estimates = []
    for seed in range(20):
        features, labels, texts = draw_texts(seed, separation=0)
        estimates.append(information(features, labels, groups=texts))
    assert np.mean([estimate.bits for estimate in estimates]) < 0.02
    assert sum(estimate.ci_low > 0 for estimate in estimates) <= 1


@given(st.integers(0, 10_000), st.integers(4, 130), st.integers(2, 8))
def test_folds_keep_groups_whole_and_none_is_empty(seed, group_count, fold_count):
    groups = np.arange(group_count).repeat(5)
    labels = np.random.default_rng(seed).integers(4, size=len(groups))
    folds = assign_folds(labels, groups, fold_count, seed)
    assert not np.ptp(folds.reshape(-1, 5), axis=1).any()
    assert set(folds.tolist()) == set(range(min(group_count, fold_count)))


@pytest.mark.parametrize("seed", range(5))
def test_rare_label_is_spread_over_the_folds(seed):
    labels = np.random.default_rng(seed).permutation(np.repeat([0, 1, 2], [4, 6, 6]))
    assert len(set(assign_folds(labels, np.arange(16), 6, seed)[labels == 0])) == 4


def test_label_in_few_texts_is_named_with_its_count():
    corpus = artmi.synthetic_corpus(speakers=1, utterances=20, design="repeated", audio=False)
    texts = {utterance.tiers[0].labels for utterance in corpus}
    counts = {label: sum(label in text for text in texts) for text in texts for label in text}
    rarest = min(sorted(counts), key=counts.get)
    result = artmi.pipeline(corpus, stream="TT", estimator="additive", engine=ENGINE)
    assert f"cannot be learnt: {rarest} ({counts[rarest]})" in " ".join(result.notices)

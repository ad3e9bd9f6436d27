"""Tests between levels, and intervals over speakers, against SciPy and closed forms."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from artmi_engine.analysis.contrasts import LevelTests
from artmi_engine.stats.levels import LevelEstimates
from artmi_engine.stats.speakers import compute_mean_interval

SEEDS = st.integers(0, 10_000)


@given(SEEDS, st.integers(2, 8), st.integers(2, 8))
def test_two_levels_match_the_t_tests(seed, first_count, second_count):
    rng = np.random.default_rng(seed)
    paired, other = rng.normal(size=(first_count, 2)), 3 * rng.normal(size=second_count)
    unpaired = np.full((first_count + second_count, 2), np.nan)
    unpaired[:first_count, 0], unpaired[first_count:, 1] = paired[:, 0], other
    for values, reference in (
        (paired, stats.ttest_rel(*paired.T)),
        (unpaired, stats.ttest_ind(paired[:, 0], other, equal_var=False)),
    ):
        estimates = LevelEstimates.from_means(values)
        assert estimates.compute_difference().p_value() == pytest.approx(reference.pvalue)
        assert estimates.test_equality() == pytest.approx(reference.pvalue)


@given(SEEDS, st.integers(3, 12), st.integers(3, 7))
def test_paired_levels_match_the_repeated_measures_anova(seed, unit_count, level_count):
    values = np.random.default_rng(seed).normal(size=(unit_count, level_count))
    residuals = values - values.mean(axis=0) - values.mean(axis=1, keepdims=True) + values.mean()
    level_df, error_df = level_count - 1, (level_count - 1) * (unit_count - 1)
    f_ratio = unit_count * values.mean(axis=0).var(ddof=1) / (np.square(residuals).sum() / error_df)
    eigenvalues = np.linalg.eigvalsh(np.cov(residuals.T))
    epsilon = eigenvalues.sum() ** 2 / (level_df * np.square(eigenvalues).sum())
    expected = stats.f.sf(f_ratio, epsilon * level_df, epsilon * error_df)
    assert LevelEstimates.from_means(values).test_equality() == pytest.approx(expected)


def test_interval_over_speakers_is_no_narrower_than_theirs_and_stays_in_range():
    low, high = compute_mean_interval([0.364, 0.365], [0.6, 1.0], max_value=1.5)
    assert (low, high) == pytest.approx((0, 0.3645 + np.hypot(0.6, 1.0) / 2))
    assert compute_mean_interval([0.2, 1.2], [0.1, 0.1], max_value=1.5) == (0, 1.5)


def run_level_tests(scores_by_speaker, *, shares_texts=True, reference=None):
    """Return the tables for scores of (levels, texts) from each speaker."""
    sides, group_scores = [], []
    for speaker, scores in enumerate(scores_by_speaker):
        for level, text_scores in enumerate(scores):
            cell = {"speaker": str(speaker), "side": f"level{level}", "stream": "tt"}
            figures = {"bits": text_scores.mean(), "entropy": 1.4, "tokens": 10_000}
            sides.append(cell | figures | {"held_out": "text"})
            groups = np.arange(len(text_scores)) + (0 if shares_texts else 100 * level)
            group_scores += [
                cell | {"group": group, "sum": score, "size": 1}
                for group, score in zip(groups, text_scores, strict=True)
            ]
    return LevelTests(sides, group_scores, "bits", reference).tabulate()


def test_pairing_by_text_reveals_a_difference_that_the_texts_would_hide():
    rng = np.random.default_rng(0)
    scores = rng.normal(0.7, 0.3, 16) + rng.normal([[0.1], [0]], 0.03, (2, 16))
    (paired,), (unpaired,) = (
        run_level_tests([scores], shares_texts=shared)["contrasts"] for shared in (True, False)
    )
    assert (paired["paired_by"], unpaired["paired_by"]) == ("text", None)
    assert paired["ci_low"] > 0 > unpaired["ci_low"] and paired["ci_low"] < 0.1 < paired["ci_high"]


def test_difference_stays_within_the_entropy():
    scores = np.random.default_rng(0).normal([[[1.3], [0.1]], [[0.3], [0.8]]], 0.01, (2, 2, 16))
    (row,) = run_level_tests(scores)["contrasts"]
    assert (row["ci_low"], row["ci_high"]) == (-1.4, 1.4)


def test_reference_level_gives_one_contrast_for_each_other_level():
    scores = np.random.default_rng(0).normal(0.7, 0.05, (3, 7, 16))
    tables = run_level_tests(scores, reference="level2")
    assert [(row["first"], row["second"]) for row in tables["contrasts"]] == [
        (f"level{level}", "level2") for level in (0, 1, 3, 4, 5, 6)
    ]
    assert tables["contrasts"][0]["difference"] == pytest.approx(
        (scores[:, 0] - scores[:, 2]).mean()
    )
    assert [len(tables[n]) for n in ("overall_tests", "speaker_tests", "speaker_contrasts")] == [
        1,
        3,
        18,
    ]

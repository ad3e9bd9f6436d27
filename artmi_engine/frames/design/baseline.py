"""The baseline of a phrase: frames that show where the sensors lie, whatever the scored token."""

from collections.abc import Sequence

import numpy as np

from artmi_engine.arrays import Floats, Integers, Mask, numbered
from artmi_engine.frames.design.phrase_means import (
    PhraseMeans,
    compute_group_means,
    compute_phrase_means,
)
from artmi_engine.frames.design.position_steps import PositionStep, compute_step_offsets
from artmi_engine.frames.design.prompts import Prompts

MIN_BASELINE_SECONDS, MIN_COVERED_FRACTION = 0.08, 0.8
# Distances from a scored token, in seconds. Frames within the default margin are used only where
# the recordings have too few beyond it.
MARGINS_SECONDS = (0.0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6)
DEFAULT_MARGIN_SECONDS = 0.25
# Frames are influenced if they differ between prompts, significantly and by this fraction of the
# standard deviation of the tokens themselves.
INFLUENCE_P_VALUE, MIN_INFLUENCE_RATIO = 1e-3, 0.1
# Sensors drift if subtracting the baseline leaves under this fraction of the repetitions' variance.
MAX_REMAINING_VARIANCE = 0.6


def find_baseline(prompts: Prompts, is_speech: Mask) -> Mask | None:
    """Return a mask of frames beyond the scored tokens' influence, or None if there are too few.

    The speech of a carrier is preferred, since a rest position varies more.
    """
    is_scored = _mask_scored_frames(prompts)
    if not is_scored.any():
        return None
    distances = _measure_distances(prompts, is_scored)
    candidates = (
        (prompts.carrier_mask & is_speech, DEFAULT_MARGIN_SECONDS),
        (~is_scored, MARGINS_SECONDS[1]),
    )
    for candidate_mask, min_margin in candidates:
        candidate_distances = np.where(candidate_mask, distances, 0)
        margin = _choose_margin(prompts, is_scored, candidate_distances)
        if margin is not None and margin >= min_margin:
            return candidate_distances > margin
    return None


def detect_drift(
    prompts: Prompts, baseline_mask: Mask, steps: Sequence[PositionStep], run_ids: Integers
) -> bool:
    """Return whether repetitions agree much better relative to their baselines, `steps` aside."""
    token_means = _compute_means(prompts, _mask_scored_frames(prompts)).means
    first_stretches = prompts.stretches.first_row[:-1].searchsorted(prompts.phrases.first_row[:-1])
    absolute = token_means + compute_step_offsets(prompts, steps).take(
        first_stretches, 0, mode="clip"
    )
    relative = token_means - _compute_means(prompts, baseline_mask).residuals
    # Consecutive repetitions drift alike, so there only the variance over all phrases shows it.
    are_interleaved = run_ids.max() > (len(run_ids) - 1) / 2
    prompt_ids = prompts.prompt_ids if are_interleaved else np.zeros_like(prompts.prompt_ids)
    ratios = []
    for absolute_values, relative_values in zip(absolute.T, relative.T, strict=True):
        if (is_finite := np.isfinite(relative_values)).any():
            groups = numbered(prompt_ids[is_finite])
            before, after = (
                np.var(values - compute_group_means(groups, values)[groups])
                for values in (absolute_values[is_finite], relative_values[is_finite])
            )
            if before:
                ratios.append(max(after / before, 1e-3))
    return bool(ratios) and bool(np.log(ratios).mean() < np.log(MAX_REMAINING_VARIANCE))


def _compute_means(prompts: Prompts, frame_mask: Mask) -> PhraseMeans:
    return compute_phrase_means(prompts.timeline, prompts.phrases, frame_mask)


def _mask_scored_frames(prompts: Prompts) -> Mask:
    return np.isin(prompts.timeline.interval, prompts.varying_tokens)


def _measure_distances(prompts: Prompts, is_scored: Mask) -> Floats:
    """Return each frame's distance in seconds from the nearest scored frame of its recording."""
    timeline = prompts.timeline
    stride = np.ptp(timeline.time) + 2 * MARGINS_SECONDS[-1]
    times = timeline.utterance * stride + timeline.time
    previous = np.maximum.accumulate(np.where(is_scored, times, -np.inf))
    following = np.minimum.accumulate(np.where(is_scored, times, np.inf)[::-1])[::-1]
    return np.minimum(times - previous, following - times).round(6)


def _choose_margin(prompts: Prompts, is_scored: Mask, distances: Floats) -> float | None:
    """Return the distance beyond which frames form a baseline, or None if no distance does.

    Each band of distances is compared with the most distant frames of the same phrase. Drift
    cancels in that difference, so a dependence on the prompt shows the token's influence.
    """
    margins = [margin for margin in MARGINS_SECONDS if _covers_phrases(prompts, distances > margin)]
    if len(margins) < 2:
        return None
    reference = _compute_means(prompts, distances > margins[-1]).residuals
    token_differences = _compute_means(prompts, is_scored).means - reference
    token_variance, _ = _test_prompt_effect(prompts.prompt_ids, token_differences)
    for inner, outer in zip(margins[-2::-1], margins[::-1], strict=False):
        band = _compute_means(prompts, (distances > inner) & (distances <= outer)).residuals
        variance, p_value = _test_prompt_effect(prompts.prompt_ids, band - reference)
        if p_value < INFLUENCE_P_VALUE and variance > MIN_INFLUENCE_RATIO**2 * token_variance:
            # An influence on the outermost band may well extend into the reference.
            return None if outer == margins[-1] else outer
        if inner <= DEFAULT_MARGIN_SECONDS:
            break
    return min(margins[-1], DEFAULT_MARGIN_SECONDS)


def _covers_phrases(prompts: Prompts, frame_mask: Mask) -> bool:
    """Return whether most phrases with a scored token have enough frames in `frame_mask`."""
    phrases, times = prompts.phrases, prompts.timeline.time
    frame_counts = np.diff(np.append(0, frame_mask.cumsum())[phrases.first_row])
    hop_seconds = np.median(np.diff(times[:100])) if len(times) > 1 else 0
    durations = frame_counts[phrases.of_interval[prompts.varying_tokens]] * hop_seconds
    return bool(np.mean(durations.round(6) >= MIN_BASELINE_SECONDS) >= MIN_COVERED_FRACTION)


def _test_prompt_effect(prompt_ids: Integers, values: Floats) -> tuple[float, float]:
    """Return the variance between prompts, summed over the columns of `values`, and its p-value.

    Each column gets a one-way analysis of variance, with Bonferroni's correction.
    """
    from scipy.special import fdtrc

    total_variance, p_value = 0.0, 1.0
    for column in values.T:
        is_finite = np.isfinite(column)
        groups, column = numbered(prompt_ids[is_finite]), column[is_finite]
        if not 1 < (group_count := groups.max(initial=0) + 1) < len(column):
            continue
        fitted = compute_group_means(groups, column)[groups]
        between_df, within_df = group_count - 1, len(column) - group_count
        between = len(column) * fitted.var() / between_df
        within = np.square(column - fitted).sum() / within_df + 1e-12
        total_variance += max(between - within, 0) * group_count / len(column)
        p_value = min(p_value, values.shape[1] * fdtrc(between_df, within_df, between / within))
    return total_variance, p_value

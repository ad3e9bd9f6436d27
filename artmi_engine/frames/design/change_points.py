"""Change points in the mean of a series of (phrases, axes), by binary segmentation."""

import itertools
from collections.abc import Sequence

import numpy as np

from artmi_engine.arrays import Floats, Integers

# The smallest step, as a fraction of the sensor's movement within a phrase.
MIN_STEP_RATIO = 0.4
# Runs on either side of a step that decide on it. Consecutive repetitions of a text are one run.
# The narrower window finds steps that lie too close together for the wider one.
WINDOW_RUN_COUNTS, MIN_RUN_COUNT = (20, 8), 3
FALSE_ALARM_RATE = 2e-4
# By how many noise variances a step must reduce the sum of squares more than a linear drift does.
# The narrower window is tried in more positions, and so must show more.
MIN_GAINS_OVER_DRIFT = (12.0, 24.0)
# By how many it may do worse at another index: the 99% likelihood-ratio set of a change point.
MAX_LOCATION_LOSS = 10.6


def find_change_points(series: Floats, run_ids: Integers, movement: float) -> list[int]:
    """Return the index of the first row after each step. `run_ids` must not decrease."""
    rows_per_run = len(series) / (run_ids[-1] - run_ids[0] + 1)
    points, pending = list[int](), [(0, len(series))]
    while pending:
        first, stop = pending.pop()
        for run_count, min_gain in zip(WINDOW_RUN_COUNTS, MIN_GAINS_OVER_DRIFT, strict=True):
            segment, half_width = slice(first, stop), round(run_count * rows_per_run)
            if split := _find_step(
                series[segment], run_ids[segment], half_width, movement, min_gain, len(series)
            ):
                points.append(first + split)
                pending += [(first, first + split), (first + split, stop)]
                break
    return _drop_small_steps(series, sorted(points), movement)


def compute_levels(series: Floats, points: Sequence[int]) -> Floats:
    """Return the mean of `series` before the first of `points`, and after each."""
    return np.array([segment.mean(axis=0) for segment in np.split(series, points)])


def match_change_point(series: Floats, point: int, candidates: Integers) -> int | None:
    """Return the best of `candidates` if a single step fits there about as well as at `point`."""
    candidates = candidates[(candidates > 0) & (candidates < len(series))]
    if not len(candidates):
        return None
    explained, total = _compute_explained_squares(series)
    noise = (total - explained[point - 1]) / max(len(series) - 2, 1) + 1e-9 * total.max()
    losses = ((explained[point - 1] - explained[candidates - 1]) / noise).sum(axis=1)
    return int(candidates[losses.argmin()]) if losses.min() <= MAX_LOCATION_LOSS else None


def _find_step(
    series: Floats,
    run_ids: Integers,
    half_width: int,
    movement: float,
    min_gain: float,
    test_count: int,
) -> int | None:
    """Return the clearest significant step in a sliding window of twice `half_width` rows."""
    sums = np.vstack([np.zeros_like(series[:1]), (series - series[0]).cumsum(axis=0)])
    splits = np.arange(1, len(series))
    lows, highs = np.maximum(splits - half_width, 0), np.minimum(splits + half_width, len(series))
    before = (sums[splits] - sums[lows]) / (splits - lows)[:, None]
    after = (sums[highs] - sums[splits]) / (highs - splits)[:, None]
    sizes = np.linalg.norm(after - before, axis=1)
    scores = sizes * np.sqrt((splits - lows) * (highs - splits) / (highs - lows))
    scores[sizes <= MIN_STEP_RATIO * movement] = 0
    while scores.any():
        best = int(scores.argmax())
        window = slice(lows[best], highs[best])
        if split := _test_step(series[window], run_ids[window], min_gain, test_count):
            return int(lows[best]) + split
        scores[max(best - half_width // 4, 0) : best + half_width // 4 + 1] = 0
    return None


def _compute_explained_squares(series: Floats) -> tuple[Floats, Floats]:
    """Return per axis the sum of squares that a step after each row explains, and the total."""
    counts, centred = np.arange(1, len(series)), series - series.mean(axis=0)
    weights = (counts * (len(series) - counts) / len(series))[:, None]
    return centred.cumsum(axis=0)[:-1] ** 2 / weights, np.square(centred).sum(axis=0)


def _test_step(series: Floats, run_ids: Integers, min_gain: float, test_count: int) -> int | None:
    """Return where one step fits best, if it is significant and fits better than linear drift."""
    from scipy.special import stdtrit

    explained, total = _compute_explained_squares(series)
    split = 1 + int(explained.sum(axis=1).argmax())
    run_counts = [len(np.unique(side)) for side in np.split(run_ids, [split])]
    if min(run_counts) < MIN_RUN_COUNT:
        return None
    times = np.arange(len(series)) - (len(series) - 1) / 2
    by_step, by_drift = explained[split - 1], (times @ series) ** 2 / (times @ times)
    degrees_of_freedom = sum(run_counts) - 2
    noise = (total - by_step) / degrees_of_freedom + 1e-9 * total.max()
    threshold = stdtrit(degrees_of_freedom, FALSE_ALARM_RATE / test_count) ** 2
    is_step = (by_step / noise > threshold) & ((by_step - by_drift) / noise > min_gain)
    return split if is_step.any() else None


def _drop_small_steps(series: Floats, points: list[int], movement: float) -> list[int]:
    while points:
        levels = compute_levels(series, points)
        sizes = [np.linalg.norm(after - before) for before, after in itertools.pairwise(levels)]
        if min(sizes) >= MIN_STEP_RATIO * movement:
            break
        del points[int(np.argmin(sizes))]
    return points

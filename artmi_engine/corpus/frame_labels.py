"""Joining the intervals of a tier that has a label for each frame of a recogniser."""

import itertools
import operator

import numpy as np

from artmi_engine.data.tier import Tier

# No phone is this short, in seconds, so that two such intervals with one label are frames.
MAX_SHORT_FRAME_DURATION = 0.0125
# Recognisers and video use steps of up to 40 ms.
MAX_FRAME_DURATION = 0.0415
# Times are often rounded to milliseconds.
DURATION_TOLERANCE = 0.0015
MIN_UNIFORM_FRACTION = 0.8
MIN_REPEATED_FRACTION = 0.4


def merge_frame_runs(tier: Tier) -> Tier:
    """Return `tier` with each run of adjacent frames that share a label as one interval."""
    if tier.points or not any(itertools.starmap(operator.eq, itertools.pairwise(tier.labels))):
        return tier
    durations = tier.ends - tier.starts
    is_repeated = np.fromiter(itertools.starmap(operator.eq, itertools.pairwise(tier.labels)), bool)
    step = float(np.median(durations))
    is_framewise = (
        step <= MAX_FRAME_DURATION
        and np.mean(np.abs(durations - step) <= DURATION_TOLERANCE) >= MIN_UNIFORM_FRACTION
        and is_repeated.mean() >= MIN_REPEATED_FRACTION
    )
    is_frame = durations <= (
        step + DURATION_TOLERANCE if is_framewise else MAX_SHORT_FRAME_DURATION
    )
    is_adjacent = (tier.starts[1:] > tier.starts[:-1]) & (
        tier.starts[1:] - tier.ends[:-1] < durations[:-1] / 2
    )
    is_continued = is_repeated & is_adjacent & is_frame[1:] & is_frame[:-1]
    if not is_continued.any():
        return tier
    is_first, is_last = np.append(True, ~is_continued), np.append(~is_continued, True)
    labels = list(itertools.compress(tier.labels, is_first))
    merged = Tier.of_columns(tier.name, tier.starts[is_first], tier.ends[is_last], labels)
    merged.zero_length, merged.merged_count = tier.zero_length, int(is_continued.sum())
    return merged

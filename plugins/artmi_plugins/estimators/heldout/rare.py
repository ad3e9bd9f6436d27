"""Labels too rare to learn.

A label of one utterance is trained on in every fold but the one that scores it. A model that rules
it out elsewhere would seem to gain on every other label, even in noise.
"""

import numpy as np

from artmi_engine import Integers, Mask, Withheld

LEAST_GROUPS = 3
MOST_CLASSES = 5000


def count_groups(labels: Integers, groups: Integers) -> Integers:
    """Return for each label the number of groups in which it occurs."""
    is_first = np.append(True, (np.diff(labels) != 0) | (np.diff(groups) != 0))
    group_count = int(groups.max()) + 1
    pairs = np.unique(labels[is_first].astype(np.int64) * group_count + groups[is_first])
    return np.bincount(pairs // group_count)


def recurring(labels: Integers, groups: Integers) -> Mask:
    """Return for each label whether it occurs in at least `LEAST_GROUPS` groups."""
    return count_groups(labels, groups) >= LEAST_GROUPS


def merge_rare(labels: Integers, groups: Integers) -> tuple[Integers, Integers]:
    """Labels with one class for all that do not recur, which can only lose bits; and the label
    that each class stands for, with -1 for that one."""
    kept = recurring(labels, groups)
    if kept.sum() > MOST_CLASSES:
        raise Withheld(
            f"{kept.sum():,} labels recur, over heldout's limit of {MOST_CLASSES:,}; "
            "use a tier or a factor with fewer"
        )
    merged = np.where(kept, kept.cumsum() - 1, kept.sum())[labels]
    return merged, np.append(np.flatnonzero(kept), -1)

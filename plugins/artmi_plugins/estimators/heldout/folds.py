"""Assigning groups to the folds of a cross-validation."""

import numpy as np

from artmi_engine import Integers

# With more groups than this, random folds are balanced enough.
MAX_GROUPS_TO_BALANCE = 120


def assign_folds(labels: Integers, groups: Integers, fold_count: int, seed: int) -> Integers:
    """Return each frame's fold, from 0. No fold is empty, and none divides a group.

    The folds do not depend on the features, so streams that are compared share them. For few
    groups they do not depend on `seed` either, and each label is spread evenly over them.
    """
    group_count = int(groups.max()) + 1
    if group_count <= fold_count:
        return groups.astype(np.int16)
    if group_count > MAX_GROUPS_TO_BALANCE:
        order = np.random.default_rng(seed).permutation(group_count)
        return (order % fold_count).astype(np.int16)[groups]
    label_count = int(labels.max()) + 1
    cells = groups * label_count + labels
    counts = np.bincount(cells, minlength=group_count * label_count).reshape(group_count, -1)
    fractions = counts / np.maximum(counts.sum(axis=0), 1)
    # Greedily minimise the sum of squares of the labels' fractions, the largest group first.
    totals, group_folds = np.zeros((fold_count, label_count)), np.empty(group_count, np.int16)
    for rank, group in enumerate(np.argsort(-np.square(fractions).sum(axis=1), stable=True)):
        fold = rank if rank < fold_count else int((totals @ fractions[group]).argmin())
        group_folds[group] = fold
        totals[fold] += fractions[group]
    return group_folds[groups]

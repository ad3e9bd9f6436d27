"""Frames paired with labels that are not theirs, in a way that keeps the design's shortcuts."""

import numpy as np

from artmi_engine.arrays import Integers, numbered, run_starts

LEAST_GROUPS_OF_A_SHAPE = 3


def permute_rows(
    tokens: Integers, phrases: Integers, slots: Integers, groups: Integers, seed: int
) -> Integers:
    """For each row, a row at the same point of another group's speech.

    All takes of one text get the same other text, so a model that only remembers texts does as
    well as before. In a slot, from 0 up, a word gets another of its length in that slot.
    """
    rng, rows = np.random.default_rng(seed), np.arange(len(tokens))
    new_passage = np.unique(np.concatenate([run_starts(keys) for keys in (phrases, slots, groups)]))
    first_rows = np.union1d(run_starts(tokens), new_passage)
    frames = np.diff(first_rows, append=len(rows))
    first_tokens = first_rows.searchsorted(new_passage)
    lengths = np.diff(first_tokens, append=len(first_rows))
    slot, group = slots[new_passage], groups[new_passage]

    shapes = numbered(slot, np.where(slot >= 0, lengths, 0))
    enough = np.array([len(set(group[shapes == s])) for s in range(shapes.max() + 1)])
    shapes = numbered(slot, np.where(enough[shapes] >= LEAST_GROUPS_OF_A_SHAPE, shapes, -1))
    donors, turns = np.arange(len(group)), np.zeros(len(group))
    for shape in range(shapes.max() + 1):
        own = np.flatnonzero(shapes == shape)
        present = numbered(group[own])
        circle = rng.permutation(present.max() + 1)[present]
        own, circle = own[np.argsort(circle, stable=True)], np.sort(circle)
        sizes = np.bincount(circle)
        firsts, following = sizes.cumsum() - sizes, (circle + 1) % len(sizes)
        donors[own] = own[
            firsts[following] + (np.arange(len(own)) - firsts[circle]) % sizes[following]
        ]
        if len(sizes) == 1 and slot[own[0]] < 0:  # A lone text can only be turned against itself.
            turns[own] = rng.uniform(0.2, 0.8)

    token = np.repeat(np.arange(len(frames)), frames)
    passage = np.repeat(np.arange(len(lengths)), lengths)[token]
    phase = token - first_tokens[passage] + (rows - first_rows[token] + 0.5) / frames[token]
    donor = donors[passage]
    whole, part = np.divmod((phase / lengths[passage] + turns[passage]) % 1 * lengths[donor], 1)
    other = first_tokens[donor] + whole.astype(np.intp)
    return first_rows[other] + (part * frames[other]).astype(np.intp)

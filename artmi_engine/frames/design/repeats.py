"""Stretches of labels that recur anywhere in the recordings, whatever surrounds them."""

import itertools
import math
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from artmi_engine.arrays import (
    Floats,
    Integers,
    Mask,
    distinct_by,
    numbered,
    run_starts,
    true_runs,
)
from artmi_engine.frames.design.groups import find_components
from artmi_engine.frames.design.texts import LEAST_LABELS, spelt

# A match carries this much label entropy: about 13 phones, which is longer than a common word.
MATCH_BITS = 60
# The lengths of a seed and of the window around it, relative to that of a match.
SEED_RATIO, WINDOW_RATIO = 0.3, 1.4
# Stretches are regrouped only if they hold this fraction of the tokens.
MIN_REPEATED_FRACTION = 0.05
# In a longer phrase, the unrepeated parts are unrelated to each other.
MAX_SENTENCE_TOKENS = 200
HASH_BASE = 0x9E3779B97F4A7C15
UNMATCHED = -1


class Stretches(NamedTuple):
    """Both arrays have a value for each token."""

    text_ids: Integers
    """Shared by tokens that must be held out together."""

    is_start: Mask


def find_repeated_stretches(
    labels: Integers,
    phrase_ids: Integers,
    text_ids: Integers,
    is_eligible: Mask,
    pause_seconds: Floats,
) -> Stretches | None:
    """Return new texts if long stretches recur across `text_ids`, or within a phrase; else None.

    Every argument has a value for each token, in order. Only tokens in `is_eligible` are matched.
    `pause_seconds` is the silence before the token.
    """
    fractions = np.unique(labels, return_counts=True)[1] / max(len(labels), 1)
    if len(fractions) < LEAST_LABELS:
        return None
    match_length = math.ceil(MATCH_BITS / float(fractions @ -np.log2(fractions)))
    if len(labels) < 2 * match_length:
        return None
    # The tokens of one class are the same phone of the same stretch, in each of its repetitions.
    classes = find_components(
        *_match_tokens(labels, phrase_ids, is_eligible, match_length), len(labels)
    )
    spans_texts = distinct_by(classes, text_ids) > 1
    recurs_in_phrase = distinct_by(classes, phrase_ids) < np.bincount(classes)
    is_matched = (spans_texts | recurs_in_phrase)[classes]
    if is_matched.sum() <= MIN_REPEATED_FRACTION * is_eligible.sum():
        return None
    stretch_ids = _chain_classes(classes, is_matched, phrase_ids)
    stretch_ids = _absorb_fragments(stretch_ids, phrase_ids, pause_seconds, match_length)
    is_start = np.zeros(len(labels), bool)
    is_start[run_starts(stretch_ids, phrase_ids)] = True
    # A stretch that follows itself starts again where its first class recurs.
    first_tokens = np.unique(stretch_ids, return_index=True)[1][numbered(stretch_ids)]
    is_restart = (classes == classes[first_tokens]) & (stretch_ids != UNMATCHED)
    run_start = np.maximum.accumulate(np.where(is_start, np.arange(len(labels)), 0))
    is_start |= is_restart & (np.arange(len(labels)) - run_start >= match_length)

    is_in_long_phrase = np.bincount(phrase_ids)[phrase_ids] > MAX_SENTENCE_TOKENS
    remainder_ids = numbered(text_ids, np.where(is_in_long_phrase, is_start.cumsum(), 0))
    new_ids = np.where(stretch_ids == UNMATCHED, -1 - remainder_ids, stretch_ids)
    return Stretches(numbered(new_ids), is_start)


def _match_tokens(
    labels: Integers, phrase_ids: Integers, is_eligible: Mask, match_length: int
) -> tuple[Integers, Integers]:
    """Return pairs of tokens that correspond in two repetitions, by seeding and extending.

    A seed is a short exact match with the previous occurrence of its labels. It counts if a window
    that starts or ends with it has `match_length` labels in common, whatever slips lie between.
    """
    seed_length, window = (
        math.ceil(SEED_RATIO * match_length),
        math.ceil(WINDOW_RATIO * match_length),
    )
    edges = np.append(run_starts(phrase_ids, is_eligible), len(labels))
    run_firsts, run_stops = (ends.repeat(np.diff(edges)) for ends in (edges[:-1], edges[1:]))
    seeds = np.flatnonzero(is_eligible & (np.arange(len(labels)) + seed_length <= run_stops))
    hashes = np.zeros(len(seeds), np.uint64)
    for offset in range(seed_length):
        hashes = hashes * np.uint64(HASH_BASE) + labels[seeds + offset].astype(np.uint64)
    order = np.argsort(hashes, stable=True)
    seeds, hashes = seeds[order], hashes[order]
    is_pair = (hashes[1:] == hashes[:-1]) & (np.diff(seeds) >= match_length)
    pairs, spelling = np.array([seeds[:-1][is_pair], seeds[1:][is_pair]]), spelt(labels)
    is_match = np.zeros(pairs.shape[1], bool)
    for offset in (0, seed_length - window):
        firsts = np.maximum(pairs + offset, run_firsts[pairs]).tolist()
        stops = np.minimum(pairs + offset + window, run_stops[pairs]).tolist()
        earlier, later = (
            [spelling[first:stop] for first, stop in zip(*side, strict=True)]
            for side in zip(firsts, stops, strict=True)
        )
        is_match |= cpdist(earlier, later, scorer=Levenshtein.similarity) >= match_length
    earlier_tokens, later_tokens = pairs[:, is_match, None] + np.arange(seed_length)
    return earlier_tokens.ravel(), later_tokens.ravel()


def _chain_classes(classes: Integers, is_matched: Mask, phrase_ids: Integers) -> Integers:
    """Return each token's stretch, in which classes are joined that mostly follow each other."""
    is_pair = is_matched[:-1] & is_matched[1:] & (phrase_ids[:-1] == phrase_ids[1:])
    left, right = classes[:-1][is_pair], classes[1:][is_pair]
    pair_ids = numbered(left, right)
    pair_counts = np.bincount(pair_ids)[pair_ids]
    neighbour_counts = np.maximum(np.bincount(left)[left], np.bincount(right)[right])
    is_typical = (pair_counts > 1) & (2 * pair_counts > neighbour_counts)
    stretch_of_class = find_components(left[is_typical], right[is_typical], classes.max() + 1)
    return np.where(is_matched, stretch_of_class[classes], UNMATCHED)


def _absorb_fragments(
    stretch_ids: Integers, phrase_ids: Integers, pause_seconds: Floats, match_length: int
) -> Integers:
    """Give short gaps between stretches, such as an aligner's slips, to their neighbours."""
    starts = run_starts(stretch_ids, phrase_ids)
    lengths = np.diff(starts, append=len(stretch_ids))
    stretch_ids = np.where((lengths < match_length / 2).repeat(lengths), UNMATCHED, stretch_ids)
    for first, stop in itertools.pairwise([*run_starts(phrase_ids).tolist(), len(phrase_ids)]):
        # The edges of a phrase count as pauses without end.
        pauses = np.concatenate([[np.inf], pause_seconds[first + 1 : stop], [np.inf]])
        ids = stretch_ids[first:stop]
        for begin, end in true_runs(ids == UNMATCHED).tolist():
            if end - begin > match_length or end - begin == len(ids):
                continue
            # The gap is divided at its longest pause, or else in the middle.
            distances = np.abs(np.arange(begin, end + 1) - (begin + end) / 2)
            split = begin + int(np.argmax(pauses[begin : end + 1] - 1e-6 * distances))
            ids[begin:split] = ids[begin - 1]
            ids[split:end] = ids[end % len(ids)]
    return stretch_ids

"""Repeated prompts are held out together, wherever they lie in a recording. All is synthetic."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import artmi_engine as artmi
from artmi_engine.frames.design.repeats import find_repeated_stretches
from support import ENGINE, information

QUICK = {"stream": "ema", "estimator": "heldout:effort=0.3", "engine": ENGINE, "jobs": 1}


@cache
def build_grouped_prompts(prompts_per_file, pause_seconds, related=False):
    """Return ten sentences, four times each, joined into files with pauses of this length."""
    settings = {"design": "repeated", "related": related, "audio": False}
    sentences = list(artmi.synthetic_corpus(speakers=1, utterances=40, **settings))
    corpus = []
    for first in range(0, 40, prompts_per_file):
        tracks, intervals, start = [], [], 0.0
        for sentence in sentences[first : first + prompts_per_file]:
            phones = [interval for interval in sentence.tiers[0] if interval[2] != "sil"]
            span = [phones[0][0] - pause_seconds / 2, phones[-1][1] + pause_seconds / 2]
            tracks.append(
                track := sentence.ema.cut(*np.ceil(sentence.ema.position(span)).astype(int))
            )
            shift, end = start - track.start, start + track.duration
            intervals += [(max(a + shift, start), min(b + shift, end), x) for a, b, x in phones]
            start = end
        track = replace(sentence.ema, samples=np.vstack([track.samples for track in tracks]))
        corpus.append(replace(sentence, ema=track, tiers=[artmi.Tier("phones", intervals)]))
    return corpus


def find_stretches(phrases):
    phrase_ids = np.arange(len(phrases)).repeat(list(map(len, phrases)))
    is_eligible, pauses = np.ones(len(phrase_ids), bool), np.zeros(len(phrase_ids))
    labels = np.concatenate(phrases)
    return find_repeated_stretches(labels, phrase_ids, phrase_ids, is_eligible, pauses)


@pytest.mark.parametrize(("prompts_per_file", "pause_seconds"), [(2, 0.2), (2, 0), (8, 0), (40, 0)])
def test_prompts_that_share_a_file_give_no_bits(prompts_per_file, pause_seconds):
    (row,) = artmi.pipeline(build_grouped_prompts(prompts_per_file, pause_seconds), **QUICK).rows
    assert (row["held_out"], row["ci_low"]) == ("text", 0) and row["bits"] < 0.1


def test_true_information_does_not_depend_on_the_files():
    apart, joined = (
        artmi.pipeline(build_grouped_prompts(count, 0, related=True), **QUICK).rows[0]["bits"]
        for count in (1, 8)
    )
    assert apart > 2 and joined == pytest.approx(apart, abs=0.2)


def test_arrays_hold_out_repeated_stretches_too():
    (table,) = artmi.frame_table(build_grouped_prompts(2, 0), stream="ema", engine=ENGINE)
    arguments = {"X": table.features, "y": table.label, "groups": table.utterance}
    assert (
        information(**arguments).bits
        < 0.1
        < 0.5
        < information(**arguments, hold_out="utterance").bits
    )


@given(st.integers(0, 10_000))
def test_repetitions_of_a_token_share_their_text(seed):
    rng = np.random.default_rng(seed)
    prompts, order = rng.integers(40, size=(8, 30)), rng.permutation(48) % 8
    stretches = find_stretches([prompts[row].ravel() for row in order.reshape(12, 4)])
    texts = stretches.text_ids.reshape(48, 30)
    agreement = [np.mean(texts[order == n] == texts[order == n][0]) for n in range(8)]
    assert np.mean(agreement) > 0.97 and len(np.unique(texts)) >= 5


@given(st.integers(0, 10_000))
def test_common_words_do_not_merge_free_speech(seed):
    rng = np.random.default_rng(seed)
    words = [rng.integers(40, size=rng.integers(2, 7)) for _ in range(2000)]
    frequencies = 1 / np.arange(1, 2001)
    word_indices = rng.choice(2000, (200, 10), p=frequencies / frequencies.sum())
    stretches = find_stretches([np.concatenate([words[i] for i in row]) for row in word_indices])
    if stretches is not None:
        assert np.bincount(stretches.text_ids).max() < 0.1 * len(stretches.text_ids)

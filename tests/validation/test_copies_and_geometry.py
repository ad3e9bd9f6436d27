"""Copies count once, and speakers' coordinates agree before they are pooled. All is synthetic."""

from dataclasses import replace

import numpy as np
import pytest

import artmi_engine as artmi
from support import ENGINE

CORPUS = list(artmi.synthetic_corpus(speakers=2, utterances=12, audio=False))
FIRST, SECOND = CORPUS[:12], CORPUS[12:]
QUICK = {"stream": "TT", "estimator": "additive", "engine": ENGINE}


def get_warnings(corpus):
    rows = artmi.check(corpus, engine=ENGINE).rows
    return [row["problem"] for row in rows if row["severity"] == "warning"]


def transform(utterances, factors, columns=slice(None)):
    tracks = [utterance.ema.pick(range(18)[columns]) for utterance in utterances]
    return [
        replace(
            u,
            ema=replace(
                track, samples=track.samples * np.resize(factors, len(track.channels)), unit=None
            ),
        )
        for u, track in zip(utterances, tracks, strict=True)
    ]


def test_copy_of_a_recording_counts_once():
    corpus = [*(replace(u, name=f"{u.name} (1)") for u in FIRST[:5]), *FIRST]
    for analysis, options in ((artmi.tokens, {}), (artmi.pipeline, QUICK)):
        result = analysis(corpus, **options)
        assert result.rows == analysis(FIRST, **options).rows
        assert "sentence0001 (1) of sentence0001" in " ".join(result.notices)
    assert len(get_warnings(corpus)) == 5


def test_copy_of_a_speaker_counts_once():
    corpus = [*(replace(u, speaker="synthetic_a - Copy") for u in FIRST[1:]), *FIRST]
    result = artmi.pipeline(corpus, **QUICK)
    assert (
        result.rows == artmi.pipeline(FIRST, **QUICK).rows
        and "across_speakers" not in result.tables
    )
    assert get_warnings(corpus) == [
        "speaker synthetic_a - Copy is a copy of synthetic_a (11 recordings in common), "
        "and was left out"
    ]


def test_few_shared_recordings_are_named():
    corpus = [*CORPUS, replace(FIRST[0], speaker="synthetic_b", name="stray")]
    result = artmi.pipeline(corpus, **QUICK)
    assert len(result.rows) == 2 and "1 recording in common" in " ".join(result.notices)


@pytest.mark.parametrize("columns", [slice(None), slice(0, 3)], ids=["all sensors", "one sensor"])
@pytest.mark.parametrize(("factors", "cause"), [(0.1, "times the size"), ([1, 1, -1], "axis z of")])
def test_speakers_who_disagree_are_not_pooled(factors, cause, columns):
    first = transform(FIRST, 1, columns)
    assert artmi.tokens([*first, *transform(SECOND, 1, columns)], engine=ENGINE).rows
    corpus = [*first, *transform(SECOND, factors, columns)]
    with pytest.raises(artmi.DataError, match=cause):
        artmi.tokens(corpus, engine=ENGINE)
    result = artmi.pipeline(corpus, **QUICK)
    assert all(row["bits"] for row in result.rows) and cause in " ".join(result.notices)


@pytest.mark.parametrize("factors", [0.1, [1, 1, -1]])
def test_procrustes_makes_speakers_agree(factors):
    corpus = [*transform(FIRST, 1), *transform(SECOND, factors)]
    assert artmi.tokens(corpus, preprocess="procrustes", engine=ENGINE).rows


def test_tokens_state_their_unit():
    in_cm = [replace(u, ema=replace(u.ema, unit="cm")) for u in FIRST]
    assert {row["unit"] for row in artmi.tokens(in_cm, engine=ENGINE).rows} == {"mm"}
    assert {row["unit"] for row in artmi.tokens(transform(FIRST, 1), engine=ENGINE).rows} == {
        "unknown"
    }


def test_check_names_a_tier_without_phones():
    failed = replace(FIRST[0], tiers=[artmi.Tier("phones", [(0, FIRST[0].ema.end, "")])])
    assert any("holds no phone" in problem for problem in get_warnings([failed, *FIRST[1:]]))

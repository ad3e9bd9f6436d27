"""Every label is a phone, a pause, or listed with its count."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import artmi_engine as artmi
from artmi_engine.corpus.frame_labels import merge_frame_runs
from support import ENGINE, track

QUICK = {"stream": "TT", "estimator": "additive", "engine": ENGINE, "jobs": 1}


def make_tier(labels, step=0.1, name="phones"):
    times = np.round(step * np.arange(len(labels) + 1), 3)
    return artmi.Tier(name, zip(times, times[1:], labels, strict=False))


def run_tokens(labels, step=0.1, more_tiers=(), **options):
    labels = labels.split() if isinstance(labels, str) else labels
    ema = track(samples=round(200 * step * len(labels)) + 1)
    utterance = artmi.Utterance("u", ema=ema, tiers=[make_tier(labels, step), *more_tiers])
    return artmi.tokens([utterance], engine=ENGINE, jobs=1, **options)


def get_column(result, name):
    return [row.get(name) for row in result.rows]


@pytest.fixture(scope="module")
def speech():
    return list(artmi.synthetic_corpus(speakers=1, utterances=12, audio=False))


def rename_labels(corpus, names):
    tiers = ([(start, end, names.get(x, x)) for start, end, x in u.tiers[0]] for u in corpus)
    pairs = zip(corpus, tiers, strict=True)
    return [replace(u, tiers=[artmi.Tier("phones", intervals)]) for u, intervals in pairs]


@pytest.mark.parametrize(
    ("vowels", "tones"),
    [
        ("a1 a2 a3 a4", "1 2 3 4"),
        ("a1 a2 i1", "1 2 1"),
        ("a55 i214 u5 ai0", "55 214 5 0"),
        ("a_1 a_6 a_3", "1 6 3"),
        ("a˥ a˧˥ z̩˨˩˦", "˥ ˧˥ ˨˩˦"),
        ("a⁵⁵ a²¹⁴", "55 214"),
        ("a_H a_L", "H L"),
        ("ā á ǎ à", "macron acute caron grave"),
        ("AA1 AA3 IY4", "1 3 4"),
    ],
)
def test_tone_is_a_key_and_changes_no_class(vowels, tones):
    result = run_tokens(f"m {vowels} p", where="manner=vowel")
    assert get_column(result, "label") == vowels.split()
    assert get_column(result, "tone") == tones.split()
    assert not any(get_column(result, "stress"))


@pytest.mark.parametrize(
    ("vowels", "stresses"),
    [("AA1 IY2", ["1", "2"]), ("a0 a1", ["0", "1"]), ("ˈa i", ["1", "0"]), ("a6 E6", [None] * 2)],
)
def test_stress_and_sampa_diphthongs_are_no_tones(vowels, stresses):
    result = run_tokens(vowels, where="manner=vowel")
    assert get_column(result, "stress") == stresses
    assert get_column(result, "tone") == [None, None]


def test_unexplained_label_meets_no_condition_on_a_factor():
    result = run_tokens("P AA1 " * 10 + "xyz", where="manner!=vowel")
    assert set(get_column(result, "label")) == {"P"}
    assert "does not know 'xyz' (1)" in result.notices[0]


@pytest.mark.parametrize("marker", ["<blk>", "{B_TRANS}", "IVER", "[PAD]", "<EXCLUDE-name>", "|"])
def test_marker_is_not_scored_and_is_listed(marker):
    result = run_tokens([marker, "p", "aa", marker, "ihn", "own"])
    assert get_column(result, "manner") == ["stop", "vowel", "vowel", "vowel"]
    assert f"count as pauses: {marker!r} (2)" in " ".join(result.notices)


def test_unexplained_labels_are_listed_by_check_and_by_an_analysis(speech):
    corpus = rename_labels(speech, {"f": "f?!"})
    count = sum(utterance.tiers[0].labels.count("f?!") for utterance in corpus)
    expected = f"does not know 'f?!' ({count})"
    assert expected in " ".join(artmi.pipeline(corpus, **QUICK).notices)
    rows = artmi.check(corpus, engine=ENGINE, jobs=1).rows
    assert [row["severity"] for row in rows if expected in row["problem"]] == ["warning"]


def test_inventory_that_no_set_explains_is_listed_and_gets_no_classes():
    result = run_tokens("y a sh i ch o ky u N j a ts u cl t e")
    assert not any(get_column(result, "manner"))
    assert "--phone-set" in result.notices[0] and "'ky' (1)" in result.notices[0]


def test_tokens_without_a_value_of_the_factor_are_counted(speech):
    corpus = rename_labels(speech, {"aa": "aa1", "iy": "iy0"})
    result = artmi.pipeline(corpus, factor="stress", where="phone=aa1,iy0,t", **QUICK)
    (notice,) = (notice for notice in result.notices if "no stress" in notice)
    count = sum(utterance.tiers[0].labels.count("t") for utterance in corpus)
    assert notice.endswith(f"no stress for {count} tokens: 't' ({count})")


def test_result_says_which_phones_each_class_holds(speech):
    result = artmi.pipeline(speech, factor="place", where="phone=s,t,k", **QUICK)
    (record,) = result.provenance["speakers"].values()
    assert record["class_members"] == {"place": {"coronal": ["s", "t"], "velar": ["k"]}}
    lines = [getattr(block, "text", "") for block in result.presented().shown()]
    assert "Classes of place: coronal /s t/; velar /k/." in lines


@pytest.mark.parametrize(
    ("labels", "options", "expected"),
    [
        ("sil sp a st a sk a br a bl", {}, "sp a st a sk a br a bl"),
        ("sil sp a st a sk", {"where": "phone=sp,st,sk"}, "sp st sk"),
        ("sil sp a st a sk", {"pause": "sp"}, "a st a sk"),
        ("sp tr a sp", {}, "tr a"),
        ("sp " * 9 + "st a", {}, "st a"),
        ("sil sp a p", {"where": "phone=sp,p"}, "sp p"),
        ("sil sp a p", {"where": "phones=sil"}, "sil"),
        ("sil sp a p", {"where": "manner=silence,stop"}, "sil sp p"),
        ("sil sp a p", {"where": "phone!=p"}, "a"),
        ("sil p a p", {"where": "next=p"}, "a"),
    ],
)
def test_no_label_is_dropped_as_a_pause_against_the_selection(labels, options, expected):
    assert get_column(run_tokens(labels, **options), "label") == expected.split()


def test_selected_pause_has_frames(speech):
    (table,) = artmi.frame_table(speech, stream="TT", where="phone=sil,t")
    assert set(table.label) == {"sil", "t"}


@pytest.mark.parametrize("step", [0.005, 0.01, 1 / 60, 0.02, 0.04])
def test_run_of_frame_labels_is_one_token(step):
    words = make_tier(["pat"] * 10, step, "words")
    result = run_tokens(list("pppaaaattt"), step, [words])
    assert get_column(result, "label") == ["p", "a", "t"]
    assert get_column(result, "end") == pytest.approx(step * np.array([3, 7, 10]), abs=1e-3)
    assert get_column(result, "position") == ["initial", "medial", "final"]
    assert "joined 7 intervals" in " ".join(result.notices)


@pytest.mark.parametrize(
    "intervals",
    [
        [(0, 0.06, "n"), (0.06, 0.12, "n"), (0.12, 0.18, "n")],
        [(0, 0.1, "a"), (0.1, 0.13, "n"), (0.13, 0.16, "n"), (0.16, 0.3, "a")],
        [(0, 0.01, "n"), (0.02, 0.03, "n")],
    ],
)
def test_like_phones_of_ordinary_length_or_with_a_gap_stay_apart(intervals):
    assert list(merge_frame_runs(artmi.Tier("phones", intervals))) == intervals


@given(st.lists(st.sampled_from("ab"), min_size=1, max_size=30))
def test_merging_keeps_the_label_at_every_time(labels):
    merged = merge_frame_runs(make_tier(labels, 0.01))
    indices = merged.locate(0.005 + 0.01 * np.arange(len(labels)))
    assert [merged.labels[index] for index in indices] == labels
    assert all(map(str.__ne__, merged.labels, merged.labels[1:], strict=False))


@pytest.mark.parametrize("angles", [["tt_phi", "tt_theta"], ["TT_q0", "TT_qx"]])
def test_unused_angles_are_named(angles):
    ema = track(["tt_x", "tt_y", *angles, "tt_rms"])
    corpus = [artmi.Utterance("u", ema=ema, tiers=[make_tier("papapa")])]
    stream = "+".join(["tt", *angles])
    assert f"--stream {stream}" in " ".join(artmi.frame_table(corpus)[0].notices)
    assert "angles" not in " ".join(artmi.frame_table(corpus, stream=stream)[0].notices)

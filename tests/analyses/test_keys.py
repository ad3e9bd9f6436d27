"""Key names that collide, values with commas, and numeric comparisons."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import artmi_engine as artmi
from artmi_engine.frames.conditions import Condition
from support import ENGINE, track

LABELS = ["sil", "p", "a", "b", "i", "sil"]


def make_utterance(name="u", speaker="ann", labels=LABELS, tiers=(), **metadata):
    intervals = [(index / 10, (index + 1) / 10, label) for index, label in enumerate(labels)]
    ema = track(samples=20 * len(labels), seed=int.from_bytes(f"{speaker}{name}".encode()))
    tiers = [artmi.Tier("phones", intervals), *tiers]
    return artmi.Utterance(name, speaker, ema, tiers=tiers, metadata=metadata)


def run_tokens(corpus, **options):
    return artmi.tokens(corpus, engine=ENGINE, jobs=1, **options)


def select_column(corpus, where, column):
    return list(dict.fromkeys(row[column] for row in run_tokens(corpus, where=where).rows))


VOICING_CORPUS = [make_utterance("u1", voicing="whispered"), make_utterance("u2", voicing="modal")]


def test_tokens_has_both_columns_of_a_colliding_name():
    row = run_tokens(VOICING_CORPUS).rows[0]
    assert (row["phone.voicing"], row["metadata.voicing"]) == ("voiceless", "whispered")
    assert "voicing" not in row and row["manner"] == "stop"


@pytest.mark.parametrize(
    "options",
    [{"where": "voicing=voiced"}, {"where": "voicing=modal"}, {"factor": "Voicing"}],
    ids=str,
)
def test_ambiguous_name_is_refused_with_both_choices(options):
    with pytest.raises(artmi.UsageError, match=r"phone\.voicing .* or metadata\.voicing"):
        artmi.pipeline(VOICING_CORPUS, engine=ENGINE, jobs=1, **options)


def test_qualified_names_select_either_meaning():
    assert select_column(VOICING_CORPUS, "metadata.voicing=modal", "utterance") == ["u2"]
    assert select_column(VOICING_CORPUS, "phone.voicing=voiceless", "label") == ["p"]
    assert select_column(VOICING_CORPUS, "previous.voicing=voiceless", "label") == ["a"]


def test_qualified_factor_gives_the_figures_of_the_bare_one():
    corpus = list(artmi.synthetic_corpus(speakers=1, utterances=12, audio=False))
    annotated = [replace(utterance, metadata={"place": "lab"}) for utterance in corpus]
    options = {"stream": "TT", "estimator": "additive", "engine": ENGINE, "jobs": 1}
    (expected,) = artmi.pipeline(corpus, factor="place", **options).rows
    (actual,) = artmi.pipeline(annotated, factor="phone.place", **options).rows
    assert actual == expected | {"factor": "phone.place"}


@pytest.mark.parametrize(
    ("name", "built_in_condition"), [("phone", "phone.label=p"), ("next", "phone.next=a")]
)
def test_column_named_like_a_label_key(name, built_in_condition):
    corpus = [make_utterance(**{name: "x"})]
    assert run_tokens(corpus).rows[0][f"metadata.{name}"] == "x"
    assert select_column(corpus, built_in_condition, "label") == ["p"]
    with pytest.raises(artmi.UsageError, match="ambiguous"):
        run_tokens(corpus, where=f"{name}=x")


def test_tier_named_like_a_factor():
    corpus = [make_utterance(tiers=[artmi.Tier("Manner", [(0.1, 0.3, "loud")])])]
    assert select_column(corpus, "tier.manner=loud", "label") == ["p", "a"]
    with pytest.raises(artmi.UsageError, match=r"phone\.manner .* or tier\.manner"):
        run_tokens(corpus, where="manner=stop")


@pytest.mark.parametrize("name", ["stress", "tone", "position", "target_phone", "birth.place"])
def test_column_keeps_its_bare_name_if_the_labels_have_no_such_key(name):
    corpus = [make_utterance("u1", **{name: "x"}), make_utterance("u2", **{name: "y"})]
    assert select_column(corpus, f"{name}=y", name) == ["y"]
    with pytest.raises(artmi.UsageError, match="'z'"):
        run_tokens(corpus, where=f"{name}=z")


def make_dose_corpus(*doses):
    return [make_utterance(speaker=f"s{index}", dose=dose) for index, dose in enumerate(doses)]


def test_comma_with_two_readings_is_refused():
    with pytest.raises(artmi.UsageError, match="""'dose="1","5"' or 'dose="1,5"'"""):
        run_tokens(make_dose_corpus("1,5", "1", "5"), where="dose=1,5")


@pytest.mark.parametrize(
    ("doses", "where", "expected"),
    [
        (["1,5", "1", "5"], 'dose="1,5"', ["1,5"]),
        (["1,5", "1", "5"], 'dose="1","5"', ["1", "5"]),
        (["1,5", "1", "5"], 'dose!="1,5",5', ["1"]),
        (["1,5", "1", "2"], "dose=1,5", ["1,5"]),
        (["low, slow", "high", "low"], "dose=low, slow,high", ["low, slow", "high"]),
        (["1", None, "2"], 'dose!=""', ["1", "2"]),
    ],
)
def test_any_value_can_be_named(doses, where, expected):
    assert select_column(make_dose_corpus(*doses), where, "dose") == expected


def test_commas_have_one_reading_for_all_speakers():
    corpus = [*make_dose_corpus("1,5", "2"), make_utterance("u2", "s1", dose="1")]
    assert select_column(corpus, "dose=1,5,2", "dose") == ["1,5", "2"]


@given(
    st.lists(st.text('a1," =<!', min_size=1).map(str.strip).filter(bool), min_size=1, unique=True)
)
def test_quoted_value_selects_exactly_itself(values):
    quoted = values[0].replace('"', '""')
    condition = Condition.parse(f'key="{quoted}"')
    is_match, missing = condition.test(np.array(values, object), exact=True)
    assert (np.flatnonzero(is_match).tolist(), missing) == ([0], {})


@given(st.text('a1,." =<>!-', max_size=10))
def test_any_text_is_a_condition_or_a_usage_error(text):
    try:
        is_match, _ = Condition.parse(text).test(np.array(["1", "1,5", ""], object), exact=False)
    except artmi.UsageError as error:
        assert "--where" in str(error)
    else:
        assert is_match.shape == (3,)


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("dose>60", ["60,5", "100"]),
        ("dose >= 60", ["60", "60,5", "100"]),
        ("dose<60", ["9", "−1"]),
        (["dose<=6e1", "dose>-1"], ["9", "60"]),
    ],
)
def test_numeric_comparison(where, expected):
    corpus = make_dose_corpus("9", "60", "60,5", "100", "−1", "", float("nan"))
    assert select_column(corpus, where, "dose") == expected


def test_comparison_names_the_speakers_without_a_value():
    result = run_tokens(make_dose_corpus("70", "", "50"), where="dose>60")
    assert "left out 1 utterance with no dose: s1" in result.notices
    assert "whose dose is above 60" in result.presented().methods()


@pytest.mark.parametrize(
    ("doses", "where", "message"),
    [
        (["60+", "70"], "dose>60", "'60\\+'"),
        (["1,500", "750"], "dose>1000", "thousands"),
        (["1", "2"], "dose>low", "is no condition"),
        (["1", "2"], "dose>=low", "is no condition"),
    ],
)
def test_invalid_comparison_is_refused(doses, where, message):
    with pytest.raises(artmi.UsageError, match=message):
        run_tokens(make_dose_corpus(*doses), where=where)


def test_labels_may_contain_operators_and_quotes():
    assert Condition.parse('phone=<p:>,"a:,"e,r\\,n=').values == ["<p:>", '"a:', '"e', "r\\", "n="]

"""Keys, `--where` and `--exclude`."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import artmi_engine as artmi
from support import ENGINE, write

PHONES = ["sil", "S", "T", "AA1", "P", "IH0", "T", "sil"]
STILL = artmi.Signal(np.random.default_rng(0).normal(size=(200, 2)), 200, ["tt_x", "tt_y"])
TIERS = [
    artmi.Tier("phones", [(i / 10, (i + 1) / 10, label) for i, label in enumerate(PHONES)]),
    artmi.Tier("Words", [(0.1, 0.5, "stop"), (0.5, 0.7, "it")]),
    artmi.Tier("tones", [(0.35, 0.35, "H*")], points=True),
]
SAID = [artmi.Utterance("u", ema=STILL, tiers=TIERS, metadata={"Rate": "fast"})]
QUICK = {"stream": "TT", "estimator": "additive", "engine": ENGINE}


def tokens(corpus=SAID, **options):
    return artmi.tokens(corpus, engine=ENGINE, **options).rows


@pytest.mark.parametrize(
    ("key", "values"),
    [
        ("previous", ["sil", "S", "T", "AA1", "P", "IH0"]),
        ("next", ["T", "AA1", "P", "IH0", "T", "sil"]),
        ("manner", ["fricative", "stop", "vowel", "stop", "vowel", "stop"]),
        ("stress", [None, None, "1", None, "0", None]),
        ("words", ["stop"] * 4 + ["it"] * 2),
        ("position", ["initial", "medial", "medial", "final", "initial", "final"]),
        ("tones", [None, None, "H*", None, None, None]),
        ("rate", ["fast"] * 6),
    ],
)
def test_a_keys_values(key, values):
    assert [row[key] for row in tokens()] == values


@pytest.mark.parametrize(
    ("where", "starts"),
    [
        ("phone=T,P", [2, 4, 6]),
        (["manner=stop", "next.manner!=vowel"], [6]),
        (" Words = IT ", [5, 6]),
        (["previous.stress=1", "rate=FAST"], [4]),
    ],
)
def test_where(where, starts):
    assert [round(10 * row["start"]) for row in tokens(where=where)] == starts


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("maner=stop", "did you mean 'manner'"),
        ("next.maner=stop", "did you mean 'manner'"),
        ("manner=stopp", "did you mean 'stop'"),
        ("rate=fats", "did you mean 'fast'"),
        ("manner", "KEY=A,B"),
        ("__import__('os')=1", "unknown key"),
    ],
)
def test_mistakes(where, message):
    with pytest.raises(artmi.UsageError, match=message):
        tokens(where=where)


@given(st.text("phonextm.=!,T ", max_size=12))
def test_any_condition_selects_or_is_refused(where):
    try:
        assert 0 < len(tokens(where=where)) <= 6
    except artmi.ArtmiError as error:
        assert not isinstance(error, artmi.PluginError)


def test_a_value_is_a_mistake_only_if_every_speaker_lacks_it():
    other = artmi.Tier("phones", [(0.1, 0.2, "K"), (0.2, 0.3, "T")])
    corpus = [*SAID, artmi.Utterance("u", "other", STILL.cut(0, 190), tiers=[other])]
    assert [row["label"] for row in tokens(corpus, where="phone=K,P")] == ["P", "K"]
    with pytest.raises(artmi.UsageError, match="unknown phone 'G'"):
        tokens(corpus, where="phone=T,G")


@pytest.fixture
def folder(tmp_path):
    return artmi.write_synthetic_corpus(tmp_path / "lab", utterances=3, audio=False)


@pytest.mark.parametrize(
    "sheet",
    [
        "speaker,group\nsynthetic_a,patient\nsynthetic_b,control\n",
        "Our people\r\n\r\nGroup;Speaker\r\npatient;SYNTHETIC_A\r\n;\r\ncontrol;synthetic_b".encode(
            "utf-16"
        ),
    ],
    ids=["plain", "as Excel saves it"],
)
def test_metadata_from_tables_and_names(folder, sheet):
    write(folder / "speakers.csv", sheet)
    write(folder / "utterances.csv", "file,rate\nsentence0001.ssff,slow\nlost,slow\n")
    pattern = r"(?P<speaker>synthetic_.)/sentence(?P<number>\d+)"
    result = artmi.tokens(folder, where=["group=patient", "rate!=slow"], speaker_pattern=pattern)
    assert {(r["speaker"], r["number"]) for r in result.rows} == {
        ("synthetic_a", n) for n in ("0002", "0003")
    }
    assert "utterances.csv names lost, which the corpus lacks" in result.notices
    assert "speakers.csv" in result.provenance["inputs"]
    assert "whose group is patient and whose rate is not slow" in result.presented().methods()


def test_check_writes_the_list_that_exclude_reads(cli, folder, tmp_path):
    broken = folder / "synthetic_b" / "sentence0002.ssff"
    broken.write_bytes(broken.read_bytes()[:-1])
    assert cli("check", folder, "--out", tmp_path / "checked", "--no-report").status == 1
    document = cli(
        "tokens", folder, "--exclude", tmp_path / "checked" / "exclude.csv", "--json"
    ).json
    kept = {(row["speaker"], row["utterance"]) for row in document["results"]}
    assert len(kept) == 5 and ("synthetic_b", "sentence0002") not in kept
    assert document["study"]["analyses"]["tokens"]["exclude"] == ["synthetic_b/sentence0002"]
    cli("tokens", folder, "--exclude", write(tmp_path / "x.txt", "sentence9")).fails(
        1, "x.txt", "sentence9"
    )


SPEECH = list(artmi.synthetic_corpus(speakers=1, utterances=40, audio=False))


def test_where_and_factor_in_pipeline_and_classify():
    frames = artmi.frame_table(SPEECH, stream="TT")[0]
    (row,) = artmi.pipeline(SPEECH, where="phone=t,k", **QUICK).rows
    assert (row["labels"], row["frames"]) == (2, np.isin(frames.label, ["t", "k"]).sum())
    (row,) = artmi.classify(SPEECH, stream="ema", factor="next.voicing", classifier="hmm").rows
    assert row["factor"] == "next.voicing" and row["correct"] > 0


def test_a_text_column_goes_before_the_texts_that_are_found():
    paired = [replace(u, metadata={"text": str(i // 2)}) for i, u in enumerate(SPEECH)]
    assert len(set(artmi.frame_table(paired, stream="TT")[0].group)) == 20


def test_drift_is_no_information_about_a_key():
    def rated(rates):
        corpus = [
            replace(u, ema=replace(u.ema, samples=u.ema.samples + i / 4), metadata={"rate": rate})
            for i, (u, rate) in enumerate(zip(SPEECH, rates, strict=True))
        ]
        return artmi.pipeline(corpus, factor="rate", **QUICK)

    blocks = ["slow"] * 20 + ["fast"] * 20
    result = rated(blocks)
    assert result.rows[0]["bits"] is None and "order of recording" in " ".join(result.notices)
    assert rated(np.random.default_rng(0).permutation(blocks).tolist()).rows[0]["ci_low"] == 0


def test_a_phone_table_may_cover_a_few_phones(tmp_path):
    table = write(tmp_path / "few.csv", "phone,part\nt,tip\nn,tip\nk,back\n")
    (row,) = artmi.pipeline(SPEECH, phone_set=table, **QUICK).rows
    assert (row["factor"], row["labels"]) == ("part", 2) and row["ci_low"] > 0.3


@pytest.mark.parametrize(
    ("groups", "expected"), [(["patient", "control", ""], {"1"}), (["patient", "", ""], {"1", "2"})]
)
def test_speaker_without_a_group_is_not_taken_for_a_control(groups, expected):
    tier = artmi.Tier("phones", [(0.1, 0.2, "K"), (0.2, 0.3, "T")])
    corpus = [
        artmi.Utterance("u", str(i), STILL.cut(0, 190 + i), tiers=[tier], metadata={"group": group})
        for i, group in enumerate(groups)
    ]
    result = artmi.tokens(corpus, where="group!=patient")
    assert {row["speaker"] for row in result.rows} == expected
    assert ("with no group: 2" in " ".join(result.notices)) == ("2" not in expected)

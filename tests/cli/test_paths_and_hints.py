"""Empty and unexpandable paths, options of `export`, and hints that belong in the terminal."""

import re
from dataclasses import replace

import pandas
import pytest

import artmi_engine as artmi
from support import ENGINE, write

SPEECH = list(artmi.synthetic_corpus(speakers=1, utterances=3, audio=False))


def test_cache_directory_of_an_unknown_user(cli, monkeypatch):
    monkeypatch.setenv("ARTMI_CACHE_DIR", "~no-such-user")
    cli("cache").fails(2, "ARTMI_CACHE_DIR", "~no-such-user")


@pytest.mark.parametrize(
    "arguments",
    [
        ["tokens", "{lab}", "--out", ""],
        ["tokens", "{lab}", "--exclude", ""],
        ["cluster", "{lab}", "--save-model", ""],
        ["tokens", ""],
        ["demo", ""],
    ],
    ids=str,
)
def test_empty_path_is_refused(cli, lab, tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    cli(*(argument.format(lab=lab) for argument in arguments)).fails(2, "path is empty")
    assert not list(tmp_path.iterdir())


def test_empty_output_path_is_refused_in_python(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(artmi.UsageError, match="empty"):
        artmi.tokens(SPEECH, out="", engine=ENGINE)
    with pytest.raises(artmi.UsageError, match="empty"):
        artmi.Result("check", [], {}).save("", report=False)


@pytest.mark.parametrize("value", ["~/y", "{home}/y"])
def test_condition_with_a_home_directory_can_be_rerun(tmp_path, monkeypatch, value):
    monkeypatch.setenv("HOME", str(tmp_path))
    value = value.format(home=tmp_path)
    corpus = [
        replace(u, metadata={"cond": x}) for u, x in zip(SPEECH, [value, "a", "b"], strict=True)
    ]
    expected = artmi.tokens(corpus, where=f"cond={value}", out=tmp_path / "r", report=False)
    assert artmi.run_study(tmp_path / "r", corpus, engine=ENGINE).rows == expected.rows


@pytest.mark.parametrize("what", ["samples", "labels"])
def test_export_selects_speakers_and_utterances(cli, lab, tmp_path, what):
    call = ["export", lab, "--what", what, "--out", tmp_path / "a.csv"]
    cli(*call, "--hop-ms", 5).fails(2, "--hop-ms")
    cli(*call, "--speaker", "nobody").fails(2, "unknown speaker")
    exclude = write(tmp_path / "exclude.txt", "sentence0001")
    assert cli(*call, "--speaker", "SYNTHETIC_B", "--exclude", exclude).status == 0
    table = pandas.read_csv(tmp_path / "a.csv")
    assert set(table["speaker"]) == {"synthetic_b"}
    assert set(table["utterance"]) == {f"sentence{number:04}" for number in range(2, 15)}


def test_messages_name_what_runs_without_labels(cli, tmp_path):
    corpus = artmi.write_synthetic_corpus(tmp_path / "lab", speakers=1, utterances=2, audio=False)
    for path in corpus.rglob("*.TextGrid"):
        path.unlink()
    assert "invert, apply and export --what samples" in " ".join(cli("check", corpus).out.split())
    cli("export", corpus, "--out", tmp_path / "a.csv").fails(1, "no labels", "--what samples")


@pytest.mark.parametrize("analysis", ["tokens", "check"])
def test_report_has_no_hints_for_the_terminal(analysis):
    result = artmi.analyse(analysis, SPEECH, engine=ENGINE, jobs=1)
    if analysis == "check":
        result.tables["exclude"] = [{"speaker": "a", "utterance": "u", "problem": "broken"}]
    presenter = result.presented()
    assert any("--out" in getattr(block, "text", "") for block in presenter.shown())
    assert not re.search("--(out|json)", presenter.page([]))

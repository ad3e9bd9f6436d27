import re
import runpy
import shlex
import tomllib

import pytest

import artmi_engine as artmi
from artmi_engine.cli.app import command_line
from artmi_engine.corpus.settings import Settings
from artmi_engine.methods import hookspecs
from support import ENGINE, PROJECT, write

DOCS = PROJECT / "docs"
PAGES = {path: path.read_text("utf-8") for path in [PROJECT / "README.md", *DOCS.glob("*.md")]}
REFERENCE = PAGES[DOCS / "reference.md"]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[DOCS / page], re.DOTALL)


def test_the_reference_is_current():
    written = runpy.run_path(str(DOCS / "make_reference.py"))["reference"]()
    assert written == REFERENCE, "run: python docs/make_reference.py"


def test_the_reference_has_every_hook_method_and_command():
    hooks = [f"`{name}`" for name in vars(hookspecs) if name.startswith("register_")]
    methods = [f"### `{e.method.name}`" for e in ENGINE.methods() if e.package == "artmi"]
    commands = [f"`artmi {command.name}" for command in command_line([]).registered_commands]
    assert len(hooks) == 8
    assert [text for text in [*hooks, *methods, *commands] if text not in REFERENCE] == []


@pytest.mark.parametrize("page", ["python.md", "plugins.md"])
def test_python_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(compile("\n".join(blocks(page, "python")), page, "exec"), {"__name__": "example"})
    assert "TT" in capsys.readouterr().out


def test_the_first_corpus_walks_through(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    artmi.write_synthetic_corpus("my_lab", speakers=1, utterances=11)
    commands = [line for block in blocks("start.md", "sh") for line in block.splitlines()]
    for command in commands:
        assert cli(*shlex.split(command, comments=True)[1:]).status == 0, command
    assert (tmp_path / "results" / "report.html").is_file()


def test_the_study_of_tokens_walks_through(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = artmi.write_synthetic_corpus("my_lab", speakers=1, utterances=14)
    write(folder / "synthetic_a" / "sentence0003.TextGrid", "")
    check, *commands = [line for block in blocks("tokens.md", "sh") for line in block.splitlines()]
    assert cli(*shlex.split(check)[1:]).status == 1
    for command in commands:
        more = [] if "--exclude" in command else ["--exclude", "checked/exclude.csv"]
        assert cli(*shlex.split(command)[1:], *more).status == 0, command


def test_the_example_study_runs(tmp_path):
    artmi.write_synthetic_corpus(tmp_path / "my_lab", speakers=1, utterances=11)
    (study,) = blocks("studies.md", "toml")
    result = artmi.run_study(write(tmp_path / "study.toml", study), engine=ENGINE)
    assert list(result.parts) == list(tomllib.loads(study)["analyses"])


def test_the_example_settings_are_valid_and_all_keys_are_named():
    (example,) = blocks("corpus.md", "toml")
    assert Settings(**tomllib.loads(example)).rate == 250
    assert [key for key in Settings.model_fields if key not in example] == []


def test_every_public_name_is_documented():
    words = set(re.findall(r"\w+", PAGES[DOCS / "python.md"] + PAGES[DOCS / "plugins.md"]))
    assert set(artmi.__all__) - words == set()


def test_links_lead_somewhere():
    links = [
        (p.parent / link)
        for p, text in PAGES.items()
        for link in re.findall(r"\]\((\S+?)[#)]", text)
    ]
    assert links and [link for link in links if not link.exists()] == []

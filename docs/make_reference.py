"""Writes reference.md from the commands and methods: `python docs/make_reference.py`."""

from pathlib import Path

import typer

import artmi_engine as artmi
from artmi_engine.cli.app import COMMANDS, command_line
from artmi_engine.cli.catalogue import catalogue, default_text, paragraphs
from artmi_engine.methods import hookspecs
from artmi_engine.studies.study import keys_of

ANALYSES = [e.method for e in artmi.Engine().methods(artmi.Analysis) if e.package == "artmi"]
INTRODUCTION = """# Reference

`python docs/make_reference.py` writes this page from the code.

Results go to standard output; progress and notes go to standard error. The exit status is 0, 1 for
bad data, 2 for a wrong call, or 130 after Ctrl-C.
A method takes options as in `--rep wavelet:window_ms=40,bands=8`.
"""


def table(headings, rows):
    return ["| " + " | ".join(row) + " |" for row in [headings, ["---"] * len(headings), *rows]]


def commands():
    shown = typer.main.get_command(
        command_line([*COMMANDS, *(kind.name for kind in ANALYSES)])
    ).commands
    options = {}
    lines = []
    for name, command in shown.items():
        arguments = [p for p in command.params if p.param_type_name == "argument"]
        usage = " ".join(["artmi", name, *(p.metavar or p.name.upper() for p in arguments)])
        usage = usage.replace("|", r"\|")
        lines.append([f"`{usage}`", command.help])
        for p in command.params:
            if p not in arguments:
                flag = " ".join(filter(None, [p.opts[0], p.metavar]))
                options.setdefault((flag, p.help), []).append(name)
    yield from ["## Commands", "", *table(["Command", "Does"], lines), ""]
    rows = [[f"`{flag}`", meaning, ", ".join(names)] for (flag, meaning), names in options.items()]
    yield from [*table(["Option", "Meaning", "Commands"], sorted(rows)), ""]


def analyses():
    yield from ["## Analyses", ""]
    for kind in ANALYSES:
        yield from [f"### `{kind.name}`", "", " ".join(paragraphs(kind)), ""]


def study_keys():
    rows = [
        [", ".join(f"`{word}`" for word in words) for words in (kind.variants(), keys_of(kind))]
        for kind in ANALYSES
    ]
    yield from ["## Study keys", "", *table(["`run`", "Keys"], rows), ""]


def hooks():
    specs = {name: spec for name, spec in vars(hookspecs).items() if name.startswith("register_")}
    rows = [[f"`{name}`", spec.__doc__] for name, spec in specs.items()]
    yield from ["## Hooks", "", *table(["Hook", "Does"], rows), ""]


def methods():
    hook = None
    for method in catalogue(artmi.Engine()):
        if method["package"] != "artmi" or method["hook"] == "analysis":
            continue
        if method["hook"] != hook:
            hook = method["hook"]
            yield from [f"## {hook.title()}s", ""]
        yield from [f"### `{method['name']}`", "", " ".join(method["paragraphs"]), ""]
        if method["options"]:
            rows = [
                [f"`{o['name']}`", o["type"], default_text(o), o["meaning"]]
                for o in method["options"]
            ]
            yield from [*table(["Option", "Type", "Default", "Meaning"], rows), ""]


def reference():
    return "\n".join([INTRODUCTION, *commands(), *analyses(), *study_keys(), *hooks(), *methods()])


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(reference(), encoding="utf-8")

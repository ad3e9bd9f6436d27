"""Options are found whichever way a plugin writes its annotations."""

import subprocess
import sys
import types

import pytest

import artmi_engine as artmi
from artmi_engine.parallel.remote import packed
from support import lay_out_package

PLUGIN = """{header}
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

import artmi_engine as artmi

if TYPE_CHECKING:
    from decimal import Decimal

type Mode = Literal["fast", "exact"]
type Modes = list[Mode]
type Maybe[T] = T | None
type Extended = Literal[Mode, "draft"]


class Probe(artmi.Analysis):
    '''Report the value of an option.'''

    name = "probe"
    precision: ClassVar[Decimal | None] = None
    _total: Decimal | None = None

    mode: {annotation} = artmi.option({default}, "How to compute")

    def round_value(self, value: Decimal) -> Decimal:
        return value

    def analyse(self, speaker):
        return {{"results": [{{"speaker": speaker.name, "mode": repr(self.mode)}}]}}


type DefinedLater = Literal["fast", "exact"]


@artmi.hookimpl
def register_analyses(register):
    register(Probe)
"""


@pytest.fixture
def install_plugin(tmp_path, monkeypatch):
    def install(annotation, default="None", header=""):
        source = PLUGIN.format(annotation=annotation, default=default, header=header)
        monkeypatch.syspath_prepend(lay_out_package(tmp_path, "lab_probe", source))

    yield install
    sys.modules.pop("lab_probe", None)


@pytest.mark.parametrize("header", ["", "from __future__ import annotations"])
@pytest.mark.parametrize(
    ("annotation", "default", "expected"),
    [
        ("Mode", "'fast'", "exact"),
        ("None | Mode", "None", "exact"),
        ("Maybe[Mode]", "None", "exact"),
        ("Annotated[Mode, 'remark'] | None", "None", "exact"),
        ("Literal['fast'] | Literal['exact']", "'fast'", "exact"),
        ("Extended", "'fast'", "exact"),
        ("DefinedLater", "'fast'", "exact"),
        ("list[Mode]", "[]", ["exact"]),
        ("Modes", "[]", ["exact"]),
    ],
)
def test_option_choices_reach_the_command_line(
    install_plugin, cli, lab, header, annotation, default, expected
):
    install_plugin(annotation, default, header)
    command = ["probe", lab, "--speaker", "synthetic_a", "--stream", "TT", "--json"]
    assert cli(*command, "--mode", "exact").json["results"][0]["mode"] == repr(expected)
    cli(*command, "--mode", "exakt").fails(2, "did you mean 'exact'")


def test_option_type_that_is_undefined_at_run_time_is_named(install_plugin):
    install_plugin("Decimal | None")
    (failure,) = artmi.Engine().failures
    assert "the type Decimal" in failure and "outside `if TYPE_CHECKING`" in failure


def test_options_survive_pickling_by_value():
    """A class of a script or notebook reaches worker processes this way."""
    module = types.ModuleType("__main__")
    exec(PLUGIN.format(annotation="Maybe[Extended]", default="None", header=""), vars(module))
    script = (
        "import pickle, sys; method = pickle.load(sys.stdin.buffer); "
        "print(method.mode, method.declared()['mode'].choices)"
    )
    payload = packed(module.Probe(mode="exact"))
    output = subprocess.check_output([sys.executable, "-c", script], input=payload)
    assert output.decode().strip() == "exact ('fast', 'exact', 'draft')"

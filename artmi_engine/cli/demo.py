"""`artmi demo`"""

import shlex
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from artmi_engine.analysis import Analysis
from artmi_engine.analysis.calling import analyse
from artmi_engine.cli.console import run_analysis
from artmi_engine.cli.options import Json, flag, only, parse_path, taking
from artmi_engine.parallel import Workers
from artmi_engine.report.blocks import GAP, plain
from artmi_engine.results.result import Result
from artmi_engine.results.saving import Saving
from artmi_engine.synthetic.files import write_synthetic_corpus

TAKES_OF_A_DESIGN = 96

Folder = Annotated[
    Path, typer.Argument(metavar="[DIR]", parser=parse_path, help="A new or empty folder.")
]
Design = Annotated[
    Literal["sentences", "repeated", "carrier", "words", "blocks"] | None,
    flag("--design", "sentences, repeated, carrier, words or blocks.", "NAME"),
]
Unrelated = Annotated[bool, flag("--unrelated", "Let the labels be wrong: the truth is 0 bits.")]


@taking(only(Analysis, "seed"), only(Workers, "jobs"), Saving.declared())
def demo(
    folder: Folder = Path("artmi-demo"),
    design: Design = None,
    unrelated: Unrelated = False,
    as_json: Json = False,
    **given: Any,
) -> None:
    """Write a small synthetic corpus in real formats, and run the pipeline on it."""
    saving = Saving.taken_from(given)

    def write_and_analyse() -> Result:
        settings: dict[str, Any] = {"design": ["sentences", "repeated"]}
        if design:
            settings = {"design": design, "speakers": 1, "utterances": TAKES_OF_A_DESIGN}
        write_synthetic_corpus(folder, related=not unrelated, **settings)
        return analyse("artmi/pipeline", folder, **given)

    closing = [
        plain("This data is synthetic: its numbers say nothing about real speech.", "bold"),
        plain(f"Try: artmi pipeline {shlex.quote(str(folder))} --reader ssff --rep wavelet"),
        *[plain("Or a lab's experiment: artmi demo carrier-demo --design carrier")] * (not design),
    ]
    run_analysis(write_and_analyse, saving, GAP, *closing, as_json=as_json)

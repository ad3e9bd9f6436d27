"""Results go to standard output; progress and notices go to standard error."""

import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import typer

from artmi_engine.cli.progress import showing_progress
from artmi_engine.errors import first_few
from artmi_engine.report.blocks import Block, printable
from artmi_engine.report.terminal import show
from artmi_engine.results.home import without_home
from artmi_engine.results.output import place_for_earlier
from artmi_engine.results.result import Result
from artmi_engine.results.saving import Saving, unrecorded_files


def notify(notices: Iterable[str]) -> None:
    for notice in notices:
        print(f"note: {printable(without_home(notice))}", file=sys.stderr)


def run_analysis(
    analyse: Callable[[], Result],
    saving: Mapping[str, Any],
    *closing: Block,
    as_json: bool,
) -> None:
    output = Saving.of(saving)
    output.require_room()
    with showing_progress():
        result = analyse()
    notify(result.notices)
    parts = result.presented().parts.values()
    usual = (
        Path(part.usual_folder) for part in parts if part.usual_folder and part.result.segments
    )
    folder, notices = output.out or next(usual, None), []
    # Neither a closed pipe nor a full disk may cost the result.
    try:
        if folder:
            with showing_progress():
                notices = _save(result, folder, output)
    finally:
        if as_json:
            print(result.to_json())
        else:
            show([*result.shareable().presented().shown(), *closing])
    notify(notices)
    if result.presented().failed:
        raise typer.Exit(1)


def _save(result: Result, folder: Path, output: Saving) -> list[str]:
    notices = []
    if unrecorded_files(folder):
        notices.append(
            f"moved the earlier result to {place_for_earlier(folder)}: it has no record of its "
            "files, so artmi cannot tell whether you changed any"
        )
    report = bool(output.out) and output.report
    saved = result.save(folder, overwrite=output.overwrite, report=report)
    return [*notices, f"saved in {folder}: {first_few((path.name for path in saved), 8)}"]

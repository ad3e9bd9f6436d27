"""The command of an analysis."""

import inspect
from collections.abc import Collection
from pathlib import Path
from typing import Any

from artmi_engine.analysis import Analysis
from artmi_engine.analysis.calling import function_of
from artmi_engine.cli.console import notify, run_analysis
from artmi_engine.cli.options import Command, Folder, Json, taking
from artmi_engine.corpus.loading import Search
from artmi_engine.methods.registry import Engine
from artmi_engine.parallel import Workers
from artmi_engine.results.saving import Saving


def analysis_commands(wanted: Collection[str]) -> dict[str, Command]:
    """Those of the installed analyses that are wanted; or all, to choose from."""
    engine = Engine()
    kinds = {kind.name: kind for kind in engine.classes(Analysis)}
    if named := [name for name in wanted if name.rpartition("/")[2] in kinds]:
        kinds = {name: engine.find(Analysis, name) for name in named}
    else:
        notify(engine.failures)
    return {name: _command(kind, engine) for name, kind in kinds.items()}


def _command(kind: type[Analysis], engine: Engine) -> Command:
    @taking(kind.declared(), Search.declared(), Workers.declared(), Saving.declared())
    def command(corpus: Folder = Path(), as_json: Json = False, **given: Any) -> None:
        saving, call = Saving.taken_from(given), function_of(kind)
        given["overwrite"] = saving.get("overwrite")
        run_analysis(lambda: call(corpus=corpus, engine=engine, **given), saving, as_json=as_json)

    command.__doc__ = (inspect.getdoc(kind) or "").partition("\n\n")[0]
    return command

"""`artmi run`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from artmi_engine.analysis.information import InformationAnalysis
from artmi_engine.cli.console import run_analysis
from artmi_engine.cli.options import Json, flag, only, parse_path, taking
from artmi_engine.corpus.loading import Search
from artmi_engine.methods.options import RUNNING
from artmi_engine.parallel import Workers
from artmi_engine.results.saving import Saving
from artmi_engine.studies.running import OVERRIDES, run_study

Study = Annotated[
    str, typer.Argument(metavar="STUDY", help="A study file, a saved result, silva or duran.")
]
Folder = Annotated[
    Path | None,
    typer.Argument(
        metavar="[CORPUS]", parser=parse_path, help="Default: the study's, or this folder."
    ),
]


@taking(
    only(InformationAnalysis, *OVERRIDES),
    Search.declared(),
    Workers.declared(),
    Saving.declared(),
)
def run(
    study: Study,
    corpus: Folder = None,
    seed: Annotated[int | None, flag("--seed", "Default: the study's.", "N", RUNNING)] = None,
    as_json: Json = False,
    **given: Any,
) -> None:
    """Run the analyses of a study file or of one of the two papers, or repeat a saved result."""
    saving = Saving.taken_from(given)
    given["overwrite"] = saving.get("overwrite")
    run_analysis(lambda: run_study(study, corpus, seed=seed, **given), saving, as_json=as_json)

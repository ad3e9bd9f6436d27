"""The command and its workers stop promptly, and print no traceback."""

import os
import signal
import subprocess
import sys

import pytest

from support import lay_out_package

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it sends POSIX signals")

TIMEOUT_SECONDS = 20
RUN_PROGRAM = """
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
{}
from artmi_engine.cli.main import program
program()
"""
INTERRUPT_IMPORT = """
def interrupt(event, arguments):
    if event == "import" and arguments[0] == {!r}:
        signal.raise_signal(signal.SIGINT)
sys.addaudithook(interrupt)
"""
BUSY_PLUGIN = """
import os, time
import artmi_engine as artmi

class Busy(artmi.Estimator):
    '''Announces itself, and outlasts the test.'''
    name = "busy"

    def score(self, sample, context):
        print("busy", flush=True)
        time.sleep(60)

@artmi.hookimpl
def register_estimators(register):
    register(Busy)
"""


@pytest.mark.parametrize("module", ["typer", "lazy_loader", "numpy", "joblib"])
def test_interrupt_during_an_import(lab, module):
    program = RUN_PROGRAM.format(INTERRUPT_IMPORT.format(module))
    command = [sys.executable, "-c", program, "tokens", lab]
    outcome = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (outcome.returncode, outcome.stderr.strip()) == (130, "")


@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_workers_stop_with_the_command(lab, tmp_path, name):
    site, number = (
        lay_out_package(tmp_path / "site", "lab_busy", BUSY_PLUGIN),
        getattr(signal, name),
    )
    program = RUN_PROGRAM.format("import artmi_engine.parallel as p; p.LEAST_FOR_PROCESSES = 1")
    options = ["--estimator", "busy", "--stream", "TT", "--jobs", "2"]
    search_path = os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))
    with subprocess.Popen(
        [sys.executable, "-c", program, "pipeline", lab, *options],
        env=os.environ | {"PYTHONPATH": search_path, "TMPDIR": str(tmp_path)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        assert process.stdout.readline().startswith("busy")
        process.send_signal(number)
        # The pipes close only when every worker that inherited them has exited.
        errors = process.communicate(timeout=TIMEOUT_SECONDS)[1]
    assert process.returncode == -number and "Traceback" not in errors
    if name == "SIGTERM":
        assert "Warning" not in errors and not list(tmp_path.glob("tmp*"))

"""Threads, processes and a real Dask cluster on loopback give the same numbers and stop cleanly."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time

import psutil
import pytest
from distributed import Client, LocalCluster

import artmi_engine as artmi
from artmi_engine import parallel
from artmi_engine.corpus import discovery
from artmi_engine.frames import reading
from artmi_engine.parallel import remote as cluster_module
from artmi_engine.parallel.remote import STAGE
from support import ENGINE, lay_out_package, write

STUDY = {
    "analyses": {
        "pipeline": {"stream": ["TT", "audio"], "estimator": "heldout:effort=0.1"},
        "sweep-window": {"stream": "LL", "ms": [20, 40], "quantizer": "kmeans:clusters=30"},
        "classify": {"factor": "place", "classifier": "hmm:gaussians=2", "stream": "ema"},
        "cluster": {"samples": 2, "stream": "ema", "preprocess": "normalise"},
    }
}
# While the file `hold` is in its folder, it signs in there and waits.
HOLDING = """
import os, pathlib, time
import artmi_engine as artmi

class Held(artmi.Estimator):
    '''Waits.'''
    name = "held"
    folder: str = artmi.option("", "Where to sign in")

    def score(self, sample, context):
        if (hold := pathlib.Path(self.folder, "hold")).exists():
            hold.with_name(f"{os.getpid()}.pid").touch()
        while hold.exists():
            time.sleep(0.05)
        return abs(float(sample.features[:, 0].mean())) / 100

@artmi.hookimpl
def register_estimators(register):
    register(Held)
"""
PATIENCE_SECONDS = 90


@pytest.fixture(scope="module")
def alone(lab):
    return artmi.run_study(STUDY, lab, jobs=1, engine=ENGINE)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        local_directory=tmp_path_factory.mktemp("dask"),
    ) as started:
        yield started


def signed_in(folder):
    """The process that waits, as soon as there is one."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := list(folder.glob("*.pid"))):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return int(found[0].stem)


@pytest.mark.parametrize(
    "module", [None, parallel, reading, discovery], ids=["threads", "speakers", "files", "finding"]
)
def test_results_do_not_depend_on_the_workers(lab, alone, monkeypatch, module):
    if module:
        monkeypatch.setattr(module, "LEAST_FOR_PROCESSES", 1)
        monkeypatch.setattr(module, "BATCH", 5, raising=False)
    assert artmi.run_study(STUDY, lab, jobs=3, engine=ENGINE) == alone


def test_a_cluster_gives_the_same_from_another_folder(lab, alone, cluster, monkeypatch):
    monkeypatch.chdir(lab)
    remote = artmi.run_study(STUDY, ".", scheduler=cluster.scheduler_address, engine=ENGINE)
    assert (remote.every_table, remote.sketches) == (alone.every_table, alone.sketches)


def test_further_questions_and_saved_models_are_the_same_on_a_cluster(lab, cluster, tmp_path):
    def answers(model, **where):
        study = {
            "stream": "TT",
            "analyses": {
                "sweep-lag": {"ms": [-20, 0, 20], "estimator": "heldout:effort=0.1"},
                "sweep-size": {"quantizer": "bins"},
                "timecourse": {"ms": [-40]},
                "tokens": {"where": "manner=stop", "gesture": "TT"},
                "invert": {"ms": [-20, 0, 20]},
                "classify": {"factor": "manner", "save_model": str(model)},
            },
        }
        result = artmi.run_study(study, lab, engine=ENGINE, **where)
        assert list(result.parts) == list(study["analyses"])
        return result.every_table, artmi.apply(model, lab, engine=ENGINE, **where).rows

    there = answers(tmp_path / "there", scheduler=cluster.scheduler_address)
    assert there == answers(tmp_path / "here", jobs=2)


def test_workers_need_the_plugin_and_may_be_killed(cli, lab, cluster, tmp_path, monkeypatch):
    # The workers started before this folder was on the path.
    monkeypatch.syspath_prepend(lay_out_package(tmp_path / "site", "lab_held", HOLDING))
    call = ["pipeline", lab, "--stream", "TT", "--estimator", f"held:folder={tmp_path}", "--json"]
    here, killed = cli(*call).json["results"], []
    options = {"stream": "TT", "estimator": f"held:folder={tmp_path}"}
    with pytest.raises(artmi.WorkerError, match=r"a worker lacks a plugin .*lab_held"):
        artmi.pipeline(lab, scheduler=cluster.scheduler_address, **options)
    with Client(cluster, set_as_default=False) as client:
        client.upload_file(str(tmp_path / "site" / "lab_held.py"))

    def kill_one():
        try:
            os.kill(victim := signed_in(tmp_path), signal.SIGKILL)
            killed.append(victim)
        finally:
            (tmp_path / "hold").unlink()

    write(tmp_path / "hold", "")
    (killer := threading.Thread(target=kill_one)).start()
    there = artmi.pipeline(lab, scheduler=cluster.scheduler_address, **options).rows
    killer.join()
    with Client(cluster, set_as_default=False) as client:
        client.wait_for_workers(2)  # Or the new one's log would fall into a later test.
    assert killed and killed != [os.getpid()]
    assert there == here and here[0]["bits"] > 0


def test_a_workers_error_arrives_as_one_line(lab, cluster):
    options = ["--stream", "TX", "--scheduler", cluster.scheduler_address]
    command = [sys.executable, "-m", "artmi_engine", "pipeline", lab, *options]
    outcome = subprocess.run(command, capture_output=True, text=True, check=False)
    errors = [line for line in outcome.stderr.splitlines() if not line.startswith(STAGE)]
    assert (outcome.returncode, len(errors)) == (2, 1)
    assert "unknown stream 'TX'" in errors[0]


def test_no_scheduler_at_the_address(cli, lab, monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 1)
    with socket.socket() as silent:  # Ours, and not listening.
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        cli("pipeline", lab, "--scheduler", address).fails(1, "no Dask scheduler", address)


def test_the_first_items_error_is_raised_once_the_threads_are_idle():
    running = []

    def work(item):
        running.append(item)
        time.sleep(0.05 * (item != 1))
        running.remove(item)
        raise ValueError(item)

    with pytest.raises(ValueError, match=r"^0$"):
        artmi.in_threads(work, range(50), jobs=2)
    assert running == []


@pytest.mark.skipif(os.name != "posix", reason="it takes process groups")
@pytest.mark.parametrize("least", [1000, 1], ids=["threads", "processes"])
def test_an_interrupt_does_not_wait_and_leaves_nothing(lab, tmp_path, least):
    site = lay_out_package(tmp_path / "site", "lab_held", HOLDING)
    write(tmp_path / "hold", "")
    program = f"import artmi_engine.parallel as w; w.LEAST_FOR_PROCESSES = {least}\n"
    program += "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    program += "from artmi_engine.cli.main import program; program()"
    options = ["--estimator", f"held:folder={tmp_path}", "--jobs", "2", "--out", tmp_path / "out"]
    with psutil.Popen(
        [sys.executable, "-c", program, "pipeline", lab, *options],
        env=os.environ | {"PYTHONPATH": str(site)},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            assert (signed_in(tmp_path) == process.pid) == (least > 1)
            os.killpg(process.pid, signal.SIGINT)
            # The pipe closes only when every worker that inherited it is gone.
            errors = process.communicate(timeout=PATIENCE_SECONDS)[1]
        finally:
            (tmp_path / "hold").unlink()
    assert process.returncode == 130
    assert "Traceback" not in errors and "Warning" not in errors
    assert not (tmp_path / "out").exists()

"""Timing a whole process, with its workers."""

import json
import os
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import psutil

POLL_SECONDS, MOST_BYTES = 0.1, 20 << 20
MAIN_FIGURES = ("bits", "accuracy", "purity")
# A quick command is run again until it has had this long, and its median time counts.
ENOUGH_SECONDS = 15


class Timed(NamedTuple):
    seconds: float
    gigabytes: float
    finished: bool
    rows: list

    @property
    def quality(self):
        figures = [next((r[key] for key in MAIN_FIGURES if key in r), None) for r in self.rows]
        return None if not figures or None in figures else np.mean(figures)


def warm(folder):
    """So that no command pays for the disk while the next finds the files in memory."""
    for path in folder.rglob("*.*"):
        with path.open("rb") as stream:
            while stream.read(1 << 24):
                pass


def timed(command, limit, most_runs):
    runs = [_once(command, limit)]
    while len(runs) < most_runs and sum(run.seconds for run in runs) < ENOUGH_SECONDS:
        runs.append(_once(command, limit))
    return sorted(runs)[len(runs) // 2]


def _started(command, printed, folder=None):
    return subprocess.Popen(
        list(map(str, command)),
        cwd=folder,
        stdout=printed,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _once(command, limit):
    start, peak = time.perf_counter(), 0
    with (
        tempfile.TemporaryDirectory() as folder,
        tempfile.TemporaryFile() as printed,
        _started(command, printed, folder) as child,
    ):
        process = psutil.Process(child.pid)
        while child.returncode is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            with suppress(psutil.TimeoutExpired):
                child.returncode = process.wait(POLL_SECONDS)
            if (seconds := time.perf_counter() - start) > limit and child.returncode is None:
                os.killpg(child.pid, signal.SIGKILL)
                return Timed(seconds, peak / 1e9, False, [])
        if child.returncode:
            raise SystemExit(f"failed: {' '.join(map(str, command))}")
        printed.seek(0)
        text = printed.read(MOST_BYTES)  # A row for every token holds no figure to compare.
        is_table = text.startswith(b"{") and not printed.read(1)
        return Timed(seconds, peak / 1e9, True, json.loads(text)["results"] if is_table else [])


def seconds_to_stop(command, after):
    """From Ctrl-C until the process and its workers are gone."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background shell ignores it.
    with _started(command, subprocess.DEVNULL) as child:
        time.sleep(after)
        family = [process := psutil.Process(child.pid), *process.children(recursive=True)]
        start = time.perf_counter()
        os.killpg(child.pid, signal.SIGINT)
        child.wait()
        with suppress(psutil.NoSuchProcess):
            for member in family[1:]:
                while member.is_running() and member.status() != psutil.STATUS_ZOMBIE:
                    time.sleep(0.01)
        return time.perf_counter() - start

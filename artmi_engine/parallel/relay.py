"""Progress from another process, which writes it to a file."""

import json
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import copy_context
from pathlib import Path

from artmi_engine.parallel.progress import Listener, report_progress

SECONDS_BETWEEN = 0.2


def writing_to(note: Path) -> Listener:
    last, named = 0.0, ""

    def write(task: str, done: float, total: int) -> None:
        nonlocal last, named
        if task != named or time.monotonic() - last > SECONDS_BETWEEN:
            last, named = time.monotonic(), task
            with suppress(OSError):
                note.write_text(json.dumps([task, done, total]))

    return write


@contextmanager
def relaying(note: Path) -> Iterator[None]:
    stopped = threading.Event()

    def relay() -> None:
        while not stopped.wait(SECONDS_BETWEEN):
            try:
                task, done, total = json.loads(note.read_text())
            except OSError, ValueError:  # It is not there yet, or half written.
                continue
            report_progress(task, done, total)

    with ThreadPoolExecutor(1) as thread:
        relayed = thread.submit(copy_context().run, relay)
        try:
            yield
        finally:
            stopped.set()
    relayed.result()

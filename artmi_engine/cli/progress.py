"""How far a command is, on standard error: a bar in a terminal, elsewhere a line now and then."""

import math
import sys
import threading
import time
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager

from artmi_engine.parallel.progress import Listener, listening
from artmi_engine.report.blocks import printable

SECONDS_TO_FIRST_LINE, SECONDS_BETWEEN_LINES = 1.5, 5
LEAST_SECONDS_TO_JUDGE, RECENT_SECONDS, WARM_UP = 0.2, 15, 0.04


class Pace:
    """Each task's time left, at its recent speed."""

    def __init__(self) -> None:
        self._past: dict[str, deque[tuple[float, float]]] = defaultdict(deque)
        self._lock = threading.Lock()

    def time_left(self, task: str, done: float, total: int) -> str:
        """Empty while there is nothing to go by."""
        with self._lock:
            now, past = time.monotonic(), self._past[task]
            # It may start anew. The first of many steps also wait for imports and workers.
            if past and (done < past[-1][1] or not done or past[-1][1] < WARM_UP * total - 1):
                past.clear()
            past.append((now, done))
            while len(past) > 2 and now - past[1][0] > RECENT_SECONDS and past[1][1] < done:
                past.popleft()
            since, before = past[0]
        if not before < done < total or now - since < LEAST_SECONDS_TO_JUDGE:
            return ""
        seconds = math.ceil((now - since) * (total - done) / (done - before))
        return f"about {seconds} s left" if seconds < 100 else f"about {seconds / 60:.0f} min left"


@contextmanager
def showing_progress() -> Iterator[None]:
    if not sys.stderr.isatty():
        with listening(_lines(Pace())):
            yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    name, left = (
        TextColumn(f"{{task.{x}}}", markup=False) for x in ("description", "fields[left]")
    )
    columns, pace = (name, BarColumn(), TaskProgressColumn(), left), Pace()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bars:
        bar = bars.add_task("Starting", total=None, left="")

        def move(task: str, done: float, total: int) -> None:
            words = pace.time_left(task, done, total)
            bars.update(bar, description=printable(task), completed=done, total=total, left=words)

        with listening(move):
            yield


def _lines(pace: Pace) -> Listener:
    due = time.monotonic() + SECONDS_TO_FIRST_LINE

    def write(task: str, done: float, total: int) -> None:
        nonlocal due
        if (left := pace.time_left(task, done, total)) and time.monotonic() > due:
            due = time.monotonic() + SECONDS_BETWEEN_LINES
            print(f"{printable(task)}: {int(done):,} of {total:,}, {left}", file=sys.stderr)

    return write

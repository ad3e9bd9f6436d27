"""Saying how far the work is."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import partial

Progress = Callable[[str, int, int], None]
"""Called with what is being done, the steps finished and the steps in all."""

Listener = Callable[[str, float, int], None]
"""The same, where a step under way counts by the share that is done."""

NEARLY, QUICK_SECONDS = 0.99, 0.5

_LISTENER: ContextVar[Listener | None] = ContextVar("listener", default=None)
_ITEM: ContextVar[Callable[[float], None] | None] = ContextVar("item", default=None)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    """Where reports go, in this thread and those that `in_threads` starts from it."""
    token = _LISTENER.set(listener or _LISTENER.get())
    try:
        yield
    finally:
        _LISTENER.reset(token)


def reporting_to(progress: Progress | None) -> AbstractContextManager[None]:
    return listening(progress and (lambda task, done, total: progress(task, int(done), total)))


def as_part_of(name: str) -> AbstractContextManager[None]:
    """Tasks get this name before their own."""
    outer = _LISTENER.get() if name else None
    return listening(outer and (lambda task, done, total: outer(f"{name}: {task}", done, total)))


def report_progress(task: str, done: float, total: int) -> None:
    """Tell whoever runs the analysis how far a method's own slow step is.

    >>> artmi.report_progress("Loading the model", 0, 1)
    """
    if listener := _LISTENER.get():
        listener(task, done, total)


def report_share(share: float) -> None:
    """Say what share of this call of a method is done, which sharpens the time left.

    >>> artmi.report_share(0.5)
    """
    if advance := _ITEM.get():
        advance(share)


def tracked[Item](items: Sequence[Item], task: str) -> Iterator[Item]:
    for done, item in enumerate(items):
        report_progress(task, done, len(items))
        yield item
    report_progress(task, len(items), len(items))


class Stage:
    """Items that may run side by side. Without a `task`, they are part of the enclosing item."""

    def __init__(self, count: int, task: str) -> None:
        self._task, self._count, self._enclosing = task, count, _ITEM.get()
        self._finished, self._under_way, self._lock = 0, dict[int, float](), threading.Lock()
        self._began = time.monotonic()
        if task and count:
            report_progress(task, 0, count)

    @contextmanager
    def item(self, index: int) -> Iterator[None]:
        token = _ITEM.set(partial(self._advance, index))
        try:
            yield
        finally:
            _ITEM.reset(token)
        with self._lock:
            self._finished += 1
            # Quick, silent work may be only a start to what the enclosing item does.
            is_slow = time.monotonic() - self._began > QUICK_SECONDS
            if self._under_way.pop(index, None) is not None or self._task or is_slow:
                self._report()

    def _advance(self, index: int, share: float) -> None:
        with self._lock:
            self._under_way[index] = max(min(share, NEARLY), self._under_way.get(index, 0))
            self._report()

    def _report(self) -> None:
        done = self._finished + sum(self._under_way.values())
        if self._task:
            report_progress(self._task, done, self._count)
        elif self._enclosing:
            self._enclosing(done / self._count)

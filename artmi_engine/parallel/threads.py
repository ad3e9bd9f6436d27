"""Sharing the cores among pieces of NumPy work."""

import threading
from collections.abc import Callable, Sequence
from contextvars import ContextVar, copy_context
from typing import Any

from artmi_engine.parallel.progress import Stage
from artmi_engine.thread_limits import limit_native_threads

BATCHES_OF_A_THREAD = 50

_AVAILABLE_JOBS = ContextVar("available_jobs", default=1)


def in_threads[Item, Outcome](
    work: Callable[[Item], Outcome], items: Sequence[Item], jobs: int, task: str = ""
) -> list[Outcome]:
    """`work` on each item, in order. Of several errors, the first item's is raised.

    With a `task`, whoever runs the analysis sees its progress under that name.

    >>> artmi.in_threads(abs, [-1, -2], jobs=2)
    [1, 2]
    """
    stage, outcomes = Stage(len(items), task), list[Outcome]()
    if (threads := min(jobs, len(items))) <= 1:
        for index, item in enumerate(items):
            with stage.item(index), _AVAILABLE_JOBS.set(max(jobs, 1)):
                outcomes.append(work(item))
        return outcomes
    from joblib import Parallel, delayed

    stopped, context = threading.Event(), copy_context()
    context.run(_AVAILABLE_JOBS.set, jobs // threads)

    def attempt(index: int, item: Item) -> tuple[Any, Exception | None]:
        try:
            with stage.item(index), native_pools.limit(limits=1):
                return None if stopped.is_set() else work(item), None
        except Exception as error:
            return None, error

    with limit_native_threads() as native_pools:
        batch = 1 + len(items) // (threads * BATCHES_OF_A_THREAD)
        parallel = Parallel(threads, "threading", "generator", batch_size=batch)
        attempts = parallel(delayed(context.copy().run)(attempt, *own) for own in enumerate(items))
        try:
            for outcome, error in attempts:
                if error:
                    raise error
                outcomes.append(outcome)
        except BaseException as error:
            stopped.set()
            if isinstance(error, Exception):  # An interrupt does not wait for work under way.
                list(attempts)
            raise
        return outcomes


def get_available_jobs() -> int:
    """Return the number of cores that the calling method may use: its share of `--jobs`.

    >>> artmi.get_available_jobs()
    1
    """
    return _AVAILABLE_JOBS.get()

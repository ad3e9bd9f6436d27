"""Limiting BLAS and OpenMP to one thread, so that only `--jobs` decides how many cores run.

It also keeps the order of floating-point sums independent of the number of cores.
"""

import os
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

from threadpoolctl import LibController, OpenBLASController, ThreadpoolController

SINGLE_THREAD_ENVIRONMENT = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


class _SharedLimit:
    """A process-wide limit that lasts until the last of its concurrent users has exited."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._user_count = 0
        self._exit_stack = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._user_count:
                self._exit_stack.enter_context(_limit_process())
            self._user_count += 1

    def __exit__(self, *exception_info: object) -> None:
        with self._lock:
            self._user_count -= 1
            if not self._user_count:
                self._exit_stack.close()


_PROCESS_LIMIT = _SharedLimit()


@contextmanager
def limit_native_threads() -> Iterator[ThreadpoolController]:
    """Limit native thread pools to one thread, including those of libraries imported inside.

    The limits of OpenMP and MKL are thread-local, so a thread that is started inside must call
    `limit` on the yielded controller.
    """
    controller = ThreadpoolController()
    with _PROCESS_LIMIT, controller.limit(limits=1):
        yield controller


@contextmanager
def _limit_process() -> Iterator[None]:
    """Limit the process-wide pools, and set the environment that later libraries read."""
    controller = ThreadpoolController()
    original_counts = {pool.filepath: pool.num_threads for pool in controller.lib_controllers}
    default_count = max(original_counts.values(), default=os.process_cpu_count() or 1)
    shared_pools = controller.select(threading_layer="pthreads").lib_controllers
    original_environment = {name: os.environ.get(name) for name in SINGLE_THREAD_ENVIRONMENT}
    # pyarrow sizes its own pool by OMP_NUM_THREADS on first use.
    arrow_count = getattr(sys.modules.get("pyarrow"), "cpu_count", lambda: default_count)()
    os.environ.update(SINGLE_THREAD_ENVIRONMENT)
    _set_thread_counts(dict.fromkeys(shared_pools, 1))
    try:
        yield
    finally:
        for name, value in original_environment.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
        current_pools = ThreadpoolController().lib_controllers
        late_pools = [pool for pool in current_pools if pool.filepath not in original_counts]
        _set_thread_counts({pool: original_counts[pool.filepath] for pool in shared_pools})
        _set_thread_counts(dict.fromkeys(late_pools, default_count))
        if (pyarrow := sys.modules.get("pyarrow")) and hasattr(pyarrow, "set_cpu_count"):
            pyarrow.set_cpu_count(arrow_count)


def _set_thread_counts(thread_counts: Mapping[LibController, int]) -> None:
    for pool, thread_count in thread_counts.items():
        pool.set_num_threads(thread_count)
    # threadpoolctl would otherwise ignore calls from any other thread.
    OpenBLASController.clear_controlling_thread()

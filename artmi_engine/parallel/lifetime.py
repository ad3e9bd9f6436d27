"""Tying the lifetime of worker processes to that of the process that started them."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

POLL_SECONDS = 0.2


def exit_with_parent(parent_pid: int) -> None:
    """Make this worker exit once its parent is gone, even in the middle of a task."""

    def wait_for_parent_exit() -> None:
        while os.getppid() == parent_pid:
            time.sleep(POLL_SECONDS)
        os._exit(1)

    # Only POSIX gives an orphan another parent; and joblib may run tasks in the parent itself.
    if os.name == "posix" and os.getpid() != parent_pid:
        threading.Thread(target=wait_for_parent_exit, daemon=True).start()


@contextmanager
def block_interrupts() -> Iterator[None]:
    """Defer SIGINT in this thread. Workers started inside inherit the mask and never receive it.

    A terminal sends Ctrl-C to them too, and each would print a traceback while it imports.
    """
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    previous_mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous_mask)

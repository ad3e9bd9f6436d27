"""The entry point. It imports nothing slow until it can handle Ctrl-C."""

import atexit
import gc
import os
import sys
from collections.abc import Callable
from typing import NoReturn

from artmi_engine.cli.signals import SignalHandlers, is_caused_by_interrupt

OBJECTS_BETWEEN_COLLECTIONS = 100_000
INTERRUPTED_STATUS = 130


def program() -> NoReturn:
    """`main`, in a process that is ours."""
    handlers = SignalHandlers()
    import logging
    from contextlib import suppress

    from artmi_engine.thread_limits import SINGLE_THREAD_ENVIRONMENT

    # Set before NumPy loads, so that its BLAS starts no threads.
    os.environ.update(SINGLE_THREAD_ENVIRONMENT)
    # Python's own threshold makes Silva's table of a minute of speech take 9% longer.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    # It logs a traceback for a lost scheduler, which the error names in one line.
    logging.getLogger("distributed.client").disabled = True
    status: int | None = None

    # This runs after every other exit handler. What Python would do next makes that table take
    # 20% longer, and could crash threads that an interrupt left inside compiled code.
    @atexit.register
    def leave() -> None:
        if status is not None:
            with suppress(OSError):
                sys.stdout.flush()
            handlers.resend_termination_signal()
            os._exit(status)

    try:
        main(on_loaded=handlers.enable_cleanup)
    except SystemExit as stop:
        status = int(stop.code or 0)
        raise
    except BaseException as error:
        if not is_caused_by_interrupt(error):
            raise
        status = INTERRUPTED_STATUS
        sys.exit(status)


def main(
    arguments: list[str] | None = None, on_loaded: Callable[[], None] = lambda: None
) -> NoReturn:
    """Exit with 0, with 1 for bad data, with 2 for a wrong call, or with 130 on Ctrl-C.

    `on_loaded` is called once the command has been imported, before it runs.
    """
    from artmi_engine.cli.app import run_command

    run_command(sys.argv[1:] if arguments is None else arguments, on_loaded)

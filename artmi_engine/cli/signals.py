"""How the command reacts to Ctrl-C and to requests to terminate."""

import os
import signal

SIGNAL_STATUS_OFFSET = 128
TERMINATION_SIGNALS = [getattr(signal, n) for n in ("SIGTERM", "SIGHUP") if hasattr(signal, n)]


class SignalHandlers:
    """Exits at once during start-up. After `enable_cleanup`, a signal unwinds the stack instead,
    which stops the workers and removes drafts."""

    def __init__(self) -> None:
        self.termination_signal: int | None = None
        # An ignored signal stays so, as under `nohup`.
        defaults = (signal.SIG_DFL, signal.default_int_handler)
        numbers = (signal.SIGINT, *TERMINATION_SIGNALS)
        self._numbers = [number for number in numbers if signal.getsignal(number) in defaults]
        if signal.SIGINT in self._numbers:
            # An import could turn `KeyboardInterrupt` into another error, or swallow it.
            signal.signal(signal.SIGINT, lambda number, _: os._exit(SIGNAL_STATUS_OFFSET + number))

    def enable_cleanup(self) -> None:
        for number in self._numbers:
            is_interrupt = number == signal.SIGINT
            signal.signal(number, signal.default_int_handler if is_interrupt else self._unwind)

    def resend_termination_signal(self) -> None:
        """Die of the signal that was received, if any, so that the parent process sees it."""
        if self.termination_signal is not None:
            signal.signal(self.termination_signal, signal.SIG_DFL)
            signal.raise_signal(self.termination_signal)

    def _unwind(self, number: int, _: object) -> None:
        if self.termination_signal is None:  # A repeated signal must not disturb the cleanup.
            self.termination_signal = number
            raise KeyboardInterrupt


def is_caused_by_interrupt(error: BaseException | None) -> bool:
    """Return whether `error` is or follows a `KeyboardInterrupt`, as from an aborted import."""
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    return error is not None

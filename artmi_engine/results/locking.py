"""Locks between runs that write to one directory. The system releases those of a killed run."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from artmi_engine.errors import UsageError

DIRECTORY_LOCK_NAME = ".artmi.lock"
TIMEOUT_SECONDS = 120
# A colleague's run must be able to open the lock file, which is empty.
LOCK_FILE_MODE = 0o666
UNSUPPORTED_ERRNOS = (errno.ENOLCK, errno.ENOTSUP, errno.EOPNOTSUPP)


@contextmanager
def hold_lock(path: Path, timeout: float) -> Iterator[None]:
    """Hold the lock file `path`, and remove it afterwards.

    Raises `TimeoutError` if another holder does not release it within `timeout` seconds.
    """
    from filelock import BaseFileLock, FileLock, SoftFileLock

    lock: BaseFileLock = FileLock(path, timeout, LOCK_FILE_MODE)
    try:
        lock.acquire()
    except OSError as error:
        if error.errno not in UNSUPPORTED_ERRNOS:
            raise
        # Some network shares have no native locks.
        lock = SoftFileLock(path.with_suffix(".soft-lock"), timeout)
        lock.acquire()
    try:
        yield
    finally:
        # filelock retries if the file that it locked was unlinked. On Windows it removes the file.
        with suppress(OSError):
            path.unlink()
        lock.release()


@contextmanager
def lock_directory(directory: Path) -> Iterator[None]:
    """Exclude other runs from inspecting or replacing the outputs in `directory`."""
    try:
        with hold_lock(directory / DIRECTORY_LOCK_NAME, TIMEOUT_SECONDS):
            yield
    except TimeoutError as error:
        raise UsageError(
            f"another run has been saving in {directory} for over {TIMEOUT_SECONDS} s; "
            "wait for it, or choose another directory"
        ) from error

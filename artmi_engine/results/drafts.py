"""Hidden directories in which outputs are written before they are moved to their final paths."""

import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from artmi_engine.results.locking import hold_lock, lock_directory

DRAFT_PREFIX, BACKUP_PREFIX = ".artmi-", ".artmi-earlier-"
LOCK_NAME = "draft.lock"
_SUFFIX_PATTERN = "[a-z0-9_]{8}"


def make_hidden_directory(parent: Path, prefix: str) -> Path:
    """Create a directory that inherits the permissions of `parent`.

    On Windows, `tempfile` would restrict it to its owner, and so every file moved out of it; and
    it would retry without end where writing is denied.
    """
    directory = parent / f"{prefix}{secrets.token_hex(4)}"
    directory.mkdir()
    return directory


@contextmanager
def open_draft_directory(parent: Path) -> Iterator[Path]:
    """Yield an empty directory on the file system of `parent`, and clear those of killed runs."""
    parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        # Under this lock, a draft without a lock of its own cannot be one that is being created.
        with lock_directory(parent):
            for draft in _list_hidden_directories(parent, DRAFT_PREFIX):
                _remove_if_abandoned(draft)
            draft = make_hidden_directory(parent, DRAFT_PREFIX)
            stack.callback(shutil.rmtree, draft, ignore_errors=True)
            stack.enter_context(hold_lock(draft / LOCK_NAME, timeout=0))
        (draft / "files").mkdir()
        yield draft / "files"


def remove_stale_backups(path: Path) -> None:
    """Remove what a killed run had moved aside while it replaced `path`, which is whole again."""
    for backup in _list_hidden_directories(path.parent, BACKUP_PREFIX):
        if (backup / path.name).exists():
            shutil.rmtree(backup, ignore_errors=True)


def _list_hidden_directories(parent: Path, prefix: str) -> list[Path]:
    pattern = re.compile(re.escape(prefix) + _SUFFIX_PATTERN)
    paths = (path for path in parent.glob(f"{prefix}*") if pattern.fullmatch(path.name))
    return [path for path in paths if path.is_dir(follow_symlinks=False)]


def _remove_if_abandoned(draft: Path) -> None:
    with suppress(OSError):  # Its run holds the lock, or it is another user's.
        with hold_lock(draft / LOCK_NAME, timeout=0):
            pass
        shutil.rmtree(draft)

"""Exchanging files for new ones: all of them or, after an error or a signal, none."""

import os
import shutil
import signal
import threading
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from artmi_engine.corpus.discovery import OUTPUT_MARK
from artmi_engine.errors import UsageError
from artmi_engine.results.drafts import BACKUP_PREFIX, make_hidden_directory

STOPS = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]

Move = tuple[Path, Path]


def swap(folder: Path, removed: Iterable[Path], moves: Iterable[Move]) -> None:
    """Remove some of what `folder` holds, and then make the moves. Nothing is written over."""
    old = make_hidden_directory(folder, BACKUP_PREFIX)
    begun: list[Move] = []
    try:
        for move in (*((path, old / path.relative_to(folder)) for path in removed), *moves):
            for source, target in _merging(*move):
                target.parent.mkdir(parents=True, exist_ok=True)
                begun.append((source, target))
                source.replace(target)
    except BaseException:
        for source, target in reversed(begun):
            if not os.path.lexists(source):
                target.replace(source)
        shutil.rmtree(old)  # Not reached if the undoing failed, so that nothing is lost.
        raise
    shutil.rmtree(old, ignore_errors=True)


def with_their_folders(files: Collection[Path], top: Path) -> list[Path]:
    """The files, but a whole folder below `top` where it holds nothing else."""
    paths = dict.fromkeys(files)
    folders = {top / parent for file in files for parent in file.relative_to(top).parents[:-1]}
    for folder in sorted(folders, reverse=True):
        held = [path for path in folder.iterdir() if path.name != OUTPUT_MARK]
        if all(path in paths for path in held) and not folder.is_symlink():
            for path in held:
                del paths[path]
            paths[folder] = None
    return list(paths)


def _merging(source: Path, target: Path) -> Iterator[Move]:
    if not os.path.lexists(target):
        yield source, target
    elif source.is_dir() and target.is_dir():
        if (source / OUTPUT_MARK).exists() and not (target / OUTPUT_MARK).exists():
            raise in_the_way(target)
        for inner in sorted(source.iterdir()):
            if inner.name != OUTPUT_MARK:
                yield from _merging(inner, target / inner.name)
    else:
        raise in_the_way(target)


def in_the_way(path: Path) -> UsageError:
    return UsageError(
        f"{path} exists, and artmi has no record of writing it; move it, or choose another name"
    )


@contextmanager
def unwind_on_signal() -> Iterator[None]:
    """A signal that would end the process first unwinds it, which a second one cannot disturb."""
    received: list[int] = []

    def unwind(number: int, _: object) -> None:
        if not received:
            received.append(number)
            raise KeyboardInterrupt

    usual = (signal.SIG_DFL, signal.default_int_handler)
    may_handle = threading.current_thread() is threading.main_thread()
    numbers = [number for number in STOPS if may_handle and signal.getsignal(number) in usual]
    before = {int(number): signal.signal(number, unwind) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        if received and before[received[0]] is signal.SIG_DFL:
            signal.raise_signal(received[0])

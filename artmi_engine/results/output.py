"""Writing files whole or not at all, and never over the user's."""

import hashlib
import itertools
import json
import os
import re
import secrets
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path

from artmi_engine.corpus.discovery import OUTPUT_MARK, folded
from artmi_engine.errors import DataError, UsageError, first_few
from artmi_engine.results.drafts import (
    open_draft_directory,
    remove_stale_backups,
)
from artmi_engine.results.locking import lock_directory
from artmi_engine.results.swapping import in_the_way, swap, unwind_on_signal, with_their_folders

FindFiles = Callable[[Path], list[Path]]


def require_free(
    paths: Sequence[Path],
    *,
    overwrite: bool,
    find_unrecorded: FindFiles | None = None,
    inputs: Collection[Path] = (),
) -> None:
    """Fail if `paths`, which share a directory, cannot be written. See `written_whole`."""
    directory = paths[0].parent
    with _writing_in(directory):
        parents = (directory, *directory.absolute().parents)
        nearest = next(parent for parent in parents if os.path.lexists(parent))
        if not nearest.is_dir():
            raise UsageError(f"{nearest} is no folder; choose another name")
        if nearest != directory:
            _require_writable(nearest)
            with suppress(FileNotFoundError):
                directory.stat()  # It raises for a name that is too long.
            return
        with lock_directory(directory):
            for subdirectory in filter(Path.is_dir, paths):
                _require_writable(subdirectory)
            _find_replaced_files(paths, overwrite, find_unrecorded, inputs)


def _require_writable(directory: Path) -> None:
    """Try once. On Windows, `tempfile` would retry without end where writing is denied."""
    probe = directory / f".artmi-probe-{secrets.token_hex(4)}"
    probe.touch(exist_ok=False)
    probe.unlink()


def _find_replaced_files(
    paths: Sequence[Path],
    overwrite: bool,
    find_unrecorded: FindFiles | None,
    inputs: Collection[Path],
) -> tuple[list[Path], list[Path]]:
    """Return the files to delete and those to move aside, or raise if one is in the way."""

    def is_input(path: Path) -> bool:
        return path.exists() and any(other.exists() and path.samefile(other) for other in inputs)

    if clash := next(filter(is_input, paths), None):
        raise UsageError(f"{clash} is an input of this run; choose another name for the output")
    recorded = {p: digest for p, digest in _recorded_files(paths[0]).items() if not is_input(p)}
    unrecorded = find_unrecorded(paths[0].parent) if find_unrecorded else []
    unrecorded = [path for path in unrecorded if not is_input(path)]
    # An empty file, as `mktemp` makes, holds nothing to lose.
    empty = [path for path in filter(_is_empty, paths) if path not in (*recorded, *unrecorded)]
    for path in filter(os.path.lexists, paths):
        if path.is_dir() and not (path / OUTPUT_MARK).exists():
            raise UsageError(f"{path} is a folder; choose another name")
        if not (path.is_dir() or path in recorded or path in empty or path in unrecorded):
            raise in_the_way(path)
    if not overwrite and (existing := next(filter(os.path.lexists, [*paths, *recorded]), None)):
        raise UsageError(f"{existing} exists; choose another name, or replace it with --overwrite")
    _require_unchanged(recorded)
    return [*recorded, *empty], unrecorded


def _is_empty(path: Path) -> bool:
    return path.is_file() and not path.is_symlink() and not path.stat().st_size


@contextmanager
def written_whole(
    paths: Sequence[Path],
    *,
    overwrite: bool,
    record: bool = False,
    find_unrecorded: FindFiles | None = None,
    inputs: Collection[Path] = (),
) -> Iterator[list[Path]]:
    """Yield drafts for some files of one folder, and move them into place once all are written.

    A file that is drafted beside them comes too. With `record`, a later call may `overwrite` them.
    `find_unrecorded` gives earlier files that the user may have changed: they go to a subfolder.
    The `inputs` of the run are never removed or replaced.
    The first path goes first and comes last, so it is never seen beside a mixture.
    """
    first, folder = paths[0], paths[0].parent
    require_free(paths, overwrite=overwrite, find_unrecorded=find_unrecorded, inputs=inputs)
    with _writing_in(folder), unwind_on_signal(), open_draft_directory(folder) as drafts:
        yield [drafts / path.name for path in paths]
        if record:
            _write_record(drafts / first.name)
        with lock_directory(folder):
            # Drafting takes time, in which a user or another run may have changed the files.
            replaced, unrecorded = _find_replaced_files(paths, overwrite, find_unrecorded, inputs)
            _move_drafts(drafts, first, replaced, unrecorded)
            remove_stale_backups(first)


def _move_drafts(
    drafts: Path, first: Path, replaced: Collection[Path], unrecorded: Collection[Path]
) -> None:
    folder = first.parent
    removed = sorted(with_their_folders(replaced, folder), key=lambda path: path != first)
    # Even if the process is killed, the record in place covers the files in place.
    removed += filter(Path.exists, [record_of(first)])
    order = {record_of(first).name: -1, first.name: 1}
    added = sorted(drafts.iterdir(), key=lambda draft: order.get(draft.name, 0))
    moves = [(draft, folder / draft.name) for draft in added]
    if unrecorded:
        aside = place_for_earlier(folder)
        marked_folder(drafts / aside.name)
        kept = with_their_folders(unrecorded, folder)
        moves[:0] = [
            (drafts / aside.name, aside),
            *((path, aside / path.relative_to(folder)) for path in kept),
        ]
    swap(folder, removed, moves)


def parse_output_path(path: str | PathLike[str]) -> Path:
    """Return `path` with `~` expanded. An empty one, as from an unset variable, is refused."""
    if not os.fspath(path):
        raise UsageError("the output path is empty; name one, or . for the working directory")
    return Path(os.path.expanduser(path))  # noqa: PTH111  `Path` raises for a name such as `~x`.


def record_of(first: Path) -> Path:
    """Each result or export has its own record, hidden beside its first file."""
    return first.with_name(f".{first.name}.artmi")


def _write_record(first: Path) -> None:
    """Note the SHA-256 of every file in the folder of `first`, which must hold only drafts."""
    folder = first.parent
    files = [path for path in folder.rglob("*") if path.is_file() and path.name != OUTPUT_MARK]
    digests = {path.relative_to(folder).as_posix(): _digest(path) for path in sorted(files)}
    record_of(first).write_text(json.dumps(digests, indent=0) + "\n", "utf-8")


def _recorded_files(first: Path) -> dict[Path, str]:
    """The digests of those that are still there."""
    folder = first.parent
    try:
        digests = json.loads(record_of(first).read_bytes()).items()
    except FileNotFoundError, ValueError, AttributeError, RecursionError:
        return {}

    def may_be_ours(name: Path) -> bool:
        # A record may come from anyone. And a folder without its mark has become the user's data.
        inside = not name.anchor and ".." not in name.parts and (folder / name).is_file()
        return inside and (not name.parts[1:] or (folder / name.parts[0] / OUTPUT_MARK).exists())

    return {folder / name: digest for name, digest in digests if may_be_ours(Path(name))}


def _require_unchanged(digests: dict[Path, str]) -> None:
    changed = [p for p, digest in digests.items() if p.is_symlink() or _digest(p) != digest]
    if changed:
        raise UsageError(
            f"{first_few(changed, 3)}: changed since artmi wrote it; "
            "rename or move what you changed, or choose another name"
        )


def _digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def place_for_earlier(folder: Path) -> Path:
    return folder / unused_name("earlier", {folded(path.name) for path in folder.iterdir()})


@contextmanager
def _writing_in(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DataError(f"cannot write in {folder}: {error.strerror}; choose another") from error


def marked_folder(folder: Path) -> None:
    """A folder that artmi may write in, and never reads as part of a corpus."""
    folder.mkdir()
    (folder / OUTPUT_MARK).write_text("artmi wrote this folder, and does not read it as data.\n")


def file_name(text: str) -> str:
    return re.sub(r'[\x00-\x1f/\\:*?"<>|]|^[. ]|[. ]$', "_", text) or "_"


def unused_name(stem: str, taken: set[str]) -> str:
    """A name that no file system confuses with one of the `taken`, to which it is added."""
    names = (stem if number == 1 else f"{stem} ({number})" for number in itertools.count(1))
    name = next(name for name in names if folded(name) not in taken)
    taken.add(folded(name))
    return name

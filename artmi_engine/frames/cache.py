"""Expensive features, kept in the user's cache folder under a digest of all that they depend on."""

import hashlib
import inspect
import os
import re
import secrets
import zipfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import entry_points, version
from pathlib import Path

import numpy as np

from artmi_engine.arrays import Floats
from artmi_engine.data.signal import Signal
from artmi_engine.errors import UsageError, concerning
from artmi_engine.methods.options import whole_path
from artmi_engine.methods.protocols import Representation, get_library_versions

FOLDER_VARIABLE, LIMIT_VARIABLE = "ARTMI_CACHE_DIR", "ARTMI_CACHE_GB"
USUAL_GB = 5.0
# A draft has more after the digest. Nothing else in the folder is ever removed.
OWN_NAME = re.compile(r"[0-9a-f]{64}(\.\w+)?\.npz")


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    if not (directory := os.environ.get(FOLDER_VARIABLE)):
        return user_cache_path("artmi") / "features"
    with concerning(FOLDER_VARIABLE):
        return whole_path(directory, Path()) / "features"


def cache_limit() -> float:
    """In bytes."""
    written = os.environ.get(LIMIT_VARIABLE) or str(USUAL_GB)
    with suppress(ValueError):
        if (gigabytes := float(written.replace(",", "."))) >= 0:
            return 1e9 * gigabytes
    raise UsageError(f"{LIMIT_VARIABLE} cannot be {written!r}; give gigabytes, or 0 for no cache")


def cached_files() -> dict[Path, int]:
    """The size of each, from the least recently used."""
    found = []
    with suppress(FileNotFoundError, NotADirectoryError):
        for entry in os.scandir(cache_folder()):
            with suppress(FileNotFoundError):  # Another run may remove it.
                if OWN_NAME.fullmatch(entry.name):
                    found.append((entry.stat().st_mtime_ns, entry.path, entry.stat().st_size))
    return {Path(path): size for _, path, size in sorted(found)}


def clear_cache(keep: float = 0) -> int:
    """Remove cached features, but for the last used `keep` bytes. Returns the bytes removed.

    >>> _ = artmi.clear_cache(keep=10e9)
    """
    files = cached_files()
    excess, removed = sum(files.values()) - keep, 0
    for path, size in files.items():
        if removed < excess or not keep:
            path.unlink(missing_ok=True)
            removed += size
    return removed


def remembered(
    method: Representation, signal: Signal, times: Floats, compute: Callable[[], Floats]
) -> Floats:
    """A cache that is damaged, full or read-only only costs the time to compute."""
    if not (method.cached and (limit := cache_limit()) and (code := _code_of(type(method)))):
        return compute()
    code = f"{code} {get_library_versions(method)}"
    about = code, method.model_dump(mode="json"), method.revision, signal.rate, signal.start
    layout = signal.channels, signal.unit, signal.samples.shape, signal.samples.dtype
    digest = hashlib.sha256(repr((about, layout)).encode(errors="backslashreplace"))
    for array in (signal.samples, times):
        digest.update(np.ascontiguousarray(array).data)
    path = cache_folder() / f"{digest.hexdigest()}.npz"
    # A ZIP archive has a checksum.
    with suppress(OSError, ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile):
        with zipfile.ZipFile(path) as archive, archive.open("arr_0.npy") as member:
            features = np.lib.format.read_array(member, allow_pickle=False)
            is_whole = not member.read(1)
        if is_whole:
            with suppress(OSError):
                os.utime(path)
            return features
    if (features := compute()).nbytes < limit:
        with suppress(OSError):
            _store(path, features)
            clear_cache(limit)
    return features


def _store(path: Path, features: Floats) -> None:
    """In one step, so that another run finds all of it or nothing."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # On Windows, `tempfile` retries without end in a directory that denies writing.
    draft = path.with_suffix(f".{secrets.token_hex(4)}{path.suffix}")
    draft.touch(0o600, exist_ok=False)
    try:
        with draft.open("wb") as stream:
            np.savez(stream, features)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@cache
def _code_of(kind: type[Representation]) -> str | None:
    """Its name and versions, with its source, which may change within a version. A class from a
    notebook has none, and is not cached."""
    package = kind.__module__.partition(".")[0]
    owners = (e.dist for e in entry_points(group="artmi") if e.module.partition(".")[0] == package)
    digest = hashlib.sha256()
    try:
        for base in (base for base in kind.__mro__ if issubclass(base, Representation)):
            digest.update(Path(inspect.getfile(base)).read_bytes())
    except OSError, TypeError:
        return None
    versions = version("artmi"), *(dist.version for dist in owners if dist)
    return " ".join([kind.__module__, kind.__qualname__, *versions, digest.hexdigest()])

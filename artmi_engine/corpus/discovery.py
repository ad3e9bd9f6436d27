"""Walking a folder for files that some reader knows."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from artmi_engine.corpus.formats import Readers
from artmi_engine.corpus.settings import NO_SETTINGS, Settings
from artmi_engine.data.file import Contents, File
from artmi_engine.errors import DataError, concerning
from artmi_engine.methods.protocols import Reader
from artmi_engine.parallel.progress import tracked
from artmi_engine.parallel.remote import in_processes

# A folder with this file holds found segments, which must not pass for the corpus's labels.
OUTPUT_MARK = ".artmi-output"
SYNTHETIC_MARK = ".artmi-synthetic"
METADATA_FILE = re.compile(r"(?P<kind>speaker|utterance)s\.(?:csv|tsv|xlsx?)", re.IGNORECASE)
# Tools append their own extension to these, as in `u1.wav.csv`.
MEDIA_EXTENSIONS = frozenset(
    {"wav", "flac", "sph", "aif", "aiff", "mp3", "m4a", "ogg", "mp4", "avi", "mov", "mkv"}
    | {"ssff", "ema", "pos", "mat", "txy", "textgrid", "eaf"}
)
MOST_FILES = 2_000_000
SKIPPED_FOLDERS = {"__MACOSX", "__pycache__", "site-packages", "$RECYCLE.BIN", "@eaDir"}
# Laryngograph recordings are sound files, but not speech.
EGG_SUFFIXES = (".lar", ".egg", ".lx")
BACKUP_SUFFIXES = (".bak", "~")
# Processes are slow to start.
LEAST_FOR_PROCESSES, BATCH, TASK = 9000, 500, "Finding files"

Name = tuple[tuple[str, ...], str]
"""A file's folders below the root, and its own name."""


def folded(name: str) -> str:
    """A name as it is compared: macOS decomposes accents, and Windows ignores case."""
    return unicodedata.normalize("NFC", name).casefold()


def utterance_name(file_name: str) -> str:
    if file_name.casefold().endswith("_annot.json"):
        return file_name[: -len("_annot.json")]
    stem = file_name.rpartition(".")[0] or file_name
    inner_stem, _, inner_extension = stem.rpartition(".")
    return inner_stem if inner_stem and inner_extension.casefold() in MEDIA_EXTENSIONS else stem


class LabelEntry(NamedTuple):
    name: str
    folders: tuple[str, ...]
    contents: Contents
    digest: str


@dataclass(frozen=True, eq=False)
class Found:
    root: Path
    folder: tuple[str, ...]
    file_name: str
    reader: Reader
    recognised: bool = True
    """Whether its content shows the format. If not, only its name speaks for the reader."""

    like_others: bool = False
    """Set on an unrecognised file whose extension is that of recognised ones."""

    settings: Settings = field(default_factory=lambda: NO_SETTINGS)

    entry: LabelEntry | None = None
    """Set if this stands for one utterance in a file that labels many."""

    def __getstate__(self) -> dict[str, object]:
        """Another process may work in another folder."""
        return {f.name: getattr(self, f.name) for f in fields(self)} | {
            "root": self.root.absolute()
        }

    @property
    def place(self) -> tuple[str, ...]:
        """The folder to pair it by."""
        return self.folder + (self.entry.folders if self.entry else ())

    @cached_property
    def path(self) -> Path:
        return self.root.joinpath(*self.folder, self.file_name)

    @property
    def relative(self) -> str:
        return "/".join([*self.folder, self.file_name])

    @property
    def name(self) -> str:
        return self.entry.name if self.entry else utterance_name(self.file_name)

    @cached_property
    def key(self) -> str:
        return folded(self.name)

    @property
    def extension(self) -> str:
        ending = self.file_name[len(utterance_name(self.file_name)) :]
        return ending.rpartition(".")[2] if ending.startswith(".") else ending


@dataclass
class Discovery:
    files: list[Found] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    """The paths of files in no known format."""
    displaced: dict[str, list[str]] = field(default_factory=dict)
    """Files left unread because another reader was named, by their reader's name."""
    egg: list[str] = field(default_factory=list)
    """The paths of laryngograph recordings."""
    ignored: list[str] = field(default_factory=list)
    """The paths of the files and directories that `ignore` matches."""


def discover(root: Path, readers: Readers, jobs: int = 1, ignore: Sequence[str] = ()) -> Discovery:
    """`ignore` has glob patterns, which match the end of a path whatever its letter case."""
    discovery = Discovery()
    unrecognised = []
    reader_of_suffix: dict[str, Reader] = {}
    names = []
    for folder, name in _walk(root, ignore, discovery.ignored):
        if name.casefold().endswith(EGG_SUFFIXES):
            discovery.egg.append("/".join([*folder, name]))
        elif folder or not METADATA_FILE.fullmatch(name):
            names.append((folder, name))
    for (folder, file_name), reader in zip(
        names, _readers(root, names, readers, jobs), strict=True
    ):
        if reader is None:
            unrecognised.append((folder, root.joinpath(*folder, file_name)))
        elif readers.is_wanted(reader):
            discovery.files.append(Found(root, folder, file_name, reader))
            reader_of_suffix[_suffix(file_name)] = reader
        else:
            discovery.displaced.setdefault(reader.name, []).append("/".join([*folder, file_name]))

    # A damaged file has no recognisable content, but it is named like its sound neighbours.
    keys = {found.key for found in discovery.files}
    for folder, path in unrecognised:
        like_others = reader_of_suffix.get(_suffix(path.name))
        reader = readers.suspect(path)
        if like_others and (reader or folded(utterance_name(path.name)) in keys):
            discovery.files.append(
                Found(root, folder, path.name, like_others, recognised=False, like_others=True)
            )
        elif reader and readers.is_wanted(reader):
            discovery.files.append(Found(root, folder, path.name, reader, recognised=False))
        else:
            discovery.unknown.append("/".join([*folder, path.name]))
    discovery.files.sort(key=lambda found: (found.folder, found.key, found.file_name))
    return discovery


def _suffix(file_name: str) -> str:
    return file_name.rpartition(".")[2].casefold() if "." in file_name else ""


def _readers(
    root: Path, names: Sequence[Name], readers: Readers, jobs: int
) -> Iterator[Reader | None]:
    """The one that knows each file by its content."""
    is_shared = jobs > 1 and len(names) >= LEAST_FOR_PROCESSES
    root = root.absolute() if is_shared else root  # Another process may work in another folder.
    batches = [
        partial(_recognised, root, names[first : first + BATCH], readers)
        for first in range(0, len(names), BATCH)
    ]
    if is_shared:
        outcomes = in_processes(batches, jobs, TASK)
    else:
        outcomes = (batch(1) for batch in tracked(batches, TASK))
    for places, failures in outcomes:
        readers.failures = failures | readers.failures
        yield from (None if place is None else readers.all[place] for place in places)


def _recognised(
    root: Path, names: Sequence[Name], readers: Readers, _: int
) -> tuple[list[int | None], dict[str, str]]:
    """Places among the readers, of which another process has only copies; and their failures."""
    places, place_of = list[int | None](), {id(reader): i for i, reader in enumerate(readers.all)}
    for folder, file_name in names:
        path = root.joinpath(*folder, file_name)
        try:
            head = File.open(path, head_only=True)
        except OSError, DataError:
            places.append(None)  # If it belongs to an utterance, reading it will give the cause.
            continue
        with concerning(path):
            places.append(place_of.get(id(readers.recognise(head))))
    return places, readers.failures


def _walk(root: Path, ignore: Sequence[str], ignored: list[str]) -> Iterator[Name]:
    """`ignored` gains each path that a pattern of `ignore` matches."""
    patterns = [
        folded(pattern).replace("\\", "/").removeprefix("./").strip("/") for pattern in ignore
    ]

    def drop_ignored(directory: tuple[str, ...], names: Iterable[str]) -> Iterator[str]:
        for name in names:
            path = "/".join([*directory, name]) if patterns else name
            if any(PurePosixPath(folded(path)).full_match(f"**/{p}") for p in patterns):
                ignored.append(path)
            else:
                yield name

    def refuse(error: OSError) -> None:
        with concerning(error.filename):
            raise error

    seen: set[Path] = set()
    count = 0
    for place, folders, file_names in os.walk(root, onerror=refuse, followlinks=True):
        if (real := Path(place).resolve()) in seen or OUTPUT_MARK in file_names:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(f for f in folders if f[0] != "." and f not in SKIPPED_FOLDERS)
        count += len(file_names)
        if count > MOST_FILES:
            raise DataError(f"{root}: over the limit of {MOST_FILES:,} files; name a subfolder")
        folder = Path(place).relative_to(root).parts
        folders[:] = drop_ignored(folder, folders)
        for name in drop_ignored(folder, sorted(file_names)):
            if name[0] != "." and not name.casefold().endswith(BACKUP_SUFFIXES):
                yield folder, name

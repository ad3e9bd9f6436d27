"""Choosing the reader for a file, and reading it."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import cast

from artmi_engine.corpus.settings import Settings, SettingsFiles
from artmi_engine.data.file import MOST_BYTES, MOST_TEXT_BYTES, Contents, File
from artmi_engine.data.signal import Signal
from artmi_engine.data.tier import Tier
from artmi_engine.errors import ArtmiError, DataError, PluginError, concerning, first_few
from artmi_engine.methods.options import configure
from artmi_engine.methods.protocols import Reader, Spec, failure, running
from artmi_engine.methods.registry import Engine

# A smaller file is not why memory ran out.
LEAST_TO_BLAME = 100 << 20


class Readers:
    """All installed readers, of which those that the user named displace others of their role."""

    def __init__(self, engine: Engine, named: Sequence[Spec | Reader] = ()) -> None:
        self.named = [engine.create(Reader, spec) for spec in named]
        self.failures: dict[str, str] = {}
        self.all = list(self.named)
        for entry in engine.methods(Reader):
            needs_options = any(f.is_required() for f in entry.method.model_fields.values())
            if not needs_options and all(type(r) is not entry.method for r in self.named):
                try:
                    self.all.append(cast(Reader, entry.method()))
                except Exception as error:
                    name = entry.method.name
                    self.failures[name] = f"the reader {name!r} was skipped ({error!r})"

    def is_wanted(self, reader: Reader) -> bool:
        return reader in self.named or all(other.role != reader.role for other in self.named)

    def recognise(self, head: File) -> Reader | None:
        """The reader that knows the file by its content."""
        matches = [reader for reader in self.all if self._recognises(reader, head)]
        if self.named and not any(map(self.is_wanted, matches)):
            # A named reader of plain text takes its format under any extension.
            as_text = File(head.path.with_suffix(".txt"), head.data)
            plain = [r for r in self.named if not r.suffixes and self._recognises(r, as_text)]
            matches = plain or matches
        if len(matches) > 1:
            matches = [reader for reader in matches if reader in self.named] or matches
        if len(matches) > 1:
            names = " and ".join(reader.name for reader in matches)
            raise DataError(f"the readers {names} both recognise it; choose one with --reader")
        return matches[0] if matches else None

    def suspect(self, path: Path) -> Reader | None:
        """The reader that the file's name points to, and that can say what is wrong with it."""
        name = path.name.casefold()
        return next((reader for reader in self.all if name.endswith(reader.suffixes)), None)

    def _recognises(self, reader: Reader, head: File) -> bool:
        # Every reader sees every file, so a faulty one must not stop other formats.
        try:
            return bool(reader.recognises(head))
        except ArtmiError:
            raise
        except Exception as error:
            self.failures.setdefault(reader.name, f"{failure(reader, error)} on {head.path.name}")
            return False


def with_settings(reader: Reader, settings: Settings) -> Reader:
    """A track reader with those options from artmi.toml that it takes and lacks."""
    offered = type(reader).model_fields.keys() - reader.model_fields_set
    given = {key: getattr(settings, key) for key in {"rate", "columns", "fields"} & offered}
    given = {key: value for key, value in given.items() if value and reader.role == "track"}
    return (
        configure(type(reader), reader.model_dump(exclude_unset=True) | given) if given else reader
    )


def read_with(reader: Reader, path: Path) -> tuple[File, Contents]:
    with concerning(path):
        file = File.open(path)
        try:
            return file, contents_of(file, reader)
        except MemoryError:
            if (size := path.stat().st_size) < LEAST_TO_BLAME:
                raise
            raise DataError(
                f"its {size >> 20:,} MiB do not fit in memory, though the limit is "
                f"{MOST_BYTES >> 30} GiB a file and {MOST_TEXT_BYTES >> 30} GiB of text; split it"
            ) from None


def contents_of(file: File, reader: Reader) -> Contents:
    if not file.start(1):
        raise DataError("the file is empty; restore it, or move it out of the corpus")
    with running(reader):
        contents = reader.read(file)
    if not isinstance(contents, Contents):
        raise PluginError(f"the reader {reader.name!r} did not return Contents")
    signals = all(isinstance(s, Signal | None) for s in (contents.track, contents.audio))
    tiers = isinstance(contents.tiers, Sequence) and all(
        isinstance(t, Tier) for t in contents.tiers
    )
    if not (signals and tiers):
        raise PluginError(f"the reader {reader.name!r} must give Signals and a list of Tiers")
    return contents


def choose_reader(path: Path, reader: Spec | Reader | None, engine: Engine) -> Reader:
    settings = SettingsFiles(path.parent).of(())
    if reader is not None:
        return with_settings(engine.create(Reader, reader), settings)
    named = [settings.reader] if isinstance(settings.reader, str) else settings.reader
    return with_settings(_recognised(path, Readers(engine, named)), settings)


def _recognised(path: Path, readers: Readers) -> Reader:
    with concerning(path):
        head = File.open(path, head_only=True)
        if chosen := readers.recognise(head) or readers.suspect(path):
            return chosen
        if not head.data:
            raise DataError("the file is empty; restore it")
        names = first_few((reader.name for reader in readers.all), 20)
        raise DataError(f"its format is none of {names}; name one with --reader, or add a plugin")


def read_file(
    path: str | PathLike[str], *, reader: Spec | Reader | None = None, engine: Engine | None = None
) -> Contents:
    """Read one track, sound or label file. Without `reader`, its format is recognised.

    The `Contents` hold a `track` or `audio`, each a `Signal`, or `tiers` with times in seconds.

    >>> folder = artmi.write_synthetic_corpus("lab", speakers=1, utterances=3)
    >>> artmi.read_file(folder / "synthetic_a" / "sentence0001.ssff").track.rate
    200.0
    """
    path = Path(path)
    contents = read_with(choose_reader(path, reader, engine or Engine()), path)[1]
    with concerning(path):  # The file may be gone before a long sound is used.
        return replace(contents, audio=contents.audio and replace(contents.audio))

"""From a folder to a corpus."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Any

from artmi_engine.corpus.assembly import StoredUtterance, track_of_sensors
from artmi_engine.corpus.discovery import (
    SYNTHETIC_MARK,
    Discovery,
    Found,
    LabelEntry,
    discover,
)
from artmi_engine.corpus.formats import Readers, read_with, with_settings
from artmi_engine.corpus.metadata import join_metadata
from artmi_engine.corpus.pairing import Bundle, Refuse, pair_files
from artmi_engine.corpus.pooled_speakers import find_pooled_speakers
from artmi_engine.corpus.settings import SettingsFiles
from artmi_engine.corpus.speakers import name_speakers, place_of
from artmi_engine.corpus.toml import as_toml
from artmi_engine.corpus.unused_files import (
    classify_unknown_files,
    describe_skipped,
    separate_egg_directories,
)
from artmi_engine.data.file import Contents, File
from artmi_engine.data.sensors import Sensor, find_sensors
from artmi_engine.data.utterance import Corpus
from artmi_engine.errors import DataError, NeedsSettings, UsageError, counted, first_few
from artmi_engine.methods.options import FINDING, Options, option
from artmi_engine.methods.protocols import Method, Reader, Spec, Use
from artmi_engine.methods.registry import Engine

MOST_STRAYS = 20


def as_list[M: Method](given: Spec | M | Sequence[Spec | M] | None) -> list[Spec | M]:
    """Arguments that may be repeated take one value, several or none."""
    if given is None:
        return []
    return list(given) if isinstance(given, list | tuple) else [given]  # type: ignore[list-item]


class Search(Options):
    """The arguments of `load_corpus` that every command has."""

    reader: list[Reader] = option([], "Use only this reader for its kind of file.", panel=FINDING)
    speaker_pattern: str | None = option(
        None, "Its group is the speaker in a track's path.", metavar="REGEX", panel=FINDING
    )
    one_speaker: bool = option(False, "All folders are one speaker.", panel=FINDING)


def load_corpus(
    folder: str | PathLike[str] = ".",
    *,
    reader: Spec | Reader | Sequence[Spec | Reader] | None = None,
    speaker_pattern: str | None = None,
    one_speaker: bool = False,
    skip_bad: bool = False,
    jobs: int = 1,
    engine: Engine | None = None,
) -> Corpus:
    """Find and pair the recordings below a folder. They are read when they are used.

    `reader` names the only readers of their role (tracks, audio or labels); other formats are
    recognised. `speaker_pattern` is a regular expression whose first group is the speaker, in a
    track's name or else its path. `one_speaker` pools all folders. With `skip_bad`, a broken
    list of many utterances' labels, or a file that fits two utterances, is only recorded,
    and several people in one directory are kept apart by their names instead of refused.
    `jobs` is the number of cores that may look at thousands of files.

    >>> folder = artmi.write_synthetic_corpus("lab", speakers=1, utterances=3)
    >>> corpus = artmi.load_corpus(folder)
    >>> len(corpus), corpus[0].ema.rate
    (3, 200.0)
    """
    root, engine = Path(folder), engine or Engine()
    if one_speaker and speaker_pattern is not None:
        raise UsageError("give --speaker-pattern or --one-speaker, not both")
    if not root.is_dir():
        fault = "this is a file" if root.exists() else "there is no such folder"
        raise DataError(f"{root}: {fault}; name the folder that holds the recordings")
    settings = SettingsFiles(root)
    whole = settings.of(())
    if speaker_pattern is None and not one_speaker:
        speaker_pattern = whole.speaker_pattern
    readers = Readers(engine, as_list(reader) or as_list(whole.reader))
    discovery = discover(root, readers, jobs, whole.ignore)
    _require_named_readers(root, readers, discovery)
    unread: list[str] = []
    refused: dict[str, str] = {}

    def refuse(found: Found, error: DataError) -> None:
        if not skip_bad:
            raise error
        refused.setdefault(found.relative, str(error).removeprefix(f"{found.path}: "))

    discovered, egg_files = separate_egg_directories(discovery.files)
    files = [part for found in discovered for part in _prepared(found, settings, refuse)]
    bundles = [_without_doubtful(b, unread) for b in pair_files(files, _sensors_in, refuse)]
    recorded = _recordings(bundles)
    if not recorded:
        kinds = Counter(Path(name).suffix or Path(name).name for name in discovery.unknown)
        seen = f" (it holds {first_few(kinds)})" if kinds else ""
        raise DataError(
            f"{root}: no corpus here: no track or audio in a known format{seen}; "
            "name the folder that holds the recordings, or try `artmi demo`"
        )
    notices: list[str]
    if one_speaker:
        speakers, notices = [root.resolve().name or "speaker"] * len(recorded), []
    else:
        speakers, notices = name_speakers(root, recorded, speaker_pattern)

    required_settings: dict[str, str] = {}
    is_inferred = speaker_pattern is None and not one_speaker
    if is_inferred and (pooled := find_pooled_speakers(_make_entries(recorded, speakers))):
        if not (skip_bad and pooled.pattern):
            raise DataError(f"{root}: {pooled.problem}")
        speakers, notices = name_speakers(root, recorded, pooled.pattern)[0], [pooled.notice]
        required_settings[pooled.problem] = pooled.starter

    prompts, unknown = classify_unknown_files(discovery.unknown, recorded)
    unread += unknown
    displaced = [path for paths in discovery.displaced.values() for path in paths]
    notices += [
        *describe_skipped(prompts, "text file", "taken for prompts"),
        *describe_skipped([*discovery.egg, *egg_files], "file", "taken for EGG"),
        *describe_skipped(displaced, "file", "since another reader is named"),
        *describe_skipped(discovery.ignored, "path", "which artmi.toml lists under `ignore`"),
    ]
    paired = set(recorded)
    unpaired = [
        found.relative + (f" ({found.name})" if found.entry else "")
        for bundle in bundles
        if bundle not in paired
        for found in bundle.files
    ]
    faults = {"in no known format": unread, "of no recording": unpaired}
    for fault, names in faults.items():
        if names:
            notices.append(
                f"not read: {counted(len(names), 'file')} {fault}: {first_few(names, 3)}"
            )
    if refused:
        causes = first_few((f"{name}: {cause}" for name, cause in refused.items()), 1)
        notices.append(f"not read: {counted(len(refused), 'bad file')}: {causes}")
    used = {found.reader.name: found.reader for bundle in recorded for found in bundle.files}
    stored = _make_entries(recorded, speakers)
    entries: list[Any] = list(Corpus(stored).entries)  # Named apart, as the tables may name them.
    metadata = join_metadata(root, entries, speaker_pattern)
    entries = [
        replace(e, metadata=record) for e, record in zip(entries, metadata.records, strict=True)
    ]
    notices += metadata.notices
    notices += [f"not read: {name} is {cause}" for name, cause in metadata.unread_files.items()]
    return Corpus(
        entries,
        root=root,
        defaults={
            "tier": whole.tier,
            "axes": whole.axes,
            "pause": whole.pauses or None,
            "recording_order": whole.recording_order,
        },
        notices=[*readers.failures.values(), *settings.notices, *notices],
        provenance={
            "folder": str(root),
            "synthetic": any(
                root.joinpath(*folder, SYNTHETIC_MARK).exists()
                for folder in {b.folder for b in recorded}
            ),
            "readers": [engine.describe(Use.of(used[name])) for name in sorted(used)],
            "loaded_as": as_toml(
                {
                    "corpus": root.absolute(),
                    "reader": reader,
                    "speaker_pattern": speaker_pattern,
                    "one_speaker": one_speaker or None,
                }
            ),
            "settings": settings.found,
            "metadata": metadata.digests,
            "refused_files": refused,
            **({"required_settings": required_settings} if required_settings else {}),
            "unread_files": {name: fault for fault, names in faults.items() for name in names}
            | metadata.unread_files,
        },
    )


def _make_entries(bundles: Sequence[Bundle], speakers: Sequence[str]) -> list[StoredUtterance]:
    return [
        StoredUtterance(bundle.files[0].name, speaker, "/".join(place_of(bundle)), bundle.files)
        for bundle, speaker in zip(bundles, speakers, strict=True)
    ]


def _prepared(found: Found, settings: SettingsFiles, refuse: Refuse) -> list[Found]:
    """The file with its folder's settings; or its entries, if it labels many utterances."""
    own = settings.of(found.folder)
    if own is not found.settings:
        found = replace(found, reader=with_settings(found.reader, own), settings=own)
    if not found.reader.many_utterances:
        return [found]
    try:
        file, contents = read_with(found.reader, found.path)
    except DataError as error:
        refuse(found, error)
        return []
    entries = []
    for path, tier in zip(map(PurePosixPath, contents.entries), contents.tiers, strict=True):
        folders = tuple(part for part in path.parent.parts if part not in ("*", "/", ".."))
        held = Contents(tiers=[tier], notes=contents.notes)
        entries.append(replace(found, entry=LabelEntry(path.stem, folders, held, file.digest)))
    return entries


def _sensors_in(found: Found) -> list[Sensor] | None:
    try:
        track = track_of_sensors(found, read_with(found.reader, found.path)[1])
    except NeedsSettings:
        return None
    except DataError:
        # A broken file must stay in the corpus, where reading it will report the cause.
        return [Sensor("", {}, None, is_reference=False)]
    return list(find_sensors(tuple(track.channels)).values()) if track else []


def _recordings(bundles: Sequence[Bundle]) -> list[Bundle]:
    """Labels alone are no recording, and nor is a stray file such as a palate trace or a list."""
    paired = [bundle for bundle in bundles if bundle.files[1:]]
    usual = {found.extension for bundle in paired for found in bundle.files}
    known = any(f.recognised and f.reader.role != "labels" for b in bundles for f in b.files)
    # Looking into every file would read a corpus without labels twice.
    few_alone = len(bundles) <= 2 * len(paired) + MOST_STRAYS

    def is_recording(found: Found, bundle: Bundle) -> bool:
        if found.reader.role == "labels":
            return False
        if known and not any(f.recognised for f in bundle.files):
            return found.like_others and not _is_text(found.path)
        if found.reader.role != "track" or not usual:
            return True
        if found.extension not in usual:
            return any(sensor.name for sensor in _sensors_in(found) or ())
        return bool(bundle.files[1:]) or not few_alone or bool(_sensors_in(found))

    return [b for b in bundles if any(is_recording(found, b) for found in b.files)]


def _is_text(path: Path) -> bool:
    try:
        text = File.open(path, head_only=True).text
    except OSError, DataError:
        return False
    return bool(text) and "".join(text.split()).isprintable()


def _require_named_readers(root: Path, readers: Readers, discovery: Discovery) -> None:
    for reader in readers.named:
        if all(found.reader is not reader for found in discovery.files):
            others = first_few(
                f"{len(paths):,} for {name}" for name, paths in discovery.displaced.items()
            )
            raise DataError(
                f"{root}: no file here is for the reader {reader.name!r}"
                f"{f' (there are {others})' if others else ''}; check the folder, or drop --reader"
            )


def _without_doubtful(bundle: Bundle, unread: list[str]) -> Bundle:
    """Drop a file that only its name speaks for, such as a transcript beside real labels."""
    roles = {f.reader.role for f in bundle.files if f.recognised or f.like_others}
    doubtful = [
        f for f in bundle.files if not (f.recognised or f.like_others) and f.reader.role in roles
    ]
    unread += [found.relative for found in doubtful]
    kept = [found for found in bundle.files if found not in doubtful]
    order = ("track", "audio", "labels")
    return Bundle(bundle.folder, sorted(kept, key=lambda found: order.index(found.reader.role)))

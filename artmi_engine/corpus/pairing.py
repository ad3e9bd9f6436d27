"""Which files make one utterance.

Files pair by name, but speakers often reuse names. So folders are paired first: each joins the
most similar folder that has some of its names and still lacks what it offers.
"""

import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field

from artmi_engine.corpus.discovery import Found, folded
from artmi_engine.data.sensors import Sensor, articulator_named
from artmi_engine.errors import DataError

Folder = tuple[str, ...]
Refuse = Callable[[Found, DataError], None]
SensorLookup = Callable[[Found], Collection[Sensor] | None]
"""Returns None for a table whose columns have no names yet."""


@dataclass(eq=False)
class Bundle:
    """The files of one utterance. `folder` holds its track, or else its audio."""

    folder: Folder
    files: list[Found] = field(default_factory=list)


def pair_files(files: Iterable[Found], sensors_in: SensorLookup, refuse: Refuse) -> list[Bundle]:
    """`sensors_in` reads a track, so it is asked only where names leave the matter open.

    A file that fits two utterances goes to `refuse`, and to neither.
    """
    stored: dict[Folder, list[Found]] = defaultdict(list)
    for found in files:
        stored[found.place].append(found)
    by_folder: dict[Folder, list[Found]] = defaultdict(list)
    for folder, members in stored.items():
        by_folder[folder[:-1] if _is_sensor_directory(members, sensors_in) else folder] += members
    folders_with: dict[str, set[Folder]] = defaultdict(set)
    for folder, members in by_folder.items():
        for found in members:
            folders_with[found.key].add(folder)

    def rank(folder: Folder) -> int:
        """0 for a folder of sensor tracks, 1 for one of audio, 2 for the rest."""
        members = by_folder[folder]
        tracks = {f.extension: f for f in members if f.reader.role == "track"}.values()
        alone = all(len(folders_with[found.key]) == 1 for found in members)
        if tracks and (alone or _is_bundle(folder) or any(map(sensors_in, tracks))):
            return 0
        return 1 if any(found.reader.role == "audio" for found in members) else 2

    ranks = {folder: rank(folder) for folder in by_folder}
    # Unnamed columns are a recording's track, unless it has another.
    track_keys = {f.key for folder in by_folder if not ranks[folder] for f in by_folder[folder]}
    for folder, members in by_folder.items():
        is_candidate = ranks[folder] and track_keys.isdisjoint(f.key for f in members)
        if is_candidate and members[0].reader.role == "track" and sensors_in(members[0]) is None:
            ranks[folder] = 0
    pairing = _Pairing(by_folder, refuse)
    for level in range(3):
        pairing.place([folder for folder in by_folder if ranks[folder] == level], join=level > 0)
    return sorted(pairing.bundles(), key=lambda bundle: (bundle.folder, bundle.files[0].key))


class _Pairing:
    def __init__(self, by_folder: dict[Folder, list[Found]], refuse: Refuse) -> None:
        self.by_folder, self.refuse = by_folder, refuse
        self.by_key: dict[str, dict[Folder, Bundle]] = defaultdict(dict)
        # How similar the closest folder is that gives a home some kind of file.
        self.supplied: dict[tuple[Folder, str], tuple[float, ...]] = {}

    def bundles(self) -> list[Bundle]:
        return [bundle for homes in self.by_key.values() for bundle in homes.values()]

    def place(self, folders: Sequence[Folder], *, join: bool) -> None:
        nearest = {f: self._nearest(f) if join else ((), []) for f in folders}
        for folder in sorted(folders, key=lambda folder: nearest[folder][0], reverse=True):
            similarity, homes = nearest[folder]
            kinds = {_kind(found) for found in self.by_folder[folder]} - {"track"}
            homes = [
                home
                for home in homes
                if all(self.supplied.get((home, kind), similarity) <= similarity for kind in kinds)
            ]
            for kind in kinds:
                self.supplied[folder, kind] = (float("inf"),)
                for home in homes:
                    self.supplied.setdefault((home, kind), similarity)
            for found in self.by_folder[folder]:
                try:
                    self._bundle_for(found, folder, homes).files.append(found)
                except DataError as error:
                    self.refuse(found, error)

    def _nearest(self, folder: Folder) -> tuple[tuple[float, ...], list[Folder]]:
        if _is_bundle(folder):
            return (), []
        homes = {home for found in self.by_folder[folder] for home in self.by_key[found.key]}
        scores = {home: _similarity(folder, home) for home in sorted(homes)}
        best = max(scores.values(), default=())
        return best, [home for home, score in scores.items() if score == best]

    def _bundle_for(self, found: Found, folder: Folder, homes: list[Folder]) -> Bundle:
        bundles = self.by_key[found.key]
        matches = [bundles[home] for home in homes if home in bundles]
        if len(matches) > 1:
            rivals = " and ".join(bundle.files[0].relative for bundle in matches[:2])
            raise DataError(
                f"{found.path}: it could belong to both {rivals}; move it beside its recording, "
                "or move one of those out of the corpus"
            )
        return matches[0] if matches else bundles.setdefault(folder, Bundle(folder))


def shared_start(folders: Sequence[Folder]) -> int:
    """How many parts all these folders have in common, from the top."""
    alike = (len(set(parts)) == 1 for parts in zip(*folders, strict=False))
    return len(list(itertools.takewhile(bool, alike)))


def _is_sensor_directory(members: Sequence[Found], sensors_in: SensorLookup) -> bool:
    """`tt/` may hold one sensor's tracks, but `jw/` may as well be a speaker's initials."""
    folder = members[0].folder
    return (
        bool(folder and articulator_named(folder[-1]))
        and all(found.reader.role == "track" for found in members)
        and len(sensors_in(members[0]) or ()) == 1
    )


def _is_bundle(folder: Folder) -> bool:
    return bool(folder) and folder[-1].endswith("_bndl")


def _kind(found: Found) -> str:
    if found.entry:
        return found.file_name.casefold()
    return found.extension.casefold() if found.reader.role == "labels" else found.reader.role


def _similarity(one: Folder, other: Folder) -> tuple[float, ...]:
    """Words shared by two paths; then the folders shared at their start, and at their end."""
    words = [set(re.split(r"[_. /-]+", folded("/".join(path)))) - {""} for path in (one, other)]
    return (
        len(words[0] & words[1]),
        shared_start([one, other]),
        shared_start([one[::-1], other[::-1]]),
    )

"""Reading an utterance's files, and joining what they hold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from artmi_engine.corpus.adjusting import adjusted_tier, adjusted_track, names_in, shift_audio
from artmi_engine.corpus.discovery import Found, utterance_name
from artmi_engine.corpus.formats import read_with
from artmi_engine.corpus.tracker_quality import TrackerReport
from artmi_engine.data.file import Contents
from artmi_engine.data.sensors import (
    find_sensors,
    is_sensor_name,
    name_key,
    named_as_file,
    with_sensor_name,
)
from artmi_engine.data.signal import Signal
from artmi_engine.data.tier import Tier
from artmi_engine.data.timing import join_signals
from artmi_engine.data.utterance import Utterance
from artmi_engine.errors import DataError, NeedsSettings, concerning, first_few

# Audio whose header overstates its length is truncated if it ends this long before the rest.
TRUNCATION_SECONDS = 0.1

Parts = Sequence[tuple[Found, Contents]]


@dataclass(frozen=True, eq=False)
class StoredUtterance:
    """An utterance on disk: cheap to hold, and to send to a worker."""

    name: str
    speaker: str
    session: str
    files: Sequence[Found]
    metadata: Mapping[str, str] = field(default_factory=dict)

    parsed: dict[Found, tuple[str, Contents]] | None = None
    """If set, it keeps the digest and contents of all but sound files for a further reading."""

    def read(self, *, audio: bool = True) -> Utterance:
        parts, sources, unclear = [], {}, {}
        for found in self.files:
            if found.entry:
                parts.append((found, found.entry.contents))
                sources[found.relative] = found.entry.digest
            elif audio or found.reader.role != "audio":
                try:
                    sources[found.relative], contents = self._parse(found)
                except NeedsSettings as error:
                    unclear[found.relative] = error
                    continue
                parts.append((found, contents))
        notes = [(found.relative, note) for found, contents in parts for note in contents.notes]
        report = TrackerReport()
        ema = _join_tracks(parts, notes, report)
        notes += report.notes
        # Beside a real track, a bare table of numbers is some script's output.
        if unclear and ema is None:
            raise next(iter(unclear.values()))
        notes += [(path, "not used: nothing says what its columns are") for path in unclear]
        tiers = [
            adjusted_tier(tier, _tier_name(tier, found), found.settings)
            for found, contents in parts
            for tier in contents.tiers
        ]
        sound = _only_audio(parts, ema, tiers, notes)
        made = Utterance(self.name, self.speaker, ema, sound, tiers, self.session, sources, notes)
        return replace(made, counts=report.counts, metadata=self.metadata)

    def _parse(self, found: Found) -> tuple[str, Contents]:
        if self.parsed and found in self.parsed:
            return self.parsed[found]
        file, contents = read_with(found.reader, found.path)
        if self.parsed is not None and not contents.audio:
            self.parsed[found] = file.digest, contents
        return file.digest, contents


def track_of_sensors(
    found: Found, contents: Contents, report: TrackerReport | None = None
) -> Signal | None:
    """The file's track if it holds sensor positions: formants and palate traces do not."""
    if (track := contents.track) is None:
        return None
    if named := next(filter(is_sensor_name, [found.extension, *found.folder[-1:]]), None):
        track = replace(track, channels=with_sensor_name(track.channels, named))
    with concerning(found.path):
        adjust = partial(adjusted_track, settings=found.settings)
        track = (report or TrackerReport()).apply(found.relative, track, found.settings, adjust)
    return track if find_sensors(tuple(track.channels)) else None


def _join_tracks(
    parts: Parts, notes: list[tuple[str, str]], report: TrackerReport
) -> Signal | None:
    tracks = []
    owners: dict[str, Found] = {}
    own = [track_of_sensors(found, contents, report) for found, contents in parts]
    keys = {key for track in own if track for key in find_sensors(tuple(track.channels))}
    chosen = {name_key(new) for found, _ in parts for new in found.settings.sensors.values()}
    for (found, contents), track in zip(parts, own, strict=True):
        if track is not None:
            if find_sensors(tuple(track.channels)).keys().isdisjoint(chosen):
                track = replace(
                    track, channels=named_as_file(track.channels, found.extension, keys)
                )
            tracks.append(track)
            for key, sensor in find_sensors(tuple(track.channels)).items():
                if (owner := owners.setdefault(key, found)) is not found:
                    raise DataError(
                        f"{found.path}: it holds the sensor {sensor.name}, and so does "
                        f"{owner.relative}; move one out of the corpus, or choose with --reader"
                    )
        elif contents.track is not None:
            channels = first_few(contents.track.channels, 2)
            notes.append((found.relative, f"not used: no sensor position among {channels}"))
    if held := [(found, contents.track) for found, contents in parts if contents.track]:
        names = {name for _, track in held for name in names_in(track)}
        for key in held[0][0].settings.sensors:
            if name_key(key) not in names:
                notes.append((held[0][0].relative, f"it has no {key}, which artmi.toml names"))
    if not tracks:
        return None
    with concerning(parts[0][0].path):
        return join_signals(tracks)


def _tier_name(tier: Tier, found: Found) -> str:
    if found.entry:
        return utterance_name(found.file_name)
    return found.extension if tier.name is None else tier.name


def _only_audio(
    parts: Parts, ema: Signal | None, tiers: Sequence[Tier], notes: list[tuple[str, str]]
) -> Signal | None:
    sounds = [(found, contents, contents.audio) for found, contents in parts if contents.audio]
    # A sound file of its own goes before the copy that a track file may hold.
    sounds = [sound for sound in sounds if sound[0].reader.role == "audio"] or sounds
    if not sounds:
        return None
    found, contents, audio = sounds[0]
    if len(sounds) > 1:
        raise DataError(
            f"{found.path}: {sounds[1][0].relative} is audio for the same utterance; "
            "move one out of the corpus, or list it under `ignore` in artmi.toml"
        )
    if contents.cut_short:
        ends = [ema.end] if ema else [tier.ends.max() for tier in tiers if tier]
        if (end := max(ends, default=0)) > audio.end + TRUNCATION_SECONDS:
            raise DataError(
                f"{found.path}: the file is truncated: it ends at {audio.end:.2f} s, and the "
                f"utterance at {end:.2f} s; copy it again"
            )
    for labels, held in parts:
        if held.audio_rate not in (None, audio.rate):
            remark = f"timed at {held.audio_rate:g} Hz, but the audio has {audio.rate:g} Hz"
            notes.append((labels.relative, remark))
    return shift_audio(audio, found.settings)

"""Applying `artmi.toml` to what a file holds."""

import copy
from dataclasses import replace
from functools import partial

from artmi_engine.arrays import Floats
from artmi_engine.corpus.settings import Settings
from artmi_engine.data.phonology.spelling import ByLabel
from artmi_engine.data.sensors import find_sensors, name_key
from artmi_engine.data.signal import Signal
from artmi_engine.data.tier import Tier
from artmi_engine.data.units import in_millimetres
from artmi_engine.errors import DataError

UNUSED, REFERENCE = "-", "reference"
# A `rate` that differs from a file's own by more than this fraction is meant for other files.
MAX_RATE_CORRECTION = 0.02


def names_in(track: Signal) -> set[str]:
    """Everything that a key of `[sensors]` could mean in this track."""
    return {*map(name_key, track.channels), *find_sensors(tuple(track.channels))}


def adjusted_track(track: Signal, settings: Settings) -> Signal:
    if settings.sensors:
        track = _renamed(
            track, {name_key(old): new.strip() for old, new in settings.sensors.items()}
        )
    track = _correct_rate(in_millimetres(track, settings.unit), settings.rate)
    return (
        replace(track, start=track.start + settings.offset_ms / 1000)
        if settings.offset_ms
        else track
    )


def shift_audio(audio: Signal, settings: Settings) -> Signal:
    """Return `audio` with `audio_offset_ms` added to its times. A long one stays on disk."""
    if not settings.audio_offset_ms:
        return audio
    start = audio.start + settings.audio_offset_ms / 1000
    decode = partial(_decode_samples, audio)
    return Signal.on_demand(decode, len(audio), audio.rate, audio.channels, start, audio.unit)


def _decode_samples(audio: Signal, first: int, stop: int) -> Floats:
    return audio.cut(first, stop).samples


def _correct_rate(track: Signal, rate: float | None) -> Signal:
    """Return `track` at `rate`, if that is a small correction of the rate that its file states."""
    if rate is None or rate == track.rate or abs(rate / track.rate - 1) > MAX_RATE_CORRECTION:
        return track
    # A nominal rate, such as 100, does not replace one that time stamps measured, such as 99.98.
    if float(rate).is_integer() and not float(round(track.rate, 3)).is_integer():
        return track
    return replace(track, rate=rate, start=track.start * track.rate / rate)


def _renamed(track: Signal, new_names: dict[str, str]) -> Signal:
    names = [new_names.get(name_key(channel), channel) for channel in track.channels]
    for key, sensor in find_sensors(tuple(track.channels)).items():
        if (new := new_names.get(key)) is not None:
            new = f"ref_{sensor.name}" if new.casefold() == REFERENCE else new
            for axis, column in sensor.columns.items():
                names[column] = UNUSED if new in (UNUSED, "") else f"{new}_{axis}"
            for column in sensor.alternative_columns:
                names[column] = UNUSED
    changed = [
        new for new, old in zip(names, track.channels, strict=True) if new not in (old, UNUSED)
    ]
    keys = list(map(name_key, names))
    if twice := next((name for name in changed if keys.count(name_key(name)) > 1), None):
        raise DataError(f"[sensors] in artmi.toml gives two channels the name {twice}; change one")
    return replace(track, channels=names)


def adjusted_tier(tier: Tier, name: str, settings: Settings) -> Tier:
    tier = copy.copy(tier)
    tier.name = name
    if settings.labels:
        renaming = ByLabel(settings.labels)
        new = {label: renaming.get(label, label) for label in set(tier.labels)}
        tier.labels = tuple(new[label] for label in tier.labels)
    return tier

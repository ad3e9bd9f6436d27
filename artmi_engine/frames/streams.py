"""Streams: named choices of a speaker's channels, such as `TT`, `TT+LL` or `ema+audio`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from artmi_engine.data.sensors import (
    Sensor,
    articulator_named,
    find_sensors,
    is_anonymous,
    name_key,
)
from artmi_engine.data.signal import Signal
from artmi_engine.errors import DataError, MissingStream, UsageError, first_few, unknown_name
from artmi_engine.frames.layout import Layout, is_recorded
from artmi_engine.methods.protocols import Modality

# Compared streams share their frames, so one that is mostly missing would starve the others.
MOST_MISSING = 0.5
ANATOMICAL = re.compile(r"(.+)_(front|height)", re.IGNORECASE)


@dataclass(frozen=True)
class Source:
    """What a representation sees at a time: one sensor, one other channel, or the audio."""

    name: str
    modality: Modality = "ema"
    axes: str = ""
    """A sensor's axes; empty for a channel that is named outright."""

    def channels(self) -> list[str]:
        return [f"{self.name}_{axis}" for axis in self.axes] or [self.name]

    def columns(self, track: Signal) -> list[int] | None:
        """Its part of an utterance's track, if the track has all of it."""
        if not self.axes:
            return [track.channels.index(self.name)] if self.name in track.channels else None
        sensor = find_sensors(tuple(track.channels)).get(name_key(self.name))
        if sensor is None or not sensor.columns.keys() >= set(self.axes):
            return None
        # A reference may well lie at the origin.
        if not (sensor.is_reference or is_recorded(track, list(sensor.columns.values()))):
            return None
        return [sensor.columns[axis] for axis in self.axes]

    def signal(self, track: Signal) -> Signal | None:
        return track.pick(columns) if (columns := self.columns(track)) else None


AUDIO = Source("audio", "audio")


@dataclass(frozen=True)
class Stream:
    name: str
    sources: tuple[Source, ...]
    description: str = ""

    is_control: bool = False
    """True for a reference sensor that nobody asked for, as a row that should show little."""

    @property
    def modalities(self) -> list[Modality]:
        return list(dict.fromkeys(source.modality for source in self.sources))


def sensor_track(track: Signal, name: str, axes: str | None = None) -> Signal | None:
    """One sensor's position, by any name that `--stream` takes. None if it was not recorded.

    It is (samples, axes), in the track's unit; `axes`, such as "xz", picks some.

    >>> track = artmi.Signal(np.eye(3), 100, ["tt_x", "tt_y", "ul_x"])
    >>> artmi.sensor_track(track, "TT").channels
    ('tt_x', 'tt_y')
    """
    sensors = find_sensors(tuple(track.channels))
    if (key := _sensor_named(name, sensors)) is None:
        if articulator_named(name):
            return None
        raise unknown_name("sensor", name, (sensor.name for sensor in sensors.values()))
    return Source(key, axes=(axes or "".join(sensors[key].columns)).casefold()).signal(track)


def sensor_columns(track: Signal | None, *, references: bool = False) -> dict[str, dict[str, int]]:
    """For each recorded sensor, or each reference, the column of each axis.

    >>> track = artmi.Signal(np.eye(3), 100, ["tt_x", "tt_y", "ul_x"])
    >>> artmi.sensor_columns(track)["tt"]
    {'x': 0, 'y': 1}
    """
    sensors = find_sensors(tuple(track.channels)).values() if track else ()
    return {
        sensor.name: sensor.columns
        for sensor in sensors
        if sensor.is_reference
        or (track and not references and is_recorded(track, list(sensor.columns.values())))
    }


def _sensor_named(name: str, sensors: dict[str, Sensor]) -> str | None:
    if name_key(name) in sensors:
        return name_key(name)
    articulator = articulator_named(name)
    matches = [key for key, s in sensors.items() if articulator and s.articulator == articulator]
    if len(matches) > 1:
        choices = first_few(sensors[match].name for match in matches)
        raise UsageError(f"{name!r} could be any of the sensors {choices}; name one of them")
    return matches[0] if matches else None


class Streams:
    """The streams that one speaker's recordings offer."""

    def __init__(self, layout: Layout, audio_share: float, derived: Mapping[str, float]) -> None:
        """`derived` gives each channel that a preprocessor added, and the share that has any."""
        self.layout, self.audio_share, self._derived_share = layout, audio_share, derived
        self._derived = [Stream(name, (Source(name),), "derived") for name in derived]
        self.notices: list[str] = []
        self.articulators: list[str] = []
        self._anonymous: list[str] = []
        for key, sensor in layout.sensors.items():
            if sensor.is_reference:
                continue
            if is_anonymous(sensor.name):
                self._anonymous += [sensor.name] * (layout.missing_share[key] < 1)
            elif (share := layout.missing_share[key]) > MOST_MISSING:
                self.notices.append(
                    f"sensor {sensor.name} is left out: {share:.0%} of it is missing"
                )
            elif self._source(key).axes:
                self.articulators.append(key)
            else:
                self.notices.append(f"sensor {sensor.name} is left out: it lacks the axes used")
        if 0 < audio_share < 1 - MOST_MISSING:
            self.notices.append(f"audio is left out: only {audio_share:.0%} of utterances have any")

    def defaults(self) -> list[Stream]:
        """Each articulator, all together, each channel that a preprocessor added, and the audio."""
        self._require_names()
        streams = [self._sensor(key, self.layout.sensors[key].name) for key in self.articulators]
        if len(streams) > 1:
            streams.append(self.resolve("ema"))
        streams += self._derived
        if self.audio_share >= 1 - MOST_MISSING:
            streams.append(self.resolve("audio"))
        return streams

    def controls(self) -> list[Stream]:
        """Each reference sensor on its own."""
        return [
            Stream(sensor.name, (source,), "reference, a control", is_control=True)
            for key, sensor in self.layout.sensors.items()
            if sensor.is_reference and self.layout.missing_share[key] <= MOST_MISSING
            if (source := self._source(key)).axes
        ]

    def resolve(self, spec: str, *, if_recorded: bool = False) -> Stream:
        """With `if_recorded`, anything that most of the recordings lack is a `MissingStream`."""
        find = self._recorded if if_recorded else self._part
        parts = [find(part.strip()) for part in spec.split("+")]
        return parts[0] if len(parts) == 1 else joined(parts)

    def _recorded(self, name: str) -> Stream:
        sensor = anatomical[1] if (anatomical := ANATOMICAL.fullmatch(name)) else name
        if articulator_named(sensor) and _sensor_named(sensor, self.layout.sensors) is None:
            self._require_names()
            raise MissingStream(f"there is no sensor on the {articulator_named(sensor)}")
        trackless = not self.layout.channels and name_key(name) != "audio"
        if trackless or self._derived_share.get(name, 1) < 1 - MOST_MISSING:
            raise MissingStream(f"most recordings lack {name}")
        stream = self._part(name)
        for source in stream.sources:
            lacking = self.layout.missing_share.get(name_key(source.name), 0)
            if (1 - self.audio_share if source == AUDIO else lacking) > MOST_MISSING:
                raise MissingStream(f"most recordings lack {source.name}")
        return stream

    def _part(self, name: str) -> Stream:
        sensors = self.layout.sensors
        if (key := name_key(name)) == "audio":
            if not self.audio_share:
                raise MissingStream("there is no audio; add sound files named like the tracks")
            return Stream("audio", (AUDIO,))
        if key == "ema":
            self._require_names()
            if not self.articulators:
                raise MissingStream(
                    "no track holds an articulator's position; see `artmi info FILE`"
                )
            sources = tuple(map(self._source, self.articulators))
            return Stream("ema", sources, f"all {len(sources)} sensors" if len(sources) > 1 else "")
        if (sensor := _sensor_named(name, sensors)) is not None:
            return self._sensor(sensor, name)
        # `x_51` and `X_51` may be two channels.
        for channel in sorted(self.layout.channels, key=lambda channel: channel != name):
            if channel.casefold() == name.casefold():
                return Stream(name, (Source(channel),))
        if (match := ANATOMICAL.fullmatch(name)) and (sensor := _sensor_named(match[1], sensors)):
            if self.layout.orientation is None:
                raise MissingStream(
                    f"the sensors do not show which axis {name} means; name its channel instead"
                )
            axis = getattr(self.layout.orientation, match[2].casefold()).axis
            return Stream(name, (Source(sensors[sensor].name, axes=axis),))
        known = [*(held.name for held in sensors.values()), *self._derived_share]
        raise unknown_name("stream", name, [*known, "ema", *["audio"] * bool(self.audio_share)])

    def _require_names(self) -> None:
        if self._anonymous:
            raise DataError(
                f"nothing says what the sensors {first_few(self._anonymous, 3)} are; "
                "name them in artmi.toml, as `artmi check` shows"
            )

    def _source(self, key: str) -> Source:
        sensor = self.layout.sensors[key]
        return Source(sensor.name, axes="".join(a for a in self.layout.axes if a in sensor.columns))

    def _sensor(self, key: str, name: str) -> Stream:
        sensor = self.layout.sensors[key]
        description = "reference" if sensor.is_reference else sensor.articulator or ""
        return Stream(name, (self._source(key),), description)


def joined(parts: Sequence[Stream]) -> Stream:
    sources = dict.fromkeys(source for part in parts for source in part.sources)
    return Stream("+".join(part.name for part in parts), tuple(sources))

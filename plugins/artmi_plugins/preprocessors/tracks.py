"""What preprocessors of tracks share: stepping around gaps, and adding a channel."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from artmi_engine import (
    Floats,
    Preprocessor,
    Signal,
    UsageError,
    Utterance,
    option,
    sensor_track,
    true_runs,
)


def gapless(track: Signal) -> Iterator[tuple[slice, list[int]]]:
    """Rows and columns of each block of samples that has none missing."""
    finite = np.isfinite(track.samples)
    if finite.all():
        yield slice(0, len(track)), list(range(len(track.channels)))
        return
    alike = defaultdict(list)
    for column, present in enumerate(finite.T):
        alike[present.tobytes()].append(column)
    for columns in alike.values():
        for first, stop in true_runs(finite[:, columns[0]]).tolist():
            yield slice(first, stop), columns


class Deriving(Preprocessor):
    """Adds one channel, which then is a stream of its own."""

    axes: str | None = option(None, "Such as xz; by default all that the sensors have")

    @property
    @abstractmethod
    def channel_name(self) -> str: ...

    @property
    @abstractmethod
    def sensors(self) -> list[str]: ...

    @abstractmethod
    def derive(self, *sensors: Signal) -> Floats:
        """A value for each sample."""

    def apply(self, utterance: Utterance) -> Utterance:
        if (track := utterance.ema) is None:
            return utterance
        name, notes = self.channel_name, list(utterance.notes)
        if name.casefold() in map(str.casefold, track.channels):
            raise UsageError(f"it has a channel {name} already; set {self.name}:channel=NAME")
        found = [sensor_track(track, sensor, self.axes) for sensor in self.sensors]
        held = [signal for signal in found if signal is not None]
        if len(held) == len(found) and len({len(signal.channels) for signal in held}) == 1:
            values = self.derive(*held)
        else:
            values = np.full(len(track), np.nan)
            lacking = " or ".join(self.sensors)
            notes.append(
                (utterance.name, f"{name} is missing, for want of the position of {lacking}")
            )
        samples = np.column_stack([track.samples, values.astype(np.float32)])
        extended = replace(track, samples=samples, channels=[*track.channels, name])
        return replace(utterance, ema=extended, notes=notes)

"""Distances between sensors."""

import numpy as np

from artmi_engine import Floats, Signal, option
from artmi_plugins.preprocessors.tracks import Deriving


class Distance(Deriving):
    """Adds the distance between two sensors as a channel, in the file's unit."""

    name = "distance"
    phrase = "the addition of the distance between {first} and {second}"

    first: str = option("TT", "A sensor")
    second: str = option("JAW", "Another sensor")
    channel: str | None = option(None, "The new channel's name; by default FIRST_to_SECOND")

    @property
    def channel_name(self) -> str:
        return self.channel or f"{self.first}_to_{self.second}"

    @property
    def sensors(self) -> list[str]:
        return [self.first, self.second]

    def derive(self, *sensors: Signal) -> Floats:
        one, other = (sensor.samples.astype(np.float64) for sensor in sensors)
        return np.linalg.norm(one - other, axis=1)


class Aperture(Distance):
    """Adds lip aperture, the distance between the lips' sensors, as the channel `LA`."""

    name = "aperture"
    phrase = "the addition of lip aperture"

    first: str = option("UL", "The upper lip's sensor")
    second: str = option("LL", "The lower lip's sensor")
    channel: str | None = option("LA", "The new channel's name")

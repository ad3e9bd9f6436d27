"""Tangential speed."""

import numpy as np

from artmi_engine import Floats, Signal, option
from artmi_plugins.preprocessors.tracks import Deriving


class Speed(Deriving):
    """Adds a sensor's tangential speed as a channel, in the file's unit per second.

    It compares the mean positions in the two halves of a span, so that noise does not grow with
    the rate. Where the span reaches a gap or an end, it is missing.
    """

    name = "speed"
    phrase = "the addition of the tangential speed of {sensor}"

    sensor: str = option("TT", "The sensor")
    span_ms: float = option(20.0, "Length of the span", gt=0, le=1000)
    channel: str | None = option(None, "The new channel's name; by default SENSOR_speed")

    @property
    def channel_name(self) -> str:
        return self.channel or f"{self.sensor}_speed"

    @property
    def sensors(self) -> list[str]:
        return [self.sensor]

    def derive(self, *sensors: Signal) -> Floats:
        (sensor,), span = sensors, self.span_ms / 1000
        halves = sensor.windows(sensor.times, span, points=2)
        return np.linalg.norm(halves[..., 1] - halves[..., 0], axis=1) / (span / 2)

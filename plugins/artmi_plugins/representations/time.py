"""Position, velocity and acceleration."""

from collections.abc import Sequence
from functools import partial

from artmi_engine import Floats, Representation, Signal, option
from artmi_plugins.representations.cubic import cubic_weights

LEAST_SAMPLES = 6
ORDERS = ("position", "velocity", "acceleration")


class Time(Representation):
    """Position, velocity and acceleration of each coordinate, after Silva et al.

    They are those of a cubic fitted around the frame's centre with Hann weights, in the file's
    unit, per second and per second squared. The span, not the rate, sets their scale, since
    differences of neighbouring samples are mostly noise. The default passes up to 12 Hz (-3 dB).
    """

    name = "time"
    by_channel = True
    windowed = True
    phrase = (
        "position, velocity and acceleration from a cubic fit over {span_ms:g} ms, or at least "
        "six samples"
    )

    span_ms: float = option(120.0, "Length of the fit; never under six samples", gt=0, le=2000)

    def feature_names(self, source: str, channels: Sequence[str], count: int) -> list[str]:
        return [f"{channel}_{order}" for channel in channels for order in ORDERS]

    def extract(self, signal: Signal, times: Floats) -> Floats:
        span = max(self.span_ms / 1000, LEAST_SAMPLES / signal.rate)
        return signal.weigh(times, span, partial(cubic_weights, span=span)).reshape(len(times), -1)

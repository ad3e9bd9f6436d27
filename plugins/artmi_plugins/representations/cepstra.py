"""Cepstra with their slopes and curvatures."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from artmi_engine import Floats, Signal, option
from artmi_plugins.representations.cubic import cubic_weights
from artmi_plugins.representations.mfcc import Mfcc

LONGEST_STEP, LEAST_STEPS = 0.01, 6


class Cepstra(Mfcc):
    """Each MFCC with its slope and curvature, from the cubic that `time` fits to the tracks.

    Sound then sees as much time as movement does. Beside a single frame of `mfcc`, a sensor would
    seem to add what the neighbouring frames of the sound hold too.
    """

    name = "cepstra"
    phrase = (
        "{coefficients} MFCCs of {window_ms:g} ms windows, with slope and curvature over "
        "{span_ms:g} ms"
    )
    one_unit = False
    windowed = False

    span_ms: float = option(120.0, "Length of the fit", ge=10, le=2000)

    def feature_names(self, source: str, channels: Sequence[str], count: int) -> list[str]:
        orders = ("", "_slope", "_curvature")
        return [f"{source}_mfcc_{i}{order}" for i in range(self.coefficients) for order in orders]

    def extract(self, signal: Signal, times: Floats) -> Floats:
        span = self.span_ms / 1000
        longest = min(LONGEST_STEP, span / LEAST_STEPS)
        hop = float(times[1] - times[0]) if len(times) > 1 else longest
        # Windows lie on a grid that holds every frame, so neighbouring frames share them.
        steps = math.ceil(round(hop / longest, 6))
        step = hop / steps
        reach = math.ceil(round(span / 2 / step, 6)) - 1
        grid = times[0] + step * np.arange(-reach, steps * (len(times) - 1) + reach + 1)
        around = sliding_window_view(super().extract(signal, grid), 2 * reach + 1, axis=0)[::steps]
        (weights,) = cubic_weights(step * np.arange(-reach, reach + 1)[None], span)
        return (around @ weights.astype(np.float32)).reshape(len(times), -1)

"""The gain of a digital Butterworth filter run forwards and backwards, for use on a spectrum.

Frequencies are shares of the sampling rate.
"""

import numpy as np

from artmi_engine import Floats


def low_pass_gain(frequencies: Floats, cutoff: float, order: int) -> Floats:
    return _gain(np.tan(np.pi * frequencies) / np.tan(np.pi * cutoff), order)


def band_pass_gain(frequencies: Floats, low: float, high: float, order: int) -> Floats:
    warped = np.maximum(np.tan(np.pi * frequencies), 1e-12)
    below, above = np.tan(np.pi * low), np.tan(np.pi * high)
    return _gain((warped - below * above / warped) / (above - below), order)


def _gain(distance: Floats, order: int) -> Floats:
    return 1 / (1 + np.minimum(np.abs(distance), 1e8) ** (2 * order))

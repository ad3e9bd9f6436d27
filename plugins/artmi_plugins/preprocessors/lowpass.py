"""Zero-phase low-pass filtering."""

import math
from dataclasses import replace

import numpy as np

from artmi_engine import Floats, Preprocessor, Signal, Utterance, option
from artmi_plugins.butterworth import low_pass_gain
from artmi_plugins.preprocessors.tracks import gapless

# The filter has rung out after this many periods, for each order, of its cutoff's distance from
# zero or from half the rate.
PERIODS_PER_ORDER = 2
BLOCK_VALUES = 1 << 22


class Lowpass(Preprocessor):
    """A Butterworth low-pass run forwards and backwards, so that nothing is delayed.

    It filters each stretch between gaps on its own. A cutoff from half the rate up changes nothing.
    """

    name = "lowpass"
    phrase = "a zero-phase Butterworth low-pass at {hz:g} Hz"

    hz: float = option(40.0, "The cutoff, where amplitude is halved; Duran et al. use 40", ge=0.1)
    order: int = option(4, "Order of each of the two passes", ge=1, le=16)

    def apply(self, utterance: Utterance) -> Utterance:
        return replace(utterance, ema=self.filtered(utterance.ema)) if utterance.ema else utterance

    def filtered(self, track: Signal) -> Signal:
        if self.hz >= track.rate / 2:
            return track
        samples = track.samples.astype(np.result_type(track.samples, "f4"))
        at_once = 1 + BLOCK_VALUES // len(track)
        for rows, columns in gapless(track):
            for first in range(0, len(columns), at_once):
                own = columns[first : first + at_once]
                samples[rows, own] = self._filter(samples[rows, own], track.rate)
        return replace(track, samples=samples)

    def _filter(self, block: Floats, rate: float) -> Floats:
        from scipy import fft

        # Mirrored about each end point, a movement goes on smoothly instead of jumping.
        ringing_hz = min(self.hz, max(rate / 2 - self.hz, rate / 100))
        margin = math.ceil(PERIODS_PER_ORDER * self.order * rate / ringing_hz)
        size = fft.next_fast_len(len(block) + 2 * margin, real=True)
        widths = ((0, 0), (margin, size - len(block) - margin))
        padded = np.pad(block.T.astype(np.float64), widths, "reflect", reflect_type="odd")
        gain = low_pass_gain(fft.rfftfreq(size), self.hz / rate, self.order)
        return fft.irfft(fft.rfft(padded) * gain, size)[:, margin : margin + len(block)].T

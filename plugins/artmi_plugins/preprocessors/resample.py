"""Resampling tracks."""

import math
from dataclasses import replace

import numpy as np

from artmi_engine import Preprocessor, Utterance, option
from artmi_plugins.preprocessors.lowpass import Lowpass
from artmi_plugins.preprocessors.tracks import gapless

# The cutoff, as a share of the new rate: low enough that little is left at half of it.
ANTI_ALIAS = 0.4


class Resample(Preprocessor):
    """Resamples the tracks by cubic splines, after a zero-phase low-pass if the rate falls.

    The first sample keeps its time, and gaps stay gaps. Representations need no particular rate.
    """

    name = "resample"
    phrase = "resampling to {rate:g} Hz"

    rate: float = option(250.0, "The new rate in Hz; Duran et al. use 250", ge=1, le=10_000)

    def apply(self, utterance: Utterance) -> Utterance:
        from scipy.interpolate import make_interp_spline

        if (track := utterance.ema) is None or track.rate == self.rate:
            return utterance
        if self.rate < track.rate:
            track = Lowpass(hz=ANTI_ALIAS * self.rate, order=8).filtered(track)
        count = math.floor(round((len(track) - 1) * self.rate / track.rate, 6)) + 1
        positions = track.position(track.start + np.arange(count) / self.rate)
        samples = np.full((count, len(track.channels)), np.nan, np.result_type(track.samples, "f4"))
        for rows, columns in gapless(track):
            old = np.arange(rows.start, rows.stop)
            new = slice(positions.searchsorted(old[0]), positions.searchsorted(old[-1], "right"))
            spline = make_interp_spline(old, track.samples[rows, columns], k=min(3, len(old) - 1))
            samples[new, columns] = spline(positions[new])
        return replace(utterance, ema=replace(track, samples=samples, rate=self.rate))

"""Making untrustworthy samples missing."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from artmi_engine.arrays import freeze
from artmi_engine.data.sensors import find_sensors, name_key
from artmi_engine.data.signal import Signal
from artmi_engine.frames.fault import Fault


def mask_faults(track: Signal, faults: Iterable[Fault]) -> Signal:
    """Return a read-only copy of `track` with NaN in each fault's span.

    Channels that are no sensor's position may derive from any sensor, so they become missing too.
    """
    samples = track.samples.astype(np.result_type(track.samples, "f4"))
    sensors = find_sensors(tuple(track.channels))
    for fault in faults:
        is_masked = np.ones(len(track.channels), bool)
        for key, sensor in sensors.items():
            if fault.sensor is not None and key != name_key(fault.sensor):
                is_masked[list(sensor.columns.values())] = False
        first, stop = (
            np.ceil(track.position(np.array([fault.start, fault.end]))).clip(0).astype(int)
        )
        samples[first:stop, is_masked] = np.nan
    freeze([samples])
    return replace(track, samples=samples)

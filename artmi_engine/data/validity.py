"""What a tracker's own channels say about its samples: validity flags, confidence and fit error."""

import re
from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from artmi_engine.arrays import Mask
from artmi_engine.data.sensors import Sensor, find_sensors, name_key
from artmi_engine.data.signal import Signal

# DeepLabCut's default `pcutoff`.
MIN_CONFIDENCE = 0.6
MAX_FIT_ERROR_RATIO, MAX_FIT_ERROR_ROWS = 3.0, 2000
# These match a `name_key`, in which the sensor's name stands before or after the quantity.
QUANTITIES = {
    "valid": r"validity|success|(?:is)?(?:valid|tracked|visible|detected)",
    "invalid": r"(?:is)?(?:invalid|missing|occluded|lost|failed)",
    "confidence": r"likelihood|confidence|conf|visibility|score",
    "fit_error": r"rms(?:error|e)?",
}
QUALITY_CHANNEL = re.compile("|".join(f"(?P<{name}>{way})" for name, way in QUANTITIES.items()))
# Without a sensor's name these may describe the trial.
PER_SENSOR_ONLY = ("score", "rms")


class _QualityChannel(NamedTuple):
    column: int
    quantity: str

    sensor: Sensor | None
    """None if it concerns all sensors."""


def mask_invalid_samples(
    track: Signal, min_confidence: float = MIN_CONFIDENCE, ignored: Collection[str] = ()
) -> tuple[Signal, dict[int, int]]:
    """Return `track` with NaN where a flag or a confidence says that tracking failed.

    The dictionary counts those samples for each sensor, by its first column. `ignored` holds the
    `name_key` of channels that do not count.
    """
    sensors = find_sensors(tuple(track.channels)).values()
    channels = [
        channel
        for channel in _find_quality_channels(tuple(track.channels))
        if channel.quantity != "fit_error"
        and name_key(track.channels[channel.column]) not in ignored
    ]
    # A tracker that gives a flag has applied its own threshold to the confidence.
    flagged = {channel.sensor for channel in channels if channel.quantity != "confidence"}
    failures: dict[Sensor, Mask] = {}
    for column, quantity, owner in channels:
        if quantity == "confidence" and owner in flagged:
            continue
        if (is_failed := _find_failures(track.samples[:, column], quantity, min_confidence)).any():
            for sensor in [owner] if owner else sensors:
                failures[sensor] = failures.get(sensor, False) | is_failed
    if not failures:
        return track, {}
    samples, counts = track.samples.astype(np.result_type(track.samples, "f4")), {}
    for sensor, is_failed in failures.items():
        columns = list(sensor.columns.values())
        rows = np.flatnonzero(is_failed)
        if count := int(np.isfinite(samples[np.ix_(rows, columns)]).any(axis=1).sum()):
            counts[columns[0]] = count
        samples[np.ix_(rows, [*columns, *sensor.alternative_columns])] = np.nan
    return replace(track, samples=samples), counts


def find_poorly_fitted_sensors(track: Signal) -> list[int]:
    """Return the first column of each sensor whose fit error is several times the others'."""
    errors = {}
    for column, quantity, sensor in _find_quality_channels(tuple(track.channels)):
        if sensor and quantity == "fit_error":
            values = track.samples[:: 1 + len(track) // MAX_FIT_ERROR_ROWS, column]
            # An unused socket has the error 0.
            if len(values := np.sort(values[values > 0])):
                errors[next(iter(sensor.columns.values()))] = float(values[len(values) // 2])
    if len(errors) < 2:
        return []
    return [
        column
        for column, error in errors.items()
        if error / MAX_FIT_ERROR_RATIO > np.median([e for c, e in errors.items() if c != column])
    ]


def _find_failures(values: np.ndarray, quantity: str, min_confidence: float) -> Mask:
    """A channel with values outside 0 to 1 is something else. MediaPipe may leave one at 0."""
    if ((values < 0) | (values > 1)).any() or (quantity == "confidence" and not values.any()):
        return np.zeros(len(values), bool)
    if quantity == "invalid":
        return values > 0.5
    return values < (min_confidence if quantity == "confidence" else 0.5)


@lru_cache(maxsize=256)
def _find_quality_channels(channels: tuple[str, ...]) -> list[_QualityChannel]:
    sensors, quality_channels = find_sensors(channels), []
    for column, key in enumerate(map(name_key, channels)):
        for match in QUALITY_CHANNEL.finditer(key):
            owner, quantity = key[: match.start()] + key[match.end() :], match.lastgroup or ""
            if owner in sensors:
                quality_channels.append(_QualityChannel(column, quantity, sensors[owner]))
            elif owner in ("", "tracking", "frame", "face") and key not in PER_SENSOR_ONLY:
                quality_channels.append(_QualityChannel(column, quantity, None))
    return quality_channels

"""A speaker's sensors, and the axes that span their midsagittal plane."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from artmi_engine.arrays import Floats
from artmi_engine.data.anatomy import AXES, Orientation, orient
from artmi_engine.data.sensors import Sensor, find_sensors
from artmi_engine.data.signal import Signal
from artmi_engine.errors import UsageError

# An axis is lateral if the sensors spread along it by less than this share of the next axis.
LATERAL_SHARE = 0.7
TRACKS_FOR_AXES, POINTS_OF_A_TRACK = 60, 2000


@dataclass(frozen=True, eq=False)
class Layout:
    sensors: dict[str, Sensor]
    channels: list[str]
    """Every channel of any track, positions or not."""

    axes: str
    axes_reason: str

    all_axes: str

    missing_share: dict[str, float]
    """For each sensor, the share of the speaker's samples that it lacks."""

    points: dict[str, Floats]
    """For each sensor, a sample of its positions as x, y and z; NaN on an axis that it lacks."""

    orientation: Orientation | None


def survey(tracks: Sequence[Signal], axes: str | None) -> Layout:
    sensors: dict[str, Sensor] = {}
    present: Counter[str] = Counter()
    for track in tracks:
        counts = [len(track)] * len(track.channels)
        if not track.is_complete:
            counts = np.isfinite(track.samples).sum(axis=0).tolist()
        for key, sensor in find_sensors(tuple(track.channels)).items():
            sensors.setdefault(key, sensor)
            columns = list(sensor.columns.values())
            if is_recorded(track, columns):
                present[key] += max(counts[column] for column in columns)
    total = sum(map(len, tracks))
    missing = {key: 1 - present[key] / total for key in sensors}
    channels = list(
        dict.fromkeys(name for names in {t.channels: 0 for t in tracks} for name in names)
    )
    moving = {k: s for k, s in sensors.items() if not s.is_reference and missing[k] < 1} or sensors
    available = "".join(sorted({axis for sensor in moving.values() for axis in sensor.columns}))
    sampled = [_points(track) for track in tracks[:: max(1, len(tracks) // TRACKS_FOR_AXES)]]
    plane, reason = available, "all that the files hold"
    if len(available) == 3:
        reason = "none is clearly lateral; see --axes"
        if lateral := _lateral_axis(sampled, moving):
            plane = available.replace(lateral, "")
            reason = f"{lateral} is taken as lateral: the sensors spread least along it"
    chosen = plane
    if axes is not None and sensors:
        chosen, reason = "".join(sorted(set(axes.casefold()) - set(", +"))), "as asked"
        if not chosen or not set(chosen) <= set(available):
            raise UsageError(f"unknown axes {axes!r}; the sensors have {', '.join(available)}")
    points = {
        key: np.concatenate(parts)
        for key in sensors
        if (parts := [held[key] for held in sampled if key in held])
    }
    centres = {sensors[key].articulator or "": held.mean(axis=0) for key, held in points.items()}
    return Layout(
        sensors, channels, chosen, reason, available, missing, points, orient(centres, plane)
    )


def is_recorded(track: Signal, columns: list[int]) -> bool:
    """Recorders write exact zeros, or NaN, throughout for a sensor that is not plugged in."""
    return bool(abs(track.samples[0, columns[0]]) > 0 or (abs(track.samples[:, columns]) > 0).any())


def _points(track: Signal) -> dict[str, Floats]:
    some, found = track.samples[:: 1 + len(track) // POINTS_OF_A_TRACK], {}
    for key, sensor in find_sensors(tuple(track.channels)).items():
        held = some[:, list(sensor.columns.values())]
        if (held := held[np.isfinite(held).all(axis=1)]).any():
            found[key] = np.full((len(held), len(AXES)), np.nan)
            found[key][:, [AXES.index(axis) for axis in sensor.columns]] = held
    return found


def _lateral_axis(tracks: Sequence[dict[str, Floats]], sensors: dict[str, Sensor]) -> str | None:
    """Midline sensors move in one plane, and they lie in it."""
    midline = [key for key, sensor in sensors.items() if sensor.articulator]
    movements, arrangements = [], []
    for track in tracks:
        held = [track[key] for key in midline or sensors if key in track]
        held = [points for points in held if not np.isnan(points[0]).any()]
        centres = [points.mean(axis=0) for points in held]
        movements += [points.var(axis=0) for points in held]
        # Two sensors lie in any number of planes; unknown ones may be glued off the midline.
        if midline and len(centres) >= 3:
            arrangements.append(np.var(centres, axis=0))
    if not movements:
        return None
    moved = np.median(movements, axis=0)
    for variance in [moved + np.median(arrangements, axis=0), moved] if arrangements else [moved]:
        least, second, _ = np.sqrt(np.sort(variance))
        if least < LATERAL_SHARE * second and variance.argmin() == moved.argmin():
            return AXES[variance.argmin()]
    return None

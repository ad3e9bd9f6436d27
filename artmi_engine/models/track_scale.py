"""How far the sensors move, by which `apply` notices tracks on another scale than a model's."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from artmi_engine.data.sensors import find_sensors
from artmi_engine.data.signal import Signal

MAX_TRACK_COUNT, MAX_SAMPLE_COUNT = 20, 20_000
# Speakers and styles differ by less than this factor, and units by ten or more.
MAX_SCALE_RATIO = 3.0


def measure_movements(tracks: Sequence[Signal]) -> dict[str, float]:
    """Return each articulator's RMS distance from its mean position, as a median over tracks."""
    movements = defaultdict(list)
    for track in tracks[:: max(1, len(tracks) // MAX_TRACK_COUNT)]:
        samples = track.cut(0, MAX_SAMPLE_COUNT).samples
        for key, sensor in find_sensors(tuple(track.channels)).items():
            points = samples[:, list(sensor.columns.values())].astype(np.float64)
            points = points[np.isfinite(points).all(axis=1)]
            if len(points) and not sensor.is_reference and (variance := points.var(axis=0).sum()):
                movements[sensor.articulator or key].append(variance**0.5)
    return {name: float(np.median(values)) for name, values in movements.items()}


def describe_scale_mismatch(
    tracks: Sequence[Signal], model_movements: Mapping[str, float]
) -> list[str]:
    """Return a warning if `tracks` move much more or much less than those of the model."""
    ratios = [
        movement / model_movements[name]
        for name, movement in measure_movements(tracks).items()
        if model_movements.get(name)
    ]
    if not ratios or 1 / MAX_SCALE_RATIO <= (ratio := np.median(ratios)) <= MAX_SCALE_RATIO:
        return []
    return [
        f"the sensors move {ratio:.3g} times as far as the model's, so these labels are "
        "unreliable; the tracks are probably on another scale. Set their unit in artmi.toml, or "
        "train and apply the model without --raw-heads"
    ]

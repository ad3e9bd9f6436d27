"""The lines of artmi.toml that ask for the names of a table's columns."""

import json
import warnings

import numpy as np

FIELD_COUNTS = range(3, 10)
MIN_SENSOR_COUNT, MIN_COLUMN_COUNT, MAX_ROW_COUNT = 3, 12, 10_000
MIN_EXPLAINED_VARIANCE = 0.5


def make_starter(samples: np.ndarray, *, has_rate: bool) -> str:
    with np.errstate(invalid="ignore", over="ignore"):
        steps = np.diff(samples[:, 0].astype(float))
        has_times = bool(len(steps) > 1 and 0 < steps.min() <= steps.max() <= 2 * steps.min())
    time_column, values = ["time"] * has_times, samples[:, int(has_times) :]
    if field_count := _infer_field_count(values):
        sensor_count = values.shape[1] // field_count
        lines = [
            f"# The columns look like {sensor_count} sensors with {field_count} fields each.",
            '# Name each sensor: TT, TBL, TD, JAW, UL, LL, your own, or "-" to skip it.',
            f"columns = {json.dumps(time_column + ['?'] * sensor_count)}",
            '# Each sensor\'s fields in order, such as "phi", "theta" and "rms"; "-" skips one.',
            f"fields = {json.dumps([*'xyz', *'?' * (field_count - 3)])}",
        ]
    else:
        lines = [
            '# Name each column: "time", positions like "TT_x", or "-" to skip it.',
            f"columns = {json.dumps(time_column + ['?'] * values.shape[1])}",
        ]
    return "\n".join(lines if has_times or has_rate else [*lines, 'rate = "?"'])


def _infer_field_count(values: np.ndarray) -> int | None:
    """Return the period at which the columns' means and spreads repeat, if there is one."""
    column_count = values.shape[1]
    if column_count < MIN_COLUMN_COUNT:
        return None
    values = values[:: 1 + len(values) // MAX_ROW_COUNT].astype(float)
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        features = np.array([np.nanmean(values, axis=0), np.log(np.nanstd(values, axis=0))])
        features[~np.isfinite(features)] = np.nan
        total_variance = np.nanvar(features, axis=1, ddof=1)
        explained = {}
        for field_count in FIELD_COUNTS:
            if not column_count % field_count and column_count >= MIN_SENSOR_COUNT * field_count:
                by_sensor = features.reshape(len(features), -1, field_count)
                within_field = np.nanmean(np.nanvar(by_sensor, axis=1, ddof=1), axis=1)
                explained[field_count] = np.nan_to_num(np.mean(1 - within_field / total_variance))
    best = max(explained, key=explained.__getitem__, default=None)
    return best if best and explained[best] >= MIN_EXPLAINED_VARIANCE else None

"""Lasting runs of stretches in which a sensor's movement no longer follows the labels.

A poor fit alone proves nothing, and dropping single recordings for it would inflate the bits. So
only a run in time counts, in which nearly all of an otherwise clear correlation is lost.
"""

from typing import NamedTuple

import numpy as np

from artmi_engine.arrays import Floats, Integers, Mask, numbered
from artmi_engine.data.sensors import Sensor
from artmi_engine.frames.validation.stretches import Stretches

MIN_TOKEN_COUNT = 6
# A stretch is judged if its labels predict this fraction of the median predicted variance.
MIN_PREDICTED_RATIO = 0.3
MIN_RUN_LENGTH, MIN_HEALTHY_COUNT, MIN_HEALTHY_CORRELATION = 4, 8, 0.3
# The fraction of the healthy correlation that an unrelated run keeps at most, and a mirrored one.
MAX_UNRELATED_RATIO, MAX_MIRRORED_RATIO = 0.25, -0.5
MIN_STANDARD_ERRORS = 6.0


class LabelFit(NamedTuple):
    """Each stretch's correlation with the positions that its labels predict; NaN if not judged."""

    overall: Floats
    by_axis: dict[str, Floats]


def measure_label_fit(stretches: Stretches, sensor: Sensor, token_labels: Integers) -> LabelFit:
    """Return the fit of `sensor`. `token_labels` has each interval's label, or -1 for a pause."""
    positions, is_present = stretches.get_positions(sensor)
    labels = stretches.get_row_labels(token_labels)
    is_present &= labels >= 0
    token_counts = stretches.count_tokens(is_present)
    is_present &= (token_counts >= MIN_TOKEN_COUNT)[stretches.row_stretches]
    labels = labels.clip(0)
    centred = stretches.centre(positions, is_present)

    # A label's mean leaves out the stretch that it predicts.
    cells = numbered(stretches.row_stretches, labels)

    def sum_elsewhere(weights: Floats) -> Floats:
        return np.bincount(labels, weights)[labels] - np.bincount(cells, weights)[cells]

    sums = np.column_stack([sum_elsewhere(column) for column in centred.T])
    predicted = stretches.centre(sums / (sum_elsewhere(1.0 * is_present) + 1)[:, None], is_present)
    moments = np.array(
        [
            stretches.compute_means(first * second, is_present)
            for first, second in ((centred, predicted), (centred, centred), (predicted, predicted))
        ]
    )
    by_axis = {axis: _correlate(*moments[..., i]) for i, axis in enumerate(sensor.columns)}
    return LabelFit(_correlate(*moments.sum(axis=2)), by_axis)


def find_failed_runs(correlations: Floats, max_ratio: float) -> Mask:
    """Return the stretches in runs that keep at most `max_ratio` of the healthy `correlations`."""
    is_failed = np.zeros(len(correlations), bool)
    while len(judged := np.flatnonzero(np.isfinite(correlations) & ~is_failed)):
        values = correlations[judged]
        # The run with the largest sum of shortfalls below the midpoint of healthy and failed.
        midpoint = np.quantile(values, 0.7) * (1 + max_ratio - MAX_UNRELATED_RATIO) / 2
        sums = np.append(0, np.cumsum(midpoint - values))
        stop = int((sums - np.minimum.accumulate(sums)).argmax())
        first = int(sums[: stop + 1].argmin())
        run, rest = values[first:stop], np.delete(values, slice(first, stop))
        if len(run) < MIN_RUN_LENGTH or len(rest) < MIN_HEALTHY_COUNT:
            break
        # Further failed runs may lie among the rest, and affect neither measure of its deviation.
        healthy, upper = np.quantile(rest, [0.5, 0.84])
        deviation = max(float(upper - healthy), float(np.sqrt(np.mean(np.diff(rest) ** 2) / 2)))
        standard_error = deviation * np.sqrt(1 / len(run) + 1 / len(rest))
        is_clear = healthy - run.mean() > MIN_STANDARD_ERRORS * standard_error
        if not (
            is_clear and healthy >= MIN_HEALTHY_CORRELATION and run.mean() <= max_ratio * healthy
        ):
            break
        is_failed[judged[first] : judged[stop - 1] + 1] = True
    return is_failed


def _correlate(covariances: Floats, variances: Floats, predicted_variances: Floats) -> Floats:
    is_finite = np.isfinite(predicted_variances)
    if not is_finite.any():
        return predicted_variances
    is_judged = predicted_variances > MIN_PREDICTED_RATIO * np.median(
        predicted_variances[is_finite]
    )
    scales = np.sqrt(np.maximum(variances * predicted_variances, 1e-60))
    return np.where(is_judged, covariances / scales, np.nan)

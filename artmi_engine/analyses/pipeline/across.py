"""Each stream's mean over the speakers, and whether they agree on the sensors' order."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from artmi_engine.analysis.contrasts import get_identity
from artmi_engine.arrays import Row, Tables
from artmi_engine.report.prose import common_streams
from artmi_engine.report.sections import whole_sensor
from artmi_engine.results.result import Result
from artmi_engine.stats.speakers import compute_mean_interval, concordance, get_half_width


def across_speakers(result: Result) -> Tables:
    """From the `matched_bits`, so that nobody counts for more by having said more."""
    rows = [row for row in result.rows if row["matched_bits"] is not None and not row["control"]]
    bits: dict[tuple[Any, ...], dict[str, float]] = defaultdict(dict)
    sensors: dict[tuple[Any, ...], dict[str, dict[str, float]]] = defaultdict(dict)
    speaker_rows: dict[tuple[Any, ...], list[Row]] = defaultdict(list)
    for row, common in zip(rows, common_streams(result, rows), strict=True):
        what = get_identity(common)
        speaker_rows[what].append(row)
        bits[what][row["speaker"]] = row["matched_bits"]
        held = result.provenance["speakers"][row["speaker"]]["streams"][row["stream"]]
        if whole_sensor(held):
            setting = tuple(pair for pair in what if pair[0] != "stream")
            sensors[setting][common["stream"]] = bits[what]
    means, points = [], []
    for what, own in sorted(bits.items(), key=lambda item: -np.mean([*item[1].values()])):
        half_widths = [
            get_half_width(r["matched_bits"], r["matched_ci_low"], r["matched_ci_high"])
            for r in speaker_rows[what]
        ]
        max_bits = float(
            np.mean([max(r["entropy"], r["matched_bits"]) for r in speaker_rows[what]])
        )
        low, high = compute_mean_interval([*own.values()], half_widths, max_bits) or (None, None)
        figures = {"bits": float(np.mean([*own.values()])), "ci_low": low, "ci_high": high}
        means.append(dict(what) | {"speakers": len(own)} | figures)
        points += [dict(what) | {"of": name, "bits": value} for name, value in own.items()]
    orders = [dict(what) | order for what, own in sensors.items() for order in _order(own)]
    return {"across_speakers": means, "speaker_points": points, "sensor_order": orders}


def _order(sensors: Mapping[str, Mapping[str, float]]) -> Iterator[Row]:
    """Among the sensors that most speakers have, and the speakers who have them all."""
    speakers = list(dict.fromkeys(name for own in sensors.values() for name in own))
    shared = {stream: own for stream, own in sensors.items() if len(own) > len(speakers) / 2}
    whole = [name for name in speakers if all(name in own for own in shared.values())]
    if len(shared) > 1 and len(whole) > 1:
        scores = np.array([[own[name] for own in shared.values()] for name in whole])
        (agreement, p_value), first = concordance(scores), int(scores.mean(axis=0).argmax())
        yield {
            "speakers": len(whole),
            "concordance": agreement,
            "p_value": p_value,
            "first": list(shared)[first],
            "first_in": int((scores.argmax(axis=1) == first).sum()),
        }

"""The offset between audio and tracks at which the one predicts the other best."""

from collections.abc import Sequence

import numpy as np

from artmi_engine.analyses.invert.frames import Pieces
from artmi_engine.analyses.invert.probe import Probe, bounds, correlation, jackknifed
from artmi_engine.arrays import Floats, Tables, numbered
from artmi_engine.frames.design.groups import LEAST_TEXTS

FRAMES_TO_SWEEP = 60_000


def swept(
    pieces: Pieces, sound: Floats, tracks: Floats, hops: Sequence[int], hop_ms: float, seed: int
) -> Tables:
    """`hops` are added to the tracks' times. All of them are scored on the same frames."""
    shifts = [-hop for hop in hops]
    places = np.flatnonzero(pieces.reaching(shifts))
    places = places[:: 1 + len(places) // FRAMES_TO_SWEEP]
    if len(np.unique(groups := pieces.groups[places])) < LEAST_TEXTS:
        return {}
    rows, groups = pieces.scored[places], numbered(groups)
    sums = Probe(sound.__getitem__, pieces.around(tracks, shifts), rows, groups, seed).sums()

    def mean_r(own: Floats) -> Floats:
        return correlation(own).reshape(own.shape[1], len(hops), -1).mean(axis=2)

    means, ms = jackknifed(mean_r, sums), [round(hop * hop_ms, 6) + 0.0 for hop in hops]
    best = max(range(len(hops)), key=lambda place: means[place].value)
    margins = jackknifed(lambda own: (r := mean_r(own))[:, best, None] - r, sums)
    as_good = [
        at for at, margin in zip(ms, margins, strict=True) if margin.interval(len(ms))[0] <= 0
    ]
    curve = [
        {"offset_ms": at, "r": mean.value} | bounds(mean, "ci", -1, 1)
        for at, mean in zip(ms, means, strict=True)
    ]
    peak = {
        "offset_ms": ms[best],
        "r": means[best].value,
        "as_good_from_ms": min(as_good),
        "as_good_to_ms": max(as_good),
        "clear": means[best].interval(len(ms))[0] > 0,
        "at_end": best in (0, len(hops) - 1),
    }
    return {"offsets": curve, "peaks": [peak]}

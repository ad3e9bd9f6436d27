"""Takes that would falsify a figure: their clock or their unit is not that of the rest."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from artmi_engine.arrays import Floats, Mask
from artmi_engine.corpus.labels import choose_tiers, is_pause
from artmi_engine.data.sensors import find_sensors
from artmi_engine.data.signal import Signal
from artmi_engine.data.tier import Tier
from artmi_engine.errors import ArtmiError, first_few
from artmi_engine.frames.take import Take

# In seconds. A track may start up to MOST_OFFSET after the labels, as `offset_ms` makes it do.
LABEL_SLACK, LENGTH_SLACK, MOST_OFFSET = 0.05, 0.2, 0.5
LEAST_STRETCHED, SAME_STRETCH, ROUNDING = 5, 0.02, 0.01
# The nearest units, inches and cm, differ by 2.54. Weaker evidence takes a larger factor.
LEAST_FACTOR, CLEAR_FACTOR = 2.0, 5.0
# A sensor's position shows the unit if it lies this many times its movement from the origin.
FAR_FROM_ORIGIN = 3.0
MOST_AT_REST = 0.2
ONE_CLOCK = "save them on one clock, or give the difference as offset_ms in artmi.toml"


def find_faults(takes: Sequence[Take], tier: str | None) -> dict[Take, str]:
    """For each such take, its file, the cause and the remedy."""
    try:
        tiers = choose_tiers([(take.title, take.utterance.tiers) for take in takes], tier)
    except ArtmiError:  # An analysis that needs labels will say so.
        tiers = [None] * len(takes)
    labelled: dict[str, dict[Take, Tier | None]] = defaultdict(dict)
    for take, own in zip(takes, tiers, strict=True):
        labelled[take.utterance.speaker][take] = own
    found: dict[Take, str] = {}
    for each in labelled.values():
        causes = [*_other_units(each), *_other_rates(each)]
        found |= {take: f"{take.title}: {cause}" for take, cause in causes}
        found |= {take: fault for take, own in each.items() if (fault := _other_clock(take, own))}
    return {take: found[take] for take in takes if take in found}


def _other_clock(take: Take, tier: Tier | None) -> str | None:
    track = take.utterance.ema
    spans = {"track": (track.start, track.end)} if track else {}
    spans |= {"audio": take.span} if take.audio_rate else {}
    if not tier:
        if track and track.start >= take.span[1]:
            return (
                f"{take.title}: the track starts at {track.start:g} s, after the audio's end at "
                f"{take.span[1]:g} s; {ONE_CLOCK}"
            )
        return None
    first, last = float(tier.starts.min()), float(tier.ends.max())
    for role, (start, end) in spans.items():
        late, over = first - start, last - end
        inside = min(last, end) - max(first, start)
        as_long = abs(late - over) < LENGTH_SLACK
        beyond = last - max(stop for _, stop in spans.values()) > LENGTH_SLACK
        if min(first, late, over) > LABEL_SLACK and (as_long or beyond or inside <= 0):
            grids = (path for path in take.utterance.sources if path.lower().endswith(".textgrid"))
            file, remedy = next(grids, take.title), f'cut without "preserve times", {ONE_CLOCK}'
        elif inside <= 0 or (max(late, over) < -MOST_OFFSET and (as_long or inside < -late)):
            file, remedy = take.title, ONE_CLOCK
        else:
            continue
        return (
            f"{file}: labels and {role} are on different clocks: the labels start at {first:g} s "
            f"and end at {last:g} s, but the {role} runs from {start:g} to {end:g} s; {remedy}"
        )
    return None


def _other_rates(labelled: dict[Take, Tier | None]) -> Iterator[tuple[Take, str]]:
    """Lengths that disagree by one factor, and not by one amount, show a wrong rate."""
    for other in ("audio", "labels"):
        lengths = {}
        for take, tier in labelled.items():
            track = take.utterance.ema
            own = track.end if track else take.span[1]
            end: float = take.span[1]
            if other == "labels":  # Only labels from 0 can be expected to cover the recording.
                end = float(tier.ends.max()) if tier and tier.starts.min() < LABEL_SLACK else own
            if abs(end - own) > LENGTH_SLACK and own > 0:
                lengths[take] = own, end
        if len(lengths) < LEAST_STRETCHED:
            continue
        owns, ends = np.array(list(lengths.values())).T
        factor = np.quantile(ends / owns, 0.5, method="lower")
        slack = SAME_STRETCH * np.minimum(np.abs(ends - owns), ends) + ROUNDING * factor
        alike = np.abs(ends - factor * owns) < slack
        if alike.mean() < 0.5 or np.ptp((ends - owns)[alike]) < LENGTH_SLACK * max(factor, 1) / 2:
            continue
        for take, (own, end) in lengths.items():
            if abs(end / own - factor) < SAME_STRETCH * factor:
                cause = (
                    f"the recording lasts {own:.2f} s and its {other} {end:.2f} s, {factor:.3g} "
                    "times as long, as in other files; correct the rate, or the unit of the times"
                )
                yield take, cause


class _Extent(NamedTuple):
    size: float
    """How far a sensor lies from the origin, as a root mean square."""

    spread: float


def _extents(track: Signal | None) -> dict[str, _Extent]:
    if not track:
        return {}
    known = np.isfinite(track.samples)
    samples, counts = np.where(known, track.samples, 0).astype(float), known.sum(axis=0).clip(1)
    squares = np.square(samples).sum(axis=0) / counts
    moments = np.array([squares, squares - np.square(samples.sum(axis=0) / counts)]).T.tolist()
    extents = {}
    for sensor in find_sensors(tuple(track.channels)).values():
        square, variance = map(
            sum, zip(*(moments[c] for c in sensor.columns.values()), strict=True)
        )
        if variance > 0 and not sensor.is_reference:
            extents[sensor.name] = _Extent(square**0.5, variance**0.5)
    return extents


def _other_units(labelled: dict[Take, Tier | None]) -> Iterator[tuple[Take, str]]:
    """A unit scales both where a sensor lies and how far it moves. Rest changes only the latter."""
    stored = {take: _extents(take.glimpse) for take in labelled}
    odd: dict[Take, dict[str, float]] = defaultdict(dict)
    clear = set()
    for sensor in dict.fromkeys(name for own in stored.values() for name in own):
        takes = [take for take, own in stored.items() if sensor in own]
        sizes, spreads = np.array([stored[take][sensor] for take in takes]).T
        if (usual := _usual(sizes)).all():
            continue
        far = np.median(sizes[usual] / spreads[usual]) > FAR_FROM_ORIGIN
        # A preprocessor may have mended it, so the movement is that which would be scored.
        spreads = np.array([_extents(t.utterance.ema).get(sensor, (0, 0))[1] for t in takes])
        if not (spread := np.median(spreads[usual])):
            continue
        factors, too_many_to_rest = sizes / np.median(sizes[usual]), 1 - usual.mean() > MOST_AT_REST
        for index in np.flatnonzero(~usual & (spreads > 0)):
            take, factor, tier = takes[index], factors[index], labelled[takes[index]]
            if np.log(spreads[index] / spread) / np.log(factor) < 0.5:
                continue
            large = not 1 / CLEAR_FACTOR < factor < CLEAR_FACTOR
            spoken = tier and any(label and not is_pause(label) for label in tier.labels)
            if far or (large and (spoken or too_many_to_rest)):
                odd[take][sensor] = factor
            if far and large:
                clear.add(take)
    for take, own in odd.items():
        if (most := len(own) > len(stored[take]) / 2) or take in clear:
            cause = (
                f"{'the track' if most else f'sensor {first_few(own)}'} is in another unit: it is "
                f"{np.median(list(own.values())):.2g} times the size of the speaker's other "
                "tracks; convert it, or give its unit in the header or in its folder's artmi.toml"
            )
            yield take, cause


def _usual(sizes: Floats) -> Mask:
    """The largest set of sizes that no wide gap divides."""
    rising = np.sort(sizes)
    sets = np.searchsorted(rising[1:][rising[1:] > LEAST_FACTOR * rising[:-1]], sizes, "right")
    return np.asarray(sets == np.bincount(sets).argmax())

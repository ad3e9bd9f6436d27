"""A representation's features for all of a speaker's frames, one block per source."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from artmi_engine.arrays import Floats, Integers, Mask
from artmi_engine.data.signal import Signal
from artmi_engine.errors import DataError, PluginError
from artmi_engine.frames import extraction
from artmi_engine.frames.extraction import Extracted, Gathering, end_to_end, joinable, method_key
from artmi_engine.frames.streams import Source
from artmi_engine.frames.take import Take, describe_rates
from artmi_engine.methods.protocols import Representation, running
from artmi_engine.parallel.threads import in_threads

FRAMES_TO_FIT, FRAMES_OF_A_RUN = 50_000, 12_000

Transform = Callable[[Floats], Floats]


def extract_blocks(
    takes: Sequence[Take],
    sources: Sequence[Source],
    method: Representation,
    jobs: int,
    transforms: Sequence[Transform | None],
) -> list[Extracted]:
    """The sources are of one modality. Only a usable frame's features mean anything."""
    edges = np.cumsum([0, *(len(take.times) for take in takes)]).tolist()
    if sources[0].modality == "audio":
        return [transformed(_of_audio(takes, edges, method), method, transforms[0])]
    blocks = [Gathering(edges[-1], method) for _ in sources]

    def compute(run: _Run) -> None:
        for place, part in _of_tracks(run, method):
            blocks[place].store(run.first_row, transformed(part, method, transforms[place]))

    in_threads(compute, _runs(takes, edges, sources, method), jobs if method.windowed else 1)
    return [gathering.block for gathering in blocks]


def examples_of(
    takes: Sequence[Take], sources: Sequence[Source], method: Representation, jobs: int, among: Mask
) -> list[Extracted]:
    """A `windowed` method's features of a few of these frames of the tracks, to learn from.

    Long windows of all frames would take gigabytes before they are reduced.
    """
    edges = np.cumsum([0, *(len(take.times) for take in takes)]).tolist()
    rows = _thinned(np.flatnonzero(among))
    blocks = [Gathering(len(rows), method) for _ in sources]

    def compute(run: _Run) -> None:
        first, stop = rows.searchsorted(run.first_row + np.array([0, sum(map(len, run.times))]))
        if stop > first:
            for place, part in _of_tracks(run, method, rows[first:stop] - run.first_row):
                blocks[place].store(first, part)

    in_threads(compute, _runs(takes, edges, sources, method), jobs)
    return [gathering.block for gathering in blocks]


def _of_audio(takes: Sequence[Take], edges: Sequence[int], method: Representation) -> Extracted:
    _require_one_audio_rate(takes)
    key, gathering = method_key(method), Gathering(edges[-1], method)
    if len(takes) == 1:  # A long recording's features are not copied.
        return takes[0].audio_features.get(key, gathering.block)
    for take, first in zip(takes, edges, strict=False):
        if stored := take.audio_features.get(key):  # Keep one copy.
            take.audio_features[key] = gathering.store(first, stored)
    return gathering.block


class _Run(NamedTuple):
    """Neighbouring tracks that are extracted as one, or a piece of a long one."""

    tracks: list[Signal]
    times: list[Floats]
    first_row: int

    columns: dict[int, list[int]]
    """Each source's, by its place."""


def _runs(
    takes: Sequence[Take], edges: Sequence[int], sources: Sequence[Source], method: Representation
) -> list[_Run]:
    def parts() -> Iterator[tuple[Signal, Floats, int]]:
        for take, row in zip(takes, edges, strict=False):
            if (track := take.utterance.ema) and len(take.times):
                if extraction.is_divisible(method, track):
                    for frames, samples in extraction.pieces(track, take.times):
                        yield track.cut(*samples), take.times[frames], row + frames.start
                else:
                    yield track, take.times, row

    runs, last = list[_Run](), None
    for track, times, row in parts():
        alike = method.windowed and joinable(track, times)
        columns = {i: own for i, s in enumerate(sources) if (own := s.columns(track))}
        if alike and last == (alike, columns, row) and row - runs[-1].first_row < FRAMES_OF_A_RUN:
            runs[-1].tracks.append(track)
            runs[-1].times.append(times)
        else:
            runs.append(_Run([track], [times], row, columns))
        last = alike, columns, row + len(times)
    return [run for run in runs if run.columns]


def _of_tracks(
    run: _Run, method: Representation, frames: Integers | None = None
) -> Iterator[tuple[int, Extracted]]:
    track, times = end_to_end(run.tracks, run.times)
    times = times if frames is None else times[frames]
    extract = extraction.extract_uncut if run.tracks[1:] else extraction.extract
    # One sensor's gap must not cut the others' stretches.
    if method.by_channel and run.tracks[0].is_complete:
        joint = track.pick([column for own in run.columns.values() for column in own])
        features, status = extract(method, joint, times)
        each, stop = features.shape[1] // len(joint.channels), 0
        for place, own in run.columns.items():
            first, stop = stop, stop + each * len(own)
            yield place, Extracted(np.asarray(features)[:, first:stop], status)
    else:
        for place, own in run.columns.items():
            yield place, extract(method, track.pick(own), times)


def _require_one_audio_rate(takes: Sequence[Take]) -> None:
    rates = [(take.audio_rate, take.utterance.name) for take in takes if take.audio_rate]
    if mixed := describe_rates(rates):
        raise DataError(
            f"the audio comes at several rates: {mixed}; the rate alone could pass for "
            "information, so resample it to one, or name EMA streams with --stream"
        )


def learns(method: Representation) -> bool:
    return type(method).fit is not Representation.fit


def learnt(
    block: Extracted, method: Representation, channels: int, among: Mask | bool = True
) -> Transform | None:
    """What the representation makes of these frames, such as their PCA."""
    if not len(fitting := np.flatnonzero((block.status == extraction.USABLE) & among)):
        return None
    with running(method):
        examples = block.features.take(_thinned(fitting), axis=0)
        return method.fit(examples.astype(np.float32, copy=False), channels)


def _thinned(rows: Integers) -> Integers:
    return rows[:: 1 + len(rows) // FRAMES_TO_FIT]


def transformed(block: Extracted, method: Representation, transform: Transform | None) -> Extracted:
    if transform is None:
        return block
    gathering = Gathering(len(block.status), method)
    for first in range(0, len(block.status), 2 * FRAMES_OF_A_RUN):
        rows = slice(first, first + 2 * FRAMES_OF_A_RUN)
        raw, status = block.features[rows], block.status[rows]
        features = np.empty((len(status), 0), np.float32)
        if (usable := status == extraction.USABLE).any():
            with running(method):
                part = np.asarray(transform(np.asarray(raw, "f4")[usable]))
            require_rows(method, "fit", part, int(usable.sum()))
            features = np.zeros((len(status), part.shape[1]), np.float32)
            features[usable] = part
        gathering.store(first, Extracted(features, status))
    return gathering.block


def require_rows(
    method: Representation, step: str, features: Floats, rows: int, width: int | None = None
) -> None:
    shaped = features.ndim == 2 and features.shape == (rows, width or features.shape[1] or 1)
    if not (shaped and np.isfinite(features).all()):
        raise PluginError(
            f"the representation {method.name!r} must give ({rows}, {width or 'features'}) finite "
            f"numbers from its {step}; it gave the shape {features.shape}"
        )

"""What every utterance goes through first: missing samples become NaN, and short gaps close."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from artmi_engine.arrays import Floats, Integers, Mask
from artmi_engine.corpus.tracker_quality import TrackerReport
from artmi_engine.data.marks import digital_silence, find_corrupt_audio, without_marks
from artmi_engine.data.sensors import find_sensors
from artmi_engine.data.signal import Signal
from artmi_engine.data.utterance import Utterance, get_title
from artmi_engine.errors import first_few

# Shorter than the shortest phone that aligners write, so that no phone is made up whole.
BRIDGE_MS = 25
MARKED = "frozen samples, and marks such as 0 or -9999, count as missing"
BRIDGED = f"gaps of up to {BRIDGE_MS} ms were bridged by straight lines"
CORRUPT = "samples far beyond full scale count as missing audio"
SILENT = "digital silence counts as missing audio"


def with_gaps_settled(utterance: Utterance) -> Utterance:
    """A copy in which NaN alone means missing. Its `notes` and `counts` say what was changed.

    Audio that is silent throughout is no audio.
    """
    ema, audio, counts = utterance.ema, utterance.audio, {}
    title, report = get_title(utterance), TrackerReport()
    if ema and not utterance.sources:  # Each file's validity channels were applied as it was read.
        ema = report.apply(title, ema)
    if raw := ema:
        ema = marked = without_marks(raw)
        if marked is not raw:
            counts[MARKED] = _by_sensor(raw, np.isfinite(raw.samples) & np.isnan(marked.samples))
        if (ema := marked.bridged(BRIDGE_MS / 1000)) is not marked:
            filled = np.isfinite(ema.samples) & ~np.isfinite(marked.samples)
            counts[BRIDGED] = _by_sensor(raw, filled)
    for remark, find in ((CORRUPT, find_corrupt_audio), (SILENT, digital_silence)):
        if audio and len(stretches := find(audio)):
            counts[remark] = {"audio": (missing_count := int(np.diff(stretches).sum()))}
            blanked = partial(_blanked, audio, stretches)
            layout = len(audio), audio.rate, audio.channels, audio.start, audio.unit
            audio = Signal.on_demand(blanked, *layout) if missing_count < len(audio) else None
    counts = {remark: own for remark, own in counts.items() if own}
    return replace(
        utterance,
        ema=ema,
        audio=audio,
        notes=[*utterance.notes, *report.notes, *((title, remark) for remark in counts)],
        counts={**utterance.counts, **report.counts, **counts},
    )


def _blanked(audio: Signal, stretches: Integers, first: int, stop: int) -> Floats:
    samples = audio.cut(first, stop).samples
    samples = samples.astype(np.result_type(samples, "f4"))
    own = stretches[(stretches[:, 1] > first) & (stretches[:, 0] < stop)]
    for begin, end in (own - first).clip(0).tolist():
        samples[begin:end] = np.nan
    return samples


def _by_sensor(track: Signal, changed: Mask) -> dict[str, int]:
    """Other channels are named only if no sensor changed, since they mostly follow one."""
    sensors = {
        s.name: list(s.columns.values()) for s in find_sensors(tuple(track.channels)).values()
    }
    if not any(changed[:, columns].any() for columns in sensors.values()):
        sensors = {name: [i] for i, name in enumerate(track.channels) if name != "-"}
    counts = {name: int(changed[:, columns].any(axis=1).sum()) for name, columns in sensors.items()}
    return {name: count for name, count in counts.items() if count}


def summarise_notes(utterances: Iterable[Utterance]) -> list[str]:
    """A line for each remark, with its files and the samples that it concerns."""
    paths: dict[str, list[str]] = defaultdict(list)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for utterance in utterances:
        for path, remark in utterance.notes:
            paths[remark].append(path)
        for remark, own in utterance.counts.items():
            counts[remark].update(own)
    lines = []
    for remark, files in paths.items():
        samples = first_few(f"{name} {count:,}" for name, count in counts[remark].most_common())
        lines.append(f"{first_few(files, 1)}: {remark}" + f" (samples: {samples})" * bool(samples))
    return lines

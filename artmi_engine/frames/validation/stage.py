"""The validation stage, which `check` and every analysis share."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from artmi_engine.arrays import Integers, numbered
from artmi_engine.errors import Withheld
from artmi_engine.frames.design.grouping import choose_groups
from artmi_engine.frames.design.groups import LEAST_TEXTS
from artmi_engine.frames.design.prompts import Prompts
from artmi_engine.frames.extraction import USABLE
from artmi_engine.frames.fault import Fault
from artmi_engine.frames.timeline import Timeline
from artmi_engine.frames.validation.clocks import (
    FOLD_COUNT,
    MAX_ROW_COUNT,
    DelayEstimator,
    DelayLimits,
    TimedValues,
)
from artmi_engine.frames.validation.geometry import Geometry, measure_geometry
from artmi_engine.frames.validation.masking import mask_faults
from artmi_engine.frames.validation.messages import describe_delay
from artmi_engine.frames.validation.movement import measure_movement
from artmi_engine.frames.validation.sensor_faults import SensorValidator
from artmi_engine.frames.validation.stretches import GRID_SECONDS, sample_stretches
from artmi_engine.methods.protocols import Modality

# Articulation truly leads the sound by some tens of ms.
DELAY_LIMITS: dict[Modality, DelayLimits] = {
    "ema": DelayLimits(earliest=-0.09, latest=0.05),
    "audio": DelayLimits(earliest=-0.06, latest=0.06),
}
MAX_AUDIO_COLUMN_COUNT = 13
FOLD_BLOCK_SECONDS = 10.0


@dataclass(frozen=True, eq=False)
class Validation:
    timeline: Timeline
    """With the samples of each masked fault missing."""

    faults: tuple[Fault, ...]
    clock_errors: Mapping[Modality, str]
    """For a signal whose clock is not that of the labels, the cause and the remedy."""
    geometries: tuple[Geometry, ...]


def validate(prompts: Prompts, ignored: Collection[str]) -> Validation:
    """Check each speaker's signals in `prompts.timeline`. `ignored` is `--ignore-design`.

    Raises `DataError` for swapped sensors, since either side may have the right names.
    """
    timeline, phrases = prompts.timeline, prompts.phrases
    token_labels = np.full(len(timeline.interval_label), -1)
    token_labels[phrases.tokens] = phrases.labels
    recordings_by_speaker = defaultdict(list)
    for index in dict.fromkeys(phrases.recording[phrases.order].tolist()):
        recordings_by_speaker[timeline.takes[index].utterance.speaker].append(index)
    faults, clock_errors, geometries = list[Fault](), dict[Modality, str](), []
    scoring = None if "clocks" in ignored else _assign_folds(prompts)
    for speaker, recordings in recordings_by_speaker.items():
        signals: dict[Modality, TimedValues | None] = {"audio": _sample_audio(timeline, recordings)}
        validator = None
        if stretches := sample_stretches(timeline, recordings):
            movements = {s.name: measure_movement(stretches, s) for s in stretches.sensors}
            geometries.append(measure_geometry(speaker, stretches, movements))
            row_recordings = stretches.recordings[stretches.row_stretches]
            signals["ema"] = TimedValues(stretches.samples, row_recordings, stretches.row_times)
            if "sensors" not in ignored:
                validator = SensorValidator(stretches, movements, token_labels)
                faults += validator.iter_physical_faults()
        errors = _find_clock_errors(timeline, recordings, signals, *scoring) if scoring else {}
        prefix = f"{speaker}: " if len(recordings_by_speaker) > 1 else ""
        clock_errors |= {modality: prefix + error for modality, error in errors.items()}
        # On a wrong clock, no stretch's fit to its labels means anything.
        if validator and "ema" not in errors:
            faults += validator.iter_label_faults()
    return Validation(
        _mask_timeline(timeline, faults), tuple(faults), clock_errors, tuple(geometries)
    )


def _assign_folds(prompts: Prompts) -> tuple[Integers, Integers] | None:
    """Return each interval's label and fold for `DelayEstimator`, or None with too few texts."""
    timeline, tokens = prompts.timeline, prompts.varying_tokens
    if not len(tokens):
        return None
    try:
        kind, groups, *_ = choose_groups(
            prompts, tokens, timeline.interval_label[tokens], None, None
        )
    except Withheld:
        return None
    if kind != "text":
        groups = numbered(groups, timeline.interval_span[0, tokens] // FOLD_BLOCK_SECONDS)
    if len(np.unique(groups)) < LEAST_TEXTS:
        return None
    labels, folds = np.full((2, len(timeline.interval_label)), -1)
    labels[tokens], folds[tokens] = (
        numbered(timeline.interval_label[tokens]),
        numbered(groups) % FOLD_COUNT,
    )
    return labels, folds


def _find_clock_errors(
    timeline: Timeline,
    recordings: Sequence[int],
    signals: Mapping[Modality, TimedValues | None],
    labels: Integers,
    folds: Integers,
) -> dict[Modality, str]:
    tracks = (timeline.takes[index].utterance.ema for index in recordings)
    rate = next((track.rate for track in tracks if track), 0.0)
    return {
        modality: describe_delay(delay, modality, rate)
        for modality, signal in signals.items()
        if signal
        and (
            delay := DelayEstimator(timeline, signal, labels, folds).estimate(
                DELAY_LIMITS[modality]
            )
        )
    }


def _sample_audio(timeline: Timeline, recordings: Sequence[int]) -> TimedValues | None:
    """Return some columns of the first audio representation, if the analysis reads any."""
    frame_count = sum(len(timeline.takes[index].times) for index in recordings)
    parts = []
    for index in recordings:
        recording = timeline.takes[index]
        features, status = next(iter(recording.audio_features.values()), (None, None))
        if features is None or status is None or len(recording.times) < 2:
            continue
        # The search for drift starts from the first minute alone, which bounds the stride.
        min_stride = max(round(GRID_SECONDS / (recording.times[1] - recording.times[0])), 1)
        stride = max(min_stride, min(frame_count // MAX_ROW_COUNT, 5 * min_stride))
        if len(rows := np.flatnonzero(status == USABLE)[::stride]):
            column_step = math.ceil(features.shape[1] / MAX_AUDIO_COLUMN_COUNT)
            values = features.take(rows, axis=0)[:, ::column_step].astype(np.float32)
            parts.append((values, np.full(len(rows), index), recording.times[rows]))
    return TimedValues(*map(np.concatenate, zip(*parts, strict=True))) if parts else None


def _mask_timeline(timeline: Timeline, faults: Sequence[Fault]) -> Timeline:
    faults_by_recording = defaultdict(list)
    for fault in faults:
        if fault.action == "masked":
            faults_by_recording[fault.speaker, fault.utterance].append(fault)
    recordings = list(timeline.takes)
    for index, recording in enumerate(recordings):
        utterance = recording.utterance
        if utterance.ema and (
            masked := faults_by_recording.get((utterance.speaker, utterance.name))
        ):
            recordings[index] = recording.with_track(mask_faults(utterance.ema, masked))
    return timeline.with_takes(recordings)

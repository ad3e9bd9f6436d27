"""Levelling a model's input against steps and drift. The measured signals stay as they are."""

import copy
from dataclasses import dataclass, replace

import numpy as np

from artmi_engine.arrays import Floats, Mask, freeze
from artmi_engine.frames.design import messages
from artmi_engine.frames.design.model import Design
from artmi_engine.frames.design.phrase_means import compute_phrase_means, list_channels
from artmi_engine.frames.design.phrases import Phrases
from artmi_engine.frames.design.position_steps import compute_step_offsets
from artmi_engine.frames.extraction import MISSING, USABLE
from artmi_engine.frames.take import Take
from artmi_engine.frames.timeline import Timeline


@dataclass(frozen=True, eq=False)
class Levelling:
    phrases: Phrases

    offsets: Floats
    """(phrases, channels), to add to the tracks. NaN marks a phrase without a baseline."""

    audio_baseline_mask: Mask | None = None
    """The frames whose mean is subtracted from each phrase's audio features."""

    statement: str | None = None
    """What the user is told. Steps have a sentence of their own."""

    def __post_init__(self) -> None:
        freeze([self.offsets])


def compute_levelling(design: Design) -> Levelling | None:
    """Return the offsets for a model of the phone, or None if there is nothing to level."""
    prompts, baseline_mask = design.prompts, design.baseline_mask
    if baseline_mask is not None and (design.blocks == "surroundings" or design.has_drift):
        offsets = -compute_phrase_means(prompts.timeline, prompts.phrases, baseline_mask).residuals
        if design.has_drift:
            return Levelling(prompts.phrases, offsets, None, messages.DRIFT_LEVELLED)
        statement = messages.describe_block_levelling(design.order)
        return Levelling(prompts.phrases, offsets, baseline_mask, statement)
    # The user accepted the blocks, and a step between two of them could be the label's own effect.
    if not design.steps or design.order_predicts_labels:
        return None
    return Levelling(prompts.stretches, compute_step_offsets(prompts, design.steps))


def apply_levelling(timeline: Timeline, levelling: Levelling) -> Timeline:
    """Return a timeline with the same frames, whose recordings are levelled copies."""
    recordings = _offset_tracks(timeline, levelling.phrases, levelling.offsets)
    if (baseline_mask := levelling.audio_baseline_mask) is not None:
        recordings = [
            replace(r, audio_features=copy.deepcopy(r.audio_features)) for r in recordings
        ]
        _centre_audio(timeline.with_takes(recordings), levelling.phrases, baseline_mask)
    return timeline.with_takes(recordings)


def _offset_tracks(timeline: Timeline, phrases: Phrases, offsets: Floats) -> list[Take]:
    recordings, channels = list(timeline.takes), list_channels(timeline)
    for index in np.unique(phrases.recording[offsets.any(axis=1)]).tolist():
        if track := recordings[index].utterance.ema:
            phrase_range = slice(*phrases.recording.searchsorted([index, index + 1]))
            columns = [channels.index(name) for name in track.channels]
            shifts = offsets[phrase_range][:, columns].astype(np.result_type(track.samples, "f4"))
            sample_phrases = phrases.start[phrase_range].searchsorted(track.times, "right") - 1
            samples = track.samples + shifts[sample_phrases]
            recordings[index] = recordings[index].with_track(replace(track, samples=samples))
    return recordings


def _centre_audio(timeline: Timeline, phrases: Phrases, baseline_mask: Mask) -> None:
    """Subtract in place each phrase's mean audio features over `baseline_mask`."""
    first_rows = timeline.utterance.searchsorted(phrases.recording)
    for phrase, recording in enumerate(phrases.recording.tolist()):
        row_range = phrases.first_row[phrase : phrase + 2]
        frames = slice(*(row_range - first_rows[phrase]))
        for features, status in timeline.takes[recording].audio_features.values():
            is_baseline = baseline_mask[slice(*row_range)] & (status[frames] == USABLE)
            if is_baseline.any():
                values = np.asarray(features[frames])
                features[frames] = values - values[is_baseline].mean(axis=0)
            else:
                status[frames] = MISSING

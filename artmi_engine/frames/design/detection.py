"""Detecting a speaker's design from the labels, the order of recording and the measured tracks."""

from collections.abc import Collection

import numpy as np

from artmi_engine.arrays import Integers, numbered
from artmi_engine.errors import Withheld
from artmi_engine.frames.design.baseline import detect_drift, find_baseline
from artmi_engine.frames.design.confounds import order_predicts
from artmi_engine.frames.design.grouping import choose_groups
from artmi_engine.frames.design.groups import labels_recur
from artmi_engine.frames.design.model import Blocks, Design, DesignSettings
from artmi_engine.frames.design.position_steps import PositionStep, find_position_steps
from artmi_engine.frames.design.prompts import Prompts
from artmi_engine.frames.design.recording_order import RecordingOrder


def detect_design(
    prompts: Prompts, pauses: Collection[str], order: RecordingOrder, settings: DesignSettings
) -> Design:
    """Return the design of the recordings in `prompts.timeline`, whose signals are only read."""
    timeline = prompts.timeline
    run_ids = _number_runs(prompts)
    allows_for_order = "blocks" not in settings.ignored and order.status != "random"
    is_blocked = _order_predicts_labels(prompts, settings, None)
    blocks: Blocks | None = None
    if is_blocked and allows_for_order and _runs_remove_blocks(prompts, settings, run_ids):
        blocks, is_blocked = "runs", False

    is_speech = ~timeline.labelled(pauses)
    baseline_mask = find_baseline(prompts, is_speech) if is_blocked or prompts.has_slots else None
    may_be_blocked = order.status == "unknown" and prompts.has_slots
    if allows_for_order and (is_blocked or may_be_blocked):
        if baseline_mask is not None:
            blocks = "surroundings"
        elif is_blocked or len(prompts.varying_tokens) == prompts.phrase_count:
            blocks = "confounded"

    # A rest position varies more than the mean of speech, so it is used only if labels are blocked.
    uses_baseline = baseline_mask is not None and (is_blocked or is_speech[baseline_mask].all())
    steps: tuple[PositionStep, ...] = ()
    if "shifts" not in settings.ignored and (uses_baseline or not is_blocked):
        steps = find_position_steps(
            prompts, baseline_mask if uses_baseline else None, is_speech, run_ids
        )

    has_drift = (
        baseline_mask is not None
        and "blocks" not in settings.ignored
        and blocks != "surroundings"
        and detect_drift(prompts, baseline_mask, steps, run_ids)
    )
    held_out_runs = run_ids if blocks == "runs" else None
    return Design(
        settings, prompts, order, is_blocked, blocks, held_out_runs, baseline_mask, has_drift, steps
    )


def _number_runs(prompts: Prompts) -> Integers:
    """Return a number for each phrase, shared by consecutive repetitions of a prompt."""
    ordered_prompts = prompts.prompt_ids[prompts.phrases.order]
    # With a single prompt, each phrase is a run of its own.
    is_new_run = (np.diff(ordered_prompts) != 0) | (not ordered_prompts.any())
    return np.append(0, is_new_run.cumsum())[prompts.phrases.ranks]


def _order_predicts_labels(
    prompts: Prompts, settings: DesignSettings, run_ids: Integers | None
) -> bool:
    if not len(tokens := prompts.varying_tokens):
        return False
    labels, phrases = prompts.timeline.interval_label[tokens], prompts.phrases
    try:
        groups = choose_groups(prompts, tokens, labels, settings.hold_out, run_ids).groups
    except Withheld:
        return False
    return order_predicts(labels, phrases.ranks[phrases.of_interval[tokens]], groups)


def _runs_remove_blocks(prompts: Prompts, settings: DesignSettings, run_ids: Integers) -> bool:
    """Return whether each text has several runs, and the order of those predicts no label."""
    tokens = prompts.varying_tokens
    texts, token_runs = prompts.text_ids[-1][tokens], run_ids[prompts.phrases.of_interval[tokens]]
    return labels_recur(numbered(texts), token_runs) and not _order_predicts_labels(
        prompts, settings, run_ids
    )

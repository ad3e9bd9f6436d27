"""What the default `pipeline` does for a speaker, up to its estimates, and what that shows."""

import itertools
from collections.abc import Iterator, Mapping

import numpy as np

from artmi_engine import ArtmiError, FrameTable, Speaker, TooLittleData, Withheld
from artmi_engine.analyses.check.utterances import WHOLE, Finding
from artmi_engine.arrays import run_starts
from artmi_engine.data.phonology.factors import Factors
from artmi_engine.frames.design.groups import LEAST_GROUPS
from artmi_engine.frames.design.messages import describe_step
from artmi_engine.frames.validation.messages import describe_faults, group_faults
from artmi_engine.parallel.progress import Stage
from artmi_engine.stats.intervals import DEVIATIONS_PER_MAD
from artmi_engine.stats.scoring import Estimation
from artmi_engine.stats.target import Target

# An utterance is named if it scores this many robust deviations below the median, and under half.
DEVIATIONS = 4.0
LEAST_BITS, LEAST_SHARE = 0.3, 0.1
# A token or two may score low just by being hard to tell from their like.
LEAST_FRAMES, LEAST_TOKENS = 30, 6
MISFIT = "its labels do not fit its movement"
FAULT_KINDS = {
    "spike": "a sensor has spikes",
    "dead": "a sensor is dead",
    "unrelated": "a sensor does not follow the labels",
    "mirrored": "an axis is mirrored",
    "rescaled": "a stretch is in another unit",
    "copy": "a recording is a copy",
}
NO_LABELS = (
    "there are no labels, so only cluster, invert, apply and export --what samples can run; add "
    "label files, or align transcripts with the Montreal Forced Aligner or WebMAUS"
)


def rehearse(speaker: Speaker, estimation: Estimation, files: Mapping[str, str]) -> list[Finding]:
    """`files` gives each utterance's label file."""
    findings: list[Finding] = []

    def say(severity: str, problem: object) -> None:
        findings.append(Finding.of_speaker(speaker.name, severity, str(problem)))

    if not speaker.usable.takes:  # Each has an error of its own.
        return findings
    try:
        views, labelled = [*speaker.views(), *speaker.controls()], any(speaker.speech.tiers)
        rows = (
            speaker.select_classed(views, Factors([], None), allow_invalid=True)[1]
            if labelled
            else speaker.select(views, labelled=False, allow_invalid=True)
        )
    except ArtmiError as error:
        say("error", error)
    else:
        try:
            if not labelled:
                raise TooLittleData(NO_LABELS)
            speaker.hold_out(rows)
            tracks = [view for view in views if view.stream.modalities == ["ema"]]
            moving = [view for view in tracks if not view.stream.is_control]
            if moving and "ema" not in speaker.speech.validation.clock_errors:
                findings += _misfits(speaker.table(moving, rows), estimation, speaker, files)
        except TooLittleData as error:
            say("note", error)
        except Withheld as error:
            say("warning", f"there will be no figure: {error}")
    if "design" in speaker.record:
        for cause in speaker.speech.validation.clock_errors.values():
            say("warning", f"figures will be withheld: {cause}")
    for faults in group_faults(speaker.faults):
        severity = "note" if faults[0].action == "kept" else "warning"
        for _, file_faults in itertools.groupby(faults, lambda fault: fault.file):
            first, *_ = in_file = list(file_faults)
            findings.append(
                Finding(first.file, severity, describe_faults(in_file), FAULT_KINDS[first.kind])
            )
    for step in speaker.tabulate_steps():
        # Sensors are glued on anew for a session, whereas a condition may truly move them.
        if step["large"] and step["confounded_key"] in (None, "session"):
            problem = f"{describe_step(step)}; compare positions only on one side of that step"
            findings.append(Finding(step["file"], "warning", problem, "a sensor moved"))
    for warning in speaker.label_warnings:
        say("warning", warning)
    for statement in speaker.statements:
        say("note", statement)
    return findings


def _misfits(
    table: FrameTable, estimation: Estimation, speaker: Speaker, files: Mapping[str, str]
) -> Iterator[Finding]:
    """The utterances whose labels do not fit their movement."""
    names, first, utterance = np.unique(table.utterance, return_index=True, return_inverse=True)
    target = Target(table.label, table.group, strata=table.place)
    with Stage(1, f"Checking the labels of {speaker.name}").item(0):
        scores = estimation.scores(table.features.copy(), target, speaker.jobs).bits
    frames = np.bincount(utterance)
    bits = np.bincount(utterance, scores) / frames
    if (usual := np.median(bits)) < min(LEAST_BITS, LEAST_SHARE * target.entropy):
        problem = (
            f"the movement says only {max(usual, 0):.2f} bits about the labels; "
            "the corpus may be small, or its labels out of step (see `artmi sweep lag`)"
        )
        few = target.groups.max() + 1 < LEAST_GROUPS
        yield Finding.of_speaker(speaker.name, "note" if few else "warning", problem)
        return
    starts = run_starts(target.labels, utterance)
    judged = (frames >= LEAST_FRAMES) & (np.bincount(utterance[starts]) >= LEAST_TOKENS)
    margin = DEVIATIONS * DEVIATIONS_PER_MAD * np.median(np.abs(bits - usual))
    low = judged & (bits < min(usual - margin, usual / 2)) & (usual >= LEAST_BITS)
    groups = table.group[first]
    for index in sorted(np.flatnonzero(low), key=bits.__getitem__):
        # A text of rare phones scores low in all its takes.
        others = np.delete(bits, index)[np.delete(groups, index) == groups[index]]
        if len(others) and bits[index] > np.median(others) - margin:
            continue
        problem = f"{MISFIT}: it scores {bits[index]:.1f} bits, where {usual:.1f} is usual"
        yield Finding(files.get(names[index], WHOLE), "warning", problem, MISFIT)

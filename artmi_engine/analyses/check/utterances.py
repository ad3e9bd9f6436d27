"""What one utterance shows on its own, and the facts to compare it with others by."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from artmi_engine import ArtmiError, Floats, NeedsSettings, Signal, Tier, true_runs
from artmi_engine.analyses.check.presenter import kind_of
from artmi_engine.corpus.assembly import StoredUtterance
from artmi_engine.corpus.discovery import Found
from artmi_engine.corpus.formats import read_with
from artmi_engine.corpus.gaps import SILENT
from artmi_engine.corpus.labels import is_pause
from artmi_engine.data.phonology.spelling import clean_label
from artmi_engine.data.sensors import find_sensors
from artmi_engine.data.utterance import Entry, Utterance
from artmi_engine.frames.layout import is_recorded
from artmi_engine.frames.validation.recording_faults import LABEL_SLACK, LENGTH_SLACK

WHOLE = "."
OVERLAP_SLACK = 0.001
FULL_SCALE, CLIPPED_SHARE, SILENT_RMS = 0.999, 0.001, 1e-4


class Finding(NamedTuple):
    file: str
    severity: str
    problem: str

    kind: str = ""
    """The same for findings that are shown as one. By default it follows from the wording."""

    @classmethod
    def of_speaker(cls, name: str, severity: str, problem: str) -> Finding:
        problem = problem.removeprefix(f"speaker {name}: ")
        return cls(WHOLE, severity, f"speaker {name}: {problem}", kind_of(problem))


class Movement(NamedTuple):
    centre: Floats
    spread: float
    largest_step: float
    step_time: float


@dataclass(frozen=True, eq=False)
class Facts:
    """An utterance without its samples."""

    name: str
    files: dict[str, str]
    """The first file of each role that it has: track, audio, labels."""

    seconds: float
    rates: dict[str, float]
    sensors: tuple[str, ...]
    movements: dict[str, Movement]
    tiers: list[Tier]

    def file(self, role: str) -> str:
        return self.files.get(role) or next(iter(self.files.values()), self.name)


def examine(utterance: Utterance, files: dict[str, str]) -> tuple[Facts, list[Finding]]:
    """The utterance must be `settled`."""
    ema, audio = utterance.ema, utterance.audio
    signals = {role: s for role, s in (("track", ema), ("audio", audio)) if s}
    sensors = find_sensors(tuple(ema.channels)) if ema else {}
    first = next(iter(files.values()), utterance.name)
    silent = SILENT in utterance.counts and not audio
    held = [*signals, *["audio"] * silent, *["labels"] * bool(utterance.tiers)]
    files = {role: files.get(role, first) for role in held}
    findings = [Finding(path, "note", remark) for path, remark in utterance.notes]
    movements = {}
    for sensor in sensors.values():
        assert ema is not None
        columns = list(sensor.columns.values())
        points = ema.samples[:, columns].astype(np.float64)
        present = np.isfinite(points.sum(axis=1)) & is_recorded(ema, columns)
        if present.any() and (sensor.is_reference or np.ptp(points[present], axis=0).any()):
            movements[sensor.name] = _movement(ema, points, present)
            findings += _dropouts(files["track"], sensor.name, present, ema.rate)
    if silent:
        findings.append(Finding(files["audio"], "warning", "the audio is silent"))
    if audio:
        findings += _sound(files["audio"], audio)
    if ema and audio and abs(ema.end - audio.end) > LENGTH_SLACK:
        problem = f"the track ends at {ema.end:.2f} s, and the audio at {audio.end:.2f} s"
        findings.append(Finding(files["track"], "warning", problem))
    facts = Facts(
        utterance.name,
        files,
        next((signal.end for signal in signals.values()), 0.0),
        {role: signal.rate for role, signal in signals.items()},
        tuple(sensor.name for sensor in sensors.values()),
        movements,
        list(utterance.tiers),
    )
    return facts, findings


def _movement(track: Signal, points: Floats, present: np.ndarray) -> Movement:
    steps = np.linalg.norm(np.diff(np.where(present[:, None], points, np.nan), axis=0), axis=1)
    steps = np.append(np.nan_to_num(steps), 0)
    spread = float(np.sqrt(points[present].var(axis=0).sum()))
    at = int(steps.argmax())
    return Movement(points[present].mean(axis=0), spread, steps[at], track.start + at / track.rate)


def _dropouts(file: str, sensor: str, present: np.ndarray, rate: float) -> Iterator[Finding]:
    if len(gaps := np.diff(true_runs(~present))):
        share = gaps.sum() / len(present)
        amount = f"{share:.1%}" if share >= 0.001 else "under 0.1%"
        problem = (
            f"sensor {sensor} drops out for {amount} of the time, "
            f"for up to {1000 * gaps.max() / rate:.0f} ms"
        )
        yield Finding(file, "warning", problem, "a sensor drops out")


def _sound(file: str, audio: Signal) -> Iterator[Finding]:
    peaks, moments = [], np.zeros(2)
    for _, piece in audio.pieces():
        sizes = np.abs(samples := np.nan_to_num(piece[:, 0].astype(np.float32, copy=False)))
        # Sound stored as whole numbers has its own full scale, which shows as a repeated peak.
        peak = max(1.0, sizes.max())
        peaks.append((peak, np.count_nonzero(sizes >= FULL_SCALE * peak)))
        moments += samples.sum(dtype=float), np.square(sizes).sum(dtype=float)
    clipped = sum(count for peak, count in peaks if peak >= FULL_SCALE * max(peaks)[0])
    if (share := clipped / len(audio)) > CLIPPED_SHARE:
        yield Finding(file, "warning", f"{share:.1%} of the audio is clipped")
    mean, square = moments / len(audio)
    if square - mean**2 < SILENT_RMS**2:
        yield Finding(file, "warning", "the audio is silent")


def examine_labels(facts: Facts, tier: Tier, pauses: Collection[str]) -> Iterator[Finding]:
    file, order = facts.file("labels"), np.argsort(tier.starts)
    if not any(label and not is_pause(label, pauses) for label in map(clean_label, tier.labels)):
        problem = f"tier {tier.name!r} holds no phone, as after a failed alignment"
        yield Finding(file, "warning", problem)
    overlaps = np.maximum.accumulate(tier.ends[order])[:-1] - tier.starts[order][1:]
    if (overlaps > OVERLAP_SLACK).any():
        at = tier.starts[order][1 + np.argmax(overlaps > OVERLAP_SLACK)]
        problem = f"intervals of tier {tier.name!r} overlap at {at:.3f} s"
        yield Finding(file, "warning", problem)
    late = [
        clean_label(tier.labels[i]) for i in np.flatnonzero(tier.ends > facts.seconds + LABEL_SLACK)
    ]
    if phones := [label for label in late if label and not is_pause(label, pauses)]:
        problem = f"{len(phones)} phones run past the recording's end at {facts.seconds:.2f} s"
        yield Finding(file, "warning", problem)
    elif any(late):
        yield Finding(file, "note", "a last pause runs past the recording's end, which is harmless")


def files_of(entry: Entry) -> Sequence[Found]:
    return entry.files if isinstance(entry, StoredUtterance) else ()


def broken(entry: Entry, first: ArtmiError, asked: dict[str, str]) -> Iterator[Finding]:
    """An utterance stops at its first broken file, but the others may be broken too."""
    faults = []
    for found in files_of(entry):
        try:
            read_with(found.reader, found.path)
        except ArtmiError as error:
            faults.append(error)
    for fault in faults or [first]:
        file, problem = entry.name, str(fault)
        for found in files_of(entry):
            if problem.startswith(prefixes := (f"{found.path}: ", f"{found.relative}: ")):
                file, problem = (
                    found.relative,
                    problem.removeprefix(prefixes[0]).removeprefix(prefixes[1]),
                )
        if isinstance(fault, NeedsSettings):
            asked.setdefault("columns" if "columns" in fault.starter else "rate", fault.starter)
        yield Finding(file, "error", problem)

"""What the user is told about faults: the cause, what was done, and the remedy."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from artmi_engine.arrays import Row
from artmi_engine.errors import counted, first_few
from artmi_engine.frames.fault import Fault
from artmi_engine.frames.validation.clocks import Delay
from artmi_engine.methods.protocols import Modality

CAUSES = {
    "spike": "{subject} has spikes",
    "dead": "{subject} is dead, with nothing but jitter,",
    "unrelated": "{subject} does not follow the labels, as if detached or out of step,",
    "mirrored": "the axis {detail} of {subject} is mirrored",
    "rescaled": "{subject} is in another unit",
}
REMEDIES = {
    "mirrored": "; export them again with the same orientation to use them",
    "rescaled": "; convert them to use them",
}
AGREE_ON_GEOMETRY = (
    "give each speaker's unit in the artmi.toml of their folder, align them with --preprocess "
    "procrustes, or take one at a time with --speaker"
)


def group_faults(faults: Iterable[Fault]) -> list[list[Fault]]:
    """Return the faults that one message covers, in lists."""
    groups = defaultdict(list)
    for fault in faults:
        detail = None if fault.kind == "copy" else fault.detail
        groups[fault.kind, fault.sensor, fault.action, detail].append(fault)
    return list(groups.values())


def describe_faults(faults: Sequence[Fault]) -> str:
    """Return one line about `faults`, which are a list from `group_faults`."""
    first = faults[0]
    if first.kind == "copy":
        pairs = first_few((f"{fault.file} of {fault.detail}" for fault in faults), 2)
        return f"a copy counts once, so {counted(len(faults), 'recording')} went unused: {pairs}"
    subject = f"sensor {first.sensor}" if first.sensor else "the track"
    cause = CAUSES[first.kind].format(subject=subject, detail=first.detail)
    return f"{cause} in {_describe_locations(faults)}; {_describe_action(first)}"


def summarise_faults(rows: Sequence[Row]) -> Iterator[str]:
    """Yield sentences for the methods paragraph from the table `faults`, without any names."""
    masked = {(row["speaker"], row["utterance"]) for row in rows if row.get("action") == "masked"}
    if masked:
        yield f"Faulty samples in {counted(len(masked), 'recording')} were treated as missing."
    if copy_count := sum(row.get("kind") == "copy" for row in rows):
        yield f"We left out {counted(copy_count, 'duplicate recording')}."


def describe_delay(delay: Delay, modality: Modality, rate: float) -> str:
    """Return the cause and the remedy for the delay of `modality`, whose tracks have `rate` Hz."""
    signal = "the tracks" if modality == "ema" else "the audio"
    offset_ms = -round(1000 * delay.seconds)
    causes, settings = [], []
    if offset_ms:
        causes.append(f"{abs(offset_ms)} ms {'late' if offset_ms < 0 else 'early'}")
        settings.append(f"{'' if modality == 'ema' else 'audio_'}offset_ms = {offset_ms}")
    if delay.drift:
        causes.append(f"drifting by {abs(delay.drift):.3%}")
        if modality == "ema":
            settings.append(f"rate = {rate / (1 - delay.drift):.7g}")
    remedy = f"set {' and '.join(settings)} in artmi.toml"
    if offset_ms:
        remedy += ", on top of any offset that is there"
    if delay.drift and modality == "audio":
        remedy = "align the labels with this audio again"
    return f"against the labels, the clock of {signal} is {' and '.join(causes)}; {remedy}"


def _describe_locations(faults: Sequence[Fault]) -> str:
    files = list(dict.fromkeys(fault.file for fault in faults))
    if len(files) == 1:
        spans = (f"{fault.start:.2f} to {fault.end:.2f} s" for fault in faults)
        return f"{files[0]} ({first_few(spans, 3)})"
    return (
        f"{counted(len(files), 'recording')}, from {files[0]} to {files[-1]} (see the table faults)"
    )


def _describe_action(fault: Fault) -> str:
    if fault.action == "masked":
        return f"those samples count as missing{REMEDIES.get(fault.kind, '')}"
    if fault.action == "kept":
        return f"that follows the key {fault.detail}, so it is taken for an effect and kept"
    if fault.detail:
        return (
            f"that follows the key {fault.detail}; if the sensor failed, --exclude those recordings"
        )
    return (
        "if it failed, --exclude those recordings, and if a bite block held it, give that "
        "condition a column in utterances.csv"
    )

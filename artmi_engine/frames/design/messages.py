"""Sentences about a design, for notices, `check` and the methods paragraph."""

from collections.abc import Iterator, Sequence

from artmi_engine.arrays import Row
from artmi_engine.errors import counted, first_few
from artmi_engine.frames.design.groups import LEAST_TEXTS
from artmi_engine.frames.design.prompts import Prompts
from artmi_engine.frames.design.recording_order import RecordingOrder

TEXTS_HELD_OUT = "All recordings of a text were held out together."
RECORDINGS_HELD_OUT_AS_REQUESTED = (
    "Recordings were held out, as requested, so the figures are about these very texts."
)
RECORDINGS_OF_THESE_WORDS_HELD_OUT = (
    "Most labels occur in only one or two texts, so recordings were held out, and the figures are "
    "about these words and no others."
)
WORDS_HELD_FIXED = (
    "Each word was recorded several times with each value, so recordings were held out, and the "
    "figures are about these words, given the word."
)
RUNS_HELD_OUT = "Repetitions of a text were recorded in runs, so each run was held out whole."
HEAD_CORRECTED = (
    "The reference sensors moved together, so the tracks were corrected for head movement."
)
DRIFT_LEVELLED = (
    "Positions varied between repetitions, so models of the phone saw them relative to each "
    "recording's baseline."
)
LABELS_DO_NOT_RECUR = (
    "most labels occur in only one or two texts, so no model can learn them from the others; "
    "drop --hold-out text to ask about these words"
)
STATE_THE_ORDER = (
    'set recording_order = "random" in artmi.toml if the order was randomised, or else give it as '
    "a column recording_order in utterances.csv"
)


def describe_too_few_texts(text_count: int) -> str:
    return (
        f"holding out by text requires {LEAST_TEXTS} distinct texts, and there are only "
        f"{counted(text_count, 'text')}; record more, or ask about these very texts with "
        "--hold-out utterance"
    )


def describe_confounded_phones(order: RecordingOrder) -> str:
    remedy = "--ignore-design blocks accepts that risk"
    return (
        f"{_describe_order(order, 'label')}, and the recordings have no baseline beyond the "
        "token's influence, so drift cannot be told from movement; keep 0.3 s around each token, "
        f"or {STATE_THE_ORDER if order.status == 'unknown' else f'else {remedy}'}"
    )


def describe_confounded_key(order: RecordingOrder, key: str) -> str:
    remedy = STATE_THE_ORDER
    if order.status != "unknown":
        remedy = "--ignore-design blocks accepts that risk"
    return f"{_describe_order(order, key)}, so drift could pass for information; {remedy}"


def describe_block_levelling(order: RecordingOrder) -> str:
    cause = _describe_order(order, "label")
    return (
        f"{cause[0].upper()}{cause[1:]}, so models of the phone saw each recording relative to its "
        "baseline, which removes drift and any posture held throughout."
    )


def describe_prompts(prompts: Prompts) -> Iterator[str]:
    if prompts.phrases.is_split:
        yield "Recordings with several prompts were split into phrases."
    unit = "phrase" if prompts.phrases.is_split else "recording"
    if carriers := prompts.carriers:
        quoted = first_few((f"“{carrier}”" for carrier in carriers), 3)
        yield (
            f"The {unit}s share the carrier {'phrases' if carriers[1:] else 'phrase'} {quoted}, so "
            "only what varies was scored, and only beyond what its position reveals."
        )
    elif prompts.has_slots:
        yield (
            f"The {unit}s hold single words or tokens, which were scored only beyond what their "
            "position reveals."
        )
    if prompts.repeated_fraction:
        texts = counted(prompts.text_count, "word" if prompts.has_slots else "text")
        yield f"The {counted(prompts.phrase_count, unit)} repeat {texts}."


def describe_step(row: Row) -> str:
    """Return a clause about one row of the table `position_steps`."""
    time = "" if row["time"] is None else f" at {row['time']:.1f} s"
    cause = f", where the {key} changes" if (key := row["confounded_key"]) else ""
    return (
        f"sensor {row['stream']} moved by {_format_magnitude(row)} before "
        f"{row['utterance']}{time}{cause}"
    )


def summarise_steps(rows: Sequence[Row], *, with_location: bool = True) -> str:
    """Return one sentence about one or more rows of the table `position_steps`.

    `with_location` names the recording of a single step.
    """
    treatment = "measurements were left as recorded"
    if any(row["levelled"] for row in rows):
        treatment = "this was levelled for models of the phone only"
    if len(rows) == 1 and with_location:
        return f"The {describe_step(rows[0])}; {treatment}."
    keys = [row["confounded_key"] for row in rows if row["confounded_key"]]
    cause = ""
    if keys:
        count = "" if len(keys) == len(rows) else f"{len(keys)} of them "
        cause = f", {count}where the {' or '.join(dict.fromkeys(keys))} changes"
    streams = dict.fromkeys(row["stream"] for row in rows)
    sensors = " and ".join(streams) if len(streams) <= 2 else f"{len(streams)} sensors"
    largest = _format_magnitude(max(rows, key=lambda row: row["magnitude"]))
    return (
        f"The mean position of {sensors} shows {counted(len(rows), 'step')} of up to {largest}"
        f"{cause}; {treatment}."
    )


def _format_magnitude(row: Row) -> str:
    return f"{float(f'{row["magnitude"]:.2g}'):g} {row['unit'] or 'file units'}"


def _describe_order(order: RecordingOrder, key: str) -> str:
    if order.status == "unknown":
        return "the order of recording is unknown"
    return f"the order of recording predicts the {key}"

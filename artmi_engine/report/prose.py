"""What went into any result, in words, from its provenance and rows alone."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from artmi_engine.arrays import Row
from artmi_engine.errors import counted, first_few
from artmi_engine.frames.conditions import Condition
from artmi_engine.frames.design.messages import summarise_steps
from artmi_engine.frames.fault import FAULTS
from artmi_engine.frames.step_table import POSITION_STEPS
from artmi_engine.frames.validation.messages import summarise_faults
from artmi_engine.report.phrases import listed, ranged
from artmi_engine.results.result import Result

IGNORED = {
    "carrier": "carrier phrases",
    "blocks": "the order of recording",
    "shifts": "steps in sensor position",
    "head": "head movement",
    "sensors": "failed sensors",
    "clocks": "differences between clocks",
}
PAIRED_TESTS = "Streams were compared by Bonferroni-corrected paired tests"
# With fewer speakers, their own figures say more than their mean.
MIN_SPEAKERS_FOR_MEANS = 4
NUMBER = re.compile(r"(?<= )\d[\d,]*(?= )")


def on_software(result: Result) -> str:
    provenance = result.provenance
    plugins = [
        f"{method['package']} {method['version']}"
        for method in filter(None, [provenance.get("analysis"), *provenance["methods"]])
        if method["version"] and method["package"] != "artmi"
    ]
    software = listed([f"artmi {provenance['versions']['artmi']}", *plugins])
    return f"We used {software}, with seed {provenance['options']['seed']}."


def used(result: Result, kind: str) -> list[str]:
    methods = [method for method in result.provenance["methods"] if method["kind"] == kind]
    return list(dict.fromkeys(method["phrase"] for method in methods))


def records_of(result: Result) -> list[dict[str, Any]]:
    return [result.provenance["speakers"].get(name, {}) for name in speakers_of(result)]


def on_frames(result: Result, representations: int | None = None) -> Iterator[str]:
    options, records = result.provenance["options"], records_of(result)
    if not records or any("frames" not in record for record in records):
        return
    pooled = options.get("pooled", options.get("split") == "speaker")
    utterances, frames = (
        sum(record[key] for record in (records[:1] if pooled else records))
        for key in ("utterances", "frames")
    )
    kind = "synthetic utterance" if result.provenance["corpus"].get("synthetic") else "utterance"
    speakers = counted(len(records), "speaker")
    if len(records) > 1 and not pooled:
        speakers += ", each separately"
    yield f"We analysed {counted(utterances, kind)} of {speakers}{describe_rates(result)}."
    yield from on_selection(result)
    yield _describe_streams(records)
    described = "; ".join(used(result, "representation")[:representations])
    yield f"Frames, {options['hop_ms']:g} ms apart, held {described}."
    if any(record["tier"] for record in records):
        pauses = "Pauses were kept" if options["with_pauses"] else "Pauses were left out"
        yield f"{pauses}; each of {frames:,} frames took the label at its centre."
    factors = [name for name in options.get("factor", []) if name != "phone"]
    # A table of the user's own is recorded by its file name and digest.
    tables = (record["phone_set"] for record in records if record.get("phone_set"))
    if sets := listed(
        "a custom phone table" if "(SHA" in t else f"the phone table {t}" for t in tables
    ):
        yield f"Labels were mapped to {listed(factors) or 'classes'} by {sets}."
    elif factors:
        yield f"Tokens were classed by their {listed(factors)}."
    if factors := [name for record in records for name in record.get("without_nil", ())]:
        yield f"For {listed(factors)}, only the phones to which it applies were scored."


def describe_rates(result: Result) -> str:
    """Return the sampling rates in parentheses, after a space; nothing if none was recorded."""
    rates = []
    for key, signal, scale, unit in (
        ("track_hz", "EMA", 1, "Hz"),
        ("audio_hz", "audio", 1000, "kHz"),
    ):
        if values := [
            rate / scale for record in records_of(result) for rate in record.get(key, ())
        ]:
            rates.append(f"{signal} at {ranged(values, 'g')} {unit}")
    return f" ({', '.join(rates)})" if rates else ""


def _describe_streams(records: Sequence[dict[str, Any]]) -> str:
    streams = {name: stream for record in records for name, stream in record["streams"].items()}
    # Speakers may name one articulator differently.
    names = listed(
        name
        if stream["description"] in ("", "derived")
        else stream["description"].partition(",")[0]
        for name, stream in streams.items()
    )
    axes = " or ".join(dict.fromkeys(listed(record["axes"]) for record in records))
    has_sensors = any(stream["sensors"] for stream in streams.values())
    coordinates = f", with {axes} coordinates" if has_sensors else ""
    return f"The {'streams were' if len(streams) > 1 else 'stream was'} {names}{coordinates}."


def _design(result: Result) -> Iterator[str]:
    """Yield each statement once, with ranges where the speakers' numbers differ."""
    records, numbers_by_template = records_of(result), defaultdict(list)
    for record in records:
        for statement in record.get("design", {}).get("statements", ()):
            numbers = [int(text.replace(",", "")) for text in NUMBER.findall(statement)]
            numbers_by_template[*NUMBER.split(statement)].append(numbers)
    for (first, *rest), rows in numbers_by_template.items():
        ranges = map(ranged, zip(*rows, strict=True))
        statement = first + "".join(span + text for span, text in zip(ranges, rest, strict=True))
        scope = "" if len(rows) == len(records) else f" ({len(rows)} of {len(records)} speakers)"
        scope = scope or (" per speaker" if rest and len(records) > 1 else "")
        yield f"{statement[:-1]}{scope}."
    if steps := [row for row in result.tables.get(POSITION_STEPS, ()) if row.get("analysed")]:
        yield summarise_steps(steps, with_location=False)
    yield from summarise_faults(result.tables.get(FAULTS, ()))
    if ignored := result.provenance["options"].get("ignore_design"):
        yield f"No allowance was made for {listed(IGNORED[name] for name in ignored)}."


def speakers_of(result: Result) -> list[str]:
    return list(dict.fromkeys(row["speaker"] for row in result.rows if "speaker" in row))


def common_streams(result: Result, rows: Sequence[Row]) -> list[Row]:
    """The rows with one name for each articulator, whatever each speaker's files call it."""
    names: dict[str, str] = {}
    renamed = []
    for row in rows:
        streams = result.provenance["speakers"][row["speaker"]]["streams"]
        held, name = streams[row["stream"]], row["stream"]
        alone = sum(other["description"] == held["description"] for other in streams.values()) == 1
        if len(held["sensors"]) == 1 and held["description"] and alone and "+" not in name:
            name = names.setdefault(held["description"], name)
        renamed.append(row | {"stream": name})
    return renamed


def view_title(row: Row, rows: list[Row], prefix: str = "") -> str:
    """A row's stream, with its representation where `rows` have it under several."""
    stream, representation = row[f"{prefix}stream"], row[f"{prefix}representation"]
    alike = {other["representation"] for other in rows if other["stream"] == stream}
    return f"{stream} ({representation})" if len(alike) > 1 else stream


def what_was_used(record: dict[str, Any], options: dict[str, Any]) -> Iterator[str]:
    left_out = dict(record["frames_left_out"])
    selected_pauses = record.get("selected_pauses", [])
    pauses = first_few(label for label in record["pauses"] if label not in selected_pauses)
    if selected_pauses:
        yield f"Pause labels that were selected, and so kept: {first_few(selected_pauses)}."
    if not record["tier"]:
        yield "With no labels, pauses are kept."
    elif options["with_pauses"]:
        yield f"Pauses ({pauses or 'none found'}) were kept."
    elif pauses:
        yield f"Pauses ({pauses}) were left out: {counted(left_out.pop('in pauses', 0), 'frame')}."
    elif not selected_pauses:
        yield "Pauses are left out, but no label here is a known one; name any with --pause."
    if left_out:
        yield f"Other frames left out: {', '.join(f'{n:,} {why}' for why, n in left_out.items())}."
    if record["axes"]:
        yield f"Axes used: {', '.join(record['axes'])} ({record['axes_reason']})."
    shown = {sensor for stream in record["streams"].values() for sensor in stream["sensors"]}
    if references := [name for name in record["references"] if name not in shown]:
        yield f"Reference sensors, not ranked: {', '.join(references)}."
    if factors := record.get("without_nil"):
        yield f"For {' and '.join(factors)}, only the phones to which it applies were scored."
    if record.get("phone_set"):
        yield f"Phones were given their classes as {record['phone_set']}."
    for factor, members in record.get("class_members", {}).items():
        classes = "; ".join(f"{name} /{' '.join(phones)}/" for name, phones in members.items())
        yield f"Classes of {factor}: {classes}."


def on_selection(result: Result) -> Iterator[str]:
    """What was left out, and what was done to the rest."""
    options = result.provenance["options"]
    if skipped := result.provenance["skipped"]:
        yield f"We left out {counted(len(skipped), 'file')} that could not be read."
    if excluded := options.get("exclude"):
        yield f"We excluded {counted(len(excluded), 'listed utterance')}."
    if where := options.get("where"):
        conditions = " and whose ".join(str(Condition.parse(text)) for text in where)
        yield f"We kept only tokens whose {conditions}."
    if steps := used(result, "preprocessor"):
        yield f"Preprocessing was {', then '.join(steps)}."
    yield from _design(result)


def on_saved_model(options: dict[str, Any]) -> Iterator[str]:
    if path := options.get("save_model"):
        yield f"The model was saved as {path}, for `artmi apply`."

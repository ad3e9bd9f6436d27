"""The annotation files of an emuDB."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from typing import Literal, NotRequired, TypedDict

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from artmi_engine import Contents, DataError, File, Floats, Reader, Tier

SUFFIX = "_annot.json"

Span = tuple[float, float]


class _Label(TypedDict):
    name: str
    value: str


class _Item(TypedDict):
    id: NotRequired[int]
    labels: list[_Label]
    sampleStart: NotRequired[float]
    sampleDur: NotRequired[float]
    samplePoint: NotRequired[float]


class _Level(TypedDict):
    name: str
    type: Literal["ITEM", "SEGMENT", "EVENT"]
    items: list[_Item]


class _Link(TypedDict):
    fromID: int
    toID: int


class _Annotation(BaseModel):
    model_config = ConfigDict(defer_build=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    rate: float = Field(alias="sampleRate", gt=0)
    levels: list[_Level]
    links: list[_Link] = []


class EmuAnnotation(Reader):
    """An emuDB's `_annot.json`: a tier for each attribute of each level, timed as in emuR."""

    name = "emudb"
    role = "labels"
    suffixes = (SUFFIX,)

    def recognises(self, head: File) -> bool:
        return head.path.name.casefold().endswith(SUFFIX) and head.text.lstrip().startswith("{")

    def read(self, file: File) -> Contents:
        try:
            annotation = _Annotation.model_validate_json(file.text)
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(map(str, fault["loc"]))
            raise DataError(
                f"it is truncated or no emuDB annotation ({place}{': ' * bool(place)}"
                f"{fault['msg']}); save it again from EMU"
            ) from error
        timed = [level for level in annotation.levels if level["type"] != "ITEM"]
        spans = [_get_spans(level) / annotation.rate for level in timed]
        tiers = [
            tier
            for level, level_spans in zip(timed, spans, strict=True)
            for tier in _make_tiers(level, level_spans, points=level["type"] == "EVENT")
        ]
        untimed = [level for level in annotation.levels if level["type"] == "ITEM"]
        inherited = {
            kind: _propagate_spans(timed, spans, kind, annotation.links)
            for kind in (("SEGMENT", "EVENT") if untimed else ())
        }
        notes = []
        for level in untimed:
            linked_tiers, unlinked_count = _make_linked_tiers(level, inherited.values())
            tiers += linked_tiers
            if unlinked_count:
                notes.append(
                    f"items of level {level['name']} that link to no segment or event have no "
                    "times, and were left out"
                )
        return Contents(tiers=tiers, notes=notes, audio_rate=annotation.rate)


def _propagate_spans(
    levels: Sequence[_Level], spans: Sequence[Floats], kind: str, links: Sequence[_Link]
) -> dict[int, Span]:
    """Return, by ID, the span of all items of the type `kind` that each item dominates."""
    parents_of = defaultdict(list)
    for link in links:
        parents_of[link["toID"]].append(link["fromID"])
    span_of: dict[int, Span] = {
        item["id"]: (start, end)
        for level, level_spans in zip(levels, spans, strict=True)
        if level["type"] == kind
        for item, (start, end) in zip(level["items"], level_spans.T.tolist(), strict=True)
        if "id" in item
    }
    queue = deque(span_of)
    while queue:
        start, end = span_of[child := queue.popleft()]
        for parent in parents_of.get(child, ()):
            old = span_of.get(parent)
            if (new := (min(start, old[0]), max(end, old[1])) if old else (start, end)) != old:
                span_of[parent] = new
                queue.append(parent)
    return span_of


def _make_linked_tiers(level: _Level, sources: Iterable[dict[int, Span]]) -> tuple[list[Tier], int]:
    """Time a level by the first of `sources` that reaches it. Also count the items left out."""
    for span_of in sources:
        if items := [item for item in level["items"] if item.get("id") in span_of]:
            spans = np.array([span_of[item["id"]] for item in items]).T
            points = bool((spans[0] == spans[1]).all())
            tiers = _make_tiers({**level, "items": items}, spans, points=points)
            return tiers, len(level["items"]) - len(items)
    return [], len(level["items"])


def _make_tiers(level: _Level, spans: Floats, *, points: bool) -> list[Tier]:
    name, items = level["name"], level["items"]
    values: dict[str, list[str]] = defaultdict(lambda: [""] * len(items), {name: [""] * len(items)})
    for place, item in enumerate(items):
        named = not item["labels"]
        for label in item["labels"]:
            values[label["name"]][place] = label["value"]
            named = named or label["name"] == name
        if not named:
            raise DataError(
                f"an item of level {name!r} names its label {item['labels'][0]['name']!r} instead; "
                "save it again from EMU"
            )
    starts, ends = spans
    return [Tier.of_columns(key, starts, ends, own, points=points) for key, own in values.items()]


def _get_spans(level: _Level) -> Floats:
    """Return starts and ends as two rows, in samples."""
    keys = {"samplePoint"} if level["type"] == "EVENT" else {"sampleStart", "sampleDur"}
    if not all(item.keys() >= keys for item in level["items"]):
        raise DataError(f"an item of level {level['name']!r} has no times; save it again from EMU")
    if level["type"] == "EVENT":
        return np.array([[item["samplePoint"] for item in level["items"]]] * 2)
    starts = np.array([item["sampleStart"] for item in level["items"]])
    durations = np.array([item["sampleDur"] for item in level["items"]])
    # As emuR has it: a segment covers duration + 1 samples, each half a step to either side.
    return np.array([np.maximum(starts - 0.5, 0), starts + durations + 0.5])

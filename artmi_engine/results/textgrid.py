"""Tiers as Praat's long text format, and a folder of such files."""

import heapq
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from artmi_engine.data.tier import Tier
from artmi_engine.parallel.progress import tracked
from artmi_engine.results.output import file_name, marked_folder, unused_name

# An overlap this short comes from rounding, as in older emuDBs, and is cut off the earlier label.
ROUNDING = 0.001

Item = tuple[float, float, str]


def textgrid_text(*tiers: Tier, span: tuple[float, float] | None = None) -> str:
    """Gaps become empty intervals and overlaps further tiers, as Praat and praatio require."""
    times = [time for tier in tiers for start, end, _ in tier for time in (start, end)]
    first, last = min([*times, *(span or ())]), max([*times, *(span or ())])
    last = last if last > first else first + ROUNDING
    layers = [
        (f"{tier.name or ''}{f'#{number}' * (number > 1)}", tier.points, layer)
        for tier in tiers
        for number, layer in enumerate(_layers(tier), 1)
    ]
    # In the long form, praatio loses a minus sign and misreads a quote in a point's label.
    short = first < 0 or any('"' in x for tier in tiers if tier.points for x in tier.labels)
    # It refuses a repeated name. Blanks suit `--tier`, but it strips them in the short form.
    padding, seen = "_" if short else " ", Counter[str]()
    extent = [f"xmin = {_time(first)}", f"xmax = {_time(last)}"]
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *extent]
    lines += ["tiers? <exists>", f"size = {len(layers)}", "item []:"]
    for place, (name, points, layer) in enumerate(layers, 1):
        stem = name.rstrip(padding)
        padded = stem + padding * max(seen[stem], len(name) - len(stem))
        seen[stem] = len(padded) - len(stem) + 1
        kind, noun = ("TextTier", "points") if points else ("IntervalTier", "intervals")
        items = layer if points else list(_filled(layer, first, last))
        heading = [f'class = "{kind}"', f"name = {_quoted(padded)}", *extent]
        lines += [f"    item [{place}]:", *_indented(8, [*heading, f"{noun}: size = {len(items)}"])]
        for number, (start, end, label) in enumerate(items, 1):
            fields = [f"xmin = {_time(start)}", f"xmax = {_time(end)}", f"text = {_quoted(label)}"]
            if points:
                fields = [f"number = {_time(start)}", f"mark = {_quoted(label)}"]
            lines += [f"        {noun} [{number}]:", *_indented(12, fields)]
    if short:
        values = (line.partition(" = " if " = " in line else "? ")[2] for line in lines[3:])
        lines[3:] = filter(None, values)
    return "\n".join([*lines, ""])


def _layers(tier: Tier) -> list[list[Item]]:
    """Each item goes into the first layer that has room for it."""
    layers: list[list[Item]] = [[]]
    free, busy = [0], list[tuple[float, int]]()
    for start, end, label in sorted(tier):
        while busy and busy[0][0] < start:
            heapq.heappush(free, heapq.heappop(busy)[1])
        if not free:
            free.append(len(layers))
            layers.append([])
        layer = layers[place := heapq.heappop(free)]
        if layer and layer[-1][1] > start:
            layer[-1] = (layer[-1][0], start, layer[-1][2])
        layer.append((start, end, label))
        heapq.heappush(busy, (max(start, end - ROUNDING), place))
    return layers


def _time(seconds: float) -> str:
    text = str(seconds)  # praatio reads no exponent.
    return np.format_float_positional(seconds) if "e" in text else text


def _filled(items: Sequence[Item], first: float, last: float) -> Iterator[Item]:
    for start, end, label in items:
        if start > first:
            yield first, start, ""
        yield start, end, label
        first = end
    if last > first:
        yield first, last, ""


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _indented(width: int, lines: Sequence[str]) -> list[str]:
    return [" " * width + line for line in lines]


class Segmentation(NamedTuple):
    speaker: str
    utterance: str

    span: tuple[float, float]
    """That of the audio, or else of the tracks."""

    tiers: Sequence[Tier]


def write_segments(folder: Path, segmentations: Sequence[Segmentation]) -> None:
    """`SPEAKER/UTTERANCE.TextGrid`, in a folder marked so that artmi never reads it as labels."""
    marked_folder(folder)
    taken: set[str] = set()
    for speaker, utterance, span, tiers in tracked(segmentations, "Writing TextGrids"):
        name = unused_name(f"{file_name(speaker)}/{file_name(utterance)}", taken)
        path = folder / f"{name}.TextGrid"
        path.parent.mkdir(exist_ok=True)
        path.write_text(textgrid_text(*tiers, span=span), "utf-8", errors="backslashreplace")

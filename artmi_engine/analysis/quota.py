"""`--by KEY`: conditions or groups, each estimated on the same amount of each label."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import partial

import numpy as np

from artmi_engine.analysis import Revisit
from artmi_engine.analysis.contrasts import LevelTests, get_identity
from artmi_engine.arrays import Floats, Integers, Row, Tables, run_starts
from artmi_engine.corpus.discovery import folded
from artmi_engine.data.utterance import Corpus
from artmi_engine.errors import UsageError, counted, first_few, unknown_name
from artmi_engine.frames.design.groups import LEAST_TEXTS
from artmi_engine.frames.speaker import Speaker
from artmi_engine.frames.tokens import about
from artmi_engine.methods.options import option
from artmi_engine.report.prose import common_streams
from artmi_engine.results.result import Result
from artmi_engine.stats.selection import Selection
from artmi_engine.stats.target import Target

# A speaker's side with under this share of the usual tokens would starve all the others.
LEAST_SHARE = 0.1
MOST_SIDES = 20
BY = option(None, "Compare the conditions or groups of this key.", metavar="KEY")
REFERENCE_LEVEL = option(None, "Compare each value of --by with this one only.", metavar="VALUE")

Quota = Mapping[tuple[str, str], tuple[int, int]]
"""The tokens and frames that each side gets, by factor and label."""


def label_counts(selection: Selection, key: str) -> Iterator[Row]:
    """The first pass: how much of each label each of this speaker's sides has."""
    tokens, labels = selection.tokens, selection.target.labels
    for side, side_rows in _sides(selection, key) if selection.held_out else ():
        frames, counts = (
            np.bincount(labels[side_rows]),
            np.bincount(labels[side_rows[run_starts(tokens[side_rows])]]),
        )
        cell = {"speaker": selection.speaker.name, "factor": selection.factor, "side": side}
        for code in np.flatnonzero(frames):
            yield cell | {
                "label": selection.target.classes[code],
                "tokens": counts[code],
                "frames": frames[code],
            }


def contrasted(
    result: Result,
    key: str,
    reference: str | None,
    revisit: Revisit,
    again: Callable[[Quota, Collection[tuple[str, ...]], Speaker], Iterable[Tables]],
    figure: str = "bits",
) -> Result:
    """Add the table `sides` and its tests. `again` gives a speaker's sides their `figure`."""
    cells: dict[tuple[str, ...], dict[str, Row]] = defaultdict(dict)
    for row in result.tables.pop("label_counts", ()):
        cells[row["factor"], row["speaker"], row["side"]][row["label"]] = row
    if len(sides := sorted({side for _, _, side in cells})) < 2:
        result.notices.append(
            f"no contrasts: the {key} of all that was scored is {first_few(sides) or 'unknown'}"
        )
        return result
    quota = {}
    for factor in dict.fromkeys(cell[0] for cell in cells):
        sizes = {
            c: sum(r["tokens"] for r in rows.values())
            for c, rows in cells.items()
            if c[0] == factor
        }
        for cell in (
            c for c, size in sizes.items() if size < LEAST_SHARE * np.median([*sizes.values()])
        ):
            result.notices.append(f"{cell[1]}: too little speech of {key} {cell[2]} to compare")
            del cells[cell]
        factor_cells = [rows for cell, rows in cells.items() if cell[0] == factor]
        for label in set(factor_cells[0]).intersection(*factor_cells):
            tokens = min(rows[label]["tokens"] for rows in factor_cells)
            frames = min(
                tokens * rows[label]["frames"] // rows[label]["tokens"] for rows in factor_cells
            )
            quota[factor, label] = tokens, frames
    speakers = list(dict.fromkeys(cell[1] for cell in cells))
    revisited = revisit(speakers, partial(again, quota, set(cells)))
    rows = list(revisited.get("results", ()))
    named_rows = common_streams(result, [*rows, *revisited.get("group_scores", ())])
    reference = reference and find_level(key, reference, sides)
    tables = LevelTests(
        named_rows[: len(rows)], named_rows[len(rows) :], figure, reference
    ).tabulate()
    if not tables["contrasts"]:
        result.notices.append(f"no contrasts: the sides of {key} have too few labels in common")
    elif any(test["p_value"] is None for test in tables["contrasts"]):
        result.notices.append(
            f"too few speakers to test {key}: that takes two on each side, and intervals"
        )
    result.tables.update(
        {name: table for name, table in {"sides": rows, **tables}.items() if table}
    )
    return result


def find_level(key: str, name: str, levels: Collection[str]) -> str:
    """Return the one of `levels` that `name` means, whatever its letter case."""
    if name in levels:
        return name
    if match := next((level for level in levels if folded(level) == folded(name)), None):
        return match
    raise unknown_name(key, name, levels)


def check_reference_level(corpus: Corpus, key: str | None, reference: str | None) -> None:
    """Refuse a `reference` that no recording has, before any file is read."""
    if reference is None:
        return
    if key is None:
        raise UsageError("--reference-level names a value of the key in --by; give that too")
    if levels := {about(entry).get(folded(key), "") for entry in corpus.entries} - {""}:
        find_level(key, reference, sorted(levels))


def tabulate_side(side: str, row: Row, target: Target, scores: Floats | None) -> Tables:
    """Return the second pass's `row` of one side, and its frames' `scores` summed by group."""
    row = row | {"side": side, "tokens": row.get("tokens", target.segments)}
    if scores is None:
        return {"results": [row]}
    identity = dict(get_identity(row)) | {"speaker": row["speaker"], "side": side}
    sums, sizes = np.bincount(target.groups, scores), np.bincount(target.groups)
    return {
        "results": [row],
        "group_scores": [
            identity | {"group": group, "sum": total, "size": size}
            for group, total, size in zip(target.group_ids, sums, sizes, strict=True)
        ],
    }


def on_quota[Chosen: Selection](
    selection: Chosen, key: str, quota: Quota, cells: Collection[tuple[str, ...]], seed: int
) -> Iterator[tuple[str, Chosen]]:
    """The second pass: each side, cut down to the quota."""
    rng, tokens, target = np.random.default_rng(seed), selection.tokens, selection.target
    # Tokens come in a random order of their takes, so that a part is much like a shorter session.
    turn = rng.permutation(selection.takes.max() + 1)[selection.takes]
    for side, side_rows in _sides(selection, key):
        parts, side_rows = (
            [np.empty(0, np.intp)],
            side_rows[np.argsort(turn[side_rows], stable=True)],
        )
        for code, label in enumerate(target.classes.tolist()):
            count, frames = quota.get((selection.factor, label), (0, 0))
            rows = side_rows[target.labels[side_rows] == code]
            if count and (selection.factor, selection.speaker.name, side) in cells:
                end = np.append(run_starts(tokens[rows]), len(rows))[count]
                parts.append(rng.choice(rows[: max(end, frames)], frames, replace=False))
        part = np.sort(np.concatenate(parts))
        if len(np.unique(target.groups[part])) >= LEAST_TEXTS and np.ptp(target.labels[part]):
            yield side, selection.on(part)


def _sides(selection: Selection, key: str) -> Iterator[tuple[str, Integers]]:
    sides, codes = np.unique(selection.speaker.tokens[key], return_inverse=True)
    row_sides = codes[selection.tokens]
    if len(present := [code for code in np.unique(row_sides) if sides[code]]) > MOST_SIDES:
        raise UsageError(f"--by {key} has over {MOST_SIDES} values; choose some with --where")
    if missing_count := len(np.unique(selection.tokens[(sides == "")[row_sides]])):
        selection.speaker.notices.append(
            f"not compared: {counted(missing_count, 'token')} with no {key}"
        )
    return ((sides[code], np.flatnonzero(row_sides == code)) for code in present)

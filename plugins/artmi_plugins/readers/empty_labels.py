"""What R, pandas and Praat write in a table in place of an empty label."""

from collections.abc import Sequence

import numpy as np

from artmi_engine import DelimitedTable, Tier
from artmi_plugins.readers.words import SILENT

# artmi's own export writes an empty label as an empty cell, so there `NA` is a label.
EXPORT_HEADINGS = ["tier", "start", "end", "label"]
PRAAT_PLACEHOLDER = "?"
MAX_GAP_SECONDS = 0.002


def clear_missing_labels(
    table: DelimitedTable, columns: list[list[str]], label_columns: Sequence[int]
) -> list[str]:
    """Empty the cells of `columns` that hold a missing-value marker, and return notes.

    R quotes the label `"NA"`, and not its marker.
    """
    if list(table.headings) == EXPORT_HEADINGS:
        return []
    notes = []
    for column in label_columns:
        present = DelimitedTable.MISSING_TEXT.intersection(columns[column]) - {""}
        if markers := sorted(marker for marker in present if f'"{marker}"' not in table.text):
            columns[column] = ["" if cell in markers else cell for cell in columns[column]]
            notes.append(f"{markers[0]} in its column {table.headings[column]} is an empty label")
    return notes


def clear_praat_placeholders(tiers: Sequence[Tier]) -> tuple[list[Tier], list[str]]:
    """Praat saves an empty cell as `?`, which in SAMPA is also the glottal stop."""
    cleared, notes = [], []
    for tier in tiers:
        if PRAAT_PLACEHOLDER in tier.labels and _includes_empty_intervals(tier):
            labels = ["" if label == PRAAT_PLACEHOLDER else label for label in tier.labels]
            tier = Tier.of_columns(tier.name, tier.starts, tier.ends, labels, points=tier.points)
            notes.append("Praat writes an empty label as ?, so ? counts as one")
        elif PRAAT_PLACEHOLDER in tier.labels:
            notes.append("? counts as a label, since its pauses are omitted or have a label")
        cleared.append(tier)
    return cleared, list(dict.fromkeys(notes))


def _includes_empty_intervals(tier: Tier) -> bool:
    """A table with empty intervals has no gaps. Labelled pauses leave none to be empty."""
    order = np.argsort(tier.starts)
    outer_count = [tier.labels[order[0]], tier.labels[order[-1]]].count(PRAAT_PLACEHOLDER)
    if tier.points or outer_count == 2:
        return True
    gaps = tier.starts[order] - np.append(0, tier.ends[order][:-1])
    has_labelled_pauses = any(label and SILENT.fullmatch(label) for label in set(tier.labels))
    return bool((gaps <= MAX_GAP_SECONDS).all()) and bool(outer_count or not has_labelled_pauses)

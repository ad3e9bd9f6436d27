"""Types of arrays and tables, and the few array idioms that several modules need."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Row = dict[str, Any]
Tables = Mapping[str, Sequence[Row]]
# A result's further tables stand beside these keys.
RESERVED_NAMES = ("format", "analysis", "results", "provenance", "parts", "study", "sketches")


def plain_row(row: Mapping[Any, Any]) -> Row:
    """With Python's values in place of NumPy's and None for NaN, so that it can be saved."""
    plain = {}
    for key, value in row.items():
        value = value.item() if isinstance(value, np.generic) else value
        if not isinstance(value, str | int | float | None):
            raise TypeError(f"a result holds text and numbers, not {type(value).__name__}")
        plain[str(key)] = None if isinstance(value, float) and not math.isfinite(value) else value
    return plain


def run_starts(*keys: NDArray[Any]) -> Integers:
    """The indices at which a run of equal values begins, in any of the keys."""
    changes = reduce(np.logical_or, (values[1:] != values[:-1] for values in keys))
    return np.flatnonzero(np.concatenate([[True], changes]))


def numbered(*keys: NDArray[Any]) -> Integers:
    """A number from 0 for each distinct combination of keys, in rising order."""
    # Neighbouring frames mostly share their keys, so only the first of each run is sorted.
    starts = run_starts(keys[0])[: len(keys[0])]
    numbers: Integers = np.unique(keys[0][starts], return_inverse=True)[1]
    numbers = numbers.repeat(np.diff(starts, append=len(keys[0])))
    for key in keys[1:]:
        own = numbered(key)
        numbers = numbered(numbers * (own.max(initial=0) + 1) + own)
    return numbers


def distinct_by(keys: Integers, values: Integers) -> Integers:
    """For each key from 0, how many distinct values it comes with."""
    return np.bincount(keys[np.unique(numbered(keys, values), return_index=True)[1]])


def freeze(values: Iterable[object]) -> None:
    """Make the arrays among them read-only."""
    for value in values:
        if isinstance(value, np.ndarray):
            value.flags.writeable = False


def true_runs(mask: Mask) -> Integers:
    """Start and stop index of each run of True, as (runs, 2).

    >>> artmi.true_runs(np.array([True, True, False, True])).tolist()
    [[0, 2], [3, 4]]
    """
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)

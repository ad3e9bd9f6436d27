"""What a check gets, and how it fails."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from artmi_engine.data.utterance import Utterance


class Breach(Exception):
    """The method broke its contract."""


class NotTried(Exception):
    """The check needs something that it was not given."""


@dataclass(frozen=True)
class Trial[M]:
    method: M
    files: list[Path]
    utterances: list[Utterance]


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Breach(otherwise)


def same(one: Any, other: Any) -> bool:
    """Equal in every array, item and attribute. NaN equals NaN."""
    if isinstance(one, np.ndarray | float):
        return np.array_equal(one, other, equal_nan=np.asarray(one).dtype.kind == "f")
    if isinstance(one, Mapping):
        return same(list(one.items()), list(other.items()))
    if isinstance(one, list | tuple):
        return len(one) == len(other) and all(map(same, one, other, strict=True))
    if is_dataclass(one):  # Its fields only: a cached property is no change.
        return all(same(getattr(one, f.name), getattr(other, f.name)) for f in fields(one))
    return same(vars(one), vars(other)) if hasattr(one, "__dict__") else bool(one == other)


def require_repeats(work: Callable[[], Any]) -> None:
    first = copy.deepcopy(work())
    require(same(first, work()), "the same input and seed gave two results")


def require_unchanged[Input](work: Callable[[Input], Any], given: Input) -> None:
    before = copy.deepcopy(given)
    work(given)
    require(same(before, given), "it changed its input; work on a copy")

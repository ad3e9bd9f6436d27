"""The conditions of `--where`: their syntax, and the values that satisfy them."""

import operator
import os
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from artmi_engine.arrays import Mask
from artmi_engine.corpus.discovery import folded
from artmi_engine.data.phonology.spelling import ByLabel, clean_label
from artmi_engine.errors import UsageError, first_few, unknown_name

COMPARISONS: dict[str, tuple[Callable[[float, float], bool], str]] = {
    "<": (operator.lt, "is below"),
    "<=": (operator.le, "is at most"),
    ">": (operator.gt, "is above"),
    ">=": (operator.ge, "is at least"),
}
_NUMBER = r"[-+−]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][-+]?[0-9]+)?"
_THOUSANDS = re.compile(r"[-+−]?[1-9][0-9]{0,2},[0-9]{3}")
_COMPARISON = re.compile(rf"([^=<>]+)([<>]=?)\s*({_NUMBER})\s*")
_EQUALITY = re.compile(r"([^=]*[^=<>!])(!?=)(.*)", re.DOTALL)
# A quote that does not enclose a whole item is SAMPA's stress mark.
_ITEM = re.compile(r'\s*"((?:[^"]|"")*)"\s*,|([^,]*),')


class Item(NamedTuple):
    """The text between two commas."""

    text: str
    is_quoted: bool


@dataclass(frozen=True)
class Condition:
    key: str
    operator: str
    items: tuple[Item, ...]

    text: str
    """As it was written, or with every value quoted once its commas are resolved."""

    @classmethod
    def parse(cls, text: str) -> Condition:
        if match := _COMPARISON.fullmatch(text):
            items = [Item(match[3], is_quoted=False)]
        elif match := _EQUALITY.fullmatch(text):
            items = [
                Item(item[2], False) if item[1] is None else Item(item[1].replace('""', '"'), True)
                for item in _ITEM.finditer(f"{match[3]},")
            ]
        if not (match and match[1].strip() and _get_values(items)):
            raise UsageError(
                f"{text!r} is no condition; write --where KEY=A,B or KEY!=A, or compare with one "
                "number as in KEY>60"
            )
        return cls(folded(match[1].strip()), match[2], tuple(items), text)

    @property
    def values(self) -> list[str]:
        return _get_values(self.items)

    def __str__(self) -> str:
        if self.operator in COMPARISONS:
            verb, values = COMPARISONS[self.operator][1], self.values
        else:
            values = [
                _quote(value) if "," in value or not value else value for value in self.values
            ]
            verb = ("is not" if self.operator == "!=" else "is") + " one of" * bool(values[1:])
        return f"{self.key.replace('.', ' ')} {verb} {', '.join(values)}"

    def resolve_commas(self, values: NDArray[np.object_], *, exact: bool) -> Condition:
        """Return a copy with every value quoted, if a comma could be part of one of `values`.

        Raises `UsageError` if the commas can be read in two ways that both name existing values.
        """
        known = set(values.tolist()) - {""}
        if self.operator in COMPARISONS or not any("," in value for value in known):
            return self
        index = _ValueIndex(known, exact=exact)
        best, *others = _find_splits(self.items, index)
        is_complete = all(map(index.find, best))
        if others and is_complete and all(map(index.find, others[0])):
            choices = " or ".join(f"'{self._with_values(x).text}'" for x in (best, others[0]))
            raise UsageError(
                f"--where {self.text} is ambiguous, since a value of {self.key} has a comma; "
                f"write {choices}"
            )
        return self._with_values(best)

    def test(self, values: NDArray[np.object_], *, exact: bool) -> tuple[Mask, dict[str, str]]:
        """Return where it holds, and an error message for each named value that does not occur.

        With `exact`, letter case matters.
        """
        known, missing = sorted(set(values.tolist()) - {""}), {}
        if self.operator in COMPARISONS:
            return np.isin(values, np.array(self._compare(known), object)), {}
        index, matches = _ValueIndex(known, exact=exact), set[str]()
        for value in self.resolve_commas(values, exact=exact).values:
            matches |= index.find(value)
            if not index.find(value):
                missing[f"{self.key}={value}"] = str(unknown_name(self.key, value, known))
        is_match = np.array([value in matches for value in values], bool)
        return is_match != (self.operator == "!="), missing

    def _with_values(self, values: Sequence[str]) -> Condition:
        return self.parse(f"{self.key}{self.operator}{','.join(map(_quote, values))}")

    def _compare(self, known: Sequence[str]) -> list[str]:
        """Return those of the `known` values that satisfy the comparison."""
        if invalid := [value for value in known if not re.fullmatch(_NUMBER, value)]:
            raise UsageError(
                f"--where {self.text} compares numbers, but {self.key} has the values "
                f"{first_few(map(repr, invalid))}; make them numbers or empty, "
                f"or use {self.key}=A,B"
            )
        with_comma = [value for value in (*self.values, *known) if "," in value]
        if with_comma and all(map(_THOUSANDS.fullmatch, with_comma)):
            raise UsageError(
                f"--where {self.text}: the comma in {with_comma[0]!r} could mark decimals or "
                "thousands; use a decimal point and no thousands separator"
            )
        compare, threshold = COMPARISONS[self.operator][0], _parse_number(self.values[0])
        return [value for value in known if compare(_parse_number(value), threshold)]


class _ValueIndex:
    """A key's values, found by any spelling."""

    def __init__(self, values: Collection[str], *, exact: bool) -> None:
        self._by_spelling = ByLabel({value: value for value in values})
        self._by_folded_case: dict[str, set[str]] = {}
        for value in () if exact else values:
            self._by_folded_case.setdefault(folded(value), set()).add(value)
        self.max_comma_count = max((value.count(",") for value in values), default=0)

    def find(self, name: str) -> set[str]:
        if not name:
            return {""}
        # A saved study has `~` for the home directory, even inside a value.
        for spelling in (name, os.path.expanduser(name) if name[:2] == "~/" else name):  # noqa: PTH111
            matches = self._by_folded_case.get(folded(spelling), set())
            if matches := matches | set(filter(None, [self._by_spelling.get(spelling)])):
                break
        return matches


def _find_splits(items: Sequence[Item], index: _ValueIndex) -> list[list[str]]:
    """Return up to two ways to join `items` into values: those with the fewest unknown values."""
    splits_from: dict[int, list[list[str]]] = {len(items): [[]]}
    for start in reversed(range(len(items))):
        splits = []
        for stop in range(start + 1, min(start + 1 + index.max_comma_count, len(items)) + 1):
            joined = items[start:stop]
            values = _get_values(
                [Item(",".join(item.text for item in joined), joined[0].is_quoted)]
            )
            is_joinable = not any(item.is_quoted for item in joined) and all(
                map(index.find, values)
            )
            if len(joined) == 1 or is_joinable:
                splits += [[*values, *rest] for rest in splits_from[stop]]
        splits.sort(key=lambda split: sum(not index.find(value) for value in split))
        splits_from[start] = splits[:2]
    return splits_from[0]


def _get_values(items: Sequence[Item]) -> list[str]:
    return [value for item in items if (value := clean_label(item.text)) or item.is_quoted]


def _quote(value: str) -> str:
    return '"{}"'.format(value.replace('"', '""'))


def _parse_number(text: str) -> float:
    return float(text.replace(",", ".").replace("−", "-"))

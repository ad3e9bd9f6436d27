"""Why a repeated result might not come out as it did."""

import json
import math
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from artmi_engine.arrays import Row
from artmi_engine.errors import DataError, counted, first_few
from artmi_engine.results.result import Result

SINCE = "since the saved result"
# Processors round differently, by far less than this.
TOLERANCE = 1e-6


class _Model(BaseModel):
    model_config = ConfigDict(defer_build=True)


class _Method(_Model):
    name: str
    package: str = ""
    version: str = ""
    options: dict[str, Any] = {}
    revision: str | None = None


class _Corpus(_Model):
    settings: dict[str, dict[str, Any]] = {}
    readers: list[_Method] = []


class _Speaker(_Model):
    phone_set: str | None = None
    """For the user's own table, its name and SHA-256."""


class _Provenance(_Model):
    inputs: dict[str, str] = {}
    versions: dict[str, str] = {}
    options: dict[str, Any] = {}
    analysis: _Method | None = None
    methods: list[_Method] = []
    corpus: _Corpus | None = None
    speakers: dict[str, _Speaker] = {}


@dataclass(frozen=True)
class Basis:
    """All that a result's figures depend on, each by the name a notice gives it; and its tables."""

    files: dict[str, str]
    versions: dict[str, str]
    settings: dict[str, Any]
    phone_sets: dict[str, str]
    options: dict[str, Any]
    tables: dict[str, list[Row]]

    @classmethod
    def of(cls, result: Result) -> Basis:
        result = result.shareable()
        basis = cls({}, {}, {}, {}, {}, result.every_table)
        for name, part in {"": result, **result.parts}.items():
            try:
                basis._add(f"{name}." * bool(name), _Provenance.model_validate(part.provenance))
            except ValidationError as error:
                key = ".".join(map(str, error.errors()[0]["loc"]))
                raise DataError(
                    f"provenance.{key} is not as artmi saves it; restore the file"
                ) from error
        return basis

    def _add(self, part: str, provenance: _Provenance) -> None:
        corpus = provenance.corpus or _Corpus()
        self.files.update(provenance.inputs)
        self.versions.update(provenance.versions)
        for file, keys in corpus.settings.items():
            # A file above the corpus has another path once both have moved.
            above = PurePath(file).anchor or PurePath(file).parts[:1] in (("~",), ("..",))
            place = PurePath(file).name if above else file
            self.settings.update({f"{key} in {place}": value for key, value in keys.items()})
        for name, speaker in provenance.speakers.items():
            if speaker.phone_set:
                self.phone_sets[part + name] = speaker.phone_set
        for key, value in provenance.options.items():
            if key != "phone_set":  # Its content counts, and not its path.
                self.options[part + key] = value
        for method in filter(None, [provenance.analysis, *corpus.readers, *provenance.methods]):
            self.versions.setdefault(method.package, method.version)
            for key, value in (method.options | {"revision": method.revision}).items():
                self.options.setdefault(f"{part}{method.name}:{key}", value)

    def changes_since(self, earlier: Basis) -> Iterator[str]:
        # Another version may record other options, which says nothing about their values.
        options = _changed(earlier.options, self.options, shared=True)
        sets = _changed(earlier.phone_sets, self.phone_sets, shared=True)
        settings = _changed(earlier.settings, self.settings)
        changes = {
            "file": _changed(earlier.files, self.files),
            "setting": [_shift(key, earlier.settings, self.settings) for key in settings],
            "phone set": sorted({self.phone_sets[key].partition(" (SHA")[0] for key in sets}),
            "option": [_shift(key, earlier.options, self.options) for key in options],
            "version": _changed(earlier.versions, self.versions),
        }
        for noun, names in changes.items():
            if names:
                yield f"{counted(len(names), noun)} changed {SINCE}: {first_few(names, 3)}"
        # This also catches what no record shows, such as an edit to a plugin's code.
        tables = earlier.tables.items()
        if moved := [name for name, rows in tables if not _agree(rows, self.tables.get(name, []))]:
            yield f"the figures differ from the saved ones in {first_few(moved, 3)}"


def _text(values: Mapping[str, Any], key: str) -> str:
    value = values.get(key)
    return "unset" if value is None else json.dumps(value, ensure_ascii=False, sort_keys=True)


def _changed(
    before: Mapping[str, Any], after: Mapping[str, Any], *, shared: bool = False
) -> list[str]:
    keys = [key for key in before if key in after] if shared else {**before, **after}
    return [key for key in keys if before.get(key) != after.get(key)]


def _shift(key: str, before: Mapping[str, Any], after: Mapping[str, Any]) -> str:
    was, now = (textwrap.shorten(_text(side, key), 40, placeholder="…") for side in (before, after))
    return f"{key} (was {was}, is {now})"


def _agree(before: list[Row], after: list[Row]) -> bool:
    def same(one: Any, other: Any) -> bool:
        if isinstance(one, float) and isinstance(other, float):
            return math.isclose(one, other, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
        return bool(one == other)

    return len(before) == len(after) and all(
        same(one[key], other[key])
        for one, other in zip(before, after, strict=True)
        for key in one.keys() & other.keys()
    )

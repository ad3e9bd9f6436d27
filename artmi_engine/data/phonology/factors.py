"""From a speaker's phone labels to the classes of phonological factors."""

import copy
import hashlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from artmi_engine.data.phonology.detection import (
    detect_phone_set,
    format_label_counts,
    has_many_unknown,
    interpret_inventory,
)
from artmi_engine.data.phonology.ipa import Classes, bundled_factors
from artmi_engine.data.phonology.own_table import read_own_table
from artmi_engine.data.phonology.phone_sets import PHONE_SETS
from artmi_engine.data.phonology.prosody import Prosody
from artmi_engine.errors import UnknownPhones, unknown_name

PHONE = "phone"
"""The factor whose classes are the labels themselves."""

PHONE_PREFIX = f"{PHONE}."
"""Marks a key as derived from the labels, where a tier or a metadata column has its name too."""

QUALIFIED_PHONE = f"{PHONE_PREFIX}label"

NIL = "nil"
"""The class of the phones to which a factor does not apply."""

SILENCE = "silence"


@dataclass(frozen=True)
class Mapped:
    classes: dict[str, Classes]
    """For each label that has a class under every factor."""

    unknown: dict[str, int]
    table: str | None

    @property
    def unknown_text(self) -> str:
        return format_label_counts(self.unknown)


class Factors:
    """The factors that the user asked for, and the table that defines them."""

    def __init__(
        self,
        names: Sequence[str],
        phone_set: str | PathLike[str] | None,
        usual: Sequence[str] = (PHONE,),
    ) -> None:
        """Without names, the `usual` factors are meant, or all those of the user's own table.

        A name that the table lacks may be another key, which only the recordings can tell.
        """
        self._user_table: Mapping[str, Classes] | None = None
        self._table: str | None = None
        offered = bundled_factors()
        if isinstance(phone_set, str) and phone_set.casefold() in PHONE_SETS:
            self._table = phone_set.casefold()
        elif phone_set is not None:
            if not (path := Path(phone_set)).suffix and not path.exists():
                raise unknown_name("phone set", str(phone_set), PHONE_SETS)
            self._user_table = own = read_own_table(path)
            self._table = f"{path.name} (SHA-256 {hashlib.sha256(path.read_bytes()).hexdigest()})"
            offered = list(dict.fromkeys(factor for classes in own.values() for factor in classes))
            usual = offered
        self.requested_names = [name.casefold() for name in names]
        """As the user wrote them; empty if `names` are the defaults."""
        factor_names = self.requested_names or [name.casefold() for name in usual]
        self.names = list(dict.fromkeys(PHONE if n == QUALIFIED_PHONE else n for n in factor_names))
        self._mapped = [name for name in self.names if name.removeprefix(PHONE_PREFIX) in offered]
        self.offered = list(dict.fromkeys([*offered, *self._mapped]))

    def only(self, name: str) -> Factors:
        other = copy.copy(self)
        other.names = other._mapped = [name]
        return other

    def map(self, segments: Mapping[str, int], pauses: Collection[str]) -> Mapped:
        """`segments` counts the intervals of each label."""
        if not self._mapped:
            return Mapped({label: {PHONE: label} for label in segments}, {}, None)
        columns = {name: name.removeprefix(PHONE_PREFIX) for name in self._mapped}
        phones = {label: count for label, count in segments.items() if label not in pauses}
        table, entries = self._look_up(phones, list(columns.values()))
        silence, classes = dict.fromkeys(columns.values(), SILENCE), {}
        for label in segments:
            entry = entries.get(label, {}) if label in phones else silence
            requested = {name: entry.get(column, "") for name, column in columns.items()}
            if all(requested.values()):
                classes[label] = {**entry, **requested, PHONE: label}
        unknown = {label: count for label, count in phones.items() if label not in classes}
        # The user's own table may be about some phones only.
        is_partial_table = self._user_table is not None and len(unknown) < len(phones)
        if has_many_unknown(phones, unknown) and not is_partial_table:
            raise UnknownPhones(
                f"the phone set {table.partition(' (')[0]} does not know "
                f"{format_label_counts(unknown)}; "
                "check --tier, or give a set or your own CSV with --phone-set"
            )
        return Mapped(classes, unknown, table)

    def find_unexplained(self, phones: Mapping[str, int]) -> tuple[str, dict[str, int]]:
        """Return the phone set's name, and the token counts of the `phones` that it lacks.

        Raises `UnknownPhones` if no set was given and none explains the labels.
        """
        table, entries = self._look_up(phones, [])
        unknown = {label: count for label, count in phones.items() if label not in entries}
        return table.partition(" (")[0], unknown

    def _look_up(
        self, phones: Mapping[str, int], factors: Sequence[str]
    ) -> tuple[str, dict[str, Classes]]:
        """Return the name of the table, and the classes of the `phones` that it has."""
        if self._table is None:
            interpretation = detect_phone_set(phones, factors)
            return interpretation.name, interpretation.classes
        prosody = Prosody(phones)
        if (table := self._user_table) is None:
            return self._table, interpret_inventory(phones, self._table, prosody).classes
        toneless = {label: prosody.segments[label] for label in prosody.tones}
        entries = {
            label: table.get(label) or table.get(toneless.get(label, label)) for label in phones
        }
        return self._table, {label: entry for label, entry in entries.items() if entry}

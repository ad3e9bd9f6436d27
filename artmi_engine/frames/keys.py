"""The names of keys, and where each takes its values from: the labels, a tier or the metadata."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from artmi_engine.data.phonology.factors import PHONE, QUALIFIED_PHONE
from artmi_engine.errors import UsageError

NEIGHBOUR_OFFSETS = {"previous": -1, "next": 1}
STRESS, TONE, POSITION = "stress", "tone", "position"

KeySource = Literal["phone", "tier", "metadata"]
SOURCE_DESCRIPTIONS: dict[KeySource, str] = {
    "phone": "from the labels",
    "tier": "the tier",
    "metadata": "the metadata column",
}


class Key(NamedTuple):
    source: KeySource
    name: str

    @property
    def qualified_name(self) -> str:
        return QUALIFIED_PHONE if self == PHONE_KEY else f"{self.source}.{self.name}"


PHONE_KEY = Key("phone", PHONE)


def find_keys(name: str, keys: Collection[Key]) -> list[Key]:
    """Return those of `keys` that `name` could mean. A qualified name means only one."""
    qualified = [key for key in keys if key.qualified_name == name]
    return qualified or [key for key in keys if key.name == name]


def require_single_key(name: str, matches: Collection[Key], prefix: str = "") -> None:
    """Raise `UsageError` if `name`, which the user wrote after `prefix`, has several `matches`."""
    if len(matches) > 1:
        choices = (f"{prefix}{k.qualified_name} ({SOURCE_DESCRIPTIONS[k.source]})" for k in matches)
        raise UsageError(f"the key {prefix + name!r} is ambiguous; write {' or '.join(choices)}")

"""Finding the phone set that explains a whole inventory of labels."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from artmi_engine.data.phonology.ipa import Classes
from artmi_engine.data.phonology.phone_sets import PHONE_SETS
from artmi_engine.data.phonology.prosody import Prosody
from artmi_engine.errors import UnknownPhones, first_few

# A larger fraction of unknown tokens means a wrong table or tier, not a few odd symbols.
MAX_UNKNOWN_FRACTION = 0.1
# A label that occurs once, and in a smaller fraction of the tokens, may be a typing error.
MIN_SINGLETON_FRACTION = 0.01
MAX_EXTRA_UNKNOWN_LABELS_OF_RIVAL = 2
MAX_LISTED_LABELS = 20
# Romanisations and IPA give these letters different values.
AMBIGUOUS_LETTERS = frozenset("cjqxy")
# These sets accept any lower-case letter, so that accepting one is no evidence for them.
OPEN_SETS = ("ipa", "sampa", "emu")
# Romanisations of other languages resemble this set too closely for it to be chosen unasked.
EXPLICIT_ONLY_SET = "openjtalk"
_PHONE_LIKE = re.compile(r"[A-Za-z]{1,3}[:']?[0-9]?")


@dataclass(frozen=True)
class Interpretation:
    """An inventory under one phone set."""

    name: str
    classes: dict[str, Classes]
    unknown: dict[str, int]
    """The token count of each label that the set lacks."""


def format_label_counts(counts: Mapping[str, int]) -> str:
    """Return the labels with their token counts, the most frequent first."""
    ordered = sorted(counts.items(), key=lambda item: -item[1])
    return first_few((f"{label!r} ({count:,})" for label, count in ordered), MAX_LISTED_LABELS)


def interpret_inventory(
    inventory: Mapping[str, int], name: str, prosody: Prosody
) -> Interpretation:
    lookup = PHONE_SETS[name]
    classes = {label: entry for label in inventory if (entry := lookup(prosody.segments[label]))}
    # MOCHA may be written in capitals, but a few among lower-case labels are other phones.
    if name == "mocha" and sum(map(str.islower, inventory)) > len(inventory) / 2:
        classes = {label: entry for label, entry in classes.items() if not label.isupper()}
    unknown = {label: count for label, count in inventory.items() if label not in classes}
    return Interpretation(name, classes, unknown)


def has_many_unknown(inventory: Mapping[str, int], unknown: Mapping[str, int]) -> bool:
    return sum(unknown.values()) > MAX_UNKNOWN_FRACTION * sum(inventory.values())


def detect_phone_set(inventory: Mapping[str, int], factors: Sequence[str]) -> Interpretation:
    """Return the set that knows the most labels; `inventory` has each label's token count.

    Raises `UnknownPhones` if that set does not explain the inventory, or if one that fits as well
    gives a label another class under one of `factors`.
    """
    prosody = Prosody(inventory)
    excluded = _find_impossible_sets(inventory, prosody)
    candidates = [
        interpret_inventory(inventory, name, prosody) for name in PHONE_SETS if name not in excluded
    ]
    japanese = interpret_inventory(inventory, EXPLICIT_ONLY_SET, prosody)
    best = min(candidates, key=lambda candidate: len(candidate.unknown))
    unexplained = _find_recurring_phones(inventory, best.unknown)
    is_japanese = (
        len(japanese.unknown) < len(best.unknown) and unexplained - japanese.unknown.keys()
    )
    if (
        is_japanese
        or has_many_unknown(inventory, best.unknown)
        or _is_foreign(best, unexplained, prosody)
    ):
        hint = f"; --phone-set {japanese.name} fits if they are Japanese"
        raise UnknownPhones(
            f"no phone set explains the labels: the nearest, {best.name}, does not know "
            f"{format_label_counts(best.unknown)}; check --tier, or give a set or your own CSV "
            f"with --phone-set{hint if is_japanese and not japanese.unknown else ''}"
        )
    rivals = [other for other in candidates if _is_rival(other, best, unexplained)]

    def get_classes(interpretation: Interpretation, label: str) -> list[str | None]:
        return [interpretation.classes.get(label, {}).get(factor) for factor in factors]

    if disputed := [
        label
        for label in inventory
        if any(get_classes(rival, label) != get_classes(best, label) for rival in rivals)
    ]:
        names = ", ".join(interpretation.name for interpretation in [best, *rivals])
        raise UnknownPhones(
            f"the labels fit the phone sets {names}, which disagree on "
            f"{first_few(map(repr, disputed))}; choose one with --phone-set"
        )
    return best


def _find_impossible_sets(inventory: Collection[str], prosody: Prosody) -> set[str]:
    names = {EXPLICIT_ONLY_SET, "sampa" if _marks_aspiration(inventory) else "emu"}
    if any(prosody.segments[label] != label for label in inventory):
        names |= {"mocha", "mngu0"}  # They mark neither stress nor tone.
    return names | set(OPEN_SETS if prosody.has_arpabet_stress else ())


def _find_recurring_phones(inventory: Mapping[str, int], labels: Collection[str]) -> set[str]:
    """Return those of `labels` that look like phones of some convention, not like stray marks."""
    min_count = min(2, MIN_SINGLETON_FRACTION * sum(inventory.values()))
    return {
        label for label in labels if inventory[label] >= min_count and _PHONE_LIKE.fullmatch(label)
    }


def _is_foreign(
    interpretation: Interpretation, unexplained: Collection[str], prosody: Prosody
) -> bool:
    """Return whether the `unexplained` phones outweigh the labels that are typical of the set."""
    untypical = re.compile("[a-z]+" if interpretation.name in OPEN_SETS else "[a-z]")
    segments = {prosody.segments[label] for label in interpretation.classes}
    typical_count = sum(not untypical.fullmatch(segment) for segment in segments)
    is_risky = len(unexplained) > 2 or not AMBIGUOUS_LETTERS.isdisjoint(segments)
    return is_risky and 2 * len(unexplained) > typical_count


def _is_rival(other: Interpretation, best: Interpretation, unexplained: Collection[str]) -> bool:
    """Return whether `other` fits as well as `best`, or nearly and knows a phone that it lacks."""
    extra_count = len(other.unknown) - len(best.unknown)
    knows_more = any(label in other.classes for label in unexplained)
    return other is not best and extra_count <= MAX_EXTRA_UNKNOWN_LABELS_OF_RIVAL * knows_more


def _marks_aspiration(inventory: Collection[str]) -> bool:
    """SAMPA's H, the glide of `huit`, comes with French vowels and without the lax ones."""
    french = any(re.search("^[y29]$|~", symbol) for symbol in inventory)
    lax = any(symbol in inventory for symbol in "IUV")
    return any(re.fullmatch("[ptkbdg]?H", symbol) for symbol in inventory) and (lax or not french)

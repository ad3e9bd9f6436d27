"""A speaker's tokens, and their value under each key of `--where` and `--factor`."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from artmi_engine.arrays import Integers, Mask
from artmi_engine.corpus.discovery import folded
from artmi_engine.corpus.frame_labels import merge_frame_runs
from artmi_engine.corpus.labels import is_phone_tier, is_word_tier
from artmi_engine.data.phonology.detection import format_label_counts
from artmi_engine.data.phonology.factors import PHONE, PHONE_PREFIX, Factors
from artmi_engine.data.phonology.prosody import Prosody
from artmi_engine.data.phonology.spelling import clean_label
from artmi_engine.data.utterance import Entry
from artmi_engine.errors import UsageError, counted, unknown_name
from artmi_engine.frames.conditions import Condition
from artmi_engine.frames.keys import (
    NEIGHBOUR_OFFSETS,
    PHONE_KEY,
    POSITION,
    STRESS,
    TONE,
    Key,
    find_keys,
    require_single_key,
)
from artmi_engine.frames.timeline import Timeline

Values = NDArray[np.object_]
"""A text for each labelled interval; empty where it has none."""


def about(utterance: Entry) -> dict[str, str]:
    """Return the keys that a whole utterance has. A missing value is empty."""
    identity = {"speaker": utterance.speaker, "session": getattr(utterance, "session", "")}
    metadata = {
        folded(key): "" if _is_missing(value) else str(value)
        for key, value in getattr(utterance, "metadata", {}).items()
    }
    return identity | metadata | {"utterance": utterance.name}


def _is_missing(value: object) -> bool:
    """Metadata in memory may come from a DataFrame, which has None or NaN in empty cells."""
    return value is None or (isinstance(value, float) and math.isnan(value))


class Tokens:
    """It has a value for every labelled interval of a timeline, pauses included."""

    def __init__(self, timeline: Timeline, pauses: Collection[str], factors: Factors) -> None:
        self._timeline, self._pauses, self.factors = timeline, pauses, factors
        self._about = [about(take.utterance) for take in timeline.takes]
        self._values: dict[str, Values] = {}
        self.tables: set[str] = set()
        """The phone sets that gave classes."""
        tiers = {
            folded((t.name or "").strip()) for take in timeline.takes for t in take.utterance.tiers
        }
        self.tiers = sorted(tiers - {""})
        self.metadata = list(dict.fromkeys(key for own in self._about for key in own))

    @property
    def keys(self) -> list[str]:
        """A name for each key; it is qualified where the bare one could mean several."""
        keys = [key for key in self._available_keys if key != Key("tier", PHONE)]
        names = [k.qualified_name if self._find_keys(k.name)[1:] else k.name for k in keys]
        return list(dict.fromkeys(names))

    def __getitem__(self, name: str) -> Values:
        if name not in self._values:
            if name != PHONE:  # artmi itself asks for it, whatever the metadata has.
                self.require_unambiguous([name])
            offsets, key = self._resolve(name)
            self._values[name] = self._shift(self._compute_values(key), offsets)
        return self._values[name]

    def require_unambiguous(self, names: Iterable[str]) -> None:
        """Raise `UsageError` if one of the user's key `names` could mean several keys."""
        for name in names:
            inner_name = self._split_neighbours(name)[1]
            matches, prefix = self._find_keys(inner_name), name.removesuffix(inner_name)
            # A neighbour has the token's own metadata, so that is never what was meant.
            candidates = [key for key in matches if not prefix or key.source != "metadata"]
            require_single_key(inner_name, candidates, prefix)

    def is_phonetic(self, name: str) -> bool:
        """Return whether `name` is the phone or a class of phones, the token's or a neighbour's."""
        key = self._resolve(name)[1]
        return key.source == "phone" and key.name in (PHONE, *self.factors.offered, STRESS, TONE)

    def matching(self, conditions: Sequence[Condition]) -> tuple[Mask, dict[str, str]]:
        """As `Condition.test`, for all at once. A phone with no class meets no condition on it."""
        self.require_unambiguous(condition.key for condition in conditions)
        is_match, missing = np.ones(len(self[PHONE]), bool), dict[str, str]()
        for condition in conditions:
            offsets, key = self._resolve(condition.key)
            exact = key == PHONE_KEY or (key.source == "tier" and is_phone_tier(key.name))
            holds, missing_values = condition.test(self[condition.key], exact=exact)
            if self._is_factor(key):
                holds &= (self[condition.key] != "") | (self._shift(self[PHONE], offsets) == "")
            is_match &= holds
            # Another speaker may have a value of the metadata; `select_entries` has checked that.
            if key.source != "metadata" or key.name in self._built_in_names:
                missing |= missing_values
        return is_match, missing

    def find_selected_pauses(self, conditions: Sequence[Condition]) -> list[str]:
        """Return the pause labels that one of `conditions` asks for, as `phone=sil` does."""
        labels, selected = self[PHONE], set[str]()
        is_pause = np.isin(labels, np.array(self._pauses, object))
        for condition in (condition for condition in conditions if condition.operator == "="):
            offsets, key = self._resolve(condition.key)
            is_named = is_pause & self.matching([condition])[0]
            if key.source != "phone":  # The tier of the labels, under its own name.
                is_named &= self[condition.key] == labels
            if not offsets:
                selected.update(labels[is_named].tolist())
        return sorted(selected)

    def list_class_members(self, name: str, tokens: Integers) -> dict[str, list[str]]:
        """Return the phones in each class of a factor among `tokens`; nothing for other keys."""
        offsets, key = self._resolve(name)
        if not self._is_factor(key):
            return {}
        classes = self._shift(self._compute_values(key), offsets)[tokens]
        phones, members = self._shift(self[PHONE], offsets)[tokens], defaultdict(list)
        for class_name, phone in sorted(set(zip(classes.tolist(), phones.tolist(), strict=True))):
            if class_name and phone not in self._pauses:
                members[class_name].append(phone)
        return dict(members)

    def describe_unclassified(self, name: str, values: Values, tokens: Integers) -> list[str]:
        """Return a notice on those of `tokens` whose `values`, of the key `name`, are empty."""
        tokens = tokens[values[tokens] == ""]
        tokens = tokens[~np.isin(self[PHONE][tokens], np.array(["", *self._pauses], object))]
        owner = "utterance" if self._resolve(name)[1].source == "metadata" else PHONE
        counts = format_label_counts(Counter(self[owner][tokens].tolist()))
        return [f"no {name} for {counted(len(tokens), 'token')}: {counts}"] if len(tokens) else []

    @property
    def _built_in_names(self) -> list[str]:
        return [PHONE, *NEIGHBOUR_OFFSETS, *self.factors.offered, STRESS, TONE, POSITION]

    @cached_property
    def _prosody(self) -> Prosody:
        return Prosody([name for name in self._timeline.label_names if name not in self._pauses])

    @cached_property
    def _available_keys(self) -> list[Key]:
        is_available = {
            STRESS: bool(self._prosody.stresses),
            TONE: bool(self._prosody.tones),
            POSITION: any(map(is_word_tier, self.tiers)),
        } | dict.fromkeys(self.factors.offered, True)
        built_in_names = dict.fromkeys(self._built_in_names)
        return [
            *(Key("phone", name) for name in built_in_names if is_available.get(name, True)),
            *(Key("tier", name) for name in self.tiers),
            *(Key("metadata", name) for name in self.metadata),
        ]

    def _find_keys(self, name: str) -> list[Key]:
        matches = find_keys(name, self._available_keys)
        # A tier named `phone` is normally where the labels come from.
        return [key for key in matches if not (name == PHONE and key.source == "tier")]

    def _split_neighbours(self, name: str) -> tuple[list[int], str]:
        """Return the offsets of leading `next.` and `previous.`, and the rest of `name`."""
        side, _, rest = name.removeprefix(PHONE_PREFIX).partition(".")
        if side in NEIGHBOUR_OFFSETS and rest and not self._find_keys(name):
            offsets, inner_name = self._split_neighbours(rest)
            return [NEIGHBOUR_OFFSETS[side], *offsets], inner_name
        return [], name

    def _resolve(self, name: str) -> tuple[list[int], Key]:
        """Return the offsets to a neighbour, and its key. Of several, the built-in one is taken."""
        offsets, inner_name = self._split_neighbours(name)
        built_in_key = Key("phone", inner_name.removeprefix(PHONE_PREFIX))
        key = next(iter(self._find_keys(inner_name)), built_in_key)
        if key.source == "phone" and key.name in NEIGHBOUR_OFFSETS:
            return [*offsets, NEIGHBOUR_OFFSETS[key.name]], PHONE_KEY
        return offsets, key

    def _is_factor(self, key: Key) -> bool:
        return key.source == "phone" and key.name in self.factors.offered

    def _shift(self, values: Values, offsets: Sequence[int]) -> Values:
        """Return each token's neighbour's value; it is empty beyond the utterance."""
        utterance = self._timeline.interval_utterance
        for offset in reversed(offsets):
            indices = np.arange(len(utterance)) + offset
            is_inside = (indices >= 0) & (indices < len(utterance))
            is_inside &= utterance.take(indices, mode="clip") == utterance
            values = np.where(is_inside, values.take(indices, mode="clip"), "")
        return values

    def _compute_values(self, key: Key) -> Values:
        timeline, name = self._timeline, key.name
        if key.source == "metadata":
            values = np.array([row.get(name, "") for row in self._about], object)
            return values[timeline.interval_utterance]
        if key.source == "tier":
            return self._on_tier(name)[0]
        if name == PHONE:
            return self._by_label(str)
        if self._is_factor(key):
            mapped = self.factors.only(name).map(timeline.label_counts(), self._pauses)
            self.tables.add(mapped.table or "")
            return self._by_label(lambda label: mapped.classes.get(label, {}).get(name, ""))
        if name in (STRESS, TONE):
            marks = self._prosody.stresses if name == STRESS else self._prosody.tones
            return self._by_label(lambda label: marks.get(label, ""))
        if name == POSITION:
            return self._positions()
        raise unknown_name("key", name, [*self.keys, STRESS, TONE, POSITION])

    def _by_label(self, value: Callable[[str], str]) -> Values:
        return np.array([*map(value, self._timeline.label_names), ""], object)[
            self._timeline.interval_label
        ]

    def _on_tier(self, name: str) -> tuple[Values, Integers]:
        """The tier's label in each token's middle, or its points there; and that label's number."""
        timeline = self._timeline
        (starts, ends), values = timeline.interval_span, np.full(len(self[PHONE]), "", object)
        numbers, passed = np.full(len(values), -1), 0
        edges = timeline.interval_utterance.searchsorted(np.arange(len(timeline.takes) + 1))
        for take, first, stop in zip(timeline.takes, edges, edges[1:], strict=False):
            named = (t for t in take.utterance.tiers if folded((t.name or "").strip()) == name)
            if not (tier := next(named, None)):
                continue
            tier = merge_frame_runs(tier)
            labels, own = list(map(clean_label, tier.labels)), slice(first, stop)
            if tier.points:
                for time, label in sorted(zip(tier.starts.tolist(), labels, strict=True)):
                    index = first + starts[own].searchsorted(time, "right") - 1
                    if index >= first and time < ends[index]:
                        values[index] = f"{values[index]}+{label}" if values[index] else label
                continue
            found = tier.locate((starts[own] + ends[own]) / 2)
            values[own] = np.array([*labels, "", ""], object)[found]
            numbers[own], passed = np.where(found < 0, -1, passed + found), passed + len(tier)
        return values, numbers

    def _positions(self) -> Values:
        if not (name := next(filter(is_word_tier, self.tiers), None)):
            raise UsageError("the key position takes a tier of words; add one named words")
        words, numbers = self._on_tier(name)
        spoken = np.flatnonzero((words != "") & ~np.isin(self[PHONE], ["", *self._pauses]))
        begins = np.diff(numbers[spoken], prepend=-1) != 0
        values = np.full(len(words), "", object)
        values[spoken] = np.where(
            begins, "initial", np.where(np.roll(begins, -1), "final", "medial")
        )
        return values

"""Utterances, and the corpus that reads them on demand."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, is_dataclass, replace
from pathlib import Path
from typing import Any, Protocol, overload

from artmi_engine.data.metadata_values import normalise_metadata
from artmi_engine.data.signal import Signal
from artmi_engine.data.tier import Tier


@dataclass(frozen=True, eq=False)
class Utterance:
    """One recording in memory. Its signals and tiers share one time axis."""

    name: str
    speaker: str = "speaker"
    ema: Signal | None = None
    audio: Signal | None = None
    tiers: Sequence[Tier] = ()

    session: str = ""
    """In a corpus on disk, its folder."""

    sources: Mapping[str, str] = field(default_factory=dict)
    """The SHA-256 of each file that was read, by its path in the corpus."""

    notes: Sequence[tuple[str, str]] = ()
    """What the user should know about those files, as (path, remark)."""

    counts: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    """For a remark about samples, how many of each sensor it concerns."""

    metadata: Mapping[str, str] = field(default_factory=dict)
    """Such as its text or rate, or its speaker's group: keys for `where` and `factor`."""

    def read(self, *, audio: bool = True) -> Utterance:
        return self


class Entry(Protocol):
    """An utterance that may still be on disk."""

    @property
    def name(self) -> str: ...

    @property
    def speaker(self) -> str: ...

    def read(self, *, audio: bool = True) -> Utterance:
        """The utterance. With `audio=False`, audio files may be left unread."""


class Corpus(Sequence[Utterance]):
    """A sequence of utterances. Files are read each time an utterance is asked for.

    A name that one speaker has twice becomes `session/name`, and within a session `name (2)`.
    Spellings of one metadata value are joined, and a missing value is an empty string.
    """

    def __init__(
        self,
        utterances: Iterable[Entry],
        *,
        root: Path | None = None,
        defaults: Mapping[str, Any] | None = None,
        notices: Sequence[str] = (),
        provenance: Mapping[str, Any] | None = None,
    ) -> None:
        entries, metadata_notices = _normalise_entries(list(utterances))
        self.entries = _named_apart(entries)
        self.root = root
        self.defaults = dict(defaults or {})
        """Choices of frames that hold unless an analysis is given others."""
        self.notices = tuple(dict.fromkeys([*notices, *metadata_notices]))
        self.provenance = dict(provenance or {})

    @property
    def speakers(self) -> list[str]:
        return list(dict.fromkeys(entry.speaker for entry in self.entries))

    def __len__(self) -> int:
        return len(self.entries)

    @overload
    def __getitem__(self, index: int) -> Utterance: ...

    @overload
    def __getitem__(self, index: slice) -> Corpus: ...

    def __getitem__(self, index: int | slice) -> Utterance | Corpus:
        if isinstance(index, slice):
            return Corpus(
                self.entries[index],
                root=self.root,
                defaults=self.defaults,
                notices=self.notices,
                provenance={k: v for k, v in self.provenance.items() if k != "loaded_as"},
            )
        return self.entries[index].read()

    def __repr__(self) -> str:
        return f"Corpus({len(self)} utterances, speakers={self.speakers})"


def _normalise_entries(entries: list[Any]) -> tuple[list[Any], list[str]]:
    metadata = [getattr(entry, "metadata", {}) for entry in entries]
    if not any(metadata):
        return entries, []
    normalised, notices = normalise_metadata(metadata)
    return [
        replace(entry, metadata=new)
        if new != old and "metadata" in getattr(entry, "__dataclass_fields__", ())
        else entry
        for entry, old, new in zip(entries, metadata, normalised, strict=True)
    ], notices


def _named_apart(entries: Sequence[Any]) -> tuple[Entry, ...]:
    counts = Counter((entry.speaker, entry.name.casefold()) for entry in entries)
    seen, named = Counter[tuple[str, str]](), []
    for entry in entries:
        name = entry.name
        if counts[entry.speaker, name.casefold()] > 1 and hasattr(entry, "session"):
            name = f"{entry.session}/{name}".removeprefix("/")
            seen[key := (entry.speaker, name.casefold())] += 1
            name += f" ({seen[key]})" * (seen[key] > 1)
        renamed = name != entry.name and is_dataclass(type(entry))
        named.append(replace(entry, name=name) if renamed else entry)
    return tuple(named)


def get_title(utterance: Utterance) -> str:
    """Return what a message should point to: the first file of `utterance`, or else its name."""
    return next(iter(utterance.sources), utterance.name)

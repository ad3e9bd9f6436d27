"""Views: a stream seen through the representations that suit it."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from artmi_engine.errors import UsageError
from artmi_engine.frames.extraction import MethodKey, method_key
from artmi_engine.frames.streams import Source, Stream, joined
from artmi_engine.methods.protocols import Modality, Representation
from artmi_engine.methods.registry import Engine

DEFAULT_REPRESENTATIONS: dict[Modality, str] = {"ema": "time", "audio": "cepstra"}


class Term(NamedTuple):
    """One source under one representation, taken `lag` frames before the label."""

    source: Source
    method: Representation
    lag: int

    @property
    def key(self) -> tuple[Source, MethodKey, int]:
        return self.source, method_key(self.method), self.lag


@dataclass(frozen=True, eq=False)
class View:
    stream: Stream
    representations: dict[Modality, Representation]

    given: View | None = None
    """What is known already: only what the stream adds to it counts."""

    lag: int = 0

    @property
    def representation_name(self) -> str:
        return "+".join(dict.fromkeys(method.spec for method in self.representations.values()))

    @property
    def terms(self) -> list[Term]:
        """Its own and the given ones, each once. `TT+LL` and `LL+TT` have the same."""
        own = [Term(s, self.representations[s.modality], self.lag) for s in self.stream.sources]
        distinct = {term.key: term for term in (self.given.terms if self.given else []) + own}
        return sorted(distinct.values(), key=lambda term: term.source.name.casefold())

    @property
    def key(self) -> frozenset[object]:
        """Equal for views that have the same features."""
        return frozenset(term.key for term in self.terms)


class Request:
    """The streams and representations that a user named, and the defaults for the rest."""

    def __init__(
        self,
        engine: Engine,
        streams: Sequence[str],
        named: Sequence[Representation],
        given: Sequence[str] = (),
        *,
        usual: Literal["all", "singles", "modalities"] = "all",
        defaults: Mapping[Modality, str] = DEFAULT_REPRESENTATIONS,
    ) -> None:
        """Without `streams`, the `usual` are meant: all, each sensor, or EMA, audio and both."""
        self.named = [method for i, method in enumerate(named) if method not in named[:i]]
        self.given, self.usual = "+".join(dict.fromkeys(given)) or None, usual
        only_audio = named and not given and all("ema" not in method.suits for method in named)
        self.names = list(dict.fromkeys(streams)) or (["audio"] if only_audio else [])
        self._defaults: dict[Modality, Representation | UsageError] = {}
        for modality, name in defaults.items():
            try:
                self._defaults[modality] = engine.create(Representation, name)
            except UsageError as error:  # A name that two plugins claim matters only if it is used.
                self._defaults[modality] = error

    @property
    def channels(self) -> set[str]:
        """Whatever it names, in lower case."""
        specs = filter(None, [*self.names, self.given])
        return {part.strip().casefold() for spec in specs for part in spec.split("+")}

    @property
    def audio(self) -> list[Representation]:
        """Empty if no stream may hold audio, which then need not be read."""
        heard = "audio" in self.channels or not (self.names or self.usual == "singles")
        return self.suiting("audio") if heard else []

    def suiting(self, modality: Modality) -> list[Representation]:
        if named := [method for method in self.named if modality in method.suits]:
            return named
        if isinstance(default := self._defaults[modality], UsageError):
            raise default
        return [default]

    def views(self, stream: Stream, given: Stream | None = None) -> list[View]:
        modalities = joined([stream, given]).modalities if given else stream.modalities
        views = []
        for methods in itertools.product(*map(self.suiting, modalities)):
            chosen = dict(zip(modalities, methods, strict=True))
            known = View(given, {m: chosen[m] for m in given.modalities}) if given else None
            views.append(View(stream, {m: chosen[m] for m in stream.modalities}, known))
        return views

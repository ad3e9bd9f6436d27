"""Which speakers and utterances a name in a table or a list stands for."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from enum import IntEnum
from typing import NamedTuple

from artmi_engine.corpus.discovery import MEDIA_EXTENSIONS, folded
from artmi_engine.data.utterance import Entry

SPEAKER_HEADING = r"(?:speaker|participant|talker|subject|subj|spkr?)(?:s|[ _.-]?(?:id|name|code))?"
UTTERANCE_HEADING = r"(?:utterance|utt|file|recording|bundle)(?:s|[ _.-]?(?:id|name))?"
# These name the key only in a table that has no heading of the kind above.
GENERIC_HEADING = r"id|code|names?"
NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:e[-+]?\d{1,3})?")
OTHER_EXTENSIONS = {"lab", "rec", "phn", "wrd", "par", "trans", "csv", "tsv", "txt", "npy", "mfc"}


class Precision(IntEnum):
    """How a name was matched. A lower value excludes all higher ones."""

    EXACT = 0
    CASE_INSENSITIVE = 1
    NUMERIC = 2


class Match(NamedTuple):
    indices: list[int]
    """The entries that the name stands for."""

    precision: Precision = Precision.EXACT

    rivals: Sequence[str] = ()
    """If the name is ambiguous, the different names that it fits."""


class _Lookup:
    """From names to indices of entries, tolerating what a spreadsheet does to a name."""

    def __init__(self) -> None:
        self._targets: dict[tuple[Precision, str], list[tuple[int, str]]] = defaultdict(list)

    def add(self, name: str, index: int) -> None:
        for key in _make_keys(name):
            self._targets[key].append((index, name))

    def find(self, name: str, scope: set[int] | None = None) -> Match:
        for key in _make_keys(name):
            targets = [t for t in self._targets.get(key, ()) if scope is None or t[0] in scope]
            if targets:
                names = sorted({target for _, target in targets})
                indices = sorted({index for index, _ in targets})
                return Match(indices, key[0], names if len(names) > 1 else ())
        return Match([])


def _make_keys(name: str) -> list[tuple[Precision, str]]:
    # A leading apostrophe makes a spreadsheet keep a number as text.
    plain = folded(unicodedata.normalize("NFKC", name)).strip().removeprefix("'")
    keys = [
        (Precision.EXACT, unicodedata.normalize("NFC", name)),
        (Precision.CASE_INSENSITIVE, plain),
    ]
    if NUMBER.fullmatch(plain):
        keys.append((Precision.NUMERIC, str(Decimal(plain.replace(",", ".")).normalize())))
    return keys


class NameIndex:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self._entries = entries
        self._speakers, self._sessions, self._utterances = _Lookup(), _Lookup(), _Lookup()
        self._paths: dict[str, set[int]] = defaultdict(set)
        self._extensions = {*MEDIA_EXTENSIONS, *OTHER_EXTENSIONS}
        self._scopes: dict[tuple[str, bool], tuple[Match, set[int]]] = {}
        for index, entry in enumerate(entries):
            self._speakers.add(entry.speaker, index)
            if session := getattr(entry, "session", ""):
                for name in {session, session.rpartition("/")[2]}:
                    self._sessions.add(name, index)
            self._utterances.add(entry.name.rpartition("/")[2], index)
            for path in (entry.name, f"{entry.speaker}/{entry.name}"):
                self._paths[folded(path)].add(index)
            for file in getattr(entry, "files", ()):
                if not file.entry:
                    self._paths[folded("/".join([*file.folder, file.name]))].add(index)
                    self._extensions.add(folded(file.extension))

    def match_speaker(self, name: str) -> Match:
        return self._find_scope(name, is_session=False)[0]

    def match_session(self, name: str) -> Match:
        return self._find_scope(name, is_session=True)[0]

    def match_utterance(self, name: str, session: str | None = None) -> Match:
        """`name` may have a file extension, and its speaker or directory in front."""
        name = name.replace("\\", "/").removeprefix("./")
        stem, _, extension = name.rpartition(".")
        scope = None if session is None else self._find_scope(session, is_session=True)[1]
        match = self._match_path(name, scope)
        if not match.indices and folded(extension) in self._extensions:
            return self.match_utterance(stem, session)
        return match

    def _match_path(self, path: str, scope: set[int] | None) -> Match:
        owner, _, name = path.rpartition("/")
        if not owner:
            match = self._utterances.find(name, scope)
            return match._replace(rivals=match.rivals if self._share_speaker(match) else ())
        owner_match, owned = self._find_scope(owner, is_session=False)
        if not owned:
            owner_match, owned = self._find_scope(owner, is_session=True)
        match = self._utterances.find(name, owned if scope is None else owned & scope)
        if match.indices:
            precision = max(match.precision, owner_match.precision)
            return Match(match.indices, precision, owner_match.rivals or match.rivals)
        indices = self._paths.get(folded(path), set())
        return Match(sorted(indices if scope is None else indices & scope))

    def _share_speaker(self, match: Match) -> bool:
        """One speaker's `01` and another's `001` are not rivals: each has one such utterance."""
        return len({self._entries[i].speaker for i in match.indices}) < len(match.indices)

    def _find_scope(self, name: str, *, is_session: bool) -> tuple[Match, set[int]]:
        if (name, is_session) not in self._scopes:
            match = (self._sessions if is_session else self._speakers).find(name)
            self._scopes[name, is_session] = match, set(match.indices)
        return self._scopes[name, is_session]

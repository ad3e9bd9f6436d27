"""Who spoke each utterance, going by folders, emuDB sessions and file names."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from artmi_engine.corpus.discovery import folded
from artmi_engine.corpus.pairing import Bundle, Folder, shared_start
from artmi_engine.errors import UsageError, first_few

# Folders that say what their files are, not whose.
_CONTENT_FOLDER = re.compile(
    r"(?:ema|ssff|est|pos|mat|tracks?|sensors?|data|wavs?|audio|sounds?|flac|labs?|labels?"
    r"|textgrids?|csv|tsv|npy|trans)(?:[_ -]?files?)?"
)
_SPEAKER_CODE = re.compile(
    r"[fm]\d+|[fm][a-z]{3}\d|(spk|spkr|speaker|sub|subj|subject|talker|participant|vp)[_-]?\d+"
    r"|(spk|speaker|sub|subject)-?[a-z]\d*",
    re.IGNORECASE,
)
# `s3` may be a speaker or a sentence. It is a speaker if it starts this many files.
_SHORT_CODE = re.compile(r"[a-z]{1,2}\d+", re.IGNORECASE)
FILES_OF_A_SPEAKER = 20


def name_speakers(
    root: Path, bundles: Sequence[Bundle], pattern: str | None
) -> tuple[list[str], list[str]]:
    """The speaker of each bundle, and notices for the user."""
    if pattern is not None:
        return _by_pattern(bundles, pattern), []
    places = [place_of(bundle) for bundle in bundles]
    shared = shared_start(places)
    by_place: dict[Folder, list[int]] = defaultdict(list)
    for index, place in enumerate(places):
        by_place[place].append(index)

    speakers, notices = [""] * len(bundles), []
    for place, indices in by_place.items():
        folder = "/".join(place[shared:])
        fallback = folder or (place[-1] if place else _root_name(root))
        prefixes = [_prefix(bundles[index].files[0].name) for index in indices]
        counts = Counter(map(folded, prefixes))
        large = len(counts) > 1 and min(counts.values()) >= FILES_OF_A_SPEAKER
        coded = all(map(_SPEAKER_CODE.fullmatch, counts)) or (
            large and all(map(_SHORT_CODE.fullmatch, counts))
        )
        spelling: dict[str, str] = {}
        for index, prefix in zip(indices, prefixes, strict=True):
            prefix = spelling.setdefault(folded(prefix), prefix)
            if coded and len(counts) > 1:
                speakers[index] = f"{folder}/{prefix}" if folder else prefix
            else:
                speakers[index] = prefix if coded and not place and len(by_place) == 1 else fallback
        if large and not coded:
            notices.append(
                f"files that start with {first_few(spelling.values())} count as one speaker, "
                f"{fallback}; if they are several, give --speaker-pattern '^([^_-]+)'"
            )
    return speakers, notices


def place_of(bundle: Bundle) -> Folder:
    """The folders that say whose, or which session's, an utterance is."""
    return tuple(
        part.removesuffix("_ses")
        for part in bundle.folder
        if not (
            part.endswith("_bndl")
            or folded(part) == bundle.files[0].key
            or _CONTENT_FOLDER.fullmatch(folded(part))
        )
    )


def _prefix(name: str) -> str:
    match = re.match(r"((?:spk|speaker|sub|subject)[_-][^_ -]+|[^_ -]+)[_ -]", name, re.IGNORECASE)
    return match[1] if match else ""


def _root_name(root: Path) -> str:
    return root.resolve().name or "speaker"


def _by_pattern(bundles: Sequence[Bundle], pattern: str) -> list[str]:
    try:
        compiled = re.compile(pattern)
    except re.error as error:
        raise UsageError(
            f"speaker pattern {pattern!r} is no regular expression: {error}"
        ) from error
    speakers = []
    for bundle in bundles:
        found = bundle.files[0]
        match = compiled.search(found.file_name) or compiled.search(found.relative)
        speaker = match and match[compiled.groupindex.get("speaker", min(compiled.groups, 1))]
        if not speaker:
            raise UsageError(
                f"{found.path}: the speaker pattern {pattern!r} finds no speaker in this name; "
                "write one whose first group matches the speaker in every track's name or path"
            )
        speakers.append(speaker)
    return speakers

"""Files that lie among the recordings but are not read, and how the user hears of them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from artmi_engine.corpus.discovery import Found, folded, utterance_name
from artmi_engine.corpus.pairing import Bundle
from artmi_engine.errors import counted, first_few

EGG_DIRECTORY = re.compile(
    r"(?:.*[_. -])?(?:egg(?:s|files?|[_. -].*)?|(?:electro)?(?:glott|laryng).*)"
)
# Between a word and punctuation, or between a letter and a digit.
WORD_BOUNDARY = re.compile(r"(?<=[^\W_])(?=[\W_])|(?<=[\W_])(?=[^\W_])|(?<=\d)(?=[^\W\d_])")


def separate_egg_directories(files: Sequence[Found]) -> tuple[list[Found], list[str]]:
    """Return `files` without directories of EGG beside the speech, and the paths left out.

    Such a directory is named for the signal, and holds only sound whose names recur elsewhere.
    """
    members_of = defaultdict(list)
    for file in files:
        for depth, part in enumerate(file.folder, 1):
            if EGG_DIRECTORY.fullmatch(folded(part)):
                members_of[file.folder[:depth]].append(file)
                break
    candidates = [m for m in members_of.values() if all(f.reader.role == "audio" for f in m)]
    suspected = {file for members in candidates for file in members}
    speech_keys = {f.key for f in files if f.reader.role == "audio" and f not in suspected}
    egg = {f for members in candidates if speech_keys & {f.key for f in members} for f in members}
    return [f for f in files if f not in egg], [f.relative for f in files if f in egg]


def classify_unknown_files(
    paths: Iterable[str], recordings: Sequence[Bundle]
) -> tuple[list[str], list[str]]:
    """Return the `paths` that belong to a recording: prompts, and all others."""
    is_labelled: dict[str, bool] = {}
    for bundle in recordings:
        key = bundle.files[0].key
        is_labelled[key] = is_labelled.get(key) or bundle.files[-1].reader.role == "labels"
    prompts, others = [], []
    for path in paths:
        *directories, file_name = folded(path).split("/")
        key = utterance_name(file_name)
        if is_labelled.get(key) and file_name.endswith(".txt"):
            prompts.append(path)
        elif _contains_name(key, is_labelled) or any(
            directory.removesuffix("_bndl") in is_labelled for directory in directories[-1:]
        ):
            others.append(path)
    return prompts, others


def describe_skipped(paths: Sequence[str], noun: str, reason: str) -> list[str]:
    notice = f"passed over {counted(len(paths), noun)}, {reason}: {first_few(paths, 2)}"
    return [notice] if paths else []


def _contains_name(stem: str, names: Collection[str]) -> bool:
    """`file001_splines` and `file001us` contain `file001`, but `file0012` does not."""
    bounds = [0, *(match.start() for match in WORD_BOUNDARY.finditer(stem)), len(stem)]
    return any(stem[start:stop] in names for start in bounds for stop in bounds if start < stop)

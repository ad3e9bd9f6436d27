"""The values of a metadata key: which are missing, and which are spellings of one value."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

from artmi_engine.data.tables.cells import MISSING_NUMBER, MISSING_TEXT
from artmi_engine.errors import first_few

# Every utterance has these keys, which metadata only overrides.
BUILT_IN_KEYS = ("speaker", "session", "utterance")
# Under these headings, `?` or `nan` may be speech material, and `s` is not `S`.
PHONE_KEY = re.compile(
    r"(?:.*[ _.])?(?:phone|phoneme|segment|vowel|consonant|syllable|target|onset|coda|context"
    r"|sampa|ipa|transcription|[cv]+)s?[ _.]?\d?"
)
WORD_KEY = re.compile(r"(?:.*[ _.])?(?:word|text|sentence|prompt|item|stimulus)s?[ _.]?\d?")
PLACEHOLDERS = frozenset({"nan", "null", "?", ".", "-", "--"})
NUMBER = re.compile(r"[-+]?\d*[.,]?\d+(?:[eE][-+]?\d+)?")
WHOLE_FLOAT = re.compile(r"([-+]?\d+)[.,]0")
# Capitals that mark stress, as in `PERmit` and `perMIT`.
INNER_CAPITALS = re.compile(r"[a-z][A-Z]|[A-Z]{2}[a-z]")
SYMBOL_LENGTH = 3
STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


def find_missing_markers(key: str, values: Collection[str]) -> set[str]:
    """Return those of a column's distinct `values` that stand for a missing value."""
    others = [value for value in values if value not in MISSING_NUMBER]
    if PHONE_KEY.fullmatch(key) or WORD_KEY.fullmatch(key):
        markers = MISSING_TEXT
    elif others and all(map(NUMBER.fullmatch, others)):
        markers = MISSING_NUMBER
    else:
        markers = MISSING_TEXT | (PLACEHOLDERS - {"-"} if "+" in values else PLACEHOLDERS)
    return set(markers.intersection(values))


def normalise_metadata(
    metadata: Sequence[Mapping[str, object]],
) -> tuple[list[dict[str, str]], list[str]]:
    """Return each utterance's metadata with one spelling of each value, and notices.

    Every utterance gets every key, with an empty value where it is missing.
    """
    normalised: list[dict[str, str]] = [{} for _ in metadata]
    notices = []
    for key in dict.fromkeys(key for record in metadata for key in record):
        column = ["" if (value := record.get(key)) is None else str(value) for record in metadata]
        spelling_of = _choose_spellings(key.casefold(), Counter(column))
        for record, value in zip(normalised, column, strict=True):
            if spelling_of[value] or key.casefold() not in BUILT_IN_KEYS:
                record[key] = spelling_of[value]
        notices += _describe_spellings(key, spelling_of)
    return normalised, notices


def _choose_spellings(key: str, counts: Counter[str]) -> dict[str, str]:
    """Map each value to the most frequent of its spellings, or to "" if it is missing."""
    markers = find_missing_markers(key, counts) if key not in BUILT_IN_KEYS else set(counts) & {""}
    spelling_of, groups = dict.fromkeys(markers, ""), defaultdict(list)
    for value in sorted(
        counts, key=lambda v: (-counts[v], not v.isascii(), len(v), not v.islower())
    ):
        if value not in markers:
            groups[_make_comparison_key(key, value)].append(value)
    # pandas writes a column of integers as floats once it has a missing value.
    was_integer = markers and all(WHOLE_FLOAT.fullmatch(v) for v in counts if v not in markers)
    for comparison_key, spellings in groups.items():
        preferred = " ".join(unicodedata.normalize("NFC", spellings[0]).split())
        spelling_of |= dict.fromkeys(spellings, comparison_key if was_integer else preferred)
    return spelling_of


def _make_comparison_key(key: str, value: str) -> str:
    if whole := WHOLE_FLOAT.fullmatch(value):
        return whole[1]
    is_case_sensitive = (PHONE_KEY.fullmatch(key) and len(value) <= SYMBOL_LENGTH) or (
        (PHONE_KEY.fullmatch(key) or WORD_KEY.fullmatch(key)) and INNER_CAPITALS.search(value)
    )
    # NFKC would turn `tʰ` into `th`, so only full-width forms are folded.
    value = re.sub(r"[！-～]+", lambda match: unicodedata.normalize("NFKC", match[0]), value)
    value = " ".join(unicodedata.normalize("NFC", value).translate(STRAIGHT_QUOTES).split())
    return value if is_case_sensitive else re.sub(r"(?<=[^\W\d])\.$", "", value).casefold()


def _describe_spellings(key: str, spelling_of: Mapping[str, str]) -> list[str]:
    spellings, by_lower_case = defaultdict(list), defaultdict(set)
    for value, preferred in spelling_of.items():
        if preferred:
            spellings[preferred].append(value)
            by_lower_case[preferred.casefold()].add(preferred)
    notices = []
    joined = [
        f"{' and '.join(map(repr, values))} as {preferred!r}"
        for preferred, values in spellings.items()
        if len(values) > 1
    ]
    if joined:
        notices.append(f"spellings of one {key} were joined: {first_few(joined, 3)}")
    distinct = [" and ".join(map(repr, sorted(v))) for v in by_lower_case.values() if len(v) > 1]
    if distinct:
        notices.append(f"letter case tells values of {key} apart: {first_few(distinct, 3)}")
    return notices

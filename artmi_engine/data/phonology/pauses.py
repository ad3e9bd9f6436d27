"""The labels that aligners and corpora give to pauses, noises and whatever else is no phone."""

import re
from collections.abc import Mapping

# Compared in lower case. From MOCHA, mngu0, TIMIT, HTK, Kaldi, Sphinx, Festival, MAUS, EMU,
# Julius, MFA and FAVE.
_WORDS = """
    sil silence silb sile ssil sp spn nsn pau pause epi breath brth noise spoken_noise vocnoise
    laughter sent-start sent-end ns br cg lg ls
"""
_SIGNS = "h# # _ ... (...) < > <p:> &p: <p> <s> </s> <eps> <nib> <usb> {sl} !enter !exit"
WORDS, SIGNS = frozenset(_WORDS.split()), frozenset(_SIGNS.split())
BRACKETS = "<>[]{}()+!"
# Buckeye's markers, and the blanks and delimiters of CTC recognisers.
_MARKER_WORDS = "iver laugh unknown b_trans e_trans blk blank pad unk |"
MARKER_WORDS = frozenset(_MARKER_WORDS.split())
# Square brackets around up to three letters may hold a phonetic transcription.
_BRACKETED_MARKER = re.compile(r"<.*[a-z]{2}.*>|\{.*[a-z]{2}.*\}|\[.*[a-z]{4}.*\]|\+\+.+\+\+")
_CLUSTER_FAMILIES = [
    re.compile(pattern)
    for pattern in ("s[ptkmnlw][rlwj]?", "[pbtdkgf][lr]", "[lr][ptkbdgfs]|[mn][tsz]")
]
# A cluster is about as frequent as its like, whereas a pause far outnumbers a mistyped label.
MAX_CLUSTER_COUNT_RATIO = 4


def is_usual_pause(label: str) -> bool:
    """Return whether `label`, taken alone, names a pause, a noise or another marker."""
    return _is_listed_pause(label) or is_marker(label)


def is_marker(label: str) -> bool:
    """Return whether `label` is an annotator's or recogniser's mark, such as `<blk>` or `IVER`."""
    folded = label.casefold()
    # Without brackets or capitals, `pad` or `laugh` is a word.
    is_word = folded.isalpha() and not label.isupper() and folded != "blk"
    is_listed = folded.strip(BRACKETS) in MARKER_WORDS and not is_word
    return (is_listed or bool(_BRACKETED_MARKER.fullmatch(folded))) and not _is_listed_pause(label)


def find_consonant_clusters(inventory: Mapping[str, int]) -> list[str]:
    """Return the labels such as `sp` and `br` that are clusters here, as `st` or `bl` show.

    `inventory` has each label's token count.
    """

    def get_family(label: str) -> int | None:
        matches = (bool(pattern.fullmatch(label.casefold())) for pattern in _CLUSTER_FAMILIES)
        return next((index for index, is_match in enumerate(matches) if is_match), None)

    families = {label: family for label in inventory if (family := get_family(label)) is not None}
    clusters = []
    for label in filter(is_usual_pause, families):
        others = [x for x in families if not is_usual_pause(x) and x.isupper() == label.isupper()]
        has_evidence = len(others) > 1 or any(families[x] == families[label] for x in others)
        other_count = sum(inventory[other] for other in others)
        if has_evidence and inventory[label] <= MAX_CLUSTER_COUNT_RATIO * other_count:
            clusters.append(label)
    return clusters


def _is_listed_pause(label: str) -> bool:
    label = label.casefold()
    return label in SIGNS or label.strip(BRACKETS) in WORDS

"""The factors of a phone written in IPA."""

import csv
import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

Classes = dict[str, str]
"""A phone's class under each factor."""

VOICELESS = "\u0325\u030a"
VOICED = "\u032c"
DENTAL = "\u032a"
RHOTIC = "\u02de"
NASAL = "\u0303"
SYLLABIC = "\u0329"
NON_SYLLABIC = "\u032f"
EXTRA_SHORT = "\u0306"
# The letter whose classes apply when the syllabic or the non-syllabic mark is added.
SYLLABIC_EQUIVALENTS = {"z": "ɨ", "ʐ": "ɨ", "ɹ": "ɚ", "ɻ": "ɚ"}
NON_SYLLABIC_EQUIVALENTS = {"i": "j", "ɪ": "j", "y": "ɥ", "ʏ": "ɥ", "u": "w", "ʊ": "w", "ɯ": "ɰ"}
TAPS, GLIDES = "ɾɽ", "jwɥ"
DOUBLY_ARTICULATED = ("kp", "ɡb", "ŋm", "ŋmɡb")
LATERAL_AFFRICATES = ("tɬ", "dɮ")
TIES = dict.fromkeys(map(ord, "\u0361\u035c\u203f"))
# Keyboard signs, Greek and Cyrillic letters, ligatures and withdrawn symbols, then IPA for them.
_LOOK_ALIKES = """
    gɡ :ː ꞉ː ∶ː ’ʼ 'ʼ ǝə әə εɛ γɣ φɸ ϕɸ αɑ ϑθ ꞵβ ꭓχ ∫ʃ ӡʒ ɩɪ ιɪ ɷʊ ˁˤ аa еe оo іi јj
    ʧtʃ ʤdʒ ʦts ʣdz ʨtɕ ʥdʑ ɚə˞ ɝɜ˞ ɫl\u0334 \u030a\u0325 \u030d\u0329 \u0311\u032f
    ɿz\u0329 ʅʐ\u0329
"""
LOOK_ALIKES = {ord(entry[0]): entry[1:] for entry in _LOOK_ALIKES.split()}
# Marks of length, stress, tone and secondary articulation leave every factor as it is.
MARK_CATEGORIES = ("Mn", "Lm", "Sk", "No")


@cache
def bundled_table(name: str) -> list[dict[str, str]]:
    text = files("artmi_engine.data.phonology").joinpath("data", f"{name}.csv").read_text("utf-8")
    return list(csv.DictReader(text.splitlines()))


@cache
def _letters() -> dict[str, Classes]:
    return {
        row["phone"]: {factor: value for factor, value in row.items() if factor != "phone"}
        for row in bundled_table("ipa")
    }


def bundled_factors() -> list[str]:
    return list(_letters()["a"])


def standard_ipa(phone: str) -> str:
    """With IPA's own letters for their look-alikes, and without tie bars."""
    phone = re.sub("^'(?=.)", "ˈ", phone).translate(TIES).translate(LOOK_ALIKES)
    return unicodedata.normalize("NFC", phone)


def classes_of_ipa(phone: str) -> Classes | None:
    """The classes of the letter that heads a phone. None if this is not one phone."""
    table = _letters()
    letters, marks = "", [""]
    for character in unicodedata.normalize("NFD", standard_ipa(phone)).replace("c\u0327", "ç"):
        if character in table:
            letters += character
            marks.append("")
        elif unicodedata.category(character) in MARK_CATEGORIES:
            marks[-1] += character
        else:
            return None
    if not letters or (head := _find_head_index(letters, marks[1:])) is None:
        return None
    classes, own = dict(table[letters[head]]), marks[head + 1]
    if SYLLABIC in own and letters[head] in SYLLABIC_EQUIVALENTS:
        return classes_of_ipa(SYLLABIC_EQUIVALENTS[letters[head]] + own.replace(SYLLABIC, ""))
    if NON_SYLLABIC in own and letters in NON_SYLLABIC_EQUIVALENTS:
        classes = dict(table[NON_SYLLABIC_EQUIVALENTS[letters]])
    if set(own) & set(VOICELESS + VOICED):
        classes["voicing"] = "voiced" if VOICED in own else "voiceless"
    if DENTAL in own and classes["place"] == "coronal":
        classes["place"] = "dental"
    if RHOTIC in own and classes["manner"] == "vowel":
        classes["place"] = "retroflex"
    if NASAL in own and letters[head] in TAPS:
        classes["manner"] = "nasal"
    return classes


def _find_head_index(letters: str, marks: Sequence[str]) -> int | None:
    """Return the index of the letter that gives a phone its classes; `marks` are each letter's."""
    first, *rest = (_letters()[letter] for letter in letters)
    if not rest or letters in DOUBLY_ARTICULATED:
        return 0
    if _is_diphthong(letters):
        return _find_nucleus_index(letters, marks)
    if letters[0] in GLIDES and _is_diphthong(letters[1:]):
        return 1 + _find_nucleus_index(letters[1:], marks[1:])
    if letters[0] == letters[1]:
        return 0 if len(letters) == 2 or _is_affricate(letters[1:]) else None
    if (first["manner"], rest[0]["manner"], first["place"]) == ("nasal", "stop", rest[0]["place"]):
        return 1 if len(letters) == 2 or _is_affricate(letters[1:]) else None
    return 0 if _is_affricate(letters) else None


def _find_nucleus_index(letters: str, marks: Sequence[str]) -> int:
    """Return the index of the syllabic part of a diphthong or triphthong; by default the first."""
    heights = [_letters()[letter]["place"] for letter in letters]

    def rank_letter(index: int) -> tuple[bool, ...]:
        return (
            letters[index] not in GLIDES and NON_SYLLABIC not in marks[index],
            SYLLABIC in marks[index],
            EXTRA_SHORT not in marks[index],
            index == 1 and len(letters) == 3 and heights[0] == "high" != heights[1],
        )

    return max(range(len(letters)), key=rank_letter)


def _is_diphthong(letters: str) -> bool:
    nucleus = letters[:-1] if len(letters) > 1 and letters[-1] in GLIDES else letters
    return len(letters) <= 3 and all(_letters()[x]["manner"] == "vowel" for x in nucleus)


def _is_affricate(letters: str) -> bool:
    manners = [_letters()[letter]["manner"] for letter in letters]
    return manners == ["stop", "fricative"] or letters in LATERAL_AFFRICATES

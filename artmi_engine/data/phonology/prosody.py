"""Tone and stress, where phone labels carry them."""

import re
import unicodedata
from collections.abc import Collection

from artmi_engine.data.phonology.phone_sets import PHONE_SETS

STRESS_DIGITS = {"0", "1", "2"}
STRESS_MARKS = {"ˈ": "1", '"': "1", "'": "1", "ˌ": "2", "%": "2"}
# After a vowel these are SAMPA's second half of a diphthong, as in German `a6`.
SAMPA_VOWEL_DIGITS = {"6", "7", "8", "9"}
TONE_ACCENTS = {
    "\u0301": "acute",
    "\u0300": "grave",
    "\u0304": "macron",
    "\u030c": "caron",
    "\u0302": "circumflex",
}
# X-SAMPA's `_0` is voicelessness.
_DIGIT_SUFFIX = re.compile(r"(?P<base>[^0-9]*[^0-9_])(?:_(?!0))?(?P<digits>[0-9]{1,3})")
_TONE_LETTERS = re.compile("[˥-˩]+|[⁰¹²³⁴-⁹]+")
_SAMPA_TONE = re.compile(r"(?:_[THMLBRF])+$")
_SUPERSCRIPT_DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")


class Prosody:
    """The tone and stress of each label. The whole inventory decides what a digit means.

    `tones` and `stresses` omit the labels that have none.
    """

    def __init__(self, phones: Collection[str]) -> None:
        suffixed = {phone: match for phone in phones if (match := _DIGIT_SUFFIX.fullmatch(phone))}
        vowels = [match for match in suffixed.values() if _is_vowel(match["base"])]
        suffixes = {match["digits"] for match in vowels} - SAMPA_VOWEL_DIGITS
        is_arpabet = 2 * sum(bool(PHONE_SETS["arpabet"](match[0])) for match in vowels) > len(
            vowels
        )
        # Outside ARPAbet, 1 and 2 without 0 are two tones.
        is_stress = suffixes <= STRESS_DIGITS and (is_arpabet or suffixes != {"1", "2"})
        if is_stress:
            suffixed = {p: match for p, match in suffixed.items() if match["digits"] in suffixes}
        digits = {phone: match["digits"] for phone, match in suffixed.items()}
        self.segments = {phone: phone for phone in phones}
        """Each label without its tone or stress digits."""
        self.segments |= {phone: match["base"] for phone, match in suffixed.items()}
        self.has_arpabet_stress = is_arpabet and is_stress
        self.tones = _find_tone_marks(phones) | ({} if is_stress else digits)
        self.stresses = _find_stress_marks(phones) | (digits if is_stress else {})


def _is_vowel(symbol: str) -> bool:
    """Return whether `symbol` is a vowel in any phone set, or has a vowel letter as `ang` does."""
    classes = (lookup(symbol) or {} for lookup in PHONE_SETS.values())
    return bool(re.search("[aeiouAEIOU]", symbol)) or any(
        entry.get("manner") == "vowel" for entry in classes
    )


def _find_stress_marks(phones: Collection[str]) -> dict[str, str]:
    """The marks of IPA and SAMPA precede the symbol. Beside them, no mark means unstressed."""
    if not any(len(phone) > 1 and phone[0] in STRESS_MARKS for phone in phones):
        return {}
    return {phone: STRESS_MARKS.get(phone[:1], "0") for phone in phones}


def _find_tone_marks(phones: Collection[str]) -> dict[str, str]:
    """Return the tones written as tone letters, superscripts, X-SAMPA suffixes or accents."""
    accents, tones = {}, {}
    for phone in phones:
        if letters := "".join(_TONE_LETTERS.findall(phone)):
            tones[phone] = letters.translate(_SUPERSCRIPT_DIGITS)
        elif (suffix := _SAMPA_TONE.search(phone)) and _is_vowel(phone[: suffix.start()]):
            tones[phone] = suffix[0].replace("_", "")
        else:
            characters = unicodedata.normalize("NFD", phone)
            names = [TONE_ACCENTS[mark] for mark in characters if mark in TONE_ACCENTS]
            if names and _is_vowel(characters):
                accents[phone] = "+".join(names)
    # An orthography marks stress with a single kind of accent.
    return tones | (accents if len(set(accents.values())) > 1 else {})

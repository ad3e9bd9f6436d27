"""The bundled phone sets: from a symbol to its classes."""

import re
from collections.abc import Callable
from functools import cache

from artmi_engine.data.phonology.ipa import Classes, bundled_table, classes_of_ipa

Lookup = Callable[[str], Classes | None]

MARK = re.compile(r"(?<=.)_(?:cl|rl|[^_0vd~])(?=_|$)")


@cache
def _spelling(name: str) -> dict[str, str]:
    return {row["symbol"]: row["ipa"] for row in bundled_table(name)}


def _listed(name: str, normalise: Callable[[str], str]) -> Lookup:
    return lambda symbol: classes_of_ipa(_spelling(name).get(normalise(symbol), ""))


def _sampa(symbol: str) -> Classes | None:
    if not symbol.isascii():
        return None
    spelling = _spelling("sampa")
    longest_first = "|".join(map(re.escape, sorted(spelling, key=len, reverse=True)))

    def classes(text: str) -> Classes | None:
        ipa = re.sub(longest_first, lambda match: spelling[match[0]], text)
        return classes_of_ipa(ipa.replace("_", ""))

    # An underscore ties two letters, or else adds a mark that changes no class, as in MAUS's t_cl.
    return classes(symbol) or classes(MARK.sub("", symbol))


def _emu(symbol: str) -> Classes | None:
    """SAMPA in which H is aspiration, alone or after its stop."""
    return _sampa("h" if symbol == "H" else re.sub("(?<=[^_])H$", "_h", symbol))


def _normalise_arpabet(symbol: str) -> str:
    """Remove a stress digit, and the `n` with which Buckeye marks a nasalised vowel."""
    return re.sub(
        r"^(a[aehowy]|e[hry]|i[hy]|o[wy]|u[hw])n$", r"\1", re.sub(r"[012]$", "", symbol.lower())
    )


_arpabet = _listed("arpabet", _normalise_arpabet)

PHONE_SETS: dict[str, Lookup] = {
    "arpabet": _arpabet,
    "timit": _arpabet,
    "mocha": _listed("mocha", str.lower),
    "mngu0": _listed("mngu0", str),
    "ipa": classes_of_ipa,
    "sampa": _sampa,
    "emu": _emu,
    "openjtalk": _listed("openjtalk", str),
}

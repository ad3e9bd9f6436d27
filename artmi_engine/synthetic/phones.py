"""The synthetic language: where each phone wants the articulators, and how it sounds.

The numbers are invented to look like speech. They are no measurement of it.
"""

from typing import NamedTuple

# Front-back (growing forwards) and vertical position at rest, in mm from the upper incisor.
REST = {
    "TT": (-14.0, -9.0),
    "TBL": (-32.0, -1.0),
    "TD": (-50.0, -3.0),
    "JAW": (-3.0, -22.0),
    "UL": (11.0, 4.0),
    "LL": (9.0, -18.0),
}
PAUSE = "sil"

Target = tuple[float, float, float]
"""The move from rest in mm, forwards and upwards, and how firmly the phone insists on it."""


class Phone(NamedTuple):
    targets: dict[str, Target]
    milliseconds: float
    voice: float
    noise: float = 0.0
    noise_hz: float = 1000.0
    nasal: bool = False


def _vowel(front: float, high: float, rounded: float, milliseconds: float = 110) -> Phone:
    targets = {
        "TT": (2 * front - rounded, 3 * high - 2, 0.5),
        "TBL": (4 * front, 4 * high + 2 * front, 1.0),
        "TD": (5 * front, 4 * high - front, 1.0),
        "JAW": (0.8 * high, 2.5 * high - 1.5, 0.7),
        "UL": (2.5 * rounded, -0.8 * rounded, 0.6),
        "LL": (3.5 * rounded, 2 * high + 2 * rounded - 2, 0.6),
    }
    return Phone(targets, milliseconds, voice=1.0)


_LIPS = {"UL": (0.5, -2.0, 3.0), "LL": (0.5, 8.0, 4.0), "JAW": (0.3, 1.0, 0.4)}
_LIP_TEETH = {"UL": (-0.3, 0.8, 1.0), "LL": (-3.0, 6.0, 4.0), "JAW": (0.0, 2.0, 0.6)}
_RIDGE = {"TT": (3.0, 9.0, 4.0), "TBL": (2.0, 2.0, 0.5), "JAW": (0.5, 2.0, 0.6)}
_GROOVE = {"TT": (5.0, 6.0, 4.0), "TBL": (2.5, 0.0, 1.2), "JAW": (1.5, 3.5, 2.5)}
_PALATE = {"TT": (0.0, 8.0, 3.0), "TBL": (1.0, 6.0, 2.0), "JAW": (1.8, 3.5, 2.5), "LL": (3, 2, 1.0)}
_VELUM = {"TD": (0.0, 9.0, 4.0), "TBL": (-0.5, 5.0, 0.8)}

VOWELS = {
    "iy": _vowel(1.0, 1.0, 0.0),
    "ih": _vowel(0.6, 0.5, 0.0, 80),
    "eh": _vowel(0.5, -0.3, 0.0),
    "ae": _vowel(0.4, -1.0, 0.0, 130),
    "ah": _vowel(-0.2, -0.3, 0.0, 70),
    "aa": _vowel(-0.8, -1.1, 0.0, 130),
    "ow": _vowel(-1.0, -0.1, 0.8, 130),
    "uw": _vowel(-0.7, 0.9, 1.0),
}
CONSONANTS = {
    "p": Phone(_LIPS, 85, voice=0.0, noise=0.03, noise_hz=900),
    "b": Phone(_LIPS, 70, voice=0.08, noise=0.02, noise_hz=900),
    "m": Phone(_LIPS, 75, voice=0.4, nasal=True),
    "f": Phone(_LIP_TEETH, 95, voice=0.0, noise=0.06, noise_hz=4000),
    "t": Phone(_RIDGE, 80, voice=0.0, noise=0.05, noise_hz=4200),
    "d": Phone(_RIDGE, 60, voice=0.08, noise=0.03, noise_hz=4200),
    "n": Phone(_RIDGE, 65, voice=0.4, nasal=True),
    "l": Phone({"TT": (1.0, 8.0, 3.0), "TBL": (-2, -3, 1.5), "TD": (-4, -1, 1.0)}, 70, voice=0.6),
    "s": Phone(_GROOVE, 105, voice=0.0, noise=0.3, noise_hz=6000),
    "z": Phone(_GROOVE, 85, voice=0.15, noise=0.2, noise_hz=6000),
    "sh": Phone(_PALATE, 110, voice=0.0, noise=0.3, noise_hz=3000),
    "k": Phone(_VELUM, 85, voice=0.0, noise=0.05, noise_hz=2000),
    "g": Phone(_VELUM, 70, voice=0.08, noise=0.03, noise_hz=2000),
}
PHONES = {
    **VOWELS,
    **CONSONANTS,
    PAUSE: Phone(dict.fromkeys(REST, (0.0, 0.0, 0.5)), 220, voice=0.0),
}

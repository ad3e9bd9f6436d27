"""Label lists with a start, an end and a label on each line, as in MOCHA and HTK."""

import csv
import re
from collections.abc import Sequence
from functools import cache
from typing import Literal

import numpy as np

from artmi_engine import Contents, DataError, File, Floats, Reader, Tier, option
from artmi_plugins.readers import htk
from artmi_plugins.readers.label_columns import FREQUENCIES
from artmi_plugins.readers.numbers import IS_NUMBER, NUMBER, to_float
from artmi_plugins.readers.words import ALIGN_IT, collapse_reversed_pauses, word_tier
from artmi_plugins.readers.xlabel import Xlabel

TIMES = re.compile(
    rf'^[ \t]*"?{NUMBER}"?(?P<separator>[ \t]*;|[ \t]*\||[ \t]+)[ \t]*"?{NUMBER}"?(?:[ \t;|]|$)'
    rf'|^[ \t]*"?[-+.\deE]+"?[ \t]*(?P<comma>,)[ \t]*"?[-+.\deE]+"?[ \t]*,'
    rf'|^"{NUMBER}"(?P<quoted>,)|^{NUMBER}(?P<half_quoted>,)"{NUMBER}"',
    re.MULTILINE,
)
IS_SCORE = re.compile(f"(?:{NUMBER})?")
WITHOUT_COMMA = r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?"
ALTERNATIVE = "///"
PER_SECOND = {"s": 1.0, "ms": 1e3, "100ns": 1e7}
# A typical interval of under 5 ms is no phone, so smaller numbers are not in HTK's unit.
LEAST_HTK_STEP = 50_000
MOST_SECONDS_STEP = 10
LONGEST_TYPICAL_PHONE = 0.2


class Lab(Reader):
    """MOCHA and HTK `.lab` files: start, end, label and perhaps a word on each line."""

    name = "lab"
    role = "labels"
    suffixes = (".lab", ".rec")

    unit: Literal["auto", "s", "ms", "100ns"] = option(
        "auto", "Unit of the times; `auto` tells seconds from HTK's 100 ns by their size"
    )
    rate: float | None = option(None, "Times count samples at this rate in Hz", gt=0)

    def recognises(self, head: File) -> bool:
        return head.path.name.casefold().endswith(self.suffixes) and self.has_times(head)

    @staticmethod
    def has_times(head: File) -> bool:
        return (
            bool(TIMES.search(head.text))
            and not Xlabel().recognises(head)
            and "#!MLF!#" not in head.text
        )

    def read(self, file: File) -> Contents:
        first = TIMES.search(file.text)
        if not first:
            raise DataError(f"no line holds a start, an end and a label; {ALIGN_IT}")
        if Xlabel().recognises(file):
            raise DataError("it has an xlabel header; read it with --reader xlabel")
        separator = next(group for group in first.groups() if group).strip()
        times, tails, notes = _parse(file.text, separator)
        per_second = self._per_second(times)
        if in_htks_unit := per_second == PER_SECOND["100ns"]:
            # Without their scores, few lines differ in what follows the times.
            tails = htk.SCORE.sub("", "\n".join(tails)).split("\n")
        names = {tail: _names(tail, separator) for tail in set(tails)}
        if in_htks_unit:
            names = {k: [htk.unescaped(name, file) for name in own] for k, own in names.items()}
        elif not separator and _are_phrases(names, _typical_step(times) / per_second):
            names = {tail: [htk.unquoted(tail.strip())] for tail in names}
        times, rows = htk.without_states(times, [names[tail] for tail in tails])
        starts, ends = times / per_second
        labels = [row[0] for row in rows]
        ends, reversal_notes = collapse_reversed_pauses(starts, ends, labels)
        tiers = [Tier.of_columns(None, starts, ends, labels, points=bool((starts == ends).all()))]
        if max(map(len, rows)) > 1:
            words = [" ".join(row[1:2]) for row in rows]
            tiers.append(word_tier("words", starts, ends, labels, words))
        return Contents(tiers=tiers, notes=[*notes, *reversal_notes])

    def _per_second(self, times: Floats) -> float:
        if self.rate or self.unit != "auto":
            return self.rate or PER_SECOND[self.unit]
        if not np.isfinite(times).all():
            return 1  # The tier names the interval.
        step, whole = _typical_step(times), (times == times.round()).all()
        if step >= LEAST_HTK_STEP:
            return PER_SECOND["100ns"]
        # A few long intervals may be sentences. Many whole numbers are frames, samples or ms.
        if step <= (1 if whole and times.shape[1] > 5 else MOST_SECONDS_STEP * (1 if whole else 3)):
            return PER_SECOND["s"]
        raise DataError(
            f"its intervals last about {step:g}, which fits neither seconds nor HTK's 100 ns; "
            "give the unit, as in --reader lab:unit=ms or --reader lab:rate=16000"
        )


def _typical_step(times: Floats) -> float:
    steps = np.sort(np.diff(times[:, times[1] > times[0]] / 2, axis=0)[0])
    return float(steps[len(steps) // 2]) + float(steps[(len(steps) - 1) // 2]) if len(steps) else 0


@cache
def _line_pattern(separator: str) -> re.Pattern[str]:
    """Start, end and what follows; or else, as a fourth group, the whole line."""
    between = rf"(?:[ \t]*+{re.escape(separator)}[ \t]*+|[ \t]++)" if separator else r"[ \t]++"
    number = rf'(?<="){NUMBER}|{WITHOUT_COMMA}' if separator == "," else NUMBER
    time = rf'"?({number})"?'
    return re.compile(rf"^(?:[ \t]*+{time}{between}{time}(?:{between}(.*))?|(.*))$", re.MULTILINE)


def _parse(text: str, separator: str) -> tuple[Floats, list[str], list[str]]:
    """Starts and ends as two rows, the rest of each line, and notes."""
    starts, ends, tails = list[float](), list[float](), list[str]()
    notes, heading = list[str](), list[str]()
    for number, (start, end, tail, other) in enumerate(_line_pattern(separator).findall(text), 1):
        if start:
            if separator == "," and re.match(r"\d+,", tail) and (start + end).isdecimal():
                raise DataError(f"line {number} has commas both in and between its times; use tabs")
            starts.append(to_float(start))
            ends.append(to_float(end))
            tails.append(tail)
        elif other.strip() == ALTERNATIVE:
            notes.append("only the first of its alternative transcriptions was read")
            break
        elif (fields := other.replace(separator or " ", " ").split()) and fields[0] != FREQUENCIES:
            if fields[0][0] != "#" and (tails or IS_NUMBER.fullmatch(fields[0].strip('"'))):
                raise DataError(
                    f"line {number} ({other.strip()[:40]!r}) is not 'start end label'; correct it"
                )
            notes.append(f"line {number} was skipped as a heading or comment")
            heading = heading if tails else fields
    if not tails:
        raise DataError("no line holds a start, an end and a label; correct its separators")
    if starts[0] and starts[0] in map(to_float, filter(IS_NUMBER.fullmatch, heading[1:])):
        raise DataError(
            f"its first interval starts at {heading[0]!r}, which is no time; correct it"
        )
    # A label may be empty, but a last line that stops after its times has been cut.
    if not tails[-1] and not text.endswith("\n") and all(tails[:-1]):
        raise DataError("the file is truncated: its last line has no label; copy it again")
    return np.array([starts, ends]), tails, notes


def _names(tail: str, separator: str) -> Sequence[str]:
    """The label and any further names, without an aligner's scores."""
    if separator:
        try:
            fields = next(csv.reader([tail.strip()], delimiter=separator, strict=True))
        except csv.Error:  # SAMPA marks stress with a lone quote.
            fields = tail.split(separator)
    else:
        fields = list(map(htk.unquoted, htk.FIELD.findall(tail)))
    label, *more = [field.strip() for field in fields] or [""]
    # Among states, a bare digit is a phone of SAMPA's.
    phones = str.isdecimal if htk.STATE.fullmatch(label) else lambda _: False
    return [label, *(name for name in more if phones(name) or not IS_SCORE.fullmatch(name))]


def _are_phrases(names: dict[str, Sequence[str]], step: float) -> bool:
    """Whether blanks lie within labels, and not between a phone and its word."""
    if step <= LONGEST_TYPICAL_PHONE or any("\t" in tail.strip() for tail in names):
        return False
    if any(IS_NUMBER.fullmatch(field) for tail in names for field in tail.split()[1:2]):
        return False
    lengths = [len(own[0]) for own in names.values()]
    return sum(lengths) > 3 * len(lengths) or max(map(len, names.values())) > 2

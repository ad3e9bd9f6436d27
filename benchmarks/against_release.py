"""The commands that people wait on, beside another installation of artmi, on one real corpus.

`python benchmarks/against_release.py FOLDER OTHER_ENV/bin/python`
"""

import sys
from pathlib import Path

import numpy as np

from artmi_engine.report.blocks import table
from artmi_engine.report.terminal import show
from timing import timed, warm

CALLS = ["pipeline", "pipeline --best-first 3", "sweep window", "sweep lag"]
KEYS = ("speaker", "stream", "representation", "window_ms", "lag_ms")


def compared(call, folder, other_python):
    warm(folder)
    theirs, ours = (
        timed([python, "-m", "artmi_engine", *call.split(), folder, "--json"], np.inf, 1)
        for python in (other_python, sys.executable)
    )
    bits = {tuple(map(row.get, KEYS)): row["bits"] for row in ours.rows}
    pairs = [(row, bits[key]) for row in theirs.rows if (key := tuple(map(row.get, KEYS))) in bits]
    gaps = [own - row["bits"] for row, own in pairs]
    inside = sum(row["ci_low"] <= own <= row["ci_high"] for row, own in pairs)
    return [
        call,
        f"{theirs.seconds:.1f}",
        f"{ours.seconds:.1f}",
        f"{theirs.seconds / ours.seconds:.2f}",
        f"{np.mean(gaps):+.3f}",
        f"{inside} of {len(pairs)}",
    ]


if __name__ == "__main__":
    folder, other_python = (Path(word).absolute() for word in sys.argv[1:])
    headings = ["Command", "Their seconds", "Ours", "Ratio", "Mean gap", "Within their intervals"]
    show([table(headings, [compared(call, folder, other_python) for call in CALLS])])

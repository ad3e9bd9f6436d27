"""The validation stage: its false alarms, and its share of the default table's time.

`python benchmarks/validation.py [CORPUS ...]`
"""

import cProfile
import itertools
import pstats
import sys
import time

import artmi_engine as artmi
from accuracy import DESIGNS

SEEDS = range(100, 110)
STAGE_FUNCTIONS = ("validate", "find_spikes", "drop_copies", "validate_speakers")


def has_false_alarm(design, related, seed):
    utterances = DESIGNS.get(design, 30)
    corpus = artmi.synthetic_corpus(
        speakers=2, utterances=utterances, design=design, related=related, seed=seed
    )
    try:
        result = artmi.pipeline(corpus, estimator="additive", stream=["TT", "audio"])
    except artmi.DataError:
        return True
    has_clock_error = any("the clock of" in notice for notice in result.notices)
    return has_clock_error or "faults" in result.tables or "speaker_warnings" in result.provenance


def measure_time_fraction(corpus):
    """Return the stage's fraction of the default table's CPU time, on one thread."""
    with cProfile.Profile(time.process_time) as profile:
        artmi.pipeline(corpus, jobs=1)
    stats = pstats.Stats(profile).stats
    stage_seconds = sum(
        cumulative_seconds
        for (path, _, name), (*_, cumulative_seconds, _) in stats.items()
        if name in STAGE_FUNCTIONS and "artmi_engine" in path
    )
    return stage_seconds / sum(own_seconds for _, _, own_seconds, *_ in stats.values())


if __name__ == "__main__":
    cases = list(itertools.product(["sentences", *DESIGNS], [True, False], SEEDS))
    alarms = [case for case in cases if has_false_alarm(*case)]
    print(f"{len(alarms)} of {len(cases)} healthy synthetic corpora get a false alarm: {alarms}")
    for directory in sys.argv[1:]:
        print(f"{directory}: the checks take {measure_time_fraction(directory):.1%} of the time")

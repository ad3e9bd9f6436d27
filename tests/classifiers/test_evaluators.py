from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import artmi_engine as artmi
from support import method

TOKENS = st.lists(st.integers(0, 2), max_size=8)


def evaluate(spec, *pairs):
    transcripts = [
        artmi.Transcript(group, np.array(said, int), np.array(heard, int))
        for group, (said, heard) in enumerate(pairs)
    ]
    frames = np.array([0, 0, 1, 1]), np.array([0, 1, 1, 1]), np.array([0, 0, 0, 1])
    return method(artmi.Evaluator, spec).evaluate(artmi.Prediction("abc", *frames, transcripts))


def counts(*pairs, spec="htk"):
    return tuple(evaluate(spec, *pairs).figures.values())


@pytest.mark.parametrize(
    ("accuracy", "published"),
    [
        (45.34, (899, 612, 249, 101)),
        (35.11, (1185, 229, 346, 567)),
        (46.42, (974, 509, 275, 158)),
        (28.24, (1172, 181, 407, 675)),
        (57.27, (1075, 553, 132, 67)),
        (53.69, (972, 638, 150, 27)),
        (52.08, (933, 749, 73, 19)),
        (57.84, (1063, 580, 117, 45)),
    ],
)
def test_the_accuracies_of_silva_et_al_come_out_of_their_counts(accuracy, published):
    c, d, s, i = published
    pairs = [([0] * c, [0] * c), ([0] * d, []), ([0] * s, [1] * s), ([], [0] * i)]
    assert counts(*pairs) == published
    assert evaluate("htk", *pairs).rates["accuracy"].percent == pytest.approx(accuracy, abs=0.005)


def test_a_swap_is_a_deletion_and_an_insertion():
    assert counts(([0, 1], [1, 0])) == (1, 1, 0, 1)
    assert counts(([0, 1], [1, 0]), spec="htk:substitution=1,insertion=1,deletion=1") == (
        0,
        0,
        2,
        0,
    )


def by_recursion(said, heard):
    @cache
    def best(i, j):
        """Cost and counts; of equal costs, `min` keeps the first: pairing, deletion, insertion."""
        options = []
        if i and j:
            wrong = said[i - 1] != heard[j - 1]
            options.append(np.add(best(i - 1, j - 1), [10 * wrong, not wrong, 0, wrong, 0]))
        if i:
            options.append(np.add(best(i - 1, j), [7, 0, 1, 0, 0]))
        if j:
            options.append(np.add(best(i, j - 1), [7, 0, 0, 0, 1]))
        return min(options, key=lambda option: option[0], default=np.zeros(5))

    return best(len(said), len(heard))[1:]


@given(st.lists(st.tuples(TOKENS, TOKENS), min_size=1, max_size=4))
def test_counts_match_the_definition(pairs):
    assert counts(*pairs) == tuple(sum(by_recursion(*pair) for pair in pairs))


def test_confusions_and_frames():
    table = evaluate("confusions", ([0, 1, 2], [0, 0]), ([2], [2, 1])).table
    assert {(row["reference"], row["predicted"]): row["count"] for row in table} == {
        ("a", "a"): 1,
        ("b", None): 1,
        ("c", "a"): 1,
        ("c", "c"): 1,
        (None, "b"): 1,
    }
    assert evaluate("frames").rates["frame_accuracy"].percent == 75

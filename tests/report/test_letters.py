import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from artmi_engine.report.letters import assign_letters


@given(st.integers(0, 10_000), st.integers(2, 9), st.floats(0, 1))
def test_rows_share_a_letter_exactly_if_they_do_not_differ(seed, row_count, probability):
    rng, names = np.random.default_rng(seed), [f"s{index}" for index in range(row_count)]
    comparisons = [
        {"stream": first, "other_stream": second, "significant": rng.random() < probability}
        for first, second in itertools.combinations(names, 2)
    ]
    letters = assign_letters(names, comparisons, lambda row, prefix: row[f"{prefix}stream"])
    assert letters["s0"].startswith("a") and all(letters.values())
    for row in comparisons:
        assert (
            set(letters[row["stream"]]).isdisjoint(letters[row["other_stream"]])
            == row["significant"]
        )

"""The order of recording comes from a key, a setting or a running number, or it is unknown."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import artmi_engine as artmi
from artmi_engine.frames.design.recording_order import find_recording_order


def find_order(paths, values=None, setting=None):
    utterances = []
    for index, path in enumerate(paths):
        session, _, name = path.rpartition("/")
        metadata = {"Recording_Order": values[index]} if values else {}
        utterances.append(
            artmi.Utterance(name, session=session, sources={path: ""}, metadata=metadata)
        )
    return find_recording_order(utterances, setting)


@given(
    st.permutations(range(12)),
    st.sampled_from(["take{n}", "{n:03}_s{item}", "s{item}_{n}_rep1", "c{item}/u{n}"]),
)
def test_running_number_gives_the_order_wherever_it_stands(numbers, template):
    order = find_order([template.format(n=n + 5, item=n % 3) for n in numbers])
    assert (order.status, order.ranks.tolist()) == ("known", numbers)


@pytest.mark.parametrize(
    "paths",
    [
        [f"s{item:02}_{level}" for item in range(9) for level in "ab"],
        [f"s{item}0{level}" for item in range(1, 9) for level in (1, 2)],
        [f"s{item}/take{level}" for item in range(9) for level in (1, 2)],
        [f"{trial}_item{trial * 5 % 12}" for trial in range(12)],
        ["heed", "hid", "head"],
    ],
    ids=["item first", "sparse code", "directory per item", "two counters", "no number"],
)
def test_names_without_one_running_number_leave_the_order_unknown(paths):
    assert find_order(paths).status == "unknown"
    assert find_order(paths, setting="names").status == "known"
    assert find_order(paths, setting="random").status == "random"


def test_numbers_may_restart_in_each_session():
    order = find_order([f"day{day}/take{n}" for n in range(10) for day in (1, 2)])
    assert order.status == "known"
    np.testing.assert_array_equal(order.ranks, np.arange(20).reshape(2, 10).T.ravel())


@pytest.mark.parametrize(
    "values",
    [
        ["10", "2", "9,5"],
        ["2024-06-01 08:00", "2024-05-31T09:00:00", "2024-05-31 14:05:00"],
        ["10:01:00", "9:05", "9:59:59"],
    ],
)
def test_key_overrides_names_and_setting(values):
    order = find_order(["u1", "u2", "u3"], values, setting="random")
    assert (order.status, order.ranks.tolist()) == ("known", [2, 0, 1])


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (["1", "", "2"], "missing for b"),
        (["1", "2", "2"], "several recordings have '2'"),
        (["1", "01/02/2024", "2"], "'01/02/2024'"),
    ],
)
def test_unusable_key_is_reported(values, cause):
    order = find_order(["a", "b", "c"], values)
    assert order.status == "unknown" and cause in order.problems[0]

import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from artmi_engine.frames.design.carriers import FIXED, SLOT, find_carriers, words
from artmi_engine.frames.design.change_points import find_change_points
from artmi_engine.frames.design.permutation import permute_rows
from artmi_engine.frames.design.texts import same_texts, spelt

SEEDS = st.integers(0, 10_000)


def sentences(rng, count, labels=40):
    return [rng.integers(labels, size=rng.integers(20, 40)) for _ in range(count)]


def slipped(rng, take):
    """With a label lost, added or changed, as aligners do."""
    at = rng.integers(len(take))
    return np.concatenate([take[:at], [0] * rng.integers(2), take[at + rng.integers(2) :]]).astype(
        int
    )


@given(SEEDS)
def test_takes_with_slips_find_their_text_and_no_other(seed):
    rng = np.random.default_rng(seed)
    texts, truth = sentences(rng, 30), rng.integers(30, size=120)
    found = same_texts([spelt(slipped(rng, slipped(rng, texts[text]))) for text in truth])
    np.testing.assert_array_equal(found[:, None] == found, truth[:, None] == truth)


def test_texts_are_found_among_many():
    rng = np.random.default_rng(0)
    found = same_texts([spelt(slipped(rng, take)) for take in 2 * sentences(rng, 5000)])
    assert found.max() + 1 == 5000 and (found[:5000] == found[5000:]).all()


def test_minimal_pairs_stay_apart_but_a_rare_slip_joins_its_word():
    found = same_texts(["bat"] * 6 + ["bad"] * 6 + ["sip"] * 6 + ["sib"])
    assert found[0] != found[6] and found[12] == found[18] and found.max() == 2


@given(SEEDS, st.sampled_from([5, 12, 40]))
@example(1000, 5)
def test_different_sentences_have_no_carrier_and_no_repeats(seed, labels):
    takes = list(map(spelt, sentences(np.random.default_rng(seed), 40, labels)))
    assert find_carriers(takes) == [] and same_texts(takes).max() == 39


@given(SEEDS)
def test_repeated_sentences_with_optional_phones_are_no_carriers(seed):
    rng = np.random.default_rng(seed)
    optional = [(text, rng.choice(len(text), 2)) for text in sentences(rng, 6)]
    takes = [np.delete(text, at[rng.random(2) < 0.5]) for text, at in 12 * optional]
    assert find_carriers(list(map(spelt, takes))) == []


@given(SEEDS)
def test_two_slots_with_words_of_any_length(seed):
    rng = np.random.default_rng(seed)
    said = [
        ["".join(rng.choice(list("BCDFGHJKLMNPQ"), rng.integers(1, 6))) for _ in range(2)]
        for _ in range(60)
    ]
    takes = [f"isaid{one}not{other}today" for one, other in said]
    (carrier,) = find_carriers(takes)
    assert carrier.pattern.replace(SLOT, "") == "isaidnottoday"
    for take, own in zip(takes, said, strict=True):
        assert list(words(take, carrier.slots[take])) == list(enumerate(own))


def test_a_word_may_hold_the_carriers_own_phones():
    takes = [f"sei{word}agen" for word in ("seil", "bag", "ten", "mop", "kid", "lu", "fro")] * 3
    (carrier,) = find_carriers(takes)
    assert carrier.slots["seiseilagen"] == [FIXED] * 3 + [0] * 4 + [FIXED] * 4


@given(SEEDS)
def test_chance_gives_every_take_of_a_text_the_same_other_text(seed):
    rng = np.random.default_rng(seed)
    texts = np.tile(np.arange(5), 3)
    phrases = np.arange(15).repeat(6)
    tokens = np.arange(90).repeat(rng.integers(1, 9, 90))
    groups = texts[phrases[tokens]]
    other = permute_rows(tokens, phrases[tokens], np.full(len(tokens), -2), groups, seed)
    assert (
        len(set(zip(groups, groups[other], strict=True))) == 5 and (groups != groups[other]).all()
    )
    np.testing.assert_array_equal(tokens[other] % 6, tokens % 6)


@given(SEEDS, st.integers(6, 90))
def test_a_step_is_found_at_its_take(seed, at):
    noise, takes = np.random.default_rng(seed).normal(0, 0.5, (96, 2)), np.arange(96)
    assert find_change_points(noise + np.outer(takes >= at, [5, 3]), takes, movement=5) == [at]


def test_steady_drift_is_seldom_taken_for_a_step():
    takes, noises = np.arange(96), np.random.default_rng(0).normal(0, 0.5, (100, 96, 2))
    drift = np.outer(takes / 96, [20, 5])
    assert sum(bool(find_change_points(noise + drift, takes, movement=1)) for noise in noises) <= 3


def test_a_new_text_is_no_step():
    rng, runs = np.random.default_rng(0), np.arange(120) // 10
    centres = rng.normal(0, 3, (12, 2))[runs] + rng.normal(0, 0.1, (120, 2))
    assert find_change_points(centres, runs, movement=1) == []

"""Failed sensors are masked or withheld, and true changes are kept. All data is synthetic."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter1d

import artmi_engine as artmi
from artmi_engine.frames.validation.spikes import find_spikes
from support import ENGINE, join_recordings

SPEECH = list(artmi.synthetic_corpus(speakers=1, utterances=30, audio=False))
QUICK = {"estimator": "additive", "engine": ENGINE, "jobs": 1}
TIP, JAW, FAULTY = slice(0, 3), slice(9, 12), range(20, 30)


def draw_smooth_noise(rng, shape):
    return 4.6 * gaussian_filter1d(rng.normal(size=shape), 6, axis=0)


def kill(positions, rng):
    return positions.mean(axis=0) + rng.normal(0, 0.1, positions.shape)


def freeze(positions, rng):
    """As `kill`, at one position in all recordings."""
    return SPEECH[0].ema.samples[0, TIP] + rng.normal(0, 0.1, positions.shape)


def detach(positions, rng):
    return positions.mean(axis=0) + 3 * draw_smooth_noise(rng, positions.shape)


def mirror(positions, _):
    return positions * np.resize([1, 1, -1], positions.shape[1])


def halve_movement(positions, _):
    return (positions + positions.mean(axis=0)) / 2


def alter(change, columns=TIP, indices=FAULTY, key=None):
    """Return the corpus with `change` applied to some recordings, which `key` may mark."""
    rng, corpus = np.random.default_rng(0), []
    for index, utterance in enumerate(SPEECH):
        samples = utterance.ema.samples.copy()
        if index in indices:
            samples[:, columns] = change(samples[:, columns], rng)
        metadata = {key: str(index in indices)} if key else {}
        corpus.append(
            replace(utterance, ema=replace(utterance.ema, samples=samples), metadata=metadata)
        )
    return corpus


def get_outcomes(result):
    return {(row["kind"], row["sensor"], row["action"]) for row in result.tables.get("faults", ())}


@pytest.mark.parametrize(
    ("change", "columns", "kind", "sensor"),
    [
        (kill, TIP, "dead", "TT"),
        (detach, TIP, "unrelated", "TT"),
        (mirror, slice(None), "mirrored", None),
        (lambda positions, _: 480 - positions, slice(2, 3), "mirrored", "TT"),
    ],
)
def test_failed_sensor_gives_the_figure_of_the_healthy_recordings(change, columns, kind, sensor):
    corpus = alter(change, columns)
    result = artmi.pipeline(corpus, stream="TT", **QUICK)
    assert get_outcomes(result) == {(kind, sensor, "masked")}
    assert [row["utterance"] for row in result.tables["faults"]] == [SPEECH[i].name for i in FAULTY]
    assert "from sentence0021 to sentence0030" in " ".join(result.notices)
    expected = artmi.pipeline(SPEECH[:20], stream="TT", **QUICK).rows[0]["bits"]
    assert result.rows[0]["bits"] == pytest.approx(expected, abs=0.03)
    unchecked = artmi.pipeline(corpus, stream="TT", ignore_design="sensors", **QUICK)
    assert unchecked.rows[0]["bits"] < expected - 0.15
    rows = artmi.tokens(corpus, stream="TT", engine=ENGINE).rows
    missing = {row["utterance"] for row in rows if row["TT_z_middle"] is None}
    assert missing == {SPEECH[index].name for index in FAULTY}


@pytest.mark.parametrize(
    ("change", "columns", "kind"),
    [
        (freeze, TIP, "dead"),
        (detach, TIP, "unrelated"),
        (mirror, slice(None), "mirrored"),
        (lambda positions, _: positions / 10, slice(None), "rescaled"),
    ],
)
def test_fault_within_one_recording_is_found_with_its_times(change, columns, kind):
    session = join_recordings(alter(change, columns))
    rows = artmi.tokens([session], stream="TT", engine=ENGINE).tables["faults"]
    (fault,) = (row for row in rows if row["kind"] == kind)
    onset = sum(utterance.ema.duration for utterance in SPEECH[:20])
    assert onset - 7 < fault["start"] <= onset and fault["end"] == pytest.approx(session.ema.end)


def test_swap_within_one_recording_stops_the_analysis():
    corpus = alter(lambda positions, _: np.roll(positions, 3, axis=1), slice(0, 6), range(15, 30))
    with pytest.raises(artmi.DataError, match=r"TT and TBL trade places from about \d+ s"):
        artmi.tokens([join_recordings(corpus)], engine=ENGINE)


def test_step_within_one_recording_is_reported_and_costs_no_bits():
    stepped, control = (
        artmi.pipeline([join_recordings(corpus)], stream="TT", **QUICK)
        for corpus in (alter(lambda positions, _: positions + 6), SPEECH)
    )
    (step,) = stepped.tables["position_steps"]
    assert step["time"] == pytest.approx(sum(u.ema.duration for u in SPEECH[:20]), abs=3)
    assert stepped.rows[0]["bits"] == pytest.approx(control.rows[0]["bits"], abs=0.05)


def test_less_movement_and_single_misfits_are_no_fault():
    for corpus in (SPEECH, alter(halve_movement), alter(detach, indices=[3, 11, 25])):
        assert get_outcomes(artmi.tokens(corpus, engine=ENGINE)) == set()


def test_still_jaw_is_an_effect_with_a_key_and_withheld_without():
    kept = artmi.pipeline(alter(kill, JAW, key="bite_block"), stream="JAW", **QUICK)
    assert get_outcomes(kept) == {("dead", "JAW", "kept")}
    assert kept.rows[0]["utterances"] == 30 and kept.rows[0]["bits"] is not None
    withheld = artmi.pipeline(alter(kill, JAW), stream=["JAW", "TT"], **QUICK)
    assert [(row["stream"], row["bits"] is None) for row in withheld.rows] == [
        ("TT", False),
        ("JAW", True),
    ]
    assert "bite block" in " ".join(withheld.notices)
    with pytest.raises(artmi.DataError, match="sensor JAW is dead"):
        artmi.tokens(alter(kill, JAW), engine=ENGINE)


def test_detachment_that_coincides_with_a_condition_is_withheld():
    result = artmi.pipeline(alter(detach, key="style"), stream="TT", **QUICK)
    assert result.rows[0]["bits"] is None and "follows the key style" in result.notices[-1]


def test_check_warns_of_each_recording():
    rows = artmi.check(alter(kill, indices=[4, 5]), engine=ENGINE).rows
    warnings = [(row["file"], row["kind"]) for row in rows if row["severity"] == "warning"]
    assert warnings == [(SPEECH[index].name, "a sensor is dead") for index in (4, 5)]


@given(st.integers(0, 29), st.integers(20, 400), st.integers(1, 8), st.floats(15, 200))
def test_spike_is_found_at_its_samples(index, first, length, height):
    utterance = SPEECH[index]
    assert find_spikes(utterance, with_references=False) == []
    samples = utterance.ema.samples.copy()
    samples[first : first + length, 14] += height
    spiked = replace(utterance, ema=replace(utterance.ema, samples=samples))
    (spike,) = find_spikes(spiked, with_references=False)
    assert (spike.sensor, spike.start, spike.end) == ("UL", first / 200, (first + length) / 200)


@pytest.mark.parametrize("preprocess", [None, "lowpass"])
def test_spike_gives_no_peak_speed(preprocess):
    def add_spikes(heights, _):
        return heights + 30 * (np.arange(len(heights))[:, None] % 200 >= 197)

    options = {"gesture": "TT", "stream": "TT", "preprocess": preprocess, "engine": ENGINE}
    control, spiked = (
        max(row["peak_speed"] or 0 for row in artmi.tokens(corpus, **options).rows)
        for corpus in (SPEECH, alter(add_spikes, slice(2, 3)))
    )
    assert spiked < 1.1 * control

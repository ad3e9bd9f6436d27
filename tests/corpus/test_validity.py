"""Samples that hold numbers although a mask or the tracker says that they are missing."""

import numpy as np
import pytest

import artmi_engine as artmi
import writers
from artmi_engine.corpus.preprocessing import settled
from support import ENGINE, information, track, track_file, write

POSITIONS = ["tt_x", "tt_y", "ul_x", "ul_y"]
FAILED_ROWS = list(range(50, 70))


def make_table(heading, valid, failed):
    header, *rows = writers.table(track(POSITIONS)).splitlines()
    cells = (failed if index in FAILED_ROWS else valid for index in range(len(rows)))
    return "\n".join([f"{header},{heading}", *map("{},{}".format, rows, cells, strict=True)])


def find_missing_rows(utterance):
    ema = settled(utterance).ema
    return {
        name: np.flatnonzero(np.isnan(ema.samples[:, columns["x"]])).tolist()
        for name, columns in artmi.sensor_columns(ema).items()
    }


@pytest.mark.parametrize(
    ("heading", "valid", "failed", "sensors"),
    [
        ("success", 1, 0, "tt ul"),
        ("is_tracked", "TRUE", "FALSE", "tt ul"),
        ("confidence,success", "0.3,1", "0.9,0", "tt ul"),
        ("tt_valid", 1, 0, "tt"),
        ("occluded_ul", 0, 1, "ul"),
        ("tt_likelihood", 0.9, 0.05, "tt"),
        ("tt_state", "OK", "Bad Fit", "tt"),
        ("tt_visibility", 0, 0, ""),
        ("score", 1, 0, ""),
        ("tt_score", 80, 0, ""),
    ],
)
def test_failed_samples_are_missing_and_counted(tmp_path, heading, valid, failed, sensors):
    write(tmp_path / "u.csv", make_table(heading, valid, failed))
    (utterance,) = artmi.load_corpus(tmp_path, engine=ENGINE)
    assert find_missing_rows(utterance) == {s: FAILED_ROWS * (s in sensors) for s in ("tt", "ul")}
    counts = {
        name: n for sensor_counts in utterance.counts.values() for name, n in sensor_counts.items()
    }
    assert counts == dict.fromkeys(sensors.split(), len(FAILED_ROWS))


def test_flag_applies_to_a_track_in_memory(tmp_path):
    signal = artmi.read_file(write(tmp_path / "u.csv", make_table("tt_valid", 1, 0))).track
    assert find_missing_rows(artmi.Utterance("u", ema=signal)) == {"tt": FAILED_ROWS, "ul": []}
    assert signal.is_complete


def test_flag_follows_a_renamed_sensor_and_spares_other_files(tmp_path):
    write(tmp_path / "u.csv", make_table("success", 1, 0))
    write(tmp_path / "u.ssff", track_file(channels=["ll_x", "ll_y"]))
    write(tmp_path / "artmi.toml", '[sensors]\ntt = "TD"')
    missing = find_missing_rows(artmi.load_corpus(tmp_path, engine=ENGINE)[0])
    assert missing == {"TD": FAILED_ROWS, "ul": FAILED_ROWS, "ll": []}


@pytest.mark.parametrize("setting", ["min_confidence = 0", '[sensors]\ntt_likelihood = "-"'])
def test_settings_keep_uncertain_samples(tmp_path, setting):
    write(tmp_path / "u.csv", make_table("tt_likelihood", 0.9, 0.05))
    write(tmp_path / "artmi.toml", setting)
    assert find_missing_rows(artmi.load_corpus(tmp_path, engine=ENGINE)[0]) == {"tt": [], "ul": []}


def test_sensor_with_a_large_fit_error_is_named(tmp_path):
    signal = track([f"Ch{n}_{field}" for n in (1, 2, 3, 4) for field in ("X", "Y", "RMS")])
    signal.samples[:, 2::3] = [2, 14, 3, 0]
    write(tmp_path / "u.csv", writers.table(signal))
    write(tmp_path / "artmi.toml", '[sensors]\nCh1 = "TT"\nCh2 = "UL"\nCh3 = "LL"\nCh4 = "-"')
    problems = [row["problem"] for row in artmi.check(tmp_path, jobs=1, engine=ENGINE).rows]
    assert [problem.split()[1] for problem in problems if "(rms)" in problem] == ["UL"]


def test_masked_values_of_a_signal_are_missing():
    masked = np.ma.masked_equal([[1, 2], [7, 4], [5, 6]], 7)
    expected = [[1, 2], [np.nan, 4], [5, 6]]
    np.testing.assert_array_equal(artmi.Signal(masked, 100).samples, expected)
    timed = artmi.signal_from_times(np.array([0, 1, 2, 4]) / 100, masked[[0, 1, 2, 2]], ["a", "b"])
    np.testing.assert_array_equal(timed.samples[:3], expected)


@pytest.mark.parametrize("masked_argument", ["X", "y"])
def test_masked_rows_carry_no_information(masked_argument):
    labels = np.arange(3000) // 10 % 3
    arguments = {"X": np.random.default_rng(0).normal(size=3000) + 9 * (labels == 0), "y": labels}
    arguments[masked_argument] = np.ma.masked_array(arguments[masked_argument], labels == 0)
    estimate = information(**arguments, groups=np.arange(3000) // 100, estimator="additive")
    assert estimate.bits == pytest.approx(0, abs=0.02)

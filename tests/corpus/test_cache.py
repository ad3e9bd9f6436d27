"""The cache of expensive features."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

import artmi_engine as artmi
from artmi_engine.frames.cache import cached_files
from artmi_engine.frames.extraction import extract
from support import ENGINE, track, write

CALLS, TIMES = [], np.arange(10, 90) / 100


class Slow(artmi.Representation):
    name = "slow"
    cached = True

    gain: float = 1.0

    @property
    def revision(self):
        return "a"

    def extract(self, signal, times):
        CALLS.append(len(times))
        return self.gain * signal.excerpts(times, 1)[..., 0]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, cache_folder):
    monkeypatch.setenv("ARTMI_CACHE_DIR", str(tmp_path))
    CALLS.clear()
    return tmp_path / "features"


def features(signal=None, times=TIMES, **options):
    return extract(Slow(**options), signal or track(), times).features


def test_a_second_run_computes_nothing_and_cheap_features_are_not_kept(lab):
    options = {"stream": "TT", "estimator": "additive", "engine": ENGINE}
    artmi.pipeline(lab, rep="time", **options)
    assert not cached_files()
    first, count = artmi.pipeline(lab, rep=Slow(), **options), len(CALLS)
    assert artmi.pipeline(lab, rep=Slow(), **options).rows == first.rows
    assert len(CALLS) == count > 0
    assert first.provenance["methods"][0]["revision"] == "a"


def test_any_change_is_computed_anew(monkeypatch):
    signal = track()
    features(signal)
    signal.samples[150, 1] += 1
    changes = [(signal, TIMES), (replace(signal, rate=201), TIMES), (signal, TIMES + 0.001)]
    changes.append((replace(signal, start=0.01), TIMES))
    for changed, times in changes:
        np.testing.assert_array_equal(features(changed, times), changed.excerpts(times, 1)[..., 0])
    features(signal, gain=2)
    monkeypatch.setattr(Slow, "revision", "b")
    features(signal)
    assert len(CALLS) == len(cached_files()) == 7


@pytest.mark.parametrize("place", [0, 45, 70, 130, 400, -30, None])
def test_a_damaged_entry_is_never_served(place):
    expected, (path,) = features(), cached_files()
    data = bytearray(path.read_bytes())
    data[place or 0] ^= 0x11
    path.write_bytes(b"" if place is None else data)
    np.testing.assert_array_equal(features(), expected)


def test_the_limit_drops_what_was_used_longest_ago(monkeypatch):
    features(gain=1), features(gain=2)
    for age, path in enumerate(cached_files()):
        os.utime(path, (age, age))
    monkeypatch.setenv("ARTMI_CACHE_GB", str(1.2 * sum(cached_files().values()) / 1e9))
    features(gain=1), features(gain=3), features(gain=1)
    assert (len(CALLS), len(cached_files())) == (3, 2)
    monkeypatch.setenv("ARTMI_CACHE_GB", "0")
    features(gain=1)
    assert len(CALLS) == 4
    monkeypatch.setenv("ARTMI_CACHE_GB", "lots")
    with pytest.raises(artmi.UsageError, match="give gigabytes"):
        features()


def test_runs_at_once_and_clearing_do_no_harm():
    def run(number):
        if number % 7 == 0:
            artmi.clear_cache()
        return np.array_equal(
            features(gain=number % 3), number % 3 * track().excerpts(TIMES, 1)[..., 0]
        )

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(run, range(200)))


def test_a_cache_that_cannot_be_written_costs_nothing(folder):
    write(folder, "in the way")
    assert features().shape == (80, 2)


def test_the_command_clears_only_its_own_files(cli, folder):
    features()
    mine = write(folder / "mine.npz", "keep")
    assert "1 file," in cli("cache").out
    assert "0 files," in cli("cache", "--clear").out and mine.exists()


def test_the_missing_package_says_how_to_install_it():
    engine = artmi.Engine()
    engine._registered = [own for own in engine._registered if own.package == "artmi"]
    with pytest.raises(artmi.UsageError, match=r"pip install \./plugins/speech_models"):
        engine.create(artmi.Representation, "pretrained:layer=3")

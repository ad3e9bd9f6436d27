"""What several test files need: real recordings where they exist, and files made by hand."""

import importlib
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.special import entr
from scipy.stats import norm

import artmi_engine as artmi
from artmi_engine.synthetic.files import ssff_bytes

PROJECT = Path(__file__).resolve().parents[1]
SHARED = PROJECT.parent / "shared"
MOCHA = SHARED / "data" / "mocha_msak0"
SAMPLES = SHARED / "data" / "samples"
FORMATS = SHARED / "formats"

needs_recordings = pytest.mark.skipif(not MOCHA.is_dir(), reason="real recordings are absent")

ENGINE = artmi.Engine()


def import_parselmouth():
    """Return Praat's bindings. Only from Python 3.15, which has no wheel, may they be absent."""
    if sys.version_info >= (3, 15):
        return pytest.importorskip("parselmouth")
    return importlib.import_module("parselmouth")


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read(path, content, reader=None):
    return artmi.read_file(write(path, content), reader=reader, engine=ENGINE)


def method(base, spec):
    return ENGINE.create(base, spec)


def track(channels=("tt_x", "tt_y"), samples=200, rate=200.0, start=0.0, seed=0):
    values = np.random.default_rng(seed).normal(size=(samples, len(channels))).astype("f4")
    return artmi.Signal(values, rate, channels, start)


def track_file(**settings):
    return ssff_bytes(track(**settings))


def noise_utterances(count, channels=("tt_x", "tt_y"), speaker="speaker"):
    """Two seconds each of white noise, with unrelated labels of 100 ms."""
    utterances = []
    for number in range(count):
        labels = np.random.default_rng(number).choice(list("abcd"), 20)
        tier = artmi.Tier("phones", [(i / 10, (i + 1) / 10, x) for i, x in enumerate(labels)])
        ema = track(channels, samples=400, seed=number)
        utterances.append(artmi.Utterance(f"u{number}", speaker, ema, tiers=[tier]))
    return utterances


def join_recordings(utterances):
    """Return the tracks and the first tiers of `utterances` as one recording, without audio."""
    intervals, start = [], 0.0
    for utterance in utterances:
        end = utterance.ema.end
        intervals += [(start + a, start + min(b, end), label) for a, b, label in utterance.tiers[0]]
        start += end
    track = replace(utterances[0].ema, samples=np.vstack([u.ema.samples for u in utterances]))
    return replace(utterances[0], ema=track, audio=None, tiers=[artmi.Tier("phones", intervals)])


def series(means, utterances=40, seed=0, memory=0.9):
    """Synthetic frames: equally likely labels in runs, each with a mean, in drifting unit noise."""
    rng, means = np.random.default_rng(seed), np.array(means, float).reshape(len(means), -1)
    runs = utterances * 40
    labels = np.repeat(rng.integers(len(means), size=runs), rng.integers(3, 12, runs))
    labels = labels[: utterances * 250]
    white = rng.normal(size=(len(labels), means.shape[1]))
    noise = lfilter([np.sqrt(1 - memory**2)], [1, -memory], white, axis=0)
    return means[labels] + noise, labels, np.arange(len(labels)) // 250


def true_bits(means):
    """The information in a one-dimensional `series`, by numerical integration."""
    x = np.linspace(min(means) - 8, max(means) + 8, 20_001)
    mixture = norm.pdf(x[:, None], means).mean(axis=1)
    return (np.trapezoid(entr(mixture), x) - norm.entropy()) / np.log(2)


def information(X, y, **options):
    return artmi.mutual_information(X, y, engine=ENGINE, **{"jobs": 1, **options})


def lay_out_package(folder, package, source):
    """A plugin as pip would install it."""
    write(folder / f"{package}.py", source)
    write(folder / f"{package}-1.2.dist-info/METADATA", f"Name: {package}\nVersion: 1.2\n")
    write(folder / f"{package}-1.2.dist-info/entry_points.txt", f"[artmi]\nreaders = {package}\n")
    return folder

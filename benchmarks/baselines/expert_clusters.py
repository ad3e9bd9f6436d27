"""Duran's experiment as a careful scipy and scikit-learn script, on both cores, without artmi.

Usage: `python benchmarks/baselines/expert_clusters.py FOLDER PHONE,PHONE`, for
synthetic tracks at 200 Hz.
"""

import itertools
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from scipy import signal
from sklearn import metrics
from sklearn.cluster import BisectingKMeans
from threadpoolctl import threadpool_limits

from synthetic_files import read

EDGES = itertools.pairwise(np.geomspace(80, 7800, 9))
BANDS = [signal.butter(3, band, "bandpass", fs=16000, output="sos") for band in EDGES]
SMOOTH = signal.butter(4, 60, fs=16000, output="sos")
LOW_PASS = signal.butter(4, 40, fs=200, output="sos")
FRAMES, SAMPLES = 330, 10


def utterance(path):
    ema, audio, label_at = read(path)
    ema = signal.sosfiltfilt(LOW_PASS, ema.reshape(len(ema), -1), axis=0)
    ema = signal.resample_poly(ema, 5, 4, padtype="line")
    bands = np.abs([signal.sosfiltfilt(band, audio) for band in BANDS])
    envelopes = signal.sosfiltfilt(SMOOTH, bands)[:, ::64].T.copy()
    count = min(len(ema), len(envelopes)) - 1
    return ema[:count], envelopes[:count], label_at(np.arange(count) / 250)


def scores(X, y, seed):
    model = BisectingKMeans(
        y.max() + 1, n_init=5, bisecting_strategy="largest_cluster", random_state=seed
    )
    codes = model.fit_predict(X.astype("f4"))
    purity = metrics.cluster.contingency_matrix(codes, y).max(axis=1).sum() / len(y)
    return (
        purity,
        metrics.adjusted_mutual_info_score(y, codes),
        metrics.adjusted_rand_score(y, codes),
    )


def main():
    rng, phones, rows = np.random.default_rng(0), sys.argv[2].split(","), []
    for speaker in sorted(path for path in Path(sys.argv[1]).iterdir() if path.is_dir()):
        with ThreadPoolExecutor() as pool:
            parts = pool.map(utterance, sorted(speaker.glob("*.ssff")))
            ema, envelopes, labels = map(np.concatenate, zip(*parts, strict=True))
        own = [np.flatnonzero(labels == phone) for phone in phones]
        frames = min(FRAMES, *map(len, own))
        y = np.arange(len(phones)).repeat(frames)
        for seed in range(SAMPLES):
            chosen = np.concatenate([rng.choice(places, frames, replace=False) for places in own])
            streams = [X[chosen] / np.sqrt(X[chosen].var(axis=0).sum()) for X in (ema, envelopes)]
            for X in [*streams, np.hstack(streams)]:
                rows.append(dict(zip(("purity", "ami", "ari"), scores(X, y, seed), strict=True)))
    print(json.dumps({"results": rows}))


if __name__ == "__main__":
    with threadpool_limits(1):  # These sets are too small for scikit-learn's own threads.
        main()

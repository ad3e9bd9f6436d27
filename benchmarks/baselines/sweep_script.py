"""A window or lag sweep of two sensors by counting: with scikit-learn's k-means, or with faiss.

`python benchmarks/baselines/sweep_script.py FOLDER window|lag usual|expert`
"""

import json
import sys
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from synthetic_files import SENSORS, bits_of_counts, read

WINDOWS_MS, LAGS_MS, MARGIN = (20, 40, 80, 160), (-40, 0, 40, 80), 24


def codes_of(X, way):
    X = np.ascontiguousarray((X - X.mean(0)) / X.std(0), "f4")
    if way == "usual":
        from sklearn.cluster import KMeans

        return KMeans(500, random_state=0).fit_predict(X)
    import faiss

    kmeans = faiss.Kmeans(X.shape[1], 500, min_points_per_centroid=1)
    kmeans.train(X)
    return kmeans.assign(X)[1]


def windowed(track, centres):
    for ms in WINDOWS_MS:
        X = sliding_window_view(track, ms // 5, axis=0)[centres - ms // 10].reshape(
            len(centres), -1
        )
        X = X - X.mean(axis=0, dtype=float)
        yield X @ np.linalg.eigh(X.T @ X)[1][:, -8:]


def lagged(track, centres):
    from scipy.signal import savgol_filter

    smooth = np.hstack([savgol_filter(track, 17, 3, d, axis=0) for d in range(3)])
    return (smooth[centres - ms // 5] for ms in LAGS_MS)


def main():
    folder, kind, way = sys.argv[1:]
    tracks, centres, labels, start = [], [], [], 0
    for path in sorted(Path(folder).rglob("*.ssff")):
        ema, _, label_at = read(path, with_audio=False)
        own = np.arange(MARGIN, len(ema) - MARGIN, 2)
        spoken = (names := label_at(own / 200)) != "sil"
        tracks.append(ema), centres.append(start + own[spoken]), labels.append(names[spoken])
        start += len(ema)
    tracks, centres, labels = map(np.concatenate, (tracks, centres, labels))
    labels, rows = np.unique(labels, return_inverse=True)[1], []
    for sensor in ("TT", "LL"):
        track = np.ascontiguousarray(tracks[:, SENSORS.index(sensor)])
        for X in {"window": windowed, "lag": lagged}[kind](track, centres):
            rows.append({"bits": bits_of_counts(codes_of(X, way), labels)})
    print(json.dumps({"results": rows}))


if __name__ == "__main__":
    main()

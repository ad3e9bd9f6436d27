"""The paper's table as an expert would script it for one speaker's synthetic files, without artmi.

Files are shared among processes, transforms are batched, and faiss runs on all cores with its
defaults. `python benchmarks/baselines/expert_table.py FOLDER` prints bits and a floor for 13 rows.
"""

import json
import multiprocessing
import sys
from pathlib import Path

import faiss
import librosa.filters
import numpy as np
import pywt
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, signal
from threadpoolctl import threadpool_limits

from synthetic_files import SENSORS, bits_of_counts, read

MEL = librosa.filters.mel(sr=16000, n_fft=512, n_mels=26).T
HANN = signal.get_window("hann", 320).astype("f4")
DERIVATIVES = np.column_stack([signal.savgol_coeffs(17, 3, d, use="dot") for d in range(3)])


def utterance(path):
    ema, audio, label_at = read(path)
    audio = sliding_window_view(audio, 320)
    frames = np.arange(4, min(len(ema) // 2 - 5, len(audio) // 160))
    labels = label_at(frames / 100 + 0.0075)
    frames, labels = frames[labels != "sil"], labels[labels != "sil"]
    smooth = sliding_window_view(ema, 17, axis=0)[2 * frames - 7].reshape(-1, 17) @ DERIVATIVES
    tree = pywt.WaveletPacket(sliding_window_view(ema, 4, axis=0)[2 * frames], "db4", "per", 2)
    spectrum = fft.rfft(audio[160 * frames] * HANN, 512)
    decibels = 10 * np.log10((spectrum.real**2 + spectrum.imag**2) @ MEL + 1e-10)
    return {
        "labels": labels,
        "time": smooth.reshape(-1, 6, 6).astype("f4"),
        "wavelet": np.concatenate([n.data for n in tree.get_level(2)], -1).reshape(-1, 6, 8) ** 2,
        "mfcc": fft.dct(decibels, norm="ortho")[:, None, :13],
    }


def features(folder):
    """Label numbers, and for each representation (streams, frames, features)."""
    with threadpool_limits(1), multiprocessing.get_context("fork").Pool() as pool:
        parts = pool.map(utterance, sorted(Path(folder).rglob("*.ssff")))
    joined = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    labels = np.unique(joined.pop("labels"), return_inverse=True)[1]
    return labels, {name: values.swapaxes(0, 1) for name, values in joined.items()}


def prototypes(X):
    kmeans = faiss.Kmeans(X.shape[1], 500, min_points_per_centroid=1)
    kmeans.train(X)
    return kmeans


def main():
    labels, held = features(sys.argv[1])
    rows = []
    for name, streams in held.items():
        for stream, X in zip(["audio"] if name == "mfcc" else SENSORS, streams, strict=True):
            X = np.ascontiguousarray(X.T)
            X = np.ascontiguousarray(((X - X.mean(1)[:, None]) / X.std(1)[:, None]).T)
            codes = prototypes(X).assign(X)[1]
            bits, floor = (bits_of_counts(codes, y) for y in (labels, np.roll(labels, len(X) // 3)))
            rows.append({"stream": stream, "representation": name, "bits": bits, "floor": floor})
    print(json.dumps({"results": rows}))


if __name__ == "__main__":
    main()

"""The paper's table as it is usually scripted: a wavelet tree per frame, and library defaults.

`python benchmarks/baselines/usual_table.py FOLDER`, for one speaker's synthetic files.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

import librosa
import numpy as np
import pywt
from scipy.signal import savgol_filter
from sklearn.cluster import KMeans
from sklearn.metrics import mutual_info_score
from sklearn.preprocessing import scale

from synthetic_files import SENSORS, read


def energies(window):
    tree = pywt.WaveletPacket(window, "db4", "periodization", maxlevel=2)
    return [node.data[0] ** 2 for node in tree.get_level(2, "freq")]


def main():
    features, labels = defaultdict(list), []
    for path in sorted(Path(sys.argv[1]).rglob("*.ssff")):
        ema, audio, label_at = read(path)
        mfcc = librosa.feature.mfcc(
            y=audio, sr=16000, n_mfcc=13, n_fft=512, win_length=320, hop_length=160, n_mels=26
        ).T
        smooth = np.concatenate([savgol_filter(ema, 17, 3, d, axis=0) for d in range(3)], axis=2)
        frames = np.arange(5, min(len(ema) // 2 - 4, len(mfcc)))
        for frame, label in zip(frames, label_at(frames / 100), strict=True):
            if label != "sil":
                labels.append(label)
                features["audio", "mfcc"].append(mfcc[frame])
                for place, sensor in enumerate(SENSORS):
                    x, z = ema[2 * frame - 2 : 2 * frame + 2, place].T.astype(float)
                    features[sensor, "time"].append(smooth[2 * frame, place])
                    features[sensor, "wavelet"].append(energies(x) + energies(z))
    rows = []
    for (stream, name), X in features.items():
        codes = KMeans(500, random_state=0).fit_predict(scale(np.array(X, float)))
        bits = mutual_info_score(codes, labels) / np.log(2)
        rows.append({"stream": stream, "representation": name, "bits": bits})
    print(json.dumps({"results": rows}))


if __name__ == "__main__":
    main()

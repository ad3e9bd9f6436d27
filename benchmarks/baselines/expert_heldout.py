"""artmi's default table from scikit-learn's network: six folds by block, on all cores.

`python benchmarks/baselines/expert_heldout.py FOLDER`, for one speaker's synthetic files.
"""

import json
import sys
import warnings

import numpy as np
from joblib import Parallel, delayed
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import scale

from expert_table import features

FOLDS, BLOCK_FRAMES, BATCH, MOST_EPOCHS = 6, 300, 512, 30
# A large corpus needs few passes, and a very large one only a part of itself.
FRAMES_SEEN = 1_500_000


def fold_bits(X, y, fold):
    warnings.simplefilter("ignore")
    held = np.arange(len(y)) // BLOCK_FRAMES % FOLDS == fold
    rows = np.random.default_rng(fold).permutation(np.flatnonzero(~held))[:FRAMES_SEEN]
    epochs = min(round(FRAMES_SEEN / len(rows)), MOST_EPOCHS)
    network = MLPClassifier((64, 64), batch_size=BATCH, learning_rate_init=0.005, random_state=0)
    posterior = network.set_params(max_iter=epochs).fit(X[rows], y[rows]).predict_proba(X[held])
    right = posterior[np.arange(held.sum()), network.classes_.searchsorted(y[held])]
    return np.log2(0.001 + 0.999 * right / (np.bincount(y) / len(y))[y[held]]).sum() / len(y)


def main():
    labels, held = features(sys.argv[1])
    streams = [*held["time"], np.hstack(list(held["time"])), held["mfcc"][0]]
    with Parallel(-1) as parallel:
        bits = [
            sum(parallel(delayed(fold_bits)(X, labels, fold) for fold in range(FOLDS)))
            for X in map(scale, streams)
        ]
    print(json.dumps({"results": [{"bits": float(each)} for each in bits]}))


if __name__ == "__main__":
    main()

"""Recognising phones from all sensors with 3 states of 16 Gaussians each, without artmi.

`python benchmarks/baselines/recognition_script.py FOLDER usual|expert`. The usual way trains
hmmlearn's `GMMHMM` on every segment. The expert fits a scikit-learn mixture to each third of a
bounded sample of segments, on all cores. Both tune the insertion penalty and decode alike.
"""

import json
import sys
import warnings
from collections import defaultdict
from pathlib import Path

import numpy as np
from hmmlearn import _hmmc
from hmmlearn.hmm import GMMHMM
from joblib import Parallel, delayed
from rapidfuzz.distance import Levenshtein
from scipy.signal import savgol_filter
from sklearn.mixture import GaussianMixture

from synthetic_files import read

STATES, GAUSSIANS, FRAMES_PER_GAUSSIAN, MOST_UTTERANCES = 3, 16, 40, 1500
PENALTIES = (0, -5, -10, -20, -40, -80)


def utterance(path):
    ema, _, label_at = read(path, with_audio=False)
    flat = ema.reshape(len(ema), -1)
    X = np.hstack([savgol_filter(flat, 17, 3, d, axis=0, mode="nearest") for d in range(3)])[1::2]
    labels = label_at(np.arange(len(X)) / 100 + 0.004)
    starts = np.flatnonzero(np.append(True, labels[1:] != labels[:-1]))
    return X, starts, labels[starts]


def size_for(segments):
    return np.clip(sum(map(len, segments)) // STATES // FRAMES_PER_GAUSSIAN, 1, GAUSSIANS)


def by_baum_welch(segments):
    model = GMMHMM(STATES, size_for(segments), init_params="mcw", params="tmcw", random_state=0)
    model.covars_prior, model.covars_weight = -1.0, 0.01  # or a starved Gaussian collapses
    model.startprob_ = np.eye(STATES)[0]
    model.transmat_ = np.array([[0.6, 0.4, 0], [0, 0.6, 0.4], [0, 0, 1]])
    return model.fit(np.concatenate(segments), list(map(len, segments)))._compute_log_likelihood


def by_thirds(segments):
    warnings.simplefilter("ignore")
    frames = np.concatenate(segments)
    third = np.concatenate([np.arange(len(s)) * STATES // len(s) for s in segments])
    settings = {"covariance_type": "diag", "reg_covar": 0.01, "tol": 0.01, "random_state": 0}
    fitted = [
        GaussianMixture(size_for(segments), **settings).fit(frames[third == state])
        for state in range(STATES)
    ]
    return lambda X: np.column_stack([mixture.score_samples(X) for mixture in fitted])


def accuracy(scores, references, penalty):
    count = scores[0].shape[1]
    transitions = 0.6 * np.eye(count) + 0.4 * np.eye(count, k=1)
    transitions[STATES - 1 :: STATES, ::STATES] = 0.4 * np.exp(penalty) * STATES / count
    errors = 0
    for own, reference in zip(scores, references, strict=True):
        path = _hmmc.viterbi(np.arange(count) % STATES == 0, transitions, own)[1]
        entered = path[np.append(True, path[1:] != path[:-1])]
        errors += Levenshtein.distance(
            (entered[entered % STATES == 0] // STATES).tolist(), reference
        )
    return 100 * (1 - errors / sum(map(len, references)))


def main():
    folder, way = sys.argv[1:]
    paths = list(np.random.default_rng(0).permutation(sorted(Path(folder).rglob("*.ssff"))))
    tested = max(len(paths) // 10, 4)
    tuned = min(tested, 60)
    read_in = list(map(utterance, paths if way == "usual" else paths[: tested + MOST_UTTERANCES]))
    everything = np.concatenate([X for X, *_ in read_in[tested + tuned :]])
    mean, spread, segments = everything.mean(axis=0), everything.std(axis=0), defaultdict(list)
    for X, starts, labels in read_in[tested + tuned :]:
        for segment, label in zip(np.split((X - mean) / spread, starts[1:]), labels, strict=True):
            segments[label] += [segment] if len(segment) >= STATES else []
    phones = sorted(segments)
    train, jobs = (by_baum_welch, 1) if way == "usual" else (by_thirds, -1)
    models = Parallel(jobs)(delayed(train)(segments[phone]) for phone in phones)

    def scored(part):
        X = (np.concatenate([X for X, *_ in part]) - mean) / spread
        scores = np.hstack([model(X) for model in models], dtype=float)
        references = [np.searchsorted(phones, labels).tolist() for *_, labels in part]
        return np.split(scores, np.cumsum([len(X) for X, *_ in part])[:-1]), references

    tuning = scored(read_in[tested : tested + tuned])
    penalty = max(PENALTIES, key=lambda penalty: accuracy(*tuning, penalty))
    print(json.dumps({"results": [{"accuracy": accuracy(*scored(read_in[:tested]), penalty)}]}))


if __name__ == "__main__":
    main()

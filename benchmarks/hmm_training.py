"""Training one class's HMM, beside hmmlearn and pomegranate: `python benchmarks/hmm_training.py`.

All get the vowels of 20 minutes of synthetic speech in 36 dimensions, 3 states of 16 Gaussians, and
the same start from even cuts. All are then scored on other utterances by hmmlearn's code.
"""

import itertools
import time

import numpy as np
import torch
from hmmlearn.hmm import GMMHMM
from pomegranate.distributions import Normal
from pomegranate.gmm import GeneralMixtureModel
from pomegranate.hmm import DenseHMM

import artmi_engine as artmi
from artmi_engine.report.blocks import table
from artmi_engine.report.terminal import show
from artmi_engine.synthetic.phones import VOWELS
from artmi_plugins.classifiers.hmm.training import Examples, train

STATES, GAUSSIANS, MOST_STEPS = 3, 16, 25
CHAIN = np.array([[0.7, 0.3, 0], [0, 0.7, 0.3], [0, 0, 1]])


def vowels(utterances, seed):
    corpus = artmi.synthetic_corpus(speakers=1, utterances=utterances, audio=False, seed=seed)
    (frames,) = artmi.frame_table(corpus, stream="ema")
    X = (frames.features - frames.features.mean(0)) / frames.features.std(0)
    runs = itertools.groupby(range(len(X)), key=frames.label.__getitem__)
    segments = [X[list(rows)] for label, rows in runs if label in VOWELS]
    return [segment for segment in segments if len(segment) >= STATES]


def gmmhmm(weights, means, variances, transitions):
    model = GMMHMM(STATES, GAUSSIANS, n_iter=1, init_params="", params="tmcw")
    model.startprob_, model.transmat_ = np.eye(STATES)[0], transitions / transitions.sum(1)[:, None]
    model.weights_ = weights / weights.sum(axis=1, keepdims=True, dtype=float)
    model.means_, model.covars_ = means.astype(float), variances.astype(float)
    return model


def likelihood(model, segments):
    lengths = [len(segment) for segment in segments]
    return model.score(np.concatenate(segments), lengths) / sum(lengths)


def with_artmi(segments):
    lengths = np.array([len(segment) for segment in segments])
    mixtures, stay = train(Examples(np.concatenate(segments), lengths, STATES), GAUSSIANS, 4, 0.01)
    transitions = np.diag(stay) + np.diag(1 - stay[:-1], 1)
    yield gmmhmm(mixtures.weights, mixtures.means, mixtures.variances, transitions)


def start(segments):
    """Means drawn from each third of the segments: cheaper than the libraries' own k-means."""
    rng = np.random.default_rng(0)
    cut = [np.array_split(segment, STATES) for segment in segments]
    thirds = [np.concatenate(parts) for parts in zip(*cut, strict=True)]
    means = np.array([rng.choice(third, GAUSSIANS, replace=False) for third in thirds])
    return np.ones((STATES, GAUSSIANS)), means, np.ones_like(means), CHAIN


def with_hmmlearn(segments):
    model = gmmhmm(*start(segments))
    # Its `fit` runs k-means even when told to initialise nothing; that time is not held against it.
    model._init = lambda X, lengths=None: model._init_covar_priors() or model._fix_priors_shape()
    model.n_features = segments[0].shape[1]
    while True:
        yield model.fit(np.concatenate(segments), [len(segment) for segment in segments])


def with_pomegranate(segments):
    _, means, variances, transitions = start(segments)
    mixtures = [
        GeneralMixtureModel(
            [Normal(*pair, "diag") for pair in zip(*state, strict=True)],
            priors=[1 / GAUSSIANS] * GAUSSIANS,
        )
        for state in zip(means, variances, strict=True)
    ]
    ends = np.array([0, 0, 0.3], "f4")
    edges = (transitions - np.diag(ends)).astype("f4")
    model = DenseHMM(mixtures, edges, starts=[1.0, 0, 0], ends=ends, check_data=False)
    by_length = itertools.groupby(sorted(segments, key=len), key=len)
    batches = [torch.from_numpy(np.array(list(alike))) for _, alike in by_length]
    while True:
        for batch in batches:
            model.summarize(batch)
        model.from_summaries()
        parts = [
            np.array([[getattr(g, name).numpy() for g in m.distributions] for m in mixtures])
            for name in ("means", "covs")
        ]
        weights = np.array([mixture.priors.numpy() for mixture in mixtures])
        yield gmmhmm(weights, *parts, model.edges.exp().numpy().astype(float))


def race(steps, held_out, goal):
    """Seconds until the held-out likelihood reaches the goal, or the steps run out."""
    seconds = 0
    for _ in range(MOST_STEPS):
        before = time.perf_counter()
        model = next(steps)
        seconds += time.perf_counter() - before
        if (reached := likelihood(model, held_out)) >= goal:
            break
    return seconds, reached


def main():
    segments = vowels(400, seed=11)
    training, held_out = segments[500:], segments[:500]
    next(with_artmi(training[:50]))  # Imports are not training.
    ours, goal = race(with_artmi(training), held_out, -np.inf)
    rows = [["artmi", f"{ours:.2f}", "", f"{goal:.2f}"]]
    for name, trainer in (("hmmlearn GMMHMM", with_hmmlearn), ("pomegranate", with_pomegranate)):
        seconds, reached = race(trainer(training), held_out, goal - 0.05)
        rows.append([name, f"{seconds:.2f}", f"{seconds / ours:.1f}", f"{reached:.2f}"])
    headings = ["Trainer", "Seconds", "Times ours", "Held-out log likelihood a frame"]
    show([table(headings, rows, text_columns=1)])


if __name__ == "__main__":
    main()

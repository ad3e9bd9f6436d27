import numpy as np
import pytest
from scipy.special import log_softmax
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression

import artmi_engine as artmi
from artmi_plugins.estimators.heldout.gaussians import fit_gaussians
from artmi_plugins.estimators.heldout.pooling import LabelPrior, TuningSet, fit_pool
from artmi_plugins.estimators.heldout.training import Training
from artmi_plugins.networks import BATCH, Backpropagation, Networks
from support import series


def training(X, y, groups):
    sample, columns = artmi.Sample(X.astype("f4"), y, groups), np.ones(X.shape[1], bool)
    return Training.of(sample, columns, np.arange(len(y)), np.random.default_rng(0))


def test_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    layers = [rng.normal(0, 0.5, (1, *shape)) for shape in ((5, 3), (4, 6), (3, 5))]
    X, y, prior = (
        rng.normal(size=(BATCH, 2)),
        rng.integers(3, size=BATCH),
        np.array([0.2, 0.3, 0.5]),
    )

    def loss():
        scores = Networks(layers)(X) + np.log(prior)[:, None]
        return -log_softmax(scores, axis=0)[y, np.arange(BATCH)].sum()

    gradients = Backpropagation(layers, prior[None], 0.0).gradients(X.T[None], y[None])
    for layer, gradient in zip(layers, gradients, strict=True):
        for place in np.ndindex(layer.shape):
            before = loss()
            layer[place] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(gradient[place], abs=2e-3)
            layer[place] -= 1e-7


def test_with_ample_data_the_gaussians_are_scikit_learns():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=90_000)
    mixing = np.eye(3) + rng.normal(0, 0.25, (3, 3, 3))
    X = rng.normal(size=(3, 3))[y] + (mixing[y] @ rng.normal(size=(len(y), 3, 1)))[..., 0]
    linear, shape = fit_gaussians(training(X, y, np.arange(len(y)) // 100))
    ours = np.exp(log_softmax(linear(X[:500]) + shape(X[:500]), axis=0)).T
    theirs = QuadraticDiscriminantAnalysis(priors=np.ones(3) / 3).fit(X, y).predict_proba(X[:500])
    np.testing.assert_allclose(ours, theirs, atol=0.02)


def test_pool_weighs_its_models_as_logistic_regression_would():
    class Critic:
        def __init__(self, column, gain):
            self.column, self.gain = column, gain

        def __call__(self, features):
            return np.outer([-self.gain, self.gain], features[:, self.column]).astype("f4")

    X, y, _ = series([[-0.5, 0], [0.5, 0]], utterances=15, memory=0)
    critics = [Critic(0, 4 * 0.5), Critic(1, 1)]
    tuning = TuningSet(np.array([critic(X) for critic in critics]), y, 0 * y, len(y) / 7)
    pool = fit_pool(LabelPrior(np.ones((2, 1)), np.ones(2, bool)), np.full(2, 0.5), tuning)
    regression = LogisticRegression(alpha=0, fit_intercept=False).fit(X * [4, 2], y)
    np.testing.assert_allclose(pool.weights, np.maximum(regression.coef_[0], 0), atol=0.015)
    assert pool.weights[0] == pytest.approx(0.25, abs=0.03)

"""Networks that serve two folds, or all of a sweep's settings, gain nothing unfair by it."""

import numpy as np
import pytest

import artmi_engine as artmi
from artmi_plugins.estimators.heldout import Heldout, network
from support import ENGINE, noise_utterances, series, true_bits

CONTEXT = artmi.Context(0, 2, None)
QUICK = Heldout(effort=0.5, folds=3)


def bits_in_a_series(settings, labels, groups, order):
    settings = [QUICK.encode(own.astype("f4"), CONTEXT) for own in settings]
    shared = QUICK.for_series([own.__getitem__ for own in settings], len(labels))
    return {i: shared.score(artmi.Sample(settings[i], labels, groups), CONTEXT) for i in order}


@pytest.mark.parametrize("ample", [1, 10**9], ids=["two folds each", "one fold each"])
def test_no_network_learns_from_a_fold_that_it_scores(monkeypatch, ample):
    def remembering(examples, labels, lessons, **_):
        """Each set's only weights are a mark for each fold that it has seen."""
        seen = [np.isin(range(6), fold_of[own.rows]) for own in lessons]
        return [network.Networks([own[None]]) for own in seen]

    fold_of = np.arange(60) % 6
    monkeypatch.setattr(network, "fit_networks", remembering)
    monkeypatch.setattr(network, "AMPLE_SEGMENTS", ample)
    networks = network.FoldNetworks(fold_of, 60, 1.0, CONTEXT)
    sample = artmi.Sample(np.ones((60, 1), "f4"), fold_of, fold_of)
    for fold, critic in enumerate(networks.critics(networks.trained(sample, np.ones(1, bool)))):
        (seen,) = critic.networks.layers
        assert len(seen) == (2 if ample == 1 else 1)
        assert seen.any(axis=0).tolist() == [other != fold for other in range(6)]


def test_a_setting_gets_its_own_bits_whatever_was_scored_before():
    means = [-1.5, 0, 1.5]
    X, labels, groups = series(means, utterances=60)
    settings = [X, np.roll(X, 7000, axis=0), -X, np.roll(X, 3000, axis=0)]
    forwards = bits_in_a_series(settings, labels, groups, range(4))
    backwards = bits_in_a_series(settings, labels, groups, [3, 2, 1, 0])
    assert all(np.array_equal(forwards[i], backwards[i]) for i in range(4))
    bits = [forwards[i].mean() for i in range(4)]
    assert bits[0] == pytest.approx(true_bits(means), abs=0.06)
    assert bits[2] == pytest.approx(bits[0], abs=0.005)
    assert max(bits[1], bits[3]) < 0.005


def test_settings_that_differ_by_a_turn_are_equal_where_only_a_network_can_tell():
    """The label is the colour of a chessboard's square."""
    rng = np.random.default_rng(0)
    X = rng.uniform(-2, 2, (12_000, 2))
    labels, groups = np.floor(X).sum(axis=1).astype(int) % 2, np.arange(len(X)) // 200
    settings = [X, X, X, X[:, ::-1] * [1, -1]]
    bits = [own.mean() for own in bits_in_a_series(settings, labels, groups, [0, 3]).values()]
    assert bits[0] > 0.5 and bits[1] == pytest.approx(bits[0], abs=0.1)


@pytest.mark.parametrize("kind", ["lag", "window"])
def test_a_sweep_finds_nothing_in_noise(kind):
    rows = artmi.sweep(kind, noise_utterances(40), ms=[20, 40, 80], engine=ENGINE).rows
    assert [row["ci_low"] for row in rows] == [0, 0, 0] and max(r["bits"] for r in rows) < 0.005


def test_best_first_drops_hopeless_sensors_and_keeps_the_order_and_figures():
    scored = []

    class Counted(Heldout):
        def score(self, sample, context):
            scored.append(self.effort == QUICK.effort)
            return super().score(sample, context)

    class Thorough(Counted):
        def rough(self):
            return self

    def order(kind):
        scored.clear()
        options = {"stream": ["TT", "TD", "LL", "UL"], "estimator": kind(effort=0.5, folds=3)}
        result = artmi.pipeline(corpus, best_first=2, engine=ENGINE, **options)
        return [(row["sensor"], row["bits"]) for row in result.tables["best_first"]], sum(scored)

    corpus = list(artmi.synthetic_corpus(speakers=1, utterances=50, audio=False))
    (quick, fewer), (thorough, all_of_them) = order(Counted), order(Thorough)
    assert quick == thorough and fewer < all_of_them == 7

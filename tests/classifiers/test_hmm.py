import itertools

import numpy as np
import pytest
from hmmlearn import _hmmc
from hmmlearn.hmm import GMMHMM, CategoricalHMM
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp

import artmi_engine as artmi
from artmi_engine.stats.decoding import Scored, decode
from artmi_plugins.classifiers.hmm.mixtures import Mixtures, powers
from artmi_plugins.classifiers.hmm.training import Chain, Examples, em_step
from support import method

LENGTHS = np.array([3, 4, 6, 5, 9, 3, 7])
SEPARATOR = 1000.0


@pytest.fixture
def case():
    rng = np.random.default_rng(0)
    weights = rng.dirichlet([5, 5], 3)
    mixtures = Mixtures(weights, rng.normal(size=(3, 2, 2)), rng.uniform(0.7, 2, (3, 2, 2)))
    return Chain(mixtures, np.array([0.6, 0.4, 0.7])), rng.normal(size=(LENGTHS.sum(), 2))


def as_gmmhmm(chain):
    """GMMHMM has no exit, so a fourth state emits a far-away frame after each segment."""
    model = GMMHMM(4, 2, n_iter=1, init_params="", params="tmcw")
    stay = np.append(chain.stay, 0)
    model.startprob_ = np.eye(4)[0]
    model.transmat_ = np.diag(stay) + np.roll(np.diag(1 - stay), 1, axis=1)
    model.weights_ = np.vstack([chain.mixtures.weights, [0.5, 0.5]])
    model.means_ = np.vstack([chain.mixtures.means, np.full((1, 2, 2), SEPARATOR)])
    model.covars_ = np.vstack([chain.mixtures.variances, np.ones((1, 2, 2))])
    return model


@pytest.mark.filterwarnings("ignore")
def test_one_em_step_matches_gmmhmm(case):
    chain, X = case
    joined = np.insert(X, LENGTHS.cumsum(), SEPARATOR, axis=0)
    theirs = as_gmmhmm(chain)
    expected = theirs.score(joined) + len(LENGTHS) * np.log(2 * np.pi)
    theirs.fit(joined)
    ours, likelihood = em_step(chain, Examples(X, LENGTHS, 3), variance_floor=1e-9)
    assert likelihood == pytest.approx(expected)
    np.testing.assert_allclose(ours.stay, np.diag(theirs.transmat_)[:3])
    np.testing.assert_allclose(ours.mixtures.weights, theirs.weights_[:3])
    np.testing.assert_allclose(ours.mixtures.means, theirs.means_[:3])
    # GMMHMM takes its variances around the means from before the step.
    around_old = ours.mixtures.variances + (ours.mixtures.means - chain.mixtures.means) ** 2
    np.testing.assert_allclose(around_old, theirs.covars_[:3])


def test_one_em_step_matches_a_sum_over_all_paths(case):
    chain, X = case
    scores = chain.mixtures.evaluate(powers(X))[0].T
    likelihood, occupancy = 0, np.zeros(3)
    for segment in np.split(scores, LENGTHS.cumsum()[:-1]):
        cuts = itertools.combinations(range(1, len(segment)), 2)
        spans = np.array([np.diff([0, *cut, len(segment)]) for cut in cuts])
        paths = [
            segment[np.arange(len(segment)), np.arange(3).repeat(span)].sum() for span in spans
        ]
        paths += (spans - 1) @ np.log(chain.stay) + np.log(1 - chain.stay).sum()
        likelihood += logsumexp(paths)
        occupancy += np.exp(paths - logsumexp(paths)) @ spans
    ours, found = em_step(chain, Examples(X, LENGTHS, 3), variance_floor=1e-9)
    assert found == pytest.approx(likelihood)
    np.testing.assert_allclose(ours.stay, 1 - len(LENGTHS) / occupancy)


def test_the_decoded_path_matches_gmmhmm(case):
    chain, X = case
    theirs = as_gmmhmm(chain)
    theirs.transmat_[2] = [1 - chain.stay[2], 0, chain.stay[2], 0]
    # It may end anywhere, so the last frames are made to prefer the last state.
    X[-3:] = chain.mixtures.means[:, 0]
    path = theirs.decode(X)[1]
    scored = Scored(chain.mixtures.evaluate(powers(X))[0].T[:, None], chain.stay[None])
    (decoded,) = decode(scored, np.zeros(len(X), int), [0])
    assert path[-1] == 2
    assert len(decoded.starts) == 1 + np.sum(np.diff(path) == -2)


@given(st.integers(0, 10_000), st.floats(-5, 3))
def test_decoding_matches_a_search_of_all_paths(seed, penalty):
    rng = np.random.default_rng(seed)
    scored = Scored(rng.normal(0, 2, (6, 2, 2)), rng.uniform(0.1, 0.9, (2, 2)))
    paths = np.array(list(itertools.product(range(4), repeat=6)))
    paths = paths[(paths[:, 0] % 2 == 0) & (paths[:, -1] % 2 == 1)]
    old, new, stay = paths[:, :-1], paths[:, 1:], scored.stay.ravel()
    moves = np.select(
        [old == new, (old % 2 == 0) & (new == old + 1), (old % 2 == 1) & (new % 2 == 0)],
        [np.log(stay[old]), np.log(1 - stay[old]), np.log((1 - stay[old]) / 2) + penalty],
        -np.inf,
    )
    emitted = scored.scores.reshape(6, 4)[np.arange(6), paths].sum(axis=1)
    best = paths[(emitted + moves.sum(axis=1) + np.log(1 - stay[paths[:, -1]])).argmax()]
    (decoded,) = decode(scored, np.zeros(6, int), [penalty])
    assert decoded.frames.tolist() == (best // 2).tolist()
    tokens = decoded.frames[decoded.starts].tolist()
    assert tokens == [s // 2 for s, _ in itertools.groupby(best) if s % 2 == 0]


@given(st.integers(0, 10_000), st.lists(st.integers(1, 40), min_size=1, max_size=5))
def test_stretches_and_penalties_in_step_match_hmmlearns_viterbi(seed, lengths):
    rng, penalties = np.random.default_rng(seed), [3, 0, -7]
    scored = Scored(rng.normal(0, 3, (sum(lengths), 4, 3)), rng.uniform(0.1, 0.9, (4, 3)))
    stay, ends = scored.stay.ravel(), np.arange(12) % 3 == 2
    stretches = np.arange(len(lengths)).repeat(lengths)
    for penalty, decoded in zip(penalties, decode(scored, stretches, penalties), strict=True):
        moves = np.diag(stay) + np.diag(((1 - stay) * ~ends)[:-1], 1)
        moves[2::3, ::3] = (1 - stay[ends, None]) * np.exp(penalty) / 4
        for stretch in range(len(lengths)):
            scores = scored.scores[stretches == stretch].reshape(-1, 12)
            scores[-1] += np.where(ends, np.log1p(-stay), -np.inf) if len(scores) > 2 else 0
            path = _hmmc.viterbi(np.roll(ends, 1) / 4, moves, scores)[1]
            assert decoded.frames[stretches == stretch].tolist() == (path // 3).tolist()


@pytest.mark.parametrize("seed", range(5))
def test_the_compiled_routines_agree_with_hmmlearns_public_class(seed):
    rng, model = np.random.default_rng(seed), CategoricalHMM(4)
    model.startprob_, model.transmat_ = rng.dirichlet([1] * 4), rng.dirichlet([1] * 4, 4)
    model.emissionprob_, symbols = rng.dirichlet([1] * 6, 4), rng.integers(6, size=(200, 1))
    chain = model.startprob_, model.transmat_, np.log(model.emissionprob_.T[symbols[:, 0]])
    for ours, theirs in zip(
        artmi.forward_backward(*chain), model.score_samples(symbols), strict=True
    ):
        np.testing.assert_allclose(ours, theirs, atol=1e-9)


def test_forward_backward_survives_scores_beyond_the_floats_range():
    scores = np.array([[-5000.0, 0], [0, -5000], [0, -1]])
    total, posterior = artmi.forward_backward(
        np.array([1.0, 0]), np.array([[0, 1.0], [0.5, 0.5]]), scores
    )
    assert total == pytest.approx(-10_000 + np.log(0.5 + 0.5 / np.e))
    np.testing.assert_allclose(posterior, [[1, 0], [0, 1], np.array([np.e, 1]) / (np.e + 1)])


def test_splitting_follows_htk():
    one = Mixtures(np.array([[0.25, 0.75]]), np.array([[[0.0], [10]]]), np.array([[[1.0], [4]]]))
    grown = one.split_to(3)
    assert grown.weights.tolist() == [[0.25, 0.375, 0.375]]
    np.testing.assert_allclose(grown.means.ravel(), [0, 10.4, 9.6])
    assert grown.variances.ravel().tolist() == [1, 4, 4]


@pytest.mark.parametrize("spec", ["hmm", "hmm:frames_per_gaussian=1", "network:effort=0.2"])
@pytest.mark.parametrize("rare_frames", [1, 3])
def test_a_class_of_one_constant_segment_breaks_nothing(spec, rare_frames):
    common = np.random.default_rng(0).normal(size=(2400, 4))
    X = np.column_stack(
        [np.vstack([common, np.full((rare_frames, 4), 6)]), np.ones(2400 + rare_frames)]
    )
    labels = np.repeat([0, 1], [2400, rare_frames])
    segments = artmi.Segments(X.astype("f4"), labels, np.zeros(len(X), int), np.arange(0, 2401, 12))
    model = method(artmi.Classifier, spec).fit(segments, artmi.Context())
    outliers = np.vstack([X[:120], np.full((2, 5), 1e30)]).astype("f4")
    stretches = np.repeat([0, 1], [120, 2])
    scores = model.scores(outliers, stretches)
    assert np.isfinite(scores).all()
    assert ((model.stay > 0) & (model.stay < 1)).all()
    assert (decode(Scored(scores, model.stay), stretches, [-2])[0].frames == 0).mean() > 0.9
    if spec == "hmm":
        assert [mixtures.weights.shape for mixtures in model.mixtures] == [(3, 16), (3, 1)]
        assert model.mixtures[1].variances.min() == 0.01

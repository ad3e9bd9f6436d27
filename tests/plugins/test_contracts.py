"""Every bundled method keeps its hook's contract, and every check can catch one that does not."""

import itertools
import json
from dataclasses import replace

import numpy as np
import pytest

import artmi_engine as artmi
from artmi_engine.methods.protocols import KINDS, plural
from artmi_engine.testing import assert_conforms, check_method, checks_in
from artmi_plugins.classifiers.hmm import Hmm
from small_files import SOUND_FILES
from support import ENGINE, write

BUNDLED = [entry.method for entry in ENGINE.methods() if entry.package == "artmi"]
COUNTER = itertools.count()


@pytest.mark.parametrize("method", BUNDLED, ids=lambda method: method.name)
def test_bundled_method(method, tmp_path):
    examples = []
    if method.kind == "reader":
        method = method(rate=200, columns=("x", "y", "z")) if method.name == "npy" else method()
        paths = [write(tmp_path / name, content) for name, content in SOUND_FILES.items()]
        examples = [path for path in paths if method.recognises(artmi.File.open(path))]
    if method.name == "apply":
        corpus, path = artmi.synthetic_corpus(speakers=1, utterances=4), tmp_path / "model"
        artmi.cluster(corpus, stream="ema", samples=1, save_model=path)
        assert [verdict.outcome for verdict in check_method(method)] == ["not tried"]
        method = method(model=path)
    elif method.name in ("pipeline", "classify", "timecourse"):
        method = method(stream=["TT", "LL"])
    elif method.name == "sweep":
        method = method(kind="window", stream=["TT"])
    assert_conforms(method, examples)


def made(base, **members):
    about = {"name": "faulty", "__doc__": "Faulty.", "__module__": __name__}
    return type("Faulty", (base,), about | members)


def reader(read, recognises=lambda _, head: head.data.startswith(b"[1")):
    return made(artmi.Reader, role="track", read=read, recognises=recognises)


def tracks(change):
    def apply(_, u):
        return replace(u, ema=replace(u.ema, samples=change(u.ema.samples))) if u.ema else u

    return made(artmi.Preprocessor, apply=apply)


def features(extract, **members):
    return made(artmi.Representation, extract=lambda _, s, times: extract(s, times), **members)


def codes(predict):
    model = type("Model", (), {"predict": staticmethod(predict)})
    return made(artmi.Quantizer, fit=lambda *_: model)


def bits(score):
    return made(artmi.Estimator, held_out=True, score=lambda _, sample, __: score(sample))


def scores(change):
    def fit(_, segments, context):
        model = Hmm(gaussians=1).fit(segments, context)
        own = staticmethod(lambda X, stretches: model.scores(change(X), stretches))
        return type("Model", (), {"stay": model.stay, "scores": own})

    return made(artmi.Classifier, fit=fit)


def figures(value):
    return made(artmi.Evaluator, evaluate=lambda _, p: artmi.Evaluation(figures={"x": value(p)}))


def at(signal, times):
    return signal.excerpts(times, 1)[..., 0]


def spoiled(values):
    values += 1
    return values


def unguarded(_, file):
    return artmi.Contents(artmi.Signal(np.array(json.loads(file.text)) + next(COUNTER), 1))


def tables(value):
    return made(artmi.Analysis, analyse=lambda *_: {"results": [{"x": value()}]})


FAULTS = [
    ("is described", features(at, name="two words")),
    ("leaves other files alone", reader(unguarded, lambda *_: True)),
    ("refuses nonsense with a data error", reader(unguarded)),
    ("reads its examples", reader(lambda *_: artmi.Contents())),
    ("repeats itself", reader(unguarded)),
    ("meets damage with data or a data error", reader(unguarded)),
    (
        "keeps whose utterance it is",
        made(artmi.Preprocessor, apply=lambda _, u: artmi.Utterance(u.name, ema=u.ema)),
    ),
    (
        "copes without tracks or audio",
        made(artmi.Preprocessor, apply=lambda _, u: replace(u, ema=u.ema.pick([0]))),
    ),
    ("repeats itself", tracks(lambda x: x + next(COUNTER))),
    ("leaves its input alone", tracks(spoiled)),
    ("delays nothing", tracks(lambda x: np.roll(x, 2, axis=0))),
    ("keeps a long gap and the rest", tracks(np.nan_to_num)),
    ("keeps a long gap and the rest", tracks(lambda x: x - x.mean(axis=0))),
    ("gives a row per frame", features(lambda s, t: s.samples)),
    ("fits and finishes in shape", features(at, finish=lambda _, X: X[:, :1])),
    ("fits and finishes in shape", features(at, fit=lambda *_: lambda X: X[:1])),
    ("repeats itself", features(lambda s, t: at(s, t) + next(COUNTER))),
    ("leaves its input alone", features(lambda s, t: at(s, spoiled(t)))),
    (
        "keeps channels apart if it says so",
        features(lambda s, t: at(s, t)[:, ::-1], by_channel=True),
    ),
    (
        "stays in its window if it says so",
        features(lambda s, t: at(s, t) - s.samples[0], windowed=True),
    ),
    ("is centred on its frames", features(lambda s, t: at(s, t + 0.02))),
    ("tells nothing but the signal", features(lambda s, t: t[:, None])),
    ("tells nothing but the signal", features(lambda s, t: np.abs(at(s, t)).cumsum(axis=0))),
    ("gives a code per frame", codes(lambda X: X[:, 0])),
    ("repeats itself", codes(lambda X: np.full(len(X), next(COUNTER) % 2))),
    ("leaves its input alone", codes(lambda X: spoiled(X)[:, 0] > 0)),
    ("codes a frame wherever it stands", codes(lambda X: np.arange(len(X)) // 10)),
    ("tells distant clouds apart", codes(lambda X: np.zeros(len(X), int))),
    ("repeats itself on any number of cores", bits(lambda _: next(COUNTER))),
    ("leaves its input alone", bits(lambda sample: spoiled(sample.features)[:, 0])),
    ("finds no information in noise", bits(lambda _: 0.05)),
    ("finds no information in a constant", bits(lambda _: 0.05)),
    ("finds information that is there", bits(lambda _: 0.0)),
    ("repeats itself", scores(lambda X: X + next(COUNTER))),
    ("leaves its input alone", scores(spoiled)),
    ("recognises distant classes on time", scores(lambda X: np.roll(X, 1, axis=0))),
    ("never reaches across stretches", scores(lambda X: X - X.mean(axis=0))),
    ("gives figures that can be saved", figures(lambda p: p.predicted)),
    ("repeats itself", figures(lambda _: next(COUNTER))),
    ("leaves its input alone", figures(lambda p: spoiled(p.predicted).sum())),
    ("tells right from wrong", figures(lambda _: 1)),
    ("can be saved shown and opened", tables(lambda: [1, 2])),
    ("repeats itself", tables(lambda: next(COUNTER))),
]


@pytest.mark.parametrize(("check", "method"), FAULTS, ids=lambda v: getattr(v, "kind", v))
def test_a_fault_fails_its_check(check, method, tmp_path):
    verdicts = check_method(method, [write(tmp_path / "a.json", "[1, 2, 3]")])
    assert {v.check: v.outcome for v in verdicts}[check] == "failed"


def test_no_check_goes_without_a_fault():
    offered = {(kind, c.__name__) for kind in KINDS for c in checks_in(plural(kind))}
    tried = {(method.kind, check.replace(" ", "_")) for check, method in FAULTS}
    assert offered | {("representation", c.__name__) for c in checks_in("every")} == tried


def test_a_check_that_was_not_tried_does_not_pass():
    with pytest.raises(AssertionError, match="reads its examples: not tried"):
        assert_conforms(ENGINE.create(artmi.Reader, "ssff"))

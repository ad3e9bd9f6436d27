from dataclasses import replace

import numpy as np
import pytest
from praatio import textgrid
from sklearn.linear_model import LogisticRegression, RidgeClassifier

import artmi_engine as artmi
from support import ENGINE, MOCHA, needs_recordings, noise_utterances, write

QUICK = {"classifier": "hmm:gaussians=1", "factor": "manner", "stream": "ema", "engine": ENGINE}


@pytest.fixture(scope="module")
def speech():
    return list(artmi.synthetic_corpus(speakers=1, utterances=30))


def tokens(row):
    return row["correct"] + row["deletions"] + row["substitutions"]


@pytest.mark.parametrize("classifier", ["hmm", "network"])
def test_every_stream_and_both_fusions(speech, classifier):
    result = artmi.classify(speech, classifier=classifier, factor="place", engine=ENGINE)
    rows = {(row["stream"], row["fusion"]): row for row in result.rows}
    assert list(rows) == [
        ("ema", None),
        ("audio", None),
        ("ema+audio", "features"),
        ("ema+audio", "scores"),
    ]
    tested = result.provenance["splits"]["synthetic_a"]["test"]
    phones = sum(len(utterance.tiers[0]) for utterance in speech if utterance.name in tested)
    for row in rows.values():
        assert tokens(row) == phones
        assert row["accuracy"] == pytest.approx(100 * (row["correct"] - row["insertions"]) / phones)
        assert row["chance"] + 30 < row["ci_low"] < row["accuracy"] < row["ci_high"] <= 100
    assert 0 < rows["ema+audio", "scores"]["ema_weight"] < 1
    assert len(result.tables["comparisons"]) == 6


def test_a_useless_stream_does_not_spoil_the_weighted_scores(speech):
    rng = np.random.default_rng(0)
    deaf = [
        replace(u, audio=replace(u.audio, samples=rng.normal(size=len(u.audio)))) for u in speech
    ]
    result = artmi.classify(deaf, **QUICK | {"stream": ["ema", "audio", "ema+audio"]})
    assert result.rows[-1]["accuracy"] > result.rows[0]["accuracy"] - 4
    against_audio = [row for row in result.tables["comparisons"] if row["other_stream"] == "audio"]
    assert [row["significant"] for row in against_audio] == [True] * 3


@pytest.mark.parametrize("classifier", ["hmm", "network"])
def test_shuffled_labels_score_as_chance(classifier):
    rng, shuffled = np.random.default_rng(0), []
    for utterance in artmi.synthetic_corpus(speakers=1, utterances=60, audio=False):
        (tier,) = utterance.tiers
        spans = zip(tier.starts, tier.ends, rng.permutation(tier.labels), strict=True)
        shuffled.append(replace(utterance, tiers=[artmi.Tier("phones", spans)]))
    (row,) = artmi.classify(shuffled, test_share=0.4, **QUICK | {"classifier": classifier}).rows
    assert row["accuracy"] < row["chance"] + 4


@pytest.mark.parametrize("rep", ["time", "window:window_ms=80"])
def test_nothing_learns_from_the_test_part(speech, rep):
    seen = []

    class Spy(artmi.FrameClassifier):
        name = "spy"

        def build(self, seed):
            return RidgeClassifier()

        def fit(self, segments, context):
            seen.append(segments.features)
            return super().fit(segments, context)

    def run(corpus):
        options = QUICK | {"classifier": Spy(), "rep": rep, "axes": "xz"}
        options["ignore_design"] = "sensors"
        return artmi.classify(corpus, test_list=[u.name for u in speech[:5]], **options).rows[0]

    def mirrored(track):
        return replace(track, samples=2 * track.samples.mean(axis=0) - track.samples)

    ruined = [replace(u, ema=mirrored(u.ema)) for u in speech[:5]]
    before, after = run(speech), run(ruined + speech[5:])
    np.testing.assert_array_equal(*seen)
    assert before["penalty"] == after["penalty"]
    assert before["accuracy"] > after["accuracy"] + 15


def test_a_scikit_learn_classifier_in_a_few_lines(speech):
    engine = artmi.Engine()

    @engine.register
    class Logistic(artmi.FrameClassifier):
        name = "logistic"

        def build(self, seed):
            return LogisticRegression(tol=0.01)

    options = QUICK | {"classifier": "logistic:context=2", "factor": "place", "engine": engine}
    assert artmi.classify(speech, **options).rows[0]["accuracy"] > 80


def test_split_by_session_and_by_list(speech, tmp_path):
    days = [replace(u, session=f"day{index // 12}") for index, u in enumerate(speech)]
    by_session = artmi.classify(days, split="session", **QUICK)
    last_day = [utterance.name for utterance in speech[24:]]
    assert by_session.provenance["splits"]["synthetic_a"]["test"] == last_day
    listing = write(
        tmp_path / "test.txt", "\r\n".join(f"{name}.WAV" for name in last_day) + "\r\n\r\n"
    )
    assert artmi.classify(speech, test_list=listing, **QUICK).rows == by_session.rows


def test_split_by_speaker(lab):
    result = artmi.classify(lab, split="speaker", **QUICK)
    phones = dict.fromkeys(("synthetic_a", "synthetic_b"), 0)
    for utterance in artmi.load_corpus(lab):
        phones[utterance.speaker] += len(utterance.tiers[0])
    assert {row["speaker"]: tokens(row) for row in result.rows} == phones


def test_one_long_recording_is_split_into_blocks(speech):
    starts = np.cumsum([0, *(u.ema.duration for u in speech)])
    spans = [
        (start + a, min(start + b, end), label)
        for u, start, end in zip(speech, starts, starts[1:], strict=False)
        for a, b, label in u.tiers[0]
    ]
    ema = replace(speech[0].ema, samples=np.concatenate([u.ema.samples for u in speech]))
    long = artmi.Utterance("long", ema=ema, tiers=[artmi.Tier("phones", spans)])
    assert artmi.classify([long], **QUICK | {"factor": "place"}).rows[0]["accuracy"] > 85


def test_a_class_missing_from_training_is_named_and_counted():
    corpus = noise_utterances(14)
    corpus[0] = replace(corpus[0], tiers=[artmi.Tier("phones", [(0, 1, "a"), (1, 2, "z")])])
    result = artmi.classify(corpus, test_list=["u0"], **QUICK | {"factor": "phone"})
    assert "class 'z' is missing from training" in result.notices[0]
    assert (tokens(result.rows[0]), result.rows[0]["ci_low"]) == (2, None)
    assert result.rows[0]["correct"] < 2


@pytest.mark.parametrize(
    ("count", "options", "message"),
    [
        (4, {}, "too little data to split"),
        (12, {"split": "session"}, "one session"),
        (12, {"split": "speaker"}, "two speakers"),
        (12, {"test_list": ["nope"]}, "no utterance is named 'nope'"),
        (10, {"test_list": [f"u{n}" for n in range(10)]}, "nothing to train on"),
        (12, {"split": "sesion"}, "did you mean 'session'"),
        (12, {"split": "session", "test_share": 0.2}, "only one of"),
    ],
)
def test_what_cannot_be_split(count, options, message):
    with pytest.raises(artmi.ArtmiError, match=message):
        artmi.classify(noise_utterances(count), **QUICK | {"factor": "phone"} | options)


def test_factors_follow_from_one_model_of_the_phones(speech):
    options = {"stream": "ema", "classifier": "network:effort=0.3", "engine": ENGINE}
    result = artmi.classify(speech, factor=["phone", "manner", "next.place"], **options)
    assert sorted(result.models["synthetic_a"]) == [
        "synthetic_a next.place ema time",
        "synthetic_a phone ema time",
    ]
    assert artmi.classify(speech, factor="manner", **options).rows == result.rows[1:2]


def test_the_test_part_is_saved_as_textgrids(speech, tmp_path):
    result = artmi.classify(speech, out=tmp_path, report=False, **QUICK)
    grids = sorted(tmp_path.glob("segments/synthetic_a/*.TextGrid"))
    assert [path.stem for path in grids] == result.provenance["splits"]["synthetic_a"]["test"]
    found = [textgrid.openTextgrid(path, False).getTier("manner ema").entries for path in grids]
    (row,) = result.rows
    assert sum(map(len, found)) == row["correct"] + row["substitutions"] + row["insertions"]


def test_jobs_do_not_change_the_result(speech):
    one, two = (artmi.classify(speech[:12], stream="TT", jobs=jobs).rows for jobs in (1, 2))
    assert len(one) == 4 and one == two


@needs_recordings
def test_real_corpus():
    least = {"phone": 68.5, "manner": 81.5, "place": 79.5}
    rows = artmi.classify(MOCHA, factor=list(least), test_share=0.2).rows
    accuracy = {row["factor"]: row["accuracy"] for row in rows}
    assert all(accuracy[factor] >= least[factor] for factor in least), accuracy

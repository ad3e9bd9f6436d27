import hashlib
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.cluster import BisectingKMeans

import artmi_engine as artmi
from support import (
    ENGINE,
    MOCHA,
    SHARED,
    import_parselmouth,
    method,
    needs_recordings,
    noise_utterances,
    track,
)

QUANTIZERS = [entry.method.name for entry in ENGINE.methods(artmi.Quantizer)]
PHONES = ["p", "t", "m", "n", "iy", "aa", "s", "f"]


def planted(count=12, seed=0):
    """Phones of 200 ms at well-separated places of the tongue tip and lip, in unit noise."""
    rng = np.random.default_rng(seed)
    means, utterances = rng.normal(0, 15, (len(PHONES), 4)), []
    for number in range(count):
        codes = rng.permutation(16) % len(PHONES)
        ema = track(["tt_x", "tt_y", "ll_x", "ll_y"], samples=640, seed=number)
        ema.samples[:] += means[codes].repeat(40, axis=0)
        spans = [(i / 5, (i + 1) / 5, PHONES[code]) for i, code in enumerate(codes)]
        utterances.append(
            artmi.Utterance(f"u{number}", ema=ema, tiers=[artmi.Tier("phones", spans)])
        )
    return utterances


def cluster(corpus, **options):
    return artmi.cluster(corpus, engine=ENGINE, **{"samples": 3, **options})


def evaluate(name, counts, **more):
    clusters, phones = np.repeat(np.argwhere(counts >= 0), counts.ravel(), axis=0).T
    names = "abcdefgh"[: counts.shape[1]]
    prediction = artmi.Prediction(names, phones, clusters, np.zeros(len(phones), int), **more)
    return method(artmi.Evaluator, name).evaluate(prediction)


@needs_recordings
def test_the_counts_of_duran_et_al_give_their_purity():
    lines = re.findall(
        r"^    [kprluyia]((?: +\d+){8})$", (SHARED / "METHODS.md").read_text("utf-8"), re.M
    )
    counts = np.array([line.split() for line in lines], int)
    assert counts.sum() == 26_400
    assert evaluate("purity", counts).figures["purity"] == pytest.approx(0.502, abs=5e-4)
    assert [row["count"] for row in evaluate("cluster_counts", counts).table] == list(
        counts[counts > 0]
    )


@given(st.lists(st.lists(st.integers(1, 30), min_size=3, max_size=3), min_size=1, max_size=5))
def test_scores_match_scikit_learn(rows):
    counts = np.array(rows)
    clusters, phones = np.repeat(np.argwhere(counts), counts.ravel(), axis=0).T
    named = counts.argmax(axis=1)[clusters]
    assert evaluate("purity", counts).figures["purity"] == metrics.accuracy_score(phones, named)
    assert evaluate("agreement", counts).figures == pytest.approx(
        {
            "ami": metrics.adjusted_mutual_info_score(phones, clusters),
            "ari": metrics.adjusted_rand_score(phones, clusters),
        },
        abs=1e-9,
    )
    precision, recall, *_ = metrics.precision_recall_fscore_support(
        phones, named, average=None, zero_division=0
    )
    for phone, row in enumerate(evaluate("phone_scores", counts).table):
        assert (row["precision"] or 0, row["recall"]) == (precision[phone], recall[phone])
        assert row["won_no_cluster"] == (phone not in named)
    (group,) = evaluate("group_scores", counts, kinds={"a": "vowels", "c": "vowels"}).table
    pooled = metrics.precision_recall_fscore_support(
        phones, named, labels=[0, 2], average="micro", zero_division=0
    )
    assert (group["precision"] or 0, group["recall"]) == pooled[:2]


def test_bisecting_splits_the_largest_cluster_not_the_widest():
    rng = np.random.default_rng(0)
    sizes = [600, 600, 100, 100]
    X = (np.repeat([0, 3, 200, 260], sizes) + rng.normal(0, 0.2, 1400))[:, None].astype("f4")
    codes = artmi.quantize(method(artmi.Quantizer, "bisecting:clusters=3"), X, 0)
    assert metrics.adjusted_rand_score(np.repeat([0, 1, 2, 2], sizes), codes) == 1
    theirs = BisectingKMeans(3, bisecting_strategy="largest_cluster", random_state=0).fit_predict(X)
    assert metrics.adjusted_rand_score(theirs, codes) == 1


@pytest.mark.parametrize("seed", range(4))
def test_planted_phones_are_recovered(seed):
    result = cluster(planted(seed=seed))
    (row,) = result.rows
    assert row["purity"] > 0.95 and row["ami"] > 0.9 and row["ari"] > 0.9
    assert (row["clusters"], row["frames_per_phone"], row["phones_without_cluster"]) == (8, 330, 0)
    assert sum(cell["count"] for cell in result.tables["cluster_counts"]) == 3 * 8 * 330
    groups = {group["group"]: group["phones"] for group in result.tables["group_scores"]}
    assert groups == dict.fromkeys(["plosives", "sonorants", "vowels", "fricatives"], 2)


@pytest.mark.parametrize("quantizer", QUANTIZERS)
def test_every_quantizer_works(quantizer):
    (row,) = cluster(planted(), quantizer=quantizer).rows
    assert row["clusters"] == 8
    assert row["purity"] > row["chance"] + 0.3


def test_unrelated_labels_give_the_reported_chance():
    corpus = list(artmi.synthetic_corpus(speakers=1, utterances=60, audio=False))
    swapped = [replace(u, tiers=corpus[i - 1].tiers) for i, u in enumerate(corpus)]
    (row,) = cluster(swapped, samples=10).rows
    assert row["purity"] == pytest.approx(row["chance"], abs=0.01)
    assert row["chance"] > 1.5 / row["phones"]


def test_loud_noise_swamps_a_joined_stream_only_at_raw_weight():
    rng = np.random.default_rng(0)
    loud = [replace(u, audio=artmi.Signal(1e5 * rng.normal(size=25_600), 8000)) for u in planted()]
    equal, raw = (
        cluster(loud, stream="ema+audio", equal_weight=on).rows[0]["purity"] for on in (True, False)
    )
    assert raw < 0.25 and equal > 0.6


def test_rare_phones_and_unlabelled_stretches():
    corpus = planted()
    corpus[0] = replace(corpus[0], tiers=[artmi.Tier("phones", [(1, 1.2, "zh"), (2, 3, "")])])
    corpus[1] = replace(corpus[1], tiers=[])
    usual = cluster(corpus)
    assert (usual.rows[0]["phones"], usual.rows[0]["frames_per_phone"]) == (8, 330)
    assert "zh (50)" in " ".join(usual.notices)
    (named,) = cluster(corpus, phones=["p", "zh"]).rows
    assert (named["clusters"], named["frames_per_phone"]) == (2, 50)
    with pytest.raises(artmi.TooLittleData, match="'zh' has 50"):
        cluster(corpus, phones=["p", "t", "zh"], frames_per_phone=100)
    with pytest.raises(artmi.UsageError, match="did you mean 'iy'"):
        cluster(corpus, phones=["p", "iyy"])


def test_three_data_types_and_one_flag_for_time_and_mfcc(cli, lab):
    call = ("cluster", lab, "--speaker", "synthetic_a", "--samples", 2, "--with-time-mfcc")
    rows = cli(*call, "--json").json["results"]
    assert [row["stream"] for row in rows] == ["ema", "audio", "ema+audio"] * 2
    names = ["position", "envelope", "position+envelope", "time", "cepstra", "time+cepstra"]
    assert [row["representation"] for row in rows] == names
    assert all(row["purity"] > row["chance"] + 0.1 for row in rows)
    assert cli(*call, "--json", "--jobs", 1).json["results"] == rows
    assert "plosives" in cli(*call, "--by-phone", "--phones", "p,t,aa").out


def test_found_segments_are_the_planted_ones():
    corpus = planted()
    corpus[0].ema.samples[100:110] = np.nan
    result = cluster([replace(u, tiers=[]) for u in corpus], clusters=8)
    assert result.rows[0]["purity"] is None
    times = np.arange(0.05, 3.15, 0.1)
    said, found = [], []
    for utterance, segmentation in zip(corpus[1:], result.segments[1:], strict=True):
        for labels, (tier,) in ((said, utterance.tiers), (found, segmentation.tiers)):
            labels += [tier.labels[index] for index in tier.locate(times)]
    assert metrics.adjusted_rand_score(said, found) > 0.95
    assert result.segments[0].tiers[0].locate(np.array([0.52]))[0] < 0


def test_textgrids_open_in_praat_and_leave_the_corpus_alone(cli, lab, tmp_path, monkeypatch):
    parselmouth = import_parselmouth()
    shutil.copytree(lab / "synthetic_a", tmp_path / "ann", ignore=shutil.ignore_patterns("*Grid"))
    monkeypatch.chdir(tmp_path)

    def digests():
        return {path: hashlib.sha256(path.read_bytes()).digest() for path in tmp_path.glob("ann/*")}

    before = digests()
    cli("cluster").fails(1, "no labels", "--clusters K")
    first = cli("cluster", "--clusters", 12, "--json").json
    grid = parselmouth.read("artmi-clusters/segments/ann/sentence0001.TextGrid")
    assert (grid.xmin, grid.xmax) == pytest.approx(
        (0, parselmouth.Sound("ann/sentence0001.wav").xmax)
    )
    (ours, *others) = artmi.read_file("artmi-clusters/segments/ann/sentence0001.TextGrid").tiers
    assert parselmouth.praat.call(grid, "Get number of intervals", 1) == len(ours) > 20
    assert (ours.name, len(others)) == ("ema position", 2)

    assert "exists" in cli("cluster", "--clusters", 12).err
    assert cli("cluster", "--clusters", 12, "--json", "--overwrite").json == first
    assert digests() == before


def test_names_cannot_lead_out_of_the_output_folder(tmp_path):
    corpus = [replace(u, name="../x", speaker="..", tiers=[]) for u in noise_utterances(2)]
    cluster(corpus, clusters=2).save(tmp_path / "out")
    written = sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.TextGrid"))
    assert written == ["out/segments/__/_._x (2).TextGrid", "out/segments/__/_._x.TextGrid"]


@needs_recordings
def test_real_corpus():
    (row,) = cluster(MOCHA).rows
    assert row["purity"] == pytest.approx(0.21, abs=0.03)
    assert row["chance"] == pytest.approx(0.05, abs=0.015)

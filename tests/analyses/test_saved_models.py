"""`--save-model` and `apply`."""

import io
import json
import zipfile
from dataclasses import dataclass, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from praatio import textgrid
from sklearn.linear_model import RidgeClassifier

import artmi_engine as artmi
from artmi_engine.models.archive import read_models
from support import ENGINE, PROJECT, write

QUICK = {"classifier": "hmm:gaussians=1", "factor": "phone", "engine": ENGINE}


@pytest.fixture(scope="module")
def speech():
    return list(artmi.synthetic_corpus(speakers=1, utterances=30))


@pytest.fixture(scope="module")
def model(speech, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "phones.artmi"
    artmi.classify(speech[:20], save_model=path, **QUICK)
    return path


def unlabelled(corpus, **changes):
    return [replace(utterance, tiers=[], **changes) for utterance in corpus]


def on_another_head(utterance):
    """Turned, larger, shifted, mirrored, and with two axes of other names."""
    turn = 1.15 * np.array([[np.cos(0.4), np.sin(0.4)], [-np.sin(0.4), np.cos(0.4)]]) * [-1, 1]
    names = {"TT": "t1", "TB": "t2", "TD": "t3", "JAW": "li", "UL": "ul", "LL": "ll"}
    parts = [
        artmi.sensor_track(utterance.ema, name, "xz").samples @ turn + [30 + place, -20]
        for place, name in enumerate(names)
    ]
    channels = [f"{name}_{axis}" for name in names.values() for axis in "xy"]
    track = replace(utterance.ema, samples=np.hstack(parts), channels=channels)
    return replace(utterance, speaker="new", ema=track, audio=None, tiers=[])


def right_at_middles(result, corpus):
    found = {own.utterance: own.tiers[0] for own in result.segments}
    return np.mean(
        [
            found[u.name].labels[found[u.name].locate(np.array([(start + end) / 2]))[0]] == label
            for u in corpus
            for start, end, label in list(u.tiers[0])[1:-1]
        ]
    )


def tiers(result):
    return {own.utterance: [list(tier) for tier in own.tiers] for own in result.segments}


@pytest.mark.parametrize(
    "options",
    [
        {"classifier": "network:effort=0.2", "stream": "ema"},
        {"stream": "ema", "rep": "window:window_ms=80", "preprocess": "lowpass:hz=15"},
        {"stream": "TT_height+LA", "preprocess": "aperture", "hop_ms": 8},
        {"stream": "audio"},
    ],
)
def test_a_saved_model_labels_as_it_did_in_training(speech, tmp_path, options):
    trained = artmi.classify(speech[:16], save_model=tmp_path / "m", **QUICK | options)
    tested = [u for u in speech if u.name in tiers(trained)]
    applied = artmi.apply(tmp_path / "m", unlabelled(tested), engine=ENGINE)
    assert {name: own[:1] for name, own in tiers(applied).items()} == tiers(trained)


@pytest.mark.parametrize("quantizer", ["bisecting", "kmeans", "bins", "gmm", "gmm:covariance=full"])
def test_saved_clusters_are_those_of_the_segments(speech, tmp_path, quantizer):
    corpus, options = unlabelled(speech[:4]), {"stream": "ema+audio", "engine": ENGINE}
    found = artmi.cluster(
        corpus, clusters=9, quantizer=quantizer, save_model=tmp_path / "m", **options
    )
    applied = artmi.apply(tmp_path / "m", corpus, engine=ENGINE)
    assert {name: own[:1] for name, own in tiers(applied).items()} == tiers(found)
    assert {row["factor"] for row in applied.rows} == {"cluster"}


def test_another_head_is_matched_without_its_labels(speech, model):
    own = artmi.apply(model, unlabelled(speech[20:]), stream="ema")
    other = artmi.apply(model, list(map(on_another_head, speech[20:])))
    assert right_at_middles(other, speech[20:]) > right_at_middles(own, speech[20:]) - 0.1 > 0.6
    assert {row["stream"] for row in other.rows} == {"ema"}


def test_one_short_recording_of_the_same_head_is_left_as_it_is(speech, model):
    for utterance in unlabelled(speech[20:24], speaker="renamed"):
        matched, raw = (artmi.apply(model, [utterance], match_heads=m).rows for m in (True, False))
        assert matched == raw


def test_confidence_is_higher_where_the_label_is_right(speech, tmp_path):
    artmi.classify(speech[:20], stream="TT", factor="manner", save_model=tmp_path / "m")
    rows = artmi.apply(tmp_path / "m", unlabelled(speech[20:])).rows
    assert {row["factor"] for row in rows} == {"phone", "manner"}
    said, sure = {u.name: u.tiers[0] for u in speech}, {True: [], False: []}
    for row in (row for row in rows if row["factor"] == "phone" and row["label"] != "silence"):
        tier = said[row["utterance"]]
        (place,) = tier.locate(np.array([(row["start"] + row["end"]) / 2]))
        sure[tier.labels[place] == row["label"]].append(row["confidence"])
    every = [*sure[True], *sure[False]]
    assert np.mean(sure[True]) > np.mean(sure[False]) + 0.03
    assert np.mean(every) == pytest.approx(len(sure[True]) / len(every), abs=0.1)


def test_from_the_command_line_with_several_speakers(cli, lab, tmp_path):
    path, quick = tmp_path / "m", ["--classifier", "hmm:gaussians=1", "--stream", "ema"]
    training = ["classify", lab, *quick, "--factor", "place", "--save-model", path]
    assert cli(*training, "--out", tmp_path / "trained", "--no-report").status == 0
    cli(*training).fails(2, "exists", "--overwrite")
    first = path.read_bytes()
    assert cli(*training, "--overwrite").status == 0 and path.read_bytes() == first
    assert cli("run", tmp_path / "trained").status == 0
    found = cli("apply", path, lab, "--out", tmp_path / "out", "--json").json
    assert all(record["model_of"] == n for n, record in found["provenance"]["speakers"].items())
    grid = textgrid.openTextgrid(tmp_path / "out/segments/synthetic_b/sentence0002.TextGrid", False)
    assert grid.tierNames == ("place", "place confidence")
    assert [tuple(entry) for entry in grid.getTier("place").entries] == [
        (row["start"], row["end"], row["label"])
        for row in found["results"]
        if (row["speaker"], row["utterance"]) == ("synthetic_b", "sentence0002")
    ]
    assert (
        cli("run", tmp_path / "out", "--json", "--out", tmp_path / "again").json["results"]
        == found["results"]
    )
    cli("apply", path, lab, "--trained-on", "nobody").fails(2, "synthetic_a")


def test_a_split_by_speaker_keeps_a_model_of_all(lab, tmp_path):
    artmi.classify(lab, split="speaker", stream="ema", save_model=tmp_path / "m", **QUICK)
    result, corpus = artmi.apply(tmp_path / "m", lab), list(artmi.load_corpus(lab))
    for speaker in ("synthetic_a", "synthetic_b"):
        own = replace(result, segments=[s for s in result.segments if s.speaker == speaker])
        assert right_at_middles(own, [u for u in corpus if u.speaker == speaker]) > 0.7


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda u: replace(u, ema=u.ema.pick(range(6)), audio=None), {}, "they lack"),
        (lambda u: replace(u, audio=None), {"stream": "audio"}, "they lack audio"),
        (lambda u: replace(u, ema=None, audio=replace(u.audio, rate=8000)), {}, "8000 Hz, not"),
        (on_another_head, {"raw_heads": True}, "the axes xy, not xyz"),
        (lambda u: u, {"stream": "velum"}, "unknown stream"),
    ],
)
def test_recordings_that_do_not_fit(speech, model, change, options, message):
    with pytest.raises(artmi.ArtmiError, match=message):
        artmi.apply(model, list(map(change, unlabelled(speech[:2]))), **options)


def rewritten(model, path, change):
    with zipfile.ZipFile(model) as old, zipfile.ZipFile(path, "w") as new:
        members = {name: old.read(name) for name in old.namelist()}
        document = json.loads(members["model.json"])
        change(document, members)
        for name, content in (members | {"model.json": json.dumps(document)}).items():
            new.writestr(name, content)
    return path


def pickled(_, members):
    np.save(stream := io.BytesIO(), np.array([{}], object))
    members["0.npy"] = stream.getvalue()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d, _: d.update(format=2), "newer artmi"),
        (lambda d, _: d["models"][0]["scorers"].clear(), "damaged"),
        (lambda d, _: d["models"][0]["scorers"][0]["method"].update(name="os"), "install"),
        (lambda d, _: d["models"][0]["scorers"][0]["method"].update(fitted={}), "train it again"),
        (lambda _, members: members.pop("1.npy"), "damaged"),
        (pickled, "damaged"),
    ],
)
def test_a_changed_file_gets_one_line(cli, lab, model, tmp_path, change, message):
    path = rewritten(model, tmp_path / "changed", change)
    cli("apply", path, lab, "--out", tmp_path / "out").fails(1, "changed", message)
    assert not (tmp_path / "out").exists()


@given(st.floats(0, 1, exclude_max=True), st.integers(1, 255), st.booleans())
def test_damage_is_noticed_or_harmless(model, tmp_path, place, flip, cut):
    data = bytearray(model.read_bytes())
    data[at := int(place * len(data))] ^= flip
    try:
        models = read_models(
            artmi.File.open(write(tmp_path / "m", bytes(data[:at] if cut else data)))
        )
    except artmi.DataError:
        return
    assert repr(models) == repr(read_models(artmi.File.open(model)))


@dataclass
class Means:
    means: artmi.Floats
    stay: artmi.Floats
    extra: object = None

    def scores(self, features, stretches):
        return -np.square(features[:, None] - self.means).sum(axis=2, keepdims=True)


class Nearest(artmi.Classifier):
    name = "nearest"
    fitted_type = Means

    with_code: bool = False

    def fit(self, segments, context):
        means = [segments.features[segments.labels == k].mean(0) for k in range(segments.classes)]
        return Means(np.array(means), segments.stay(1), print if self.with_code else None)


def test_a_plugin_saves_its_model_by_declaring_its_type(speech, tmp_path):
    engine, options = artmi.Engine(), {"stream": "ema", "rep": "position", "factor": "phone"}
    engine.register(Nearest)
    artmi.classify(speech[:20], classifier=Nearest(), save_model=tmp_path / "m", **options)
    assert (
        right_at_middles(artmi.apply(tmp_path / "m", speech[20:], engine=engine), speech[20:]) > 0.5
    )
    with pytest.raises(artmi.DataError, match="the classifier 'nearest'; install"):
        artmi.apply(tmp_path / "m", speech)
    for classifier, cause in (
        (Nearest(with_code=True), "not builtin"),
        (RidgeClassifier(), "cannot be saved"),
    ):
        with pytest.raises(artmi.ArtmiError, match=cause):
            artmi.classify(speech[:12], classifier=classifier, save_model=tmp_path / "n", **options)
    assert not (tmp_path / "n").exists()


@pytest.mark.parametrize("path", sorted(PROJECT.glob("tests/stored/*.artmi")), ids=lambda p: p.stem)
def test_models_of_format_1_label_as_they_did(path):
    expected = json.loads(path.with_name("model-labels.json").read_text())[path.stem]
    corpus = unlabelled(artmi.synthetic_corpus(speakers=2, utterances=1, audio=False))
    assert " ".join(row["label"] for row in artmi.apply(path, corpus).rows) == expected


@pytest.mark.parametrize("scale", [0.1, 1.2, 10])
def test_tracks_on_another_scale_are_named_unless_heads_are_matched(speech, model, scale):
    corpus = [
        replace(u, ema=replace(u.ema, samples=scale * u.ema.samples), audio=None)
        for u in unlabelled(speech[:3])
    ]
    for raw_heads in (True, False):
        notices = artmi.apply(model, corpus, raw_heads=raw_heads, engine=ENGINE, jobs=1).notices
        assert ("times as far as the model's" in " ".join(notices)) == (raw_heads and scale != 1.2)

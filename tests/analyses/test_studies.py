import itertools
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import artmi_engine as artmi
from artmi_engine.analysis.runner import Run
from artmi_engine.results.home import with_home, without_home
from artmi_engine.studies.study import keys_of
from artmi_plugins.representations.wavelet import Wavelet
from support import ENGINE, MOCHA, PROJECT, needs_recordings, write

STUDY = """title = "Tip and lip"
corpus = "lab"
speaker = "synthetic_a"
quantizer = "bins:clusters=20"

[analyses.sensors]
run = "pipeline"
stream = ["TT", "LL"]
rep = [{ name = "wavelet", window_ms = 40 }, "time"]

[analyses.sweep-lag]
stream = "TT"
ms = [0, 30]
seed = 5
"""
SPEECH = artmi.synthetic_corpus(speakers=1, utterances=14)


@pytest.fixture
def study(lab, tmp_path):
    shutil.copytree(lab, tmp_path / "lab")
    return write(tmp_path / "study.toml", STUDY)


def test_a_study_gives_what_its_commands_give(cli, study, lab):
    printed = cli("run", study, "--json").json
    shared = [lab, "--speaker", "synthetic_a", "--quantizer", "bins:clusters=20", "--json"]
    reps = ["--rep", "wavelet:window_ms=40", "--rep", "time"]
    sensors = cli("pipeline", *shared, "--stream", "TT", "--stream", "LL", *reps).json["results"]
    lags = cli("sweep", "lag", *shared, "--stream", "TT", "--ms", "0,30").json["results"]
    assert printed["results"] == [
        *({"part": "sensors", **row} for row in sensors),
        *({"part": "sweep-lag", **row} for row in lags),
    ]
    assert printed["parts"]["sweep-lag"]["provenance"]["options"]["seed"] == 5


@pytest.mark.parametrize(
    "call",
    [
        "pipeline --stream TT+LL --given UL --estimator heldout:effort=0.1 --seed 3 --hop-ms 20",
        "pipeline --reader ssff --one-speaker --quantizer kmeans:clusters=9 --with-pauses",
        "sweep window --stream TT --ms 20,60 --quantizer bins --preprocess lowpass:hz=9",
        "classify --classifier hmm --factor place --stream TT --test-share 0.3 --seed 1",
        "cluster --raw-weight --samples 2 --phones k,p,aa --clusters 5",
        "check --tier phones --seed 2",
    ],
    ids=lambda call: call.split()[0],
)
def test_a_saved_result_gives_the_same_numbers_again(cli, lab, tmp_path, monkeypatch, call):
    monkeypatch.chdir(lab)
    first = cli(*call.split(), "--json", "--out", tmp_path / "out", "--no-report").json
    monkeypatch.chdir(tmp_path)
    for saved in ("out", "out/rerun.toml"):
        again = cli("run", saved, "--json").json
        for key in first.keys() - {"provenance"}:
            assert again[key] == first[key]


def test_a_result_opens_whole_and_names_changed_files(study, tmp_path):
    result = artmi.run_study(study, engine=ENGINE)
    result.save(tmp_path / "out", report=False)
    assert (opened := artmi.load_result(tmp_path / "out")) == result.shareable()
    assert artmi.run_study(opened, engine=ENGINE) == result
    grid = tmp_path / "lab" / "synthetic_a" / "sentence0002.TextGrid"
    grid.write_text(grid.read_text().replace('"sil"', '"sp"'))
    assert artmi.run_study(opened, engine=ENGINE).notices[-1] == (
        "1 file changed since the saved result: synthetic_a/sentence0002.TextGrid"
    )


QUICK = ["--speaker", "synthetic_a", "--stream", "TT", "--quantizer", "bins:clusters=8"]
SIZES = "phone,size\n" + "".join(
    f"{phone},n{len(phone)}\n" for phone in sorted({x for u in SPEECH for x in u.tiers[0].labels})
)


def changes(outcome):
    assert outcome.status == 0, outcome.err
    return [line for line in outcome.err.splitlines() if "the saved" in line]


@pytest.mark.parametrize(
    ("name", "text", "phrase"),
    [
        ("lab/artmi.toml", "offset_ms = 80", "offset_ms in artmi.toml (was unset, is 80.0)"),
        ("artmi.toml", 'axes = "z"', 'axes in artmi.toml (was unset, is "z")'),
        ("lab/synthetic_a/artmi.toml", '[labels]\naa = "k"', "labels in synthetic_a/artmi.toml"),
        (
            "own.csv",
            SIZES.replace("k,n1", "k,n2"),
            "1 phone set changed since the saved result: own",
        ),
    ],
    ids=["setting", "above", "below", "phone set"],
)
def test_a_repeat_names_what_changed(cli, study, tmp_path, name, text, phrase):
    table, out = write(tmp_path / "own.csv", SIZES), tmp_path / "out"
    cli("pipeline", tmp_path / "lab", *QUICK, "--phone-set", table, "--out", out, "--no-report")
    assert changes(cli("run", out)) == []
    write(tmp_path / name, text)
    for saved in (out, out / "rerun.toml"):
        cause, *_, effect = changes(cli("run", saved))
        assert phrase in cause and "the figures differ from the saved ones in results" in effect


def test_a_repeat_names_other_options_methods_and_figures(study, tmp_path):
    result = artmi.run_study(study, engine=ENGINE)
    time = next(m for m in result.parts["sensors"].provenance["methods"] if m["name"] == "time")
    time["options"]["span_ms"] = 1.0
    result.parts["sweep-lag"].provenance["options"]["seed"] = 4
    result.parts["sweep-lag"].rows[0]["bits"] += 0.001
    *_, options, figures = artmi.run_study(result, engine=ENGINE).notices
    assert "sensors.time:span_ms (was 1.0, is " in options and "seed (was 4, is 5)" in options
    assert figures == "the figures differ from the saved ones in sweep-lag.results"


@pytest.mark.parametrize("linked", [False, True])
def test_no_result_names_the_home_folder(cli, lab, tmp_path, monkeypatch, linked):
    home = tmp_path / "ann.smith"
    corpus = shutil.copytree(lab, home / "work" / "lab")
    (tmp_path / "link").symlink_to(home)
    monkeypatch.setenv("HOME", str(tmp_path / "link" if linked else home))
    write(home / "artmi.toml", "offset_ms = 4")
    write(home / "work" / "own.csv", SIZES)
    write(corpus / "synthetic_a" / "sentence0003.ssff", "")
    monkeypatch.chdir(home / "work")
    study = STUDY.replace('"lab"', f'"{corpus}"\nskip_bad = true') + "[analyses.check]\n"
    study = write(home / "s.toml", study.replace("quantizer =", 'factor = "size"\nquantizer ='))
    first = cli("run", study, "--phone-set", "own.csv", "--out", tmp_path / "out")
    monkeypatch.chdir(tmp_path)
    again = cli("run", "out", "--json")
    assert changes(again) == [] and again.json["results"] == artmi.load_result("out").rows
    assert "~/work/lab/synthetic_a/sentence0003.ssff" in first.err
    files = [path.read_text("latin-1") for path in (tmp_path / "out").rglob("*") if path.is_file()]
    notebook = artmi.run_study("out/rerun.toml", engine=ENGINE)._repr_html_()
    for text in [*files, first.out, first.err, again.out, notebook]:
        assert "ann.smith" not in text


def test_only_the_home_folder_becomes_a_tilde(monkeypatch):
    monkeypatch.setenv("HOME", "/home/ann")
    ours = ["/home/ann", "in /home/ann/x: no", "m:file=/home/ann/x", "../../home/ann/x"]
    assert without_home(ours) == ["~", "in ~/x: no", "m:file=~/x", "~/x"]
    others = ["/home/anna/x", "/home/ann.old/x", "/home/ann-b", "/mnt/home/ann/x", "~", "a~/"]
    assert without_home(others) == with_home(others) == others
    assert with_home({"rep": ["m:file=~/x"]}) == {"rep": ["m:file=/home/ann/x"]}
    monkeypatch.setenv("HOME", "/")
    assert without_home(ours) == ours


def test_a_corpus_that_has_moved_is_asked_for(cli, study, tmp_path):
    cli("pipeline", tmp_path / "lab", *QUICK, "--out", tmp_path / "out", "--no-report")
    moved = (tmp_path / "lab").rename(tmp_path / "moved")
    cli("run", tmp_path / "out").fails(1, "lab is no folder", "name the corpus")
    assert changes(cli("run", tmp_path / "out", moved)) == []


def test_method_objects_are_recorded_and_part_of_a_corpus_is_not(lab):
    some = artmi.load_corpus(lab)[:12]
    result = artmi.pipeline(some, stream="TT", rep=Wavelet(bands=8), quantizer="bins")
    assert result.study["analyses"]["pipeline"]["rep"] == {"name": "wavelet", "bands": 8}
    with pytest.raises(artmi.UsageError, match="name the corpus"):
        artmi.run_study(result)
    assert artmi.run_study(result, some).rows == result.rows


@pytest.mark.parametrize(
    ("old", "new", "phrases"),
    [
        ("stream = [", "strem = [", ["analyses.sensors.strem", "'stream'"]),
        ("speaker =", "speeker =", ["'speeker'", "'speaker'"]),
        ("seed = 5", 'seed = "5"', ["analyses.sweep-lag.seed", "whole number"]),
        ("seed = 5", "seed = -5", ["analyses.sweep-lag.seed", "out of range"]),
        ("seed = 5", "hop_ms = 0", ["analyses.sweep-lag.hop_ms", "out of range"]),
        ("[0, 30]", "[0, 35]", ["analyses.sweep-lag.ms", "no multiple"]),
        ("window_ms", "windw_ms", ["analyses.sensors.rep", "'window_ms'"]),
        ("bins:", "bons:", ["toml: quantizer:", "'bins'"]),
        ('"pipeline"', '"pipe"', ["analyses.sensors.run", "'pipeline'"]),
        ("seed = 5", 'corpus = "x"', ["analyses.sweep-lag.corpus", "move it to the top"]),
        ("title =", "samples = 3\ntitle =", ["samples", "none of these analyses"]),
        ("title =", "format = 2\ntitle =", ["newer artmi"]),
        ("analyses.sensors", 'analyses."../x"', ["../x", "short, distinct word"]),
        ("analyses.sensors", "pipeline", ["[analyses.NAME]"]),
        ('"lab"', '"~no-such-user/x"', ["corpus", "~no-such-user"]),
        ("seed = 5", 'phone_set = "~no-such-user/x.csv"', ["phone_set", "~no-such-user"]),
        ("seed = 5", 'phone_set = "a\\u0000.csv"', ["phone_set", "give a path"]),
        pytest.param("seed = 5", "seed = " + "5" * 5000, ["not TOML"], id="endless number"),
        ("[0, 30]", "[0, 30", ["not TOML", "line"]),
    ],
)
def test_mistakes_are_named_by_key_before_any_file_is_read(cli, tmp_path, old, new, phrases):
    cli("run", write(tmp_path / "s.toml", STUDY.replace(old, new))).fails(2, "s.toml", *phrases)


VALUES = st.recursive(
    st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("name"), inner),
    max_leaves=3,
)


@pytest.mark.parametrize("kind", ENGINE.classes(artmi.Analysis))
@given(data=st.data())
def test_any_value_of_any_key_is_taken_or_refused(kind, data):
    analysis = data.draw(st.sampled_from(list(kind.variants())))
    table = data.draw(st.dictionaries(st.sampled_from(keys_of(kind)), VALUES, max_size=2))
    with pytest.raises(artmi.ArtmiError, match=r"analyses\.a|no utterances"):
        artmi.run_study({"analyses": {"a": {"run": analysis, **table}}}, [], engine=ENGINE)


@pytest.mark.parametrize("document", ["[]", "{", '{"format": 1}', '{"format": 9}'])
def test_a_file_that_is_no_result(cli, tmp_path, document):
    cli("run", write(tmp_path / "r.json", document)).fails(1, "r.json", "artmi")


def places_in(held):
    inner = held.items() if isinstance(held, dict) else enumerate(held[:1])
    for key, value in list(inner):
        yield held, key
        yield from places_in(value) if isinstance(value, dict | list) else ()


def test_a_result_with_any_value_anywhere_is_repeated_or_refused(lab, tmp_path, monkeypatch):
    call = {"speaker": "synthetic_a", "stream": "TT", "quantizer": "bins", "engine": ENGINE}
    result = artmi.pipeline(lab, **call)
    document = json.loads(replace(result, sketches={}).to_json())
    monkeypatch.setattr(Run, "results", lambda run, **_: (dict.fromkeys(run.jobs, result), {}))
    corpus = artmi.load_corpus(lab, engine=ENGINE)
    odd, refused = itertools.cycle([3, None, "x", [3], {"a": []}]), 0
    for held, key in places_in(document):
        right = held[key]
        for held[key] in itertools.islice(odd, 2):
            try:
                artmi.run_study(
                    write(tmp_path / "r.json", json.dumps(document)), corpus, engine=ENGINE
                )
            except artmi.ArtmiError as error:
                refused += 1
                assert "r.json" in str(error) and "\n" not in str(error)
        held[key] = right
        del result.notices[:]
    assert refused > 20


def test_a_damaged_result_is_refused_before_the_work(cli, tmp_path):
    document = json.loads((PROJECT / "tests" / "stored" / "format-1.json").read_bytes())
    document["provenance"]["inputs"] = 3
    damaged = write(tmp_path / "results.json", json.dumps(document))
    cli("run", tmp_path, "no such corpus").fails(1, str(damaged), "provenance.inputs")


def test_silva_has_the_papers_rows_and_settings():
    parts = artmi.run_study("silva", SPEECH, engine=ENGINE).parts
    assert sorted(row["dimensions"] for row in parts["information"].rows) == [6] * 6 + [8] * 6 + [
        13
    ]
    assert parts["information"].provenance["methods"][-1]["options"]["clusters"] == 500
    assert {row["window_ms"] for row in parts["windows"].rows} == {20, 40, 80, 160}
    assert {row["classifier"] for row in parts["recognition"].rows} == {"hmm"}


def test_what_a_corpus_lacks_is_left_out_and_named():
    def stripped(u):
        tier = artmi.Tier("phones", [(a, b, f"<{x}>") for a, b, x in u.tiers[0]])
        return replace(u, audio=None, ema=u.ema.pick(range(6)), tiers=[tier])

    result = artmi.run_study("silva", map(stripped, SPEECH), engine=ENGINE)
    assert {row["stream"] for row in result.rows} == {"TT", "TBL"}
    assert list(result.provenance["left_out"]) == ["recognition"]
    for phrase in ("stream audio: there is no audio", "JAW: there is no sensor on the jaw"):
        assert phrase in json.dumps(result.notices)


def test_a_phone_table_goes_to_the_analyses_that_map_phones(tmp_path):
    phones = {label for u in SPEECH for label in u.tiers[0].labels} - {"sil"}
    write(tmp_path / "own.csv", "phone,size\n" + "".join(f"{p},n{len(p)}\n" for p in phones))
    study = 'phone_set = "own.csv"\nstream = "TT"\n[analyses.pipeline]\nquantizer = "bins"\n'
    study += '[analyses.classify]\nclassifier = "hmm"\n'
    result = artmi.run_study(write(tmp_path / "s.toml", study), SPEECH, engine=ENGINE)
    assert [row["factor"] for row in result.rows] == ["phone", "size"]


@pytest.mark.parametrize("columns", [range(12), range(3, 18), ()], ids=["lips", "tip", "tracks"])
def test_duran_without_some_sensors_clusters_the_audio(columns):
    corpus = [replace(u, ema=u.ema.pick(columns) if columns else None) for u in SPEECH]
    result = artmi.run_study("duran", corpus, engine=ENGINE)
    assert [row["stream"] for row in result.rows] == ["audio"]
    assert sum("left out the stream" in notice for notice in result.notices) == 2


@pytest.mark.parametrize("order", ["xyz", "yxz", "zyx"])
@pytest.mark.parametrize("sign", [1, -1])
def test_height_is_found_however_the_axes_lie(order, sign):
    def turned(u):
        names = [name[:-1] + order["xyz".index(name[-1])] for name in u.ema.channels]
        return replace(u, ema=replace(u.ema, samples=sign * u.ema.samples, channels=names))

    (found,) = artmi.frame_table(map(turned, SPEECH[:2]), stream="TT_height", rep="position")
    (vertical,) = artmi.frame_table(SPEECH[:2], stream="TT_z", rep="position")
    np.testing.assert_array_equal(found.features, sign * vertical.features)


@needs_recordings
def test_duran_on_mocha():
    result = artmi.run_study("duran", MOCHA, engine=ENGINE)
    (row,) = result.rows
    assert row["purity"] > 2 * row["chance"]
    channels = result.provenance["speakers"]["msak0"]["streams"][row["stream"]]["channels"]
    assert channels == ["tt_y", "tb_y", "td_y", "LA"]
    assert result.sketches["msak0"]["front"] == {"axis": "x", "sign": -1}

"""An analysis of a third party gets from the engine all that a bundled one has."""

import inspect
import pickle
import subprocess
import sys
from collections import Counter
from dataclasses import FrozenInstanceError

import numpy as np
import pytest
import typer

import artmi_engine as artmi
from artmi_engine.cli.app import command_line
from artmi_engine.data.file import File
from artmi_engine.frames import features
from artmi_engine.testing import check_method
from support import ENGINE, lay_out_package, write

PLUGIN = """
import numpy as np
import artmi_engine as artmi

class Heights(artmi.Analysis):
    '''Give each speaker's mean feature.'''
    name = "mean-height"
    times: float = artmi.option(1.0, "Multiplies it.", gt=0)
    together: bool = artmi.option(False, "Pool the speakers.")

    @property
    def pooled(self):
        return self.together

    def analyse(self, speaker):
        table = speaker.table()
        speaker.models["mean"] = table.features.mean(axis=0)
        for name in np.unique(table.speakers):
            mean = self.times * table.features[table.speakers == name, 0].mean()
            yield {"results": [{"speaker": name, "mean": mean, "none": np.nan}]}

    def combine(self, result, revisit):
        result.tables["overall"] = [{"speakers": len(result.rows)}]
        return result

@artmi.hookimpl
def register_analyses(register):
    register(Heights)
"""
TIP = {"stream": "TT", "rep": "position"}


@pytest.fixture
def installed(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(lay_out_package(tmp_path / "site", "lab_heights", PLUGIN))
    yield
    vars(artmi).pop("mean_height", None)


def test_command_function_study_and_saved_result_agree(installed, cli, lab, tmp_path):
    expected = [2 * t.features[:, 0].mean() for t in artmi.frame_table(lab, **TIP)]
    call = ["mean-height", lab, "--stream", "TT", "--rep", "position", "--times", 2]
    document = cli(*call, "--json", "--out", tmp_path / "out").json
    rows = document["results"]
    assert [row["mean"] for row in rows] == pytest.approx(expected)
    assert rows[0]["none"] is None and document["overall"] == [{"speakers": 2}]
    assert document["provenance"]["options"]["times"] == 2
    assert document["provenance"]["analysis"]["package"] == "lab_heights"
    assert "lab_heights" in (tmp_path / "out" / "report.html").read_text("utf-8")
    assert artmi.mean_height(lab, times=2, **TIP).rows == rows
    assert artmi.run_study({"analyses": {"mean-height": {"times": 2, **TIP}}}, lab).rows == rows
    assert cli("run", tmp_path / "out", "--json").json["results"] == rows
    assert "mean feature" in cli("--help").out and "Multiplies it" in cli("mean-height", "-h").out
    cli("mean-height", lab, "--times", 0).fails(2, "times", "out of range")


def test_it_sees_pooled_speakers_as_several_and_keeps_its_model(installed, lab):
    apart, pooled = (artmi.mean_height(lab, together=both, **TIP) for both in (False, True))
    assert (
        [row["speaker"] for row in pooled.rows]
        == list(apart.models)
        == artmi.load_corpus(lab).speakers
    )
    assert apart.models["synthetic_a"]["mean"][0] == pytest.approx(apart.rows[0]["mean"], abs=1e-3)
    assert len(pooled.models) == 1


def test_a_result_whose_analysis_is_gone_opens_as_plain_tables(lab, tmp_path):
    plugin = {"__name__": "gone"}
    exec(PLUGIN, plugin)
    artmi.analyse(plugin["Heights"], lab, out=tmp_path / "a", **TIP)
    artmi.load_result(tmp_path / "a").save(tmp_path / "b")
    assert "synthetic_b" in (tmp_path / "b" / "report.html").read_text("utf-8")


def test_faults_of_an_analysis_are_named(lab):
    class Restless(artmi.Analysis):
        """Never the same twice."""

        name = "restless"
        fails: bool = artmi.option(False, "Raise.")

        def analyse(self, speaker):
            return {"results": [{"x": np.random.default_rng().random() / (not self.fails)}]}

    failed = [each.check for each in check_method(Restless) if each.outcome == "failed"]
    assert failed == ["repeats itself"]
    with pytest.raises(artmi.PluginError, match=r"analysis 'restless' failed \(ZeroDivision"):
        artmi.analyse(Restless, lab, fails=True)
    with pytest.raises(artmi.PluginError, match="every analysis has the option jobs"):

        class Clashing(Restless):
            jobs: int = 1


@pytest.mark.parametrize("name", ["check", "classify", "cluster", "pipeline", "sweep"])
def test_python_takes_every_option_of_the_command(name):
    command = typer.main.get_command(command_line([name])).commands[name]
    flags = {flag for p in command.params for flag in (*p.opts, *p.secondary_opts)} - {"--json"}
    for flag in (flag for flag in flags if flag.startswith("--")):
        with pytest.raises(artmi.ArtmiError, match=r"no such folder|kind"):
            getattr(artmi, name)(
                corpus="nowhere", engine=ENGINE, **{flag[2:].replace("-", "_"): None}
            )


def test_options_that_find_files_or_turn_a_default_off(lab):
    assert artmi.pipeline(lab, reader="ssff", one_speaker=True, quantizer="bins", **TIP).study[
        "one_speaker"
    ]
    raw = artmi.cluster(lab, raw_weight=True, samples=1, stream="TT", speaker="synthetic_a")
    assert raw.provenance["options"]["equal_weight"] is False
    with pytest.raises(artmi.UsageError, match="give it to load_corpus"):
        artmi.pipeline(artmi.load_corpus(lab), reader="ssff")


def test_a_study_reads_each_file_once_and_shares_features(tmp_path, monkeypatch):
    folder = artmi.write_synthetic_corpus(tmp_path, utterances=12, design=["sentences", "words"])
    corpus, opened, extracted = artmi.load_corpus(folder), Counter(), Counter()
    open_file, extract = File.open, features.extract_blocks

    def counting_open(path, **how):
        opened[path] += 1
        return open_file(path, **how)

    def counting_extract(takes, sources, method, *more):
        extracted.update((takes[0].utterance.speaker, source, method.spec) for source in sources)
        return extract(takes, sources, method, *more)

    monkeypatch.setattr(File, "open", counting_open)
    monkeypatch.setattr(features, "extract_blocks", counting_extract)
    analyses = {
        "check": {},
        "pipeline": {"quantizer": "bins"},
        "sweep-lag": {"quantizer": "bins", "ms": [0, 20]},
        "cluster": {"samples": 1, "preprocess": "normalise"},
    }
    result = artmi.run_study({"analyses": analyses}, corpus, engine=ENGINE)
    assert list(result.parts) == list(analyses)
    assert len(opened) == 72 and set(opened.values()) == {1} == set(extracted.values())


def test_a_frame_table_cannot_be_changed_and_the_order_of_choices_does_not_matter(lab):
    class Tables(artmi.Analysis):
        name = "tables"
        backwards: bool = False

        def analyse(self, speaker):
            for view in speaker.views()[:: -1 if self.backwards else 1]:
                speaker.models[view.stream.name] = speaker.table([view])
            return {}

    one, other = (
        artmi.analyse(Tables, lab, stream=["TT", "UL"], backwards=order).models["synthetic_a"]
        for order in (False, True)
    )
    assert all(np.array_equal(one[name].features, other[name].features) for name in one)
    table = one["tt" if "tt" in one else "TT"]
    assert len(set(zip(table.token, table.utterance, table.label, strict=True))) == len(
        set(table.token)
    )
    with pytest.raises(ValueError, match="read-only"):
        table.features[0] = 0
    with pytest.raises(FrozenInstanceError):
        table.time = None


def test_fitted_preprocessors_and_classifiers_are_plain_objects(lab):
    corpus = artmi.load_corpus(lab)
    fitted = ENGINE.create(artmi.Preprocessor, "normalise").prepare(corpus)
    assert np.array_equal(
        pickle.loads(pickle.dumps(fitted))(corpus[0]).ema.samples, fitted(corpus[0]).ema.samples
    )
    result = artmi.classify(
        corpus, speaker="synthetic_a", stream="TT", factor="place", classifier="hmm"
    )
    (kept,) = result.models["synthetic_a"].values()
    assert (
        pickle.loads(pickle.dumps(kept["model"])).stay.shape[1] == 3 and "labial" in kept["classes"]
    )


def test_the_estimator_is_at_most_nine_calls_below_pipeline(lab):
    depths = []

    class Probe(artmi.Estimator):
        name = "probe"

        def score(self, sample, context):
            codes = [frame.frame.f_code for frame in inspect.stack(0)]
            depths.append(codes.index(artmi.pipeline.__code__))
            return 0.0

    artmi.pipeline(lab, speaker="synthetic_a", estimator=Probe(), jobs=1, **TIP)
    assert 0 < max(depths) <= 9


def test_the_help_loads_nothing_heavy(tmp_path):
    program = "import sys, atexit; from artmi_engine.cli.main import main\n"
    program += "atexit.register(lambda: print({'numpy', 'pydantic'} & set(sys.modules)))\n"
    script = write(tmp_path / "helping.py", program + "main(['--help'])")
    shown = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert "Recognise manner" in shown.stdout and shown.stdout.endswith("set()\n")

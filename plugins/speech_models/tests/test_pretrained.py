import json
import pickle
import subprocess
import sys
from dataclasses import replace
from importlib import metadata

import numpy as np
import pytest
import torch
import transformers

import artmi_engine as artmi
from artmi_engine.testing import assert_conforms
from artmi_speech_models import Pretrained
from artmi_speech_models.files import FAMILIES

WHISPER = "openai/whisper-tiny"
TINY = {
    "hidden_size": 32,
    "num_hidden_layers": 3,
    "num_attention_heads": 2,
    "intermediate_size": 32,
}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ARTMI_CACHE_DIR", str(tmp_path / "cache"))


def random_model(folder, family="wav2vec2", seed=0, **more):
    torch.manual_seed(seed)
    config = transformers.AutoConfig.for_model(
        family, conv_dim=[16] * 7, vocab_size=8, **TINY, **more
    )
    model = transformers.AutoModelForCTC.from_config(config).eval()
    model.save_pretrained(folder)
    return model.base_model


def noise(seconds, rate=16_000):
    return 0.1 * np.random.default_rng(0).standard_normal(round(seconds * rate), np.float32)


@pytest.mark.parametrize(
    ("family", "more"),
    [*((family, {}) for family in FAMILIES[:-1]), ("wav2vec2", {"do_stable_layer_norm": True})],
)
def test_each_layer_is_that_of_transformers(tmp_path, family, more):
    model, samples = random_model(tmp_path, family, **more), noise(1)
    heard = torch.tensor((samples - samples.mean()) / samples.std())[None]
    states = model(heard, output_hidden_states=True).hidden_states
    times = (320 * np.arange(1, 40) + 199.5) / 16_000
    for layer in (0, 2, 3):
        ours = Pretrained(model=str(tmp_path), layer=layer).extract(
            artmi.Signal(samples, 16_000), times
        )
        np.testing.assert_allclose(ours, states[layer][0, 1:40].detach(), atol=5e-3, rtol=5e-3)


def test_whisper_is_that_of_transformers():
    extractor = transformers.AutoFeatureExtractor.from_pretrained(WHISPER)
    encoder = transformers.AutoModel.from_pretrained(WHISPER).encoder
    inputs = extractor(noise(1), sampling_rate=16_000, return_tensors="pt")
    states = encoder(inputs.input_features, output_hidden_states=True).hidden_states[2].detach()
    ours = Pretrained(model=WHISPER).extract(artmi.Signal(noise(1), 16_000), np.arange(1, 40) / 50)
    np.testing.assert_allclose(ours, states[0, 1:40], atol=1e-2, rtol=5e-3)


@pytest.mark.parametrize("rate", [8000, 16_000, 44_100])
@pytest.mark.parametrize("is_whisper", [False, True])
def test_clicks_show_at_their_times(tmp_path, rate, is_whisper):
    random_model(
        tmp_path,
        feat_extract_norm="layer",
        num_conv_pos_embeddings=3,
        num_conv_pos_embedding_groups=1,
    )
    method = Pretrained(model=WHISPER if is_whisper else str(tmp_path), layer=0)
    # They fall in several pieces, and anywhere between two of the model's frames.
    clicks, samples = 1 + 1.003 * np.arange(40), np.zeros(42 * rate, np.float32)
    samples[np.rint(clicks * rate).astype(int)] = 1
    times = np.arange(500, 41_500) / 1000
    heard, silent = (
        method.extract(artmi.Signal(x, rate, start=5.0), times + 5) for x in (samples, 0 * samples)
    )
    features = heard.astype(float) - silent
    assert np.isfinite(features).all()
    delays = []
    for click in clicks:
        near = np.abs(times - click) < 0.1
        change = np.linalg.norm(features[near] - features[near][0], axis=1) ** 2
        delays.append(change @ times[near] / change.sum() - click)
    assert abs(np.mean(delays)) < 0.004 and np.abs(delays).max() < 0.015


def test_contract(tmp_path):
    random_model(tmp_path)
    assert_conforms(Pretrained(model=str(tmp_path)))


def test_noise_gives_no_bits_in_a_carrier_though_the_model_can_tell_the_time():
    rng, said = (
        np.random.default_rng(0),
        artmi.synthetic_corpus(speakers=1, utterances=32, design="carrier"),
    )
    corpus = [
        replace(u, audio=replace(u.audio, samples=rng.normal(size=len(u.audio)))) for u in said
    ]
    options = {"rep": f"pretrained:model={WHISPER}", "hold_out": "utterance"}
    (row,) = artmi.pipeline(corpus, **options).rows
    assert row["bits"] < 0.1 and row["ci_low"] == 0
    assert artmi.pipeline(corpus, ignore_design="all", **options).rows[0]["bits"] > 0.5


def test_a_second_run_needs_no_torch(tmp_path):
    corpus = artmi.write_synthetic_corpus(tmp_path / "lab", speakers=1, utterances=10)
    steps, spec = [], f"pretrained:model={WHISPER},layer=1,components=12"
    first = artmi.pipeline(corpus, rep=spec, progress=lambda task, *_: steps.append(task))
    assert first.rows[0]["bits"] > 1 and first.rows[0]["dimensions"] == 12
    assert steps.count(f"Loading {WHISPER}") == 2
    assert len(first.provenance["methods"][0]["revision"]) == 40
    again = f"import sys, artmi_engine as a; print(a.pipeline({str(corpus)!r}, rep={spec!r}).rows)"
    done = subprocess.run(
        [sys.executable, "-c", f"{again}; assert 'torch' not in sys.modules"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert (done.stdout.strip(), done.stderr) == (repr(first.rows), "")


def test_changed_weights_are_neither_served_stale_nor_used_by_a_saved_model(tmp_path):
    corpus = list(artmi.synthetic_corpus(speakers=1, utterances=3))
    rep = Pretrained(model=str(tmp_path / "model"), components=4)
    random_model(tmp_path / "model")
    (before,) = artmi.frame_table(corpus, rep=rep)
    artmi.cluster(
        [replace(u, tiers=[]) for u in corpus], rep=rep, clusters=3, save_model=tmp_path / "m"
    )
    assert artmi.apply(tmp_path / "m", corpus).rows
    random_model(tmp_path / "model", seed=1)
    assert not np.allclose(artmi.frame_table(corpus, rep=rep)[0].features, before.features)
    with pytest.raises(artmi.DataError, match="at revision"):
        artmi.apply(tmp_path / "m", corpus)


class Marker:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_no_code_and_no_pickle_of_a_model_is_run(tmp_path):
    random_model(folder := tmp_path / "model")
    marker, corpus = tmp_path / "ran", artmi.synthetic_corpus(speakers=1, utterances=1)
    (folder / "own.py").write_text(f"open({str(marker)!r}, 'w')")
    for name in ("pytorch_model.bin", "adapter_model.bin"):
        (folder / name).write_bytes(pickle.dumps(Marker(marker)))
    config = json.loads((folder / "config.json").read_text())
    config |= {"auto_map": {"AutoModel": "own.Model", "AutoConfig": "own.Config"}}
    config |= {"transformers_weights": "adapter_model.bin", "_attn_implementation": str(folder)}
    (folder / "config.json").write_text(json.dumps(config))
    assert artmi.frame_table(corpus, rep=Pretrained(model=str(folder)))
    with pytest.raises(artmi.UsageError, match="unknown pretrained option"):
        artmi.frame_table(corpus, rep=f"pretrained:model={folder},trust_remote_code=true")
    (folder / "model.safetensors").write_bytes(b"damaged")
    with pytest.raises(artmi.UsageError, match="damaged weights"):
        artmi.frame_table(corpus, rep=Pretrained(model=str(folder)))
    (folder / "model.safetensors").unlink()
    with pytest.raises(artmi.UsageError, match="could run code"):
        artmi.frame_table(corpus, rep=Pretrained(model=str(folder)))
    assert not marker.exists()


def test_what_is_no_speech_model(tmp_path):
    random_model(tmp_path)
    corpus = artmi.synthetic_corpus(speakers=1, utterances=1)
    for options, message in (
        ({"layer": 4}, "use 0 to 3"),
        ({"model": "/no/such/model"}, "no local directory"),
    ):
        with pytest.raises(artmi.UsageError, match=message):
            artmi.frame_table(corpus, rep=Pretrained(**{"model": str(tmp_path)} | options))
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(artmi.UsageError, match="is a bert model"):
        artmi.frame_table(corpus, rep=Pretrained(model=str(tmp_path)))


def test_failed_download_reports_its_root_cause(monkeypatch):
    def fail(*_, **__):
        raise OSError("the file is not in the cache") from OverflowError("timeout is too large")

    monkeypatch.setattr("huggingface_hub.snapshot_download", fail)
    with pytest.raises(artmi.UsageError, match=r"OverflowError: timeout is too large.*not in the"):
        _ = Pretrained(model="lab/model").revision


@pytest.mark.parametrize("utterance_count", [1, 4])
def test_features_do_not_depend_on_jobs(monkeypatch, utterance_count):
    monkeypatch.setenv("ARTMI_CACHE_GB", "0")
    seconds, rep = 40 / utterance_count, f"pretrained:model={WHISPER},components=0"
    tier = artmi.Tier("phones", [(start, start + 1, "a") for start in range(int(seconds))])
    corpus = [
        artmi.Utterance(
            f"u{index}", audio=artmi.Signal(np.roll(noise(seconds), index), 16_000), tiers=[tier]
        )
        for index in range(utterance_count)
    ]
    serial, parallel = (artmi.frame_table(corpus, rep=rep, jobs=jobs)[0] for jobs in (1, 2))
    np.testing.assert_array_equal(serial.features, parallel.features)


@pytest.mark.parametrize("do_normalize", [False, True])
def test_normalisation_is_that_which_transformers_saved(tmp_path, do_normalize):
    model, samples = random_model(tmp_path, feat_extract_norm="layer", conv_bias=True), noise(1)
    revision = Pretrained(model=str(tmp_path)).revision
    (tmp_path / "vocab.json").write_text('{"<pad>": 0, "a": 1}')
    extractor = transformers.Wav2Vec2FeatureExtractor(do_normalize=do_normalize)
    tokenizer = transformers.Wav2Vec2CTCTokenizer(str(tmp_path / "vocab.json"))
    transformers.Wav2Vec2Processor(extractor, tokenizer).save_pretrained(tmp_path)
    inputs = extractor(samples, sampling_rate=16_000, return_tensors="pt").input_values
    expected = model(inputs, output_hidden_states=True).hidden_states[1][0, 1:40].detach()
    method, times = Pretrained(model=str(tmp_path)), (320 * np.arange(1, 40) + 199.5) / 16_000
    actual = method.extract(artmi.Signal(samples, 16_000), times)
    np.testing.assert_allclose(actual, expected, atol=5e-3, rtol=5e-3)
    assert (method.revision == revision) == do_normalize


def test_version_of_transformers_is_in_the_cache_key_and_the_provenance(tmp_path, monkeypatch):
    random_model(tmp_path / "model")
    corpus = [replace(u, tiers=[]) for u in artmi.synthetic_corpus(speakers=1, utterances=2)]
    options = {"rep": Pretrained(model=str(tmp_path / "model"), components=4), "clusters": 2}
    versions = artmi.cluster(corpus, **options).provenance["versions"]
    assert versions["transformers"] == transformers.__version__
    file_count, get_version = len(list(tmp_path.rglob("*.npz"))), metadata.version
    monkeypatch.setattr(
        metadata, "version", lambda name: "99" if name == "transformers" else get_version(name)
    )
    artmi.cluster(corpus, **options)
    assert len(list(tmp_path.rglob("*.npz"))) == 2 * file_count > 0

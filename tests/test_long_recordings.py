"""A long recording is decoded, analysed and held in pieces, and gives what the whole would."""

import pickle
import tempfile
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

import artmi_engine as artmi
from artmi_engine.data import file as file_module
from artmi_engine.data import signal as signal_module
from artmi_engine.data.marks import digital_silence, without_marks
from artmi_engine.frames import extraction, spilling
from artmi_engine.frames.spilling import Spilled
from artmi_engine.results.textgrid import textgrid_text
from artmi_engine.stats import streams
from artmi_engine.synthetic.files import ssff_bytes
from artmi_plugins.readers import audio as audio_reader
from support import ENGINE, noise_utterances, write

RATE = 16_000


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    """A synthetic minute in one piece, with a dropout and a stretch of digital silence."""
    tracks, sounds, intervals, start = [], [], [], 0.0
    for utterance in artmi.synthetic_corpus(speakers=1, utterances=20):
        track = utterance.ema
        tracks.append(track.samples)
        sounds.append(np.resize(utterance.audio.samples, round(track.duration * RATE)))
        tier = utterance.tiers[0]
        intervals += [(start + a, start + min(b, track.duration), x) for a, b, x in tier]
        start += track.duration
    samples, sound = np.concatenate(tracks), np.concatenate(sounds)
    samples[2780:2830, :3], sound[20 * RATE : 22 * RATE] = np.nan, 0
    folder = tmp_path_factory.mktemp("recording")
    write(folder / "all.ssff", ssff_bytes(replace(track, samples=samples)))
    write(folder / "all.TextGrid", textgrid_text(artmi.Tier("phones", intervals)))
    soundfile.write(folder / "all.wav", sound, RATE, "PCM_16")
    return folder


@pytest.fixture
def shrink(monkeypatch):
    """Makes a minute count as long. Gives the lengths of sound that are then decoded."""

    def apply():
        lengths, read = [], audio_reader._read
        for module in (signal_module, extraction):
            monkeypatch.setattr(module, "LONG_SECONDS", 10)
        monkeypatch.setattr(extraction, "PIECE_SECONDS", 7)
        monkeypatch.setattr(extraction, "MARGIN_SECONDS", 1)
        monkeypatch.setattr(signal_module, "PIECE_SAMPLES", 100_000)
        monkeypatch.setattr(spilling, "MOST_FRAMES_IN_MEMORY", 2000)
        monkeypatch.setattr(file_module, "LARGE_BYTES", 1000)
        monkeypatch.setattr(audio_reader, "_read", lambda s, n: lengths.append(n) or read(s, n))
        return lengths

    return apply


@pytest.mark.parametrize(
    ("stream", "rep"),
    [("ema", "time"), ("TT", "window:window_ms=80"), ("audio", "cepstra"), ("audio", "mel")],
)
def test_pieces_give_the_features_of_the_whole(recording, shrink, stream, rep):
    def table():
        return artmi.frame_table(recording, stream=stream, rep=rep, engine=ENGINE)[0]

    whole, decoded = table(), shrink()
    pieces = table()
    np.testing.assert_array_equal(pieces.time, whole.time)
    assert np.allclose(pieces.features, whole.features, atol=2e-3 * whole.features.std(axis=0))
    assert bool(decoded) == (stream == "audio") and max(decoded, default=0) < 10 * RATE


def test_analyses_never_decode_the_whole(recording, shrink):
    quick = {"stream": ["TT", "LL", "audio"], "estimator": "heldout:effort=0.05,folds=2"}
    study = {"analyses": {"check": {}, "pipeline": quick, "invert": {"stream": "TT"}}}
    whole, decoded = artmi.run_study(study, recording, engine=ENGINE), shrink()
    pieces = artmi.run_study(study, recording, engine=ENGINE)
    assert 0 < max(decoded) < 10 * RATE
    assert pieces.parts["check"].rows == whole.parts["check"].rows
    for part, figure in (("pipeline", "bits"), ("invert", "r")):
        got, wanted = ([row[figure] for row in own.parts[part].rows] for own in (pieces, whole))
        assert got == pytest.approx(wanted, abs=0.01)
    assert pieces.provenance["inputs"] == whole.provenance["inputs"]


@pytest.mark.parametrize(
    ("container", "kind"), [("FLAC", "PCM_24"), ("NIST", "PCM_16"), ("RF64", "FLOAT")]
)
def test_any_part_of_a_long_sound_is_libsndfiles(tmp_path, shrink, container, kind):
    noise = np.random.default_rng(0).uniform(-1, 1, (11_000, 2))
    soundfile.write(path := tmp_path / "a.wav", noise, 1000, kind, format=container)
    wanted, decoded = soundfile.read(path, dtype="float32")[0], shrink()
    audio = artmi.load_corpus(tmp_path, engine=ENGINE)[0].audio
    part = pickle.loads(pickle.dumps(audio)).cut(10_500, 12_000)
    assert (len(audio), part.start, max(decoded)) == (11_000, 10.5, 500)
    np.testing.assert_array_equal(part.samples, wanted[10_500:])
    whole = artmi.read_file(path, engine=ENGINE).audio
    path.unlink()
    np.testing.assert_array_equal(whole.samples, wanted)
    with pytest.raises(artmi.DataError, match=r"a\.wav: .*copy it again"):
        audio.cut(0, 10)


@pytest.mark.parametrize("container", ["FLAC", "NIST"])
def test_a_long_sound_that_is_truncated_is_refused(tmp_path, shrink, container):
    noise = np.random.default_rng(0).uniform(-1, 1, 40_000)
    soundfile.write(path := tmp_path / "a.wav", noise, 1000, "PCM_16", format=container)
    write(path, path.read_bytes()[:60_000])
    shrink()
    with pytest.raises(artmi.DataError, match=r"a\.wav: .*truncated"):
        artmi.load_corpus(tmp_path, engine=ENGINE)[0]


def test_a_single_mark_is_found_among_very_many_samples():
    samples = np.random.default_rng(0).normal(size=(250_000, 2)).astype("f4")
    samples[100_001, 0] = -9999
    lost = np.isnan(without_marks(artmi.Signal(samples, 200, ["tt_x", "tt_y"])).samples)
    assert np.argwhere(lost).tolist() == [[100_001, 0]]


@given(st.lists(st.integers(1, 70), min_size=1, max_size=12), st.integers(1, 60))
def test_silence_is_found_across_pieces(lengths, piece):
    audio = artmi.Signal(np.arange(len(lengths), dtype="f4").repeat(lengths), 1000)
    edges = np.cumsum([0, *lengths])
    wanted = [[edges[i], edges[i + 1]] for i, length in enumerate(lengths) if length >= 20]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(signal_module, "PIECE_SAMPLES", piece)
        assert digital_silence(audio).tolist() == wanted


@given(st.lists(st.integers(0, 29)), st.integers(0, 45), st.sampled_from(["f2", "f4"]))
def test_spilled_rows_are_those_of_an_array(rows, first, kind):
    array, spilled = np.zeros((50, 3), kind), Spilled(50, 3, kind)
    for each in (array, spilled):
        each[first : first + 5] = np.arange(15).reshape(5, 3) + 0.5
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spilling, "READ_BYTES", 40)
        taken = spilled[10:][10:40].take(np.array(rows, int), axis=0)
    np.testing.assert_array_equal(taken, array[20:][rows], strict=True)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(spilled)), array, strict=True)


def test_a_temporary_folder_without_room_gets_one_line(cli, recording, shrink, monkeypatch):
    shrink()
    monkeypatch.setattr(tempfile, "tempdir", str(recording / "absent"))
    cli("pipeline", recording, "--stream", "TT").fails(1, "temporary folder", "TMPDIR")


def test_slices_of_many_frames_score_every_frame_and_find_nothing_in_noise(monkeypatch):
    def rows(corpus, stream):
        return artmi.pipeline(
            corpus, stream=stream, estimator="heldout:folds=2", engine=ENGINE
        ).rows

    speech = list(artmi.synthetic_corpus(speakers=1, utterances=60, audio=False))
    (whole,) = rows(speech, "TT")
    monkeypatch.setattr(streams, "MOST_VALUES_AT_ONCE", 1000)
    monkeypatch.setattr(streams, "LEAST_FRAMES_OF_A_SLICE", 5000)
    (sliced,) = rows(speech, "TT")
    assert sliced["frames"] == whole["frames"] and sliced["bits"] != whole["bits"]
    assert whole["ci_low"] < sliced["bits"] < whole["ci_high"]
    assert sliced["error"] == pytest.approx(whole["error"], abs=0.02)
    assert rows(noise_utterances(60), "tt")[0]["bits"] < 0.005

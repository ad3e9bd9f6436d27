"""A wrong clock is estimated and withheld, and the printed setting mends it. All is synthetic."""

import re
from dataclasses import replace

import numpy as np
import pytest

import artmi_engine as artmi
from artmi_engine.synthetic.files import ssff_bytes
from support import ENGINE, join_recordings, write

SPEECH = list(artmi.synthetic_corpus(speakers=1, utterances=30))
QUICK = {"estimator": "additive", "engine": ENGINE, "jobs": 1}


def delay(role, seconds, corpus=SPEECH):
    return [replace(u, **{role: replace(getattr(u, role), start=seconds)}) for u in corpus]


def read_setting(result, name):
    (value,) = set(re.findall(rf"\b{name} = (-?[\d.]+)", " ".join(result.notices)))
    return float(value)


def save_recordings(directory, corpus):
    import soundfile

    for utterance in corpus:
        write(directory / f"{utterance.name}.ssff", ssff_bytes(utterance.ema))
        lines = (f"{start:.4f} {end:.4f} {label}\n" for start, end, label in utterance.tiers[0])
        write(directory / f"{utterance.name}.lab", "".join(lines))
        if audio := utterance.audio:
            soundfile.write(directory / f"{utterance.name}.wav", audio.samples, int(audio.rate))
    return directory


@pytest.mark.parametrize("seconds", [0.15, -0.2, 0.4])
def test_track_offset_withholds_the_tracks_only(seconds):
    result = artmi.pipeline(delay("ema", seconds), stream=["TT", "audio"], **QUICK)
    assert [(row["stream"], row["bits"] is None) for row in result.rows] == [
        ("audio", False),
        ("TT", True),
    ]
    assert read_setting(result, "offset_ms") == pytest.approx(-1000 * seconds, abs=30)


@pytest.mark.parametrize("seconds", [-0.05, 0.03])
def test_lead_of_some_tens_of_ms_is_no_fault(seconds):
    assert artmi.pipeline(delay("ema", seconds), stream="TT", **QUICK).rows[0]["bits"] > 0.5


@pytest.mark.parametrize("design", ["sentences", "repeated", "carrier", "words", "blocks"])
def test_unrelated_movement_has_no_clock_error(design):
    corpus = artmi.synthetic_corpus(
        speakers=1, utterances=60, design=design, related=False, audio=False
    )
    assert artmi.tokens(corpus, stream="TT", engine=ENGINE).rows


def test_other_analyses_stop_unless_they_measure_the_offset():
    corpus = delay("ema", 0.15)
    for analysis in (
        artmi.tokens,
        artmi.timecourse,
        artmi.classify,
        artmi.cluster,
        artmi.frame_table,
    ):
        with pytest.raises(artmi.DataError, match=r"ms late; set offset_ms = -1\d0"):
            analysis(corpus, stream="TT", engine=ENGINE)
    sweep = artmi.sweep("lag", corpus, stream="TT", ms=[-150, 0], **QUICK)
    assert sweep.tables["peaks"][0]["lag_ms"] == -150 and read_setting(sweep, "offset_ms") < -100
    assert any("ms late" in row["problem"] for row in artmi.check(corpus, engine=ENGINE).rows)
    assert artmi.tokens(corpus, ignore_design="clocks", engine=ENGINE).rows


def test_printed_offset_mends_the_tracks(tmp_path):
    directory = save_recordings(tmp_path, [replace(u, audio=None) for u in delay("ema", 0.15)])
    offset_ms = read_setting(artmi.pipeline(directory, stream="TT", **QUICK), "offset_ms")
    write(directory / "artmi.toml", f"offset_ms = {offset_ms}")
    mended, control = (
        artmi.pipeline(c, stream="TT", **QUICK).rows[0]["bits"] for c in (directory, SPEECH)
    )
    assert control - 0.03 < mended < control + 0.15


def test_printed_offset_mends_the_audio(tmp_path):
    cut = [replace(u, audio=replace(u.audio, samples=u.audio.samples[1600:])) for u in SPEECH]
    directory, options = save_recordings(tmp_path, cut), {"stream": "TT", "given": "audio", **QUICK}
    result = artmi.pipeline(directory, **options)
    assert result.rows[0]["bits"] is None
    offset_ms = read_setting(result, "audio_offset_ms")
    assert offset_ms == pytest.approx(100, abs=20)
    write(directory / "artmi.toml", f"audio_offset_ms = {offset_ms}")
    mended, control = (
        artmi.pipeline(corpus, **options).rows[0]["bits"] for corpus in (directory, SPEECH)
    )
    assert mended == pytest.approx(control, abs=0.05)


@pytest.mark.parametrize("true_rate", [200.4, 199.0])
def test_printed_rate_mends_a_drifting_clock(tmp_path, true_rate):
    session = join_recordings(SPEECH)
    times = np.arange(0, session.ema.end, 1 / true_rate)
    samples = np.transpose([np.interp(times, session.ema.times, x) for x in session.ema.samples.T])
    directory = save_recordings(
        tmp_path, [replace(session, ema=replace(session.ema, samples=samples))]
    )
    result = artmi.pipeline(directory, stream="TT", **QUICK)
    assert result.rows[0]["bits"] is None
    rate = read_setting(result, "rate")
    assert rate == pytest.approx(true_rate, abs=0.04)
    write(directory / "artmi.toml", f"rate = {rate}")
    mended, control = (
        artmi.pipeline(c, stream="TT", **QUICK).rows[0]["bits"] for c in (directory, [session])
    )
    assert mended == pytest.approx(control, abs=0.08)


def test_rate_leaves_other_and_measured_rates_alone(tmp_path):
    track = SPEECH[0].ema
    for name, rate in (("whole", 200), ("measured", 199.96), ("other", 250)):
        write(tmp_path / f"{name}.ssff", ssff_bytes(replace(track, rate=rate)))
    for setting, expected in ((201, [199.96, 250, 201]), (200.5, [200.5, 250, 200.5])):
        write(tmp_path / "artmi.toml", f"rate = {setting}")
        assert [u.ema.rate for u in artmi.load_corpus(tmp_path)] == pytest.approx(expected)

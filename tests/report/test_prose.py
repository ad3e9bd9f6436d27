"""The findings claim only what was tested, and the methods say what was really done."""

import re
from dataclasses import replace

import pytest

import artmi_engine as artmi
from support import ENGINE, noise_utterances

SPEECH = artmi.synthetic_corpus(speakers=1, utterances=14)
QUICK = {"estimator": "heldout:effort=0.2,folds=3", "engine": ENGINE}


def told(result):
    shown = result.presented()
    return " ".join(text for speaker in shown.speakers for text in shown.findings(speaker))


@pytest.mark.parametrize("estimator", ["heldout:effort=0.2", "counts"])
def test_noise_has_no_best_sensor_or_lag(estimator):
    noise = noise_utterances(20, channels=["tt_x", "tt_y", "ll_x", "ll_y"])
    options = {"estimator": estimator, "engine": ENGINE}
    assert "No stream gives" in told(artmi.pipeline(noise, **options))
    assert "No setting takes information" in told(
        artmi.sweep("lag", noise, ms=[0, 20], stream="tt", **options)
    )


def test_a_clear_lead_and_a_tie():
    result = artmi.pipeline(SPEECH, stream=["UL", "TT"], **QUICK)
    best = f"TT (tongue tip) gives the most about the phone: {result.rows[0]['bits']:.2f} bits"
    assert best in told(result) and "above every other sensor" in told(result)
    names = ["TT_x", "TT_z", "twin_x", "twin_z"]
    twins = [replace(u, ema=replace(u.ema.pick([0, 2, 0, 2]), channels=names)) for u in SPEECH]
    findings = told(artmi.pipeline(twins, **QUICK))
    assert "does not differ significantly from twin" in findings
    assert "the most" not in findings and "more than any other" not in findings


def test_single_sensor_is_not_ranked_above_others():
    findings = told(artmi.pipeline(SPEECH, stream="TT", rep=["time", "position"], **QUICK))
    assert "TT (time; tongue tip) gives" in findings and "other sensor" not in findings


def test_report_opens_with_few_speakers_own_figures_and_has_a_short_methods_paragraph(tmp_path):
    corpus = artmi.synthetic_corpus(speakers=3, utterances=12, design=["sentences", "repeated"])
    result = artmi.pipeline(corpus, estimator="additive", engine=ENGINE, out=tmp_path)
    page = (tmp_path / "report.html").read_text("utf-8")
    opening = page[page.index("<h2>Findings") : page.index("<details")]
    bullets = re.findall("<li>(.*?)</li>", opening)
    assert [bullet.partition(":")[0] for bullet in bullets] == corpus.speakers
    assert opening.count("<figure") == 1 and "Kendall" not in opening
    paragraph = result.presented().methods()
    assert len(paragraph.split()) < 250 and "EMA at 200 Hz, audio at 16 kHz" in paragraph


@pytest.mark.parametrize(
    ("analysis", "options", "said", "unsaid"),
    [
        (
            artmi.pipeline,
            {**QUICK, "stream": "TT", "given": "audio", "rep": "wavelet:bands=8", "seed": 4},
            [
                "14 synthetic",
                "8 db4",
                "13 MFCCs",
                "3 folds",
                "effort=0.2",
                "adds to audio",
                "seed 4",
            ],
            ["floor", "Bonferroni", "Preprocessing"],
        ),
        (
            artmi.pipeline,
            {"quantizer": "bins:clusters=9", "hop_ms": 20, "preprocess": "fill", "axes": "z"},
            ["9 equal-frequency", "floor", "20 ms apart", "up to 30 ms", "z coordinates"],
            ["jackknife", "lower bound"],
        ),
        (
            artmi.classify,
            {"classifier": "hmm:states=2", "factor": "place", "evaluator": "htk:deletion=5"},
            ["2 states", "place by the phone table arpabet", "5 (deletion)", "Pauses were kept"],
            ["manner"],
        ),
        (
            artmi.cluster,
            {"equal_weight": False, "samples": 2, "clusters": 6, "frames_per_phone": 50},
            ["unweighted", "2 samples with 50 frames", "6 clusters", "at 40 Hz", "4 ms apart"],
            ["equal total variance"],
        ),
    ],
    ids=range(4),
)
def test_methods_follow_the_options(analysis, options, said, unsaid):
    paragraph = analysis(SPEECH, **options).presented().methods()
    assert [phrase for phrase in said if phrase not in paragraph] == []
    assert [phrase for phrase in unsaid if phrase in paragraph] == []


def test_a_withheld_figure_is_not_called_chance():
    result = artmi.pipeline(SPEECH, stream="ema+audio", estimator="copula", engine=ENGINE)
    assert "no figure" in told(result) and "chance" not in told(result)

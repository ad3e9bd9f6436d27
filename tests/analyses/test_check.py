import re
import shutil
from dataclasses import replace

import numpy as np
import pytest

import artmi_engine as artmi
from support import ENGINE, MOCHA, SAMPLES, needs_recordings, write

REVERSED = """File type = "ooTextFile"
Object class = "TextGrid"
0 0.9 <exists> 1 "IntervalTier" "phones" 0 0.9 2
0 1 "a" 1 0.9 ""
"""


def changed(signal, where, value):
    samples = signal.samples.copy()
    samples[where] = value
    return replace(signal, samples=samples)


def more_labels(utterance, *intervals):
    return [artmi.Tier("phones", [*utterance.tiers[0], *intervals])]


FAULTS = {
    "drops out": lambda u: replace(u, ema=changed(u.ema, np.s_[100:120, 0], np.nan)),
    "TT is dead": lambda u: replace(u, ema=changed(u.ema, np.s_[:, :3], 0)),
    "jumps at 0.49": lambda u: replace(
        u, ema=changed(u.ema, np.s_[99:, 2], u.ema.samples[99:, 2] + 15)
    ),
    "another unit": lambda u: replace(u, ema=replace(u.ema, samples=u.ema.samples / 10)),
    "mixed track rates": lambda u: replace(
        u, ema=replace(u.ema, samples=u.ema.samples[::2], rate=100)
    ),
    "mixed track sensors: unlike the others, it lacks LL": lambda u: replace(
        u, ema=u.ema.pick(range(15))
    ),
    "clipped": lambda u: replace(
        u, audio=replace(u.audio, samples=np.clip(50 * u.audio.samples, -1, 1))
    ),
    "silent": lambda u: replace(u, audio=changed(u.audio, np.s_[:], 0)),
    "and the audio at 1.00": lambda u: replace(u, audio=u.audio.cut(0, 16000)),
    "no audio file": lambda u: replace(u, audio=None),
    "no labels file": lambda u: replace(u, tiers=[]),
    "overlap at 1.000": lambda u: replace(u, tiers=more_labels(u, (1, 1.02, "s"))),
    "1 phones run past": lambda u: replace(u, tiers=more_labels(u, (9, 10, "s"))),
}


@pytest.fixture(scope="module")
def speech():
    return list(artmi.synthetic_corpus(speakers=1, utterances=31))


def warnings(result):
    return [(row["file"], row["problem"]) for row in result.rows if row["severity"] != "note"]


def test_a_sound_corpus_has_nothing_to_report(speech):
    result = artmi.check(speech, engine=ENGINE)
    assert result.rows == []
    (summary,) = result.tables["summary"]
    assert summary["hours"] == pytest.approx(sum(u.ema.duration for u in speech) / 3600)
    assert summary["segments"] == sum(len(u.tiers[0]) for u in speech)


def test_each_planted_fault_is_named_by_its_file(speech):
    faulty = [plant(u) for plant, u in zip(FAULTS.values(), speech, strict=False)]
    swapped = replace(speech[20], tiers=speech[21].tiers)
    found = warnings(artmi.check([*faulty, *speech[13:20], swapped, *speech[21:]], engine=ENGINE))
    for phrase, utterance in zip([*FAULTS, "do not fit"], [*faulty, swapped], strict=True):
        assert any(file == utterance.name and phrase in problem for file, problem in found), phrase
    assert {file for file, _ in found} == {u.name for u in [*faulty, swapped]}


def test_a_sensor_that_moved_between_sessions(speech):
    days = [replace(u, session="monday") for u in speech[:15]]
    days += [
        replace(u, session="tuesday", ema=changed(u.ema, np.s_[:, 0], u.ema.samples[:, 0] + 8))
        for u in speech[15:]
    ]
    ((file, problem),) = warnings(artmi.check(days, engine=ENGINE))
    assert file == speech[15].name and re.match(r"sensor TT moved by (7\.|8)", problem)


def test_what_holds_everywhere_is_a_note_and_one_line(speech):
    gappy = [FAULTS["drops out"](utterance) for utterance in speech[:6]]
    result = artmi.check(gappy, engine=ENGINE)
    rows = [row for row in result.rows if "drops out" in row["problem"]]
    assert [(row["file"], row["severity"]) for row in rows] == [(u.name, "note") for u in gappy]
    # Rows saved by 0.1.0 have no kind.
    earlier = [{key: row[key] for key in ("file", "severity", "problem")} for row in result.rows]
    for shown in (result, replace(result, rows=earlier)):
        (line,) = [block for block in map(str, shown.presented().blocks()) if "drops out" in block]
        assert "6 like this, also in sentence0002, sentence0003 and 3 more" in line


def test_a_tiny_dropout_is_not_rounded_to_nothing():
    samples = np.random.default_rng(0).normal(size=(40_000, 2))
    samples[100:110] = np.nan
    utterance = artmi.Utterance("u", ema=artmi.Signal(samples, 200, ["tt_x", "tt_y"]))
    ((_, problem),) = warnings(artmi.check([utterance], engine=ENGINE))
    assert "drops out for under 0.1%" in problem


@pytest.mark.parametrize(
    ("design", "said"),
    [
        ("repeated", "held out together"),
        ("carrier", "carrier phrase"),
        ("blocks", "order of recording predicts the label"),
    ],
)
def test_a_design_is_told_and_raises_no_alarm(design, said):
    corpus = artmi.synthetic_corpus(speakers=1, utterances=60, design=design)
    result = artmi.check([replace(u, audio=None) for u in corpus], engine=ENGINE)
    assert warnings(result) == []
    assert any(said in row["problem"] for row in result.rows)


def test_too_few_texts_are_a_warning(speech):
    takes = [
        replace(u, name=f"u{n}", audio=None, ema=replace(u.ema, samples=u.ema.samples + n / 100))
        for n, u in enumerate(speech[:3] * 5)
    ]
    ((_, problem),) = warnings(artmi.check(takes, engine=ENGINE))
    assert "there will be no figure" in problem


@pytest.mark.parametrize("lacking", [{}, {"tiers": []}, {"ema": None}], ids=str)
def test_what_stops_the_pipeline_is_an_error(speech, lacking):
    corpus = [replace(u, **lacking) for u in speech[:4]]
    assert warnings(artmi.check(corpus, engine=ENGINE)) == []
    audio = corpus[0].audio
    corpus[0] = replace(corpus[0], audio=replace(audio, samples=audio.samples[::2], rate=8000))
    error, warning = artmi.check(corpus, engine=ENGINE).rows[:2]
    assert error["severity"] == "error" and "several rates" in error["problem"]
    assert warning["file"] == corpus[0].name and "8000 Hz in 1 file" in warning["problem"]


def test_labels_that_leave_no_frame_are_an_error(speech):
    corpus = [replace(u, tiers=[artmi.Tier("phones", [(0, 1, "sil")])]) for u in speech[:2]]
    first = artmi.check(corpus, engine=ENGINE).rows[0]
    assert first["severity"] == "error" and "no frame is left" in first["problem"]


def test_each_utterance_is_read_once(speech, monkeypatch):
    read = []
    monkeypatch.setattr(artmi.Utterance, "read", lambda u, **_: read.append(u.name) or u)
    artmi.check(speech[:12], engine=ENGINE)
    assert sorted(read) == [u.name for u in speech[:12]]


def test_broken_files_stop_an_analysis_but_not_check_or_skip_bad(cli, lab, tmp_path):
    shutil.copytree(lab / "synthetic_a", tmp_path, dirs_exist_ok=True)
    write(tmp_path / "sentence0002.TextGrid", REVERSED)
    write(tmp_path / "sentence0002.ssff", "")
    write(tmp_path / "sentence0005.TextGrid", REVERSED)
    checked = cli("check", tmp_path)
    assert checked.status == 1
    assert "error: sentence0002.ssff: the file is empty" in checked.out
    assert checked.out.count("interval 2 of tier 'phones'") == 1
    assert "2 like this, also in sentence0005.TextGrid" in " ".join(checked.out.split())
    call = ("pipeline", tmp_path, "--quantizer", "bins", "--json")
    cli(*call).fails(1, "sentence0002.ssff")
    result = cli(*call, "--skip-bad").json
    assert result["results"][0]["utterances"] == 12
    assert "sentence0005.TextGrid" in result["provenance"]["skipped"][1]


@needs_recordings
def test_real_mislabelled_utterances_stand_out():
    found = warnings(artmi.check(MOCHA))
    misfits = {file[-7:-4] for file, problem in found if "do not fit" in problem}
    assert {"268", "317", "332", "340", "354"} <= misfits
    assert len(misfits) <= 12 and len(found) <= 2 * len(misfits)


MOCHA_ORDER = """
    - ui_x li_x ul_x ll_x tt_x ui_y li_y ul_y ll_y tt_y tb_x td_x v_x - bn_x tb_y td_y v_y - bn_y
"""
CARSTENS_ORDER = "reference reference reference JAW TD TBL TT UL LL"


@needs_recordings
@pytest.mark.parametrize(
    ("folder", "answers", "sensors"),
    [
        ("emu-ema-demo", "", 6),
        ("emu-tinydfg91", "", 6),
        ("haskins-hprc", "", 8),
        ("mocha-fsew0-text", MOCHA_ORDER, 7),
        ("carstens-ag501", CARSTENS_ORDER, 6),
    ],
    ids=lambda value: str(value)[:16],
)
def test_real_folders_load_with_what_check_asks_for(tmp_path, folder, answers, sensors):
    shutil.copytree(SAMPLES / folder, tmp_path / "lab", copy_function=shutil.copyfile)
    starter = artmi.check(tmp_path / "lab").provenance["starter"] or ""
    assert starter.count('"?"') == len(answers.split())
    for answer in answers.split():
        starter = starter.replace('"?"', f'"{answer}"', 1)
    write(tmp_path / "artmi.toml", starter)
    assert "error" not in [row["severity"] for row in artmi.check(tmp_path / "lab").rows]
    result = artmi.cluster(tmp_path / "lab", clusters=2, samples=1)
    for record in result.provenance["speakers"].values():
        assert len(record["streams"]["ema"]["channels"]) == 2 * sensors
        assert "audio" in record["streams"]

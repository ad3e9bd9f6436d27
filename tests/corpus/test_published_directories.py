"""Directories as labs publish them: with EGG, side files, and several people side by side."""

import io
import tomllib

import numpy as np
import pytest
import soundfile

import artmi_engine as artmi
import writers
from support import ENGINE, track_file, write

SENSORS = ["UL", "LL", "TR", "TM", "TT"]
CENTRES = np.array([[60, 0, 5], [58, 0, -20], [10, 2, 8], [25, 1, 6], [42, -1, -3]])


def make_positions(seed, shift=0):
    """Return samples × sensors × axes."""
    return CENTRES + np.asarray(shift) + np.random.default_rng(seed).normal(size=(60, 5, 3))


def make_sound():
    stream = io.BytesIO()
    soundfile.write(stream, np.random.default_rng(0).normal(0, 0.1, 2400), 8000, format="WAV")
    return stream.getvalue()


def write_tracks(directory, name_format, shifts):
    channels = [f"{sensor}_{axis}" for sensor in SENSORS for axis in "xyz"]
    for group, shift in shifts.items():
        for number in range(4):
            signal = artmi.Signal(make_positions(number, shift).reshape(60, -1), 200, channels)
            write(directory / f"{name_format.format(group, number)}.csv", writers.table(signal))


def test_check_leads_from_a_published_directory_to_a_corpus(tmp_path):
    for speaker, shift in {"ABCF": 0, "DEF": 40, "GHIM": -30}.items():
        for number, name in enumerate(f"{speaker}{e}0{n}" for e in ("NE", "IA") for n in (1, 2)):
            extras = np.random.default_rng(number).normal([90, -30, 2], [9, 5, 0.1], (60, 5, 3))
            matrix = np.concatenate([make_positions(number, shift), extras], axis=2).reshape(60, -1)
            write(tmp_path / "matfiles" / f"{name}.mat", writers.matlab(**{name: matrix}))
            for directory in ("wavfiles", "glottalwave_only"):
                write(tmp_path / directory / f"{name}.wav", make_sound())
    result = artmi.check(tmp_path, jobs=1, engine=ENGINE)
    assert [row["severity"] for row in result.rows].count("error") == 4
    starter = result.provenance["starter"]
    for answer in [*SENSORS, "phi", "-", "rms"]:
        starter = starter.replace('"?"', f'"{answer}"', 1)
    write(tmp_path / "artmi.toml", starter.replace('rate = "?"', "rate = 200"))
    corpus = artmi.load_corpus(tmp_path, engine=ENGINE)
    assert (corpus.speakers, len(corpus)) == (["ABC", "DEF", "GHI"], 12)
    assert list(corpus[0].sources) == ["matfiles/ABCFIA01.mat", "wavfiles/ABCFIA01.wav"]
    assert corpus[0].ema.channels[:6] == ("UL_x", "UL_y", "UL_z", "UL_phi", "UL_rms", "LL_x")
    assert "12 files, taken for EGG" in corpus.notices[0]


@pytest.mark.parametrize(
    ("name_format", "speakers"),
    [
        ("{}_{}", ["ann", "bob"]),
        ("{}{}", ["ann", "bob"]),
        ("take{1}-{0}", ["ann", "bob"]),
        ("lab/{}_{}", ["lab/ann", "lab/bob", "other/cy"]),
    ],
)
def test_several_people_under_one_speaker_are_refused(tmp_path, name_format, speakers):
    write_tracks(tmp_path, name_format, {"ann": 0, "bob": [9, 0, -7]})
    if "/" in name_format:
        write_tracks(tmp_path, "other/{}_{}", {"cy": 0})
    with pytest.raises(artmi.DataError, match=r"named ann, bob .* give --speaker-pattern") as error:
        artmi.load_corpus(tmp_path, engine=ENGINE)
    pattern = str(error.value).split("'")[1]
    assert artmi.load_corpus(tmp_path, speaker_pattern=pattern, engine=ENGINE).speakers == speakers
    assert len(artmi.load_corpus(tmp_path, one_speaker=True, engine=ENGINE).speakers) == 1
    lenient = artmi.load_corpus(tmp_path, skip_bad=True, engine=ENGINE)
    (starter,) = lenient.provenance["required_settings"].values()
    assert (lenient.speakers, tomllib.loads(starter)) == (speakers, {"speaker_pattern": pattern})


@pytest.mark.parametrize("shift", [0, 1.5, [[0], [9], [0], [0], [9]]], ids=["none", "small", "two"])
def test_conditions_in_the_names_are_one_speaker(tmp_path, shift):
    write_tracks(tmp_path, "{}_{}", {"soft": 0, "loud": shift})
    assert len(artmi.load_corpus(tmp_path, engine=ENGINE).speakers) == 1


def test_sustained_vowels_are_one_speaker(tmp_path):
    write_tracks(tmp_path, "{}_{}", {"a": 0, "u": 9})
    for path in list(tmp_path.glob("*.csv")):
        write(path.with_suffix(".lab"), f"0 0.3 {path.name[0]}\n")
    assert len(artmi.load_corpus(tmp_path, engine=ENGINE).speakers) == 1


def test_ignore_leaves_out_directories_and_files(tmp_path):
    for name in ("u.ssff", "u_old.ssff", "Pilot/v.ssff", "a/pilot/w.ssff"):
        write(tmp_path / name, track_file())
    write(tmp_path / "artmi.toml", 'ignore = ["pilot/", "*_old.*"]')
    corpus = artmi.load_corpus(tmp_path, engine=ENGINE)
    assert [entry.name for entry in corpus.entries] == ["u"]
    assert "3 paths" in corpus.notices[0]


def test_directory_named_for_egg_is_read_if_it_has_the_only_audio(tmp_path):
    write(tmp_path / "ema" / "u.ssff", track_file())
    write(tmp_path / "speech_egg" / "u.wav", make_sound())
    assert artmi.load_corpus(tmp_path, engine=ENGINE)[0].audio.rate == 8000


@pytest.mark.parametrize(
    "name", ["File001_splines.csv", "File001US.txt", "x/splines_File001.dat", "File001.egg"]
)
def test_file_of_a_recording_is_never_skipped_in_silence(tmp_path, name):
    write(tmp_path / "File001.wav", make_sound())
    write(tmp_path / name, "Client,Prompt\nann,say it\n")
    write(tmp_path / "File0012.doc", "unrelated")
    rows = artmi.check(tmp_path, jobs=1, engine=ENGINE).rows
    report = " ".join(f"{row['file']} {row['problem']}" for row in rows)
    assert name in report and "File0012" not in report


@pytest.mark.parametrize("name", ["u.1.wav.csv", "u.1.WAV.tsv", "u.1.TextGrid.Table"])
def test_label_file_may_keep_the_extension_of_its_recording(tmp_path, name):
    write(tmp_path / "u.1.ssff", track_file())
    write(tmp_path / name, "start,end,label\n0,0.5,a\n")
    (utterance,) = artmi.load_corpus(tmp_path, engine=ENGINE)
    (tier,) = utterance.tiers
    assert (utterance.name, tier.name, tier.labels) == ("u.1", name.rpartition(".")[2], ("a",))

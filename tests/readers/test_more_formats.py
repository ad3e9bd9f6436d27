import numpy as np
import pytest

import artmi_engine as artmi
import writers
from support import import_parselmouth, read, track, write

SHORT = track(["TT_x", "TT_y", "TT_z"], samples=4)
TABLE = "time,a,b\n0.5,1.5,-2\n0.51,NA,4\n0.52,5,\n"
MLF = """#!MLF!#
"*/u1.rec"
0 2000000 n -310.5 no
2000000 5000000 ow
5000000 5000000 sp
5000000 8000000 g
.
"""


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        "Take 3\n\n" + TABLE.replace("\n", "\r\n\r\n"),
        TABLE.replace(",", ";").replace(".", ",") + ";;\n",
        TABLE.replace(",", "\t").encode("utf-16"),
        TABLE.replace(",\n", ",nan\n").replace(",", "  ").replace("time", "# Time"),
        TABLE.replace(",", ", "),
        TABLE.replace("b\n", "b\ns,mm,mm\n"),
        "a;b;Time\n[mm];;[ms]\n1,5;-2;500\n;4;510\n5;;520\n",
        TABLE.replace("\n", ",\n"),
        "a,b,Time (ms)\n1.5,-2,500\n,4,510\n5,,520\n",
        'time,a,b\n"0,5","1,5",-2\n"0,51",,4\n"0,52",5,\n',
    ],
    ids=range(11),
)
def test_one_table_however_it_is_saved(tmp_path, content):
    signal = read(tmp_path / "a.CSV", content).track
    np.testing.assert_array_equal(signal.samples, [[1.5, -2], [np.nan, 4], [5, np.nan]])
    assert (signal.rate, signal.start, signal.channels) == (pytest.approx(100), 0.5, ("a", "b"))


def test_without_times_an_empty_row_is_a_missing_sample(tmp_path):
    signal = read(tmp_path / "a.csv", "a,b\n1,2\n,\n3,4\n,\n", "csv:rate=100").track
    np.testing.assert_array_equal(signal.samples, [[1, 2], [np.nan, np.nan], [3, 4]])


def test_a_text_column_is_named_and_passed_over(tmp_path):
    contents = read(tmp_path / "a.csv", "trial,time,TT_x\nfast 1,0,5\nfast 1,0.01,6\n")
    assert (contents.track.samples.tolist(), contents.track.rate) == ([[5], [6]], 100)
    assert "trial" in contents.notes[0]


def test_a_row_of_units_under_the_header_of_labels(tmp_path):
    (tier,) = read(tmp_path / "a.csv", "start,end,label\nms,ms,\n0,250,s\n").tiers
    assert list(tier) == [(0, 0.25, "s")]


def test_ndi_saved_again_by_a_spreadsheet(tmp_path):
    saved = writers.ndi(SHORT).replace("\t", ";").replace(".", ",")
    np.testing.assert_array_equal(
        read(tmp_path / "a.csv", saved).track.samples[:, :3], SHORT.samples
    )


def test_ndi_states_gaps_and_the_blank_column(tmp_path):
    block = "\tP01-CH{0}\tFrame\tState\tQ0\tQx\tQy\tQz\tTx\tTy\tTz"
    header = "Wav Time" + block.format(0) + "\t " + block.format(1) + "\r\n"
    row = "{}\tP01-CH0\t4\t{}\t1\t0\t0\t0\t1\t2\t3\t\tP01-CH1\t4\tOK\t1\t0\t0\t0\t{}\t5\t6\n"
    rows = [
        (0.01, "OK", 4),
        (0.02, "Processing Error", 4),
        (0.03, "OK", 4),
        (0.05, "OK", -3.697314e28),
    ]
    signal = read(tmp_path / "a.tsv", header + "".join(row.format(*r) for r in rows)).track
    columns = [signal.channels.index(name) for name in ("P01-CH0_x", "P01-CH1_x")]
    nan = np.nan
    np.testing.assert_array_equal(
        signal.samples[:, columns], [[1, 4], [nan, 4], [1, 4], [nan, nan], [1, nan]]
    )
    assert (signal.rate, signal.start) == (100, 0.01)


def test_an_aligners_empty_segment_labels_nothing_and_praat_keeps_the_next(tmp_path):
    contents = read(tmp_path / "all.mlf", MLF)
    (tier,) = contents.tiers
    assert (tier.name, tier.labels[tier.locate(np.array([0.5]))[0]]) == ("u1", "g")
    artmi.export(contents, tmp_path / "a.TextGrid")
    praat = import_parselmouth().praat
    assert (
        praat.call(
            praat.call("Read from file", str(tmp_path / "a.TextGrid")),
            "Get label of interval",
            1,
            3,
        )
        == "g"
    )


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pos", writers.carstens(SHORT)[:-4], "truncated"),
        ("a.pos", writers.carstens(SHORT)[:30], "header is truncated"),
        ("a.pos", writers.carstens(SHORT).replace(b"00000070", b"99999999"), "header is truncated"),
        ("a.pos", writers.carstens(SHORT, header=False)[:-4], "truncated"),
        ("a.tsv", writers.ndi(SHORT)[:-9], "truncated"),
        ("a.mat", writers.mview(SHORT, artmi.Tier("p", [(0, 1, "a")]))[:-20], "truncated"),
        (
            "a.tsv",
            writers.ndi(SHORT).replace("AudioTime[s]\tMeasId", "MeasId\tAudioTime[s]"),
            "order",
        ),
        ("a.mat", b"MATLAB 7.3 MAT-file", "-v7"),
        ("a.npy", writers.npy(SHORT)[:-4], "truncated"),
        (
            "a.npy",
            writers.npy(SHORT).replace(b"(4, 3), }" + b" " * 11, b"(400000000000, 3), }"),
            "truncated",
        ),
        ("a.npy", writers.npy(SHORT), "3 columns have no names"),
        ("a.csv", TABLE[:-3], "truncated"),
        ("a.csv", TABLE.replace("4", "four"), "four"),
        ("a.csv", "a,b\n1,2\n3,4\n", "no time column"),
        ("a.csv", "time,a\n0,1\n5,2\n10,3\n", "cannot be seconds"),
        ("a.csv", "start,end,label\n0,1,a\n1,x,b\n", "line 3"),
        ("a.csv", "start,end,label\n0,100,a\n100,180,b\n180,300,c\n", "cannot be seconds"),
        ("a.phn", "0 0.5 a\n", "not whole samples"),
        ("a.mlf", MLF[:-2], "truncated inside the entry u1.rec"),
        ("a.mlf", '#!MLF!#\n"*/a.lab" -> "labels"\n', "does not name one utterance"),
        ("a.mlf", '#!MLF!#\n"*/a.lab"\nhello\n.\n', "without times"),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) else "",
)
def test_faults_are_named(tmp_path, name, content, cause):
    with pytest.raises(artmi.DataError, match=f"{name}: .*{cause}"):
        read(tmp_path / name, content)


def test_tables_that_are_no_recordings_are_passed_over(tmp_path):
    write(tmp_path / "u.csv", writers.table(SHORT))
    write(tmp_path / "speakers.csv", "name,age\nann,31\nbo,45\n")
    write(tmp_path / "u.npy", writers.npy(SHORT))
    write(tmp_path / "all.csv", "speaker,utterance,time,TT_x\nann,u,0,1\nann,v,0,2\n")
    write(tmp_path / "notes.txt", "Recorded 2 March\n")
    assert [utterance.name for utterance in artmi.load_corpus(tmp_path)] == ["u"]

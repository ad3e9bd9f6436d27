import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import artmi_engine as artmi
from support import read, track_file

CODES = {"BYTE": "B", "SHORT": "h", "LONG": "i", "FLOAT": "f", "DOUBLE": "d"}


def ssff(*lines, body=b""):
    return "\n".join(["SSFF -- (c) SHLRC", *lines, "-" * 17, ""]).encode() + body


def est(rows, *lines, order="01", frames=None):
    header = [
        "EST_File Track",
        f"DataType {'binary' if order else 'ascii'}",
        f"ByteOrder {order or '01'}",
        f"NumFrames {frames or len(rows)}",
        *lines,
        "EST_Header_End\n",
    ]
    if order:
        body = np.array(rows, "<f4" if order == "01" else ">f4").tobytes()
    else:
        body = "".join("\t".join(map(str, row)) + "\n" for row in rows).encode()
    return "\n".join(header).encode() + body


@given(
    columns=st.lists(
        st.tuples(st.sampled_from(list(CODES)), st.integers(1, 3)), min_size=1, max_size=4
    ),
    machine=st.sampled_from(["IBM-PC", "VAX", "SPARC"]),
    records=st.integers(1, 5),
)
def test_ssff_matches_struct_for_any_columns(tmp_path, columns, machine, records):
    layout = "<>"[machine == "SPARC"] + "".join(CODES[kind] * count for kind, count in columns)
    values = np.arange(records * (len(layout) - 1)).reshape(records, -1) + 1
    lines = [f"Column c{i}  {kind} {count}" for i, (kind, count) in enumerate(columns)]
    body = b"".join(struct.pack(layout, *row) for row in values.tolist())
    content = ssff(f"Machine {machine}", "Record_Freq 6.25e+001", *lines, body=body)
    signal = read(tmp_path / "a.any", content).track
    np.testing.assert_array_equal(signal.samples, values)
    assert (signal.rate, signal.start) == (62.5, 0)


def test_ssff_start_time_counts_once_and_other_lines_not_at_all(tmp_path):
    header = ["Machine SPARC", "Start_Time 2.5", "Record_Freq 50", "scale DOUBLE 3.0"]
    content = ssff(*header, "Column ll SHORT 2", body=struct.pack(">4h", 7, -8, 9, -10))
    signal = read(tmp_path / "a.ssff", content).track
    assert signal.samples.tolist() == [[7, -8], [9, -10]]
    assert signal.channels == ("ll[0]", "ll[1]")
    assert signal.times.tolist() == [2.5, 2.52]


def test_ssff_text_column_is_stepped_over_and_reported(tmp_path):
    lines = ["Machine IBM-PC", "Record_Freq 100", "Column tag CHAR 3", "Column f SHORT 1"]
    contents = read(tmp_path / "a.ssff", ssff(*lines, body=b"abc\x05\x00def\x06\x00"))
    assert contents.track.samples.tolist() == [[5], [6]]
    assert "tag" in contents.notes[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"something else", "not SSFF"),
        (track_file()[:40], "truncated inside"),
        (track_file()[:-3], "truncated"),
        (ssff("Machine VAX", "Record_Freq 1", "Column a FLOAT 1"), "no samples"),
        (ssff("Machine VAX", "Column a FLOAT 1", body=bytes(4)), "no Record_Freq"),
        (ssff("Machine VAX", "Record_Freq 0", "Column a FLOAT 1", body=bytes(4)), "rate of 0"),
        (ssff("Machine VAX", "Record_Freq 1", "Column a HALF 1", body=bytes(4)), "HALF"),
        (ssff("Machine VAX", "Record_Freq 1", "Column a BYTE 999999999", body=b"x"), "truncated"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_ssff(tmp_path, content, cause):
    with pytest.raises(artmi.DataError, match=rf"bad\.ssff: .*{cause}"):
        read(tmp_path / "bad.ssff", content)


@pytest.mark.parametrize("order", ["01", "10", None])
def test_est_break_flag_marks_a_missing_frame(tmp_path, order):
    rows = [[0.005, 1, 1.5, 2], [0.01, 0, 0, 0], [0.015, 1, 5, 6]]
    names = ["Channel_0 T1_py ", "Channel_1 T1_pz"]
    content = est(rows, "NumChannels 2", "BreaksPresent true", *names, order=order)
    signal = read(tmp_path / "a.ema", content).track
    np.testing.assert_array_equal(signal.samples, [[1.5, 2], [np.nan, np.nan], [5, 6]])
    assert (signal.rate, signal.start, signal.channels) == (200, 0.005, ("T1_py", "T1_pz"))


@pytest.mark.parametrize("rate", [500, 200, 100.08])
def test_est_rate_survives_the_rounding_of_long_times(tmp_path, rate):
    rows = np.column_stack([np.arange(1, 400_001) / rate, np.ones(400_000)])
    signal = read(tmp_path / "a.ema", est(rows, "NumChannels 1")).track
    assert signal.rate == pytest.approx(rate, rel=1e-6)


def test_est_skipped_frame_does_not_shift_the_rest(tmp_path):
    rows = [[i / 100, i] for i in range(10) if i != 4]
    signal = read(tmp_path / "a.ema", est(rows, "NumChannels 1")).track
    np.testing.assert_array_equal(signal.samples[:, 0], [0, 1, 2, 3, np.nan, 5, 6, 7, 8, 9])
    assert signal.rate == 100


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (est([[0, 1], [1, 1]], "NumChannels 1", frames=10**11), "truncated"),
        (est([[0, 1], [1, 1], [2, 1]], "NumChannels 1", frames=2), "left over"),
        (est([[0, 1], [1, 1]], "NumChannels 1")[:50], "truncated inside"),
        (est([[0, 1], [2, 1], [1, 1], [1.1, 1]], "NumChannels 1"), "time jumps"),
        (b"words\n", "not an EST track"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_est(tmp_path, content, cause):
    with pytest.raises(artmi.DataError, match=rf"bad\.ema: .*{cause}"):
        read(tmp_path / "bad.ema", content)

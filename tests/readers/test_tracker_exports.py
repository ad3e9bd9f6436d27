"""Tracks as OpenFace, Motive, Nexus, NDI's recorders and MVIEW write them."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import artmi_engine as artmi
import writers
from support import ENGINE, read, track, write


def test_openface_gives_landmarks_in_millimetres_only(tmp_path):
    names = ["gaze_0_x", "gaze_0_y", "gaze_0_z", *(f"eye_lmk_x_{n}" for n in range(400))]
    names += [f"{quantity}{axis}" for quantity in ("pose_T", "pose_R", "p_t") for axis in "xy"]
    names += [f"{axis}_51" for axis in "xyXYZ"]
    rows = [["frame", "timestamp", "success", *names]]
    rows += [[n, n / 25, 1, *range(n, n + len(names))] for n in range(4)]
    content = "".join(", ".join(map(str, row)) + "\n" for row in rows)
    signal = read(tmp_path / "a.csv", content).track
    assert list(artmi.sensor_columns(signal)) == ["51"]
    assert artmi.sensor_track(signal, "51").channels == ("X_51", "Y_51", "Z_51")
    write(tmp_path / "artmi.toml", '[sensors]\n51 = "UL"')
    assert list(artmi.sensor_columns(artmi.load_corpus(tmp_path, engine=ENGINE)[0].ema)) == ["UL"]


@pytest.mark.parametrize(
    ("channels", "expected"),
    [
        ("ul_x_px ul_y_px ul_x_mm ul_y_mm", "ul_x_mm ul_y_mm"),
        ("ul_x_px ul_y_px ul_x ul_y ul_z", "ul_x ul_y ul_z"),
        ("ul_X ul_Y ul_x ul_y ul_z", "ul_x ul_y ul_z"),
        ("ul_x ul_Y", "ul_x ul_Y"),
    ],
)
def test_sensor_never_mixes_sets_of_axes(channels, expected):
    assert artmi.sensor_track(track(channels.split()), "UL").channels == tuple(expected.split())


@pytest.mark.parametrize(("count", "dorsum"), [(3, "T3"), (4, "T4")])
def test_last_numbered_tongue_sensor_is_the_dorsum(count, dorsum):
    signal = track([f"T{n}_{axis}" for n in range(1, count + 1) for axis in "xy"])
    first_channels = [artmi.sensor_track(signal, name).channels[0] for name in ("TD", "TB", "T3")]
    assert first_channels == [f"{dorsum}_x", "T2_x", "T3_x"]


MOTIVE = """Format Version,1.23,Take Name,a,Length Units,Meters,Coordinate Space,Global

,Type,Rigid Body,Rigid Body,Rigid Body Marker,Rigid Body Marker,Marker,Marker,Marker,Marker
,Name,Head,Head,Face:UL,Face:UL,Face:UL,Face:UL,Face:LL,Face:LL
,ID,1,1,2,2,3,3,4,4
,,Rotation,Rotation,Position,Position,Position,Position,Position,Position
Frame,Time (Seconds),X,Y,X,Y,X,Y,X,Y
0,0.00,9,9,8,8,0.001,0.002,,
1,0.01,9,9,8,8,0.003,0.004,0.005,0.006
"""
NEXUS = """Trajectories,,,,,
100,,,,,
,,Ann:UL,,Ann:LL,
Frame,Sub Frame,X,Y,X,Y
,,mm,mm,mm,mm
1,0,1,2,,
2,0,3,4,5,6
"""
MARKER_TABLES = {
    "Motive": MOTIVE,
    "labels first": MOTIVE.replace(",Type,", "Type,,").replace("\n,Name,", "\nName,,"),
    "no labels": MOTIVE.replace(",Type,", ",,").replace("\n,Name,", "\n,,"),
    "semicolons": MOTIVE.replace(",", ";"),
    "Nexus": NEXUS,
}


@pytest.mark.parametrize("name", MARKER_TABLES)
def test_markers_take_the_names_above_their_axes(tmp_path, name):
    write(tmp_path / "a.csv", MARKER_TABLES[name])
    write(tmp_path / "artmi.toml", "rate = 100")
    ema = artmi.load_corpus(tmp_path, engine=ENGINE)[0].ema
    assert (list(artmi.sensor_columns(ema)), ema.unit, ema.rate) == (["UL", "LL"], "mm", 100)
    np.testing.assert_allclose(artmi.sensor_track(ema, "UL").samples, [[1, 2], [3, 4]])
    np.testing.assert_allclose(artmi.sensor_track(ema, "LL").samples, [[np.nan] * 2, [5, 6]])


def make_ndi_lines(layout):
    """Return three sensors, of which the last is missing in the first row."""
    if layout == "status":
        header, rows = ["AudioTime[s]", "MeasId", "WavId"], [[n / 100, n, 0] for n in range(3)]
    else:
        header, rows = ["Wav Time"], [[n / 100] for n in range(3)]
    for sensor in range(3):
        if layout == "status":
            header += [f"Sensor {sensor + 1} Id", f"Sensor {sensor + 1} Status"]
            header += ["X[mm]", "Y[mm]", "Z[mm]", "Q0", "Qx", "Qy", "Qz"]
        else:
            header += [" "] * (sensor == 2)
            header += [
                f"P01-CH{sensor}",
                "Frame",
                "State",
                "Q0",
                "Qx",
                "Qy",
                "Qz",
                "Tx",
                "Ty",
                "Tz",
            ]
        for n, row in enumerate(rows):
            position, is_missing = [sensor + 0.5, n, 7], (sensor, n) == (2, 0)
            if layout == "status":
                row += [sensor, 55, *([""] * 7 if is_missing else [*position, 1, 0, 0, 0])]
            else:
                state = "Tool Missing" if is_missing else "OK"
                row += [" "] * (sensor == 2) + [f"P01-CH{sensor}", n, state, 1, 0, 0, 0, *position]
    return ["\t".join(map(str, row)) for row in (header, *rows)]


def assert_same_ndi_track(directory, layout, lines):
    expected = read(directory / "a.tsv", "\n".join(make_ndi_lines(layout))).track
    actual = read(directory / "b.tsv", "\n".join(lines)).track
    assert actual.channels == expected.channels
    np.testing.assert_array_equal(actual.samples, expected.samples)
    x_columns = [columns["x"] for columns in artmi.sensor_columns(actual).values()]
    np.testing.assert_array_equal(
        actual.samples[:2, x_columns], [[0.5, 1.5, np.nan], [0.5, 1.5, 2.5]]
    )


@pytest.mark.parametrize("layout", ["status", "state"])
def test_any_tab_of_an_ndi_header_may_be_a_space(tmp_path, layout):
    header, *rows = make_ndi_lines(layout)
    for offset in (offset for offset, character in enumerate(header) if character == "\t"):
        assert_same_ndi_track(
            tmp_path, layout, [f"{header[:offset]} {header[offset + 1 :]}", *rows]
        )


@pytest.mark.parametrize(
    ("layout", "heading_count", "number"),
    [("status", 12, "X"), ("status", 12, "1"), ("state", 11, "")],
)
def test_ndi_rows_say_how_many_sensors_there_are(tmp_path, layout, heading_count, number):
    header, *rows = make_ndi_lines(layout)
    header = "\t".join(header.split("\t")[:heading_count]).replace("Sensor 1", f"Sensor {number}")
    assert_same_ndi_track(tmp_path, layout, [header, *rows])


@given(layout=st.sampled_from(["status", "state"]), counts=st.tuples(*[st.integers(0, 2)] * 4))
@settings(max_examples=30)
def test_any_ndi_line_may_end_in_tabs(tmp_path, layout, counts):
    lines = [line + "\t" * n for line, n in zip(make_ndi_lines(layout), counts, strict=True)]
    assert_same_ndi_track(tmp_path, layout, lines)


@pytest.mark.parametrize("sign", ["\N{MINUS SIGN}", "\N{EN DASH}"])
def test_typographic_minus_is_a_minus(tmp_path, sign):
    content = "time,tt_x,tt_y,extra\n0,-1.5,-2e-1,-3\n0.01,-3,4,-5\n".replace("-", sign)
    assert read(tmp_path / "a.csv", content).track.samples.tolist() == [
        [-1.5, -0.2, -3],
        [-3, 4, -5],
    ]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("0,(1.5),2\n0.01,(3),4\n", r"line 2 has '\(1.5\)' in column tt_x"),
        ('0,1,2\n\n0.01,3,"1,204.5"\n', "line 4 has '1,204.5' in column tt_y"),
        ("0,1,2\n0.01,3\n", "line 3 has 2 cells, expected 3"),
        ("0,1,2\n,3,4\n0.02,5,6\n", "sample 2 has no valid time"),
        ("", "no row of numbers below its header"),
    ],
)
def test_refusal_of_a_track_table_names_its_cause(tmp_path, rows, cause):
    with pytest.raises(artmi.DataError, match=cause):
        read(tmp_path / "a.csv", "time,tt_x,tt_y\n" + rows)


def make_mview_array(*items):
    return np.array(list(items), [(name, object) for name in ("NAME", "SRATE", "SIGNAL")])


def test_mview_as_its_own_tools_read_it(tmp_path):
    values = np.arange(80.0).reshape(10, 8)
    recording = make_mview_array(("ACOUSTIC", 16_000, np.ones((1600, 1))), ("TT", 100, values))
    other = make_mview_array(("UL", 100, values), ("LL", 100, values))
    content = writers.matlab(other=other, take_1=recording)
    contents = read(tmp_path / "take-1.mat", content)
    np.testing.assert_array_equal(artmi.sensor_track(contents.track, "TT").samples, values[:, :3])
    assert (contents.audio.rate, contents.notes) == (16_000, [])
    with pytest.raises(artmi.DataError, match="both other and take_1"):
        read(tmp_path / "renamed.mat", content)

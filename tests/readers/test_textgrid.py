import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

import artmi_engine as artmi
from artmi_engine.results.textgrid import textgrid_text
from support import FORMATS, import_parselmouth, needs_recordings, read, write

HEAD = 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0 2 <exists> 1\n'
LABELS = st.text(st.sampled_from('ab ʃé"!\n=<>0-[]😀'), max_size=8)


def short(count, items):
    return f'{HEAD}"IntervalTier" "phones" 0 2 {count}\n{items}'


def intervals(path, content):
    (tier,) = read(path / "a.TextGrid", content).tiers
    return list(tier)


@given(
    labels=st.lists(LABELS, min_size=1, max_size=6),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_any_label_survives_any_encoding(tmp_path, labels, encoding, line_end):
    tier = artmi.Tier("phones", [(i / 7, (i + 1) / 7, label) for i, label in enumerate(labels)])
    content = textgrid_text(tier).replace("\n", line_end).encode(encoding)
    assert intervals(tmp_path, content) == list(tier)


def test_latin_1(tmp_path):
    assert intervals(tmp_path, short(1, '0 2 "é ø"').encode("latin-1")) == [(0, 2, "é ø")]


def test_signs_exponents_decimal_commas_and_comments(tmp_path):
    content = short(3, '-0 3e-05 "a" ! 9 "no"\n3e-05 0,5 "b"\n.5 +2 "c"')
    found = intervals(tmp_path, content)
    assert found == [(0, 0.00003, "a"), (0.00003, 0.5, "b"), (0.5, 2, "c")]
    assert str(found[0][0]) == "0.0"


def test_interval_after_one_of_no_length_is_kept(tmp_path):
    (tier,) = read(tmp_path / "a.TextGrid", short(3, '0 1 "a" 1 1 "sp" 1 2 "b"')).tiers
    assert (tier.labels, tier.zero_length) == (("a", "b"), 1)


def test_chronological(tmp_path):
    content = (
        '"Praat chronological TextGrid text file"\n0 2 ! domain\n2\n"IntervalTier" "p" 0 2\n'
        '"TextTier" "t" 0 2\n1 0 1 "a"\n2 0.5 "H"\n1 1 2 "b"\n'
    )
    phones, tones = read(tmp_path / "a.txt", content).tiers
    assert (list(phones), list(tones)) == ([(0, 1, "a"), (1, 2, "b")], [(0.5, 0.5, "H")])


def binary():
    return b"".join(
        [
            b"ooBinaryFile\x08TextGrid" + struct.pack(">2d?i", 0, 2, True, 1),
            b"\x0cIntervalTier\x00\x01p" + struct.pack(">2di", 0, 2, 2),
            struct.pack(">2dH", 0, 1, 1) + b"a",
            struct.pack(">2d2H", 1, 2, 0xFFFF, 2) + "😀ʃ".encode("utf-16-be"),
        ]
    )


def test_binary(tmp_path):
    assert intervals(tmp_path, binary()) == [(0, 1, "a"), (1, 2, "😀ʃ")]


@pytest.mark.parametrize("whole", [binary(), short(2, '0 1 "a"\n1 2 "bc"').encode()], ids=len)
def test_every_truncation_is_refused(tmp_path, whole):
    for length in range(len(whole)):
        with pytest.raises(artmi.DataError):
            intervals(tmp_path, whole[:length])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (
            short(1, '0 1 "a"\n1 2 "b"'),
            r"tier 'phones' declares 1 intervals, but holds more \(line 7",
        ),
        (short(999999999999, '0 1 "a"'), "tier 'phones' declares .* truncated"),
        (short(2, '0 2.1 "a" 2.1 2 ""'), "interval 2 of tier 'phones' .* ends before it starts"),
        (short(1, '0 2 "a"b"'), "quote"),
        (short(1, '0 +nan "a"'), "no valid time"),
    ],
)
def test_faults_are_named(tmp_path, content, cause):
    with pytest.raises(artmi.DataError, match=rf"a\.TextGrid: .*{cause}"):
        intervals(tmp_path, content)


def labels_in_praat_and_praatio(path):
    call = import_parselmouth().praat.call
    opened = pytest.importorskip("praatio.textgrid").openTextgrid(path, False, "error")
    table = call(call("Read from file", str(path)), "Down to Table", "no", 6, "no", "no")
    rows = range(1, call(table, "Get number of rows") + 1)
    return (
        sorted(call(table, "Get value", row, "text") for row in rows),
        sorted(entry.label for tier in opened.tiers for entry in tier.entries),
    )


TIMES = st.sampled_from([-1, 0, 0.00004, 0.5, 0.5002, 0.5004, 1, 2])


@given(spans=st.lists(st.tuples(TIMES, TIMES).map(sorted), min_size=1, max_size=6))
def test_any_tiers_open_elsewhere_with_all_their_labels(tmp_path, spans):
    tiers = [
        artmi.Tier("p", [(*span, f"i{n}") for n, span in enumerate(spans)]),
        artmi.Tier(
            "p",
            [(at, at, f"p{n}" + '"' * (n == 3)) for n, (at, _) in enumerate(spans)],
            points=True,
        ),
    ]
    path = write(tmp_path / "a.TextGrid", textgrid_text(*tiers))
    labels = sorted(label for tier in tiers for label in tier.labels)
    assert labels_in_praat_and_praatio(path) == (labels, labels)


def test_rounding_is_cut_off_and_a_real_overlap_keeps_its_times(tmp_path):
    tier = artmi.Tier("p", [(0, 1.0001, "a"), (1, 2, "b"), (1.5, 3, "c")])
    first, second = read(tmp_path / "a.TextGrid", textgrid_text(tier)).tiers
    assert list(first) == [(0, 1, "a"), (1, 2, "b"), (2, 3, "")]
    assert (second.name, list(second)) == ("p#2", [(0, 1.5, ""), (1.5, 3, "c")])


@needs_recordings
def test_an_older_emudb_exports_whole(tmp_path):
    contents = artmi.read_file(next(FORMATS.rglob("*0020_annot.json")))
    artmi.export(contents, path := tmp_path / "a.TextGrid")
    labels = sorted(label for tier in contents.tiers for label in tier.labels)
    assert labels_in_praat_and_praatio(path) == (labels, labels)
    assert [tier.name for tier in artmi.read_file(path).tiers] == ["Segment", "TT", "TB", "Word"]

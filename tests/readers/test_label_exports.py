"""Labels as ELAN, Praat, R, aligners and EMU export them."""

import json

import pytest

import artmi_engine as artmi
from support import ENGINE, FORMATS, needs_recordings, read


def read_tiers(path, content):
    return {tier.name: list(tier) for tier in read(path, content).tiers}


ELAN_ROWS = [(0, 1, "at", "a"), (1, 2, "at", "t"), (2, 3, "too", "t"), (3, 4, "too", "u")]


@pytest.mark.parametrize(
    "roles",
    [
        ("Begin Time", "End Time"),
        ("Temps de départ", "temps de fin", "Durée"),
        ("Anfangszeit", "Dauer"),
        ("開始時間", "終了時間"),
    ],
)
@pytest.mark.parametrize("word_rows", [[], [(0, 2, "at", ""), (2, 4, "too", "")]])
@pytest.mark.parametrize("phone_heading", ["phones", "sons"])
def test_elan_word_repeated_for_each_phone_is_one_word(tmp_path, roles, word_rows, phone_heading):
    lines = [[*(f"{role} - ss.msec" for role in roles), "mots", phone_heading]]
    for start, end, *labels in [*word_rows, *ELAN_ROWS]:
        times = [start, end - start] if "Dauer" in roles else [start, end, end - start]
        lines.append([*(f"{time}.0" for time in times[: len(roles)]), *labels])
    assert read_tiers(tmp_path / "a.txt", "\n".join(map("\t".join, lines))) == {
        "mots": [(0, 2, "at"), (2, 4, "too")],
        phone_heading: [(start, end, phone) for start, end, _, phone in ELAN_ROWS],
    }


@pytest.mark.parametrize(
    ("intervals", "expected"),
    [
        ([(0, 1, "?"), (1, 2, "a"), (2, 3, "?")], ["", "a", ""]),
        ([(0, 1, "a"), (1, 2, "?"), (2, 3, "t")], ["a", "", "t"]),
        ([(1, 2, "?"), (2, 3, "a"), (4, 5, "t")], ["?", "a", "t"]),
        ([(0, 1, "<p:>"), (1, 2, "?"), (2, 3, "a")], ["<p:>", "?", "a"]),
    ],
)
def test_question_mark_in_a_praat_table(tmp_path, intervals, expected):
    rows = "".join(f"{start}\tphones\t{label}\t{end}\n" for start, end, label in intervals)
    contents = read(tmp_path / "a.Table", "tmin\ttier\ttext\ttmax\n" + rows)
    assert (list(contents.tiers[0].labels), len(contents.notes)) == (expected, 1)


def test_missing_value_is_an_empty_label_unless_quoted(tmp_path):
    content = '"start","end","phone"\n0,1,{}\n1,2,"a"\n'
    assert read(tmp_path / "a.csv", content.format("NA")).tiers[0].labels == ("", "a")
    assert read(tmp_path / "a.csv", content.format('"NA"')).tiers[0].labels == ("NA", "a")


@pytest.mark.parametrize(
    ("content", "missing"),
    [
        ("start,phone\n0,a\n1,t\n", "end"),
        ("end;label\n1;a\n2;t\n", "start"),
        ("start,end\n0,1\n1,2\n", "label"),
    ],
)
def test_label_table_names_the_column_that_it_lacks(tmp_path, content, missing):
    with pytest.raises(artmi.DataError, match=f"but no {missing} column"):
        read(tmp_path / "a.csv", content)


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("a.trans", "0.000000,-0.120000,{},,,\n-0.120000,0.2,dh,the,the end,1\n"),
        ("a.lab", "0 -0.12 {}\n-0.12 0.2 dh\n"),
        ("a.csv", "start,end,phone\n0,-0.12,{}\n-0.12,0.2,dh\n"),
    ],
)
def test_reversed_pause_is_left_out_but_a_reversed_phone_is_refused(tmp_path, name, template):
    contents = read(tmp_path / name, template.format("sil"))
    assert list(contents.tiers[0]) == [(-0.12, 0.2, "dh")]
    assert "ends before it starts" in contents.notes[0]
    with pytest.raises(artmi.DataError, match="ends before it starts"):
        read(tmp_path / name, template.format("k"))


def test_emudb_items_take_their_times_through_links(tmp_path):
    def make_level(name, kind, items):
        labelled = [
            {"id": item_id, "labels": [{"name": name, "value": label}], **times}
            for item_id, label, times in items
        ]
        return {"name": name, "type": kind, "items": labelled}

    segments = [(n, "abc"[n], {"sampleStart": 100 * n + 0.5, "sampleDur": 99}) for n in range(3)]
    levels = [
        make_level("Word", "ITEM", [(20, "abc", {}), (21, "unlinked", {})]),
        make_level("Syllable", "ITEM", [(10, "S", {}), (11, "W", {})]),
        make_level("Phonetic", "SEGMENT", segments),
    ]
    links = [{"fromID": a, "toID": b} for a, b in [(20, 10), (20, 11), (10, 0), (10, 1), (11, 2)]]
    content = json.dumps({"sampleRate": 100, "levels": levels, "links": links})
    tiers = read_tiers(tmp_path / "a_annot.json", content)
    assert (tiers["Word"], tiers["Syllable"]) == ([(0, 3, "abc")], [(0, 2, "S"), (2, 3, "W")])
    assert "level Word" in read(tmp_path / "a_annot.json", content).notes[0]


@needs_recordings
def test_real_emudb_hierarchy():
    contents = artmi.read_file(FORMATS / "emudb" / "msajc003_annot.json", engine=ENGINE)
    tiers = {tier.name: list(tier) for tier in contents.tiers}
    assert [len(tiers[name]) for name in ("Word", "Syllable", "Phoneme")] == [7, 12, 33]
    assert tiers["Text"][0] == (pytest.approx(0.187425), pytest.approx(0.674175), "amongst")

"""Speaker and utterance tables, as R, pandas and spreadsheets save them."""

import contextlib
import csv
import io
import unicodedata
import zipfile
from dataclasses import replace
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import artmi_engine as artmi
from artmi_engine.corpus.lists import Listed
from artmi_engine.data.sheets import read_records
from support import ENGINE, noise_utterances, track_file, write

TRACK = track_file(samples=40)
OPEN_XML = "http://schemas.openxmlformats.org"
RELATIONSHIPS = f"{OPEN_XML}/officeDocument/2006/relationships"


def make_workbook(*worksheets, merged="Z1:Z1"):
    def format_cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        return f"<c><v>{value}</v></c>"

    def format_relationships(*targets):
        links = "".join(
            f'<Relationship Id="r{n}" Type="{RELATIONSHIPS}/{kind}" Target="{target}"/>'
            for n, (kind, target) in enumerate(targets)
        )
        return (
            f'<Relationships xmlns="{OPEN_XML}/package/2006/relationships">{links}</Relationships>'
        )

    indices, stream = range(len(worksheets)), io.BytesIO()
    sheets = "".join(f'<sheet name="S{n}" sheetId="{n + 1}" r:id="r{n}"/>' for n in indices)
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("_rels/.rels", format_relationships(("officeDocument", "xl/workbook.xml")))
        archive.writestr(
            "xl/workbook.xml",
            f'<workbook xmlns:r="{RELATIONSHIPS}"><sheets>{sheets}</sheets></workbook>',
        )
        targets = [("worksheet", f"worksheets/{n}.xml") for n in indices]
        archive.writestr("xl/_rels/workbook.xml.rels", format_relationships(*targets))
        for n, rows in enumerate(worksheets):
            body = "".join(f"<row>{''.join(map(format_cell, row))}</row>" for row in rows)
            merges = f'<mergeCells><mergeCell ref="{merged}"/></mergeCells>'
            content = f"<worksheet><sheetData>{body}</sheetData>{merges}</worksheet>"
            archive.writestr(f"xl/worksheets/{n}.xml", content)
    return stream.getvalue()


def load(directory, recordings, tables):
    for name in recordings.split():
        write(directory / f"{name}.ssff", TRACK)
        write(directory / f"{name}.lab", "0 0.1 a\n0.1 0.2 t\n")
    for name, content in tables.items():
        write(directory / name, content)
    return artmi.load_corpus(directory, engine=ENGINE)


def get_values(corpus, key):
    return {f"{e.speaker}/{e.name}": e.metadata.get(key, "") for e in corpus.entries}


WORKSHEET = [["Speakers"], [], ["speaker", "group", "age"], [1, "patient", 61], [2, "control", 58]]
SPEAKER_TABLES = {
    "write.csv": '"","speaker","group","age"\n"1",1,"patient",61\n"2",2,"control",58\n',
    "write.table": '"speaker" "group" "age"\n"1" "01" "patient" 61\n"2" "02" "control" 58\n',
    "write.table with tabs": "speaker\tgroup\tage\n1\t01\tpatient\t61\n2\t02\tcontrol\t58\n",
    "to_csv": ",speaker,group,age\n0,01,patient,61\n1,02,control,58\n",
    "to_csv twice": ",Unnamed: 0,speaker,group,age\n0,0,1.0,patient,61\n1,1,2.0,control,58\n",
    "title": "Speakers;;\nspeaker;group;age\n01;patient;61\n02;control;58\n",
    "title with year": "Participants, 2024\ngroup,age,speaker\npatient,61,01\ncontrol,58,02\n",
    "title as wide": "Speakers, old, young\nspeaker,group,age\n01,patient,61\n02,control,58\n",
    "title in prose": "List of speakers\nspeaker;group;age\n01;patient;61\n02;control;58\n",
    "title above id": "Participants, 2024\nid,group,age\n01,patient,61\n02,control,58\n",
    "participant_id": "participant_id\tgroup\tage\n01\tpatient\t61\n02\tcontrol\t58\n",
    "padding": "sep=,\nSpeaker , Group , Age,\n'01, patient ,61,\n,,,\n02,control,58\n",
}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *(pytest.param("speakers.csv", text, id=key) for key, text in SPEAKER_TABLES.items()),
        pytest.param("Speakers.TSV", SPEAKER_TABLES["participant_id"], id="tsv"),
        pytest.param("speakers.xlsx", make_workbook([["notes"]], WORKSHEET), id="xlsx"),
    ],
)
def test_any_export_gives_the_clean_table(tmp_path, name, content):
    corpus = load(tmp_path, "01/u 02/u", {name: content})
    assert [entry.metadata for entry in corpus.entries] == [
        {"group": "patient", "age": "61"},
        {"group": "control", "age": "58"},
    ]
    assert (corpus.notices, list(corpus.provenance["metadata"])) == ((), [name])


@pytest.mark.parametrize(
    ("content", "key", "expected"),
    [
        ('"age, years";speaker;group\n61;ann;a\n', "age, years", "61"),
        ('"","group"\n"ann","patient"\n', "group", "patient"),
        ("speaker,role\nann,participant\n", "role", "participant"),
        ("id,speaker,group\n7,ann,patient\n", "group", "patient"),
    ],
)
def test_unusual_headers(tmp_path, content, key, expected):
    assert get_values(load(tmp_path, "ann/u", {"speakers.csv": content}), key) == {
        "ann/u": expected
    }


@pytest.mark.parametrize(
    ("tables", "cause"),
    [
        (
            {"speakers.csv": "speaker,group\n1,a\n"},
            "line 2 names '1', which could be '001' or '01'",
        ),
        ({"speakers.csv": "speaker,group\n01,a\n01,b\n"}, "line 3 gives '01' other values"),
        ({"speakers.csv": "speaker,group\n,a\n"}, "line 2 has no speaker"),
        ({"speakers.csv": "speaker,dose\n01,1,5\n001,2\n"}, "line 2 does not fit the header"),
        ({"utterances.csv": "speaker,file,rate\n01,u,a\n,u,b\n"}, "line 3 has no speaker"),
        ({"speakers.xlsx": "speaker,group\n"}, "no workbook"),
        ({"speakers.xlsx": make_workbook(WORKSHEET, WORKSHEET)}, "worksheets 'S0' and 'S1'"),
        (
            {"speakers.csv": "id,age\n01,5", "speakers.tsv": "id\tage\n01\t6"},
            "keep one of the files",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_ambiguous_or_damaged_table_is_refused(tmp_path, tables, cause):
    with pytest.raises(artmi.DataError, match=f"{list(tables)[-1]}: .*{cause}"):
        load(tmp_path, "01/u 001/u", tables)


def test_merged_cell_applies_to_each_of_its_rows(tmp_path):
    workbook = make_workbook([["speaker", "group"], ["ann", "patient"], ["bo"]], merged="B2:B3")
    corpus = load(tmp_path, "ann/u bo/u", {"speakers.xlsx": workbook})
    assert get_values(corpus, "group") == {"ann/u": "patient", "bo/u": "patient"}


def test_table_without_a_key_column_is_a_warning(tmp_path):
    corpus = load(tmp_path, "1/u 2/u", {"speakers.csv": ",Sprecher,Gruppe\n1,x,a\n2,y,b\n"})
    assert not corpus.entries[0].metadata
    assert "without a speaker column" in corpus.provenance["unread_files"]["speakers.csv"]


def test_exact_name_takes_precedence_over_a_number(tmp_path):
    corpus = load(tmp_path, "01/u 1/u 02/u", {"speakers.csv": "speaker,age\n1,5\n02,6\n2,7\n"})
    assert get_values(corpus, "age") == {"01/u": "", "02/u": "6", "1/u": "5"}
    assert corpus.notices == (
        "speakers.csv names 2, which the corpus lacks",
        "speakers.csv has no row for 01",
    )


@pytest.mark.parametrize("name", ["0000", "0", "0000.wav", "0000.TextGrid", r"ann\0000.ssff"])
def test_utterance_name_may_have_an_extension_or_lose_its_zeros(tmp_path, name):
    corpus = load(tmp_path, "ann/0000", {"utterances.csv": f"file,rate\n{name},slow\n"})
    assert (get_values(corpus, "rate"), corpus.notices) == ({"ann/0000": "slow"}, ())


@pytest.mark.parametrize("heading", ["speaker", "participant", "Subject ID", "talker"])
def test_row_reaches_only_its_speaker(tmp_path, heading):
    corpus = load(tmp_path, "ann/u1 bob/u1", {"utterances.csv": f"{heading},utterance,x\nann,u1,y"})
    assert get_values(corpus, "x") == {"ann/u1": "y", "bob/u1": ""}
    listed = Listed(write(tmp_path / "list.txt", f"{heading},utterance\nann,u1\n"))
    listed.require_among(corpus.entries)
    assert [entry in listed for entry in corpus.entries] == [True, False]


def test_row_reaches_only_its_utterance(tmp_path):
    corpus = load(tmp_path, "a/u a/u.1 a/u.2", {"utterances.csv": "utterance,x\nu.1,y\nu.3,z\n"})
    assert get_values(corpus, "x") == {"a/u": "", "a/u.1": "y", "a/u.2": ""}
    listed = Listed(["u.1"])
    listed.require_among(corpus.entries)
    assert [entry.name for entry in corpus.entries if entry in listed] == ["u.1"]


def test_row_reaches_only_its_session(tmp_path):
    load(tmp_path, "day1/u day2/u", {"utterances.csv": "session,utterance,x\nday1,u,y\nday2,u,z"})
    corpus = artmi.load_corpus(tmp_path, one_speaker=True, engine=ENGINE)
    assert [entry.metadata["x"] for entry in corpus.entries] == ["y", "z"]


def test_key_column_is_the_one_that_names_recordings(tmp_path):
    corpus = load(tmp_path, "a/u", {"utterances.csv": "recording,file,x\nfirst try,u.wav,y\n"})
    assert get_values(corpus, "x") == {"a/u": "y"}


@pytest.mark.parametrize("marker", ["NA", "", "#N/A", "NaN", "n/a", "-", "?"])
def test_missing_value_is_no_group(tmp_path, marker):
    table = f"speaker,group\nNA,patient\nbo,{marker}\n"
    corpus = load(tmp_path, "NA/u bo/u cy/u", {"speakers.csv": table})
    assert get_values(corpus, "group") == {"NA/u": "patient", "bo/u": "", "cy/u": ""}
    assert corpus.notices == ("speakers.csv has no row for cy", "speakers.csv has no group for bo")


def test_speaker_without_a_value_does_not_stop_an_analysis(tmp_path):
    corpus = load(tmp_path, "ann/u bo/u", {"speakers.csv": "speaker,group\nann,patient\n"})
    write(tmp_path / "bo" / "u.ssff", track_file(samples=41))  # A copy would count once.
    rows = artmi.tokens(corpus, jobs=1, engine=ENGINE).rows
    assert {(row["speaker"], row.get("group") or None) for row in rows} == {
        ("ann", "patient"),
        ("bo", None),
    }


@pytest.mark.parametrize(
    ("key", "values", "expected"),
    [
        ("group", ["patient", "patient", "Patient", "patient."], ["patient"] * 4),
        ("group", ["bègue", unicodedata.normalize("NFD", "bègue")], ["bègue"] * 2),
        ("group", ["late onset", "late\N{NO-BREAK SPACE} onset"], ["late onset"] * 2),
        ("group", ["PATIENT", "patient.", "patient"], ["patient"] * 3),
        ("text", ["It’s", "It's"], ["It's"] * 2),
        ("sex", ["f", "f", "F"], ["f"] * 3),
        ("dose", ["1", "1.0", "1.1", "1.10", "1,5"], ["1", "1", "1.1", "1.10", "1,5"]),
        ("age", ["61.0", float("nan"), None], ["61", "", ""]),
        ("target", ["s", "S", "?"], ["s", "S", "?"]),
        ("word", ["PERmit", "perMIT", "null"], ["PERmit", "perMIT", "null"]),
        ("voiced", ["+", "-"], ["+", "-"]),
        ("medication", ["None", "levodopa"], ["None", "levodopa"]),
    ],
)
def test_spellings_of_one_value_are_joined(key, values, expected):
    (utterance,) = noise_utterances(1)
    corpus = artmi.Corpus(
        replace(utterance, name=f"u{n}", metadata={key: value}) for n, value in enumerate(values)
    )
    assert [entry.metadata[key] for entry in corpus] == expected
    is_joined = key != "age" and len(set(expected)) < len(set(values))
    assert any("were joined" in notice for notice in corpus.notices) == is_joined


CELLS = st.text('ab1 ,;|\t"é', max_size=6).map(str.strip)


@given(
    values=st.lists(CELLS, min_size=1, max_size=5),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    title=st.sampled_from(["", "Speakers\n", "Participants, 2024\n\n", "# Exported: 2024\n"]),
    has_row_names=st.booleans(),
)
@settings(max_examples=80)
def test_written_table_is_read_back(tmp_path, values, separator, quoting, title, has_row_names):
    rows = [["", "speaker", "note"], *([str(n), f"p{n}", value] for n, value in enumerate(values))]
    stream = io.StringIO()
    writer = csv.writer(stream, delimiter=separator, quoting=quoting)
    writer.writerows(row if has_row_names else row[1:] for row in rows)
    path = write(tmp_path / "a.csv", title + stream.getvalue())
    records = read_records(path, "speakers?|participants?", "speaker,note")[1].values()
    assert [[row["speaker"], row.get("note", "")] for row in records] == [r[1:] for r in rows[1:]]


@given(
    content=st.sampled_from([*map(str.encode, SPEAKER_TABLES.values()), make_workbook(WORKSHEET)]),
    edits=st.lists(st.tuples(st.integers(0, 2000), st.sampled_from(b'\n",; \t\0')), max_size=3),
)
@settings(max_examples=100)
def test_damaged_table_gives_records_or_a_data_error(tmp_path, content, edits):
    name, damaged = "a.xlsx" if content.startswith(b"PK") else "a.csv", bytearray(content)
    for offset, byte in edits:
        damaged[offset % len(damaged)] = byte
    with contextlib.suppress(artmi.DataError):
        path = write(tmp_path / name, bytes(damaged))
        keys, _ = read_records(path, "speaker|id", "speaker,group", allow_row_names=True)
        assert set(keys) <= {"speaker", "id", ""}

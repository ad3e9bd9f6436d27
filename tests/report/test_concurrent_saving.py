"""Several runs in one output directory, killed runs, and inputs that lie among the outputs."""

import errno
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import filelock
import pytest

import artmi_engine as artmi
from artmi_engine.results.output import written_whole
from support import write


def save_result(directory, name, **tables):
    result = artmi.Result("check", [{"file": name}], {}, tables)
    result.save(directory, overwrite=True, report=False)


def list_names(directory):
    return {path.name for path in directory.iterdir()}


RESULT_FILES = {"results.json", "results.csv", ".results.json.artmi"}


def test_second_run_waits_until_the_first_has_swapped(tmp_path, monkeypatch):
    save_result(tmp_path, "earlier")
    is_swapping, may_continue, replace = threading.Event(), threading.Event(), Path.replace

    def pause_first_move(source, target):
        replace(source, target)
        if not is_swapping.is_set():
            is_swapping.set()
            assert may_continue.wait(30)

    monkeypatch.setattr(Path, "replace", pause_first_move)
    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(save_result, tmp_path, "first", extra=[{"a": 1}])
        assert is_swapping.wait(30)
        second = pool.submit(save_result, tmp_path, "second")
        with pytest.raises(TimeoutError):
            second.result(0.3)
        may_continue.set()
        first.result(), second.result()
    assert list_names(tmp_path) == RESULT_FILES
    assert artmi.load_result(tmp_path).rows == [{"file": "second"}]
    assert "second" in (tmp_path / "results.csv").read_text()


def test_abandoned_draft_is_cleared_and_a_live_one_is_not(tmp_path):
    write(tmp_path / ".artmi-0a1b2c3d" / "files" / "results.csv", "left by a killed run")
    write(tmp_path / ".artmi-earlier-0a1b2c3d" / "results.json", "left by a killed swap")
    write(tmp_path / ".artmi-notes" / "mine.txt", "mine")
    with written_whole([tmp_path / "export.csv"], overwrite=False) as (draft,):
        draft.write_text("exported")
        save_result(tmp_path, "result")
    assert list_names(tmp_path) == RESULT_FILES | {"export.csv", ".artmi-notes"}


def test_file_system_without_native_locks(tmp_path, monkeypatch):
    def refuse(_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(filelock.FileLock, "acquire", refuse)
    save_result(tmp_path, "result")
    assert list_names(tmp_path) == RESULT_FILES


@pytest.mark.skipif(os.name != "posix", reason="it compares POSIX modes")
def test_drafts_have_the_permissions_of_an_ordinary_directory(tmp_path):
    (reference := tmp_path / "reference").mkdir()
    with written_whole([tmp_path / "a.csv"], overwrite=False) as (draft,):
        modes = {parent.stat().st_mode for parent in draft.parents[:2]}
    assert modes == {reference.stat().st_mode}


def test_overwrite_keeps_the_input_of_the_run(cli, lab, tmp_path):
    rows = [{"speaker": "synthetic_a", "utterance": "sentence0002"}]
    save_result(tmp_path, "checked", exclude=rows, summary=rows)
    exclude = tmp_path / "exclude.csv"
    expected = exclude.read_bytes()
    options = ["--exclude", exclude, "--out", exclude.parent, "--overwrite", "--no-report"]
    assert cli("tokens", lab, "--speaker", "synthetic_a", *options).status == 0
    assert exclude.read_bytes() == expected and not exclude.with_name("summary.csv").exists()


def test_output_never_replaces_an_input(cli, lab, tmp_path):
    table = tmp_path / "labels.csv"
    call = ["export", lab, "--what", "labels", "--out", table]
    assert cli(*call, "--speaker", "synthetic_a").status == 0
    expected = table.read_bytes()
    cli(*call, "--exclude", table, "--overwrite").fails(2, "labels.csv is an input")
    assert table.read_bytes() == expected

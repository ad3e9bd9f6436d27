import re
import threading

import pytest

import artmi_engine as artmi
from artmi_engine.cli import progress as shown
from artmi_engine.parallel import progress
from artmi_engine.parallel.progress import listening
from artmi_engine.parallel.remote import in_processes
from support import ENGINE

READING = "Reading synthetic_a"


@pytest.fixture
def clock(monkeypatch):
    class Clock:
        now = 0.0

        def monotonic(self):
            return self.now

    monkeypatch.setattr(shown, "time", fake := Clock())
    return fake


def words_at(clock, total, reports):
    pace = shown.Pace()
    for clock.now, done in reports:
        words = pace.time_left("task", done, total)
    return words


def test_the_time_left_follows_the_recent_pace(clock):
    assert words_at(clock, 10, [(0, 0), (2, 1), (4, 2)]) == "about 16 s left"
    assert words_at(clock, 10, [(0, 0), (60, 1)]) == "about 9 min left"
    slow_then_quick = [(0, 0), (100, 1), *((100 + 10 * i, 1 + i) for i in range(1, 5))]
    assert words_at(clock, 10, slow_then_quick) == "about 50 s left"
    assert words_at(clock, 10, [(0, 0), (5, 10), (50, 0), (51, 1)]) == "about 9 s left"


def test_a_slow_first_file_is_not_taken_for_the_pace_of_a_thousand(clock):
    reports = [(0, 0), *((9 + i / 100, i) for i in range(1, 202))]
    assert words_at(clock, 1000, reports[:2]) == ""
    assert words_at(clock, 1000, reports) == "about 8 s left"


@pytest.mark.parametrize("jobs", [1, 2])
def test_shares_of_nested_work_add_up_and_never_fall(jobs):
    heard = []

    def outer(_):
        artmi.in_threads(lambda _: artmi.report_share(0.5), range(2), jobs)

    with listening(lambda *report: heard.append(report)):
        artmi.in_threads(outer, range(3), jobs, "Task")
    done = [done for _, done, _ in heard]
    assert done == sorted(done) and (heard[0], heard[-1]) == (("Task", 0, 3), ("Task", 3, 3))
    assert done[1] == 0.25


def test_another_process_reports_while_it_works(tmp_path):
    def task(_):
        artmi.report_progress("Far away", 1, 2)
        for _ in range(600):
            if (tmp_path / "heard").exists():
                return True
            threading.Event().wait(0.1)
        return False

    with listening(lambda name, *_: name == "Far away" and (tmp_path / "heard").touch()):
        assert list(in_processes([task, task], 2, "Stage")) == [True, True]


@pytest.mark.parametrize(
    "words",
    [
        "pipeline --stream TT",
        "check",
        "tokens --gesture TT",
        "sweep lag --stream TT --quantizer bins --ms=0,20",
        "sweep size --stream TT",
        "timecourse --stream TT --ms=-40,-20",
        "classify --stream TT --factor manner --classifier hmm:gaussians=1",
        "cluster --stream TT --samples 2",
        "invert --stream TT",
    ],
)
def test_an_analysis_says_how_long_its_own_work_will_take(cli, lab, monkeypatch, words):
    for name in ("SECONDS_TO_FIRST_LINE", "SECONDS_BETWEEN_LINES", "LEAST_SECONDS_TO_JUDGE"):
        monkeypatch.setattr(shown, name, 0)
    monkeypatch.setattr(progress, "QUICK_SECONDS", 0)
    outcome = cli(*words.split(), lab / "synthetic_a", "--json")
    tasks = set(re.findall(r"^(.*): \d+ of \d+, about \d+ (?:s|min) left$", outcome.err, re.M))
    assert outcome.status == 0 and tasks - {"Finding files", "Computing features", READING}


def test_a_program_gets_whole_steps(lab):
    steps = []
    options = {"stream": "TT", "speaker": "synthetic_a", "engine": ENGINE}
    artmi.pipeline(lab, progress=lambda *step: steps.append(step), **options)
    assert {type(done) for _, done, _ in steps} == {int}
    assert steps[0][0] == "Finding files" and steps[-1] == ("Estimating synthetic_a", 1, 1)

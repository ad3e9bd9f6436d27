"""`--jobs` alone decides how many threads compute, and a host program gets its settings back."""

import json
import os
import subprocess
import sys
import threading

import pytest
from threadpoolctl import threadpool_info

import artmi_engine as artmi
from artmi_engine.thread_limits import SINGLE_THREAD_ENVIRONMENT, limit_native_threads

SCRIPT = """
import json, os, sys
import numpy as np
from threadpoolctl import threadpool_info
import artmi_engine as artmi

def get_thread_counts():
    return {pool["filepath"]: pool["num_threads"] for pool in threadpool_info()}

class Probe(artmi.Estimator):
    name = "probe"

    def score(self, sample, context):
        import pyarrow, sklearn.cluster
        pyarrow.cpu_count()
        during.append(get_thread_counts())
        return 0.0

if sys.argv[2] == "early":
    import sklearn.cluster
during, before = [], get_thread_counts()
corpus = artmi.synthetic_corpus(speakers=1, utterances=10, audio=False)
artmi.pipeline(corpus, stream=["TT", "UL"], estimator=Probe(), jobs=int(sys.argv[1]))
restored = {name: os.environ.get(name) for name in json.loads(sys.argv[3])}
after = get_thread_counts() | {"arrow": sys.modules["pyarrow"].cpu_count()}
print(json.dumps([before, during, after, restored]))
"""


@pytest.mark.skipif(os.process_cpu_count() < 2, reason="pools have one thread anyway")
@pytest.mark.parametrize("import_time", ["early", "late"])
@pytest.mark.parametrize("jobs", [1, 2])
def test_native_pools_have_one_thread_during_an_analysis_only(jobs, import_time):
    variables = list(SINGLE_THREAD_ENVIRONMENT)
    environment = {name: value for name, value in os.environ.items() if name not in variables}
    output = subprocess.check_output(
        [sys.executable, "-c", SCRIPT, str(jobs), import_time, json.dumps(variables)],
        env=environment | {"OMP_NUM_THREADS": "2"},
    )
    before, during, after, restored = json.loads(output)
    assert (len(during[0]) > len(before)) == (import_time == "late")
    assert {count for counts in during for count in counts.values()} == {1}
    assert set(after.values()) == {2}
    assert restored == dict.fromkeys(variables) | {"OMP_NUM_THREADS": "2"}


def test_limit_lasts_until_the_last_concurrent_caller_exits():
    def get_blas_thread_counts():
        return {pool["num_threads"] for pool in threadpool_info() if "numpy" in pool["filepath"]}

    has_entered, may_exit = threading.Event(), threading.Event()

    def hold_limit():
        with limit_native_threads():
            has_entered.set()
            may_exit.wait(timeout=30)

    original_counts = get_blas_thread_counts()
    thread = threading.Thread(target=hold_limit)
    with limit_native_threads():
        thread.start()
        assert has_entered.wait(timeout=30)
    counts_while_held = get_blas_thread_counts()
    may_exit.set()
    thread.join()
    assert (counts_while_held, get_blas_thread_counts()) == ({1}, original_counts)


@pytest.mark.parametrize(("item_count", "jobs", "expected"), [(1, 4, 4), (2, 4, 2), (5, 2, 1)])
def test_threads_share_the_available_jobs(item_count, jobs, expected):
    actual = artmi.in_threads(lambda _: artmi.get_available_jobs(), range(item_count), jobs)
    assert actual == [expected] * item_count
    assert artmi.get_available_jobs() == 1

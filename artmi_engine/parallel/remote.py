"""Tasks in other processes, or on a Dask cluster."""

import io
import os
import pickle
import time
from annotationlib import Format, get_annotations
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, closing, nullcontext
from functools import partial
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from types import FunctionType
from typing import Any, TypeAliasType

import cloudpickle

from artmi_engine.errors import ArtmiError, UsageError, WorkerError, counted
from artmi_engine.parallel.lifetime import block_interrupts, exit_with_parent
from artmi_engine.parallel.progress import listening, report_progress, tracked
from artmi_engine.parallel.relay import relaying, writing_to
from artmi_engine.thread_limits import limit_native_threads

type Task[Outcome] = Callable[[int], Outcome]
"""Called with the cores that it may use."""

STAGE = "Analysing speakers"
IDLE_SECONDS, CONNECT_SECONDS, POLL_SECONDS = 10, 10, 0.25


class _TaskPickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, obj: object) -> Any:
        """Pickle a script's `type` aliases by value, as cloudpickle does its classes."""
        if isinstance(obj, TypeAliasType) and obj.__module__ == "__main__":
            constructor = partial(TypeAliasType, type_params=obj.__type_params__)
            return constructor, (obj.__name__, obj.__value__)
        if isinstance(obj, FunctionType) and obj.__module__ == "__main__":
            try:
                get_annotations(obj)
            except NameError:  # cloudpickle evaluates them, despite imports under TYPE_CHECKING.
                obj.__annotations__ = get_annotations(obj, format=Format.STRING)
        return super().reducer_override(obj)


def packed(task: Task[Any]) -> bytes:
    try:
        _TaskPickler(stream := io.BytesIO()).dump(task)
        return stream.getvalue()
    except Exception as error:  # Whatever a method holds decides the kind.
        raise WorkerError(
            f"a method cannot be sent to another process ({error}); use --jobs 1 and no --scheduler"
        ) from error


def run_packed(task: bytes, jobs: int, release: str | None = None, note: Path | None = None) -> Any:
    if release and (own := version("artmi")) != release:
        raise WorkerError(f"a worker has artmi {own}, not {release}; install the same everywhere")
    try:
        unpacked = pickle.loads(task)
    except Exception as error:
        raise WorkerError(f"a worker lacks a plugin ({error}); install it there") from error
    with limit_native_threads(), listening(writing_to(note) if note else None):
        return unpacked(jobs)


def in_processes[Outcome](
    tasks: Sequence[Task[Outcome]], jobs: int, stage: str
) -> Iterator[Outcome]:
    """Outcomes in order, as they come. Cores that are left over become each process's threads."""
    from joblib import Parallel, delayed

    processes = min(jobs, len(tasks))
    parallel = Parallel(
        processes,
        "loky",
        "generator",
        batch_size=1,
        idle_worker_timeout=IDLE_SECONDS,
        initializer=exit_with_parent,
        initargs=(os.getpid(),),
    )
    try:
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            # At the start and the end, a count of tasks says nothing of the time left.
            watched = {0, *range(len(tasks) - processes, len(tasks))}
            notes = [Path(folder, str(i)) if i in watched else None for i in range(len(tasks))]
            calls = [
                delayed(run_packed)(packed(task), jobs // processes, note=note)
                for task, note in zip(tasks, notes, strict=True)
            ]
            with ExitStack() as stack:
                with block_interrupts():
                    outcomes = stack.enter_context(closing(parallel(calls)))
                for note in tracked(notes, stage):
                    with relaying(note) if note else nullcontext():
                        outcome = next(outcomes)
                    yield outcome
    except BrokenExecutor as error:
        raise WorkerError("a worker was killed, most likely for memory; lower --jobs") from error


def on_cluster[Outcome](tasks: Sequence[Task[Outcome]], address: str, jobs: int) -> list[Outcome]:
    """Dask gives a lost worker's task to another, and drops ours when we disconnect."""
    try:
        import distributed
    except ImportError as error:
        raise UsageError('--scheduler takes Dask; run `pip install "dask[distributed]"`') from error

    payloads, release = list(map(packed, tasks)), version("artmi")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WorkerError(f"no Dask scheduler answers at {address}; check the address") from error
    with client:
        try:
            futures = client.map(run_packed, payloads, jobs=jobs, release=release, pure=False)
            while waiting := [future for future in futures if future.status != "finished"]:
                for future in filter(distributed.Future.done, waiting):
                    future.result()  # raises
                stage = f"{STAGE} on {counted(len(client.nthreads()), 'worker')}"
                report_progress(stage, len(futures) - len(waiting), len(futures))
                time.sleep(POLL_SECONDS)
            return client.gather(futures)
        except ArtmiError, MemoryError:
            raise
        except Exception as error:  # Dask has many: a lost scheduler, a task that kills workers.
            cause = f"{type(error).__name__}: {error}".partition("\n")[0][:200]
            raise WorkerError(f"the cluster at {address} failed ({cause}); see its logs") from error

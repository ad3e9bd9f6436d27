"""Where the speakers' tasks run: here, in other processes, or on a cluster."""

from collections.abc import Iterable, Sequence

from artmi_engine.errors import UsageError
from artmi_engine.methods.options import RUNNING, Options, option
from artmi_engine.parallel.remote import STAGE, Task, in_processes, on_cluster

# With fewer utterances, starting processes takes longer than they save.
LEAST_FOR_PROCESSES = 200


class Workers(Options):
    jobs: int | None = option(None, "Cores to use. Default: all.", panel=RUNNING)
    scheduler: str | None = option(
        None, "Send speakers to this Dask cluster.", metavar="ADDRESS", panel=RUNNING
    )

    @property
    def cores(self) -> int:
        from joblib import cpu_count

        if self.jobs is None or self.jobs == -1:
            return 1 if self.scheduler else cpu_count()
        if self.jobs < 1:
            raise UsageError(
                f"{self.jobs} jobs is out of range; use 1 or more, or -1 for every core"
            )
        return self.jobs

    def outcomes[Outcome](self, tasks: Sequence[Task[Outcome]], stored: int) -> Iterable[Outcome]:
        """Return each task's outcome, to be consumed under `limit_native_threads`.

        `stored` counts the tasks' utterances that are on disk, and so cheap to send.
        """
        if self.scheduler:
            return on_cluster(tasks, self.scheduler, self.cores)
        if min(self.cores, len(tasks)) > 1 and stored >= LEAST_FOR_PROCESSES:
            return in_processes(tasks, self.cores, STAGE)
        return (task(self.cores) for task in tasks)

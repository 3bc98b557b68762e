"""The tasks that Hydra's submitit launcher submits: recorded, awaited and cancelled."""

import math
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hydra.core.utils import JobReturn, JobStatus
lazy import submitit

from pdebench.files import write_atomically
from pdebench.runs.folder import RunFolder, runs_below
from pdebench.runs.report import record_failure

MOST_IN_ARRAY = 1000  # Slurm's MaxArraySize is 1,001 unless the cluster raises it
_SLURM = "slurm "
# Any other state, also an unknown one, may still run. The last two are those of submitit_local.
_ENDED = (
    *("BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "TIMEOUT"),
    *("FINISHED", "INTERRUPTED"),
)


def record_task(folder: RunFolder, cluster: str, job_id: str) -> None:
    write_atomically(folder.task, f"{cluster} {job_id}")


def queued(folders: list[RunFolder]) -> set[Path]:
    """Those whose task Slurm still holds, pending or running."""
    tasks = (
        {own: own.task.read_text() for own in folders if own.task.exists()} if shutil.which("sacct") else {}
    )
    jobs = {
        own.path: submitit.SlurmJob(own.path, task.removeprefix(_SLURM))
        for own, task in tasks.items()
        if task.startswith(_SLURM)
    }
    live = {path: job for path, job in jobs.items() if not job.state.startswith(_ENDED)}
    for path, job in [*live.items()][:1]:
        print(
            f"{len(live)} jobs are left to Slurm, which still has them, such as {job.job_id} ({job.state}). "
            f"If it has forgotten one, delete its record, as in: rm {RunFolder(path).task}",
            file=sys.stderr,
        )
    return {*live}


@contextmanager
def supervising(sweep: Path, folders: list[RunFolder] | None, stop_file: Path) -> Iterator[None]:
    """The launcher gives its tasks to nobody and gives up at the first dead one, so it gets our executor."""
    original = submitit.AutoExecutor

    class Executor(original):  # type: ignore[valid-type, misc]
        def map_array(self, launcher: Any, *columns: Sequence[Any]) -> list[_Ended]:
            numbers, tasks = columns[2], _Tasks(sweep, self.cluster, stop_file, [])
            try:
                for start in range(0, len(numbers), MOST_IN_ARRAY):
                    if stop_file.exists():
                        break
                    own = slice(start, start + MOST_IN_ARRAY)
                    tasks.jobs += super().map_array(launcher, *(column[own] for column in columns))
                    for number, job in zip(numbers[own], tasks.jobs[own], strict=True) if folders else ():
                        record_task(folders[number], self.cluster, job.job_id)  # type: ignore[index]
            finally:  # also if a later array was refused
                ended = tasks.awaited()
            return ended + [_Ended()] * (len(numbers) - len(ended))

    submitit.AutoExecutor = Executor  # type: ignore[misc]
    try:
        yield
    finally:
        submitit.AutoExecutor = original  # type: ignore[misc]


@dataclass(frozen=True)
class _Ended:
    """What the launcher asks of a task. One without a result counts as infinitely wrong."""

    returned: JobReturn | None = None

    def results(self) -> list[JobReturn]:
        return [self.returned or JobReturn(status=JobStatus.COMPLETED, _return_value=math.inf)]


@dataclass
class _Tasks:
    sweep: Path
    cluster: str
    stop_file: Path
    jobs: list[Any]

    def awaited(self) -> list[_Ended]:
        """Local tasks see the stop file and end. Slurm's may not have begun."""
        for job in self.jobs:
            while not (job.paths.result_pickle.exists() or job.state.startswith(_ENDED)):
                if self.cluster == "slurm" and self.stop_file.exists():
                    self._cancel()
                    return []
                time.sleep(0.2)
        ended, deaths = [], {}
        for job in self.jobs:
            has_result = job.paths.result_pickle.exists() or job.state == "COMPLETED"
            ended.append(_Ended(job.results()[0] if has_result and not job.exception() else None))
            if ended[-1].returned is None and not self.stop_file.exists():
                deaths[job.job_id] = f"Task {job.job_id} died ({job.state}); see {job.paths.folder}"
        self._release(deaths)
        return ended

    def _cancel(self) -> None:
        arrays = dict.fromkeys(job.job_id.partition("_")[0] for job in self.jobs)
        subprocess.run(["scancel", *arrays], check=True)
        print(f"Cancelled on Slurm: {', '.join(arrays)}", file=sys.stderr)
        self._release({})

    def _release(self, deaths: dict[str, str]) -> None:
        """The lock waits for a task that is saving its best solution."""
        names = {f"{self.cluster} {job.job_id}": job.job_id for job in self.jobs}
        for folder in runs_below(self.sweep):
            if folder.task.exists() and (job_id := names.get(folder.task.read_text())):
                with folder.locked(wait=True):
                    if job_id in deaths and folder.config.exists():
                        record_failure(folder, deaths[job_id])
                    folder.task.unlink()

"""A sweep's job in a process of its own: a crash costs one row, and the memory comes back."""

import multiprocessing
import os
import sys
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

lazy import submitit

from pdebench.cli.main import main
from pdebench.cli.slurm import record_task
from pdebench.runs.folder import RunFolder
from pdebench.runs.report import objective, record_failure
from pdebench.training.signals import STOP_SIGNALS, on_signals

# Jobs are forked from a server that has loaded these, which takes as long as an easy job itself.
_PRELOADED = [
    "pdebench.cli.run",
    "pdebench.runs.solving",
    "pdebench.collocation.method",
    "pdebench.plots.run",
    "scipy.stats",
]
_POLL = 0.5  # seconds


@dataclass(frozen=True)
class Worker:
    """A launcher may send this to another process or machine; only the file system is shared."""

    arguments: list[str]  # for `pdebench resume`
    references: Path
    stop_file: Path  # it appears when the whole sweep is to stop
    is_task: bool  # of submitit, and so in a process of its own already
    sweep_process: int = field(default_factory=os.getpid)

    def run(self, folder: RunFolder, title: str) -> float:
        """The job's error, for a sweeper that optimises."""
        if folder.config.exists() and not self.stop_file.exists():
            self._run(folder, title)
        return objective(folder.read_result())

    def _run(self, folder: RunFolder, title: str) -> None:
        cancelled = threading.Event()
        folder.log.touch()
        status = (self._in_this_process if self.is_task else self._in_a_child)(folder, cancelled)
        with folder.locked(wait=True):  # a signal to the whole group ends the server before its child
            if not (folder.result.exists() or cancelled.is_set() or self.stop_file.exists()):
                last_line = folder.log.read_text(errors="replace").strip().rpartition("\n")[2]
                reason = f"killed by signal {-status}" if status < 0 else last_line.removeprefix("pdebench: ")
                record_failure(folder, reason)
        outcome = (folder.read_result() or {"status": "unfinished"})["status"]
        print(f"{title}: {outcome} ({folder.path})", file=sys.stderr, flush=True)

    def _in_this_process(self, folder: RunFolder, cancelled: threading.Event) -> int:
        """Slurm preempts with SIGTERM and then SIGUSR2. submitit must get both, to queue the task again."""

        def watch() -> None:
            while not self.stop_file.exists():
                time.sleep(_POLL)
            cancelled.set()

        environment = submitit.JobEnvironment()
        record_task(folder, environment.cluster, environment.job_id)
        threading.Thread(target=watch, daemon=True).start()
        return self._resume(folder, signals=(), stop=cancelled)

    def _in_a_child(self, folder: RunFolder, cancelled: threading.Event) -> int:
        os.environ["PYTHONSAFEPATH"] = "1"  # or the server would import from the working directory
        multiprocessing.set_start_method("spawn" if sys.platform == "win32" else "forkserver", force=True)
        multiprocessing.set_forkserver_preload(_PRELOADED)
        child = multiprocessing.Process(target=self._as_child, args=(folder, dict(os.environ)))
        # The sweep's own process has its handlers already.
        with on_signals(() if os.getpid() == self.sweep_process else STOP_SIGNALS, cancelled.set):
            child.start()
            try:
                while child.is_alive() and not (cancelled.is_set() or self.stop_file.exists()):
                    child.join(_POLL)
            finally:
                child.terminate()  # a run that is still going keeps its best solution
            child.join()
        return child.exitcode or 0

    def _as_child(self, folder: RunFolder, environment: dict[str, str]) -> None:
        os.environ.clear()  # the server has that of the first job, and hydra.job.env_set may differ
        os.environ.update(environment)
        sys.exit(self._resume(folder))

    def _resume(self, folder: RunFolder, **controls: Any) -> int:
        with folder.log.open("ab") as output:
            for descriptor in (1, 2):
                os.dup2(output.fileno(), descriptor)
        words = ["resume", str(folder.path), *self.arguments]
        return main(words, references=self.references, waits=True, **controls)

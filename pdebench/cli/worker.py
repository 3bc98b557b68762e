"""A sweep's job in a process of its own: a crash costs one row, and the memory comes back."""

import multiprocessing
import os
import sys
import threading
from dataclasses import dataclass, field
from pathlib import Path

from pdebench.cli.main import main
from pdebench.runs.folder import RunFolder
from pdebench.runs.report import job_report, objective
from pdebench.training.signals import STOP_SIGNALS, on_signals

# Jobs are forked from a server that has loaded these, which takes as long as an easy job itself.
_PRELOADED = [
    "pdebench.cli.run",
    "pdebench.runs.solving",
    "pdebench.collocation.method",
    "pdebench.plots.run",
]


@dataclass(frozen=True)
class Worker:
    """A launcher may send this to another process or machine; only the file system is shared."""

    arguments: list[str]  # for `pdebench resume`
    stop_file: Path  # it appears when the whole sweep is to stop
    sweep_process: int = field(default_factory=os.getpid)

    def run(self, folder: RunFolder, title: str) -> float:
        """The job's error, for a sweeper that optimises."""
        if folder.config.exists() and not self.stop_file.exists():
            self._run(folder, title)
        return objective(folder.read_result())

    def _run(self, folder: RunFolder, title: str) -> None:
        cancelled = threading.Event()
        folder.log.touch()
        # The sweep's own process has its handlers already.
        with on_signals(() if os.getpid() == self.sweep_process else STOP_SIGNALS, cancelled.set):
            status = self._resume(folder, cancelled)
        if not (folder.result.exists() or cancelled.is_set() or self.stop_file.exists()):
            last_line = folder.log.read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2]
            reason = f"killed by signal {-status}" if status < 0 else last_line.removeprefix("pdebench: ")
            folder.write_result(job_report(folder.read_job(), "failed", reason))
        outcome = (folder.read_result() or {"status": "unfinished"})["status"]
        print(f"{title}: {outcome} ({folder.path})", file=sys.stderr, flush=True)

    def _resume(self, folder: RunFolder, cancelled: threading.Event) -> int:
        os.environ["PYTHONSAFEPATH"] = "1"  # or the server would import from the working directory
        multiprocessing.set_start_method("spawn" if sys.platform == "win32" else "forkserver", force=True)
        multiprocessing.set_forkserver_preload(_PRELOADED)
        words = ["resume", str(folder.path), *self.arguments]
        child = multiprocessing.Process(target=_job, args=(folder.log, words, dict(os.environ)))
        child.start()
        try:
            while child.is_alive() and not (cancelled.is_set() or self.stop_file.exists()):
                child.join(0.5)
        finally:
            child.terminate()  # a run that is still going keeps its best solution
        child.join()
        return child.exitcode or 0


def _job(log: Path, words: list[str], environment: dict[str, str]) -> None:
    os.environ.clear()  # the server has that of the first job, and hydra.job.env_set may differ
    os.environ.update(environment)
    with log.open("ab") as output:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(output.fileno(), stream.fileno())
    sys.exit(main(words))

"""A sweep's job in a process of its own: a crash costs one row, and the memory comes back."""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from pdebench.runs.folder import RunFolder
from pdebench.runs.report import job_report
from pdebench.training.signals import STOP_SIGNALS, on_signals


@dataclass(frozen=True)
class Worker:
    """A launcher may send this to another process or machine; only the file system is shared."""

    folders: list[Path]
    overrides: list[str]
    stop_file: Path  # it appears when the whole sweep is to stop
    sweep_process: int = field(default_factory=os.getpid)

    def run(self, index: int) -> None:
        if self.stop_file.exists():
            return
        folder, cancelled = RunFolder(self.folders[index]), threading.Event()
        # The sweep's own process has its handlers already.
        with on_signals(() if os.getpid() == self.sweep_process else STOP_SIGNALS, cancelled.set):
            status = self._resume(folder, cancelled)
        if not (folder.result.exists() or cancelled.is_set() or self.stop_file.exists()):
            last_line = folder.log.read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2]
            reason = f"killed by signal {-status}" if status < 0 else last_line.removeprefix("pdebench: ")
            folder.write_result(job_report(folder.read_job(), "failed", reason))
        outcome = (folder.read_result() or {"status": "unfinished"})["status"]
        print(
            f"job {index + 1} of {len(self.folders)}: {outcome} ({folder.path})", file=sys.stderr, flush=True
        )

    def _resume(self, folder: RunFolder, cancelled: threading.Event) -> int:
        command = [sys.executable, "-P", "-m", "pdebench", "resume", str(folder.path), *self.overrides]
        with folder.log.open("ab") as log:
            child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        try:
            while child.poll() is None and not (cancelled.is_set() or self.stop_file.exists()):
                with suppress(subprocess.TimeoutExpired):
                    child.wait(0.5)
        finally:
            child.terminate()  # a run that is still going keeps its best solution
        return child.wait()

"""One process's share of a run: check, train, score, write."""

import signal
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock

from pdebench.configuration.amend import amended
from pdebench.configuration.compose import reference_job
from pdebench.configuration.job import Job
from pdebench.configuration.overrides import Overrides
from pdebench.runs import methods
from pdebench.runs.folder import RunFolder
from pdebench.runs.precision import double_precision
from pdebench.runs.reference import read_reference, score_against_answer, score_against_table
from pdebench.runs.report import is_complete, job_report, versions
from pdebench.runs.result import Result, load_result
from pdebench.runs.storage import load_tree, save_tree
from pdebench.runs.verdict import verdict
from pdebench.training.clock import Clock
from pdebench.training.display import progress_display
from pdebench.training.loop import Checkpoint, train
from pdebench.training.signals import on_signals


@dataclass(frozen=True)
class Controls:
    """How the caller takes part."""

    progress: bool = False
    signals: tuple[signal.Signals, ...] = (signal.SIGINT,)
    started: float = field(default_factory=time.perf_counter)
    trust: bool = False  # whether a run folder may name code
    references: Path | None = None  # where the jobs of a sweep share the default solver's answers


class Runner:
    """Making one refuses bad input, so that nothing need be written before."""

    def __init__(
        self,
        job: Job,
        controls: Controls,
        stored: dict[str, Any] | None = None,
        stop: threading.Event | None = None,
    ) -> None:
        self.job, self.controls, self.stored = job, controls, stored
        self.clock = Clock(controls.started, stored["seconds"] if stored else None)
        self.stop = stop or threading.Event()
        self.module = methods.method_module(job.settings)
        with double_precision(self.job.source), self.clock.watching_compiler():
            self.problem = methods.build_problem(job.source)
            methods.check_problem(self.problem)
            self.method = self.module.create(self.problem, job.settings)
            self._table = read_reference(self.problem, job) if job.reference_table else None

    def run(self, folder: RunFolder | None) -> Result:
        """The caller holds the folder's lock."""
        with on_signals(self.controls.signals, self.stop.set):
            return self._solve(None) if folder is None else self._solve_and_write(folder)

    def _solve_and_write(self, folder: RunFolder) -> Result:
        """result.json is written last: it marks a whole folder."""
        try:
            result = self._solve(folder)
            result.write_outputs(folder)
        except Exception as error:
            folder.write_result(job_report(self.job, "failed", f"{type(error).__name__}: {error}"))
            raise
        result.report["seconds"] = self.clock.seconds()
        folder.write_result(result.report)
        return result

    def _solve(self, folder: RunFolder | None) -> Result:
        settings = self.job.settings

        def save(checkpoint: Checkpoint) -> None:
            self.stored = vars(checkpoint) | {
                "optimizer": settings.as_dict()["optimizer"],
                "tol": settings.tol,
            }
            if folder is not None:
                save_tree(folder.checkpoint, self.stored)
                folder.write_history(checkpoint.history)

        with double_precision(self.job.source), progress_display(self.controls.progress) as show:
            outcome, ending, history = train(
                self.method, settings, self._resumed(), self.clock, self.stop, save, show
            )
            status, reason = verdict(outcome, ending, settings.tol)
            restored = self.module.restore(self.problem, settings, outcome.solution)
            scores = {} if status == "failed" or outcome.is_blank else self._scores(restored)
        if scores.pop("is_interrupted", False):
            ending = "signal"
            status, reason = verdict(outcome, ending, settings.tol)
        entries = {
            "estimated_error": outcome.estimated_error,
            "ending": ending,
            "iterations": history[-1]["iteration"] if history else 0,
            "device": "cpu",
            **outcome.details,
            **scores,
            "notes": outcome.notes + scores.get("notes", []),
            "seconds": self.clock.seconds(),
            "versions": versions(),
        }
        report = job_report(self.job, status, reason, entries)
        result = Result(self.job, report, history, outcome.solution, outcome.figures, self.stored)
        result.restored = restored
        return result

    def _scores(self, solution: Any) -> dict[str, Any]:
        """A reference is computed after training, and off the run's clock."""
        settings = self.job.settings
        if self._table:
            return score_against_table(solution, self._table, settings)
        scores = methods.score(solution, settings)
        if not settings.test.against or scores["relative_l2"] is not None:
            return scores
        with self.clock.paused():
            reference = self._default_answer()
        return score_against_answer(solution, reference, settings)

    def _default_answer(self) -> Result:
        """Jobs that share a folder for it wait for the first of them."""
        job, shared = reference_job(self.job), self.controls.references
        controls = Controls(self.controls.progress, signals=())
        if shared is None:
            return Runner(job, controls, stop=self.stop).run(None)
        folder = RunFolder(shared / job.fingerprint())
        shared.mkdir(exist_ok=True)
        with FileLock(folder.path.with_suffix(".lock")):
            if not folder.config.exists():
                folder.create(job)
            return resume(folder, {}, controls, self.stop)

    def _resumed(self) -> Checkpoint | None:
        if self.stored is None:
            return None
        # New options, such as more steps or a lower tol, reopen a run that had finished.
        settings = self.job.settings.as_dict()
        same_options = all(
            self.stored.get(key, settings[key]) == settings[key] for key in ("optimizer", "tol")
        )
        return Checkpoint(
            self.stored["state"], self.stored["history"], self.stored["finished"] and same_options
        )


def resume(
    folder: RunFolder, overrides: Overrides, controls: Controls, stop: threading.Event | None = None
) -> Result:
    folder.open_job(controls.trust)  # no lock file is left in a folder that is not a run's
    with folder.locked():
        job = amended(folder.open_job(controls.trust), overrides)
        if (
            not overrides.keys() - job.settings.objects
            and folder.solution.exists()
            and is_complete(folder.read_result())
        ):
            return load_result(folder, job)
        runner = Runner(
            job, controls, load_tree(folder.checkpoint) if folder.checkpoint.exists() else None, stop
        )
        folder.result.unlink(missing_ok=True)
        folder.write_job(job)
        return runner.run(folder)

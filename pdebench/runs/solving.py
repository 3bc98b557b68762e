"""One process's share of a run: check, train, score, write."""

import signal
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pdebench.configuration.amend import amended
from pdebench.configuration.compose import reference_job
from pdebench.configuration.job import Job
from pdebench.configuration.overrides import Overrides, plain
from pdebench.errors import noting
from pdebench.runs import methods
from pdebench.runs.earlier import kept, stands
from pdebench.runs.folder import RunFolder
from pdebench.runs.locks import locked
from pdebench.runs.precision import double_precision
from pdebench.runs.reference import read_reference, score_against_answer, score_against_table
from pdebench.runs.report import Report, is_complete, is_usable, job_report, record_failure, versions
from pdebench.runs.result import Result, load_checkpoint, load_result
from pdebench.runs.storage import save_tree
from pdebench.runs.verdict import verdict
from pdebench.training.clock import Clock
from pdebench.training.display import Row, progress_display
from pdebench.training.loop import CUT_SHORT, Checkpoint, train
from pdebench.training.signals import on_signals


@dataclass(frozen=True)
class Controls:
    """How the caller takes part."""

    progress: bool = False
    signals: tuple[signal.Signals, ...] = (signal.SIGINT,)
    started: float = field(default_factory=time.perf_counter)
    trust: bool = False  # whether a run folder may name code
    references: Path | None = None  # where the jobs of a sweep share the default solver's answers
    waits: bool = False  # for another process that works in the folder
    stop: threading.Event = field(default_factory=threading.Event)  # set, it acts as a signal does


class Runner:
    """Making one refuses bad input, so that nothing need be written before."""

    def __init__(
        self,
        job: Job,
        controls: Controls,
        stored: dict[str, Any] | None = None,
        earlier: Result | None = None,
    ) -> None:
        self.job, self.controls, self.stored, self.earlier = job, controls, stored, earlier
        self.clock = Clock(controls.started, stored["seconds"] if stored else None)
        self.module = methods.method_module(job.settings)
        with double_precision(self.job.source), self.clock.watching_compiler(), noting() as self._notes:
            self.problem = methods.build_problem(job.source)
            methods.check_problem(self.problem)
            self.method = self.module.create(self.problem, job.settings)
            self._table = read_reference(self.problem, job) if job.reference_table else None

    def run(self, folder: RunFolder | None) -> Result:
        """The caller holds the folder's lock."""
        with on_signals(self.controls.signals, self.controls.stop.set):
            return self._solve(None) if folder is None else self._solve_and_write(folder)

    def _solve_and_write(self, folder: RunFolder) -> Result:
        """result.json is written last: it marks a whole folder."""
        try:
            result = self._solve(folder)
            result.write_outputs(folder)
        except Exception as error:
            with suppress(OSError):  # the first error says more
                record_failure(folder, f"{type(error).__name__}: {error}")
            raise
        result.report["seconds"] = self.clock.seconds()
        folder.write_result(result.report)
        return result

    def _solve(self, folder: RunFolder | None) -> Result:
        settings, resumed, has_same_options = self.job.settings, self._resumed(), self._has_same_options()

        def save(checkpoint: Checkpoint) -> None:
            self.stored = vars(checkpoint) | {
                "optimizer": settings.as_dict()["optimizer"],
                "tol": settings.tol,
            }
            if folder is not None:
                save_tree(folder.checkpoint, self.stored)
                if not self.earlier or _extends(checkpoint.history, self.earlier.history):
                    folder.write_history(checkpoint.history)

        display = progress_display(self.controls.progress, lambda: self.clock.seconds()["total"])
        with double_precision(self.job.source), display as show:
            outcome, ending, history = train(
                self.method, settings, resumed, self.clock, self.controls.stop, save, show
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
            "notes": self._notes + outcome.notes + scores.get("notes", []),
            "seconds": self.clock.seconds(),
            "versions": versions(),
        }
        report = job_report(self.job, status, reason, entries)
        if earlier := self.earlier:
            has_ended, was_cut_short = is_complete(report, self.job), earlier.report["ending"] in CUT_SHORT
            if stands(earlier.report, report, has_ended and was_cut_short and has_same_options):
                return self._scored_again(earlier, kept(earlier.report, report, has_ended))
        result = Result(self.job, report, history, outcome.solution, outcome.figures, self.stored)
        result.restored = restored
        return result

    def _scored_again(self, earlier: Result, report: Report) -> Result:
        """`test` may have changed."""
        if is_usable(report):
            with double_precision(self.job.source):
                scores = self._scores(earlier.restored)
            report |= plain(
                {key: own for key, own in scores.items() if key not in ("notes", "is_interrupted")}
            )
        return replace(earlier, report=report, checkpoint=self.stored)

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
        controls = Controls(signals=(), waits=True, stop=self.controls.stop)
        if shared is None:
            return Runner(job, controls).run(None)
        folder = RunFolder(shared / job.fingerprint())
        shared.mkdir(exist_ok=True)
        with locked(folder.path.with_suffix(".lock"), wait=True):
            if not folder.config.exists():
                folder.create(job)
            return resume(folder, {}, controls)

    def _has_same_options(self) -> bool:
        """New ones, such as more steps or a lower tol, reopen a run that had finished."""
        settings, stored = self.job.settings.as_dict(), self.stored or {}
        return all(stored.get(key, settings[key]) == settings[key] for key in ("optimizer", "tol"))

    def _resumed(self) -> Checkpoint | None:
        if (stored := self.stored) is None:
            return None
        return Checkpoint(stored["state"], stored["history"], stored["finished"] and self._has_same_options())


def _extends(history: list[Row], start: list[Row]) -> bool:
    return [row["seconds"] for row in history[: len(start)]] == [row["seconds"] for row in start]


def resume(folder: RunFolder, overrides: Overrides, controls: Controls) -> Result:
    folder.open_job(controls.trust)  # no lock file is left in a folder that is not a run's
    with folder.locked(controls.waits):
        job, report = amended(folder.open_job(controls.trust), overrides), folder.read_result()
        result = load_result(folder, job) if report and folder.solution.exists() else None
        if result and not overrides.keys() - job.settings.objects and is_complete(report, job):
            return result
        earlier = result if result and result.status != "failed" else None
        stored = result.checkpoint if result else load_checkpoint(folder)
        runner = Runner(job, controls, stored, earlier)
        if not earlier:
            folder.result.unlink(missing_ok=True)
        folder.write_job(job)
        return runner.run(folder)

"""What a solve gives back."""

from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pdebench.configuration.job import Job
from pdebench.errors import InputError
from pdebench.runs import methods
from pdebench.runs.folder import RunFolder
from pdebench.runs.precision import double_precision
from pdebench.runs.report import Report, is_usable, report_text
from pdebench.runs.solution import Solution
from pdebench.runs.storage import load_tree, save_tree
from pdebench.training.display import Row
from pdebench.training.method import State
lazy from pdebench.plots.canvas import stamped
lazy from pdebench.plots.run import plot_run


@dataclass(repr=False, eq=False)
class Result:
    job: Job
    report: Report  # the content of result.json
    history: list[Row]
    parameters: State
    figures: State = field(default_factory=dict)
    checkpoint: dict[str, Any] | None = None

    @property
    def status(self) -> str:
        """converged, stopped, unreliable, failed or interrupted."""
        return self.report["status"]

    @property
    def usable(self) -> bool:
        """Whether the answer holds to `estimated_error`: the command's exit status 0."""
        return is_usable(self.report)

    @property
    def estimated_error(self) -> float | None:
        return self.report["estimated_error"]

    @property
    def relative_l2(self) -> float | None:
        return self.report["relative_l2"]

    @property
    def value(self) -> float | None:
        """u(0, start) of a BSDE problem."""
        return self.report.get("value")

    @cached_property
    def solution(self) -> Solution:
        if self.job.settings.method == "bsde":
            raise InputError(
                "a BSDE run holds u at its starting point only: read `value` in result.json. "
                "From Python, `gradient_at` gives the learned gradient at other points."
            )
        return Solution(self.restored)

    def gradient_at(self, t: float, points: ArrayLike) -> np.ndarray:
        """A BSDE problem's learned ∇u, the hedge or control, at [n, dimension] points that paths visit."""
        if self.job.settings.method != "bsde":
            raise InputError("`gradient_at` is for BSDE problems; use `solution.evaluate(points, ['u_x'])`")
        return self.restored.gradient_at(t, points)

    @cached_property
    def restored(self) -> Any:
        """The method's own solution object, which needs double precision switched on."""
        settings = self.job.settings
        with double_precision(self.job.source):
            problem = methods.build_problem(self.job.source)
            return methods.method_module(settings).restore(problem, settings, self.parameters)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a run's folder, which `load` and the command both read. Another run's folder is refused."""
        folder = RunFolder(Path(path))
        folder.create(self.job)
        with folder.locked():
            if self.checkpoint is not None:
                save_tree(folder.checkpoint, self.checkpoint)
            self.write_outputs(folder)
            folder.write_result(self.report)

    def write_outputs(self, folder: RunFolder) -> None:
        save_tree(folder.solution, {"parameters": self.parameters, "figures": self.figures})
        folder.write_history(self.history)
        if not self.job.settings.plots:
            return
        try:
            folder.plots.mkdir(exist_ok=True)
            with double_precision(self.job.source), stamped("" if self.usable else self.status.upper()):
                plot_run(folder.plots, self.restored, self.history, self.figures, self.report)
        except Exception as error:  # a picture is never worth the result
            self.report["notes"].append(f"Some plots could not be drawn: {error!r}")

    def __repr__(self) -> str:
        return report_text(self.report)


def load_checkpoint(folder: RunFolder) -> dict[str, Any] | None:
    return load_tree(folder.checkpoint) if folder.checkpoint.exists() else None


def load_result(folder: RunFolder, job: Job) -> Result:
    """`job` is the folder's own."""
    report = folder.read_result()
    if report is None or not folder.solution.exists():
        raise InputError(f"'{folder.path}' holds no finished solution; run: pdebench resume {folder.path}")
    stored = load_tree(folder.solution)
    checkpoint = load_checkpoint(folder)
    return Result(job, report, folder.read_history(), stored["parameters"], stored["figures"], checkpoint)

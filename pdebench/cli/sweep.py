"""`pdebench -m`, resuming a sweep, and `pdebench summarize`."""

import math
import sys
import uuid
from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from pdebench.cli.overrides import is_for_hydra, read_changes, read_words
from pdebench.cli.worker import Worker
from pdebench.configuration.amend import amended
from pdebench.configuration.compose import job_of
from pdebench.configuration.job import Job
from pdebench.configuration.request import Request
from pdebench.configuration.session import Session, quoted
from pdebench.errors import InputError
from pdebench.runs.folder import RunFolder
from pdebench.runs.report import Report, blank_report, is_complete, is_usable
from pdebench.runs.summary import Run, read_runs, write_summary
from pdebench.training.signals import STOP_SIGNALS, on_signals

Task = Callable[[Worker, DictConfig], float]


@dataclass(frozen=True)
class _Planned:
    folder: RunFolder
    job: Job | Report  # the report of one that was refused

    @classmethod
    def of(cls, config: DictConfig, request: Request) -> _Planned:
        hydra = HydraConfig.get()
        folder = RunFolder(Path(hydra.runtime.cwd, hydra.runtime.output_dir))
        try:
            return cls(folder, job_of(config, request))
        except InputError as error:
            labels = {k: v for k, v in request.overrides_of(hydra.overrides.task).items() if k != "problem"}
            return cls(
                folder, blank_report("failed", str(error), unquote(hydra.runtime.choices["problem"]), labels)
            )

    def write(self) -> None:
        if isinstance(self.job, Job):
            self.folder.create(self.job)
        else:
            self.folder.path.mkdir(parents=True, exist_ok=True)
            self.folder.write_result(self.job)


def start_sweep(session: Session, request: Request, first: DictConfig) -> int:
    """A grid's folders are all written first, so that a job is no more than a resume, wherever it runs."""
    sweeper, sweep = first.hydra.sweeper, session.sweep_folder(first)
    is_grid = sweeper._target_.endswith(".BasicSweeper")
    if is_grid:
        rows = enumerate(request.combinations(dict(sweeper.params or {}), session.loader()))
        plan = [_Planned.of(session.compose(words, number, sweep), request) for number, words in rows]
    else:
        plan = [_Planned.of(session.compose(request.first(), 0, sweep), request)]
    jobs = [own.job for own in plan if isinstance(own.job, Job)]
    if not jobs and isinstance(refused := plan[0].job, dict) and (is_grid or not sweeper.get("params")):
        raise InputError(refused["reason"])
    if len({own.folder.path for own in plan}) < len(plan):
        raise InputError("hydra.sweep.subdir gives two jobs one folder; add ${hydra.job.num} to it")
    for own in plan:
        own.folder.require_free()
    for own in plan if is_grid else ():
        own.write()
    task = partial(_planned_job, [own.folder for own in plan]) if is_grid else partial(_proposed_job, request)
    print(
        f"{len(plan) if is_grid else 'The sweeper proposes the'} jobs -> {sweep}", file=sys.stderr, flush=True
    )
    _launch(session, request.words, task, sweep, sweep, ["--trust"])
    return _conclude(sweep, first.plots is True)


def _planned_job(folders: list[RunFolder], worker: Worker, _: DictConfig) -> float:
    number = int(HydraConfig.get().job.num)
    return worker.run(folders[number], f"job {number + 1} of {len(folders)}")


def _proposed_job(request: Request, worker: Worker, config: DictConfig) -> float:
    if worker.stop_file.exists():
        return math.inf
    (own := _Planned.of(config, request)).write()
    return worker.run(own.folder, f"job {int(HydraConfig.get().job.num) + 1}")


def resume_sweep(command: Namespace) -> int:
    sweep, for_jobs = command.folder, [word for word in command.overrides if not is_for_hydra(word)]
    runs = [
        run for run in read_runs(sweep) if run.folder.config.exists() and run.report["status"] != "unreadable"
    ]
    changes = read_changes(for_jobs)
    plots = [amended(run.folder.open_job(command.trust), changes).settings.plots for run in runs]
    pending = [RunFolder(run.folder.path.resolve()) for run in runs if changes or not is_complete(run.report)]
    request = read_words([*filter(is_for_hydra, command.overrides)], command.config_dir, command.config_name)
    # The jobs are composed already, so Hydra only counts them off for its launcher.
    counted = [
        f"+job=range({len(pending)})",
        "hydra/sweeper=basic",
        "hydra.sweeper.params=null",
        "hydra.sweep.subdir=.",
    ]
    print(f"{len(pending)} jobs -> {sweep}", file=sys.stderr, flush=True)
    if pending:
        with request.session() as session:
            task, arguments = partial(_planned_job, pending), for_jobs + ["--trust"] * command.trust
            _launch(session, request.words + counted, task, sweep, sweep / ".resumed", arguments)
    return _conclude(sweep, any(plots))


def summarize(command: Namespace) -> int:
    _print_summary(command.folder, read_runs(command.folder), plots=True)
    return 0


def _launch(
    session: Session, words: list[str], task: Task, sweep: Path, for_hydra: Path, arguments: list[str]
) -> None:
    root = sweep.resolve()
    worker = Worker([*arguments, f"--references={root / '.references'}"], root / f".stop-{uuid.uuid4().hex}")
    root.mkdir(parents=True, exist_ok=True)
    with on_signals(STOP_SIGNALS, worker.stop_file.touch):
        try:
            words = [*words, f"hydra.sweep.dir={quoted(str(for_hydra.resolve()))}"]
            session.main(words, partial(task, worker), ["--multirun"])
            worker.stop_file.unlink(missing_ok=True)
        except InputError:
            raise
        except Exception as error:  # the jobs that ended still make a table
            print(f"pdebench: the launcher or the sweeper failed: {error}", file=sys.stderr)


def _conclude(sweep: Path, plots: bool) -> int:
    runs = read_runs(sweep)
    _print_summary(sweep, runs, plots)
    if (best := sweep / "optimization_results.yaml").exists():
        print(best.read_text(encoding="utf-8"), end="")
    if any(run.report["status"] in ("unfinished", "interrupted") for run in runs):
        print(f"Go on with: pdebench resume {sweep}")
    return 0 if all(is_usable(run.report) for run in runs) else 1


def _print_summary(path: Path, runs: list[Run], plots: bool) -> None:
    print(write_summary(path, runs, plots).as_text())
    print(f"Tables and plots: {path}")

"""`pdebench -m`, resuming a sweep, and `pdebench summarize`."""

import math
import re
import shlex
import sys
import uuid
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from pdebench.cli.overrides import is_for_hydra, read_changes, read_words
from pdebench.cli.plan import PLAN, Planned, write_jobs, write_remaining_jobs
from pdebench.cli.slurm import queued, supervising
from pdebench.cli.worker import Worker
from pdebench.configuration.amend import amended
from pdebench.configuration.request import Request
from pdebench.configuration.session import Session, quoted
from pdebench.errors import InputError
from pdebench.files import SharedFolder
from pdebench.runs.folder import RunFolder, runs_below
from pdebench.runs.locks import FolderTaken, locked
from pdebench.runs.report import is_usable
from pdebench.runs.summary import Run, read_runs, write_summary
from pdebench.training.signals import STOP_SIGNALS, on_signals

_LOCK = ".sweep-lock"


def is_sweep(path: Path) -> bool:
    return (path / PLAN).exists() or any(run.config.exists() for run in runs_below(path))


def start_sweep(command: Namespace, session: Session, request: Request, first: DictConfig) -> int:
    sweep = session.sweep_folder(first)
    with _made(sweep), locked(sweep / _LOCK):
        folders = write_jobs(command, session, request, first, sweep)
        task = partial(_proposed_job, request) if folders is None else partial(_planned_job, folders)
        _say(f"{'The sweeper proposes the' if folders is None else len(folders)} jobs -> {sweep}")
        _launch(session, request.words, first, task, folders, sweep, sweep, ["--trust"])
        return _conclude(command, sweep, first.plots is True)


@contextmanager
def _made(sweep: Path) -> Iterator[None]:
    """A sweep that is refused leaves no folder."""
    new = [folder for folder in (sweep, *sweep.parents) if not folder.exists()]
    sweep.mkdir(parents=True, exist_ok=True)
    try:
        yield
    except InputError:
        with suppress(OSError):
            if new and not (sweep / PLAN).exists():
                (sweep / _LOCK).unlink(missing_ok=True)
            for folder in new:
                folder.rmdir()
        raise
    except KeyboardInterrupt:
        _say(f"Go on with: pdebench resume {shlex.quote(str(sweep))}")
        raise


def _planned_job(folders: list[RunFolder], worker: Worker, _: DictConfig) -> float:
    number = int(HydraConfig.get().job.num)
    return worker.run(folders[number], f"job {number + 1} of {len(folders)}")


def _proposed_job(request: Request, worker: Worker, config: DictConfig) -> float:
    if worker.stop_file.exists():
        return math.inf
    own = Planned.of(config, request)
    if not (worker.is_task and own.folder.task.exists()):  # otherwise it was queued again
        own.write()
    return worker.run(own.folder, f"job {int(HydraConfig.get().job.num) + 1}")


def resume_sweep(command: Namespace) -> int:
    sweep, for_jobs = command.folder, [word for word in command.overrides if not is_for_hydra(word)]
    changes = read_changes(for_jobs)
    request = read_words([*filter(is_for_hydra, command.overrides)], command.config_dir, command.config_name)
    with locked(sweep / _LOCK):
        if (sweep / PLAN).exists():
            write_remaining_jobs(sweep, command.trust)
        runs = _resumable(sweep)
        plots = [amended(run.folder.open_job(command.trust), changes).settings.plots for run in runs]
        on_cluster = queued([run.folder for run in runs if changes or run.is_pending])
        if _waited_for([run.folder for run in runs if run.folder.path not in on_cluster]):
            runs = _resumable(sweep)
        due = (run.folder.path for run in runs if changes or run.is_pending)
        pending = [RunFolder(path.resolve()) for path in due if path not in on_cluster]
        # The jobs are composed already, so Hydra only counts them off for its launcher.
        counted = [
            f"+job=range({len(pending)})",
            "hydra/sweeper=basic",
            "hydra.sweeper.params=null",
            "hydra.sweep.subdir=.",
        ]
        _say(f"{len(pending)} jobs -> {sweep}")
        if pending:
            with request.session() as session:
                task, arguments = partial(_planned_job, pending), for_jobs + ["--trust"] * command.trust
                first, words = session.compose(request.words, 0), request.words + counted
                _launch(session, words, first, task, pending, sweep, sweep / ".resumed", arguments)
        return max(_conclude(command, sweep, any(plots)), int(bool(on_cluster)))


def _resumable(sweep: Path) -> list[Run]:
    runs = read_runs(sweep)
    return [run for run in runs if run.folder.config.exists() and run.report["status"] != "unreadable"]


def _waited_for(folders: list[RunFolder]) -> bool:
    """A job outlives a sweep's process that was killed."""
    has_waited = False
    for folder in folders:
        try:
            with folder.locked():
                continue
        except FolderTaken:
            _say(f"Waiting for the job that is still running in {folder.path}")
        with folder.locked(wait=True):
            has_waited = True
    return has_waited


def summarize(command: Namespace) -> int:
    if (command.folder / PLAN).exists():
        _say("pdebench: warning: some jobs of this sweep have no folder yet, and no row; resume it")
    _print_summary(command.folder, read_runs(command.folder), plots=True)
    return 0


def _launch(
    session: Session,
    words: list[str],
    first: DictConfig,
    task: Callable[[Worker, DictConfig], float],
    folders: list[RunFolder] | None,
    sweep: Path,
    for_hydra: Path,
    arguments: list[str],
) -> None:
    root, is_task = sweep.resolve(), "hydra_submitit_launcher" in first.hydra.launcher._target_
    worker = Worker(arguments, root / ".references", root / f".stop-{uuid.uuid4().hex}", is_task)
    with (
        on_signals(STOP_SIGNALS, worker.stop_file.touch),
        supervising(root, folders, worker.stop_file) if is_task else nullcontext(),
    ):
        try:
            words = [*words, f"hydra.sweep.dir={quoted(str(for_hydra.resolve()))}"]
            session.main(words, partial(task, worker), ["--multirun"])
        except InputError:
            raise
        except Exception as error:  # the jobs that ended still make a table
            _say(f"pdebench: the launcher or the sweeper failed: {error}")


def _conclude(command: Namespace, sweep: Path, plots: bool) -> int:
    runs = read_runs(sweep)
    _print_summary(sweep, runs, plots)
    if (best := sweep / "optimization_results.yaml").exists():
        print(best.read_text(encoding="utf-8"), end="")
    if any(run.report["status"] in ("unfinished", "interrupted") for run in runs):
        launcher = [word for word in command.overrides if re.match(r"[+~]*hydra[./]launcher", word)]
        print(f"Go on with: pdebench resume {shlex.join([str(sweep), *launcher])}")
    return 0 if all(is_usable(run.report) for run in runs) else 1


def _print_summary(path: Path, runs: list[Run], plots: bool) -> None:
    print(write_summary(folder := SharedFolder(path), runs, plots).as_text())
    print(f"Tables and plots: {path}")
    for theirs, ours in folder.moved.items():
        _say(f"pdebench: warning: '{theirs}' is yours, or you have edited it, so ours is '{ours.name}'")


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)

"""`pdebench -m`, resuming a sweep, and `pdebench summarize`."""

import sys
import uuid
from argparse import Namespace
from pathlib import Path

from pdebench.cli.hydra_settings import HydraSettings
from pdebench.cli.overrides import Words
from pdebench.cli.worker import Worker
from pdebench.configuration.compose import amended, compose
from pdebench.configuration.job import Job
from pdebench.configuration.overrides import Overrides
from pdebench.errors import InputError
from pdebench.runs.folder import RunFolder
from pdebench.runs.report import blank_report, is_complete, is_usable
from pdebench.runs.summary import Run, read_runs, write_summary
from pdebench.training.signals import STOP_SIGNALS, on_signals


def start_sweep(words: Words) -> int:
    """Every job's folder is written first, so that a job is no more than a resume, wherever it runs."""
    hydra = HydraSettings(words.for_hydra, multirun=True)
    combinations = words.combinations()
    jobs = [_composed(overrides) for overrides in combinations]
    first = next((job for job in jobs if isinstance(job, Job)), None)
    if first is None:
        raise InputError(str(jobs[0]))
    sweep = hydra.folder("sweep.dir", first)
    folders = [
        RunFolder(
            sweep / (hydra.folder("sweep.subdir", job, number) if isinstance(job, Job) else str(number))
        )
        for number, job in enumerate(jobs)
    ]
    if len({folder.path for folder in folders}) < len(folders):
        raise InputError("hydra.sweep.subdir gives two jobs one folder; add ${hydra.job.num} to it")
    for folder in folders:
        folder.require_free()
    for folder, job, overrides in zip(folders, jobs, combinations, strict=True):
        if isinstance(job, Job):
            folder.create(job)
        else:
            folder.path.mkdir(parents=True, exist_ok=True)
            problem = str(overrides.pop("problem", first.source.label))
            folder.write_result(blank_report("failed", str(job), problem, overrides))
    pending = [folder for folder in folders if folder.config.exists()]
    return _run_jobs(hydra, sweep, pending, [], first.settings.plots)


def resume_sweep(sweep: Path, words: Words) -> int:
    hydra, overrides = HydraSettings(words.for_hydra, multirun=True), words.single()
    runs = [
        run for run in read_runs(sweep) if run.folder.config.exists() and run.report["status"] != "unreadable"
    ]
    plots = [amended(run.folder.read_job(), overrides).settings.plots for run in runs]
    pending = [run.folder for run in runs if overrides or not is_complete(run.report)]
    return _run_jobs(hydra, sweep, pending, words.for_jobs, any(plots))


def summarize(command: Namespace) -> int:
    _print_summary(command.folder, read_runs(command.folder), plots=True)
    return 0


def _composed(overrides: Overrides) -> Job | InputError:
    try:
        return compose(overrides)
    except InputError as error:
        return error


def _run_jobs(
    hydra: HydraSettings, sweep: Path, folders: list[RunFolder], words: list[str], plots: bool
) -> int:
    root = sweep.resolve()
    worker = Worker([folder.path.resolve() for folder in folders], words, root / f".stop-{uuid.uuid4().hex}")
    print(f"{len(folders)} jobs -> {sweep}", file=sys.stderr, flush=True)
    with on_signals(STOP_SIGNALS, worker.stop_file.touch):
        try:
            if folders:
                hydra.launch(worker.run, len(folders), root)
            worker.stop_file.unlink(missing_ok=True)
        except InputError:
            raise
        except Exception as error:  # the jobs that ended still make a table
            print(f"pdebench: the launcher failed: {error}", file=sys.stderr)
    runs = read_runs(sweep)
    _print_summary(sweep, runs, plots)
    if any(run.report["status"] in ("unfinished", "interrupted") for run in runs):
        print(f"Go on with: pdebench resume {sweep}")
    return 0 if all(is_usable(run.report) for run in runs) else 1


def _print_summary(path: Path, runs: list[Run], plots: bool) -> None:
    print(write_summary(path, runs, plots).as_text())
    print(f"Tables and plots: {path}")

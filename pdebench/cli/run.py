"""`pdebench KEY=VALUE ...` and `pdebench resume`."""

import os
import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from hydra.types import RunMode
from omegaconf import DictConfig

from pdebench.cli.completion import complete
from pdebench.cli.overrides import is_for_hydra, read_changes, read_request
from pdebench.configuration.amend import amended
from pdebench.configuration.compose import job_of
from pdebench.configuration.job import Job
from pdebench.configuration.request import Request
from pdebench.configuration.session import Session, quoted
from pdebench.errors import InputError
from pdebench.runs.folder import RunFolder
from pdebench.runs.locks import FolderTaken
from pdebench.runs.report import Report, is_usable, objective, report_text
from pdebench.training.signals import STOP_SIGNALS
from pdebench.yaml_text import dump_yaml
lazy from pdebench.cli.sweep import is_sweep, resume_sweep, start_sweep
lazy from pdebench.runs import solving  # bad settings need not wait for the solver to load


def run(command: Namespace) -> int:
    if command.shell_completion:
        return complete(command.shell_completion, command.overrides)
    request = read_request(command)
    with request.session() as session:
        if flags := _questions_for_hydra(command):
            session.main([] if command.hydra_help else request.first(), flags=flags)
            return 0
        config = session.compose(request.first(), 0 if command.multirun else None)
        if command.cfg:
            print(dump_yaml(job_of(config, request).resolved()), end="")
            return 0
        if command.multirun or config.hydra.mode == RunMode.MULTIRUN:
            return start_sweep(command, session, request, config)
        request.single()
        return _run_one(session, request, config, command.started)


def _questions_for_hydra(command: Namespace) -> list[str]:
    """`--cfg job` is ours, since Hydra has only the outline of the problem."""
    if command.cfg and (command.cfg != "job" or command.package):
        package = [f"--package={command.package}"] * bool(command.package)
        return [f"--cfg={command.cfg}", *package, *["--resolve"] * command.resolve]
    if (command.resolve or command.package) and not command.cfg:
        raise InputError("--resolve and --package go with --cfg")
    return [f"--info={command.info}"] if command.info else ["--hydra-help"] * command.hydra_help


def _run_one(session: Session, request: Request, config: DictConfig, started: float) -> int:
    """Bad input is refused before Hydra starts the job, which makes its folder."""
    job = job_of(config, request)
    RunFolder(Path(config.hydra.runtime.output_dir)).require_free()
    os.environ.update(config.hydra.job.env_set)  # JAX reads its variables as it loads

    runner = solving.Runner(job, solving.Controls(True, STOP_SIGNALS, started))
    shown, reports = _new_folder(session, request, config, job), []
    folder = RunFolder(shown.path.resolve())  # the job may change its directory

    def task(_: DictConfig) -> float:
        reports.append(runner.run(folder).report)
        return objective(reports[0])

    with folder.locked():
        _announce(job, shown)
        session.main([*request.words, f"hydra.run.dir={quoted(str(folder.path))}"], task)
    return _conclude(reports[0], shown)


def resume(command: Namespace) -> int:
    folder = RunFolder(command.folder)
    if not folder.config.exists() and is_sweep(folder.path):
        return resume_sweep(command)
    for word in filter(is_for_hydra, command.overrides):
        raise InputError(f"{word}: one run resumes in this process and in its own folder")
    changes = read_changes(command.overrides)
    _announce(amended(folder.open_job(command.trust), changes), folder)

    controls = replace(solving.Controls(True, STOP_SIGNALS, command.started, command.trust), **command.given)
    return _conclude(solving.resume(folder, changes, controls).report, folder)


def _new_folder(session: Session, request: Request, config: DictConfig, job: Job) -> RunFolder:
    """A name made from the time is tried again when another run took it in the same instant."""
    tried: set[Path] = set()
    while True:
        folder = RunFolder(Path(config.hydra.runtime.output_dir))
        try:
            folder.create(job)
            return folder
        except FolderTaken:
            if folder.path in tried:
                raise
            tried.add(folder.path)
            config = session.compose(request.words)


def _announce(job: Job, folder: RunFolder) -> None:
    settings = job.settings
    choices = (
        f"network={settings.network.name} optimizer={settings.optimizer.name} sampler={settings.sampler.name}"
    )
    print(
        f"problem={job.source.label} {choices} seed={settings.seed} -> {folder.path}",
        file=sys.stderr,
        flush=True,
    )


def _conclude(report: Report, folder: RunFolder) -> int:
    print(f"{'folder':<18} {folder.path}\n{report_text(report)}")
    return 0 if is_usable(report) else 1

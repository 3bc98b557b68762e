"""`pdebench KEY=VALUE ...` and `pdebench resume`."""

import sys
from argparse import Namespace
from pathlib import Path

from pdebench.cli.hydra_settings import HydraSettings
from pdebench.cli.overrides import read_words
from pdebench.configuration.compose import amended, compose
from pdebench.configuration.job import Job
from pdebench.errors import InputError
from pdebench.runs.folder import FolderTaken, RunFolder, runs_below
from pdebench.runs.report import Report, is_usable, report_text
from pdebench.training.signals import STOP_SIGNALS
from pdebench.yaml_text import dump_yaml


def run(command: Namespace) -> int:
    if command.shell_completion:
        from pdebench.cli.completion import complete

        return complete(command.shell_completion)
    words = read_words(command.overrides)
    if command.multirun and not command.cfg:
        from pdebench.cli.sweep import start_sweep

        return start_sweep(words)
    job = compose(words.combinations()[0] if command.multirun else words.single())
    hydra = HydraSettings(words.for_hydra, command.multirun)
    if command.cfg:
        print(dump_yaml(job.resolved()) if command.cfg == "job" else hydra.as_yaml(), end="")
        return 0
    RunFolder(hydra.folder("run.dir", job)).require_free()

    from pdebench.runs.solving import Controls, Runner

    runner = Runner(job, Controls(True, STOP_SIGNALS, command.started))
    folder = _new_folder(hydra, job)
    with folder.locked():
        _announce(job, folder)
        return _conclude(runner.run(folder).report, folder)


def resume(command: Namespace) -> int:
    words, folder = read_words(command.overrides), RunFolder(command.folder)
    if not folder.config.exists() and any(run.config.exists() for run in runs_below(folder.path)):
        from pdebench.cli.sweep import resume_sweep

        return resume_sweep(folder.path, words)
    if words.for_hydra:
        raise InputError(f"{words.for_hydra[0]}: one run resumes in this process and in its own folder")
    _announce(amended(folder.read_job(), words.single()), folder)

    from pdebench.runs import solving

    result = solving.resume(folder, words.single(), solving.Controls(True, STOP_SIGNALS, command.started))
    return _conclude(result.report, folder)


def _new_folder(hydra: HydraSettings, job: Job) -> RunFolder:
    """A name made from the time is tried again when another run took it in the same instant."""
    tried: set[Path] = set()
    while True:
        folder = RunFolder(hydra.folder("run.dir", job))
        try:
            folder.create(job)
            return folder
        except FolderTaken:
            if folder.path in tried:
                raise
            tried.add(folder.path)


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

"""A sweep's jobs, from its command to their folders."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from pdebench.cli.overrides import read_words
from pdebench.configuration.compose import job_of
from pdebench.configuration.job import Job
from pdebench.configuration.request import Request
from pdebench.configuration.session import Session
from pdebench.errors import InputError, located
from pdebench.files import write_atomically
from pdebench.runs.folder import RunFolder
from pdebench.runs.report import Report, blank_report
from pdebench.schema import Schema, validated
from pdebench.yaml_text import dump_yaml, parse_yaml

PLAN = ".plan.yaml"  # it is there until every job has its folder


class _Command(Schema):
    start: str
    words: list[str]
    folders: list[str]
    config_name: str


@dataclass(frozen=True)
class Planned:
    folder: RunFolder
    job: Job | Report  # the report of one that was refused

    @classmethod
    def of(cls, config: DictConfig, request: Request) -> Planned:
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


def is_grid(config: DictConfig) -> bool:
    """Other sweepers propose their jobs as they go."""
    return config.hydra.sweeper._target_.endswith(".BasicSweeper")


def write_jobs(
    command: Namespace, session: Session, request: Request, first: DictConfig, sweep: Path
) -> list[RunFolder] | None:
    """A grid's folders are all written first, so that a job is no more than a resume, wherever it runs."""
    _require_free(sweep)
    if not is_grid(first):
        _checked([Planned.of(session.compose(request.first(), 0, sweep), request)], first)
        return None
    with _on_record(command, request, sweep):
        plan = _checked(_grid(session, request, first, sweep), first)
    for own in plan:
        own.write()
    (sweep / PLAN).unlink()
    return [own.folder for own in plan]


def write_remaining_jobs(sweep: Path, trust: bool) -> None:
    """Of a sweep that was killed before it had written them all."""
    with located(str(path := sweep.resolve() / PLAN)):
        command = validated(_Command, parse_yaml(path.read_bytes()))
        if not trust and (
            command.folders or any("${" in w or "hydra.searchpath" in w for w in command.words)
        ):
            raise InputError("it reads config folders or the environment. If you trust it, add --trust")
        with chdir(command.start):
            request = read_words(command.words, [*map(Path, command.folders)], command.config_name)
            with request.session() as session:
                plan = _grid(session, request, session.compose(request.first(), 0), path.parent)
        for own in plan:
            if not own.folder.path.resolve().is_relative_to(path.parent):
                raise InputError(f"the job '{own.folder.path}' lies outside the sweep; start it anew")
            stored = own.folder.read_job().fingerprint() if own.folder.config.exists() else None
            if stored and not (isinstance(own.job, Job) and own.job.fingerprint() == stored):
                raise InputError("the sweep's files have changed since. No job has run, so start it anew")
    for own in plan:
        if not own.folder.config.exists():
            own.write()
    path.unlink()


@contextmanager
def _on_record(command: Namespace, request: Request, sweep: Path) -> Iterator[None]:
    """Composing takes a tenth of a second a job, so the command is written first."""
    folders = [*map(str, request.folders)]
    record = _Command(
        start=str(Path.cwd()), words=command.overrides, folders=folders, config_name=request.config_name
    )
    write_atomically(sweep / PLAN, dump_yaml(record.model_dump()))
    try:
        yield
    except InputError:
        (sweep / PLAN).unlink()
        raise


def _grid(session: Session, request: Request, first: DictConfig, sweep: Path) -> list[Planned]:
    rows = request.combinations(dict(first.hydra.sweeper.params or {}), session.loader())
    return [Planned.of(session.compose(words, number, sweep), request) for number, words in enumerate(rows)]


def _checked(plan: list[Planned], first: DictConfig) -> list[Planned]:
    is_all_known = is_grid(first) or not first.hydra.sweeper.get("params")
    if (
        is_all_known
        and isinstance(refused := plan[0].job, dict)
        and all(isinstance(own.job, dict) for own in plan)
    ):
        raise InputError(refused["reason"])
    if len({own.folder.path for own in plan}) < len(plan):
        raise InputError("hydra.sweep.subdir gives two jobs one folder; add ${hydra.job.num} to it")
    for own in plan:
        own.folder.require_free()
    return plan


def _require_free(sweep: Path) -> None:
    if (sweep / PLAN).exists():
        raise InputError(f"'{sweep}' holds a sweep that has not begun. Go on with: pdebench resume {sweep}")
    with suppress(FileNotFoundError):
        if b"suited" not in (record := sweep / "multirun.yaml").read_bytes():
            raise InputError(f"Hydra would overwrite '{record}', which is not ours; name a new folder")

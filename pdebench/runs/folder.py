"""A run's folder. It stands alone, and belongs to one run."""

import csv
import io
import json
import re
import shutil
import uuid
from contextlib import AbstractContextManager
from pathlib import Path, PureWindowsPath
from typing import Any

from pdebench.configuration.job import Job
from pdebench.errors import InputError, located
from pdebench.files import write_atomically
from pdebench.problems.source import ProblemSource
from pdebench.runs.locks import FolderTaken, locked
from pdebench.schema import Schema, validated
from pdebench.settings import Settings
from pdebench.training.display import Row
from pdebench.yaml_text import dump_yaml, parse_yaml

FORMAT = 3
_READABLE = (1, 2, FORMAT)  # see collocation/format1.py, and `_as_read`
_SECTIONS = ("origin", "problem")


class _Origin(Schema):
    """What config.yaml holds beside the problem and the settings."""

    format: int
    label: str
    overrides: dict[str, Any]
    published: dict[str, float]
    files: list[str]
    original: dict[str, Any] | None
    code_folders: list[str] = []


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.config = path / "config.yaml"
        self.inputs = path / "inputs"
        self.reference_table = self.inputs / "reference.csv"
        self.checkpoint = path / "checkpoint.npz"
        self.solution = path / "solution.npz"
        self.history = path / "history.csv"
        self.result = path / "result.json"
        self.plots = path / "plots"
        self.log = path / "log.txt"
        self.task = path / ".task"  # the cluster's name for the job, while it is there

    def require_free(self) -> None:
        for own in (self.config, self.result, self.checkpoint, self.solution, self.history, self.inputs):
            if own.exists():
                raise FolderTaken(
                    f"'{self.path}' already holds {own.name}, and a run never overwrites another. "
                    f"Name a new folder, or go on with: pdebench resume {self.path}"
                )
        if self.plots.is_file() or any(self.plots.glob("*.png")):
            raise FolderTaken(f"'{self.plots}' holds files that a run could overwrite; name a new folder")

    def create(self, job: Job) -> None:
        """A new folder appears with the job already in it, so that it can always be resumed."""
        if not self.path.exists():
            draft = RunFolder(self.path.with_name(f".{uuid.uuid4().hex}.partial"))
            draft.path.mkdir(parents=True)
            draft.write_job(job)
            try:
                draft.path.rename(self.path)
                return
            except OSError:  # another run was quicker
                shutil.rmtree(draft.path)
        with self.locked():
            self.require_free()
            self.write_job(job)

    def locked(self, wait: bool = False) -> AbstractContextManager[None]:
        return locked(self.path / ".lock", wait)

    def write_job(self, job: Job) -> None:
        source = job.source
        inputs = {self._input(index, name): own for index, (name, own) in enumerate(source.files.items())}
        inputs |= {self.reference_table: job.reference_table} if job.reference_table else {}
        for path, content in inputs.items():
            self.inputs.mkdir(exist_ok=True)
            write_atomically(path, content)
        origin = _Origin(
            format=FORMAT,
            label=source.label,
            overrides=job.overrides,
            published=job.published,
            files=list(source.files),
            original=source.original,
            code_folders=job.settings.code_folders,
        )
        write_atomically(self.config, dump_yaml(job.resolved() | {"origin": origin.model_dump()}))

    def read_job(self) -> Job:
        if not self.path.exists():
            raise InputError(
                f"there is no folder '{self.path}'. If its command was killed as it started, give that again"
            )
        if not self.config.is_file():
            raise InputError(f"'{self.path}' is not a run's folder: it has no {self.config.name}")
        with located(str(self.config)):
            values = parse_yaml(self.config.read_bytes(), max_values=1_000_000)
            if not (isinstance(values, dict) and all(isinstance(values.get(k), dict) for k in _SECTIONS)):
                raise InputError("this is not the configuration of a run")
            if (found := values["origin"].get("format")) not in _READABLE:
                raise InputError(
                    f"it has format {found}, and this version reads up to {FORMAT}; upgrade pdebench"
                )
            origin, document = validated(_Origin, values.pop("origin"), "origin"), values.pop("problem")
            settings = validated(Settings, values | {"code_folders": origin.code_folders, "objects": {}})
        files = {name: _as_read(self._input(index, name), found) for index, name in enumerate(origin.files)}
        source = ProblemSource(origin.label, document, files, origin.original)
        table = _as_read(self.reference_table, found) if settings.test.table else None
        return Job(source, settings, origin.overrides, origin.published, table)

    def open_job(self, trust: bool) -> Job:
        """For a caller that may go on to import what the job names."""
        job = self.read_job()
        if (targets := job.settings.targets) and not trust:
            raise InputError(
                f"'{self.path}' names code to run ({', '.join(map(repr, targets)):.200}). If you trust "
                "that and all of its config.yaml, add --trust, or trust=True from Python"
            )
        return job

    def write_history(self, history: list[Row]) -> None:
        columns = ["iteration", "seconds", "loss", "estimated_error"]
        text = io.StringIO()
        names = dict.fromkeys(columns + [name for row in history for name in row])
        writer = csv.DictWriter(text, list(names), lineterminator="\n")
        writer.writeheader()
        writer.writerows(history)
        write_atomically(self.history, text.getvalue())

    def read_history(self) -> list[Row]:
        if not self.history.exists():
            return []
        rows = csv.DictReader(self.history.read_text(encoding="utf-8").splitlines())
        try:
            return [{name: _number(cell) for name, cell in row.items()} for row in rows]
        except ValueError, AttributeError:
            raise InputError(f"'{self.history}' is damaged; delete it") from None

    def write_result(self, result: dict[str, Any]) -> None:
        write_atomically(self.result, json.dumps(result, indent=2, ensure_ascii=False) + "\n")

    def read_result(self) -> dict[str, Any] | None:
        if not self.result.exists():
            return None
        try:
            result = json.loads(self.result.read_bytes())
        except ValueError:
            result = None
        if not (isinstance(result, dict) and result.get("format") in _READABLE and "status" in result):
            raise InputError(f"'{self.result}' is not a result of format {FORMAT}; delete it and resume")
        return result

    def _input(self, index: int, name: str) -> Path:
        return self.inputs / f"{index}-{PureWindowsPath(name).name}"


def _number(cell: str | None) -> float | None:
    return None if not cell else int(cell) if cell.isdecimal() else float(cell)


def _as_read(path: Path, format_: int) -> bytes:
    """Before format 3, a byte that is not UTF-8 was read as a mark, and a row labelled `#1` as data."""
    data = path.read_bytes()
    if format_ >= 3 or b"\0" in data or path.suffix.lower() == ".stl":
        return data
    return re.sub(r"(?m)^#(?=\w+[,;\t|] ?[-+.]?\d)", "no.", data.decode(errors="replace")).encode()


def runs_below(path: Path) -> list[RunFolder]:
    """Folders that look like runs, in natural order; hidden ones are drafts."""
    found = {file.parent for name in ("config.yaml", "result.json") for file in path.rglob(name)}
    visible = [run for run in found if not any(p.startswith(".") for p in run.relative_to(path).parts)]
    visible.sort(key=lambda run: [part.zfill(12) if part.isdecimal() else part for part in run.parts])
    return [RunFolder(run) for run in visible]

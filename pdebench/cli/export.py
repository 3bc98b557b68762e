"""`pdebench eval` and `pdebench export`."""

import sys
from argparse import Namespace

from pdebench.errors import InputError, located, noting
from pdebench.runs.export import named_columns, write_csv, write_vtk
from pdebench.runs.folder import RunFolder
from pdebench.runs.result import load_result
from pdebench.runs.solution import Solution


def evaluate(command: Namespace) -> int:
    solution, status = _load(command)
    columns = named_columns(solution, command.formulas)
    with command.points.open("rb") as points, noting() as notes, located(str(command.points)):
        warnings = write_csv(solution, points, columns, sys.stdout)
    sys.stdout.flush()
    for warning in notes + warnings:
        print(f"pdebench: warning: {warning}", file=sys.stderr)
    return status


def export(command: Namespace) -> int:
    fixed = {}
    for word in command.at:
        name, _, value = word.partition("=")
        try:
            fixed[name] = float(value)
        except ValueError:
            raise InputError(f"--at {word}: write NAME=NUMBER, as in t=0.5") from None
    solution, status = _load(command)
    write_vtk(solution, command.file, named_columns(solution, command.formulas), command.grid, fixed)
    print(f"Wrote {command.file}", file=sys.stderr)
    return status


def _load(command: Namespace) -> tuple[Solution, int]:
    """The values of a run that cannot be trusted are still written, with a warning and exit status 1."""
    folder = RunFolder(command.folder)
    result = load_result(folder, folder.open_job(command.trust))
    if not result.usable:
        print(f"pdebench: warning: this run's status is {result.status}", file=sys.stderr)
    return result.solution, 0 if result.usable else 1

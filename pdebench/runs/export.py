"""A solution's values for other programs: CSV at given points, and VTK on a grid."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO, TextIO
from xml.sax.saxutils import escape

import numpy as np
lazy from pyevtk.hl import unstructuredGridToVTK

from pdebench.errors import InputError, suggestion
from pdebench.files import replacing
from pdebench.problems.loci import describe_point
from pdebench.runs.solution import Solution
from pdebench.runs.tables import csv_line
from pdebench.tabular import read_chunks

MAX_GRID_NODES = 10_000_000
_DEFAULT_GRID = {1: 1001, 2: 201, 3: 51}
_CELL_TYPES = {1: 3, 2: 9, 3: 12}  # VTK's line, quadrilateral and hexahedron
_CORNERS = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)]


def named_columns(solution: Solution, formulas: Sequence[str]) -> dict[str, str]:
    """Formulas by title: the unknowns, then each `formula` or `title=formula`."""
    columns = {name: name for name in solution.unknowns}
    for text in formulas:
        named = re.fullmatch(r"\s*(\w+)\s*=(?!=)(.*)", text, re.DOTALL)
        title, formula = named.groups() if named else (text, text)
        if title in solution.variables or columns.setdefault(title, formula) != formula:
            raise InputError(f"'{text}': there is a column '{title}' already; write another_name={formula}")
    # Refuse a bad formula before anything is written.
    solution.evaluate(np.zeros((1, len(solution.variables))), list(columns.values()))
    return columns


def write_csv(solution: Solution, points: BinaryIO, columns: dict[str, str], output: TextIO) -> list[str]:
    """A chunk at a time, so that the number of points does not matter to memory. Gives the warnings."""
    counts, worst = np.zeros(len(columns), int), dict[int, tuple[float, float, str]]()
    header = csv_line([*solution.variables, *columns])
    line = ",".join(["%.17g"] * (len(solution.variables) + len(columns))) + "\n"
    for chunk in read_chunks(points, solution.variables, reserved=solution.unknowns):
        places = np.column_stack([chunk[name] for name in solution.variables])
        values, errors, is_doubtful = solution.errors(places, list(columns.values()))
        output.write(header + line * len(places) % tuple(np.hstack([places, values]).ravel().tolist()))
        header, counts = "", counts + is_doubtful.sum(axis=0)
        for column in np.flatnonzero(is_doubtful.any(axis=0)).tolist():
            row = np.where(is_doubtful, errors, 0)[:, column].argmax()
            found = errors[row, column], values[row, column], describe_point(solution.variables, places[row])
            worst[column] = max(found, worst.get(column, found))
    return [
        f"'{list(columns)[column]}' cannot be vouched for at {counts[column]} point(s). At {place} it is "
        f"{value:.6g}, and may be off by {error:.2g} or more. If a smaller tol does not help, it is "
        "singular there"
        for column, (error, value, place) in worst.items()
    ]


def write_vtk(
    solution: Solution, path: Path, columns: dict[str, str], nodes: int | None, fixed: dict[str, float]
) -> None:
    """The cells of a regular grid that lie wholly in the domain. Time is an axis unless it is fixed."""
    if path.suffix != ".vtu":
        raise InputError(f"'{path}': the file's name must end in .vtu")
    free = _free_axes(solution.variables, fixed)
    nodes = _DEFAULT_GRID[len(free)] if nodes is None else nodes
    if nodes < 2 or nodes ** len(free) > MAX_GRID_NODES:
        raise InputError(
            f"--grid {nodes}: give at least 2 nodes an axis, and at most {MAX_GRID_NODES:,} in all"
        )
    axes = [
        [fixed[name]] if name in fixed else np.linspace(lower, upper, nodes)
        for name, lower, upper in zip(solution.variables, *solution.problem.bounds(), strict=True)
    ]
    points = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, len(axes))
    values = solution.evaluate(points, list(columns.values()))
    slots = _slots(free, len(axes) - bool(solution.problem.time))
    cells = _cells(
        np.arange(len(points))
        .reshape((nodes,) * len(free))
        .transpose([free.index(a) for a in slots if a in free])
    )
    cells = cells[np.isfinite(values[:, 0])[cells].all(axis=1)]
    if not len(cells):
        raise InputError("no cell of the grid lies in the domain; raise --grid, or check --at")
    used, corners = np.unique(cells.ravel(), return_inverse=True)
    x, y, z = [points[used, axis] for axis in slots] + [np.zeros(len(used))] * (3 - len(slots))
    # pyevtk writes names into the XML as they are, in ASCII.
    titles = [
        escape(title, {'"': "&quot;"}).encode("ascii", "xmlcharrefreplace").decode() for title in columns
    ]
    with replacing(path, follows_link=True) as draft:
        unstructuredGridToVTK(
            str(draft.with_suffix("")),
            x,
            y,
            z,
            connectivity=corners,
            offsets=cells.shape[1] * np.arange(1, len(cells) + 1),
            cell_types=np.full(len(cells), _CELL_TYPES[len(free)], np.uint8),
            pointData={title: values[used, column] for column, title in enumerate(titles)},
        )


def _free_axes(variables: Sequence[str], fixed: dict[str, float]) -> list[int]:
    for name in fixed:
        if name not in variables:
            raise InputError(f"--at {name}=...: there is no such variable. {suggestion(name, variables)}")
    free = [axis for axis, name in enumerate(variables) if name not in fixed]
    if not 1 <= len(free) <= 3:
        raise InputError(
            f"a VTK file has 1 to 3 axes, but {len(free)} of {', '.join(variables)} are free; "
            "fix the others with --at NAME=VALUE"
        )
    return free


def _slots(free: list[int], coordinates: int) -> list[int]:
    """The variables along VTK's axes. A slice stays in place, unless a later variable needs its axis."""
    slots = [*range(min(coordinates, 3))]
    for axis in (axis for axis in free if axis not in slots):
        slot = len(slots) if len(slots) < 3 else max(k for k, own in enumerate(slots) if own not in free)
        slots[slot : slot + 1] = [axis]
    return slots


def _cells(index: np.ndarray) -> np.ndarray:
    ends, dimension = (slice(None, -1), slice(1, None)), index.ndim
    corners = [tuple(ends[end] for end in corner[:dimension]) for corner in _CORNERS[: 2**dimension]]
    return np.stack([index[corner].ravel() for corner in corners], axis=1)

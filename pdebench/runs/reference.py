"""`test.against`: a finished run's error against a table, or against the default solver's answer."""

from typing import Any, NamedTuple

import numpy as np

from pdebench.collocation.score import errors_at, score_against
from pdebench.configuration.job import Job
from pdebench.errors import InputError, located
from pdebench.problems.loci import describe_point
from pdebench.problems.problem import Problem
from pdebench.runs.result import Result
from pdebench.settings import Settings
from pdebench.tabular import read_table

_TOO_CLOSE = 3.0  # an error within so many times the reference's own is not measured well


class ReferenceTable(NamedTuple):
    points: np.ndarray
    values: np.ndarray  # [points, unknowns]; nan where the table has none


def read_reference(problem: Problem, job: Job) -> ReferenceTable:
    assert job.reference_table
    with located(f"test.against={job.settings.test.table}"):
        columns = read_table(job.reference_table, problem.variables, problem.unknowns, problem.unknowns)
        points = np.column_stack([columns[name] for name in problem.variables])
        values = np.column_stack([columns.get(name, np.nan * points[:, 0]) for name in problem.unknowns])
        if not np.isfinite(values).any():
            raise InputError(f"it needs a column of values for one of: {', '.join(problem.unknowns)}")
        if len(outside := points[problem.locate(points) < 0]):
            raise InputError(
                f"{len(outside):,} of its {len(points):,} points lie outside the domain, such as "
                f"{describe_point(problem.variables, outside[0])}. Check the units, or remove them"
            )
    return ReferenceTable(points, values)


def score_against_table(solution: Any, table: ReferenceTable, settings: Settings) -> dict[str, Any]:
    """An unknown that is free up to a constant is compared without it, at each time."""
    problem, (points, values) = solution.problem, table
    values, ours = values.copy(), solution.evaluate(points)
    instants = np.unique(points[:, -1] * bool(problem.time), return_inverse=True)[1]
    for unknown in {pin.conditions[0].fields[0].payload.unknown for pin in problem.pins}:
        gaps = ours[:, unknown] - values[:, unknown]
        sums, counts = (np.bincount(instants, own) for own in (np.nan_to_num(gaps), np.isfinite(gaps)))
        values[:, unknown] += (sums / np.maximum(counts, 1))[instants]
    reference = {"source": settings.test.table, "estimated_error": None}
    return errors_at(solution, [(points, values)]) | {"reference": reference}


def score_against_answer(solution: Any, answer: Result, settings: Settings) -> dict[str, Any]:
    scores: dict[str, Any] = {"reference": {"source": "auto", "estimated_error": answer.estimated_error}}
    if not answer.usable:
        note = f"The reference is {answer.status}, so nothing is scored. {answer.report['reason']}"
        return scores | {"notes": [note], "is_interrupted": answer.status == "interrupted"}
    if answer.value is None:
        scores |= score_against(solution, answer.restored.evaluate, settings.test)
    else:
        gap = abs(solution.value - answer.value)
        scores |= {"relative_l2": gap / (abs(answer.value) or 1), "max_error": gap}
    if scores["relative_l2"] < _TOO_CLOSE * (answer.estimated_error or 0):
        scores["notes"] = [
            "The run agrees with the reference to about the reference's own error, so its true error may be "
            "as large as that."
        ]
    return scores

"""The error against the exact solution or a reference, computed only once training has ended."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from pdebench.collocation.solution import FieldSolution
from pdebench.errors import InputError
from pdebench.geometry.draws import fixed_draw, make_draw
from pdebench.problems.problem import Problem
from pdebench.settings import Settings, TestSet

MOST_TEST_POINTS = 20_000_000
_CHUNK = 131_072


def check_test_set(problem: Problem, test: TestSet) -> None:
    count = test.boundary_points + (test.grid ** len(problem.variables) if test.grid else test.points)
    if count > MOST_TEST_POINTS:
        raise InputError(
            f"test: {count:,} points are over the limit of {MOST_TEST_POINTS:,}; "
            "lower test.grid or test.points"
        )


def score(solution: FieldSolution, settings: Settings) -> dict[str, Any]:
    problem = solution.problem
    if not problem.has_exact:
        return {"relative_l2": None}
    return score_against(
        solution, lambda at: problem.exact(at) - pinned_constants(problem, at), settings.test
    )


def score_against(
    solution: FieldSolution, right: Callable[[np.ndarray], np.ndarray], test: TestSet
) -> dict[str, Any]:
    inside = (own[solution.problem.locate(own) >= 0] for own in scoring_points(solution.problem, test))
    return errors_at(solution, ((points, right(points)) for points in inside))


def errors_at(solution: FieldSolution, known: Iterable[tuple[np.ndarray, np.ndarray]]) -> dict[str, Any]:
    """From points in the domain, with the right values. Those that are not finite are left out."""
    problem = solution.problem
    shape = len(problem.region_names), len(problem.unknowns)
    errors, sizes, counts, largest = np.zeros(shape), np.zeros(shape), np.zeros(shape), 0.0
    for points, right in known:
        is_known = np.isfinite(right)  # a grid may hit a singular point, and a table may lack an unknown
        right = np.where(is_known, right, 0)
        error = np.where(is_known, solution.evaluate(points) - right, 0)
        membership = (problem.locate(points) == np.arange(shape[0])[:, None]).astype(float)
        errors += membership @ error**2
        sizes += membership @ right**2
        counts += membership @ is_known
        largest = float(np.abs(error).max(initial=largest))

    def relative(axis: int | None) -> Any:
        """An exact solution of zero is scored by the absolute error."""
        with np.errstate(invalid="ignore"):
            return np.sqrt(
                errors.sum(axis) / np.where(sizes.sum(axis) > 0, sizes.sum(axis), counts.sum(axis))
            ).tolist()

    return {
        "relative_l2": relative(None),
        "max_error": largest,
        "relative_l2_by_unknown": dict(zip(problem.unknowns, relative(0), strict=True)),
        "relative_l2_by_region": dict(zip(problem.region_names, relative(1), strict=True)),
    }


def scoring_points(problem: Problem, test: TestSet) -> Iterator[np.ndarray]:
    """The same for every seed."""
    draw = make_draw("uniform", np.random.default_rng(20_250_101))
    if test.grid:
        lower, upper = problem.bounds()
        shape = (test.grid,) * len(lower)
        for start in range(0, test.grid ** len(lower), _CHUNK):
            nodes = np.unravel_index(np.arange(start, min(start + _CHUNK, test.grid ** len(lower))), shape)
            yield lower + (upper - lower) * np.column_stack(nodes) / max(test.grid - 1, 1)
    for kind, total in (("interior", 0 if test.grid else test.points), ("boundary", test.boundary_points)):
        parts = [part for part in problem.parts if part.kind == kind and total]
        measures = np.array([part.sample(64, draw).weights.sum() for part in parts])
        for part, measure in zip(parts, measures, strict=True):
            yield part.sample(max(round(total * measure / measures.sum()), 1), draw).points


def pinned_constants(problem: Problem, points: np.ndarray) -> np.ndarray:
    """A solution that is free up to a constant is compared with the exact one pinned in the same way."""
    constants = np.zeros((len(points), len(problem.unknowns)))
    for pin in problem.pins:
        unknown, dimension = pin.conditions[0].fields[0].payload.unknown, len(problem.coordinates)
        places = points.copy()
        places[:, :dimension] = pin.sample(1, fixed_draw).points[0, :dimension]
        constants[:, unknown] = problem.exact(places)[:, unknown]
    return constants

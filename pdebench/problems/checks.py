"""Faults of a problem that show in its numbers, found before any training."""

from itertools import permutations

import numpy as np

from pdebench.errors import InputError, located
from pdebench.formulas.calculus import derivative
from pdebench.formulas.symbolic import Expr, evaluate_columns, known_terms, leaves, symbol
from pdebench.geometry.cloud import Cloud
from pdebench.geometry.draws import fixed_draw
from pdebench.problems.loci import describe_point
from pdebench.problems.problem import Condition, Part, Problem, with_solution

_SAMPLES = 256
_MISMATCH = 1e-6  # of the size of a condition's terms


def check_problem(problem: Problem) -> None:
    with located(problem.source.label):
        _check_inferred_are_used(problem)
        clouds = {
            part: part.sample(_SAMPLES, fixed_draw) for part in problem.parts if part not in problem.pins
        }
        for part, cloud in clouds.items():
            for condition in part.conditions:
                _check_finite(problem, condition, cloud)
        _check_overlaps(problem, clouds)
        if problem.has_exact:
            for part, cloud in clouds.items():
                for condition in part.conditions:
                    _check_exact(problem, part, condition, clouds, cloud)


def _check_inferred_are_used(problem: Problem) -> None:
    used = leaves([condition.residual for part in problem.parts for condition in part.conditions], "symbol")
    for name in problem.guesses:
        if symbol(name) not in used:
            raise InputError(f"infer: '{name}' appears in no equation or condition; remove it")


def _check_overlaps(problem: Problem, clouds: dict[Part, Cloud]) -> None:
    """Entries of `boundary` add up; a later one does not replace an earlier one."""
    fixed = [(p, c) for p in problem.parts if p.kind == "boundary" for c in p.conditions if c.dirichlet]
    for (first, a), (second, b) in permutations(fixed, 2):
        assert a.dirichlet and b.dirichlet
        if first is second or a.dirichlet[0] != b.dirichlet[0] or first.sides != second.sides:
            continue
        cloud = clouds[first]
        if second.keep:
            space = cloud.points[:, : len(problem.coordinates)]
            cloud = cloud[second.keep(space, problem.layout.partition.names_at(space, cloud.normals))]
        known = problem.on(cloud) | problem.guessed
        one, other = evaluate_columns([a.dirichlet[1], b.dirichlet[1]], known, len(cloud)).T
        if len(cloud) and not np.allclose(one, other, rtol=1e-9, atol=1e-9 * np.abs(one).max()):
            keys = sorted(f"{c.key} '{c.text:.200}'" for c in (a, b))
            raise InputError(
                f"{keys[0]} and {keys[1]} both hold at {describe_point(problem.variables, cloud.points[0])}, "
                "and contradict each other. Narrow one 'where'; 'rest' is what no other entry claims"
            )


def _check_finite(problem: Problem, condition: Condition, cloud: Cloud) -> None:
    if leaves(leaves([condition.residual], "where"), "field"):
        return  # a branch that is not taken may be anything
    terms = known_terms([condition.residual], {*map(symbol, problem.guesses)})
    bad = ~np.isfinite(evaluate_columns(terms, problem.on(cloud), len(cloud))).all(axis=1)
    if bad.any():
        raise InputError(
            f"{condition.key} '{condition.text:.200}': a term is infinite or undefined at "
            f"{describe_point(problem.variables, cloud.points[bad][0])}; look for a division by zero, or "
            "the root or logarithm of a negative number"
        )


def _check_exact(
    problem: Problem, part: Part, condition: Condition, clouds: dict[Part, Cloud], cloud: Cloud
) -> None:
    if part.kind == "data" or {*leaves([condition.residual], "symbol")} & {*map(symbol, problem.guesses)}:
        return
    sides = {side.tag: side for side in part.sides}
    values = problem.on(cloud)
    sizes = []
    for leaf in condition.fields:
        side = sides[leaf.payload.region]
        here, inside = cloud.points + side.shift, clouds[problem.interiors[side.region]].points
        values[leaf] = _exact_field(problem, leaf, side.region, here)
        # A derivative that vanishes on the part is measured by what the solution does in the region.
        solution = problem.exact(inside)[:, leaf.payload.unknown]
        lower, upper = problem.bounds(side.region)
        variation = solution.std() + 1e-7 * np.abs(solution).mean()
        typical = variation / np.prod((upper - lower) ** leaf.payload.orders)
        sizes.append(typical + np.abs(values[leaf]).mean() * any(leaf.payload.orders))
    slopes = [derivative(condition.residual, leaf) for leaf in condition.fields]
    columns = evaluate_columns([condition.residual, *slopes], values, len(cloud))
    residual, size = np.abs(columns[:, 0]), np.abs(columns[:, 1:]).mean(axis=0) @ sizes
    if not residual.mean() <= _MISMATCH * size:
        worst = int(np.argmax(residual))
        raise InputError(
            f"exact: the stated solution does not satisfy {condition.key} '{condition.text:.200}': the two "
            f"sides differ by {residual[worst]:.3g} at "
            f"{describe_point(problem.variables, cloud.points[worst])}. Correct one of them, or remove "
            "'exact'"
        )


def _exact_field(problem: Problem, leaf: Expr, region: int, points: np.ndarray) -> np.ndarray:
    assert problem.exact_solution is not None
    solution = problem.exact_solution[region]
    expression = with_solution(leaf, lambda _, unknown: solution[unknown])
    return evaluate_columns([expression], problem.at(points), len(points))[:, 0]

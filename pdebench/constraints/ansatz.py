"""The lift and the distance of every unknown that has a Dirichlet condition."""

from collections.abc import Iterator
from functools import partial
from math import prod

import numpy as np

from pdebench.constraints.dirichlet import Dirichlet
from pdebench.constraints.faces import Face, find_faces
from pdebench.constraints.polynomial import polynomial_lift
from pdebench.constraints.storage import Ansatz
from pdebench.constraints.transfinite import boolean_sum, weighted_mean
from pdebench.errors import InputError, located
from pdebench.formulas.symbolic import ONE, Expr, leaves
from pdebench.problems.loci import describe_point
from pdebench.problems.problem import Part, Problem

_MOST_FACTORS = 20  # a longer product is nearly zero over much of the region


def hard_ansatz(problem: Problem) -> Ansatz:
    """For the conditions on the boundary; initial and point conditions are left to the loss."""
    values: dict[tuple[int, int], list[tuple[Part, Expr]]] = {}
    for part in problem.parts:
        for condition in part.conditions if part.kind == "boundary" else ():
            if condition.dirichlet is not None:
                unknown, value = condition.dirichlet
                values.setdefault((part.sides[0].region, unknown), []).append((part, value))
    with located(problem.source.label):
        if not values:
            raise InputError("constraints=hard needs a boundary condition like 'u = 0'; use constraints=soft")
        return {key: _pair(Dirichlet(problem, key[0], found), key) for key, found in values.items()}


def _pair(data: Dirichlet, key: tuple[int, int]) -> tuple[Expr, Expr]:
    problem, name = data.problem, data.problem.unknowns[key[1]]
    given = problem.hard.get(key)
    if set(leaves([*(value for _, value in data.values), *(given or ())], "symbol")) - set(problem.symbols):
        raise InputError(f"the boundary values of {name} hold a constant to infer; use constraints=soft")
    if given is not None:
        with located(f"hard.{name}"):
            _check_given(data, *given)
        return given
    try:
        faces = find_faces(data)
        return _lift(data, faces), _distance(data, faces)
    except InputError as reason:
        raise InputError(
            f"constraints=hard cannot be built for {name}: {reason}. Use constraints=soft, or add to the "
            f"problem file 'hard: {{{name}: {{lift: FORMULA, distance: FORMULA}}}}'"
        ) from None


def _lift(data: Dirichlet, faces: list[Face]) -> Expr:
    def candidates() -> Iterator[Expr | None]:
        can_be_carried = not leaves([face.value for face in faces], "normal")
        yield boolean_sum(data, faces) if can_be_carried else None
        yield polynomial_lift(data)
        yield weighted_mean(data, faces) if can_be_carried else None

    for lift in candidates():
        if (
            lift is not None
            and data.misfit(lift) <= 1
            and np.isfinite(data.evaluate(lift, data.inside)).all()
        ):
            data.require_smooth(lift, "a boundary value", ignoring=[face.factor for face in faces])
            return lift
    raise InputError("no smooth function that takes the boundary values to rounding was found")


def _distance(data: Dirichlet, faces: list[Face]) -> Expr:
    """Smooth factors are multiplied, which leaves (u - lift) / distance smooth where their faces meet."""
    smooth = [face.factor for face in faces if face.is_whole and len(faces) <= _MOST_FACTORS]
    others = [face.factor for face in faces if face.factor not in smooth]
    distance = prod(smooth, start=_least(others) if others else ONE)
    return distance / float(data.evaluate(distance, data.inside).max())


def _least(factors: list[Expr]) -> Expr:
    """A smooth stand-in for the minimum: the inverse of the sum of the inverses."""
    if len(factors) == 1:
        return factors[0]
    first, second = _least(factors[: len(factors) // 2]), _least(factors[len(factors) // 2 :])
    return first * second / (first + second + 1e-60)


def _check_given(data: Dirichlet, lift: Expr, distance: Expr) -> None:
    problem, (points, values) = data.problem, data.trial

    at = partial(describe_point, problem.variables)
    inside = data.evaluate(distance, data.inside)
    for what, formula in (("lift", lift), ("distance", distance)):
        data.require_smooth(formula, f"the {what}")
        for point in data.inside[~np.isfinite(data.evaluate(formula, data.inside))][:1]:
            raise InputError(f"the {what} is not finite at {at(point)}; correct it")
    lifted, gaps = data.evaluate(lift, points), abs(data.evaluate(distance, points))
    size = max(abs(values).max(), abs(data.evaluate(lift, data.inside)).max())
    if not abs(lifted - values).max() <= 10 * data.rounding * size:
        worst = abs(lifted - values).argmax()
        raise InputError(
            f"the lift is {lifted[worst]:.12g} at {at(points[worst])}, where the boundary value is "
            f"{values[worst]:.12g}; make them equal"
        )
    if not gaps.max() <= 10 * data.rounding * abs(inside).max():
        raise InputError(
            f"the distance is {gaps.max():.3g} at {at(points[gaps.argmax()])}; it must be 0 there"
        )
    if not ((inside > 0).all() or (inside < 0).all()):
        raise InputError(
            f"the distance is 0 near {at(data.inside[abs(inside).argmin()])}; inside it must not be"
        )
    free = data.free_outline
    if problem.time:
        free = np.c_[free, np.full(len(free), np.mean(problem.time))]
    for point in free[abs(data.evaluate(distance, free)) <= 1e-15 * abs(inside).max()][:1]:
        raise InputError(f"the distance is 0 at {at(point)}, where no value is given; it must not be")

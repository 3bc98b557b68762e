"""A problem whose solution is free up to a constant has one only if its sources and fluxes balance."""

from dataclasses import replace

import numpy as np

from pdebench.errors import InputError
from pdebench.formulas.symbolic import symbol
from pdebench.problems.problem import Part
from pdebench.solvers.setup import Setup
from pdebench.solvers.spectral.guide import brief_solve
from pdebench.solvers.spectral.pilot import rough_solution

_SLACK = "(imbalance)"
_NEGLIGIBLE, _ROUNDING = 1e-7, 1e-12  # residuals


def check_balance(setup: Setup) -> None:
    """With an unknown constant added to the source there is always a solution. The constant has to be 0.

    Least squares alone would not tell: it hides a small imbalance in a sink at a corner.
    """
    problem = setup.equations.problem
    for pin in problem.pins if not problem.time and not problem.data else ():
        unknown = pin.conditions[0].fields[0].payload.unknown
        parts = tuple(
            _with_slack(part, unknown) if part.kind == "interior" else part for part in problem.parts
        )
        relaxed = setup.for_problem(replace(problem, parts=parts, guesses={_SLACK: 0.0}))
        best = brief_solve(relaxed, rough_solution(relaxed))
        fit = best.fit
        without = relaxed.assessor.residual(fit.moved(np.r_[fit.parameters[:-1], 0]), relaxed.assessor.clouds)
        # In a fluid at rest the velocity and the constant are both rounding, and their ratio means nothing.
        fair = max(100 * best.estimate.residual, _ROUNDING)
        if (
            without > max(fair, _NEGLIGIBLE)
            and brief_solve(setup, rough_solution(setup)).estimate.residual > fair
        ):
            equation = problem.interiors[0].conditions[_conserving(problem.interiors[0], unknown)]
            raise InputError(
                f"{problem.source.label}: the problem has no solution. Only derivatives of "
                f"{problem.unknowns[unknown]} are prescribed, and the sources are incompatible with the "
                f"fluxes through the boundary: the right side of '{equation.text:.200}' is on average "
                f"{fit.constants[0]:.6g} too large. Correct the balance, or prescribe a value on part of "
                "the boundary"
            )


def _conserving(interior: Part, unknown: int) -> int:
    """The equation to which the unknown belongs. That of a pressure is the one that does not hold it."""
    holds = [any(leaf.payload.unknown == unknown for leaf in own.fields) for own in interior.conditions]
    if holds.count(False) == 1 and holds.count(True) > 1:
        return holds.index(False)
    return unknown if holds[unknown] else holds.index(True)


def _with_slack(interior: Part, unknown: int) -> Part:
    conditions, index = list(interior.conditions), _conserving(interior, unknown)
    conditions[index] = replace(conditions[index], residual=conditions[index].residual + symbol(_SLACK))
    return replace(interior, conditions=tuple(conditions))

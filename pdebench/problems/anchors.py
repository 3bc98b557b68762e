"""Where the conditions fix the level of an unknown, and not just its derivatives."""

import numpy as np

from pdebench.formulas.calculus import derivative
from pdebench.formulas.symbolic import ZERO, Expr, constant, evaluate_columns, substitute, symbol
from pdebench.geometry.cloud import Cloud
from pdebench.geometry.draws import fixed_draw
from pdebench.problems.problem import Problem, highest_orders
from pdebench.problems.survey import survey

_POINTS = 256


def anchors(problem: Problem, unknown: int, is_one_enough: bool = False) -> list[Cloud] | None:
    """Where adding a constant to the unknown changes a residual; None if its initial value fixes it."""
    if problem.time and any(
        highest_orders(p.conditions, slice(-1, None)).get(unknown) for p in problem.interiors
    ):
        return None
    rng, found = np.random.default_rng(0), list[Cloud]()
    for part in reversed(problem.parts):
        for condition in part.conditions:
            values = [
                f for f in condition.fields if f.payload.unknown == unknown and not any(f.payload.orders)
            ]
            anything: dict[Expr, Expr] = {
                leaf: constant(rng.uniform(1, 2))
                for leaf in (*condition.fields, *map(symbol, problem.guesses))
            }
            change = sum((derivative(condition.residual, leaf) for leaf in values), ZERO)
            if (change := substitute(change, lambda leaf, own=anything: own.get(leaf, leaf))) is ZERO:  # type: ignore[misc]
                continue
            narrow = survey(problem, part, [change])
            for cloud in (part.sample(_POINTS, fixed_draw), *([narrow.cloud] if narrow else [])):
                acts = evaluate_columns([change], problem.on(cloud), len(cloud))[:, 0] != 0
                found += [cloud[acts][:_POINTS]] * bool(acts.any())
            if found and is_one_enough:
                return found
    return found

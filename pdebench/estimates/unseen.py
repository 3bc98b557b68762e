"""The error that a fit owes to narrow features which its own points have missed."""

from typing import Any

import numpy as np

from pdebench.assembly.equations import Equations, Terms
from pdebench.assembly.fit import Fit
from pdebench.assembly.weighting import natural_sizes
from pdebench.bases.model import HasPatches
from pdebench.formulas.features import ACROSS
from pdebench.formulas.switches import triggers
from pdebench.formulas.symbolic import Expr, evaluate_columns, summands
from pdebench.geometry.draws import fixed_draw
from pdebench.problems.problem import highest_orders
from pdebench.problems.survey import Survey, survey

_ORDINARY_POINTS = 64
_STANDS_OUT = 10.0  # times the ordinary residual, which the fit's own estimate covers
_EPSILON = 4 * float(np.finfo(float).eps)  # the place of an edge takes a few operations
_SAFETY = 3.0  # a few points stand for each feature


def unseen_error(equations: Equations, fit: Fit) -> tuple[float, np.ndarray | None]:
    """Relative to the solution's variation, if the problem is well conditioned; and the worst place."""
    errors = [
        _error(equations, terms, fit, own)
        for terms, known in zip(equations.terms, equations.surveys, strict=True)
        for own in (known, _on_solution(equations, terms, fit))
        if own and len(own.cloud)
    ]
    return sum(error for error, _ in errors), max(errors, key=lambda own: own[0])[1] if errors else None


def _on_solution(equations: Equations, terms: Terms, fit: Fit) -> Survey | None:
    """A formula in the unknowns, such as tanh(u/1e-6), can be narrow too."""
    abrupt = [
        term
        for residual in terms.residuals
        for term in summands(residual)
        if not all(map(terms.is_known, triggers([term])))
    ]
    return survey(equations.problem, terms.part, abrupt, lambda points: terms.solution_at(fit, points))


def _is_missed(terms: Terms, fit: Fit, own: Survey) -> np.ndarray:
    """A start is always checked: a patch that is long in time forgets it."""
    if not isinstance(fit.model, HasPatches) or terms.part.kind == "initial":
        return np.ones(len(own.cloud), bool)
    return (own.coarseness(fit.model.frames_at(terms.part.sides[0].region, own.cloud.points)) > 2).any(axis=1)


def _error(equations: Equations, terms: Terms, fit: Fit, found: Survey) -> tuple[float, np.ndarray]:
    problem, cloud, ordinary = equations.problem, found.cloud, terms.part.sample(_ORDINARY_POINTS, fixed_draw)
    usual, there = (problem.on(own) | terms.solution_at(fit, own.points) for own in (ordinary, cloud))

    def sizes(formulas: list[Expr], values: dict[Expr, Any], count: int) -> np.ndarray:
        return np.nan_to_num(np.abs(evaluate_columns(formulas, values, count)), posinf=0)

    ordinary_size = np.quantile(sizes(terms.residuals, usual, len(ordinary)), 0.75, axis=0)
    excess = np.maximum(sizes(terms.residuals, there, len(cloud)) - _STANDS_OUT * ordinary_size, 0)
    # A feature's edges are known only to the rounding of the coordinates, which is a share of its width.
    jitter = np.nan_to_num(
        _EPSILON
        * np.abs(cloud.points)[:, None]
        / ACROSS
        / np.where(found.spans == 0, np.nan, np.abs(found.spans).max(axis=2, keepdims=True))
    )
    data = np.column_stack([sizes(summands(own), there, len(cloud)).max(axis=1) for own in terms.residuals])
    excess = (
        excess * _is_missed(terms, fit, found)[:, None] + data * jitter.max(axis=(1, 2)).clip(max=1)[:, None]
    )
    excess /= natural_sizes(equations, terms, usual, _variations(equations, fit)) + 1e-100
    # A second derivative spreads a source out, and a diffusion its start, so that their integrals count.
    is_spread = (
        terms.part.kind == "initial"
        and highest_orders(problem.interiors[0].conditions, slice(-1, None)).get(0) == 1
    )
    powers = np.array(
        [
            1
            if equations.space.order > 1 and (is_spread or any(any(f.payload.orders) for f in own.fields))
            else 2
            for own in terms.part.conditions
        ]
    )
    shares = cloud.weights[:, None] * excess**powers
    return _SAFETY * float((shares.sum(axis=0) ** (1 / powers)).max()), cloud.points[
        shares.max(axis=1).argmax()
    ]


def _variations(equations: Equations, fit: Fit) -> np.ndarray:
    """By unknown. If the missed feature is all that drives the solution, they are next to nothing."""
    values = np.concatenate(
        [
            fit.values(region, part.sample(_ORDINARY_POINTS, fixed_draw).points)
            for region, part in enumerate(equations.problem.interiors)
        ]
    )
    return values.std(axis=0) + 1e-9 * np.abs(values).mean(axis=0)

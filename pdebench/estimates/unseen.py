"""The error that a fit owes to narrow features which its own points have missed."""

from typing import Any

import numpy as np

from pdebench.assembly.equations import Equations, Terms
from pdebench.assembly.fit import Fit
from pdebench.assembly.weighting import LOWEST_MODE, natural_sizes
from pdebench.bases.model import HasPatches
from pdebench.estimates.estimate import Approximation
from pdebench.estimates.findings import HOPELESS, Findings
from pdebench.formulas.features import ACROSS
from pdebench.formulas.switches import triggers
from pdebench.formulas.symbolic import Expr, evaluate_columns, summands
from pdebench.geometry.draws import fixed_draw
from pdebench.problems.loci import describe_point
from pdebench.problems.problem import Problem, highest_orders
from pdebench.problems.survey import Survey, survey

_ORDINARY_POINTS = 64
_STANDS_OUT = 10.0  # times the ordinary residual, which the fit's own estimate covers
_EPSILON = 4 * float(np.finfo(float).eps)  # the place of an edge takes a few operations
_MOST_CONDITION = 1e3
_SAFETY = 3.0  # a few points stand for each feature


def check_features(equations: Equations, best: Approximation) -> Findings:
    errors = [
        _error(equations, terms, best.fit, own)
        for terms, known in zip(equations.terms, equations.surveys, strict=True)
        for own in (known, _on_solution(equations, terms, best.fit))
        if own and len(own.cloud)
    ]
    if not errors:
        return Findings()
    condition = np.clip(
        np.max(best.estimate.amplification / best.fit.units.largest_scales), 1, _MOST_CONDITION
    )
    if isinstance(best.fit.model, HasPatches):  # their amplification is that of one patch
        condition = 1 if equations.problem.time else LOWEST_MODE / _SAFETY
    place = describe_point(equations.problem.variables, max(errors, key=lambda own: own[0])[1])
    return Findings(
        min(float(_SAFETY * condition * sum(error for error, _ in errors)), HOPELESS),
        f"A narrow feature of the formulas near {place} is not resolved. Patches resolve one, where they "
        "apply and it is not a long thin curve; otherwise give it a region of its own, or widen it.",
    )


def _on_solution(equations: Equations, terms: Terms, fit: Fit) -> Survey | None:
    """A formula in the unknowns, such as tanh(u/1e-6), can be narrow too."""
    abrupt = [
        term
        for residual in terms.residuals
        for term in summands(residual)
        if not all(map(terms.is_known, triggers([term])))
    ]
    return survey(equations.problem, terms.part, abrupt, lambda points: terms.solution_at(fit, points))


def _is_missed(problem: Problem, terms: Terms, fit: Fit, own: Survey) -> np.ndarray:
    """A start and a pulse in time are always checked: a long slab forgets the one and the other's tail."""
    if not isinstance(fit.model, HasPatches) or terms.part.kind == "initial":
        return np.ones(len(own.cloud), bool)
    frames = fit.model.frames_at(terms.part.sides[0].region, own.cloud.points)
    is_brief = bool(problem.time) & ~np.nan_to_num(own.spans[..., :-1]).any(axis=(1, 2))
    return is_brief | (own.coarseness(frames).max(axis=1) > 2)


def _error(equations: Equations, terms: Terms, fit: Fit, found: Survey) -> tuple[float, np.ndarray]:
    """Relative to the solution's variation, if the problem is well conditioned; and the worst place."""
    problem, cloud, ordinary = equations.problem, found.cloud, terms.part.sample(_ORDINARY_POINTS, fixed_draw)
    usual, there = (problem.on(own) | terms.solution_at(fit, own.points) for own in (ordinary, cloud))

    def sizes(formulas: list[Expr], values: dict[Expr, Any], count: int) -> np.ndarray:
        return np.nan_to_num(np.abs(evaluate_columns(formulas, values, count)), posinf=0)

    covered = _STANDS_OUT * np.quantile(sizes(terms.residuals, usual, len(ordinary)), 0.75, axis=0)
    excess = np.maximum(sizes(terms.residuals, there, len(cloud)) - covered, 0)
    largest = np.column_stack(
        [sizes(summands(own), there, len(cloud)).max(axis=1) for own in terms.residuals]
    )
    excess = excess * _is_missed(problem, terms, fit, found)[:, None] + largest * _jitter(found)[:, None]
    excess /= natural_sizes(equations, terms, usual, _variations(equations, fit)) + 1e-100
    powers = _norms(equations, terms)
    shares = cloud.weights[:, None] * excess**powers
    return float((shares.sum(axis=0) ** (1 / powers)).max()), cloud.points[shares.max(axis=1).argmax()]


def _jitter(found: Survey) -> np.ndarray:
    """The share of a feature's width that the rounding of the coordinates leaves open."""
    lengths = np.linalg.norm(found.spans, axis=2)
    along = np.abs(found.spans) @ np.abs(found.cloud.points)[..., None]
    return np.nan_to_num(_EPSILON / ACROSS * along[..., 0] / lengths**2).max(axis=1).clip(max=1)


def _norms(equations: Equations, terms: Terms) -> np.ndarray:
    """By condition, 1 or 2. A second derivative spreads a source out, and a diffusion its start."""
    in_time = highest_orders(equations.problem.interiors[0].conditions, slice(-1, None))
    is_diffused = terms.part.kind == "initial" and max(in_time.values()) == 1
    is_source = np.array([any(any(f.payload.orders) for f in own.fields) for own in terms.part.conditions])
    return np.where((equations.space.order > 1) & (is_diffused | is_source), 1, 2)


def _variations(equations: Equations, fit: Fit) -> np.ndarray:
    """By unknown. If the missed feature is all that drives the solution, they are next to nothing."""
    values = np.concatenate(
        [
            fit.values(region, part.sample(_ORDINARY_POINTS, fixed_draw).points)
            for region, part in enumerate(equations.problem.interiors)
        ]
    )
    return values.std(axis=0) + 1e-9 * np.abs(values).mean(axis=0)

"""The error at single points, from the distance to a coarser fit. A small norm can hide a wrong place."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pdebench.assembly.equations import Equations, Terms
from pdebench.assembly.fit import Fit
from pdebench.estimates.estimate import Approximation
from pdebench.formulas.symbolic import evaluate_columns
from pdebench.geometry.draws import fixed_draw
from pdebench.geometry.pieces import Arc
from pdebench.problems.problem import Problem
from pdebench.sampling.surface import surface_of

_POINTS = 256  # inside each region, and on its surface
_SLOWER = 10.0  # near a corner, a refinement gains this much less than it does in the mean
_STUCK = 0.03  # of the natural size: a place that moves so much, while the rest hardly does, may not converge
_PEAK = 30.0  # times the mean distance
_EXPECTED, _TOLERANCES = 1e3, (1e-6, 0.03)  # derivatives are less accurate than values everywhere
_TIMES = 5  # at which the corners are probed


class PointErrors(NamedTuple):
    """Each is [points, formulas]."""

    values: np.ndarray
    errors: np.ndarray  # estimated, in the formula's own units
    is_doubtful: np.ndarray  # whether it is far less accurate than the run's estimate suggests


@dataclass(frozen=True)
class Comparison:
    coarser: Fit
    distance: float  # between the two fits, in the measure of the estimate
    estimate: float  # of the finer one

    @property
    def tolerance(self) -> float:
        """The share of a formula's natural size up to which its error is what the estimate lets one expect."""
        return float(np.clip(_EXPECTED * self.estimate, *_TOLERANCES))

    def errors(self, finer: np.ndarray, coarser: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """Of any formula that has these values [points, formulas] on the two fits, and these natural sizes."""
        changes = np.abs(finer - coarser)
        share = self.estimate / (self.distance + 1e-300)
        is_stuck = changes > max(_STUCK, _PEAK * self.distance) * sizes
        return changes * np.where(is_stuck, max(share, 1), max(share, min(_SLOWER * share, 1)))


def compare(equations: Equations, best: Approximation, coarser: Fit) -> tuple[Comparison, float, np.ndarray]:
    """Also the largest error, relative to the worst unknown's variation, and where that is."""
    problem, fit, estimate = equations.problem, best.fit, best.estimate.total
    places = [_probes(problem, region) for region in equations.regions]
    fine, coarse = (
        np.concatenate([_values(problem, equations.readout(r), own, at) for r, at in enumerate(places)])
        for own in (fit, coarser)
    )
    is_inside = np.concatenate([np.arange(len(own)) < _POINTS for own in places])
    spreads, scales = fine[is_inside].std(axis=0), fit.units.largest_scales
    sizes = np.where(spreads > 1e-4 * scales, spreads, scales)
    distance = float((np.sqrt(np.mean((fine - coarse)[is_inside] ** 2, axis=0)) / sizes).max())
    comparison = Comparison(coarser, distance, estimate)
    errors, points = [comparison.errors(fine, coarse, sizes) / sizes], [np.concatenate(places)]
    for terms in equations.terms:  # where a value is prescribed, the error is known
        unknowns = [(own.dirichlet or [None])[0] for own in terms.part.conditions]
        if terms.part.kind in ("boundary", "initial") and not equations.ansatz:
            cloud = terms.part.sample(_POINTS, lambda n, d: np.sin(np.pi / 2 * fixed_draw(n, d)) ** 2)
            values = problem.on(cloud) | terms.solution_at(fit, cloud.points)
            for condition, unknown in zip(terms.part.conditions, unknowns, strict=True):
                if condition.dirichlet:
                    gap = condition.fields[0] - condition.dirichlet[1]
                    errors.append(np.abs(evaluate_columns([gap], values, len(cloud))) / sizes[unknown])
                    points.append(cloud.points)
    by_point = np.nan_to_num(np.concatenate([own.max(axis=1) for own in errors]))
    return comparison, max(float(by_point.max()), estimate), np.concatenate(points)[by_point.argmax()]


def _values(problem: Problem, terms: Terms, fit: Fit, points: np.ndarray) -> np.ndarray:
    return evaluate_columns(terms.residuals, problem.at(points) | terms.solution_at(fit, points), len(points))


def _probes(problem: Problem, region: int) -> np.ndarray:
    """The inside first, then the surface, and the ends and kinks of its curves, where errors gather."""
    pieces = [facing.piece for facing in problem.layout.partition.outline(region)]
    arcs = [own for piece in pieces if isinstance(piece, Arc) for own in [piece.at(piece.corners).points]]
    corners = np.concatenate([np.empty((0, len(problem.coordinates))), *arcs])
    if problem.time:
        corners = np.c_[
            corners.repeat(_TIMES, axis=0), np.tile(np.linspace(*problem.time, _TIMES), len(corners))
        ]
    clouds = (
        problem.interiors[region].sample(_POINTS, fixed_draw),
        surface_of(problem, region, _POINTS, fixed_draw),
    )
    return np.concatenate([*(cloud.points for cloud in clouds), corners])

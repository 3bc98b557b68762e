"""The error at single points, from the distance to a coarser fit. A small norm can hide a wrong place."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from pdebench.assembly.equations import Equations, Terms
from pdebench.assembly.fit import Fit
from pdebench.bases.piecewise import PiecewiseModel
from pdebench.estimates.estimate import Approximation
from pdebench.formulas.symbolic import Expr, evaluate_columns
from pdebench.geometry.draws import fixed_draw
from pdebench.geometry.pieces import Arc
from pdebench.problems.problem import Problem
from pdebench.sampling.surface import surface_of

_POINTS, _TIMES = 256, 5  # inside each region and on its surface; the times at which corners are probed
_SLOWER = 10.0  # near a corner, a refinement gains this much less than it does in the mean
# A place may not converge at all if it moves by this share of the natural size, and this many mean distances.
_STUCK, _PEAK = 0.03, 30.0
_EXPECTED, _TOLERANCES = 1e3, (1e-6, 0.03)  # derivatives are less accurate than values everywhere


class PointErrors(NamedTuple):
    """Each is [points, formulas]."""

    values: np.ndarray
    errors: np.ndarray  # estimated, in the formula's own units
    is_doubtful: np.ndarray  # whether it is far less accurate than the run's estimate suggests


@dataclass(frozen=True)
class Comparison:
    coarser: Fit
    estimate: float  # of the finer fit
    # Of steady patches, each one's own relative error: the last refinement may have left a corner as it was.
    by_patch: np.ndarray | None = None
    distance: float = 0.0  # between the two fits, in the measure of the estimate

    def at(
        self, problem: Problem, terms: Terms, fit: Fit, points: np.ndarray, sizes: np.ndarray
    ) -> PointErrors:
        """For the formulas of a readout, which have these natural `sizes`."""
        finer, coarser = (problem.at(points) | terms.solution_at(own, points) for own in (fit, self.coarser))
        values, before = (evaluate_columns(terms.residuals, own, len(points)) for own in (finer, coarser))
        changes, share = np.abs(values - before), self.estimate / (self.distance + 1e-300)
        is_stuck = changes > max(_STUCK, _PEAK * self.distance) * sizes
        errors = changes * np.maximum(share, np.where(is_stuck, 1, min(_SLOWER * share, 1)))
        errors = np.maximum(errors, self._of_patches(terms, fit, points, finer))
        return PointErrors(values, errors, errors > np.clip(_EXPECTED * self.estimate, *_TOLERANCES) * sizes)

    def _of_patches(self, terms: Terms, fit: Fit, points: np.ndarray, values: dict[Expr, Any]) -> np.ndarray:
        """A patch's error varies as its highest polynomials do."""
        errors, model = np.zeros((len(points), len(terms.residuals))), fit.model
        if self.by_patch is not None and isinstance(model, PiecewiseModel):
            patches = model.patches_at(terms.part.sides[0].region, points)
            wavenumbers = model.degrees[patches, None] * np.abs(model.axes[patches]).max(axis=1)
            for formula, leaf, slope in terms.slopes_at(values):
                if leaf.operation == "field":
                    size = self.by_patch[patches] * fit.units.largest_scales[leaf.payload.unknown]
                    errors[:, formula] += (
                        np.abs(slope) * size * np.prod(wavenumbers**leaf.payload.orders, axis=1)
                    )
        return errors


def compare(
    equations: Equations, best: Approximation, comparison: Comparison
) -> tuple[Comparison, float, np.ndarray]:
    """With its distance. Also the largest error, relative to the worst unknown's variation, and its place."""
    problem, fit = equations.problem, best.fit
    readouts, places = (
        [*map(equations.readout, equations.regions)],
        [_probes(problem, r) for r in equations.regions],
    )
    fine, coarse = (
        np.concatenate(
            [_columns(problem, terms, own, at[:_POINTS]) for terms, at in zip(readouts, places, strict=True)]
        )
        for own in (fit, comparison.coarser)
    )
    spreads, scales = fine.std(axis=0), fit.units.largest_scales
    sizes = np.where(spreads > 1e-4 * scales, spreads, scales)
    comparison = replace(
        comparison, distance=float((np.sqrt(np.mean((fine - coarse) ** 2, axis=0)) / sizes).max())
    )
    errors = [
        comparison.at(problem, terms, fit, at, sizes).errors / sizes
        for terms, at in zip(readouts, places, strict=True)
    ]
    for terms in equations.terms:  # where a value is prescribed, the error is known
        fixed = [
            (own.fields[0] - own.dirichlet[1], own.dirichlet[0])
            for own in terms.part.conditions
            if own.dirichlet
        ]
        if fixed and terms.part.kind in ("boundary", "initial") and not equations.ansatz:
            cloud = terms.part.sample(
                _POINTS, lambda count, axes: np.sin(np.pi / 2 * fixed_draw(count, axes)) ** 2
            )
            values = problem.on(cloud) | terms.solution_at(fit, cloud.points)
            gaps = evaluate_columns([gap / sizes[unknown] for gap, unknown in fixed], values, len(cloud))
            errors, places = [*errors, np.abs(gaps)], [*places, cloud.points]
    by_point = np.nan_to_num(np.concatenate([own.max(axis=1) for own in errors]), posinf=0)
    return (
        comparison,
        max(float(by_point.max()), comparison.estimate),
        np.concatenate(places)[by_point.argmax()],
    )


def _columns(problem: Problem, terms: Terms, fit: Fit, points: np.ndarray) -> np.ndarray:
    return evaluate_columns(terms.residuals, problem.at(points) | terms.solution_at(fit, points), len(points))


def _probes(problem: Problem, region: int) -> np.ndarray:
    """The inside first, then the surface, and the ends and kinks of its curves, where errors gather."""
    pieces = [facing.piece for facing in problem.layout.partition.outline(region)]
    ends = [piece.at(piece.corners).points for piece in pieces if isinstance(piece, Arc)]
    corners = np.concatenate([np.empty((0, len(problem.coordinates))), *ends])
    if problem.time:
        corners = np.c_[
            corners.repeat(_TIMES, axis=0), np.tile(np.linspace(*problem.time, _TIMES), len(corners))
        ]
    inside, surface = (
        problem.interiors[region].sample(_POINTS, fixed_draw),
        surface_of(problem, region, _POINTS, fixed_draw),
    )
    return np.concatenate([inside.points, surface.points, corners])

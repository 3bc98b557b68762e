"""A solved field, to be evaluated anywhere."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
lazy import jax.numpy as xp

from pdebench.assembly.equations import Equations, Terms
from pdebench.assembly.fit import Fit, physical
from pdebench.assembly.weighting import natural_sizes
from pdebench.errors import located
from pdebench.estimates.pointwise import Comparison, PointErrors
from pdebench.formulas.symbolic import evaluate, evaluate_columns
from pdebench.geometry.draws import fixed_draw
lazy from pdebench.bases.lookup import looked_up

_CHUNK, _USUAL_POINTS = 4096, 64


class FieldSolution:
    """Values outside the domain are nan."""

    def __init__(self, equations: Equations, fit: Fit, comparison: Comparison | None = None) -> None:
        self.problem, self._equations, self._fit = equations.problem, equations, fit
        self.model, self._comparison = fit.model, comparison

    def __call__(self, points: Any) -> Any:
        """[points, unknowns], as a JAX function that can be differentiated and compiled."""
        fit, regions = self._fit, looked_up(self.problem.locate, points)[:, None]
        result = xp.full((len(points), len(self.problem.unknowns)), xp.nan)
        for region, terms in enumerate(self._unknowns):
            # A basis may be singular outside its region, which would spoil gradients even where it is unused.
            own = xp.where(regions == region, points, self._somewhere(region))
            outputs = fit.model.values(region, fit.parameters[fit.model.columns(region)], own, xp)
            jets = physical(outputs[:, None], fit.units.offsets[region], fit.units.scales[region])
            values = self.problem.at(own) | terms.varying(self._equations.space, [jets], fit.constants)
            result = xp.where(
                regions == region, xp.stack(evaluate(terms.residuals, values, xp), axis=1), result
            )
        return result

    def evaluate(self, points: np.ndarray, formulas: Sequence[str] | None = None) -> np.ndarray:
        """[points, formulas]. The default formulas are the unknowns."""
        return self._evaluate(points, self._readouts(formulas))

    def errors(self, points: np.ndarray, formulas: Sequence[str] | None = None) -> PointErrors:
        """Of the same values. They are nan for a run that has had only one fit, or that is of format 1."""
        readouts, comparison, points = self._readouts(formulas), self._comparison, np.asarray(points, float)
        values = np.full((len(points), len(readouts[0].residuals)), np.nan)
        found = PointErrors(values, values.copy(), np.zeros(values.shape, bool))
        if not comparison:
            return found._replace(values=self._evaluate(points, readouts))
        sizes = np.max([*map(self._usual_sizes, self._equations.regions, readouts, strict=True)], axis=0)
        for region, rows in self._chunks(points):
            with np.errstate(all="ignore"):
                own = comparison.at(self.problem, readouts[region], self._fit, points[rows], sizes)
            for whole, part in zip(found, own, strict=True):
                whole[rows] = part
        return found

    def _usual_sizes(self, region: int, terms: Terms) -> np.ndarray:
        usual = self.problem.interiors[region].sample(_USUAL_POINTS, fixed_draw).points
        known = self.problem.at(usual) | terms.solution_at(self._fit, usual)
        return natural_sizes(self._equations, terms, known, self._fit.units.largest_scales)

    def _readouts(self, formulas: Sequence[str] | None) -> list[Terms]:
        if formulas is None:
            return self._unknowns
        readouts = []
        for region, scope in enumerate(self.problem.scopes):
            expressions = []
            for formula in formulas:
                with located(f"'{formula:.200}'"):
                    expressions.append(scope.scalar(formula))
            readouts.append(self._equations.readout(region, expressions))
        return readouts

    def residual(self, points: np.ndarray) -> np.ndarray:
        """The largest residual of the equations at each point."""
        sizes = np.full(len(points), np.nan)
        for region, rows in self._chunks(points):
            sizes[rows] = np.abs(self._values(self._equations.terms[region], points[rows])).max(axis=1)
        return sizes

    @cached_property
    def _unknowns(self) -> list[Terms]:
        return [self._equations.readout(region) for region in self._equations.regions]

    def _somewhere(self, region: int) -> np.ndarray:
        return self.problem.interiors[region].sample(1, fixed_draw).points

    def _chunks(self, points: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
        """Regions, each with some of the rows that lie in it."""
        regions = self.problem.locate(points)
        for region in self._equations.regions:
            inside = np.flatnonzero(regions == region)
            yield from ((region, inside[start : start + _CHUNK]) for start in range(0, len(inside), _CHUNK))

    def _evaluate(self, points: np.ndarray, readouts: list[Terms]) -> np.ndarray:
        points = np.asarray(points, float)
        values = np.full((len(points), len(readouts[0].residuals)), np.nan)
        for region, rows in self._chunks(points):
            values[rows] = self._values(readouts[region], points[rows])
        return values

    def _values(self, terms: Terms, points: np.ndarray) -> np.ndarray:
        known = self.problem.at(points) | terms.solution_at(self._fit, points)
        return evaluate_columns(terms.residuals, known, len(points))

"""One pass through the time, slab by slab: a first guess, Newton's method, and the next slab's shape."""

from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from pdebench.assembly.fit import Fit, Units
from pdebench.bases.slabs import Cells, SlabModel
from pdebench.formulas.symbolic import evaluate_columns
from pdebench.heartbeat import beat
from pdebench.linalg.chain import ChainFactor
from pdebench.solvers.correctors import corrected
from pdebench.solvers.marching.line import Line
from pdebench.solvers.marching.shaping import next_shape
from pdebench.solvers.marching.sizes import OUTGROWN, SMALL, rescaled, units_for
from pdebench.solvers.marching.slab import Slab
from pdebench.solvers.newton import Move, newton

_NEWTON_STEPS, _CORRECTORS = 5, 8
_ROUND_GIGAFLOPS = 30.0
_FEWEST_SLABS = 8
_MOST_FAILURES = 40  # tries in a row
_MOST_ENTRIES = 30_000_000  # of one slab's Jacobian
_LEAST_INERTIA = 0.1  # a first slab with less would let a narrow start diffuse away unseen
_MOST_E_FOLDS = 300.0  # squares of smaller numbers would vanish
_OVERHEAD = 0.15  # gigaflops that stand for the rest of a Newton step


class SolvedSlab(NamedTuple):
    model: SlabModel
    parameters: np.ndarray
    misfit: float  # the root mean square over the line
    inverse_norm: float  # of the triangular factor: how much error a unit of misfit may stand for
    units: Units | None = None  # its own, where the solution is far from its usual size

    def fit(self, units: Units) -> Fit:
        return Fit(self.model, self.parameters, self.units or units)

    def parameters_in(self, units: Units) -> np.ndarray:
        own, regions = self.units or units, self.model.cells.region
        coefficients = (
            self.parameters.reshape(self.model.shape) * (own.scales / units.scales)[regions, :, None, None]
        )
        coefficients[..., 0, 0] += ((own.offsets - units.offsets) / units.scales)[regions]
        return coefficients.ravel()


@dataclass(frozen=True)
class Pass:
    """A pass under way, with the shape of its next slab."""

    now: float
    cells: Cells
    duration: float
    slabs: list[SolvedSlab] = field(default_factory=list)
    iteration: int = 0
    gigaflops: float = 0.0
    is_stuck: bool = False


class Try(NamedTuple):
    slab: SolvedSlab | None  # None if it has to be tried again
    cells: Cells  # of the next try
    duration: float
    gigaflops: float


@dataclass(frozen=True)
class March:
    line: Line
    units: Units
    digits: float
    guide: Fit | None  # a coarser solution for all times
    growth: float  # the rate at which disturbances may grow

    @property
    def degrees(self) -> tuple[int, int]:
        return round(4 + self.line.equations.space.order + 0.85 * self.digits), round(4.5 + 0.5 * self.digits)

    def begun(self) -> Pass:
        return Pass(self.line.start, self.line.first_cells(), self._longest)

    def continued(self, march: Pass) -> Pass:
        """After about a second's work, or at the end of the time."""
        slabs, now, cells, duration = list(march.slabs), march.now, march.cells, march.duration
        most_cells = _MOST_ENTRIES / (self.units.scales.shape[1] * np.prod(np.add(self.degrees, 1))) ** 2
        spent, tries, failures, is_stuck = 0.0, 0, 0, False
        while now < self.line.end and (failures or spent < _ROUND_GIGAFLOPS) and not is_stuck:
            beat()
            before = slabs[-1].fit(self.units) if slabs else None
            with np.errstate(all="ignore"):
                solved, cells, duration, work = self._attempt(before, now, cells, duration)
            spent, tries, failures = spent + work, tries + 1, 0 if solved else failures + 1
            if solved:
                slabs.append(solved)
                now = float(solved.model.times[-1])
            is_stuck = (
                failures > _MOST_FAILURES
                or len(cells.left) > most_cells
                or duration < self.line.shortest / _FEWEST_SLABS
            )
        return Pass(
            now, cells, duration, slabs, march.iteration + tries, march.gigaflops + spent, bool(is_stuck)
        )

    @property
    def _longest(self) -> float:
        return (self.line.end - self.line.start) / _FEWEST_SLABS

    def _attempt(self, before: Fit | None, start: float, cells: Cells, duration: float) -> Try:
        line = self.line
        stop = line.fixed_times[line.fixed_times > start][0]
        steps = np.ceil((stop - start) / min(duration, self._longest) - 0.05)
        end = stop if steps <= 1 else start + (stop - start) / steps
        slabs, unknowns = np.zeros(len(cells.left), int), self.units.scales.shape[1]
        model = SlabModel(np.array([start, end]), slabs, cells, self.degrees, unknowns)
        slab, (parameters, residuals, factor), work = self._solved(
            model, self._units_at(before, model), before
        )
        growth = np.abs(parameters.reshape(model.shape)).max(axis=(0, 2, 3))
        if factor and growth.max() > OUTGROWN:
            units = rescaled(self.units, slab.units.offsets, slab.units.scales * np.maximum(growth, 1))
            slab, (parameters, residuals, factor), more = self._solved(model, units, before)
            # If the growth is not confirmed, it was wild, and these units would let any error pass.
            work, factor = work + more, factor if np.abs(parameters).max() > 1 / OUTGROWN else None
        if factor is None:
            return Try(None, cells, (end - start) / 3, work)
        if not before and line.starts_narrow and slab.least_inertia < _LEAST_INERTIA:
            return Try(None, cells, (end - start) * max(slab.least_inertia, 1e-3), work)
        fit, misfits = Fit(model, parameters, slab.units), slab.misfits(residuals)
        is_good, cells, duration = next_shape(line, fit, misfits, 10**-self.digits, self.units)
        noise = np.random.default_rng(0).normal(size=(len(slabs), model.size // len(slabs)))
        inverse_norm = np.linalg.norm(factor.back_substitute(noise)) / np.linalg.norm(noise)
        misfit = np.sqrt(model.cells.widths @ misfits**2 / line.length)
        solved = SolvedSlab(
            model,
            parameters,
            float(misfit),
            float(inverse_norm),
            None if slab.units is self.units else slab.units,
        )
        return Try(solved if is_good else None, cells, duration, work)

    def _solved(self, model: SlabModel, units: Units, before: Fit | None) -> tuple[Slab, _Iterate, float]:
        slab = Slab(self.line, model, units, before)
        return slab, *_newton(slab, self._guess(slab, before), 10**-self.digits)

    def _units_at(self, before: Fit | None, model: SlabModel) -> Units:
        """A solution that has decayed is followed down only as far as it may grow again."""
        (start, _), cells, usual = model.times, model.cells, self.units
        regrowth = np.exp(min(self.growth * (self.line.end - start), _MOST_E_FOLDS))
        if before and before.units is usual and regrowth < 1 / SMALL:
            return usual
        places, values = cells.places(np.linspace(-0.9, 0.9, 7)), []
        for region in self.line.equations.regions:
            own = places[cells.region == region].ravel()
            values.append(self._start_values(before, region, np.c_[own, np.full(len(own), start)]))
        least = np.minimum(before.units.largest_scales, usual.largest_scales / regrowth) if before else 0
        return units_for(usual, np.concatenate(values), least)

    def _guess(self, slab: Slab, before: Fit | None) -> np.ndarray:
        """The values at the slab's start, plus whatever change the guide shows."""
        model, stencil, units = slab.model, slab.stencil, slab.units
        patches, unknowns, across, along = model.shape
        values = np.zeros((patches, across, along, unknowns))
        for region in self.line.equations.regions:
            own = model.cells.region == region
            inside, bottom = (
                slab.points[own, spot].reshape(-1, 2) for spot in (stencil.inside, stencil.bottom)
            )
            first = self._start_values(before, region, bottom) - units.offsets[region]
            first = first / units.scales[region]
            if self.guide and units is self.units:  # it is too coarse for smaller ones
                first = first - self.guide.outputs(region, bottom)
                values[own] = self.guide.outputs(region, inside).reshape(-1, across, along, unknowns)
            values[own] += first.reshape(-1, across, 1, unknowns)
        return (values.reshape(patches, -1, unknowns).transpose(0, 2, 1) @ stencil.fitting).ravel()

    def _start_values(self, before: Fit | None, region: int, points: np.ndarray) -> np.ndarray:
        if before:
            return before.values(region, points)
        level, known = (
            np.tile(self.units.offsets[region], (len(points), 1)),
            self.line.equations.problem.at(points),
        )
        values = self.guide.values(region, points) if self.guide else level
        for unknown, value in filter(None, (c.dirichlet for c in self.line.initial[region].part.conditions)):
            values[:, unknown] = evaluate_columns([value], known, len(points))[:, 0]
        return values


def _moved(slab: Slab, origin: np.ndarray, move: np.ndarray) -> np.ndarray:
    return slab.residuals(origin + move)


class _Iterate(NamedTuple):
    parameters: np.ndarray
    residuals: np.ndarray
    factor: ChainFactor | None = None


def _newton(slab: Slab, guess: np.ndarray, tolerance: float) -> tuple[_Iterate, float]:
    """And the work. The factor is None if Newton's method fails. Steps are measured in the residual."""
    slab.weigh(guess)
    start, works = _Iterate(guess, slab.residuals(guess)), list[float]()

    def step(now: _Iterate) -> Move[_Iterate] | None:
        jacobian, before = slab.jacobian(now.parameters), now.residuals
        factor, gradient = jacobian.factorize(), jacobian.transposed_times(before)
        works.append(jacobian.gigaflops + _OVERHEAD)
        moved = partial(_moved, slab, now.parameters)
        move, after = corrected(
            moved, jacobian.transposed_times, factor.solve, -factor.solve(gradient), _CORRECTORS
        )
        if not after @ after < max(1.1 * before @ before, tolerance**2):
            return None
        gradient = jacobian.transposed_times(after)
        remainder = np.sqrt(abs(gradient @ factor.solve(gradient)))
        enough = np.sqrt(max(0.03 * after @ after, (0.01 * tolerance) ** 2, 1e-30))
        return Move(
            _Iterate(now.parameters + move, after, factor),
            float(np.linalg.norm(after - before)),
            enough,
            remainder,
        )

    found = newton(step, start, _NEWTON_STEPS, most_rises=_NEWTON_STEPS)
    return found[0] if found else start, sum(works)

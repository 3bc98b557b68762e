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
from pdebench.solvers.marching.shaping import SHORTEST, next_shape
from pdebench.solvers.marching.slab import Slab
from pdebench.solvers.newton import Move, newton

_NEWTON_STEPS, _CORRECTORS = 5, 8
_ROUND_GIGAFLOPS = 30.0
_FEWEST_SLABS = 8
_MOST_FAILURES = 40  # tries in a row
_MOST_ENTRIES = 30_000_000  # of one slab's Jacobian
_OVERHEAD = 0.15  # gigaflops that stand for the rest of a Newton step


class SolvedSlab(NamedTuple):
    model: SlabModel
    parameters: np.ndarray
    misfit: float  # the root mean square over the line
    inverse_norm: float  # of the triangular factor: how much error a unit of misfit may stand for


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
            before = Fit(slabs[-1].model, slabs[-1].parameters, self.units) if slabs else None
            solved, cells, duration, work = self._attempt(before, now, cells, duration)
            spent, tries, failures = spent + work, tries + 1, 0 if solved else failures + 1
            if solved:
                slabs.append(solved)
                now = float(solved.model.times[-1])
            is_stuck = (
                failures > _MOST_FAILURES
                or len(cells.left) > most_cells
                or duration < SHORTEST * self._longest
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
        slab = Slab(line, model, self.units, before)
        with np.errstate(all="ignore"):
            (parameters, residuals, factor), work = _solved(slab, self._guess(slab, before), 10**-self.digits)
        if factor is None:
            return Try(None, cells, (end - start) / 3, work)
        fit, misfits = Fit(model, parameters, self.units), slab.misfits(residuals)
        is_good, cells, duration = next_shape(line, fit, misfits, 10**-self.digits)
        noise = np.random.default_rng(0).normal(size=(len(slabs), model.size // len(slabs)))
        inverse_norm = np.linalg.norm(factor.back_substitute(noise)) / np.linalg.norm(noise)
        misfit = np.sqrt(model.cells.widths @ misfits**2 / line.length)
        solved = SolvedSlab(model, parameters, float(misfit), float(inverse_norm))
        return Try(solved if is_good else None, cells, duration, work)

    def _guess(self, slab: Slab, before: Fit | None) -> np.ndarray:
        """The values at the slab's start, plus whatever change the guide shows."""
        model, stencil = slab.model, slab.stencil
        patches, unknowns, across, along = model.shape
        values = np.zeros((patches, across, along, unknowns))
        for region in self.line.equations.regions:
            own = model.cells.region == region
            inside, bottom = (
                slab.points[own, spot].reshape(-1, 2) for spot in (stencil.inside, stencil.bottom)
            )
            first = before.outputs(region, bottom) if before else self._initial_values(region, bottom)
            if self.guide:
                first = first - self.guide.outputs(region, bottom)
                values[own] = self.guide.outputs(region, inside).reshape(-1, across, along, unknowns)
            values[own] += first.reshape(-1, across, 1, unknowns)
        return (values.reshape(patches, -1, unknowns).transpose(0, 2, 1) @ stencil.fitting).ravel()

    def _initial_values(self, region: int, points: np.ndarray) -> np.ndarray:
        offsets, scales = self.units.offsets[region], self.units.scales[region]
        values = self.guide.outputs(region, points) if self.guide else np.zeros((len(points), len(scales)))
        for unknown, value in filter(None, (c.dirichlet for c in self.line.initial[region].part.conditions)):
            given = evaluate_columns([value], self.line.equations.problem.at(points), len(points))[:, 0]
            values[:, unknown] = (given - offsets[unknown]) / scales[unknown]
        return values


def _moved(slab: Slab, origin: np.ndarray, move: np.ndarray) -> np.ndarray:
    return slab.residuals(origin + move)


class _Iterate(NamedTuple):
    parameters: np.ndarray
    residuals: np.ndarray
    factor: ChainFactor | None = None


def _solved(slab: Slab, guess: np.ndarray, tolerance: float) -> tuple[_Iterate, float]:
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

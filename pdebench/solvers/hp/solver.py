"""Solve, estimate, refine. A nonlinear problem is reached by continuation where Newton's method fails."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from pdebench.assembly.equations import Equations
from pdebench.assembly.formulation import Formulation
from pdebench.assembly.pulses import find_pulses
from pdebench.assembly.sites import Iterate, Origin
from pdebench.assembly.sizes import region_factors
from pdebench.bases.piecewise import Polynomials
from pdebench.formulas.switches import switches
from pdebench.formulas.symbolic import evaluate_columns
from pdebench.geometry.draws import fixed_draw
from pdebench.patches.line import LineTiler
from pdebench.patches.plane import PlaneTiler
from pdebench.patches.tiling import Tiling
from pdebench.solvers.hp.indicators import EPSILON, Indicators, examine, scales_of
from pdebench.solvers.hp.marking import refined, E
from pdebench.solvers.hp.space import Space
from pdebench.solvers.hp.step import Step, Stepper
from pdebench.solvers.newton import Move, newton

_GAIN = E("GAIN",100.0)


@dataclass(frozen=True)
class Level:
    """A solution on one set of patches."""

    tiling: Tiling
    iterate: Iterate
    indicators: Indicators
    load: float
    change: float
    remainder: float
    response: float
    effectivity: float = math.inf
    estimate: float = math.inf


@dataclass(frozen=True)
class HpState:
    level: Level | None = None
    stride: float = 1.0
    steps: int = 0
    restart: tuple = ()
    gigaflops: float = 0.0
    is_finished: bool = False


class HpSolver:
    def __init__(self, equations: Equations, tol: float | None) -> None:
        problem = equations.problem
        self.equations, self.tol = equations, tol
        self.formulation = Formulation(equations, (LineTiler if len(problem.coordinates) == 1 else PlaneTiler)(problem))
        self.offsets = starting_values(equations)
        self.constants = np.array([*problem.guesses.values()])
        with np.errstate(all="ignore"):
            self.factors = region_factors(equations, self.offsets, self.constants)
        self.steps, self.work = 0, 0.0

    def advance(self, state: HpState) -> HpState:
        with np.errstate(all="ignore"), threadpool_limits(1, "blas"):
            return self._advance(state)

    def _advance(self, state):
        level = state.level
        if level is None:
            tiling = self.formulation.tiler.first(first_cuts(self.equations))
            degrees = np.full(len(tiling), self.formulation.least_degree + int(E("P0",1)))
            tiling, degrees = state.restart or (tiling, degrees)
            flat = Polynomials(tiling.centers, tiling.axes, 0 * degrees, np.zeros((len(tiling), len(self.offsets), 1)))
            new = self._solved(Space(self.formulation, tiling, degrees), Iterate(self.offsets, flat, self.constants), np.ones(len(self.offsets)), state.stride)
            return replace(state, level=new, stride=state.stride * (1 if new else 0.25))
        total = level.indicators.total()
        if level.load < 1 and total < 3e-2:
            space = Space(self.formulation, level.tiling, level.iterate.polynomials.degrees)
            new = self._solved(space, level.iterate, level.indicators.scales, min(level.load + state.stride, 1))
            return replace(state, level=new or level, stride=state.stride * (2 if new else 1/3))
        needed = level.estimate / self.tol / 0.5 if self.tol and math.isfinite(level.estimate) else math.inf
        gain = max(needed, 4) if needed < 3 * _GAIN else min(_GAIN, max(needed**0.5,30))
        if level.load < 1: gain = 4
        tiling, degrees, parents = refined(self.formulation, level.tiling, level.iterate.polynomials, level.indicators, total / gain)
        before = replace(level.iterate, polynomials=level.iterate.polynomials[parents])
        new = self._solved(Space(self.formulation, tiling, degrees), before, level.indicators.scales, level.load)
        if new is None:
            return replace(state, level=None, stride=0.25, restart=(tiling, degrees))
        now = new.indicators.total()
        effectivity = new.change / max(total - now, total / 2)
        new = replace(new, effectivity=effectivity, estimate=1.5*max(effectivity, E("EF",0.05)) * now + new.remainder)
        return replace(state, level=new)

    def _solved(self, space: Space, before: Iterate, scales: np.ndarray, load: float) -> Level | None:
        origin = Origin(self.offsets, self.constants, 1 - load)
        stepper, is_linear = Stepper(space, origin, self.factors), self.equations.is_linear

        def move(last):
            about, scales = last[:2]
            step = stepper.step(about, scales)
            if step is None:
                return None
            self.steps += 1; self.work += step.gigaflops
            indicators, changes = examine(space, step, about, origin)
            first = last[4] if len(last) > 2 else (changes / indicators.scales).max()
            ruler = last[5] if len(last) > 2 else indicators.scales
            length = 0.0 if is_linear else (changes / ruler).max()
            if os.environ.get("V"): print("   newton", load, length, indicators.total())
            return Move((step.iterate, indicators.scales, step, indicators, first, ruler), length, min(1e-3 if load==1 else 3e-2, (0.02 if load==1 else 1) * indicators.total()))

        found = newton(move, (before, scales), 15)
        if found is None:
            return None
        (iterate, scales, step, indicators, first, _), remainder = found
        return Level(space.tiling, iterate, indicators, load, first, remainder, (step.response / scales).max())

import os

def starting_values(equations: Equations) -> np.ndarray:
    problem = equations.problem
    prescribed: list[list[float]] = [[] for _ in problem.unknowns]
    for part in problem.parts:
        for unknown, value in filter(None, (condition.dirichlet for condition in part.conditions)):
            cloud = part.sample(16, fixed_draw)
            column = evaluate_columns([value], problem.on(cloud) | problem.guessed, len(cloud))
            prescribed[unknown] += column[np.isfinite(column)].tolist()
    return np.array([np.mean(own) if own and min(own) * max(own) > 0 else 0.0 for own in prescribed])


def first_cuts(equations: Equations) -> list[list[float]]:
    problem = equations.problem
    residuals = [residual for terms in equations.terms for residual in terms.residuals]
    pulses = [find_pulses(problem, terms) for terms in equations.terms]
    return [
        sorted({*switches(residuals, symbol, low, high), *(e for own in pulses for e in own.edges[axis] if low < e < high)})
        for axis, (symbol, low, high) in enumerate(zip(problem.symbols, *problem.bounds(), strict=True))
    ]

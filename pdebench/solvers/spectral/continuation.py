"""Continuation in the length of the span.

Newton's method seldom finds a long nonlinear evolution from a constant. It does from a shorter one.
"""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from pdebench.assembly.fit import Fit
from pdebench.assembly.weighting import unweighted
from pdebench.bases.families import Polynomials
from pdebench.bases.spectral import SpectralModel
from pdebench.estimates.estimate import Approximation
from pdebench.geometry.draws import fixed_draw
from pdebench.problems.problem import Problem
from pdebench.solvers.setup import Setup
from pdebench.solvers.spectral.pilot import rough_solution
from pdebench.solvers.spectral.stage import SpectralOptions, SpectralStage, SpectralState
from pdebench.solvers.stage import Stage, Summary

_FIRST_STEP, _LEAST_STEP = 1 / 16, 1 / 500
_SOLVED = 1e-4  # the residual at which a shorter problem has done its job


def is_initial_value_problem(problem: Problem) -> bool:
    """In time, or an ordinary differential equation with all its conditions at the lower end."""
    if problem.data or len(problem.region_names) > 1 and not problem.time:
        return False
    others = [part for part in problem.parts if part.kind != "interior"]
    if problem.time:
        return all(len(part.sample(2, fixed_draw)) > 1 for part in others)
    start = problem.bounds()[0]
    return len(start) == 1 and all(
        len(p.sides) == 1 and (p.sample(2, fixed_draw).points == start).all() for p in others
    )


@dataclass(frozen=True)
class Span:
    """A shorter problem under way. Lengths are shares of the whole span."""

    solved: float
    fit: Fit | None  # on the span that is solved
    step: float
    share: float
    inner: SpectralState


@dataclass(frozen=True, kw_only=True)
class ContinuedState(SpectralState):
    span: Span | None = None
    has_continued: bool = False


class WithContinuation(Stage[ContinuedState]):
    """The spectral stage. Stuck on a nonlinear initial value problem, it lengthens the span in steps."""

    name, state_type = "spectral", ContinuedState

    def __init__(
        self, setup: Setup, options: SpectralOptions, most_steps: int | None, impatient: bool = False
    ) -> None:
        self._setup, self._options, problem = setup, options, setup.equations.problem
        # Marching does better in time, but steady patches would solve an oscillator all at once too.
        is_needed = not (impatient and problem.time)
        self._applies = is_needed and not setup.equations.is_linear and is_initial_value_problem(problem)
        self._whole = SpectralStage(setup, options, most_steps, impatient and not self._applies)
        self._on = lru_cache(maxsize=3)(lambda share: setup.for_problem(problem.shortened(share)))

    def start(self, guess: Approximation | None) -> ContinuedState:
        return ContinuedState(**vars(self._whole.start(guess)))

    def is_finished(self, state: ContinuedState) -> bool:
        return state.span is None and self._whole.is_finished(state)

    def summary(self, state: ContinuedState, fit: Fit) -> Summary:
        return self._whole.summary(state, fit)

    def advance(self, state: ContinuedState) -> ContinuedState:
        if state.span is not None:
            return self._continued(state, state.span)
        state, before = self._whole.advance(state), state.residuals
        is_stuck = len(before) > 2 and min(state.residuals) > max(min(before[:-1]) / 3, 1e-2)
        if state.has_continued or not (self._applies and is_stuck):
            return state
        return replace(state, has_continued=True, span=self._step_from(0.0, None, _FIRST_STEP))

    def _step_from(self, solved: float, fit: Fit | None, step: float) -> Span:
        share = min(solved + step, 1.0)
        setup = self._on(share)
        first = rough_solution(setup).fit if fit is None else _extended(self._on(solved), fit, setup)
        return Span(solved, fit, step, share, SpectralState(fit=first, has_layers=True))

    def _continued(self, state: ContinuedState, span: Span) -> ContinuedState:
        # A stored fit has the frames of the whole span.
        before = replace(span.inner, fit=_framed(span.inner.fit, self._on(span.share)))
        inner = SpectralStage(self._on(span.share), self._options, None).advance(before)
        assert inner.best
        state = replace(
            state,
            iteration=state.iteration + inner.iteration - before.iteration,
            gigaflops=state.gigaflops + inner.gigaflops - before.gigaflops,
            next_gigaflops=inner.next_gigaflops,
        )
        residuals = inner.residuals
        if residuals[-1] < _SOLVED and span.share == 1:
            return replace(
                state, span=None, fit=inner.best.fit, residuals=[], sizes=[], snapshots=[], can_grow=True
            )
        if state.gigaflops + state.next_gigaflops > self._options.gigaflops / 4 or span.step < _LEAST_STEP:
            return replace(state, span=None)
        if residuals[-1] < _SOLVED:
            step = span.step * (1.5 if inner.iteration < 8 else 1)
            return replace(state, span=self._step_from(span.share, inner.best.fit, step))
        if not inner.can_grow or (len(residuals) > 2 and residuals[-1] > residuals[-3] / 2):
            return replace(state, span=self._step_from(span.solved, span.fit, span.step / 2.5))
        return replace(state, span=replace(span, inner=inner))


def _framed(fit: Fit, setup: Setup) -> Fit:
    assert isinstance(fit.model, SpectralModel)
    return replace(fit, model=replace(fit.model, frames=setup.equations.frames))


def _extended(short: Setup, solved: Fit, long: Setup) -> Fit:
    """The polynomials closest to a solution that is held still after its span ends."""
    old, equations = _framed(solved, short), long.equations
    assert isinstance(old.model, SpectralModel)
    stretch = min(math.sqrt(equations.problem.share / short.equations.problem.share), 1.3)
    families = [
        [
            f.with_degree(len(f.degrees) - 1, math.ceil(stretch * f.degrees[-1]))
            if isinstance(f, Polynomials)
            else f
            for f in own
        ]
        for own in old.model.families
    ]
    model = replace(old.model.with_families(families), frames=equations.frames)
    fit = Fit(model, np.zeros(model.size), old.units)
    counts = long.sampler.counts([2 * model.functions(region) for region in equations.regions])
    clouds = long.sampler.graded(counts, long.rng(7), chebyshev=True)[: len(families)]
    end = short.equations.problem.bounds()[1][-1]
    held = [
        replace(cloud, points=np.c_[cloud.points[:, :-1], cloud.points[:, -1].clip(max=end)])
        for cloud in clouds
    ]
    readouts = [equations.readout(region) for region in equations.regions]
    system = unweighted(equations, readouts, clouds, fit)
    gaps = system.residuals(fit.parameters) - unweighted(equations, readouts, held, old).residuals(
        old.parameters
    )
    jacobian = system.jacobian(fit.parameters)
    norms = jacobian.column_norms()
    return fit.moved(jacobian.factorize(gaps, 1e-4 * norms, 0 * norms, norms).step)

"""Newton's method seldom finds a long nonlinear evolution from a constant. It does from a shorter one."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from pdebench.assembly.fit import Fit, restore_fit
from pdebench.assembly.weighting import unweighted
from pdebench.bases.families import Polynomials
from pdebench.bases.spectral import SpectralModel
from pdebench.geometry.draws import fixed_draw
from pdebench.problems.problem import Problem
from pdebench.solvers.spectral.pilot import rough_solution
from pdebench.solvers.spectral.stage import SpectralOptions, SpectralStage
from pdebench.solvers.stage import Setup, Stage
from pdebench.training.method import State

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


class WithContinuation(Stage):
    """The spectral stage. Stuck on a nonlinear initial value problem, it lengthens the span in steps.

    Meanwhile `march` holds the state on the current span, and the fit on the last span that was solved.
    """

    def __init__(self, setup: Setup, options: SpectralOptions, most_steps: int | None) -> None:
        self._setup, self._options = setup, options
        self._whole = SpectralStage(setup, options, most_steps)
        self._applies = not setup.equations.is_linear and is_initial_value_problem(setup.equations.problem)
        self._on = lru_cache(maxsize=3)(
            lambda share: setup.for_problem(setup.equations.problem.shortened(share))
        )

    def start(self, rough: State) -> State:
        return self._whole.start(rough) | {"march": None, "has_marched": not self._applies}

    def is_finished(self, state: State) -> bool:
        return state["march"] is None and self._whole.is_finished(state)

    def promise(self, state: State) -> float:
        return self._whole.promise(state)

    def may_overtake(self, state: State, estimate: float) -> bool:
        return self._whole.may_overtake(state, estimate)

    def advance(self, state: State) -> State:
        if state["march"] is not None:
            return self._marched(state)
        state, residuals = self._whole.advance(state), state["residuals"]
        is_stuck = len(residuals) > 2 and min(state["residuals"]) > max(min(residuals[:-1]) / 3, 1e-2)
        if state["has_marched"] or not is_stuck:
            return state
        return state | {"has_marched": True, "march": self._step_from(0.0, None, _FIRST_STEP)}

    def _step_from(self, solved: float, fit: State | None, step: float) -> State:
        share = min(solved + step, 1.0)
        setup = self._on(share)
        first = (
            rough_solution(setup)
            if fit is None
            else {"fit": _extended(self._on(solved), fit, setup).as_state()}
        )
        inner = SpectralStage(setup, self._options, None).start(first) | {"has_corners": True}
        return {"solved": solved, "fit": fit, "step": step, "share": share, "inner": inner}

    def _marched(self, state: State) -> State:
        march = state["march"]
        before = march["inner"]
        inner = SpectralStage(self._on(march["share"]), self._options, None).advance(before)
        state = state | {key: state[key] + inner[key] - before[key] for key in ("iteration", "gigaflops")}
        state["next_gigaflops"], residuals = inner["next_gigaflops"], inner["residuals"]
        if residuals[-1] < _SOLVED and march["share"] == 1:
            return state | {
                "march": None,
                "fit": inner["best"]["fit"],
                "residuals": [],
                "snapshots": [],
                "can_grow": True,
            }
        if (
            state["gigaflops"] + state["next_gigaflops"] > self._options.gigaflops / 4
            or march["step"] < _LEAST_STEP
        ):
            return state | {"march": None}
        if residuals[-1] < _SOLVED:
            step = march["step"] * (1.5 if inner["iteration"] < 8 else 1)
            return state | {"march": self._step_from(march["share"], inner["best"]["fit"], step)}
        if not inner["can_grow"] or (len(residuals) > 2 and residuals[-1] > residuals[-3] / 2):
            return state | {"march": self._step_from(march["solved"], march["fit"], march["step"] / 2.5)}
        return state | {"march": march | {"inner": inner}}


def _extended(short: Setup, solved: State, long: Setup) -> Fit:
    """The polynomials closest to a solution that is held still after its span ends."""
    old, equations = restore_fit(short.equations, solved), long.equations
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
    clouds = long.sampler.crowded(counts, long.rng(7), [[]] * len(equations.regions), chebyshev=True)[
        : len(families)
    ]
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

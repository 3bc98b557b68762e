"""Solve on patches, estimate, refine. Where Newton's method fails, the load is raised in steps.

The load is that of the Newton homotopy (Allgower and Georg, Numerical Continuation Methods, Springer, 1990),
and for a flow it scales the Reynolds number.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pdebench.assembly.fit import Fit
from pdebench.assembly.formulation import Formulation
from pdebench.assembly.sites import Iterate, Origin
from pdebench.estimates.assessor import block_rms
from pdebench.estimates.estimate import Approximation
from pdebench.patches.tiling import Tiler, Tiling
from pdebench.posedness.symbols import excitation, has_multiplier
from pdebench.solvers.hp.level import Level, solve_level
from pdebench.solvers.hp.marking import refined
from pdebench.solvers.hp.report import approximation, is_undetermined
from pdebench.solvers.hp.space import Space
from pdebench.solvers.hp.start import first_patches, level_iterate, projected, starting_values
from pdebench.solvers.setup import Setup
from pdebench.solvers.spectral.pilot import rough_solution
from pdebench.solvers.stage import Stage, StageState, Summary

_GAIN = 100.0  # that a refinement aims at; the prediction of a larger one wastes patches
_LEAST_GAIN = 4.0  # less would not show the error
_GAIN_ON_THE_WAY = 8.0  # below the full load, where the layers have not yet formed
_MARGIN = 2.0  # by which a refinement aims to pass `tol`
_RESOLVED = 1e-2  # indicators below this are good enough to raise the load
_FIRST_LOAD = 1e-7  # so small that the problem is linear, and the first patches adapt without Newton's method
_GOOD_GUESS = 1e-2  # an earlier fit with this estimate lies where Newton's method converges
_SHORT_STRIDE, _LEAST_STRIDE = (
    0.05,
    1e-3,
)  # of the load: below the one a guess is tried, and the other is a fold
_MOST_STALLS = 4
_STALLED_SHARE = 0.2  # of the budget. Until a thin layer is found, refining gains nothing
_NEAR_ROUNDING = 1e-11  # below this, one refinement that gains nothing is the last
_AT_CORNER = 10.0  # the error at a corner itself, for each unit of its patch's misfit
_FRESH_POINTS = 256  # in each region, for the report
_USUAL_PATCHES = 500  # the budget is for a domain that needs this many to begin with, and grows with more
# Without `tol`, the share of the budget that is worth spending, by the logarithm of the estimate.
_WORTH = ([-12, -9, -6, -3, -1.5], [0.01, 0.04, 0.08, 0.3, 1])


@dataclass(frozen=True, kw_only=True)
class HpState(StageState):
    offsets: np.ndarray  # the constants that the continuation starts from
    guess: Approximation | None = None
    has_guessed: bool = False
    level: Level | None = None
    load: float = 0.0
    stride: float = 1.0
    wants_refinement: bool = False  # before the load is raised again
    lowest: float = math.inf  # of the indicators at this load
    stalls: int = 0  # refinements since that was halved
    first_count: int = 0
    gigaflops: float = 0.0
    last_gigaflops: float = 0.0
    is_lost: bool = False

    @property
    def tiling(self) -> Tiling | None:
        return self.level.tiling if self.level else None


class HpStage(Stage[HpState]):
    name, state_type = "hp", HpState

    def __init__(self, setup: Setup, gigaflops: float, most_steps: int | None) -> None:
        self._setup, self._gigaflops, self._most_steps = setup, gigaflops, most_steps or math.inf

    @cached_property
    def _first_patches(self) -> tuple[Tiler, Tiling]:
        return first_patches(self._setup.equations)

    @cached_property
    def formulation(self) -> Formulation:
        return Formulation(self._setup.equations, self._first_patches[0])

    def start(self, guess: Approximation | None) -> HpState:
        return HpState(offsets=starting_values(self._setup.equations), guess=guess)

    def is_finished(self, state: HpState) -> bool:
        budget = self._gigaflops * max(state.first_count / _USUAL_PATCHES, 1)
        planned = state.gigaflops + 2 * state.last_gigaflops  # a level costs about twice the one before
        if state.is_lost or state.iteration >= self._most_steps or planned > budget:
            return True
        if not (state.best and state.level and state.load == 1) or math.isinf(state.level.effectivity):
            return False
        estimate, tol = state.best.estimate, self._setup.tol
        is_dear = planned > budget * np.interp(math.log10(estimate.numerical + 1e-300), *_WORTH)
        return bool(
            (state.stalls > 0 and estimate.residual < _NEAR_ROUNDING)
            or (state.stalls >= _MOST_STALLS and planned > _STALLED_SHARE * budget)
            or (is_dear and estimate.numerical <= (tol or math.inf))
            or (state.level.indicators.is_noise.all() and state.level.change < _NEAR_ROUNDING)
            or (estimate.undetermined and (state.stalls > 1 or estimate.residual < _RESOLVED))
            or _is_unbalanced(state.level)
            or estimate.numerical < 1e-4 * estimate.total  # the rest is the readings' noise
        )

    def columns(self, state: HpState) -> dict[str, float]:
        patches = {"patches": float(len(state.level.tiling))} if state.level else {}
        return patches | ({} if self._setup.equations.is_linear else {"load": state.load})

    def notes(self, state: HpState) -> list[str]:
        if state.best or not self.is_finished(state):
            return []
        if state.load == 1 or state.load <= _FIRST_LOAD:
            return [
                "On patches the equations were singular or undefined, or Newton's method did not converge."
            ]
        return [
            f"Newton's method found solutions only up to {state.load:.1%} of the sources and boundary "
            "values. There may be no steady solution beyond that."
        ]

    def summary(self, state: HpState, fit: Fit) -> Summary:
        assert state.level and state.best
        level, shares = state.level, state.level.indicators.shares
        doubt = None
        if not self.formulation.tiler.is_sound(level.tiling):
            doubt = (
                "The patches do not fit together, because some surfaces nearly coincide. Make them coincide "
                "exactly, with formulas or more digits, or move them apart."
            )
        elif _is_unbalanced(level):
            doubt = (
                "The problem may have no solution: the conditions are incompatible with what the equations "
                "conserve. Check that sources and fluxes balance, and that no point condition carries a load."
            )
        equations, sampler = self._setup.equations, self._setup.with_defaults().sampler
        clouds = sampler.plain(sampler.counts([_FRESH_POINTS] * len(equations.regions)), self._setup.rng(0))
        details = {
            "patches": len(shares),
            "residual_count": fit.model.size,
            "block_rms": block_rms(equations, clouds, fit),
        }
        figures = {"patch_errors": state.best.estimate.numerical * shares / (shares.sum() + 1e-300)}
        by_patch = level.indicators.errors * np.where(level.tiling.is_tip, _AT_CORNER, 1)
        return Summary(details, figures=figures, doubt=doubt, by_patch=by_patch)

    def advance(self, state: HpState) -> HpState:
        with np.errstate(all="ignore"):
            if state.level is None:
                return self._first(state)
            if state.load == 1 or state.wants_refinement:
                return self._refined(state, state.level)
            return self._loaded(state, state.level)

    def _solved(
        self, state: HpState, space: Space, start: Iterate | None, load: float, coarser: Level | None = None
    ) -> tuple[HpState, bool]:
        """With the level at this load, if there is one. Without a `start` it is the origin."""
        origin = Origin(state.offsets, self._constants(state), 1 - load)
        start = start or level_iterate(space, state.offsets, origin.constants)
        scales = state.level.indicators.deviations if state.level else np.ones(len(state.offsets))
        level, steps, work = solve_level(
            space, start, scales, origin, self._setup.equations.is_linear or load == _FIRST_LOAD
        )
        state = replace(
            state, iteration=state.iteration + steps, gigaflops=state.gigaflops + work, last_gigaflops=work
        )
        if level is None or (load == _FIRST_LOAD and is_undetermined(level)):
            return state, False
        total = level.indicators.total()
        has_gained = load != state.load or total < state.lowest / 2
        stalls = 0 if has_gained else state.stalls + 1
        level = level.calibrated(coarser) if coarser and load == 1 else level
        state = replace(
            state,
            best=approximation(self.formulation, level) if load == 1 else state.best,
            loss=total**2,
            level=level,
            load=load,
            wants_refinement=total > _RESOLVED and stalls < 2,
            lowest=total if has_gained else state.lowest,
            stalls=stalls,
        )
        return state, True

    def _constants(self, state: HpState) -> np.ndarray:
        """The global basis has tried several guesses."""
        if state.guess and state.guess.estimate.residual < _RESOLVED:
            return state.guess.fit.constants
        return np.array([*self._setup.equations.problem.guesses.values()])

    def _first(self, state: HpState) -> HpState:
        tiling = self._first_patches[1]
        space = Space(self.formulation, tiling, np.full(len(tiling), self.formulation.least_degree + 1))
        state, equations = replace(state, first_count=len(tiling)), self._setup.equations
        is_linear = equations.is_linear
        # Where there may be several solutions, the origin's branch may be an unstable one.
        if (
            not is_linear
            and state.guess
            and (
                state.guess.estimate.numerical < _GOOD_GUESS
                or (excitation(equations, state.guess.fit).rate and not has_multiplier(equations))
            )
        ):
            state, holds = self._guessed(state, space)
            if holds:
                return state
        state, holds = self._solved(state, space, None, 1 if is_linear else _FIRST_LOAD)
        if not (holds or is_linear):  # the equations degenerate at the origin, as radiation does at 0 K
            state, holds = self._guessed(state, space)
            if not holds and state.guess:
                means = space.mean(projected(space, state.guess.fit).polynomials.coefficients[..., 0])
                state, holds = self._solved(replace(state, offsets=means), space, None, _FIRST_LOAD)
        return replace(state, is_lost=not holds)

    def _guessed(self, state: HpState, space: Space) -> tuple[HpState, bool]:
        """At the full load, from the global basis. Its damped steps go where Newton's cannot."""
        if state.has_guessed:
            return state, False
        guess = state.guess or rough_solution(self._setup)
        return self._solved(
            replace(state, guess=guess, has_guessed=True), space, projected(space, guess.fit), 1
        )

    def _loaded(self, state: HpState, level: Level) -> HpState:
        space = Space(self.formulation, level.tiling, level.iterate.polynomials.degrees)
        load = min(state.load + state.stride, 1.0)
        state, holds = self._solved(state, space, level.iterate, load)
        if holds:
            return replace(state, stride=2 * state.stride)
        stride = (load - state.load) / 3
        if stride < _SHORT_STRIDE:
            state, holds = self._guessed(state, space)
        if holds:
            return state
        wants_refinement = level.indicators.total() > _RESOLVED * stride
        return replace(
            state, stride=stride, wants_refinement=wants_refinement, is_lost=stride < _LEAST_STRIDE
        )

    def _refined(self, state: HpState, level: Level) -> HpState:
        gain, tol = _GAIN if state.load == 1 else _GAIN_ON_THE_WAY, self._setup.tol
        if tol and state.load == 1 and math.isfinite(level.error):
            needed = _MARGIN * level.error / tol
            gain = max(needed, _LEAST_GAIN) ** (1 / max(math.ceil(math.log(needed, 3 * _GAIN)), 1))
        own = level.iterate.polynomials
        tiling, degrees, parents = refined(self.formulation, level.tiling, own, level.indicators, gain)
        space, start = (
            Space(self.formulation, tiling, degrees),
            replace(level.iterate, polynomials=own[parents]),
        )
        state, holds = self._solved(state, space, start, state.load, level)
        if not holds and state.load > _FIRST_LOAD and not self._setup.equations.is_linear:
            # The coarser solution was one that the equations do not have.
            state, holds = self._solved(
                replace(state, best=None, stride=min(state.stride, 1) / 4), space, None, _FIRST_LOAD
            )
        return replace(state, is_lost=not holds)


def _is_unbalanced(level: Level) -> bool:
    """The quadrature of rough data leaks too, but no more than the indicators show."""
    return level.indicators.leak > max(100 * level.indicators.total(), 1e-8)

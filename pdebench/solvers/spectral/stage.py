"""Least-squares spectral collocation with p-refinement: solve, raise the degrees that pay, solve again.

A basis on a box is a frame on a smaller region, and oversampling with a small ridge keeps the fit stable
(Adcock and Huybrechs, Frames and numerical approximation, SIAM Review 61, 2019).
"""

import math
from dataclasses import dataclass, field, replace

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from pdebench.assembly.fit import Fit
from pdebench.assembly.scaling import measured_units, mismatch
from pdebench.assembly.system import System
from pdebench.bases.diffusion_layer import DiffusionLayer
from pdebench.bases.spectral import SpectralModel
from pdebench.estimates.assessor import reweighted_data
from pdebench.estimates.estimate import Approximation, ErrorEstimate, better
from pdebench.estimates.unseen import check_features
from pdebench.geometry.cloud import Cloud
from pdebench.sampling.grading import Graded
from pdebench.schema import Schema
from pdebench.solvers.setup import Setup
from pdebench.solvers.spectral.convergence import is_fast
from pdebench.solvers.spectral.linear_solve import Solved, solve_weights
from pdebench.solvers.spectral.pilot import in_units, rough_solution
from pdebench.solvers.spectral.refinement import refined, usefulness
from pdebench.solvers.stage import Stage, StageState, Summary, summary_on

_STALLED = 0.3  # a level that leaves more than this share of the residual has stalled
_SLOW = 0.03  # and more than this suggests a singularity
_SOLVES_BEFORE_LAYERS = 3
_BLIND = 10.0  # a narrow feature that is worth so many times the estimate will not be found by more functions


class SpectralOptions(Schema):
    most_parameters: PositiveInt
    gigaflops: PositiveFloat  # the budget for factorisations


@dataclass(frozen=True, kw_only=True)
class SpectralState(StageState):
    fit: Fit  # in the basis of the next level
    gigaflops: float = 0.0
    next_gigaflops: float = 0.0
    oversampling: float = 1.7
    residuals: list[float] = field(default_factory=list)  # of each solve in the present units
    sizes: list[int] = field(default_factory=list)  # of the basis, in each of those solves
    clouds: list[Cloud] = field(default_factory=list)
    has_layers: bool = False
    can_grow: bool = True


class SpectralStage(Stage[SpectralState]):
    """An `impatient` one has a better solver behind it, and gives up as soon as convergence is not fast."""

    name, state_type = "spectral", SpectralState

    def __init__(
        self, setup: Setup, options: SpectralOptions, most_steps: int | None, impatient: bool = False
    ) -> None:
        self._setup, self._options, self._most_steps = setup, options, most_steps or math.inf
        self._impatient = impatient

    def start(self, guess: Approximation | None) -> SpectralState:
        """The basis grows from the pilot's, so a guess is of no use."""
        pilot = rough_solution(self._setup)
        return SpectralState(pilot=pilot, fit=pilot.fit)

    def summary(self, state: SpectralState, fit: Fit) -> Summary:
        return summary_on(self._setup, fit, state.clouds)

    def is_finished(self, state: SpectralState) -> bool:
        if state.best is None:
            return False
        lowest = np.minimum.accumulate(state.residuals)

        def gain(levels: int) -> float:
            return lowest[-1 - levels] / max(lowest[-1], 1e-300) if len(lowest) > levels else math.inf

        numerical, planned = state.best.estimate.numerical, state.gigaflops + state.next_gigaflops
        # The better the answer, the less another level is worth, unless the user has asked for more.
        worth = np.interp(np.log10(numerical + 1e-300), [-13, -11, -8, -6], [0.005, 0.1, 0.3, 1])
        is_dear = planned > worth * self._options.gigaflops or (
            gain(1) < 10 and numerical < 1e-7 and state.next_gigaflops > 100
        )
        return bool(
            not state.can_grow
            or (
                self._impatient
                and not self._awaits_layers(state)
                and not is_fast(state.sizes, state.residuals, state.fit.model.size, state.next_gigaflops)
            )
            or state.iteration >= self._most_steps
            or planned > self._options.gigaflops
            or (is_dear and numerical <= (self._setup.tol or math.inf))
            or (len(lowest) > 1 and state.best.at_rounding_level())
            or (gain(1) < 3 and state.best.at_rounding_level(1000))
            or (gain(2) < 5 and numerical < 1e-5)
            or numerical < 1e-6 * state.best.estimate.total
        )

    def _awaits_layers(self, state: SpectralState) -> bool:
        """A linear diffusion is slow until its layers are added, and may then be done at once."""
        equations = self._setup.equations
        is_early = equations.is_linear and len(state.residuals) <= _SOLVES_BEFORE_LAYERS
        return is_early and any(self._setup.singularities(region).layers for region in equations.regions)

    def advance[S: SpectralState](self, state: S) -> S:
        setup, equations, fit = self._setup, self._setup.equations, state.fit
        clouds = self._clouds(state)
        system = setup.weighting.system(clouds, fit)
        cost = system.gigaflops
        most_steps = min(np.clip(round(30 / cost), 3, 50), self._most_steps - state.iteration)
        solved = solve_weights(system, fit.parameters, equations.is_linear, int(most_steps))
        fit = fit.moved(solved.parameters)
        estimate, snapshots = setup.assessor.assess(
            fit, state.snapshots, solved.factor, system.rows, fit.units.largest_scales
        )
        best = better(state.best, Approximation(fit, estimate))
        state = replace(
            state,
            best=best,
            fit=fit,
            iteration=state.iteration + solved.steps,
            loss=solved.loss,
            clouds=clouds,
            gigaflops=state.gigaflops + cost * solved.steps + 0.5,
            residuals=[*state.residuals, estimate.residual],
            sizes=[*state.sizes, fit.model.size],
            snapshots=snapshots,
            can_grow=solved.factor is not None,
        )
        if solved.factor is None or best.at_rounding_level():
            return state
        if (
            self._impatient
            and any(equations.surveys)
            and check_features(equations, Approximation(fit, estimate)).error > _BLIND * estimate.numerical
        ):
            return replace(state, can_grow=False)
        trained = (
            solved.physics_loss**0.5 if setup.weighting.is_default else setup.assessor.residual(fit, clouds)
        )
        if (
            estimate.residual > 5 * trained
            and state.oversampling < 6
            and not setup.sampler.is_fixed
            and not best.at_rounding_level(1000)
        ):
            # The fit strays between its points: more of them are needed, not more functions.
            return replace(state, oversampling=1.4 * state.oversampling, next_gigaflops=1.4 * cost)
        return self._with_units(self._grown(state, system, solved), estimate)

    def _grown[S: SpectralState](self, state: S, system: System, solved: Solved) -> S:
        """With the basis for the next level."""
        setup, fit, old, residuals = self._setup, state.fit, state.fit.model, state.residuals
        assert isinstance(old, SpectralModel) and solved.factor
        cost = system.gigaflops * min(solved.steps, 3)
        affordable = 0.99 * old.size * (max(self._options.gigaflops - state.gigaflops, 0) / cost) ** (1 / 3)
        most = min(
            self._options.most_parameters, affordable, system.rows if setup.sampler.is_fixed else math.inf
        )
        gains = usefulness(old, fit.parameters, solved.factor)
        lowest = np.minimum.accumulate(residuals)
        has_stalled = len(lowest) > 1 and lowest[-1] > _STALLED * lowest[-2]
        model = refined(old, gains, solved.physics_loss / system.rows, most, has_stalled)
        if (
            not state.has_layers
            and len(residuals) >= _SOLVES_BEFORE_LAYERS
            and residuals[-1] > _SLOW * residuals[-2]
        ):
            enriched = model.with_added([setup.singularities(r).layers for r in setup.equations.regions])
            model, state = enriched if enriched.size <= most else model, replace(state, has_layers=True)
        growth, larger = model.size / old.size, Fit(model, old.carried_to(model, fit.parameters), fit.units)
        return replace(state, fit=larger, can_grow=growth > 1.01, next_gigaflops=cost * growth**3)

    def _with_units[S: SpectralState](self, state: S, estimate: ErrorEstimate) -> S:
        """A pilot that could not resolve the solution may have mistaken its size."""
        assert state.best
        assessor = self._setup.assessor
        fit = replace(state.fit, units=reweighted_data(state.fit.units, estimate))
        units = measured_units(self._setup.equations, assessor.even_clouds, fit, is_cautious=True)
        if mismatch(fit.units, units) < 10 or estimate.total > 0.3 or not state.can_grow:
            return replace(state, fit=fit)
        # Residuals in other units cannot be compared with those so far.
        fit = in_units(fit, units)
        anew, snapshots = assessor.assess(fit, [], None, 1, estimate.amplification)
        best = replace(state.best, estimate=replace(state.best.estimate, residual=anew.residual))
        return replace(
            state, fit=fit, best=best, snapshots=snapshots, residuals=[anew.residual], sizes=state.sizes[-1:]
        )

    def _clouds(self, state: SpectralState) -> list[Cloud]:
        setup, fit, model, oversampling = self._setup, state.fit, state.fit.model, state.oversampling
        assert isinstance(model, SpectralModel)
        rng = setup.rng(1, state.iteration)
        layers = [
            [_graded(f, oversampling) for f in own if isinstance(f, DiffusionLayer)] for own in model.families
        ]
        smooth = [
            model.functions(r) - sum(len(graded.layer.indices) for graded in own)
            for r, own in enumerate(layers)
        ]
        counts = setup.sampler.counts([oversampling * count + 100 for count in smooth])
        clouds = setup.sampler.graded(counts, rng, layers, chebyshev=True)
        if not setup.sampler.is_adaptive:
            return clouds
        return setup.sampler.refreshed(clouds, lambda fresh: setup.assessor.sizes(fit, fresh), rng, 0.1, 0.1)


def _graded(layer: DiffusionLayer, oversampling: float) -> Graded:
    """A layer's functions nearly solve the equation by themselves, so the surfaces decide their weights."""
    functions = len(layer.indices)
    inside, surface = functions / 1.5, functions / 4 + 8 * layer.degrees[0] + 16
    return Graded(layer, round(oversampling * inside), round(oversampling * surface))

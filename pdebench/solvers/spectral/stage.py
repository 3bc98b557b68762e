"""Solve in a spectral basis, again and again, raising the degrees that pay."""

import math
from dataclasses import replace

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from pdebench.assembly.fit import Fit, restore_fit
from pdebench.assembly.scaling import measured_units, mismatch
from pdebench.assembly.system import System
from pdebench.bases.spectral import SpectralModel
from pdebench.estimates.assessor import ErrorEstimate, reweighted_data
from pdebench.geometry.cloud import Cloud
from pdebench.sampling.grading import Graded, Singular
from pdebench.sampling.rim import find_rim
from pdebench.schema import Schema
from pdebench.solvers.spectral.linear_solve import Solved, solve_weights
from pdebench.solvers.spectral.pilot import in_units
from pdebench.solvers.spectral.refinement import refined, strained_corners, usefulness
from pdebench.solvers.stage import Setup, Stage, at_rounding_level, better, pack_clouds
from pdebench.training.method import State

_STALLED = 0.3  # a level that leaves more than this share of the residual has stalled
_SLOW = 0.03  # and more than this suggests a singularity


class SpectralOptions(Schema):
    most_parameters: PositiveInt
    gigaflops: PositiveFloat  # the budget for factorisations


class SpectralStage(Stage):
    def __init__(self, setup: Setup, options: SpectralOptions, most_steps: int | None) -> None:
        self._setup, self._options, self._most_steps = setup, options, most_steps or math.inf

    def start(self, rough: State) -> State:
        return {
            "fit": rough["fit"],
            "next_gigaflops": 0.0,
            "best": None,
            "iteration": 0,
            "gigaflops": 0.0,
            "oversampling": 1.7,
            "residuals": [],
            "snapshots": [],
            "has_corners": False,
            "can_grow": True,
        }

    def is_finished(self, state: State) -> bool:
        if state["best"] is None:
            return False
        lowest = np.minimum.accumulate(state["residuals"])

        def gain(levels: int) -> float:
            return lowest[-1 - levels] / max(lowest[-1], 1e-300) if len(lowest) > levels else math.inf

        verdict = state["best"]["verdict"]
        numerical, planned = verdict["numerical"], state["gigaflops"] + state["next_gigaflops"]
        # The better the answer, the less another level is worth, unless the user has asked for more.
        worth = np.interp(np.log10(numerical + 1e-300), [-13, -11, -8, -6], [0.005, 0.1, 0.3, 1])
        is_dear = planned > worth * self._options.gigaflops or (
            gain(1) < 10 and numerical < 1e-7 and state["next_gigaflops"] > 100
        )
        return bool(
            not state["can_grow"]
            or state["iteration"] >= self._most_steps
            or planned > self._options.gigaflops
            or (is_dear and numerical <= (self._setup.tol or math.inf))
            or (len(lowest) > 1 and at_rounding_level(state["best"]))
            or (gain(1) < 3 and at_rounding_level(state["best"], 1000))
            or (gain(2) < 5 and numerical < 1e-5)
            or numerical < 1e-6 * verdict["estimate"]
        )

    def promise(self, state: State) -> float:
        """Five times the work for a basis whose last level gained as much as on a smooth solution."""
        residuals = state["residuals"]
        return 5.0 if len(residuals) > 1 and residuals[-1] < _SLOW * min(residuals[:-1]) else 1.0

    def may_overtake(self, state: State, estimate: float) -> bool:
        """A basis can converge all at once, so it goes on while the other stage is poor."""
        return bool(estimate > 1e-4 or state["best"]["verdict"]["numerical"] <= 100 * estimate)

    def advance(self, state: State) -> State:
        setup, equations = self._setup, self._setup.equations
        fit = restore_fit(equations, state["fit"])
        clouds = self._clouds(fit, state)
        system = setup.weighting.system(clouds, fit)
        cost = system.gigaflops
        most_steps = min(np.clip(round(30 / cost), 3, 50), self._most_steps - state["iteration"])
        solved = solve_weights(system, fit.parameters, equations.is_linear, int(most_steps))
        fit = fit.moved(solved.parameters)
        verdict, snapshots = setup.assessor.judge(
            fit, state["snapshots"], solved.factor, system.rows, fit.units.largest_scales
        )
        state = state | {
            "best": better(state["best"], fit, verdict),
            "iteration": state["iteration"] + solved.steps,
            "loss": solved.loss,
            "clouds": pack_clouds(clouds),
            "gigaflops": state["gigaflops"] + cost * solved.steps + 0.5,
            "residuals": [*state["residuals"], verdict.residual],
            "snapshots": snapshots,
            "can_grow": solved.factor is not None,
        }
        if solved.factor is None or at_rounding_level(state["best"]):
            return state | {"fit": fit.as_state()}
        trained = (
            solved.physics_loss**0.5 if setup.weighting.is_default else setup.assessor.residual(fit, clouds)
        )
        if (
            verdict.residual > 5 * trained
            and state["oversampling"] < 6
            and not setup.sampler.is_fixed
            and not at_rounding_level(state["best"], 1000)
        ):
            # The fit strays between its points: more of them are needed, not more functions.
            return state | {
                "fit": fit.as_state(),
                "oversampling": 1.4 * state["oversampling"],
                "next_gigaflops": 1.4 * cost,
            }
        return self._grown(state, fit, system, solved, verdict)

    def _grown(self, state: State, fit: Fit, system: System, solved: Solved, verdict: ErrorEstimate) -> State:
        """With the basis for the next level."""
        setup, old, residuals = self._setup, fit.model, state["residuals"]
        assert isinstance(old, SpectralModel) and solved.factor
        cost = system.gigaflops * min(solved.steps, 3)
        affordable = (
            0.99 * old.size * (max(self._options.gigaflops - state["gigaflops"], 0) / cost) ** (1 / 3)
        )
        most = min(
            self._options.most_parameters, affordable, system.rows if setup.sampler.is_fixed else math.inf
        )
        gains = usefulness(old, fit.parameters, solved.factor)
        gains |= dict.fromkeys(strained_corners(old, system, solved.residuals), max(gains.values()))
        lowest = np.minimum.accumulate(residuals)
        has_stalled = len(lowest) > 1 and lowest[-1] > _STALLED * lowest[-2]
        model = refined(old, gains, solved.physics_loss / system.rows, most, has_stalled)
        if not state["has_corners"] and len(residuals) > 2 and residuals[-1] > _SLOW * residuals[-2]:
            problem = setup.equations.problem
            enriched = model.with_added(
                [[*own.singularities, *find_rim(problem, r)] for r, own in enumerate(setup.foci)]
            )
            model, state = enriched if enriched.size <= most else model, state | {"has_corners": True}
        growth = model.size / old.size
        state = state | {"can_grow": growth > 1.01, "next_gigaflops": cost * growth**3}
        return self._with_units(state, Fit(model, old.carried_to(model, fit.parameters), fit.units), verdict)

    def _with_units(self, state: State, fit: Fit, verdict: ErrorEstimate) -> State:
        """A pilot that could not resolve the solution may have mistaken its size."""
        fit, assessor = replace(fit, units=reweighted_data(fit.units, verdict)), self._setup.assessor
        units = measured_units(self._setup.equations, assessor.even_clouds, fit, is_cautious=True)
        if mismatch(fit.units, units) < 10 or verdict.estimate > 0.3 or not state["can_grow"]:
            return state | {"fit": fit.as_state()}
        # Residuals in other units cannot be compared with those so far.
        fit = in_units(fit, units)
        anew, snapshots = assessor.judge(fit, [], None, 1, verdict.amplification)
        best = state["best"] | {"verdict": state["best"]["verdict"] | {"residual": anew.residual}}
        return state | {
            "fit": fit.as_state(),
            "best": best,
            "snapshots": snapshots,
            "residuals": [anew.residual],
        }

    def _clouds(self, fit: Fit, state: State) -> list[Cloud]:
        setup, model, oversampling = self._setup, fit.model, state["oversampling"]
        assert isinstance(model, SpectralModel)
        rng = setup.rng(1, state["iteration"])
        singular = [
            [_graded(f, oversampling) for f in own if isinstance(f, Singular)] for own in model.families
        ]
        smooth = [
            model.functions(r) - sum(len(graded.focus.indices) for graded in own)
            for r, own in enumerate(singular)
        ]
        counts = setup.sampler.counts([oversampling * count + 100 for count in smooth])
        clouds = setup.sampler.crowded(counts, rng, singular, chebyshev=True)
        if not setup.sampler.is_adaptive:
            return clouds
        return setup.sampler.refreshed(clouds, lambda fresh: setup.assessor.sizes(fit, fresh), rng, 0.1, 0.1)


def brief_solve(setup: Setup, rough: State) -> State:
    """The best fit that about a second's work gives, with the default points and weights."""
    stage = SpectralStage(setup.with_defaults(), SpectralOptions(most_parameters=1500, gigaflops=20), None)
    state = stage.start(rough)
    while not stage.is_finished(state):
        state = stage.advance(state)
    return state["best"]


def _graded(family: Singular, oversampling: float) -> Graded:
    """Singular functions nearly solve the equation by themselves, so the surfaces decide their weights."""
    functions = len(family.indices)
    inside, surface = functions / 1.5, functions / 4 + family.surface_points
    return Graded(family, round(oversampling * inside), round(oversampling * surface))

"""Train a deep network by Levenberg-Marquardt, with more units or points when it stalls."""

import math
from dataclasses import replace

import numpy as np

from pdebench.collocation.assessment import reweighted_data
from pdebench.collocation.fit import Fit, restore_fit
from pdebench.collocation.network_start import first_fit, training_clouds
from pdebench.collocation.stage import Setup, at_rounding_level, better, pack_clouds, unpack_clouds
from pdebench.networks.deep import DeepModel
from pdebench.optimizers.levenberg_marquardt import LmOptions, begin, step
from pdebench.training.method import State

_ROUND_STEPS, _ROUND_GIGAFLOPS = 20, 60.0
_STEP_OVERHEAD = 0.5  # gigaflops that stand for the Jacobian and the correctors
_GIGAFLOPS = 5000.0  # the budget when no number of steps is set
_MOST_PARAMETERS = 2000  # of one network


class LmStage:
    def __init__(self, setup: Setup, model: DeepModel, options: LmOptions) -> None:
        self._setup, self._model, self._options = setup, model, options

    def start(self, rough: State) -> State:
        fit = first_fit(self._setup, self._model, rough)
        state = {
            "best": None,
            "iteration": 0,
            "gigaflops": 0.0,
            "oversampling": 1.3,
            "snapshots": [],
            "trail": [],
        }
        return self._anew(
            state | {"damping": self._options.damping, "amplification": rough["verdict"]["amplification"]},
            fit,
        )

    def _anew(self, state: State, fit: Fit) -> State:
        assert isinstance(fit.model, DeepModel)
        interior = state["oversampling"] * fit.model.size / fit.model.unknowns / len(fit.model.frames)
        clouds = training_clouds(self._setup, interior, self._setup.rng(3, state["iteration"]))
        fresh = {"fit": fit.as_state(), "clouds": pack_clouds(clouds), "changed": len(state["trail"])}
        return state | fresh | {"previous_step": np.zeros_like(fit.parameters)}

    def is_finished(self, state: State) -> bool:
        if state["best"] is None:
            return False
        if at_rounding_level(state["best"]) or not math.isfinite(state["loss"]):
            return True
        if self._options.steps:
            return bool(state["iteration"] >= self._options.steps)
        spent, residual = state["trail"][-1]
        halfway = min((r for work, r in state["trail"] if work <= spent / 2), default=math.inf)
        # The closer to rounding level, the more a doubling of the work has to gain.
        estimate = state["best"]["verdict"]["estimate"]
        wanted = 1.5 if estimate > 1e-8 else 3 if estimate > 1e-12 else 10
        return bool(
            spent >= _GIGAFLOPS
            or (spent > (1000 if estimate > 1e-3 else 250) and halfway < wanted * residual)
        )

    def advance(self, state: State) -> State:
        setup, options = self._setup, self._options
        fit, clouds = restore_fit(setup.equations, state["fit"]), unpack_clouds(state["clouds"])
        system = setup.weighting.system(clouds, fit)
        cost = system.gigaflops + _STEP_OVERHEAD
        steps = int(
            min(
                _ROUND_STEPS,
                math.ceil(_ROUND_GIGAFLOPS / cost),
                (options.steps or math.inf) - state["iteration"],
            )
        )
        now = lowest = begin(system, fit.parameters, state["damping"], state["previous_step"])
        for _ in range(steps if math.isfinite(now.loss) else 0):
            now = step(system, now, options)
            lowest = now if now.loss <= lowest.loss else lowest
        candidate = fit.moved(lowest.parameters)
        is_comparable = setup.weighting.is_automatic and now.factor is not None
        verdict, snapshots = setup.assessor.judge(
            candidate,
            state["snapshots"],
            lowest.factor or now.factor if is_comparable else None,
            system.rows,
            state["amplification"],
        )
        best, spent = better(state["best"], candidate, verdict), state["gigaflops"] + steps * cost
        fit = Fit(fit.model, now.parameters, reweighted_data(fit.units, verdict))
        state = state | {
            "best": best,
            "iteration": state["iteration"] + steps,
            "loss": lowest.loss,
            "gigaflops": spent,
            "snapshots": snapshots,
            "trail": [*state["trail"], [spent, best["verdict"]["residual"]]],
            "fit": fit.as_state(),
            "damping": now.damping,
            "previous_step": now.previous_step,
        }
        if not math.isfinite(lowest.loss):
            return state
        recent = state["trail"][state["changed"] :]
        if len(recent) > 4 and recent[-5][1] < 2 * recent[-1][1]:
            strays = verdict.residual > 3 * setup.assessor.residual(candidate, clouds)
            if cured := self._cured(state, fit, strays):
                return cured
        if setup.sampler.is_adaptive:
            rng = setup.rng(4, state["iteration"])
            clouds = setup.sampler.refreshed(
                clouds, lambda fresh: setup.assessor.sizes(fit, fresh), rng, 0.08, 0.4
            )
        return state | {"clouds": pack_clouds(clouds)}

    def _cured(self, state: State, fit: Fit, strays: bool) -> State | None:
        """More points if the fit strays between them, and otherwise more units."""
        model = fit.model
        assert isinstance(model, DeepModel)
        if strays and not self._setup.sampler.is_fixed and state["oversampling"] < 6:
            return self._anew(state | {"oversampling": 1.4 * state["oversampling"]}, fit)
        if not model.architecture.grow or 1.5 * model.wiring.size > _MOST_PARAMETERS:
            return None
        width = math.ceil(1.3 * model.architecture.width)
        wider, parameters = model.widened(fit.parameters, width, self._setup.rng(5, state["iteration"]))
        return self._anew(
            state, replace(fit, model=wider, parameters=np.r_[parameters, fit.parameters[model.size :]])
        )

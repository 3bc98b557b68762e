"""Train a network on simulated paths, then audit it on fresh ones."""

import math
from collections.abc import Callable
from functools import wraps
from typing import Any

import jax
import numpy as np

from pdebench import devices
from pdebench.bsde.audit import LEAST_STEPS, Auditor, Tally
from pdebench.bsde.estimate import Estimate, doubt_about, estimate_from
from pdebench.bsde.features import hidden_features
from pdebench.bsde.network import Weights
from pdebench.bsde.problem import BsdeProblem
from pdebench.bsde.setup import make_network
from pdebench.bsde.solution import BsdeSolution
from pdebench.bsde.steppers import SamplerOptions
from pdebench.bsde.trainer import Trainer
from pdebench.settings import Settings
from pdebench.training.method import Outcome, Progress, State

# Work is counted in the units of Network.step_cost, not by a clock, so that a seed fixes the result.
_ROUND, _AUDIT_BUDGET = 4e8, 6e9
_MAX_STEPS = 1024
_FAR_OFF = 0.01
_FIRST_LOOK = 2048  # paths, for an answer that is wanted before the audit


def _in_working_precision(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def wrapped(self: BsdeMethod, *arguments: Any) -> Any:
        with self.network.scales.precision(), np.errstate(all="ignore"):
            return function(self, *arguments)

    return wrapped


class BsdeMethod:
    def __init__(self, problem: BsdeProblem, settings: Settings) -> None:
        self.settings = settings
        self.sampler = settings.sampler.options(SamplerOptions, "sampler")
        self.network = make_network(problem, settings)
        self.trainer = Trainer(self.network, settings, self.sampler.antithetic)
        self.auditor = Auditor(self.network, self.sampler.antithetic)
        middle, spread = problem.start + self.network.scales.shift, self.network.scales.spread
        self._hidden = hidden_features(problem.document, problem.time, problem.stops, middle, spread)

    @_in_working_precision
    def start(self) -> State:
        return self._unaudited(self.trainer.start())

    @_in_working_precision
    def advance(self, state: State) -> tuple[State, Progress]:
        training = state["training"]
        if self._needs_finer_training(state):
            training = self.trainer.restarted(training, 4 * training["steps"])
        if self.trainer.remaining(training):
            training, value = self.trainer.advance(training)
            state = self._unaudited(training)
            estimate, finished = self._estimate(state) if self.settings.tol else None, False
        else:
            state = {"training": training, "audit": self._audited(state)}
            estimate = self._estimate(state)
            value = estimate.value
            finished = self._is_enough(estimate, state["audit"]) and not self._needs_finer_training(state)
        trusted = estimate and not self._doubt(estimate)
        error = estimate.relative(estimate.error) if estimate and trusted else None
        return state, Progress(training["iteration"], training["loss"], error, finished, {"value": value})

    @_in_working_precision
    def finish(self, state: State) -> Outcome:
        estimate, weights = self._estimate(state), state["training"]["weights"]
        solution = BsdeSolution.of(self.network, weights, estimate.value)
        notes = []
        if estimate.error > abs(estimate.value) / 2:
            notes.append(f"The value is zero within its absolute error of {estimate.error:.2g}.")
        return Outcome(
            solution={"value": estimate.value, "weights": weights},
            estimated_error=estimate.relative(estimate.error),
            at_rounding_level=estimate.error <= 2 * estimate.rounding,
            doubt=self._doubt(estimate),
            notes=notes,
            details={
                "value": estimate.value,
                "absolute_error": estimate.error,
                "error_parts": {key: estimate.relative(part) for key, part in estimate.parts.items()},
                "explained_variance": estimate.explained_variance,
                "gradient": [None if math.isnan(slope) else slope for slope in solution.gradient.tolist()],
                "z": solution.z.tolist(),
                "paths": estimate.paths,
                "time_steps": {"training": state["training"]["steps"], "audit": state["audit"]["steps"]},
                "path_sampler": self.network.stepper.name,
                "device": devices.kind(),
                "precision": "float64" if self.network.scales.double else "float32",
                "parameters": sum(np.size(leaf) for leaf in jax.tree.leaves(weights["trained"])),
            },
        )

    def _unaudited(self, training: State) -> State:
        wanted = training["steps"] * (2 if self.network.averages else 1)
        steps = LEAST_STEPS * math.ceil(wanted / LEAST_STEPS)
        return {"training": training, "audit": {"steps": steps, "tallies": [], "rounds": 0, "spent": 0.0}}

    def _needs_finer_training(self, state: State) -> bool:
        """Once, if the network is far off: a front thinner than a step cannot be learned."""
        is_allowed = (
            self.network.averages and not self.sampler.steps and not state["training"]["restarted_at"]
        )
        if not (is_allowed and state["audit"]["tallies"]):
            return False
        estimate = self._estimate(state)
        return estimate.network > _FAR_OFF * max(abs(estimate.value), self.network.scales.deviation)

    def _tally(self, weights: Weights, audit: State, paths: float) -> Tally:
        rng = np.random.default_rng([self.settings.seed, 2, audit["rounds"]])
        batches = math.ceil(paths / self.auditor.batch)
        tally = self.auditor.tally(jax.device_put(weights), audit["steps"], batches, rng)
        return {key: float(number) for key, number in tally.items()}

    def _audited(self, state: State) -> State:
        """One more round of paths, on a finer grid if the time step is what limits the answer."""
        audit = state["audit"]
        if audit["tallies"] and self._needs_finer_grid(self._estimate(state), audit):
            audit = audit | {"steps": 2 * audit["steps"], "tallies": []}
        cost = self.auditor.cost(audit["steps"])
        tally = self._tally(
            state["training"]["weights"], audit, min(_ROUND / cost, self.sampler.paths or math.inf)
        )
        spent = audit["spent"] + cost * tally["paths"]
        return audit | {"tallies": [*audit["tallies"], tally], "rounds": audit["rounds"] + 1, "spent": spent}

    def _planned_paths(self, estimate: Estimate, audit: State) -> float:
        if self.sampler.paths:
            return self.sampler.paths
        budget = _AUDIT_BUDGET if self.network.averages else _AUDIT_BUDGET / 6
        if (
            self.settings.tol
            and estimate.relative(estimate.error - estimate.sampling - estimate.time_step) < self.settings.tol
        ):
            budget *= 10  # more paths can reach the tolerance
        cost = self.auditor.cost(audit["steps"])
        return max(estimate.paths + (budget - audit["spent"]) / cost, 0.5 * budget / cost, _FIRST_LOOK)

    def _needs_finer_grid(self, estimate: Estimate, audit: State) -> bool:
        if 2 * audit["steps"] > _MAX_STEPS:
            return False
        final_sampling = estimate.sampling * math.sqrt(estimate.paths / self._planned_paths(estimate, audit))
        others = final_sampling + estimate.network + estimate.rounding + estimate.offset / 2
        # Negated, so that a grid on which the paths blow up is refined too.
        return not estimate.time_step <= 1.5 * estimate.time_step_noise + others

    def _is_enough(self, estimate: Estimate, audit: State) -> bool:
        if self._needs_finer_grid(estimate, audit):
            return False
        pointless = (
            not self.sampler.paths and estimate.sampling + estimate.time_step_noise < estimate.rounding
        )
        return (
            pointless
            or not estimate.paths < self._planned_paths(estimate, audit)
            or math.isnan(estimate.error)
        )

    def _estimate(self, state: State) -> Estimate:
        audit, weights, scales = state["audit"], state["training"]["weights"], self.network.scales
        tallies = audit["tallies"] or [self._tally(weights, audit, _FIRST_LOOK)]
        precision = audit["steps"] * float(np.finfo(np.float64 if scales.double else np.float32).eps)
        own_value = None if self.network.averages else float(weights["trained"]["value"])
        return estimate_from(tallies, scales.deviation, precision, own_value, self._hidden)

    def _doubt(self, estimate: Estimate) -> str | None:
        return doubt_about(estimate, self.network.scales.deviation)


def create(problem: BsdeProblem, settings: Settings) -> BsdeMethod:
    return BsdeMethod(problem, settings)


def restore(problem: BsdeProblem, settings: Settings, solution: State) -> BsdeSolution:
    return BsdeSolution.of(make_network(problem, settings), solution["weights"], solution["value"])

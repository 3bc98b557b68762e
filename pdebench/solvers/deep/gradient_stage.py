"""Train a deep network with an optax optimizer, many steps to a compiled call."""

import math
from dataclasses import dataclass, replace
from typing import Any

import jax
import numpy as np
import optax

from pdebench import devices
from pdebench.assembly.equations import Terms
from pdebench.assembly.fit import Fit
from pdebench.assembly.system import System
from pdebench.estimates.estimate import Approximation
from pdebench.geometry.cloud import Cloud
from pdebench.heartbeat import beat
from pdebench.networks.deep import DeepModel
from pdebench.solvers.deep.program import Program, Table, unit_arrays
from pdebench.solvers.deep.start import first_fit, first_weights, kept, training_clouds
from pdebench.solvers.first_order import Optimizer, pack_state, unpack_state
from pdebench.solvers.setup import Setup
from pdebench.solvers.spectral.guide import guide
from pdebench.solvers.stage import Stage, StageState, Summary, summary_on

_ROUND_STEPS, _INTERIOR_POINTS = 500, 1000
_CALL_STEPS = 50  # of one compiled call, which cannot be interrupted
_RATES: dict[str | None, float] = {
    "adam": 1e-2,
    "sgd": 1e-2,
    "adadelta": 1.0,
    "rmsprop": 1e-3,
    "adagrad": 1e-1,
}


@dataclass(frozen=True, kw_only=True)
class GradientState(StageState):
    fit: Fit
    clouds: list[Cloud]
    amplification: np.ndarray
    optimizer: list[np.ndarray]  # the leaves of optax's state


class GradientStage(Stage[GradientState]):
    name, state_type = "gradient", GradientState

    def __init__(self, setup: Setup, model: DeepModel, optimizer: Optimizer) -> None:
        self._setup, self._is_lbfgs = setup, optimizer.name == "lbfgs"
        self._options = optimizer.options.filled(
            rate=_RATES.get(optimizer.name), decay=1e-3, steps=5000 if self._is_lbfgs else 20_000
        )
        self._model, self._steps = model, self._options.steps or 0
        # The same draw as in `start`: an outside network may hold random constants.
        self._program = Program(setup.equations, first_weights(setup, model)[0])
        self._optimizer = optimizer.transformation(
            self._options, self._program.variables(np.zeros(model.size))
        )
        self._compiled_round = jax.jit(self._round)

    @jax.enable_x64(True)
    def start(self, guess: Approximation | None) -> GradientState:
        pilot = guide(self._setup, guess)
        fit = first_fit(self._setup, self._model, pilot.fit)
        return GradientState(
            pilot=pilot,
            amplification=pilot.estimate.amplification,
            fit=fit,
            clouds=training_clouds(self._setup, _INTERIOR_POINTS, self._setup.rng(3)),
            optimizer=pack_state(self._optimizer.init(self._program.variables(fit.parameters))),
        )

    def summary(self, state: GradientState, fit: Fit) -> Summary:
        return summary_on(self._setup, fit, state.clouds, device=devices.kind())

    def is_finished(self, state: GradientState) -> bool:
        return state.best is not None and (
            state.iteration >= self._steps or state.best.at_rounding_level() or not math.isfinite(state.loss)
        )

    @jax.enable_x64(True)
    def advance(self, state: GradientState) -> GradientState:
        setup = self._setup
        fit, clouds = state.fit, state.clouds
        blocks = setup.weighting.blocks(clouds, fit)
        tables = devices.spread([Table.of(block).filled(jax.local_device_count()) for block in blocks])
        steps, rng = min(_ROUND_STEPS, self._steps - state.iteration), setup.rng(4, state.iteration)
        # A minibatch takes its points from each part anew at every step.
        batch = self._options.batch
        picks = [
            rng.integers(len(t.points), size=(_ROUND_STEPS, batch))
            if batch and batch < len(t.points)
            else None
            for t in tables
        ]
        variables = self._program.variables(fit.parameters)
        memory = unpack_state(jax.eval_shape(self._optimizer.init, variables), state.optimizer)
        units = unit_arrays(fit.units)
        # Arrays that are all placed as the results will be, or the second call would compile again.
        variables, memory, units, picks = devices.replicated((variables, memory, units, picks))
        for first in range(0, steps, _CALL_STEPS):
            beat()
            last = min(first + _CALL_STEPS, steps)
            variables, memory = jax.block_until_ready(
                self._compiled_round(variables, memory, units, tables, picks, first, last)
            )
        fit = fit.moved(np.concatenate([np.ravel(leaf) for leaf in jax.tree.leaves(variables)]))
        system = System(blocks, fit, setup.equations.space)
        estimate, snapshots = setup.assessor.assess(
            fit, state.snapshots, None, system.rows, state.amplification
        )
        loss = float(np.sum(system.residuals(fit.parameters) ** 2))
        if setup.sampler.is_adaptive and not self._is_lbfgs and math.isfinite(loss):
            clouds = setup.sampler.refreshed(
                clouds, lambda fresh: setup.assessor.sizes(fit, fresh), rng, 0.08, 0.4
            )
        return replace(
            state,
            best=kept(setup, state, Approximation(fit, estimate)),
            iteration=state.iteration + steps,
            loss=loss,
            snapshots=snapshots,
            fit=fit,
            clouds=clouds,
            optimizer=pack_state(memory),
        )

    def _round(
        self,
        variables: Any,
        memory: Any,
        units: Any,
        tables: list[Any],
        picks: list[Any],
        first: Any,
        last: Any,
    ) -> Any:
        def one_step(index: Any, carried: Any) -> Any:
            variables, memory = carried

            def block_loss(variables: Any, terms: Terms, table: Table, pick: Any) -> Any:
                rows = table if pick is None else jax.tree.map(lambda column: column[pick[index]], table)
                squares = self._program.residuals(terms, variables, units, rows) ** 2
                return squares.sum() * len(table.points) / len(rows.points)

            def loss(variables: Any) -> Any:
                blocks = zip(self._setup.equations.terms, tables, picks, strict=True)
                return sum(block_loss(variables, *block) for block in blocks)

            if self._is_lbfgs:  # its line search has found both already
                value, gradient = optax.value_and_grad_from_state(loss)(variables, state=memory)
            else:
                value, gradient = jax.value_and_grad(loss)(variables)
            updates, memory = self._optimizer.update(
                gradient, memory, variables, value=value, grad=gradient, value_fn=loss
            )
            return optax.apply_updates(variables, updates), memory

        return jax.lax.fori_loop(first, last, one_step, (variables, memory))

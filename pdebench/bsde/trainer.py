"""Stochastic gradient steps on a network's objective, each on fresh paths."""

import math
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from pdebench.bsde.network import Network, Weights
from pdebench.bsde.noise import normals, random_codes
from pdebench.devices import spread
from pdebench.errors import InputError
from pdebench.heartbeat import beat
from pdebench.memory import require_memory
from pdebench.settings import Settings
from pdebench.solvers.first_order import Optimizer, pack_state, unpack_state
from pdebench.training.method import State

MAX_NUMBERS_IN_BATCH = 50_000_000
_HISTORY_ROWS = 50
_ROUND = 3e8  # the most work between two rows, in the units of Network.step_cost


class Trainer:
    def __init__(self, network: Network, settings: Settings, antithetic: bool) -> None:
        self.network, self.seed, self.antithetic = network, settings.seed, antithetic
        optimizer = Optimizer.of(settings)
        options = optimizer.options.filled(**network.optimizer_defaults)
        assert options.steps and options.batch
        self.iterations, self.batch = options.steps, options.batch
        numbers = self.batch * network.steps * max(network.problem.dimension, 32)
        if self.batch < 2 or (antithetic and self.batch % 2):
            raise InputError(
                f"optimizer.batch: {self.batch}; use 2 or more, and an even number if antithetic"
            )
        if numbers > MAX_NUMBERS_IN_BATCH:
            raise InputError(
                f"optimizer.batch: {self.batch} paths of {network.steps} steps hold {numbers:,} numbers, "
                f"over the limit of {MAX_NUMBERS_IN_BATCH:,}; lower it or sampler.steps"
            )
        require_memory(16 * numbers, f"{self.batch} paths of {network.steps} steps", "lower optimizer.batch")
        self.optimizer = optimizer.transformation(options, self._first_weights()["trained"])
        self._step = jax.jit(self._gradient_step, donate_argnums=(0, 1))

    def _first_weights(self) -> Weights:
        weights = self.network.new_weights(np.random.default_rng([self.seed, 0]))
        return jax.tree.map(lambda leaf: leaf.astype(jnp.result_type(float), copy=False), weights)

    def start(self) -> State:
        return self.restarted(
            {"iteration": 0, "loss": 0.0, "weights": self._first_weights()}, self.network.steps
        )

    def restarted(self, state: State, steps: int) -> State:
        """The optimizer and its schedule begin anew, on paths of this many steps."""
        moments = pack_state(jax.jit(self.optimizer.init)(state["weights"]["trained"]))
        return state | {"moments": moments, "steps": steps, "restarted_at": state["iteration"]}

    def remaining(self, state: State) -> int:
        return max(state["restarted_at"] + self.iterations - state["iteration"], 0)

    def advance(self, state: State) -> tuple[State, float]:
        """Also gives the latest value at the start."""
        network, first, weights = self.network, state["iteration"], state["weights"]
        moments = unpack_state(jax.eval_shape(self.optimizer.init, weights["trained"]), state["moments"])
        affordable = math.ceil(_ROUND / (self.batch * state["steps"] * network.step_cost))
        last = first + min(affordable, math.ceil(self.iterations / _HISTORY_ROWS), self.remaining(state))
        shape, rows = (state["steps"], self.batch // (1 + self.antithetic), network.problem.dimension), []
        for iteration in range(first, last):
            beat()
            rng = np.random.default_rng([self.seed, 1, iteration])
            weights, moments, row = self._step(
                weights, moments, spread(random_codes(rng, *shape), axis=1), spread(rng.random(self.batch))
            )
            rows.append(np.asarray(row, float))
        losses, values = np.transpose([row for row in rows if np.isfinite(row).all()] or rows)
        state = state | {
            "iteration": last,
            "loss": float(losses.mean()),
            "weights": jax.tree.map(np.asarray, weights),
            "moments": pack_state(moments),
        }
        return state, values.mean() if network.averages else values[-1]

    def _gradient_step(
        self, weights: Weights, moments: Any, codes: Any, uniforms: Any
    ) -> tuple[Any, Any, Any]:
        def objective(trained: Any) -> Any:
            return self.network.objective(
                weights | {"trained": trained}, normals(codes, self.antithetic), uniforms
            )

        (height, (loss, value, tracked)), gradient = jax.value_and_grad(objective, has_aux=True)(
            weights["trained"]
        )
        # One path that overflows must not spoil the weights. The audit still sees such paths.
        gradient = jax.tree.map(lambda part: jnp.where(jnp.isfinite(part), part, 0), gradient)
        updates, moments = self.optimizer.update(
            gradient,
            moments,
            weights["trained"],
            value=height,
            grad=gradient,
            value_fn=lambda own: objective(own)[0],
        )
        weights = {"trained": optax.apply_updates(weights["trained"], updates), "tracked": tracked}
        return weights, moments, jnp.stack([loss, value])

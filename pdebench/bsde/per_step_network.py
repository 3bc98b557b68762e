"""The method of Han, Jentzen and E (2018): a network for each step, and the terminal mismatch as the loss."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from pydantic import Field

from pdebench.bsde.network import Network, Weights
from pdebench.bsde.pilot import Scales
from pdebench.bsde.problem import BsdeProblem
from pdebench.bsde.steppers import Stepper
from pdebench.bsde.walk import Guess
from pdebench.errors import InputError
from pdebench.schema import Schema

MAX_PARAMETERS = 100_000_000
_MOMENTUM, _EPSILON = 0.99, 1e-6  # of batch normalisation


class PerStepOptions(Schema):
    width: int | None = Field(None, ge=1)
    depth: int = Field(ge=0, le=16)
    first_value: tuple[float, float] | None = None  # the range from which Y₀ is drawn


class PerStepNetwork(Network):
    """The steps' weights are stacked. X does not depend on them, so all steps run as one batched product."""

    averages = False

    def __init__(
        self,
        problem: BsdeProblem,
        stepper: Stepper,
        scales: Scales,
        options: PerStepOptions,
        activation: str | None,
        steps: int | None,
    ) -> None:
        super().__init__(problem, stepper, scales, activation or "relu")
        self.options, self.steps, size = options, steps or 20, problem.dimension
        self.sizes = [size, *[options.width or size + 10] * options.depth, size]
        products = sum(inputs * outputs for inputs, outputs in zip(self.sizes, self.sizes[1:], strict=False))
        if products * (self.steps - 1) > MAX_PARAMETERS:
            raise InputError(
                f"network=per_step would have {products * (self.steps - 1):,} parameters, over the limit of "
                f"{MAX_PARAMETERS:,}; lower network.width or sampler.steps, or use network=shared"
            )
        self.step_cost = 100 + 4 * size + products / 40
        self.optimizer_defaults = {"rate": 1e-2, "decay": 1e-2, "steps": 2000, "batch": 64}
        self.h = (problem.time[1] - problem.time[0]) / self.steps

    def new_weights(self, rng: np.random.Generator) -> Weights:
        count, sizes = self.steps - 1, self.sizes

        def glorot(inputs: int, outputs: int) -> np.ndarray:
            return (2 * rng.random((count, inputs, outputs), np.float32) - 1) * (
                6 / (inputs + outputs)
            ) ** 0.5

        low, high = self.options.first_value or (self.scales.profile[0],) * 2
        trained = {
            "value": np.array(low + (high - low) * rng.random()),
            "z": rng.uniform(-0.1, 0.1, sizes[0]),
            "matrices": [glorot(*shape) for shape in zip(sizes, sizes[1:], strict=False)],
            "gains": [rng.uniform(0.1, 0.5, (count, 1, size)) for size in sizes],
            "offsets": [rng.normal(0, 0.1, (count, 1, size)) for size in sizes],
        }
        moments = [[np.zeros((count, 1, size)), np.ones((count, 1, size))] for size in sizes]
        return {"trained": trained, "tracked": moments}

    def _z(self, layers: dict[str, Any], x: Any, moments: Any = None) -> tuple[Any, Any]:
        """x has the axes [..., path, dimension]. Without `moments`, the batch's own normalise it."""
        used = []
        for index, (gain, offset) in enumerate(zip(layers["gains"], layers["offsets"], strict=True)):
            if index:
                x = (self.activation(x) if index > 1 else x) @ layers["matrices"][index - 1]
            mean, variance = (
                moments[index] if moments else (f(x, -2, keepdims=True) for f in (jnp.mean, jnp.var))
            )
            x = (x - mean) * (gain * jax.lax.rsqrt(variance + _EPSILON)) + offset
            used.append([mean, variance])
        return x / self.problem.dimension, used

    def guess(self, weights: Weights, t: Any, x: Any, carried: Any) -> Guess:
        trained = weights["trained"]
        step = jnp.clip(((t - self.problem.time[0]) / self.h).astype(int), 0, self.steps - 1)
        layers = {key: trained[key] for key in ("matrices", "gains", "offsets")}
        layers, moments = jax.tree.map(lambda stack: stack[step - 1], (layers, weights["tracked"]))
        z = jnp.where(step == 0, trained["z"], self._z(layers, x[None], moments)[0][0])
        return Guess(trained["value"] if carried is None else carried, self.problem.to_gradient(t, x, z))

    def objective(self, weights: Weights, normals: Any, uniforms: Any) -> tuple[Any, tuple[Any, Any, Any]]:
        problem, trained, h = self.problem, weights["trained"], self.h
        times, increments = problem.time[0] + h * jnp.arange(self.steps), normals * h**0.5

        def move(x: Any, inputs: tuple[Any, Any]) -> tuple[Any, Any]:
            return jax.vmap(self.stepper.step, (None, 0, None, 0))(inputs[0], x, h, inputs[1]), x

        def driver(t: Any, x: Any, y: Any, z: Any) -> Any:
            return problem.driver(t, x, y, problem.to_gradient(t, x, z), z)

        def carry(y: Any, inputs: tuple[Any, ...]) -> tuple[Any, None]:
            t, x, z, hedge = inputs
            return y - h * jax.vmap(driver, (None, 0, 0, 0))(t, x, y, z) + hedge, None

        start = jnp.broadcast_to(jnp.asarray(problem.start, float), normals.shape[1:])
        end, states = jax.lax.scan(move, start, (times, increments))
        z, moments = self._z(trained, states[1:])
        z = jnp.concatenate([jnp.broadcast_to(trained["z"], (1, *start.shape)), z])
        first = jnp.broadcast_to(trained["value"], len(start))
        y, _ = jax.lax.scan(carry, first, (times, states, z, jnp.sum(z * increments, axis=-1)))
        loss = jnp.mean((y - jax.vmap(problem.terminal)(end)) ** 2)
        tracked = jax.tree.map(lambda old, new: new + _MOMENTUM * (old - new), weights["tracked"], moments)
        return loss, (loss, trained["value"], tracked)

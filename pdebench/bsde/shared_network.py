"""One small network for all times, which mixes a few directions into the gradient.

A dense layer alone needs very many paths to learn a map from d inputs to d outputs. So the network also
sees summaries of x, and outputs multiples of their gradients: the terminal function (which knows the
problem's shape), a weighted sum, a weighted sum of squares, and a soft minimum and maximum.
"""

import math
from dataclasses import replace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from pydantic import Field

from pdebench.bsde.network import Network, Weights
from pdebench.bsde.noise import graded_times
from pdebench.bsde.pilot import Scales
from pdebench.bsde.problem import BsdeProblem
from pdebench.bsde.steppers import Stepper
from pdebench.bsde.walk import Guess, finite, returns
from pdebench.schema import Schema

_SUMMARIES, _COEFFICIENTS = 9, 11


class SharedOptions(Schema):
    width: int = Field(ge=1, le=1024)
    depth: int = Field(ge=1, le=16)


class SharedNetwork(Network):
    averages = True

    def __init__(
        self,
        problem: BsdeProblem,
        stepper: Stepper,
        scales: Scales,
        options: SharedOptions,
        activation: str | None,
        steps: int | None,
    ) -> None:
        super().__init__(problem, stepper, scales, activation or "silu")
        self.options = options
        self.steps = steps or int(np.clip(16 * math.ceil(scales.stiffness / 4), 16, 128))
        self.step_cost = 150 + 6 * problem.dimension
        self.optimizer_defaults = {"rate": 1e-2, "decay": 1e-2, "steps": 2000, "batch": 64}

    def new_weights(self, rng: np.random.Generator) -> Weights:
        size, width = self.problem.dimension, self.options.width
        trained = {
            "dense_in": rng.normal(size=(size, width)) / size**0.5,
            "layers": [
                [rng.normal(size=(inputs, width)) / inputs**0.5, rng.uniform(-0.5, 0.5, width)]
                for inputs in [_SUMMARIES] + [width] * (self.options.depth - 1)
            ],
            "coefficients": [np.zeros((width, _COEFFICIENTS)), np.zeros(_COEFFICIENTS)],
            "dense_out": np.zeros((width, size)),
            "components": [np.zeros(size) for _ in range(4)],
            "sharpness": np.array([0.5, -0.5]),
        }
        return {"trained": trained, "tracked": []}

    def guess(self, weights: Weights, t: Any, x: Any, carried: Any) -> Guess:
        trained, scales, root = weights["trained"], self.scales, self.problem.dimension**0.5
        first, last = self.problem.time
        age = (t - first) / (last - first)
        log_remaining = jnp.log(1.01 - age)
        y = (x - self.problem.start - age * scales.shift) / scales.spread

        terminal, slope = jax.value_and_grad(self.problem.terminal)(x)
        terminal = finite(terminal - scales.profile[-1]) / scales.terminal_deviation
        slope = finite(slope) * (scales.spread / scales.terminal_deviation)
        steepness = jnp.sqrt(jnp.sum(slope**2) + 1e-6)

        linear, quadratic, stretch, offset = trained["components"]
        linear, quadratic = (1 + linear) / root, (1 + quadratic) / root
        sharpness = jnp.exp(trained["sharpness"][0] + trained["sharpness"][1] * log_remaining)
        logits = jnp.clip(sharpness * ((1 + 0.3 * stretch) * y + 0.3 * offset), -40, 40)
        high, low = jnp.exp(logits), jnp.exp(-logits)
        high_sum, low_sum = jnp.sum(high), jnp.sum(low)

        summaries = [
            3 * age - 1.5,
            0.7 * log_remaining + 1,
            _compressed(terminal, 2),
            _compressed(steepness, 1) - 1,
            _compressed(jnp.sum(linear * y), 4),
            _compressed(0.7 * jnp.sum(quadratic * (y**2 - age)), 4),
            jnp.log(high_sum / root) / sharpness,
            jnp.log(low_sum / root) / sharpness,
            2 * jnp.sqrt(jnp.abs(age)) - 1,
        ]
        (matrix, bias), *deeper = trained["layers"]
        hidden = self.activation(jnp.stack(summaries) @ matrix + y @ trained["dense_in"] / root + bias)
        for matrix, bias in deeper:
            hidden = hidden + self.activation(hidden @ matrix + bias)
        hidden = hidden / self.options.width**0.5
        c = hidden @ trained["coefficients"][0] + trained["coefficients"][1]

        gradient = (
            (c[0] / steepness + c[1] / jnp.sqrt(1 + steepness**2 / 64)) * slope
            + c[2] * linear
            + c[3] * quadratic * y
            + (c[4] / high_sum) * high
            + (c[5] / low_sum) * low
            + hidden @ trained["dense_out"] / root
        )
        fixed = jax.lax.stop_gradient(gradient)
        level = jnp.interp(age, np.linspace(0, 1, len(scales.profile)), scales.profile)
        return Guess(
            value=level + scales.deviation * (c[6] + c[7] * _compressed(terminal, 8)),
            gradient=gradient * (scales.deviation / scales.spread),
            bend=(c[8] * quadratic + c[9] * fixed) * (scales.deviation / scales.spread**2),
            ridge=c[10] / (scales.deviation * (jnp.sum(fixed**2) + 1e-2)),
        )

    def objective(self, weights: Weights, normals: Any, uniforms: Any) -> tuple[Any, tuple[Any, Any, Any]]:
        """Least squares on the hedged returns, which the true u and Z make equal to the guess."""
        # A driver that grows fast in u would amplify the noise of the returns; the fixed point is the same.
        walker = replace(self.walker, greatest_rate=1 / (self.problem.time[1] - self.problem.time[0]))
        start = walker.start(weights)

        def path(normals: Any, shift: Any) -> tuple[Any, Any]:
            # Each path has its own grid, so the network learns all times and serves any finer grid.
            fractions = jnp.clip((jnp.arange(len(normals) + 1) - shift) / (len(normals) - 1), 0, 1)
            times = graded_times(self.problem.time, fractions)
            increments = normals * jnp.sqrt(jnp.abs(jnp.diff(times)))[:, None]
            end, record = walker.walk(weights, start, times[1:], increments)
            gains = record.income - record.hedge - record.convexity
            hedged = returns(jax.lax.stop_gradient(end.guess.value), record.growth, gains)
            return hedged[0], (hedged - record.value) / self.scales.deviation

        values, misses = jax.vmap(path, (1, 0))(normals, uniforms)
        loss = jnp.var(misses[:, 0]) + jnp.mean(misses**2)
        # The root keeps the gradient's size steady while the loss falls by orders of magnitude.
        return jnp.sqrt(loss + 1e-12), (loss * self.scales.deviation**2, jnp.mean(values), [])


def _compressed(value: Any, knee: float) -> Any:
    """About the identity up to `knee`, and a square root beyond it."""
    return value * jax.lax.rsqrt(jnp.sqrt(1 + (value / knee) ** 2))

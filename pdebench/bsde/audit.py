"""Fresh paths on three nested grids: the value, and what each source of error adds to it."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from pdebench.bsde.network import Network, Weights
from pdebench.bsde.noise import STRETCHES, graded_times, knots, normals, random_codes
from pdebench.bsde.walk import Node, Record, returns
from pdebench.devices import spread

_BLOCK = 8  # steps in one compiled call, so that grids of any length share one compilation
_STRIDES = (1, 2, 4)
LEAST_STEPS = _BLOCK * _STRIDES[-1]

Tally = dict[str, float]  # means over some paths


class Auditor:
    def __init__(self, network: Network, antithetic: bool) -> None:
        self.network, self.problem, self.antithetic = network, network.problem, antithetic
        self.batch = 2 * int(np.clip(16_000 // self.problem.dimension, 16, 512))
        walker, self._knots = network.walker, knots(self.problem.time, self.problem.stops)
        self._start = jax.jit(
            lambda weights: jax.vmap(lambda _: walker.start(weights))(jnp.arange(self.batch))
        )
        self._walk = jax.jit(self._walk_block)
        self._increments = jax.jit(self._nested_increments)
        self._returns = jax.jit(returns)
        self._curvature = jax.jit(jax.vmap(self._second_differences, (0, 0, None, 0)))

    def cost(self, steps: int) -> float:
        """Of one path, in the units of `Network.step_cost`."""
        return self.network.step_cost * sum((len(self._times(steps)) - 1) / stride for stride in _STRIDES)

    def _times(self, steps: int) -> np.ndarray:
        """Each stretch between stops gets as many steps as any other, so that all three grids hold them."""
        if not self.problem.stops:
            return graded_times(self.problem.time, np.linspace(0, 1, steps + 1))
        stretches = len(self._knots) - 1
        return np.interp(
            np.linspace(0, stretches, stretches * steps // STRETCHES + 1),
            np.arange(stretches + 1),
            self._knots,
        )

    def tally(self, weights: Weights, steps: int, batches: int, rng: np.random.Generator) -> Tally:
        """`steps` is a multiple of LEAST_STEPS."""
        times = self._times(steps)
        start, columns, bias = self._start(weights), [], []
        for batch in range(batches):
            nodes, records = self._simulate(weights, start, times, rng)
            ends = [level[-1].guess.value for level in nodes]
            hedged = [
                np.asarray(
                    self._returns(end, record.growth, record.income - record.hedge - record.convexity), float
                )
                for end, record in zip(ends, records, strict=True)
            ]
            fine = records[0]
            discounts = np.cumprod(np.vstack([np.ones(self.batch), fine.growth[:-1]]), axis=0)
            martingales = [np.sum(discounts * term, axis=0) for term in (fine.convexity, fine.hedge)]
            columns.append([level[0] for level in hedged] + martingales)
            if batch % 8 == 0:
                bias.append(self._bias(nodes[0], times, hedged[0] - fine.value, discounts, rng))
        fine, middle, coarse, convexity, hedge = np.swapaxes(columns, 0, 1)
        weight = 1 / (2**self.network.stepper.order - 1)  # of Richardson's extrapolation
        value = fine + weight * (fine - middle)
        change = value - (middle + weight * (middle - coarse))
        return {
            "paths": value.size,
            "value": value.mean(),
            "value_variance": self._variance_per_path(value),
            "fourth_moment": np.mean(((value - value.mean()) / self.network.scales.deviation) ** 4),
            "change": change.mean(),
            "change_variance": self._variance_per_path(change),
            "unhedged_variance": np.var(fine + convexity + hedge),
            "hedged_variance": np.var(fine + convexity),
            "network_bias": np.mean(bias),
        }

    def _variance_per_path(self, samples: np.ndarray) -> float:
        """Divided by the number of paths it gives the variance of their mean, twins or not."""
        return (
            2 * np.var(np.mean(np.split(samples, 2, axis=1), axis=0)) if self.antithetic else np.var(samples)
        )

    def _simulate(
        self, weights: Weights, start: Node, times: np.ndarray, rng: np.random.Generator
    ) -> tuple[list[list[Node]], list[Record]]:
        """For each grid: the nodes between its blocks, and its record with the axes [step, path]."""
        nodes: list[list[Node]] = [[start] for _ in _STRIDES]
        records: list[list[Record]] = [[] for _ in _STRIDES]
        for first in range(0, len(times) - 1, LEAST_STEPS):
            span = times[first : first + LEAST_STEPS + 1]
            codes = random_codes(
                rng, LEAST_STEPS, self.batch // (1 + self.antithetic), self.problem.dimension
            )
            for level, blocks in enumerate(self._increments(spread(codes, axis=1), np.sqrt(np.diff(span)))):
                stops = span[_STRIDES[level] :: _STRIDES[level]].reshape(-1, _BLOCK)
                for block_times, increments in zip(stops, blocks, strict=True):
                    node, record = self._walk(weights, nodes[level][-1], block_times, increments)
                    nodes[level].append(node)
                    records[level].append(record)
        return nodes, [Record(*map(np.concatenate, zip(*level, strict=True))) for level in records]

    def _nested_increments(self, codes: Any, roots: Any) -> list[list[Any]]:
        levels = [normals(codes, self.antithetic) * roots[:, None, None]]
        for _ in _STRIDES[1:]:
            levels.append(levels[-1][0::2] + levels[-1][1::2])
        return [jnp.split(level, len(level) // _BLOCK) for level in levels]

    def _walk_block(self, weights: Weights, nodes: Node, times: Any, increments: Any) -> tuple[Node, Record]:
        axes = Node(None, 0, 0, 0, 0, 0)  # type: ignore[arg-type]  # all paths share the time
        walk = jax.vmap(self.network.walker.walk, (None, axes, None, 1), (0, 1))
        return walk(weights, nodes._replace(t=nodes.t[0]), times, increments)

    def _bias(
        self, nodes: list[Node], times: np.ndarray, misses: np.ndarray, discounts: np.ndarray, rng: Any
    ) -> float:
        """What linearising the driver leaves out: its curvature times the square of the guess's error.

        The miss of a path's return bounds the error in u. By Itô's isometry the variance of the return at
        the start is the integral of the squared error in Z, whose direction is unknown: take the worst.
        """
        z_error = np.sqrt(np.var(misses[0]) / (np.diff(times) @ np.mean(discounts**2, axis=1)))
        total = 0.0
        for index, (node, duration) in enumerate(zip(nodes, np.diff(times[::_BLOCK]), strict=False)):
            signs = rng.choice([-1.0, 1.0], (self.batch, self.problem.dimension))
            differences = np.asarray(self._curvature(node, misses[index * _BLOCK], z_error, signs), float)
            total += duration * np.max(np.abs(discounts[index * _BLOCK]) @ np.abs(differences)) / self.batch
        return total

    def _second_differences(self, node: Node, u_error: Any, z_error: Any, signs: Any) -> Any:
        t, x, guess, width = node.t, node.x, node.guess, self.network.scales.spread

        def along(direction: Any) -> Any:
            length = jnp.linalg.norm(self.problem.to_z(t, x, direction))
            step = jnp.where(length > 0, z_error / length, 0) * direction
            sides = jax.vmap(
                lambda s: self.problem.driver(t, x, guess.value + s * u_error, guess.gradient + s * step)
            )
            # A side beyond the driver's domain, such as a negative u under a root, tells nothing.
            return jnp.nan_to_num(jnp.mean(sides(jnp.array([1.0, -1.0]))) - node.driver, posinf=jnp.inf)

        directions = jnp.stack([guess.gradient, node.steering / width**2, signs / width, 1 / width])
        return jax.vmap(along)(jnp.vstack([directions, -directions]))

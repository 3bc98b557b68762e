"""The answer to a BSDE problem."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from pdebench.bsde.network import Network, Weights
from pdebench.bsde.problem import BsdeProblem


@dataclass(frozen=True)
class BsdeSolution:
    """The error estimate is about `value` alone: gradients are the network's, and rougher."""

    problem: BsdeProblem
    value: float  # u at the start
    network: Network
    weights: Weights

    @classmethod
    def of(cls, network: Network, weights: Weights, value: float) -> BsdeSolution:
        return cls(network.problem, value, network, weights)

    @property
    def gradient(self) -> np.ndarray:
        """∇u at the start; nan for a component that has no noise there, of which paths tell nothing."""
        gradient, _, variance = self._at_start
        return np.where(variance > 0, gradient, np.nan)

    @property
    def z(self) -> np.ndarray:
        """σᵀ∇u at the start."""
        return self._at_start[1]

    def gradient_at(self, t: float, points: Any) -> np.ndarray:
        """The learned hedge or control ∇u at points [n, dimension]. It holds only where paths go."""
        return self._evaluate(t, points)[0]

    @cached_property
    def _at_start(self) -> list[np.ndarray]:
        return [part[0] for part in self._evaluate(self.problem.time[0], self.problem.start[None])]

    def _evaluate(self, t: float, points: Any) -> list[np.ndarray]:
        def at(weights: Weights, t: Any, x: Any) -> tuple[Any, Any, Any]:
            gradient = self.network.guess(weights, t, x, None).gradient
            return gradient, self.problem.to_z(t, x, gradient), jnp.asarray(self.problem.variance(t, x))

        with self.network.scales.precision():
            parts = jax.jit(jax.vmap(at, (None, None, 0)))(self.weights, float(t), np.asarray(points, float))
        return [np.asarray(part, float) for part in parts]

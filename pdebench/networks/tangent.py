"""A trained network plus a step along its tangent plane: N(θ) + ∂N/∂θ · δ.

This is linear in δ, so it can take the whole Gauss-Newton step, which curvature forbids the network itself.
"""

from dataclasses import dataclass
from typing import Any

import jax
import numpy as np

from pdebench.networks.network import Network


@dataclass(frozen=True)
class Tangent:
    """Its parameters are θ, then δ."""

    network: Network

    @property
    def size(self) -> int:
        return 2 * self.network.size

    def weights(self, parameters: Any) -> Any:
        return [self.network.weights(own) for own in parameters.reshape(2, -1)]

    def apply(self, weights: Any, point: Any) -> Any:
        value, change = jax.jvp(lambda own: self.network.apply(own, point), weights[:1], weights[1:])
        return value + change

    def drawn(self, rng: np.random.Generator) -> tuple[Tangent, np.ndarray]:
        network, origin = self.network.drawn(rng)
        return Tangent(network), np.r_[origin, 0 * origin]

    def describe(self) -> dict[str, Any]:
        return self.network.describe() | {"tangent": True}

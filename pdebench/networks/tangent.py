"""A trained network plus a step along its tangent plane: N(θ) + ∂N/∂θ · δ.

This is linear in δ, so it can take the whole Gauss-Newton step, which curvature forbids the network itself.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pdebench.bases.model import Evaluated
from pdebench.formulas.jets import Jet, JetSpace, add, filled
from pdebench.networks.deep import DeepModel
from pdebench.networks.layers import Algebra, Layer


class _MovingWeights(Algebra):
    """The jets' last variable is ε, and the weights are θ + εδ. A layer holds the pairs (θ, δ)."""

    def affine(self, layer: Layer, jet: Jet) -> Jet:
        at_rest, moving = (super(_MovingWeights, self).affine(own, jet) for own in layer)
        place = self.space.indices.index
        return add(at_rest, [moving[place((*k[:-1], 0))] if k[-1] else None for k in self.space.indices])


@dataclass(frozen=True)
class TangentModel:
    """Each network's parameters are its θ, then its δ."""

    network: DeepModel

    @property
    def size(self) -> int:
        return 2 * self.network.size

    def columns(self, region: int) -> slice:
        own = self.network.columns(region)
        return slice(2 * own.start, 2 * own.stop)

    def parameters(self, origin: np.ndarray, step: np.ndarray) -> np.ndarray:
        return np.hstack([part.reshape(self.network.copies, -1) for part in (origin, step)]).ravel()

    def jets_at(self, region: int, space: JetSpace, parameters: Any, points: Any, xp: Any = np) -> Any:
        network, wiring = self.network, self.network.wiring
        extended = JetSpace.covering([(*orders, 1) for orders in space.indices], points.shape[1] + 1)
        layers = list(zip(*map(wiring.layers, np.split(parameters, 2)), strict=True))
        inputs = network.inputs(region, points, xp)
        seeds = dict(zip(space.indices, wiring.seeds(space, inputs, xp), strict=True))
        jet = [None if orders[-1] else seeds[orders[:-1]] for orders in extended.indices]
        jet = wiring.architecture.forward(_MovingWeights(extended, wiring.activation, xp), layers, jet)
        parts = dict(zip(extended.indices, filled(jet, xp), strict=True))
        total = xp.stack([parts[*orders, 0] + parts[*orders, 1] for orders in space.indices], axis=1)
        return total * network.chain_factors(region, space)

    def values(self, region: int, parameters: Any, points: Any, xp: Any) -> Any:
        return self.jets_at(region, JetSpace.covering([], points.shape[1]), parameters, points, xp)[:, 0]

    def bind(self, region: int, space: JetSpace, points: np.ndarray) -> Evaluated:
        return Evaluated(self, region, space, points)

    def describe(self) -> dict[str, Any]:
        return self.network.describe() | {"tangent": True}

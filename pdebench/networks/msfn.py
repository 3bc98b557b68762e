"""The multi-scale fusion network: parallel sub-networks, each fed the input at its own scale."""

from typing import Annotated, Any

import jax.numpy as jnp
from pydantic import Field, PositiveFloat

from pdebench.networks.layers import Activation, Architecture, Layer, Shape, affine


class Msfn(Architecture):
    scales: Annotated[tuple[PositiveFloat, ...], Field(min_length=1, max_length=16)]

    def shapes(self, inputs: int, outputs: int) -> list[Shape]:
        branch = [(inputs, self.width)] * 3 + [(self.width, self.width)] * (self.depth - 1)
        return [*branch * len(self.scales), (self.width * len(self.scales), outputs)]

    def apply(self, activation: Activation, layers: list[Layer], x: Any) -> Any:
        count = self.depth + 2
        branches = [_fused(activation, layers[k * count :][:count], a * x) for k, a in enumerate(self.scales)]
        # One linear layer over all the branches is the sum of their outputs with trainable weights.
        return affine(layers[-1], jnp.concatenate(branches))


def _fused(activation: Activation, layers: list[Layer], x: Any) -> Any:
    """H ← (1 − Z)U + ZV with Z = σ(WH + b), where U and V are two encodings of the input."""
    u, v, hidden = (activation(affine(layer, x)) for layer in layers[:3])
    gap = v - u
    for layer in layers[3:]:
        hidden = u + activation(affine(layer, hidden)) * gap
    return hidden

"""Dense layers that all feed the output, from the inputs and their squares.

With the squares one unit can have closed level sets, as solutions round an inclusion or a source do.
"""

from typing import Any

import jax.numpy as jnp

from pdebench.networks.layers import Activation, Architecture, Layer, Shape, affine


class Densenet(Architecture):
    def shapes(self, inputs: int, outputs: int) -> list[Shape]:
        hidden = [(self.width, self.width)] * (self.depth - 1)
        return [(2 * inputs, self.width), *hidden, (self.depth * self.width, outputs)]

    def apply(self, activation: Activation, layers: list[Layer], x: Any) -> Any:
        hidden = [jnp.concatenate([x, x * x])]
        for layer in layers[:-1]:
            hidden.append(activation(affine(layer, hidden[-1])))
        return affine(layers[-1], jnp.concatenate(hidden[1:]))

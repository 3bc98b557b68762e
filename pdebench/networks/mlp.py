"""A plain stack of dense layers."""

from typing import Any

from pdebench.networks.layers import Activation, Architecture, Layer, Shape, affine


class Mlp(Architecture):
    def shapes(self, inputs: int, outputs: int) -> list[Shape]:
        return [(inputs, self.width), *[(self.width, self.width)] * (self.depth - 1), (self.width, outputs)]

    def apply(self, activation: Activation, layers: list[Layer], x: Any) -> Any:
        for layer in layers[:-1]:
            x = activation(affine(layer, x))
        return affine(layers[-1], x)

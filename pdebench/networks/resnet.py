"""Dense layers, each after the first added to its own input."""

from typing import Any

from pdebench.networks.layers import Activation, Layer, affine
from pdebench.networks.mlp import Mlp


class Resnet(Mlp):
    def apply(self, activation: Activation, layers: list[Layer], x: Any) -> Any:
        x = activation(affine(layers[0], x))
        for layer in layers[1:-1]:
            x = x + activation(affine(layer, x))
        return affine(layers[-1], x)

"""A built-in architecture as a network: its flat parameters, its first weights, and its growth."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pdebench.networks.densenet import Densenet
from pdebench.networks.layers import ACTIVATIONS, Architecture, Layer, Shape
from pdebench.networks.mlp import Mlp
from pdebench.networks.msfn import Msfn
from pdebench.networks.resnet import Resnet

ARCHITECTURES: dict[str, type[Architecture]] = {
    "mlp": Mlp,
    "resnet": Resnet,
    "msfn": Msfn,
    "densenet": Densenet,
}
_OUTPUT_GAIN = 0.3
# The sigmoid is tanh stretched by 2 and squeezed about 1/2. Its first weights undo both.
_STRETCHED = {"sigmoid": (2, 0.5)}


@dataclass(frozen=True)
class BuiltIn:
    name: str
    architecture: Architecture
    activation: str
    inputs: int
    outputs: int

    @property
    def shapes(self) -> list[Shape]:
        return self.architecture.shapes(self.inputs, self.outputs)

    @property
    def size(self) -> int:
        return sum((inputs + 1) * outputs for inputs, outputs in self.shapes)

    def weights(self, parameters: Any) -> list[Layer]:
        layers, start = [], 0
        for inputs, outputs in self.shapes:
            middle = start + inputs * outputs
            layers.append(
                (parameters[start:middle].reshape(inputs, outputs), parameters[middle : middle + outputs])
            )
            start = middle + outputs
        return layers

    def apply(self, weights: list[Layer], point: Any) -> Any:
        return self.architecture.apply(ACTIVATIONS[self.activation], weights, point)

    def describe(self) -> dict[str, Any]:
        options = self.architecture.model_dump(mode="json")
        return {"kind": self.name, "activation": self.activation, "options": options}

    def drawn(self, rng: np.random.Generator) -> tuple[BuiltIn, np.ndarray]:
        """Weights that keep the signal's size, biases that spread the units, and a small output."""
        gains, pieces = [self.architecture.gain] * (len(self.shapes) - 1) + [_OUTPUT_GAIN], []
        stretch, middle = _STRETCHED.get(self.activation, (1, 0))
        for (inputs, outputs), gain in zip(self.shapes, gains, strict=True):
            weights = stretch * gain * rng.normal(size=(inputs, outputs)) / np.sqrt(inputs)
            biases = stretch * gain * rng.uniform(-0.5, 0.5, outputs)
            if middle and inputs % self.architecture.width == 0:  # fed by units
                weights, biases = weights / middle, biases - weights.sum(axis=0)
            pieces += [weights.ravel(), biases]
        return self, np.concatenate(pieces)

    def widened(
        self, parameters: np.ndarray, width: int, rng: np.random.Generator
    ) -> tuple[BuiltIn, np.ndarray]:
        """The same function with more units in each layer: nothing that was there listens to the new ones."""
        old = self.architecture.width
        wider, grown = replace(
            self, architecture=self.architecture.model_copy(update={"width": width})
        ).drawn(rng)
        for (weights, biases), (new_weights, new_biases) in zip(
            self.weights(parameters), wider.weights(grown), strict=True
        ):
            rows = np.arange(len(weights))
            if len(new_weights) > len(weights):  # fed by whole layers, side by side
                rows = rows // old * width + rows % old
            new_weights[:, : len(biases)] = 0
            new_weights[rows, : len(biases)] = weights
            new_biases[: len(biases)] = biases
        return wider, grown

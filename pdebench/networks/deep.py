"""A trained network as a model: its parameters, its inputs, and its compiled derivatives."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from pdebench.bases.model import Frame
from pdebench.formulas.jets import Jet, JetSpace, filled
from pdebench.networks.densenet import Densenet
from pdebench.networks.layers import STRETCHED, Algebra, Architecture, Layer, Shape
from pdebench.networks.mlp import Mlp
from pdebench.networks.msfn import Msfn
from pdebench.networks.resnet import Resnet

ARCHITECTURES: dict[str, type[Architecture]] = {
    "mlp": Mlp,
    "resnet": Resnet,
    "msfn": Msfn,
    "densenet": Densenet,
}

# Compiled programs take fixed numbers of points, so that new points never mean a new compilation.
_FORWARD_POINTS, _GRADIENT_POINTS = 512, 256


@dataclass(frozen=True)
class Wiring:
    """All that a compiled program depends on. It knows nothing of the problem."""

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

    def layers(self, parameters: Any) -> list[Layer]:
        layers, start = [], 0
        for inputs, outputs in self.shapes:
            middle = start + inputs * outputs
            layers.append(
                (parameters[start:middle].reshape(inputs, outputs), parameters[middle : middle + outputs])
            )
            start = middle + outputs
        return layers

    def seeds(self, space: JetSpace, inputs: Any, xp: Any) -> Jet:
        """The jet of the inputs themselves. Derivatives are in the leading ones."""
        zero, padding = xp.zeros_like(inputs), (0, self.inputs - len(space.indices[0]))
        return [inputs, *(zero + np.pad(k, padding) if sum(k) == 1 else None for k in space.indices[1:])]

    def jets(self, space: JetSpace, layers: list[Layer], inputs: Any, xp: Any) -> Any:
        """[..., derivatives, outputs]"""
        algebra, seeds = Algebra(space, self.activation, xp), self.seeds(space, inputs, xp)
        return xp.stack(filled(self.architecture.forward(algebra, layers, seeds), xp), axis=-2)


def side_by_side_rows(gradients: Any, count: int) -> Any:
    """[count, parameters], from so many gradients in each array of the layers."""
    import jax

    return jax.numpy.concatenate(
        [part.reshape(count, part.size // count) for part in jax.tree.leaves(gradients)], axis=1
    )


@cache
def _programs(wiring: Wiring, space: JetSpace) -> tuple[Callable[..., Any], Callable[..., Any]]:
    import jax  # takes a second, which a linear basis need not pay

    def jets(layers: list[Layer], inputs: Any) -> Any:
        return wiring.jets(space, layers, inputs, jax.numpy)

    def row(layers: list[Layer], inputs: Any, cotangent: Any) -> Any:
        return (jets(layers, inputs) * cotangent).sum()

    def rows(parameters: Any, inputs: Any, cotangents: Any) -> Any:
        # One point's residual depends on one point, so a reverse pass for each gives the Jacobian.
        parts = jax.vmap(jax.jacrev(row), (None, 0, 0))(wiring.layers(parameters), inputs, cotangents)
        return side_by_side_rows(parts, len(inputs))

    return jax.jit(lambda parameters, inputs: jets(wiring.layers(parameters), inputs)), jax.jit(rows)


def _in_chunks(
    program: Callable[..., Any], size: int, parameters: np.ndarray, *arrays: np.ndarray
) -> np.ndarray:
    import jax

    count = len(arrays[0])
    padded = [np.concatenate([a, np.zeros((-count % size, *a.shape[1:]))]) for a in arrays]
    with jax.enable_x64(True):
        results = [program(parameters, *(a[k : k + size] for a in padded)) for k in range(0, count, size)]
    return np.concatenate(results)[:count]


@dataclass(frozen=True)
class DeepModel:
    name: str
    architecture: Architecture
    activation: str
    frames: tuple[Frame, ...]
    unknowns: int

    @property
    def wiring(self) -> Wiring:
        inputs = len(self.frames[0].center) + len(self._code(0))
        return Wiring(self.architecture, self.activation, inputs, self.unknowns)

    @property
    def copies(self) -> int:
        return len(self.frames) if self.architecture.per_region else 1

    @property
    def size(self) -> int:
        return self.copies * self.wiring.size

    @property
    def is_output(self) -> np.ndarray:
        """Which parameters belong to an output layer."""
        inputs, outputs = self.wiring.shapes[-1]
        return np.tile(np.arange(self.wiring.size)[::-1] < (inputs + 1) * outputs, self.copies)

    def columns(self, region: int) -> slice:
        size, copy = self.wiring.size, region % self.copies
        return slice(copy * size, (copy + 1) * size)

    def _code(self, region: int) -> np.ndarray:
        """The region as an input: −1 or +1 for two regions, and one such input each for more."""
        count = 0 if self.architecture.per_region else len(self.frames)
        return (2 * (np.arange(count) == region) - 1.0)[1:]

    def inputs(self, region: int, points: Any, xp: Any = np) -> Any:
        center, half = self.frames[region]
        return xp.concatenate(
            [(points - center) / half, np.tile(self._code(region), (len(points), 1))], axis=1
        )

    def chain_factors(self, region: int, space: JetSpace) -> np.ndarray:
        """From derivatives in the inputs to derivatives in the problem's variables."""
        return 1 / np.prod(self.frames[region].half ** np.array(space.indices), axis=1, keepdims=True)

    def jets(self, region: int, space: JetSpace, layers: list[Layer], points: Any, xp: Any) -> Any:
        """Not compiled: for use inside a larger program, or with NumPy."""
        jets = self.wiring.jets(space, layers, self.inputs(region, points, xp), xp)
        return jets * self.chain_factors(region, space)

    def jets_at(self, region: int, space: JetSpace, parameters: np.ndarray, points: np.ndarray) -> np.ndarray:
        return self.jets(region, space, self.wiring.layers(parameters), points, np)

    def values(self, region: int, parameters: Any, points: Any, xp: Any) -> Any:
        return self.jets(
            region, JetSpace.covering([], points.shape[1]), self.wiring.layers(parameters), points, xp
        )[:, 0]

    def bind(self, region: int, space: JetSpace, points: np.ndarray) -> "_BoundNetwork":
        return _BoundNetwork(
            *_programs(self.wiring, space), self.inputs(region, points), self.chain_factors(region, space)
        )

    def describe(self) -> dict[str, Any]:
        return {
            "kind": self.name,
            "activation": self.activation,
            "options": self.architecture.model_dump(mode="json"),
        }

    def initial(self, rng: np.random.Generator) -> np.ndarray:
        """Weights that keep the signal's size, biases that spread the units, and a small output."""
        shapes, pieces = self.wiring.shapes, []
        gains = [self.architecture.gain] * (len(shapes) - 1) + [0.3]
        stretch, middle = STRETCHED.get(self.activation, (1, 0))
        for (inputs, outputs), gain in [*zip(shapes, gains, strict=True)] * self.copies:
            weights = stretch * gain * rng.normal(size=(inputs, outputs)) / np.sqrt(inputs)
            biases = stretch * gain * rng.uniform(-0.5, 0.5, outputs)
            if middle and inputs % self.architecture.width == 0:  # fed by units
                weights, biases = weights / middle, biases - weights.sum(axis=0)
            pieces += [weights.ravel(), biases]
        return np.concatenate(pieces)

    def widened(
        self, parameters: np.ndarray, width: int, rng: np.random.Generator
    ) -> tuple["DeepModel", np.ndarray]:
        """The same function with more units in each layer: nothing that was there listens to the new ones."""
        wider = replace(self, architecture=self.architecture.model_copy(update={"width": width}))
        grown, old = wider.initial(rng), self.architecture.width
        for copy in range(self.copies):
            before = self.wiring.layers(parameters[self.columns(copy)])
            after = wider.wiring.layers(grown[wider.columns(copy)])
            for (weights, biases), (new_weights, new_biases) in zip(before, after, strict=True):
                rows = np.arange(len(weights))
                if len(new_weights) > len(weights):  # fed by whole layers, side by side
                    rows = rows // old * width + rows % old
                new_weights[:, : len(biases)] = 0
                new_weights[rows, : len(biases)] = weights
                new_biases[: len(biases)] = biases
        return wider, grown


@dataclass(frozen=True)
class _BoundNetwork:
    forward: Callable[..., Any]
    gradients: Callable[..., Any]
    inputs: np.ndarray
    factors: np.ndarray

    def jets(self, parameters: np.ndarray) -> np.ndarray:
        return _in_chunks(self.forward, _FORWARD_POINTS, parameters, self.inputs) * self.factors

    def pullback(self, parameters: np.ndarray, points: slice, cotangents: np.ndarray) -> np.ndarray:
        return _in_chunks(
            self.gradients, _GRADIENT_POINTS, parameters, self.inputs[points], cotangents * self.factors
        )

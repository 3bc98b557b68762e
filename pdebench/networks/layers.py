"""The parts that the trained networks are made of."""

import math
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field, PositiveFloat

from pdebench.formulas.calculus import derivative
from pdebench.formulas.jets import Jet, JetSpace
from pdebench.formulas.symbolic import Expr, apply, evaluate, symbol
from pdebench.schema import Schema

Layer = tuple[Any, Any]  # weights and biases
Shape = tuple[int, int]  # a layer's inputs and outputs

ACTIVATIONS: dict[str, Callable[[Expr], Expr]] = {
    "tanh": lambda z: apply("tanh", z),
    "sigmoid": lambda z: 0.5 + 0.5 * apply("tanh", 0.5 * z),
    "silu": lambda z: z * (0.5 + 0.5 * apply("tanh", 0.5 * z)),
    "sin": lambda z: apply("sin", z),
    "gelu": lambda z: z * (0.5 + 0.5 * apply("erf", z * math.sqrt(0.5))),
    "relu": lambda z: apply("max", z, 0.0),
}


# The sigmoid is tanh stretched by 2 and squeezed about 1/2. Its first weights undo both.
STRETCHED = {"sigmoid": (2, 0.5)}


@dataclass(frozen=True)
class Algebra:
    """Layer operations on the jets of one space, in NumPy or in jax.numpy."""

    space: JetSpace
    activation: str
    xp: Any

    def affine(self, layer: Layer, jet: Jet) -> Jet:
        weights, biases = layer
        mapped = [None if part is None else part @ weights for part in jet]
        return [mapped[0] + biases, *mapped[1:]]

    def dense(self, layer: Layer, jet: Jet) -> Jet:
        inner, z = self.affine(layer, jet), symbol("z")
        series = [ACTIVATIONS[self.activation](z)]
        for _ in range(self.space.order):
            series.append(derivative(series[-1], z))
        return self.space.compose(evaluate(series, {z: inner[0]}, self.xp), inner)


class Architecture(Schema):
    """A network's options and its wiring. The last layer is the linear output."""

    width: Annotated[int, Field(ge=1, le=4096)]
    depth: Annotated[int, Field(ge=1, le=32)]
    gain: PositiveFloat  # the size of the first weights
    per_region: bool  # a network for each region, instead of one that takes the region as an input
    grow: bool  # widen when Levenberg-Marquardt stalls

    @abstractmethod
    def shapes(self, inputs: int, outputs: int) -> list[Shape]: ...

    @abstractmethod
    def forward(self, algebra: Algebra, layers: list[Layer], jet: Jet) -> Jet: ...

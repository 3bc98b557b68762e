"""The parts that the built-in networks are made of."""

import math
from abc import abstractmethod
from collections.abc import Callable
from typing import Annotated, Any

import jax
import jax.numpy as jnp
from pydantic import Field, PositiveFloat

from pdebench.schema import Schema

Layer = tuple[Any, Any]  # weights and biases
Shape = tuple[int, int]  # a layer's inputs and outputs
Activation = Callable[[Any], Any]

ACTIVATIONS: dict[str, Activation] = {
    "tanh": jnp.tanh,
    "sigmoid": lambda z: 0.5 + 0.5 * jnp.tanh(0.5 * z),
    "silu": lambda z: z * (0.5 + 0.5 * jnp.tanh(0.5 * z)),
    "sin": jnp.sin,
    "gelu": lambda z: z * (0.5 + 0.5 * jax.lax.erf(z * math.sqrt(0.5))),
    "relu": jax.nn.relu,
}


def affine(layer: Layer, x: Any) -> Any:
    weights, biases = layer
    return x @ weights + biases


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
    def apply(self, activation: Activation, layers: list[Layer], x: Any) -> Any: ...

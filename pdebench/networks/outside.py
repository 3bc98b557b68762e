"""A user's own network, and the checks that it can stand for a solution."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from pdebench.errors import InputError
from pdebench.formulas.jets import JetSpace
from pdebench.networks.deep import jets_at_inputs
from pdebench.plug_ins import PlugIn

_LINE_POINTS = 2048
_MISMATCH = 1e-3  # of a derivative's largest value; differences on the second line are far more accurate


@dataclass(frozen=True, eq=False)
class Outside:
    plug_in: PlugIn
    inputs: int
    outputs: int
    key: int
    function: Callable[[Any, Any], Any]
    structure: Any
    leaves: list[Any]  # of the first weights. Those that are not arrays of floats are not trained

    @property
    def first(self) -> np.ndarray:
        return np.concatenate([np.ravel(own) for own in self.leaves if _is_trained(own)], dtype=float)

    @property
    def size(self) -> int:
        return sum(own.size for own in self.leaves if _is_trained(own))

    def weights(self, parameters: Any) -> list[Any]:
        arrays = [own for own in self.leaves if _is_trained(own)]
        ends = np.cumsum([own.size for own in arrays]).tolist()
        return [
            parameters[end - own.size : end].reshape(own.shape) for own, end in zip(arrays, ends, strict=True)
        ]

    def apply(self, weights: list[Any], point: Any) -> Any:
        trained = iter(weights)
        leaves = [next(trained) if _is_trained(own) else own for own in self.leaves]
        return self.function(jax.tree.unflatten(self.structure, leaves), point)

    def drawn(self, rng: np.random.Generator) -> tuple[Outside, np.ndarray]:
        network = outside_network(self.plug_in, self.inputs, self.outputs, int(rng.integers(2**31)))
        if network.size != self.size:
            raise InputError(f"{self.plug_in.label} must give as many parameters for every key")
        return network, network.first

    def describe(self) -> dict[str, Any]:
        return {"kind": self.plug_in.target_name, "key": self.key, "size": self.size}


def _is_trained(leaf: Any) -> bool:
    return isinstance(leaf, jax.Array | np.ndarray) and jnp.issubdtype(leaf.dtype, jnp.floating)


@lru_cache(maxsize=64)
def outside_network(plug_in: PlugIn, inputs: int, outputs: int, key: int) -> Outside:
    """A module, such as Equinox's, is a tree of its weights that can be called."""
    with jax.enable_x64(True):
        made = plug_in(inputs=inputs, outputs=outputs, key=jax.random.key(key))
    if isinstance(made, tuple) and len(made) == 2 and callable(made[1]):
        weights, function = made
    elif callable(made):
        weights, function = made, lambda module, point: module(point)
    else:
        raise InputError(
            f"{plug_in.label} must return (parameters, apply) or an Equinox module, "
            f"but gave a {type(made).__name__}"
        )
    leaves, structure = jax.tree.flatten(weights)
    if any(map(np.iscomplexobj, leaves)) or not any(map(_is_trained, leaves)):
        raise InputError(f"{plug_in.label} must have parameters that are arrays of real numbers")
    return Outside(plug_in, inputs, outputs, key, function, structure, leaves)


def check_network(network: Outside, space: JetSpace) -> None:
    label, weights, point = network.plug_in.label, network.weights(network.first), np.zeros(network.inputs)
    with network.plug_in.blamed(
        f"cannot be compiled and differentiated by JAX, at a point of {len(point)} input(s)"
    ):
        found = jax.eval_shape(network.apply, weights, point)
        if (shape := getattr(found, "shape", None)) != (network.outputs,):
            raise InputError(
                f"{label} must map one point to a vector of shape ({network.outputs},), an entry for each "
                f"unknown, but gives {found if shape is None else shape!s:.80}"
            )
        jax.eval_shape(jax.jacrev(network.apply), weights, point)
        _check_derivatives(network, space)


def _check_derivatives(network: Outside, space: JetSpace) -> None:
    """JAX differentiates piece by piece. Past a kink or a `stop_gradient`, the residual would mean nothing.

    So along each axis, a derivative's integral is compared with the one below it, and then again on the
    stretch where they differ most.
    """
    rng, label = np.random.default_rng(0), network.plug_in.label
    parameters = network.first + 0.05 * rng.normal(size=network.size)  # an output layer may start at zero
    for axis, step in enumerate(np.eye(len(space.indices[0]), dtype=int)):
        upper = [k for k, orders in enumerate(space.indices) if orders[axis]]
        lower = [space.indices.index(tuple(space.indices[k] - step)) for k in upper]
        inputs, ends = np.tile(rng.uniform(-1, 1, network.inputs), (_LINE_POINTS, 1)), (-1.0, 1.0)
        for is_whole in (True, False) * bool(upper):
            inputs[:, axis], width = np.linspace(*ends, _LINE_POINTS, retstep=True)
            jets = jets_at_inputs(network, space, parameters, inputs)
            if not np.isfinite(jets).all():
                raise InputError(f"{label} or its derivatives are not finite for inputs between -1 and 1")
            if is_whole:
                slopes, sizes = (np.abs(jets[:, own]).max(axis=0) for own in (upper, lower))
            misses = np.abs(
                np.diff(jets[:, lower], axis=0) - width * (jets[1:, upper] + jets[:-1, upper]) / 2
            )
            shares = (misses / (_MISMATCH * width * slopes + 1e-13 * sizes + 1e-300)).max(axis=2)
            place, which = np.unravel_index(shares.argmax(), shares.shape)
            ends = inputs.item(place, axis), inputs.item(place + 1, axis)
        if upper and shares.max() > 1:
            raise InputError(
                f"{label} is not differentiable to order {sum(space.indices[upper[which]])} in its input, "
                "which this problem needs. Use smooth activations such as tanh instead of relu or abs, no "
                "stop_gradient on the input, and double precision"
            )

"""Networks as a model of the unknowns: their parameters, their inputs, and their compiled derivatives."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from pdebench.bases.model import Frame
from pdebench.formulas.jets import JetSpace
from pdebench.networks.built_in import BuiltIn
from pdebench.networks.derivatives import jets_of
from pdebench.networks.network import Network
from pdebench.networks.tangent import Tangent

# Compiled programs take fixed numbers of points, so that new points never mean a new compilation.
_FORWARD_POINTS, _GRADIENT_POINTS = 512, 256


def side_by_side_rows(gradients: Any, count: int) -> Any:
    """[count, parameters], from so many gradients in each array of the weights."""
    return jnp.concatenate(
        [part.reshape(count, part.size // count) for part in jax.tree.leaves(gradients)], axis=1
    )


def _jets(network: Network, space: JetSpace, weights: Any, inputs: Any) -> Any:
    return jax.vmap(partial(jets_of, partial(network.apply, weights), space))(inputs)


@lru_cache(maxsize=64)
def _programs(network: Network, space: JetSpace) -> tuple[Callable[..., Any], Callable[..., Any]]:
    def forward(parameters: Any, inputs: Any) -> Any:
        return _jets(network, space, network.weights(parameters), inputs)

    def row(weights: Any, inputs: Any, cotangent: Any) -> Any:
        return (jets_of(partial(network.apply, weights), space, inputs) * cotangent).sum()

    def pullback(parameters: Any, inputs: Any, cotangents: Any) -> Any:
        parts = jax.vmap(jax.grad(row), (None, 0, 0))(network.weights(parameters), inputs, cotangents)
        return side_by_side_rows(parts, len(inputs))

    return jax.jit(forward), jax.jit(pullback)


def _in_chunks(
    program: Callable[..., Any], size: int, parameters: np.ndarray, *arrays: np.ndarray
) -> np.ndarray:
    count = len(arrays[0])
    padded = [np.concatenate([a, np.zeros((size - count % size, *a.shape[1:]))]) for a in arrays]
    with jax.enable_x64(True):
        results = [
            program(parameters, *(a[k : k + size] for a in padded)) for k in range(0, count or 1, size)
        ]
    return np.concatenate(results)[:count]


def jets_at_inputs(
    network: Network, space: JetSpace, parameters: np.ndarray, inputs: np.ndarray
) -> np.ndarray:
    """[points, derivatives, outputs]"""
    return _in_chunks(_programs(network, space)[0], _FORWARD_POINTS, parameters, inputs)


@lru_cache(maxsize=64)
def _is_linear(network: Network, inputs: int) -> np.ndarray:
    """By parameter, whether the network is affine in the array that holds it."""
    rng, space = np.random.default_rng(0), JetSpace.covering([], inputs)
    origin, points = 0.3 * rng.normal(size=network.size), rng.uniform(-1, 1, (8, inputs))
    is_linear = np.zeros(network.size, bool)
    for own in jax.tree.leaves(network.weights(np.arange(network.size))):
        move = np.isin(np.arange(network.size), own) * rng.normal(size=network.size)
        before, middle, after = (
            jets_at_inputs(network, space, origin + k * move, points) for k in (-1, 0, 1)
        )
        is_linear[own] = np.abs(before - 2 * middle + after).max() < 1e-11 * np.abs(after - before).max()
    return is_linear


@dataclass(frozen=True)
class DeepModel:
    """One network for each region, or one for all that takes the region as further inputs."""

    networks: tuple[Network, ...]
    frames: tuple[Frame, ...]
    unknowns: int

    @property
    def size(self) -> int:
        return sum(network.size for network in self.networks)

    @property
    def is_output(self) -> np.ndarray:
        """Which parameters belong to an output layer."""
        inputs = len(self.frames[0].center) + len(self._code(0))
        return np.concatenate([_is_linear(network, inputs) for network in self.networks])

    def copy_of(self, region: int) -> int:
        return region % len(self.networks)

    def columns(self, region: int) -> slice:
        size, copy = self.networks[0].size, self.copy_of(region)
        return slice(copy * size, (copy + 1) * size)

    def _code(self, region: int) -> np.ndarray:
        """The region as an input: −1 or +1 for two regions, and one such input each for more."""
        count = len(self.frames) if len(self.networks) == 1 else 0
        return (2 * (np.arange(count) == region) - 1.0)[1:]

    def inputs(self, region: int, points: Any, xp: Any = np) -> Any:
        center, half = self.frames[region]
        return xp.concatenate(
            [(points - center) / half, np.tile(self._code(region), (len(points), 1))], axis=1
        )

    def chain_factors(self, region: int, space: JetSpace) -> np.ndarray:
        """From derivatives in the inputs to derivatives in the problem's variables."""
        return 1 / np.prod(self.frames[region].half ** np.array(space.indices), axis=1, keepdims=True)

    def jets(self, region: int, space: JetSpace, weights: Any, points: Any) -> Any:
        """For use inside a larger JAX program."""
        jets = _jets(self.networks[self.copy_of(region)], space, weights, self.inputs(region, points, jnp))
        return jets * self.chain_factors(region, space)

    def jets_at(self, region: int, space: JetSpace, parameters: np.ndarray, points: np.ndarray) -> np.ndarray:
        return self.bind(region, space, points).jets(parameters)

    def values(self, region: int, parameters: Any, points: Any, xp: Any) -> Any:
        space = JetSpace.covering([], points.shape[1])
        if xp is np:
            return self.jets_at(region, space, parameters, points)[:, 0]
        weights = self.networks[self.copy_of(region)].weights(jnp.asarray(parameters))
        return self.jets(region, space, weights, points)[:, 0]

    def bind(self, region: int, space: JetSpace, points: np.ndarray) -> _BoundNetwork:
        network = self.networks[self.copy_of(region)]
        return _BoundNetwork(network, space, self.inputs(region, points), self.chain_factors(region, space))

    def describe(self) -> dict[str, Any]:
        """Outside networks differ by their keys."""
        each = [network.describe() for network in self.networks]
        return each[0] | ({"key": [own["key"] for own in each]} if "key" in each[0] else {})

    def _made_of(self, pairs: Iterable[tuple[Network, np.ndarray]]) -> tuple[DeepModel, np.ndarray]:
        networks, parameters = zip(*pairs, strict=True)
        return replace(self, networks=networks), np.concatenate(parameters)

    def drawn(self, rng: np.random.Generator) -> tuple[DeepModel, np.ndarray]:
        return self._made_of(network.drawn(rng) for network in self.networks)

    def widened(
        self, parameters: np.ndarray, width: int, rng: np.random.Generator
    ) -> tuple[DeepModel, np.ndarray]:
        network = self.networks[0]
        assert isinstance(network, BuiltIn)
        return self._made_of(
            network.widened(parameters[self.columns(copy)], width, rng) for copy in range(len(self.networks))
        )

    def along_tangent(self, parameters: np.ndarray, step: np.ndarray) -> tuple[DeepModel, np.ndarray]:
        return self._made_of(
            (Tangent(network), np.r_[parameters[self.columns(copy)], step[self.columns(copy)]])
            for copy, network in enumerate(self.networks)
        )


@dataclass(frozen=True)
class _BoundNetwork:
    network: Network
    space: JetSpace
    inputs: np.ndarray
    factors: np.ndarray

    def jets(self, parameters: np.ndarray) -> np.ndarray:
        return jets_at_inputs(self.network, self.space, parameters, self.inputs) * self.factors

    def pullback(self, parameters: np.ndarray, points: slice, cotangents: np.ndarray) -> np.ndarray:
        program = _programs(self.network, self.space)[1]
        return _in_chunks(
            program, _GRADIENT_POINTS, parameters, self.inputs[points], cotangents * self.factors
        )

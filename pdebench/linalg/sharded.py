"""Least squares on JAX's devices. Each has a share of the rows, and goes through it chunk by chunk.

The QR factorisation is the TSQR of Demmel, Grigori, Hoemmen and Langou (SIAM J. Sci. Comput. 34, 2012).
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Protocol

import jax
import jax.numpy as jnp
from jax.scipy.linalg import cho_solve, solve_triangular
from jax.sharding import PartitionSpec

from pdebench import devices
from pdebench.linalg.dense import Triangle
from pdebench.linalg.least_squares import suits_cholesky


class RowProgram(Protocol):
    """The rows of one bucket of data. Compiled programs are kept by its hash."""

    def rows(self, parameters: Any, shared: Any, bucket: Any, /) -> Any: ...

    def gradients(self, parameters: Any, shared: Any, bucket: Any, /) -> Any:
        """[rows, parameters]"""


@partial(
    jax.tree_util.register_dataclass, data_fields=["parameters", "shared", "data"], meta_fields=["program"]
)
@dataclass(frozen=True)
class ShardedRows:
    """The rows at some parameters. Residuals run over chunks, buckets and rows."""

    program: RowProgram
    parameters: Any
    shared: Any
    data: Any  # each array starts with the axes [chunks, buckets], and its chunks are spread over the devices

    def chunk_rows(self, parameters: Any, chunk: Any) -> Any:
        return jax.vmap(self.program.rows, (None, None, 0))(parameters, self.shared, chunk).ravel()

    def chunk_gradients(self, chunk: Any) -> Any:
        gradients = jax.vmap(self.program.gradients, (None, None, 0))(self.parameters, self.shared, chunk)
        return gradients.reshape(-1, len(self.parameters))

    def scan(self, step: Callable[..., Any], start: Any, *vectors: Any) -> tuple[Any, Any]:
        """`step(carried, chunk, *its parts of the vectors)` gives what to carry on and what to put out.

        Returns what each device carries at the end, and what each chunk put out.
        """

        def on_one_device(*inputs: Any) -> Any:
            carried, outputs = jax.lax.scan(lambda carried, own: step(carried, *own), start, inputs)
            return jax.tree.map(lambda leaf: leaf[None], carried), outputs

        chunks, split = len(jax.tree.leaves(self.data)[0]), PartitionSpec(devices.AXIS)
        on_all = jax.shard_map(
            on_one_device, mesh=devices.mesh(), in_specs=split, out_specs=split, check_vma=False
        )
        return on_all(self.data, *(vector.reshape(chunks, -1) for vector in vectors))

    def total(self, term: Callable[..., Any], zero: Any, *vectors: Any) -> Any:
        return self.scan(lambda so_far, *own: (so_far + term(*own), None), zero, *vectors)[0].sum(axis=0)

    @jax.jit
    def residuals(self) -> Any:
        return self.scan(lambda _, chunk: (None, self.chunk_rows(self.parameters, chunk)), None)[1].ravel()

    def transposed_times(self, vector: Any) -> Any:
        return _pulled_back(self, devices.replicated(vector))


@dataclass(frozen=True)
class ShardedJacobian:
    rows: ShardedRows

    @cached_property
    def _gram(self) -> Any:
        return _gram_of(self.rows)

    def column_norms(self) -> Any:
        return jnp.sqrt(jnp.diag(self._gram))

    def transposed_times(self, vector: Any) -> Any:
        return self.rows.transposed_times(vector)

    def factorize(self, r: Any, d: Any, q: Any, norms: Any) -> Triangle:
        r, d, q = devices.replicated((r, d, q))
        if suits_cholesky(d, norms):
            factor = _DeviceTriangle(*_by_cholesky(self._gram, d, self.transposed_times(r) + d * q))
            if jnp.isfinite(factor.step).all():
                return factor
        return _DeviceTriangle(*_by_qr(self.rows, r, d, q))


@jax.jit
def _pulled_back(rows: ShardedRows, vector: Any) -> Any:
    def of_chunk(chunk: Any, weights: Any) -> Any:
        return jax.grad(lambda parameters: weights @ rows.chunk_rows(parameters, chunk))(rows.parameters)

    return rows.total(of_chunk, jnp.zeros_like(rows.parameters), vector)


@jax.jit
def _gram_of(rows: ShardedRows) -> Any:
    def of_chunk(chunk: Any) -> Any:
        gradients = rows.chunk_gradients(chunk)
        return gradients.T @ gradients

    return rows.total(of_chunk, jnp.zeros((len(rows.parameters),) * 2))


@jax.jit
def _by_cholesky(gram: Any, d: Any, gradient: Any) -> tuple[Any, Any]:
    triangle = jnp.linalg.cholesky(gram + jnp.diag(d**2), upper=True)
    return triangle, -_solve(triangle, gradient)


@jax.jit
def _by_qr(rows: ShardedRows, r: Any, d: Any, q: Any) -> tuple[Any, Any]:
    """Each device reduces its rows to a triangle. Those triangles and the damping then make one."""
    size = len(d)

    def rotated_in(triangle: Any, more: Any) -> tuple[Any, None]:
        return jnp.linalg.qr(jnp.concatenate([triangle, more]), mode="r")[:size], None

    triangles, _ = rows.scan(
        lambda triangle, chunk, own: rotated_in(triangle, jnp.c_[rows.chunk_gradients(chunk), own]),
        jnp.zeros((size, size + 1)),
        r,
    )
    whole, _ = jax.lax.scan(rotated_in, jnp.c_[jnp.diag(d), q], triangles)
    return whole[:, :size], -solve_triangular(whole[:, :size], whole[:, size])


@jax.jit
def _solve(triangle: Any, vector: Any) -> Any:
    return cho_solve((triangle, False), vector)


class _DeviceTriangle(Triangle):
    def solve(self, gradient: Any) -> Any:
        return _solve(self.triangle, gradient)

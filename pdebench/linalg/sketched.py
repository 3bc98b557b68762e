"""Damped least squares with too many parameters to factorise: conjugate gradients, led by a sketch.

The sketch Y = ΩJ adds up the rows of each bucket with random signs, so it costs one reverse pass. A network's
singular values fall fast, and YᵀY holds the large ones. It is a CountSketch (Clarkson and Woodruff, 2013),
used as a preconditioner.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax.scipy.sparse.linalg import cg

from pdebench.devices import replicated
from pdebench.linalg.sharded import ShardedRows

ITERATIONS = 20


class SketchedFactor(NamedTuple):
    """With Z = Y / d and ZZᵀ = V diag(λ) Vᵀ, the inverse of d (ZᵀZ + floor) d by Woodbury's identity."""

    step: Any
    sketch: Any
    d: Any
    vectors: Any
    values: Any
    floor: Any

    def solve(self, gradient: Any) -> Any:
        return self._compiled_solve(gradient)

    @jax.jit
    def _compiled_solve(self, gradient: Any) -> Any:
        scaled = gradient / self.d**2
        weights = self.vectors @ ((self.sketch @ scaled) @ self.vectors / (self.values + self.floor))
        return (scaled - weights @ self.sketch / self.d**2) / self.floor


@dataclass(frozen=True)
class SketchedJacobian:
    rows: ShardedRows
    signs: Any  # one for each residual

    @cached_property
    def _sketch(self) -> Any:
        return _sketch_of(self.rows, self.signs)

    def column_norms(self) -> Any:
        return jnp.linalg.norm(self._sketch, axis=0)

    def transposed_times(self, vector: Any) -> Any:
        return self.rows.transposed_times(vector)

    def factorize(self, r: Any, d: Any, q: Any, norms: Any) -> SketchedFactor:
        step, *spectrum = _solved(self.rows, self._sketch, *replicated((d, self.transposed_times(r) + d * q)))
        return SketchedFactor(step, self._sketch, d, *spectrum)


@jax.jit
def _sketch_of(rows: ShardedRows, signs: Any) -> Any:
    def signed_sum(parameters: Any, bucket: Any, own: Any) -> Any:
        return own @ rows.program.rows(parameters, rows.shared, bucket)

    def of_chunk(_: None, chunk: Any, own: Any) -> tuple[None, Any]:
        by_bucket = own.reshape(len(jax.tree.leaves(chunk)[0]), -1)
        return None, jax.vmap(jax.grad(signed_sum), (None, 0, 0))(rows.parameters, chunk, by_bucket)

    return rows.scan(of_chunk, None, signs)[1].reshape(-1, len(rows.parameters))


@jax.jit
def _solved(rows: ShardedRows, sketch: Any, d: Any, gradient: Any) -> tuple[Any, Any, Any, Any]:
    values, vectors = jnp.linalg.eigh((sketch / d**2) @ sketch.T)
    # What the sketch misses is about as large as its least values. Below rounding, nothing can be told.
    floor = 1 + jnp.maximum(values[len(values) // 4], 1e-14 * values[-1])
    factor = SketchedFactor(None, sketch, d, vectors, values, floor)

    def normal_times(vector: Any) -> Any:
        def of_chunk(chunk: Any) -> Any:
            _, push = jax.linearize(lambda parameters: rows.chunk_rows(parameters, chunk), rows.parameters)
            return jax.linear_transpose(push, vector)(push(vector))[0]

        return rows.total(of_chunk, jnp.zeros_like(vector)) + d**2 * vector

    step, _ = cg(normal_times, -gradient, tol=1e-12, maxiter=ITERATIONS, M=factor.solve)
    return step, vectors, values, floor

"""Calling a solution from JAX code, whichever precision that code runs in."""

from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp

RowFunction = Callable[[jax.Array], jax.Array]


def call_in_double(function: RowFunction, rows: Any, shape: tuple[int, ...]) -> jax.Array:
    if isinstance(rows, jax.core.Tracer) and jnp.result_type(float) == jnp.float32:
        return _through_double(function)(rows).reshape(shape)
    with jax.enable_x64(True):
        return function(jnp.asarray(rows, jnp.float64)).reshape(shape)


def _through_double(function: RowFunction) -> RowFunction:
    """`function`, which treats each row on its own, for a caller in single precision.

    Large weights cancel in a trained network, so it must run in double precision. JAX would transpose
    or batch it later, outside the double-precision context, so both rules are given here.
    """

    @jax.custom_batching.custom_vmap
    def sealed(rows: jax.Array) -> jax.Array:
        with jax.enable_x64(True):
            return jax.jit(lambda rows: function(rows.astype(jnp.float64)).astype(jnp.float32))(rows)

    @sealed.def_vmap
    def batched(size: int, is_batched: Sequence[bool], rows: jax.Array) -> tuple[jax.Array, bool]:
        values = sealed(rows.reshape(-1, rows.shape[-1]))
        return values.reshape(*rows.shape[:2], *values.shape[1:]), True

    @jax.custom_jvp
    def rounded(rows: jax.Array) -> jax.Array:
        return sealed(rows)

    @rounded.defjvp
    def derivative(primals: tuple[jax.Array], tangents: tuple[jax.Array]) -> tuple[jax.Array, jax.Array]:
        jacobian = _through_double(jax.vmap(jax.jacfwd(lambda row: function(row[None])[0])))
        return rounded(*primals), jnp.einsum("n...d,nd->n...", jacobian(*primals), *tangents)

    return rounded

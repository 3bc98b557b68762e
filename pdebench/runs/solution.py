"""A solution as its users call it: in double precision, whatever JAX's global setting."""

from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike

from pdebench.errors import InputError

RowFunction = Callable[[jax.Array], jax.Array]


class Solution:
    """The computed field. Points have one column per name in `variables`."""

    def __init__(self, field: Any) -> None:
        self._field = field
        self.problem = field.problem
        self.variables: tuple[str, ...] = tuple(field.problem.variables)
        self.unknowns: tuple[str, ...] = tuple(field.problem.unknowns)

    def __call__(self, points: ArrayLike | Sequence[Any]) -> jax.Array:
        """[..., variables] to [..., unknowns], as a JAX function: `grad`, `jit` and `vmap` apply."""
        if isinstance(points, jax.core.Tracer) and jnp.result_type(float) == jnp.float32:
            return _through_double(self._field)(self._rows(points)).reshape(*points.shape[:-1], -1)
        with jax.enable_x64(True):
            array = jnp.asarray(points, jnp.float64)
            return self._field(self._rows(array)).reshape(*array.shape[:-1], len(self.unknowns))

    def evaluate(
        self, points: ArrayLike | Sequence[Any], formulas: Sequence[str] | None = None
    ) -> np.ndarray:
        """NumPy values of `formulas` (by default the unknowns), a column each; nan outside the domain."""
        array = np.asarray(points, np.float64)
        with jax.enable_x64(True):
            values = self._field.evaluate(self._rows(array), None if formulas is None else list(formulas))
        return values.reshape(*array.shape[:-1], values.shape[-1])

    def _rows(self, points: Any) -> Any:
        if points.shape[-1:] != (len(self.variables),):
            names = ", ".join(self.variables)
            raise InputError(
                f"the last axis of the points must hold {names}, but the shape is {points.shape}"
            )
        return points.reshape(-1, len(self.variables))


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

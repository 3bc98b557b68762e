"""A solution as its users call it: in double precision, whatever JAX's global setting."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
lazy import jax

from pdebench.errors import InputError
from pdebench.estimates.pointwise import PointErrors
lazy from pdebench.runs.differentiable import call_in_double


class Solution:
    """The computed field. Points have one column per name in `variables`."""

    def __init__(self, field: Any) -> None:
        self._field = field
        self.problem = field.problem
        self.variables: tuple[str, ...] = tuple(field.problem.variables)
        self.unknowns: tuple[str, ...] = tuple(field.problem.unknowns)

    def __call__(self, points: ArrayLike) -> jax.Array:
        """[..., variables] to [..., unknowns], as a JAX function: `grad`, `jit` and `vmap` apply."""
        is_traced = any(isinstance(leaf, jax.core.Tracer) for leaf in jax.tree.leaves(points))
        array = jax.numpy.asarray(points) if is_traced else np.asarray(points, np.float64)
        return call_in_double(self._field, self._rows(array), (*array.shape[:-1], len(self.unknowns)))

    def evaluate(self, points: ArrayLike, formulas: Sequence[str] | None = None) -> np.ndarray:
        """NumPy values of `formulas` (by default the unknowns), a column each; nan outside the domain."""
        array = np.asarray(points, np.float64)
        values = self._field.evaluate(self._rows(array), None if formulas is None else list(formulas))
        return values.reshape(*array.shape[:-1], values.shape[-1])

    def errors(self, points: ArrayLike, formulas: Sequence[str] | None = None) -> PointErrors:
        """The same `values`, their estimated `errors`, and whether each `is_doubtful`."""
        array = np.asarray(points, np.float64)
        found = self._field.errors(self._rows(array), None if formulas is None else list(formulas))
        return PointErrors(*(own.reshape(*array.shape[:-1], own.shape[-1]) for own in found))

    def _rows(self, points: Any) -> Any:
        if points.shape[-1:] != (len(self.variables),):
            names = ", ".join(self.variables)
            raise InputError(
                f"the last axis of the points must hold {names}, but the shape is {points.shape}"
            )
        return points.reshape(-1, len(self.variables))

"""Formulas evaluated directly on JAX arrays, so that a vector of any length is one operation."""

from collections.abc import Mapping
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from pdebench.errors import InputError
from pdebench.formulas.interpreter import Function, Interpreter
from pdebench.formulas.operations import compute
from pdebench.formulas.syntax import Formula

_REDUCTIONS = {"add": "sum", "multiply": "prod", "min": "min", "max": "max"}


def _library(*values: Any) -> Any:
    return jnp if any(isinstance(value, jax.Array) for value in values) else np


class ArrayScope(Interpreter):
    """For one point: map over points with vmap. Scalars that do not vary stay Python floats.

    `gradients` maps the name of a variable to what `grad` of it gives.
    """

    xp = jnp

    def __init__(
        self,
        definitions: Mapping[str, Formula],
        variables: Mapping[str, Any],
        gradients: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(definitions, variables)
        self._gradients = gradients or {}

    def _operate(self, operation: str, *arguments: Any) -> Any:
        with np.errstate(all="ignore"):
            result = compute(operation, list(arguments), _library(*arguments))
        return result if isinstance(result, jax.Array) or np.ndim(result) else float(result)

    def _reduce(self, operation: str, array: Any) -> Any:
        return getattr(_library(array), _REDUCTIONS[operation])(array) if np.ndim(array) else array

    def _known(self, value: Any) -> float | None:
        return None if isinstance(value, jax.core.Tracer) else float(value)

    def _functions(self) -> dict[str, Function]:
        return super()._functions() | ({"grad": (self._grad, 1, 1)} if self._gradients else {})

    def _grad(self, value: Any) -> Any:
        for name, gradient in self._gradients.items():
            if value is self.variables[name]:
                return gradient
        raise InputError(f"here 'grad' applies only to {' and '.join(self._gradients)}")

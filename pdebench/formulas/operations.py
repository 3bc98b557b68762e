"""The numerical meaning of each elementwise operation, for NumPy and for jax.numpy alike."""

from importlib import import_module
from typing import Any

import numpy as np

_LIBRARY_NAMES = {"min": "minimum", "max": "maximum"}
# A test's value is 1 or 0, so that it can be a factor.
TESTS = {
    "lt": "less",
    "le": "less_equal",
    "gt": "greater",
    "ge": "greater_equal",
    "eq": "equal",
    "ne": "not_equal",
    "and": "logical_and",
    "or": "logical_or",
    "not": "logical_not",
}


def compute(operation: str, arguments: list[Any], xp: Any = np) -> Any:
    if operation in TESTS:
        return 1.0 * getattr(xp, TESTS[operation])(*arguments)
    if operation in ("erf", "erfc"):
        special = import_module("scipy.special" if xp is np else "jax.scipy.special")
        return getattr(special, operation)(*arguments)
    if operation == "where":
        return xp.where(arguments[0] != 0, *arguments[1:])
    if operation == "power" and isinstance(arguments[1], float) and arguments[1] in range(-64, 65):
        # Whole powers are products: faster, and differentiable at zero and below.
        return xp.asarray(arguments[0]) ** int(arguments[1])
    return getattr(xp, _LIBRARY_NAMES.get(operation, operation))(*arguments)

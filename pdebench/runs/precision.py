"""Double precision for all that a BSDE run does. Collocation sets it where it trains a network."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

lazy import jax

from pdebench.problems.source import ProblemSource


def double_precision(source: ProblemSource) -> AbstractContextManager[Any]:
    if source.kind == "pde":
        return nullcontext()
    return jax.enable_x64(True)

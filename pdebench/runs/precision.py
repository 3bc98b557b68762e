"""Double precision for all that a BSDE run does. Collocation sets it where it trains a network."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

from pdebench.problems.source import ProblemSource


def double_precision(source: ProblemSource) -> AbstractContextManager[Any]:
    if source.kind == "pde":
        return nullcontext()
    import jax

    return jax.enable_x64(True)

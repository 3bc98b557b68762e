"""Double precision for all that a run does, without loading JAX for a method that never calls it."""

import sys
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from pdebench.problems.source import ProblemSource


def double_precision(source: ProblemSource) -> AbstractContextManager[Any]:
    """Importing JAX takes as long as an easy solve. Code that loads it later sets the precision itself."""
    if "jax" not in sys.modules and source.kind == "pde":
        return nullcontext()
    import jax

    return jax.enable_x64(True)

"""Double precision for all that a run does, without loading JAX for a method that never calls it."""

import os
import sys
from contextlib import AbstractContextManager, nullcontext
from typing import Any


def double_precision() -> AbstractContextManager[Any]:
    # The command sets this variable, which JAX reads if it loads later. Importing it takes over a second.
    if "jax" not in sys.modules and os.environ.get("JAX_ENABLE_X64") == "1":
        return nullcontext()
    import jax

    return jax.enable_x64(True)

"""Asking NumPy, from inside a JAX function, which region or patch holds each point."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np


def looked_up(find: Callable[[np.ndarray], np.ndarray], points: Any) -> Any:
    return jax.pure_callback(
        lambda at: (
            find(np.reshape(np.asarray(at), (-1, at.shape[-1]))).reshape(at.shape[:-1]).astype(np.int32)
        ),
        jax.ShapeDtypeStruct(points.shape[:1], np.int32),
        jax.lax.stop_gradient(points),
        vmap_method="expand_dims",
    )

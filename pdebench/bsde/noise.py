"""Normal numbers, which take much of the time, and the grids in time."""

from functools import cache
from typing import Any

import jax.numpy as jnp
import numpy as np
from scipy.special import ndtri

_LEVELS = 2**16
STRETCHES = 8


@cache
def _quantiles() -> np.ndarray:
    quantiles = ndtri((np.arange(_LEVELS) + 0.5) / _LEVELS)
    return quantiles / quantiles.std()


def random_codes(rng: np.random.Generator, *shape: int) -> np.ndarray:
    """16 random bits for each normal number."""
    count = int(np.prod(shape))
    return rng.bit_generator.random_raw(-(-count // 4)).view(np.uint16)[:count].reshape(shape)


def normals(codes: Any, antithetic: bool = False) -> Any:
    """Codes [steps, paths, dimension] as normal numbers; antithetic twins follow all the originals.

    A look-up among equally likely quantiles is several times faster than inverting the distribution. The
    first three moments are exact and the fourth is off by 1e-3, which a sum over n steps divides by n.
    """
    drawn = jnp.asarray(_quantiles(), float).at[codes.astype(jnp.int32)].get(mode="promise_in_bounds")
    return jnp.concatenate([drawn, -drawn], axis=1) if antithetic else drawn


def graded_times(interval: tuple[float, float], fractions: Any) -> Any:
    """Maps [0, 1] onto the interval, with steps nine times shorter at the end, where u is roughest."""
    first, last = interval
    return last - (last - first) * (1 - fractions) * (1 - 0.8 * fractions)


def knots(interval: tuple[float, float], stops: list[float]) -> np.ndarray:
    """The graded times that hold these `stops`, with a multiple of STRETCHES stretches between them."""
    times = np.union1d(graded_times(interval, np.linspace(0, 1, STRETCHES + 1)), stops)
    while (len(times) - 1) % STRETCHES:
        longest = np.diff(times).argmax()
        times = np.insert(times, longest + 1, times[longest : longest + 2].mean())
    return times

"""Points in the open unit cube, ordered so that every prefix is itself evenly spread."""

from collections.abc import Callable
from functools import partial

import numpy as np
lazy from scipy.stats import qmc

from pdebench.errors import InputError, suggestion

Draw = Callable[[int, int], np.ndarray]  # (count, dimension) -> [count, dimension]
RandomDraw = Callable[[np.random.Generator, int, int], np.ndarray]

_BITS = 48
_GOLDEN = (5**0.5 - 1) / 2


def make_draw(kind: str | RandomDraw, rng: np.random.Generator) -> Draw:
    """Each call of the result gives fresh points, except for `grid`."""
    draws: dict[str, RandomDraw] = {
        "uniform": _uniform,
        "sobol": _sobol,
        "grid": lambda _, *shape: _grid(*shape),
    }
    if isinstance(kind, str) and kind not in draws:
        raise InputError(f"unknown way to draw points '{kind}'. {suggestion(kind, draws)}")
    return partial(draws[kind] if isinstance(kind, str) else kind, rng)


def fixed_draw(count: int, dimension: int) -> np.ndarray:
    """The same Sobol points at every call, for surveys whose result must not depend on a seed."""
    return _sobol(np.random.default_rng(0), count, dimension)


def golden_sequence(count: int) -> np.ndarray:
    """Evenly spread numbers in (0, 1) that are unrelated to the columns of any draw."""
    return np.arange(1, count + 1) * _GOLDEN % 1


def _centred(integers: np.ndarray) -> np.ndarray:
    return (integers + 0.5) / 2.0**_BITS


def _uniform(rng: np.random.Generator, count: int, dimension: int) -> np.ndarray:
    return _centred(rng.integers(1 << _BITS, size=(count, dimension)))


def _sobol(rng: np.random.Generator, count: int, dimension: int) -> np.ndarray:
    if dimension == 0 or count == 0:
        return np.empty((count, dimension))
    points = qmc.Sobol(dimension, bits=_BITS, rng=rng).random_base2((count - 1).bit_length())
    return points[:count] + _centred(np.zeros(1))


def _grid(count: int, dimension: int) -> np.ndarray:
    """Cell centres of the smallest nearly square grid with `count` cells, evenly thinned to `count`."""
    if dimension == 0 or count == 0:
        return np.empty((count, dimension))
    sides = np.full(dimension, max(int(count ** (1 / dimension)), 1))
    while sides.prod() < count:
        sides[sides.argmin()] += 1
    cells = np.argsort(golden_sequence(int(sides.prod())))[:count]
    # Just off the centres, which are apt to fall on a corner, an interface or a singular point.
    centre = 0.5 + 1e-3 * np.sqrt(np.arange(2, dimension + 2))
    return (np.stack(np.unravel_index(cells, tuple(sides)), axis=1) + centre) / sides

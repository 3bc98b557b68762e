"""Points in the open unit cube, ordered so that every prefix is itself evenly spread."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from pdebench.errors import InputError, suggestion

Draw = Callable[[int, int], np.ndarray]  # (count, dimension) -> [count, dimension]

_BITS = 48
_GOLDEN = (5**0.5 - 1) / 2
# Primitive polynomials and starting numbers of Joe and Kuo (2008), from the second dimension on.
# They are here because importing scipy.stats takes longer than most samplings of a whole run.
_SOBOL_TABLE = (
    (0b11, (1,)),
    (0b111, (1, 3)),
    (0b1011, (1, 3, 1)),
    (0b1101, (1, 1, 1)),
    (0b10011, (1, 1, 3, 3)),
    (0b11001, (1, 3, 5, 13)),
    (0b100101, (1, 1, 5, 5, 17)),
    (0b101001, (1, 1, 5, 5, 5)),
    (0b101111, (1, 1, 7, 11, 19)),
    (0b110111, (1, 1, 5, 1, 1)),
    (0b111011, (1, 1, 1, 3, 11)),
    (0b111101, (1, 3, 5, 5, 31)),
    (0b1000011, (1, 3, 3, 9, 7, 49)),
    (0b1011011, (1, 1, 1, 15, 21, 21)),
    (0b1100001, (1, 3, 1, 13, 27, 49)),
)


def make_draw(name: str, rng: np.random.Generator) -> Draw:
    """Each call of the result gives fresh points, except for `grid`."""
    draws: dict[str, Draw] = {"uniform": partial(_uniform, rng), "sobol": partial(_sobol, rng), "grid": _grid}
    if name not in draws:
        raise InputError(f"unknown way to draw points '{name}'. {suggestion(name, draws)}")
    return draws[name]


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


@cache
def sobol_directions() -> np.ndarray:
    """Direction numbers, [dimension, index], as fractions of 2^48."""
    rows = [[1] * 32]
    for polynomial, start in _SOBOL_TABLE:
        row, degree = list(start), len(start)
        while len(row) < 32:
            number = row[-degree]
            for lag in range(1, degree + 1):
                number ^= (polynomial >> (degree - lag) & 1) * row[-lag] << lag
            row.append(number)
        rows.append(row)
    return np.array(rows) << (_BITS - 1 - np.arange(32))


def _sobol(rng: np.random.Generator, count: int, dimension: int) -> np.ndarray:
    """Sobol points under a random lower-triangular scramble and a digital shift."""
    doublings = max(count - 1, 0).bit_length()
    digits = 1 << (_BITS - 1 - np.arange(doublings))
    columns = digits | rng.integers(1 << _BITS, size=(dimension, 1, doublings)) & (digits - 1)
    is_set = sobol_directions()[:dimension, :doublings, None] & digits != 0
    directions = np.bitwise_xor.reduce(is_set * columns, axis=2)
    integers = np.empty((dimension, count), np.int64)
    integers[:, :1] = rng.integers(1 << _BITS, size=(dimension, 1))
    for index in range(doublings):
        block = integers[:, 1 << index : 2 << index]
        np.bitwise_xor(integers[:, : block.shape[1]], directions[:, index, None], out=block)
    return _centred(integers).T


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

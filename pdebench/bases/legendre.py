"""Products of Legendre polynomials on [-1, 1]^d up to a total degree, lowest degree first.

They are orthonormal in the mean over the box. A lower degree's functions begin the list of a higher one's.
"""

import itertools
import math
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.polynomial.legendre import legder


def count(degree: Any, dimension: int) -> Any:
    """Of the functions; 0 for the degree −1."""
    return math.prod(degree + k for k in range(1, dimension + 1)) // math.factorial(dimension)


@cache
def indices(degree: int, dimension: int) -> np.ndarray:
    """[functions, dimension]. The derivatives up to an order are listed in the same way."""
    every = itertools.product(range(degree + 1), repeat=dimension)
    return np.array(
        sorted((own for own in every if sum(own) <= degree), key=lambda own: (sum(own), own[::-1]))
    )


@cache
def place_of(orders: tuple[int, ...]) -> int:
    return indices(sum(orders), len(orders)).tolist().index(list(orders))


@cache
def _slopes(degree: int, order: int) -> np.ndarray:
    """From the coefficients in one variable to those of a derivative."""
    norms = np.sqrt(2 * np.arange(degree + 1) + 1)
    once = legder(np.eye(degree + 2))[:, :-1]
    return np.linalg.matrix_power(once, order) * norms / norms[:, None]


@cache
def differentiation(degree: int, dimension: int, order: int) -> np.ndarray:
    """[derivatives, functions, functions]: from a polynomial's coefficients to its derivatives'."""
    own = indices(degree, dimension).T
    return np.array(
        [
            math.prod(_slopes(degree, k)[np.ix_(rows, rows)] for k, rows in zip(orders, own, strict=True))
            for orders in indices(order, dimension).tolist()
        ]
    )


def _values(places: Any, degree: int, xp: Any) -> Any:
    """[..., degree + 1, points], by the three-term recurrence."""
    table = [xp.ones_like(places), math.sqrt(3) * places]
    for k in range(1, degree):
        up, down = (j / math.sqrt(4 * j * j - 1) for j in (k + 1, k))
        table.append((places * table[k] - down * table[k - 1]) / up)
    return xp.stack(table[: degree + 1], axis=-2)


def tabulate(places: Any, degree: int, derivatives: Sequence[int] = (0,), xp: Any = np) -> list[Any]:
    """For each of these derivatives, [..., functions, points], at `places` [..., points, dimension]."""
    dimension = places.shape[-1]
    lines = _values(xp.moveaxis(places, -1, 0), degree, xp)

    @cache
    def factor(axis: int, order: int) -> Any:
        line = _slopes(degree, order).T @ lines[axis] if order else lines[axis]
        return xp.take(line, indices(degree, dimension)[:, axis], axis=-2)

    tables = []
    for orders in indices(degree, dimension)[list(derivatives)].tolist():
        first, *others = (factor(axis, order) for axis, order in enumerate(orders))
        tables.append(math.prod(others[1:], start=first * others[0]) if others else first)
    return tables


@cache
def _raising(order: int, dimension: int) -> np.ndarray:
    """[axis, derivative, derivative]: 1 where the second is the first, differentiated along the axis."""
    own = indices(order, dimension)
    return np.array(
        [(own[:, None] + step == own).all(axis=2) for step in np.eye(dimension, dtype=int)], float
    )


def chain_rule(axes: np.ndarray, order: int) -> np.ndarray:
    """[..., derivatives in x, derivatives in ξ], where ξ = axes @ x."""
    dimension = axes.shape[-1]
    own, raising = indices(order, dimension), _raising(order, dimension)
    steps = np.einsum("...ji,jab->...iab", axes, raising)
    rule = np.zeros((*axes.shape[:-2], len(own), len(own)))
    rule[..., 0, 0] = 1
    for row in range(1, len(own)):
        axis = own[row].argmax()
        lower = raising[axis, :, row].argmax()
        rule[..., row, :] = (rule[..., lower, None, :] @ steps[..., axis, :, :])[..., 0, :]
    return rule

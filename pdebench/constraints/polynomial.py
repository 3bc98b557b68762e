"""A lift that is one polynomial: the smoothest that takes the boundary values to rounding."""

from itertools import combinations_with_replacement
from math import comb

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from pdebench.constraints.dirichlet import Dirichlet, towards_ends
from pdebench.formulas.symbolic import ONE, ZERO, Expr, constant
from pdebench.geometry.draws import fixed_draw

_DEGREES = (0, 1, 2, 3, 4, 6, 8, 12, 16, 20, 24, 28, 34, 42)
_MOST_TERMS = 1400
_DECAY = 1e-8  # the size expected of the last coefficients, relative to the first


def polynomial_lift(data: Dirichlet) -> Expr | None:
    lower, upper = data.problem.bounds(data.region)
    middle, half = (lower + upper) / 2, (upper - lower) / 2
    scaled = [(x - float(m)) / float(h) for x, m, h in zip(data.problem.symbols, middle, half, strict=True)]
    for degree in _DEGREES:
        if comb(degree + len(scaled), degree) > _MOST_TERMS:
            break
        slots = combinations_with_replacement(range(len(scaled) + 1), degree)
        orders = np.array([np.bincount(np.array(slot, int), minlength=len(scaled) + 1)[1:] for slot in slots])
        points, values = data.readings(2 * len(orders) + 1000, lambda *size: towards_ends(fixed_draw(*size)))
        offset, weights = np.median(values), _DECAY ** (orders.sum(axis=1) / max(degree, 4))
        columns = chebvander((points - middle) / half, degree)
        matrix = weights * np.prod([columns[:, axis, order] for axis, order in enumerate(orders.T)], axis=0)
        # Of all the polynomials that fit, least squares returns the one with the least weighted norm.
        solution = np.linalg.lstsq(matrix, values - offset, rcond=1e-15)[0]
        if abs(matrix @ solution + offset - values).max() > 100 * data.rounding * abs(values).max():
            continue
        kept = abs(solution * weights) > 1e-17 * np.ptp(values)
        lift = float(offset) + _series((solution * weights)[kept], orders[kept], scaled)
        if data.misfit(lift) <= 1:
            return lift
    return None


def _series(coefficients: np.ndarray, orders: np.ndarray, variables: list[Expr]) -> Expr:
    """A sum of products of Chebyshev polynomials, nested by variable."""
    if not variables or not len(coefficients):
        return constant(coefficients.sum())
    chebyshev = [ONE, variables[0]]
    while len(chebyshev) <= orders[:, 0].max():
        chebyshev.append(2 * variables[0] * chebyshev[-1] - chebyshev[-2])
    total = ZERO
    for order in np.unique(orders[:, 0])[::-1]:
        rows = orders[:, 0] == order
        total += chebyshev[order] * _series(coefficients[rows], orders[rows, 1:], variables[1:])
    return total

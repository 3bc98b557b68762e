"""Tables of basis functions with their derivatives: jets whose arrays are [points, functions]."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.polynomial.chebyshev import chebder

from pdebench.formulas.jets import Jet, JetSpace, add, side_by_side


def linear(space: JetSpace, points: Any, origin: Any, slopes: Any) -> Jet:
    """Σ slopes[i] * (x[i] - origin[i]), over the leading variables."""
    slopes = np.pad(slopes, (0, points.shape[1] - len(slopes)))
    value = sum(slope * (points[:, i, None] - origin[i]) for i, slope in enumerate(slopes) if slope)
    return [value, *((slopes @ orders or None) if sum(orders) == 1 else None for orders in space.indices[1:])]


def along(space: JetSpace, points: Any, origin: Any, axis: int, unit: float) -> Jet:
    return linear(space, points, origin, np.eye(axis + 1)[axis] / unit)


def mapped(jet: Jet, function: Any) -> Jet:
    """A linear map applied to each part."""
    return [None if part is None else function(part) for part in jet]


def shifted(jet: Jet, amount: Any) -> Jet:
    return [jet[0] + amount, *jet[1:]]


def powers(space: JetSpace, base: Jet, exponents: Any) -> Jet:
    series, factor = [], np.ones(np.shape(exponents))
    for k in range(space.order + 1):
        series.append(factor * base[0] ** np.where(factor != 0, exponents - k, 0))
        factor = factor * (exponents - k)
    return space.compose(series, base)


def logarithm(space: JetSpace, jet: Jet, xp: Any) -> Jet:
    slopes = [-math.factorial(k - 1) * (-jet[0]) ** -k for k in range(1, space.order + 1)]
    return space.compose([xp.log(jet[0]), *slopes], jet)


@lru_cache(maxsize=16)
def _differentiation(count: int) -> np.ndarray:
    return chebder(np.eye(count))


def chebyshev(space: JetSpace, inner: Jet, count: int, xp: Any) -> Jet:
    """T₀ to T_{count-1} of `inner`, doubling the table by T_{m+k} = 2 T_m T_k − T_{m−k}."""
    table = xp.concatenate([xp.ones_like(inner[0]), inner[0]], axis=1)
    while table.shape[1] < count:
        table = xp.concatenate([table, 2 * table[:, -1:] * table[:, 1:] - table[:, -2::-1]], axis=1)
    series = [table[:, :count]]
    if space.order:
        slope = _differentiation(count)
        for _ in range(space.order):
            series.append(series[-1][:, : len(slope)] @ slope)
    return space.compose(series, inner)


def real_pairs(table: Jet, xp: Any) -> Jet:
    """Each complex function as its real and imaginary parts, next to each other."""
    return mapped(
        table, lambda part: xp.stack([part.real, part.imag], axis=-1).reshape(len(part), 2 * part.shape[1])
    )


def solid_harmonics(space: JetSpace, axes: list[Jet], squared: Jet, degree: int, xp: Any) -> Jet:
    """The harmonic polynomials in three `axes`, 2l + 1 of each degree l, in order of degree.

    They are (x + iy)^m times Gegenbauer polynomials of degree j = l − m in z and the `squared` length.
    """
    m = np.arange(degree + 1)
    sectoral = powers(space, add(axes[0], mapped(axes[1], lambda part: 1j * part)), m)
    rows = [sectoral]
    for j in range(1, degree + 1):
        row = mapped(
            space.product(axes[2], rows[-1]), lambda part, j=j: (2 * (j + m) - 1) / (j + 2 * m) * part
        )
        if j > 1:
            older = mapped(space.product(squared, rows[-2]), lambda part, j=j: (j - 1) / (j + 2 * m) * part)
            row = add(row, older, sign=-1)
        rows.append(row)
    wanted = [
        2 * ((total - order) * (degree + 1) + order) + imaginary
        for total in range(degree + 1)
        for order in range(total + 1)
        for imaginary in range(1 + (order > 0))
    ]
    return mapped(real_pairs(side_by_side(rows, xp), xp), lambda part: part[:, np.array(wanted)])

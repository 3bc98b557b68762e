"""The planes and curved surfaces on which a boundary lies, as formulas."""

from dataclasses import dataclass

import numpy as np

from pdebench.errors import InputError
from pdebench.formulas.symbolic import ZERO, Expr, apply, substitute
from pdebench.geometry.implicit import Implicit
from pdebench.geometry.primitives import ANGLE, Ellipsoid, Polar
from pdebench.geometry.shape import Shape

# A polar curve's distance is 1 - (r / radius)^8, which has seven continuous derivatives at the centre.
_POLAR_POWER = 8


@dataclass(frozen=True, eq=False)
class Surface:
    level: Expr  # zero on the surface, and of size 1 away from it
    formula: Expr = ZERO  # the user's own part of `level`, which may have kinks
    center: np.ndarray | None = None  # of a round surface
    ratio: Expr | None = None  # the distance from `center`, over that of the surface in the same direction


def dot(axes: list[Expr], origin: np.ndarray, direction: np.ndarray) -> Expr:
    return sum(((x - float(a)) * float(n) for x, a, n in zip(axes, origin, direction, strict=True)), ZERO)


def squared_distance(axes: list[Expr], origin: np.ndarray, scale: np.ndarray) -> Expr:
    return sum((((x - float(a)) / float(s)) ** 2 for x, a, s in zip(axes, origin, scale, strict=True)), ZERO)


def root(square: Expr) -> Expr:
    """Kept off zero, so that one may divide by it and differentiate it."""
    return apply("sqrt", square + 1e-60)


def curved(shape: Shape, axes: list[Expr], region_holds_center: bool) -> Surface:
    """The level is positive inside the shape."""
    if isinstance(shape, Ellipsoid):
        square = squared_distance(axes, shape.center, shape.semi_axes)
        return Surface(1 - square, ZERO, shape.center, root(square))
    if isinstance(shape, Polar):
        x, y = (axis - float(offset) for axis, offset in zip(axes, shape.center, strict=True))
        angle = np.pi - apply("atan2", y, 1e-60 - x)  # from 0 to 2 pi
        radius = substitute(shape.radius, lambda leaf: angle if leaf is ANGLE else leaf)
        ratio = root(squared_distance(axes, shape.center, np.ones(2))) / radius
        return Surface(1 - ratio ** (_POLAR_POWER if region_holds_center else 1), radius, shape.center, ratio)
    if isinstance(shape, Implicit):
        return Surface(-shape.level.formula, shape.level.formula)
    raise InputError("an STL surface has no formula")

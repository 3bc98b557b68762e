"""Shapes given by a formula: level sets and inequalities."""

import numpy as np

from pdebench.errors import InputError
from pdebench.formulas.calculus import STEPS
from pdebench.formulas.scope import SymbolicScope
from pdebench.formulas.symbolic import Expr, leaves, symbol
from pdebench.geometry import contours
from pdebench.geometry.details import Details
from pdebench.geometry.draws import fixed_draw
from pdebench.geometry.level import Level
from pdebench.geometry.primitives import Box, Ellipsoid
from pdebench.geometry.shape import Difference, Intersection, Shape, Union


class Implicit(Shape):
    """Where `level` is not positive. It means nothing outside the level's box."""

    def __init__(self, level: Level, zeros: np.ndarray, details: Details):
        self.level = level
        self.lower, self.upper = level.lower, level.upper
        lower, upper = self.lower - 1e-3 * level.extent, self.upper + 1e-3 * level.extent
        if len(zeros) and self.dimension > 1:  # look closely where the surface is known to be
            margin = np.maximum(0.2 * np.ptp(zeros, axis=0), 1e-4 * level.extent)
            lower, upper = zeros.min(axis=0) - margin, zeros.max(axis=0) + margin
            lower, upper = np.maximum(lower, self.lower), np.minimum(upper, self.upper)
        self.charts = (contours.curves if self.dimension == 2 else contours.graphs)(
            level, lower, upper, details
        )

    def contains(self, points: np.ndarray) -> np.ndarray:
        return self.level.values(points) <= 0


def level_set(formula: Expr, scope: SymbolicScope, lower: np.ndarray, upper: np.ndarray) -> Shape:
    """The part of a box in which `formula` is negative."""
    return Intersection([Box(lower, upper), _where_negative(formula, scope, lower, upper)])


def shape_from_test(test: Expr, scope: SymbolicScope, lower: np.ndarray, upper: np.ndarray) -> Shape:
    """Inequalities joined by and, or and not, as a shape that is right from `lower` to `upper`."""
    lower, upper = np.asarray(lower, float), np.asarray(upper, float)
    if test.is_constant and test.payload in (0, 1):
        return _where_negative(0.5 - test, scope, lower, upper)
    if test.operation in ("lt", "le", "gt", "ge"):
        smaller, larger = test.arguments[:: 1 if test.operation in ("lt", "le") else -1]
        return _where_negative(smaller - larger, scope, lower, upper)
    if test.operation not in ("and", "or", "not"):
        raise InputError("a region needs a shape or an inequality, such as 'y < 0.5 and x > 0'")
    parts = [shape_from_test(argument, scope, lower, upper) for argument in test.arguments]
    if test.operation == "not":
        return Difference([_everything(lower, upper), *parts])
    return Intersection(parts) if test.operation == "and" else Union(parts)


def _everything(lower: np.ndarray, upper: np.ndarray) -> Box:
    margin = (upper - lower) / 8
    return Box(lower - margin, upper + margin)


def _where_negative(formula: Expr, scope: SymbolicScope, lower: np.ndarray, upper: np.ndarray) -> Shape:
    """A half-space or an ellipsoid if it is one: those are faster, and know their bounds and centre."""
    level = Level(formula, [symbol(name) for name in scope.coordinates], lower, upper)
    for leaf in leaves([formula], "symbol", "field", "normal"):
        if leaf not in level.axes:
            culprit = f"'{leaf.payload}'" if leaf.operation == "symbol" else "an unknown"
            raise InputError(f"a shape may depend on the coordinates only, but this one uses {culprit}")
    is_linear = all(slope.is_constant for slope in level.slopes) and not leaves([formula], *STEPS)
    if is_linear and (half := _half_space(level)):
        return half
    seeds = lower + fixed_draw(2048, len(lower)) * level.extent
    zeros, arrived = level.project(seeds, steps=40)
    zeros = zeros[arrived & Box(lower, upper).contains(zeros)]
    details = Details(level)
    if fitted := _fitted_ellipsoid(level, zeros):
        for shape in (fitted, Difference([_everything(lower, upper), fitted])):
            probes = np.vstack([seeds, details.probes, fitted.center + (zeros - fitted.center) / 2])
            if np.array_equal(shape.contains(probes), level.values(probes) <= 0):
                return shape
    return Implicit(level, zeros, details)


def _half_space(level: Level) -> Shape | None:
    slopes = np.array([slope.payload for slope in level.slopes])
    room = _everything(level.lower, level.upper)
    at_origin = level.values(np.zeros((1, len(slopes))))[0]
    if np.count_nonzero(slopes) > 1 or not np.isfinite(at_origin):
        return None
    if not slopes.any():
        return room if at_origin <= 0 else Difference([room, room])
    axis = np.flatnonzero(slopes)[0]
    lower, upper = room.lower.copy(), room.upper.copy()
    (upper if slopes[axis] > 0 else lower)[axis] = np.clip(
        0 - at_origin / slopes[axis], lower[axis], upper[axis]
    )
    return Box(lower, upper) if lower[axis] < upper[axis] else Difference([room, room])


def _fitted_ellipsoid(level: Level, zeros: np.ndarray) -> Ellipsoid | None:
    """The ellipsoid with its axes along the coordinates on which all `zeros` lie, if there is one."""
    dimension = len(level.axes)
    if dimension == 1 or len(zeros) < 200 or not np.ptp(zeros, axis=0).all():
        return None
    middle, size = zeros.mean(axis=0), np.ptp(zeros, axis=0)
    scaled = (zeros - middle) / size
    terms = np.hstack([scaled**2, scaled])
    coefficients = np.linalg.lstsq(terms, np.ones(len(zeros)))[0]
    squares, linear = np.split(coefficients, 2)
    noise = 64 * level.rounding * (level.extent / size).max()
    if (squares < 1e-2).any() or abs(terms @ coefficients - 1).max() > noise * abs(coefficients).max():
        return None
    center = -linear / (2 * squares)
    semi_axes = np.sqrt((1 + squares @ center**2) / squares)
    return Ellipsoid(_tidied(middle + center * size, noise * size), _tidied(semi_axes * size, noise * size))


def _tidied(values: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """The short decimals that were most likely typed, where they are within `noise` of the fit."""
    digits = (-np.log10(noise)).astype(int) - 3
    short = np.array([round(float(value), int(count)) for value, count in zip(values, digits, strict=True)])
    return np.where(abs(short - values) < noise, short + 0.0, values)

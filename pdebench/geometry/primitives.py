"""Boxes, ellipsoids and star-shaped curves."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise, product
from math import gamma, pi

import numpy as np

from pdebench.errors import InputError
from pdebench.formulas.calculus import derivative
from pdebench.formulas.symbolic import Expr, evaluate_columns, symbol
from pdebench.geometry.shape import Chart, Placed, Shape, lengths, turned_right

ANGLE = symbol("(polar angle)")


class Box(Shape):
    def __init__(self, lower: np.ndarray, upper: np.ndarray):
        self.lower, self.upper = lower, upper
        self.charts = [
            Chart(partial(self._face, axis, side)) for axis in range(len(lower)) for side in (-1, 1)
        ]

    def contains(self, points: np.ndarray) -> np.ndarray:
        inside = np.ones(len(points), bool)
        for column, low, high in zip(points.T, self.lower, self.upper, strict=True):
            inside &= (low <= column) & (column <= high)
        return inside

    def faces_cut_at(self, marks: list[np.ndarray]) -> list[Chart]:
        """The same surface, with each face cut into tiles at these coordinates along each axis."""
        stops = [
            [low, *m[(low < m) & (m < high)], high]
            for low, m, high in zip(self.lower, marks, self.upper, strict=True)
        ]
        return [
            Box(*np.insert(np.array(tile), axis, (self.lower[axis], self.upper[axis]), axis=0).T).charts[face]
            for axis in range(self.dimension)
            for tile in product(*map(pairwise, stops[:axis] + stops[axis + 1 :]))
            for face in (2 * axis, 2 * axis + 1)
        ]

    def _face(self, axis: int, side: int, unit: np.ndarray) -> Placed:
        extent = self.upper - self.lower
        points = self.lower + np.insert(unit, axis, 0, axis=1) * extent
        points[:, axis] = (self.upper if side > 0 else self.lower)[axis]
        normals = np.zeros_like(points)
        normals[:, axis] = side
        return points, normals, np.full(len(unit), np.delete(extent, axis).prod())


class Ellipsoid(Shape):
    """Of dimension two or more."""

    center: np.ndarray

    def __init__(self, center: np.ndarray, semi_axes: np.ndarray):
        self.center, self.semi_axes = center, semi_axes
        self.lower, self.upper = center - semi_axes, center + semi_axes
        self.charts = [Chart(self._surface)]

    def contains(self, points: np.ndarray) -> np.ndarray:
        return lengths((points - self.center) / self.semi_axes) <= 1

    def _surface(self, unit: np.ndarray) -> Placed:
        directions = on_sphere(unit)
        gradients = directions / self.semi_axes
        slopes = lengths(gradients)
        areas = sphere_area(self.dimension) * self.semi_axes.prod() * slopes
        return self.center + directions * self.semi_axes, gradients / slopes[:, None], areas


def ellipsoid(center: np.ndarray, semi_axes: np.ndarray) -> Shape:
    return Ellipsoid(center, semi_axes) if len(center) > 1 else Box(center - semi_axes, center + semi_axes)


def sphere_area(dimension: int) -> float:
    return 2 * pi ** (dimension / 2) / gamma(dimension / 2)


def on_sphere(unit: np.ndarray) -> np.ndarray:
    """An area-preserving map from the unit cube [n, d - 1] onto the unit sphere [n, d]."""
    dimension = unit.shape[1] + 1
    angle = 2 * pi * unit[:, :1]
    circle = np.hstack([np.cos(angle), np.sin(angle)])
    if dimension == 2:
        return circle
    if dimension == 3:
        height = 2 * unit[:, 1:] - 1
        return np.hstack([np.sqrt(1 - height**2) * circle, height])
    # The squared length of all coordinates but two is distributed as Beta(d/2 - 1, 1).
    rest = unit[:, 1:2] ** (2 / (dimension - 2))
    return np.hstack([np.sqrt(1 - rest) * circle, np.sqrt(rest) * on_sphere(unit[:, 2:])])


class Polar(Shape):
    """The points within `radius`, a formula in ANGLE, of the centre. The angle runs from 0 to 2 pi."""

    center: np.ndarray

    def __init__(self, center: np.ndarray, radius: Expr):
        self.center, self.radius = center, radius
        self._radius, self._slope = partial(_of_angle, radius), partial(_of_angle, derivative(radius, ANGLE))
        angles = np.linspace(0, 2 * pi, 8193)
        radii = self._radius(angles)
        _check_radii(angles, radii)
        self.charts = [Chart(self._curve, _jumps(self._slope, angles, 1e-3 * radii.max()) / (2 * pi))]
        outline = radii[:, None] * np.stack([np.cos(angles), np.sin(angles)], axis=1)
        bulge = np.abs(np.diff(outline, 2, axis=0)).max(axis=0)  # more than can hide between two angles
        self.lower, self.upper = center + outline.min(axis=0) - bulge, center + outline.max(axis=0) + bulge

    def contains(self, points: np.ndarray) -> np.ndarray:
        offsets = points - self.center
        return lengths(offsets) <= self._radius(np.arctan2(offsets[:, 1], offsets[:, 0]) % (2 * pi))

    def _curve(self, unit: np.ndarray) -> Placed:
        angles, outward = 2 * pi * unit[:, 0], on_sphere(unit)
        radii = self._radius(angles)[:, None]
        normals = radii * outward + self._slope(angles)[:, None] * turned_right(outward)
        speeds = lengths(normals)
        return self.center + radii * outward, normals / speeds[:, None], 2 * pi * speeds


def _of_angle(formula: Expr, angles: np.ndarray) -> np.ndarray:
    return evaluate_columns([formula], {ANGLE: angles}, len(angles))[:, 0]


def _jumps(function: Callable[[np.ndarray], np.ndarray], nodes: np.ndarray, least: float) -> np.ndarray:
    """Where `function` jumps by more than `least`, as the slope of abs does."""
    low, high = nodes[:-1], nodes[1:]
    for _ in range(44):
        steep = abs(function(high) - function(low)) > least
        low, high = low[steep], high[steep]
        middle = (low + high) / 2
        is_left = abs(function(middle) - function(low)) > abs(function(high) - function(middle))
        low, high = np.where(is_left, low, middle), np.where(is_left, middle, high)
    return low[np.diff(low, prepend=0) > 1e-9]


def _check_radii(angles: np.ndarray, radii: np.ndarray) -> None:
    faulty = ~(np.isfinite(radii) & (radii > 0))
    if faulty.any():
        worst = np.where(faulty, np.nan_to_num(radii, nan=0, posinf=0), 1).argmin()
        raise InputError(
            f"the radius is {radii[worst]:.3g} at theta = {angles[worst]:.4g}; "
            "it must be positive for every theta from 0 to 2*pi"
        )
    if abs(radii[0] - radii[-1]) > 1e-10 * radii.max():
        raise InputError(
            f"the radius is {radii[0]:.10g} at theta = 0 but {radii[-1]:.10g} at theta = 2*pi, so the "
            "curve does not close; use a formula of period 2*pi"
        )

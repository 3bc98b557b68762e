"""A function of position whose zeros are a surface."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pdebench.formulas.calculus import derivative
from pdebench.formulas.symbolic import Expr, evaluate_columns
from pdebench.geometry.shape import lengths


@dataclass(frozen=True, eq=False)
class Level:
    """`formula` in the symbols `axes`, of interest in the box from `lower` to `upper`."""

    formula: Expr
    axes: list[Expr]
    lower: np.ndarray
    upper: np.ndarray

    @property
    def extent(self) -> np.ndarray:
        return self.upper - self.lower

    @cached_property
    def slopes(self) -> list[Expr]:
        return [derivative(self.formula, axis) for axis in self.axes]

    @property
    def rounding(self) -> float:
        """The spacing of floating-point numbers in the box, relative to its extent."""
        magnitude = np.maximum(abs(self.lower), abs(self.upper))
        return float(np.finfo(float).eps * max((magnitude / self.extent).max(), 1))

    def _columns(self, formulas: list[Expr], points: np.ndarray) -> np.ndarray:
        return evaluate_columns(formulas, dict(zip(self.axes, points.T, strict=True)), len(points))

    def values(self, points: np.ndarray) -> np.ndarray:
        return self._columns([self.formula], points)[:, 0]

    def gradients(self, points: np.ndarray) -> np.ndarray:
        return self._columns(self.slopes, points)

    def bisect(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The last point inside the shape on each segment, one of whose ends is inside."""
        is_inside = (self.values(first) <= 0)[:, None]
        inner, outer = np.where(is_inside, first, second), np.where(is_inside, second, first)
        for _ in range(52):
            middle = (inner + outer) / 2
            is_inside = (self.values(middle) <= 0)[:, None]
            inner, outer = np.where(is_inside, middle, inner), np.where(is_inside, outer, middle)
        return inner

    def project(self, points: np.ndarray, steps: int = 24) -> tuple[np.ndarray, np.ndarray]:
        """Newton steps onto the surface, in coordinates scaled by the box: the points, and which arrived."""
        last_defined = points
        with np.errstate(all="ignore"):
            for _ in range(steps):
                columns = self._columns([self.formula, *self.slopes], points)
                slopes = columns[:, 1:] * self.extent
                steepness = lengths(slopes)
                distances = columns[:, 0] / steepness
                moves = (distances / steepness)[:, None] * slopes
                moved = points - np.nan_to_num(moves, posinf=0, neginf=0) * self.extent
                undefined = np.isnan(columns[:, :1])  # a step went too far, as below zero under a root
                last_defined = np.where(undefined, last_defined, points)
                points = np.where(undefined, (points + last_defined) / 2, moved)
                arrived = (abs(distances) < 1000 * self.rounding) & np.isfinite(steepness)
                if arrived.all():
                    break
        return points, arrived

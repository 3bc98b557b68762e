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

    def project(self, points: np.ndarray, steps: int = 8) -> tuple[np.ndarray, np.ndarray]:
        """Newton steps onto the surface, in coordinates scaled by the box: the points, and which arrived."""
        with np.errstate(all="ignore"):
            for _ in range(steps):
                columns = self._columns([self.formula, *self.slopes], points)
                slopes = columns[:, 1:] * self.extent
                steepness = lengths(slopes)
                distances = columns[:, 0] / steepness
                moves = (distances / steepness)[:, None] * slopes
                points = points - np.nan_to_num(moves, posinf=0, neginf=0) * self.extent
                arrived = (abs(distances) < 1000 * self.rounding) & np.isfinite(steepness)
                if arrived.all():
                    break
        return points, arrived

"""Families of basis functions. Each function is a product of entries of a few tables."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from pdebench.bases import tables
from pdebench.bases.model import Frame
from pdebench.formulas.jets import Jet, JetSpace

MOST_DEGREE = 2500


def within(degrees: tuple[int, ...], power: float) -> np.ndarray:
    """The multi-indices k with Σ (kᵢ / degreesᵢ)^power ≤ 1, loosened by a quarter of a degree."""
    indices, used = np.zeros((1, 0), int), np.zeros(1)
    for degree in degrees:
        spent = used[:, None] + (np.arange(degree + 1) / (degree + 0.25)) ** power
        rows, entries = np.nonzero(spent <= 1)
        indices, used = np.c_[indices[rows], entries], spent[rows, entries]
    return indices


@dataclass(frozen=True)
class Family(ABC):
    """A larger degree only adds functions, so a solution carries over to a larger family."""

    degrees: tuple[int, ...]
    kind: ClassVar[str]
    factor_axis: ClassVar[int | None] = None  # a degree that multiplies all the functions, and rises by ones

    @property
    @abstractmethod
    def indices(self) -> np.ndarray:
        """[functions, tables]: the entry that each function takes from each table."""

    @abstractmethod
    def tables(self, space: JetSpace, points: Any, frame: Frame, xp: Any) -> list[Jet]: ...

    @property
    def most_first_degree(self) -> int:
        return MOST_DEGREE

    def may_rise(self, axis: int, has_stalled: bool) -> bool:
        if axis == self.factor_axis:
            return has_stalled and self.needs_factors
        return self.degrees[axis] < (MOST_DEGREE if axis else self.most_first_degree)

    @property
    def needs_factors(self) -> bool:
        """Whether the first degree is so high that a stall must be laid to the dear one."""
        return False

    def raised(self, axis: int, ratio: float) -> Self:
        degree = math.floor((1 if axis == self.factor_axis else ratio) * self.degrees[axis]) + 1
        return self.with_degree(axis, min(degree, MOST_DEGREE if axis else self.most_first_degree))

    @property
    def surface_points(self) -> float:
        """How many more a surface needs near the family's singularity."""
        return 8 * self.degrees[0] + 16

    def with_degree(self, axis: int, degree: int) -> Self:
        return replace(self, degrees=(*self.degrees[:axis], degree, *self.degrees[axis + 1 :]))

    def places_of(self, smaller: "Family") -> np.ndarray:
        place = {row: k for k, row in enumerate(map(tuple, self.indices.tolist()))}
        return np.array([place[row] for row in map(tuple, smaller.indices.tolist())], int)

    def _polynomials(self, space: JetSpace, points: Any, frame: Frame, xp: Any, first: int) -> list[Jet]:
        """Chebyshev tables in the variables from `first` on, which take the last degrees."""
        count = points.shape[1]
        return [
            tables.chebyshev(
                space,
                tables.along(space, points, frame.center, axis, frame.half[axis]),
                self.degrees[axis - count] + 1,
                xp,
            )
            for axis in range(first, count)
        ]


@dataclass(frozen=True)
class Polynomials(Family):
    """Chebyshev polynomials on the region's box, with a degree for each variable."""

    kind = "polynomials"

    @cached_property
    def indices(self) -> np.ndarray:
        return within(self.degrees, 1.5 if len(self.degrees) < 4 else 1)

    def tables(self, space: JetSpace, points: Any, frame: Frame, xp: Any) -> list[Jet]:
        return self._polynomials(space, points, frame, xp, 0)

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


def all_pairs(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.c_[np.repeat(first, len(second), axis=0), np.tile(second, (len(first), 1))]


@dataclass(frozen=True)
class Family(ABC):
    """A larger degree only adds functions, so a solution carries over to a larger family."""

    degrees: tuple[int, ...]
    kind: ClassVar[str]
    most_first_degree: ClassVar[int] = MOST_DEGREE

    @property
    @abstractmethod
    def indices(self) -> np.ndarray:
        """[functions, tables]: the entry that each function takes from each table."""

    @abstractmethod
    def tables(self, space: JetSpace, points: Any, frame: Frame, xp: Any) -> list[Jet]: ...

    def highest(self, axis: int) -> int:
        return MOST_DEGREE if axis else self.most_first_degree

    def raised(self, axis: int, ratio: float) -> Self:
        return self.with_degree(axis, min(math.floor(ratio * self.degrees[axis]) + 1, self.highest(axis)))

    def with_degree(self, axis: int, degree: int) -> Self:
        return replace(self, degrees=(*self.degrees[:axis], degree, *self.degrees[axis + 1 :]))

    def places_of(self, smaller: Family) -> np.ndarray:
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

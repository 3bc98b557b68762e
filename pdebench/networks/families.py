"""Families of basis functions. Each function is a product of entries of a few tables.

Polynomials converge geometrically for smooth solutions. Holes and corners put singularities close to a
region, and each gets a family that has them.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any, ClassVar, Self

import numpy as np

from pdebench.networks import tables
from pdebench.networks.jets import Jet, JetSpace, add, side_by_side
from pdebench.networks.model import Frame


def _within(degrees: tuple[int, ...], power: float) -> np.ndarray:
    """The multi-indices k with Σ (kᵢ / degreesᵢ)^power ≤ 1, loosened by a quarter of a degree."""
    indices, used = np.zeros((1, 0), int), np.zeros(1)
    for degree in degrees:
        spent = used[:, None] + (np.arange(degree + 1) / (degree + 0.25)) ** power
        rows, entries = np.nonzero(spent <= 1)
        indices, used = np.c_[indices[rows], entries], spent[rows, entries]
    return indices


def _all_pairs(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.c_[np.repeat(first, len(second), axis=0), np.tile(second, (len(first), 1))]


@dataclass(frozen=True)
class Family(ABC):
    """A larger degree only adds functions, so a solution carries over to a larger family."""

    degrees: tuple[int, ...]
    kind: ClassVar[str]

    @property
    @abstractmethod
    def indices(self) -> np.ndarray:
        """[functions, tables]: the entry that each function takes from each table."""

    @abstractmethod
    def tables(self, space: JetSpace, points: Any, frame: Frame, xp: Any) -> list[Jet]: ...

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
        return _within(self.degrees, 1.5 if len(self.degrees) < 4 else 1)

    def tables(self, space: JetSpace, points: Any, frame: Frame, xp: Any) -> list[Jet]:
        return self._polynomials(space, points, frame, xp, 0)


@dataclass(frozen=True)
class Multipoles(Family):
    """Harmonics that decay away from a hole, times polynomials in log r. Degrees: angle, log r, time."""

    center: tuple[float, ...]
    radius: float
    kind = "multipoles"

    @cached_property
    def indices(self) -> np.ndarray:
        degree = self.degrees[0]
        harmonics = np.arange(2 * degree + 1 if len(self.center) == 2 else (degree + 1) ** 2)
        return _all_pairs(harmonics[:, None], _within(self.degrees[1:], 2))

    def tables(self, space: JetSpace, points: Any, frame: Frame, xp: Any) -> list[Jet]:
        dimension = len(self.center)
        axes = [tables.along(space, points, self.center, axis, self.radius) for axis in range(dimension)]
        squared = reduce(add, (space.product(axis, axis) for axis in axes))
        farthest = np.linalg.norm(np.abs(frame.center[:dimension] - self.center) + frame.half[:dimension])
        span = np.log(farthest / self.radius)
        radial = tables.shifted(
            tables.mapped(tables.logarithm(space, squared, xp), lambda part: part / span), -1
        )
        if dimension == 2:
            z = tables.linear(space, points, self.center, np.array([1, 1j]) / self.radius)
            pairs = tables.real_pairs(tables.powers(space, z, -np.arange(self.degrees[0] + 1)), xp)
            harmonics = tables.mapped(pairs, lambda part: xp.delete(part, 1, axis=1))  # Im 1 = 0
        else:  # Kelvin's transform: p(x / r²) / r is harmonic if p is
            inverse = tables.powers(space, squared, -1)
            images = [space.product(axis, inverse) for axis in axes]
            solid = tables.solid_harmonics(space, images, inverse, self.degrees[0], xp)
            harmonics = space.product(solid, tables.powers(space, squared, -0.5))
        logs = tables.chebyshev(space, radial, self.degrees[1] + 1, xp)
        return [harmonics, logs, *self._polynomials(space, points, frame, xp, dimension)]


@dataclass(frozen=True)
class CornerPoles(Family):
    """Poles that crowd towards a plane corner from outside, times polynomials. Degrees: poles, space, time.

    They approximate r^λ and r^λ log r for every λ, so the corner's exponent need not be known.
    The first function is the angle round the corner, for data that jump there.
    """

    point: tuple[float, float]
    direction: tuple[float, float]
    nearest: float
    farthest: float
    kind = "poles"

    @cached_property
    def indices(self) -> np.ndarray:
        singular = np.arange(2 * self.degrees[0] + 1)[:, None]
        smooth = _all_pairs(_within((self.degrees[1],) * 2, 1), _within(self.degrees[2:], 1))
        return _all_pairs(singular, smooth)

    def _distances(self) -> np.ndarray:
        """Each new pole halves a gap (van der Corput), and the gaps in log distance widen with depth."""
        halvings = np.array([int(f"{k:016b}"[::-1], 2) / 2**16 for k in range(self.degrees[0])])
        return self.nearest * (self.farthest / self.nearest) ** np.sqrt(1 - halvings)

    def tables(self, space: JetSpace, points: Any, frame: Frame, xp: Any) -> list[Jet]:
        # In z the poles lie on the positive real axis.
        z = tables.linear(space, points, self.point, np.array([1, 1j]) / complex(*self.direction))
        distances = self._distances()
        poles = tables.mapped(
            tables.powers(space, tables.shifted(z, -distances), -1), lambda part: distances * part
        )
        # A quotient keeps the logarithm's cut between the corner and the farthest pole.
        beyond = tables.powers(space, tables.shifted(z, -self.farthest), -1)
        ratio = space.product(tables.shifted(z, -1e-10 * self.nearest), beyond)
        angle = tables.mapped(tables.logarithm(space, ratio, xp), xp.imag)
        exponents = np.arange(self.degrees[1] + 1)
        return [
            side_by_side([angle, tables.real_pairs(poles, xp)], xp),
            *(
                tables.powers(space, tables.along(space, points, self.point, axis, self.farthest), exponents)
                for axis in (0, 1)
            ),
            *self._polynomials(space, points, frame, xp, 2),
        ]


FAMILIES: dict[str, type[Family]] = {family.kind: family for family in (Polynomials, Multipoles, CornerPoles)}

"""What every shape offers, and shapes made of other shapes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

_FEW_SHAPES, _FEW_POINTS = 8, 256
# Surface points, their outward unit normals, and the area per unit of parameter volume there.
Placed = tuple[np.ndarray, np.ndarray, np.ndarray]


@dataclass(frozen=True, eq=False)
class Chart:
    """A part of a surface as the image of the unit cube of one dimension less.

    Where the cube has no image, the area is zero.
    """

    place: Callable[[np.ndarray], Placed]
    kinks: np.ndarray = field(default_factory=lambda: np.empty(0))  # parameters at which a curve bends


class Shape(ABC):
    """A closed set within the box from `lower` to `upper`."""

    lower: np.ndarray
    upper: np.ndarray
    name: str | None = None
    parts: Sequence[Shape] = ()
    charts: Sequence[Chart] = ()  # the surface of a shape that has no parts
    center: np.ndarray | None = None  # of a round shape

    @property
    def dimension(self) -> int:
        return len(self.lower)

    @abstractmethod
    def contains(self, points: np.ndarray) -> np.ndarray: ...

    def walk(self) -> Iterator[Shape]:
        """This shape and all that are nested in it."""
        yield self
        for part in self.parts:
            yield from part.walk()


class Union(Shape):
    def __init__(self, parts: Sequence[Shape]):
        self.parts, self._parts = parts, Nearby(parts)
        self.lower = np.min([part.lower for part in parts], axis=0)
        self.upper = np.max([part.upper for part in parts], axis=0)

    def contains(self, points: np.ndarray) -> np.ndarray:
        return self._parts.any_contains(points)


class Intersection(Shape):
    def __init__(self, parts: Sequence[Shape]):
        self.parts = parts
        self.lower = np.max([part.lower for part in parts], axis=0)
        self.upper = np.min([part.upper for part in parts], axis=0)

    def contains(self, points: np.ndarray) -> np.ndarray:
        return np.logical_and.reduce([part.contains(points) for part in self.parts])


class Difference(Shape):
    """The first part without the others."""

    def __init__(self, parts: Sequence[Shape]):
        self.parts, self._removed = parts, Nearby(parts[1:])
        self.lower, self.upper = parts[0].lower, parts[0].upper

    def contains(self, points: np.ndarray) -> np.ndarray:
        return self.parts[0].contains(points) & ~self._removed.any_contains(points)


class Nearby:
    """Of many shapes, those whose box meets some points' box: a hole need not ask a thousand others."""

    def __init__(self, shapes: Sequence[Shape]) -> None:
        self._shapes = shapes
        self._lowers, self._uppers = np.array([s.lower for s in shapes]), np.array([s.upper for s in shapes])

    def __call__(self, points: np.ndarray, among_first: int | None = None) -> Sequence[Shape]:
        if len(self._shapes) < 5 or not len(points):
            return self._shapes[:among_first]
        lower, upper = np.array([(np.fmin.reduce(column), np.fmax.reduce(column)) for column in points.T]).T
        meets = ((self._lowers <= upper) & (lower <= self._uppers))[:among_first].all(axis=1)
        return [self._shapes[index] for index in np.flatnonzero(meets).tolist()]

    def any_contains(self, points: np.ndarray) -> np.ndarray:
        shapes, inside = self(points), np.zeros(len(points), bool)
        if len(shapes) > _FEW_SHAPES and len(points) > _FEW_POINTS:  # halve the points, as a k-d tree does
            half = len(points) // 2
            for rows in np.split(np.argpartition(points[:, np.ptp(points, axis=0).argmax()], half), [half]):
                inside[rows] = self.any_contains(points[rows])
            return inside
        for shape in shapes:
            inside |= shape.contains(points)
        return inside


def lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))


def unit_vectors(vectors: np.ndarray) -> np.ndarray:
    return vectors / lengths(vectors)[:, None]


def turned_right(vectors: np.ndarray) -> np.ndarray:
    """The outward normal of a counter-clockwise curve, given its tangent."""
    return np.stack([vectors[..., 1], 0.0 - vectors[..., 0]], axis=-1)

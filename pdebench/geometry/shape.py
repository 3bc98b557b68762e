"""What every shape offers, and shapes made of other shapes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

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
    parts: Sequence["Shape"] = ()
    charts: Sequence[Chart] = ()  # the surface of a shape that has no parts
    center: np.ndarray | None = None  # of a round shape

    @property
    def dimension(self) -> int:
        return len(self.lower)

    @abstractmethod
    def contains(self, points: np.ndarray) -> np.ndarray: ...

    def walk(self) -> Iterator["Shape"]:
        """This shape and all that are nested in it."""
        yield self
        for part in self.parts:
            yield from part.walk()


class Union(Shape):
    def __init__(self, parts: Sequence[Shape]):
        self.parts = parts
        self.lower = np.min([part.lower for part in parts], axis=0)
        self.upper = np.max([part.upper for part in parts], axis=0)

    def contains(self, points: np.ndarray) -> np.ndarray:
        return _in_any(self.parts, points)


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
        self.parts = parts
        self.lower, self.upper = parts[0].lower, parts[0].upper

    def contains(self, points: np.ndarray) -> np.ndarray:
        return self.parts[0].contains(points) & ~_in_any(self.parts[1:], points)


def within_reach(shapes: Sequence[Shape], points: np.ndarray) -> Sequence[Shape]:
    """Of many shapes, those whose box meets the points' box: each of 100 holes need not ask the other 99."""
    if len(shapes) < 5 or not len(points):
        return shapes
    lower, upper = np.fmin.reduce(points), np.fmax.reduce(points)
    lowers, uppers = np.array([s.lower for s in shapes]), np.array([s.upper for s in shapes])
    return list(compress(shapes, np.all((lowers <= upper) & (lower <= uppers), axis=1)))


def _in_any(shapes: Sequence[Shape], points: np.ndarray) -> np.ndarray:
    inside = np.zeros(len(points), bool)
    for shape in within_reach(shapes, points):
        inside |= shape.contains(points)
    return inside


def lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))


def unit_vectors(vectors: np.ndarray) -> np.ndarray:
    return vectors / lengths(vectors)[:, None]


def turned_right(vectors: np.ndarray) -> np.ndarray:
    """The outward normal of a counter-clockwise curve, given its tangent."""
    return np.stack([vectors[..., 1], 0.0 - vectors[..., 0]], axis=-1)

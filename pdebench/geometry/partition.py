"""Which region holds a point, and which regions lie on the two sides of each piece of surface.

Every question about a surface is put as a question about the two points a hair's breadth to either side of
it, so shapes need only say what they contain, however they are nested or wherever they coincide.
"""

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import chain, product

import numpy as np

from pdebench.geometry.pieces import Arc, Facing, Piece, whole
from pdebench.geometry.primitives import Box
from pdebench.geometry.shape import Chart, Nearby, Shape, unit_vectors

OUTSIDE = -1
HAIR = 1e-10  # of the extent
_MOST_TILES = 64


class Partition:
    def __init__(self, domain: Shape, regions: Sequence[Shape | None], hair: float = HAIR):
        self.domain, self.regions = domain, list(regions)
        shapes = [shape for root in (domain, *regions) if root is not None for shape in root.walk()]
        self.primitives = [shape for shape in shapes if not shape.parts]
        self._primitives_near = Nearby(self.primitives)
        self.named = [shape for shape in shapes if shape.name is not None]
        self.extent = domain.upper - domain.lower
        magnitude = np.maximum(abs(domain.lower), abs(domain.upper))
        # Surfaces closer than this coincide.
        self.hair = np.maximum(hair, 64 * np.finfo(float).eps * (magnitude / self.extent).max()) * self.extent
        # A point this close to the domain is in it: the error of a number typed with eight digits.
        self.slack = 4 * self.hair + np.minimum(2e-7 * np.maximum(self.extent, magnitude), 1e-5 * self.extent)

    def holder(self, points: np.ndarray) -> np.ndarray:
        """The first region that holds each point, with no allowance for rounding."""
        holder = np.full(len(points), OUTSIDE)
        unclaimed = self.domain.contains(points)
        for index, shape in enumerate(self.regions):
            held = unclaimed if shape is None else unclaimed & shape.contains(points)
            holder[held] = index
            unclaimed = unclaimed & ~held
        return holder

    def locate(self, points: np.ndarray) -> np.ndarray:
        """Like `holder`, but a region counts only if it has some volume next to the point."""
        lower, upper = self.domain.lower, self.domain.upper
        found = np.full(len(points), OUTSIDE)
        rows = np.flatnonzero(((lower - self.slack <= points) & (points <= upper + self.slack)).all(axis=1))
        own = self.holder(points[rows])
        inward = np.where(points[rows] < (lower + upper) / 2, 1, -1) * self.slack
        for direction in self._nudges:
            nearby = self.holder(points[rows] + inward * direction)
            found[rows] = np.where(found[rows] == OUTSIDE, nearby, found[rows])
            confirmed = (nearby == own) & (own != OUTSIDE)
            found[rows[confirmed]] = own[confirmed]
            pending = ~confirmed & ((own != OUTSIDE) | (nearby == OUTSIDE))
            rows, own, inward = rows[pending], own[pending], inward[pending]
            if not len(rows):
                break
        # A layer thinner than the slack, or the tip of a sharp corner.
        found[rows] = np.where(found[rows] == OUTSIDE, own, found[rows])
        return found

    @cached_property
    def _nudges(self) -> np.ndarray:
        dimension = self.domain.dimension
        diagonals = list(product((1, -1), repeat=dimension)) if dimension <= 3 else [(1,) * dimension]
        directions = np.vstack([diagonals, np.eye(dimension), -np.eye(dimension)])
        # Slightly askew, so that no nudge runs along a face or a diagonal.
        return directions + 0.03 * np.sqrt(np.arange(1, dimension + 1))

    def _either_side(self, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
        step = unit_vectors(normals * self.extent) * self.hair
        return np.concatenate([points - step, points + step])

    def names_at(self, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
        """For each surface point, the set of the names of the shapes on whose surface it lies."""
        names = np.full(len(points), frozenset(), dtype=object)
        probes = self._either_side(points, normals)
        for shape in self.named:
            names[_separates(shape, probes)] |= np.array(frozenset([shape.name]))
        return names

    def _sides(self, primitive: int, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
        """The regions behind and in front as one number; 0 if equal or if an earlier surface is here too."""
        if len(self.primitives) == 1:
            return np.full(len(points), len(self.regions) + 1)
        probes = self._either_side(points, normals)
        behind, ahead = self.holder(probes).reshape(2, -1) + 1
        labels = np.where(behind != ahead, behind * (len(self.regions) + 1) + ahead, 0)
        for earlier in self._primitives_near(probes, primitive):
            labels[_separates(earlier, probes)] = 0
        return labels

    @cached_property
    def surfaces(self) -> dict[tuple[int, int], list[Facing]]:
        """By (region, neighbour), what lies between them, facing the neighbour."""
        wholes = [
            (whole(chart, shape.dimension), partial(self._sides, index))
            for index, shape in enumerate(self.primitives)
            for chart in self._charts_of(shape)
        ]
        splits: list[Sequence[tuple[int, Piece]]] = [piece.split(sides) for piece, sides in wholes]
        # A thin layer can slip between the probes of a curve that it meets, but its own arcs end there.
        tips = _tips([piece for split in splits for _, piece in split])
        for index, (piece, sides) in enumerate(wholes):
            if isinstance(piece, Arc) and len(met := self._met_unawares(piece, splits[index], tips)):
                splits[index] = piece.refined(met).split(sides)
        surfaces: dict[tuple[int, int], list[Facing]] = {}
        for label, piece in chain(*splits):
            behind, ahead = (side - 1 for side in divmod(label, len(self.regions) + 1))
            surfaces.setdefault((behind, ahead), []).append(Facing(piece, 1))
            surfaces.setdefault((ahead, behind), []).append(Facing(piece, -1))
        return surfaces

    def _met_unawares(self, arc: Arc, split: Sequence[tuple[int, Piece]], tips: np.ndarray) -> np.ndarray:
        """The parameters of the `tips` that lie on the arc, but not where it is split already."""
        lower, upper = arc.box
        tips = tips[Box(lower - 1e-5 * self.extent, upper + 1e-5 * self.extent).contains(tips)]
        own = _tips([arc, *(piece for _, piece in split)])
        tips = tips[(abs(tips[:, None] - own) > 100 * self.hair).any(axis=2).all(axis=1)]
        places = (arc.nearest(tip, self.extent) for tip in tips)
        return np.array([parameter for parameter, distance in places if distance < 1e-5])

    def _charts_of(self, shape: Shape) -> Sequence[Chart]:
        """In space, a thin layer or small spot on a box's face gets a tile, and so a survey, to itself."""
        if not isinstance(shape, Box) or shape.dimension < 3:
            return shape.charts
        limits = np.vstack([(other.lower, other.upper) for other in self.primitives])
        marks = []
        for column, extent, hair in zip(np.sort(limits, axis=0).T, self.extent, self.hair, strict=True):
            column = column[np.diff(column, prepend=-np.inf) > hair]
            close = np.flatnonzero(np.diff(column) < 0.03 * extent)
            marks.append(column[np.union1d(close, close + 1)])
        few = np.prod([len(mark) + 1.0 for mark in marks]) <= _MOST_TILES
        return shape.faces_cut_at(marks) if few and any(map(len, marks)) else shape.charts

    def outline(self, region: int) -> list[Facing]:
        """The whole surface of a region, facing out."""
        return [facing for (own, _), surface in self.surfaces.items() if own == region for facing in surface]


def _separates(shape: Shape, probes: np.ndarray) -> np.ndarray:
    behind, ahead = shape.contains(probes).reshape(2, -1)
    return behind != ahead


def _tips(pieces: Sequence[Piece]) -> np.ndarray:
    return np.reshape([piece.nodes[[0, -1]] for piece in pieces if isinstance(piece, Arc)], (-1, 2))

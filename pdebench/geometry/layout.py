"""A domain divided into regions: the geometry as the solvers see it."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache

import numpy as np

from pdebench.geometry.cloud import Cloud
from pdebench.geometry.draws import Draw
from pdebench.geometry.holes import Hole, find_holes
from pdebench.geometry.partition import HAIR, OUTSIDE, Partition
from pdebench.geometry.pieces import Arc, Facing, Piece, sample_surface
from pdebench.geometry.shape import Shape
from pdebench.geometry.volume import Volume

# (points, names) -> bool[n], where names[i] is the set of the shapes whose surface holds point i
Keep = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Layout:
    """A point belongs to the first region that holds it; None holds whatever is left.

    The samplers return exactly `count` points, or none if the set is empty. `extra` asks for further
    unit-cube columns, drawn jointly with the points.
    """

    def __init__(self, domain: Shape, regions: Sequence[Shape | None], hair: float = HAIR):
        self.domain, self.regions = domain, list(regions)
        self.partition = Partition(domain, regions, hair)
        self.marks: dict[Arc, np.ndarray] = {}  # parameters at which labels have to be asked too
        self._volume = cache(lambda region: Volume(self.partition, region))
        self.boundary_pieces = lru_cache(maxsize=256)(self._select_boundary)

    @property
    def boundary_names(self) -> list[str]:
        return list(dict.fromkeys(str(shape.name) for shape in self.partition.named))

    def locate(self, points: np.ndarray) -> np.ndarray:
        """The region of each point, or -1 outside. The domain is closed, up to rounding."""
        return self.partition.locate(np.asarray(points, float))

    def bounds(self, region: int) -> tuple[np.ndarray, np.ndarray]:
        """A nearly tight box round the region, exact where a flat face limits it."""
        return self._volume(region).bounds

    def measure(self, region: int) -> float:
        return self._volume(region).measure

    def may_meet(self, region: int, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
        """False for the boxes of the plane that lie well outside the region. Further columns are ignored."""
        arcs = [own.piece for own in self.partition.outline(region) if isinstance(own.piece, Arc)]
        lower, upper = lower[:, : self.domain.dimension], upper[:, : self.domain.dimension]
        meets = self.partition.holder((lower + upper) / 2) == region
        for arc in arcs:
            spacing, rows = np.abs(np.diff(arc.nodes, axis=0)).max(), np.flatnonzero(~meets)
            is_within = (lower[rows, None] - spacing < arc.nodes) & (arc.nodes < upper[rows, None] + spacing)
            meets[rows] = is_within.all(axis=2).any(axis=1)
        return meets | (not arcs)

    def touching(self) -> list[tuple[int, int]]:
        return sorted(
            (first, second) for first, second in self.partition.surfaces if OUTSIDE < first < second
        )

    def interior(self, region: int, count: int, draw: Draw, extra: int = 0) -> Cloud:
        return self._volume(region).sample(count, draw, extra)

    def boundary(
        self, region: int, count: int, draw: Draw, keep: Keep | None = None, extra: int = 0
    ) -> Cloud:
        """On the domain's boundary next to `region`. What `keep` selects is remembered: pass the same one."""
        return self._on(self.boundary_pieces(region, keep), region, count, draw, extra)

    def interface(self, first: int, second: int, count: int, draw: Draw, extra: int = 0) -> Cloud:
        """Normals point from `first` into `second`."""
        surface = self.partition.surfaces.get((first, second), [])
        return self._on(surface, min(first, second, key=self.measure), count, draw, extra)

    def labelled_boundary(self, region: int, label: Keep) -> list[tuple[int, Facing]]:
        """The region's part of the boundary, in pieces on which `label(points, names)` is constant."""
        # Made odd for the split, which drops the label 0.
        pieces = self._split_boundary(region, lambda points, names: 2 * label(points, names) + 1)
        return [(value // 2, facing) for value, facing in pieces]

    def holes(self, region: int) -> list[Hole]:
        """In 2-D and 3-D, one for each hole or inclusion, and for each round shape cut out of the edge."""
        return find_holes(self.partition, region)

    def _on(self, surface: list[Facing], region: int, count: int, draw: Draw, extra: int) -> Cloud:
        lower, upper = self.bounds(region)
        return sample_surface(surface, count, draw, extra, upper - lower)

    def _select_boundary(self, region: int, keep: Keep | None) -> list[Facing]:
        if keep is None:
            return self.partition.surfaces.get((region, OUTSIDE), [])
        return [facing for _, facing in self._split_boundary(region, keep)]

    def _split_boundary(self, region: int, label: Keep) -> list[tuple[int, Facing]]:
        def labelling(points: np.ndarray, normals: np.ndarray) -> np.ndarray:
            labels = label(points, self.partition.names_at(points, normals))
            return np.broadcast_to(labels, len(points)).astype(int)

        return [
            (value, Facing(part, facing.sign))
            for facing in self._select_boundary(region, None)
            for value, part in self._marked(facing.piece).split(labelling)
        ]

    def _marked(self, piece: Piece) -> Piece:
        if not isinstance(piece, Arc) or piece not in self.marks:
            return piece
        return piece.refined(np.add.outer(self.marks[piece], [-1e-12, 1e-12]).ravel())

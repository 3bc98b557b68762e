"""A domain divided into regions: the geometry as the solvers see it."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache

import numpy as np

from pdebench.geometry.cloud import Cloud
from pdebench.geometry.draws import Draw
from pdebench.geometry.partition import OUTSIDE, Partition
from pdebench.geometry.pieces import Facing, sample_surface
from pdebench.geometry.shape import Shape
from pdebench.geometry.volume import Volume

# (points, names) -> bool[n], where names[i] is the set of the shapes whose surface holds point i
Keep = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Layout:
    """A point belongs to the first region that holds it; None holds whatever is left.

    The samplers return exactly `count` points, or none if the set is empty. `extra` asks for further
    unit-cube columns, drawn jointly with the points.
    """

    def __init__(self, domain: Shape, regions: Sequence[Shape | None]):
        self.domain, self.regions = domain, list(regions)
        self.partition = Partition(domain, regions)
        self._volume = cache(lambda region: Volume(self.partition, region))
        self._kept_boundary = lru_cache(maxsize=256)(self._select_boundary)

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
        lower, upper = self.bounds(region)
        return sample_surface(self._kept_boundary(region, keep), count, draw, extra, upper - lower)

    def interface(self, first: int, second: int, count: int, draw: Draw, extra: int = 0) -> Cloud:
        """Normals point from `first` into `second`."""
        lower, upper = self.bounds(min(first, second, key=self.measure))
        surface = self.partition.surfaces.get((first, second), [])
        return sample_surface(surface, count, draw, extra, upper - lower)

    def _select_boundary(self, region: int, keep: Keep | None) -> list[Facing]:
        surface = self.partition.surfaces.get((region, OUTSIDE), [])
        if keep is None:
            return surface

        def kept(points: np.ndarray, normals: np.ndarray) -> np.ndarray:
            return np.broadcast_to(keep(points, self.partition.names_at(points, normals)), len(points)) * 1

        return [Facing(part, facing.sign) for facing in surface for _, part in facing.piece.split(kept)]

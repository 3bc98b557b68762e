"""The inside of one region: its bounds, its measure and points in it."""

from functools import cached_property

import numpy as np

from pdebench.geometry.cloud import Cloud, by_rejection
from pdebench.geometry.draws import Draw, fixed_draw, golden_sequence
from pdebench.geometry.partition import Partition
from pdebench.geometry.pieces import Arc, sample_surface

_THIN = 3e-3  # the share of its box below which rejection from the box is too slow
_DEPTH = 3  # in median thicknesses


class Volume:
    def __init__(self, partition: Partition, region: int):
        self._partition, self._region = partition, region
        self._outline = partition.outline(region)
        self._dimension = partition.domain.dimension

    @cached_property
    def _surface(self) -> Cloud:
        return Cloud.joined([facing.survey for facing in self._outline])

    @cached_property
    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        domain, shape = self._partition.domain, self._partition.regions[self._region]
        if not self._outline:
            return domain.lower, domain.upper
        lower, upper = -self._reach(-1) + 0.0, self._reach(1)
        for limit in (domain, shape or domain):
            lower, upper = np.maximum(lower, limit.lower), np.minimum(upper, limit.upper)
        return lower, upper

    def _reach(self, side: int) -> np.ndarray:
        """An upper bound of `side` times each coordinate."""
        points, normals = side * self._surface.points, side * self._surface.normals
        arcs = [facing.piece for facing in self._outline if isinstance(facing.piece, Arc)]
        seen = np.vstack([points, *(side * arc.nodes for arc in arcs)])
        furthest = seen.max(axis=0)
        face = np.where(normals == 1, points, -np.inf).max(axis=0)
        # The surface may reach further between the points seen, by about their spacing.
        spacing = 1e-4 if self._dimension <= 2 else 4 * len(points) ** (-1 / (self._dimension - 1))
        padded = furthest + spacing * np.ptp(seen, axis=0)
        return np.where(face >= furthest - 4 * self._partition.hair, face, padded)

    @cached_property
    def measure(self) -> float:
        if not self._outline:
            return 0.0
        lower, upper = self.bounds
        box = float((upper - lower).prod())
        surface = self._surface
        # The divergence theorem, for the field x / d.
        heights = np.einsum("ij,ij->i", surface.points - (lower + upper) / 2, surface.normals)
        enclosed = float(surface.weights @ heights) / self._dimension
        if self._dimension > 2 and enclosed > 0.02 * box:  # counting is then the more accurate
            enclosed = box * len(self._inside(fixed_draw(1 << 16, self._dimension))) / (1 << 16)
        elif self._dimension == 3:  # the large terms of a thin shell's two sides may not cancel well
            rough = surface.weights.sum() * self._thickness / 2
            enclosed = float(np.clip(enclosed, rough / 8, 2 * rough))
        return box if abs(enclosed - box) < 1e-8 * box else max(enclosed, 0.0)

    @cached_property
    def _thickness(self) -> float:
        """The median distance across the region, within a factor of 1.2."""
        lower, upper = self.bounds
        surface = sample_surface(self._outline, 256, fixed_draw, 0, np.ones(self._dimension))
        depths = np.linalg.norm(upper - lower) * np.geomspace(1e-9, 1, 120)
        probes = surface.points[:, None] - depths[:, None] * surface.normals[:, None]
        held = self._partition.holder(probes.reshape(-1, self._dimension)) == self._region
        crossed = depths[held.reshape(len(surface), -1).argmin(axis=1)]
        return float(np.quantile(crossed, 0.5, weights=surface.weights, method="inverted_cdf"))

    def _under_surface(self, count: int, draw: Draw, extra: int) -> Cloud:
        """Points of a thin region, found by stepping in from its surface."""
        cloud = sample_surface(self._outline, count, draw, extra + 1, np.ones(self._dimension))
        cloud = cloud[np.argsort(golden_sequence(count))]  # any prefix must hold some of every piece
        points = cloud.points - _DEPTH * self._thickness * cloud.extra[:, -1:] * cloud.normals
        cloud = Cloud(points, np.zeros_like(points), cloud.weights, cloud.extra[:, :-1])
        return cloud[self._partition.holder(points) == self._region]

    def _inside(self, unit: np.ndarray) -> Cloud:
        lower, upper = self.bounds
        points = lower + unit[:, : self._dimension] * (upper - lower)
        rows = np.flatnonzero(self._partition.holder(points) == self._region)
        points = points[rows]
        return Cloud(points, np.zeros_like(points), np.ones(len(rows)), unit[rows, self._dimension :])

    def sample(self, count: int, draw: Draw, extra: int) -> Cloud:
        if self.measure == 0 or count == 0:
            return Cloud.empty(self._dimension, extra)
        lower, upper = self.bounds
        acceptance = min(self.measure / (upper - lower).prod(), 1)
        if acceptance < _THIN and self._dimension in (2, 3):
            cloud = by_rejection(lambda n: self._under_surface(n, draw, extra), count, 1 / _DEPTH)
        else:
            cloud = by_rejection(lambda n: self._inside(draw(n, self._dimension + extra)), count, acceptance)
        return cloud.with_measure(self.measure)

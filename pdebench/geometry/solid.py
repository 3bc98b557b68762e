"""The solid that a closed STL surface encloses."""

import numpy as np
import shapely

from pdebench.geometry.draws import fixed_draw
from pdebench.geometry.primitives import Box
from pdebench.geometry.shape import Chart, Placed, Shape, lengths

_OVERLAP_PROBES = 50_000
# Rays run askew, so that they miss the edges of meshes that follow the axes.
_SHEAR = np.array([[1, 0, 0], [0, 1, 0], [0.0137**0.5 / 9, 0.0271**0.5 / 9, 1]])


class Solid(Shape):
    """With several bodies, their faces may touch. What lies between two of them is no surface."""

    def __init__(self, triangles: np.ndarray, has_bodies: bool = False):
        self.lower, self.upper = triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))
        self._origins, self._edges = triangles[:, 0], triangles[:, 1:] - triangles[:, :1]
        self._sheared = self._along_rays(triangles)
        self._shadows = shapely.STRtree(shapely.polygons(self._sheared[:, :, :2]))
        crossed = np.cross(self._edges[:, 0], self._edges[:, 1])
        self._areas = lengths(crossed) / 2
        self._area_before = np.append(0, self._areas.cumsum())
        normals = crossed / lengths(crossed)[:, None]
        # Files often wind some triangles the wrong way, so the outside is found by looking.
        extent = self.upper - self.lower
        self._normals = normals
        self._steps = normals * extent / lengths(normals * extent)[:, None] * extent * 1e-8
        centres = np.array([0.31, 0.33, 0.36]) @ triangles
        behind, ahead = self._either_side(centres, slice(None))
        probes, index = self._on_triangles(fixed_draw(_OVERLAP_PROBES, 2) if has_bodies else np.empty((0, 2)))
        sides = self._either_side(probes, index)
        # Two faces that coincide with nothing to either side are those of two bodies in one place.
        self._doubled = probes[~sides.any(axis=0)][:1]
        self._has_joints, self._is_inward = (behind & ahead).any() or sides.all(axis=0).any(), ahead
        self.charts = [Chart(self._surface)]

    def _either_side(self, points: np.ndarray, index: np.ndarray | slice) -> np.ndarray:
        return np.array([self.contains(points + sign * self._steps[index]) for sign in (-1, 1)])

    def _along_rays(self, points: np.ndarray) -> np.ndarray:
        return (points - self.lower) / (self.upper - self.lower) @ _SHEAR

    def contains(self, points: np.ndarray) -> np.ndarray:
        inside = Box(self.lower, self.upper).contains(points)
        for rows in np.array_split(np.flatnonzero(inside), 1 + inside.sum() // 4096):
            inside[rows] = self._crossings(self._along_rays(points[rows])) % 2 == 1
        return inside

    def _crossings(self, points: np.ndarray) -> np.ndarray:
        """How many triangles lie above each point."""
        return np.bincount(self._above(points)[0], minlength=len(points))

    def _above(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of a point and a triangle above it."""
        rows, triangles = self._shadows.query(shapely.points(points[:, :2]))
        x, y, z = (self._sheared[triangles] - points[rows, None]).T
        barycentric = x[[1, 2, 0]] * y[[2, 0, 1]] - x[[2, 0, 1]] * y[[1, 2, 0]]
        covers = (barycentric > 0).all(axis=0) | (barycentric < 0).all(axis=0)
        above = (barycentric * z).sum(axis=0) * barycentric[0] > 0
        return rows[covers & above], triangles[covers & above]

    def overlap(self, shells: np.ndarray) -> np.ndarray | None:
        """A place where one shell lies partly within another. `shells` labels the triangles."""
        if len(self._doubled) or shells.max() == 0:
            return next(iter(self._doubled), None)
        points, index = self._on_triangles(fixed_draw(_OVERLAP_PROBES, 2))
        normals, own = self._normals[index], shells[index]
        count, holders = shells.max() + 1, []
        for sign in (-1, 1):  # a face that only touches the other shell has one side outside it
            rows, triangles = self._above(
                self._along_rays(points + sign * 1e-7 * (self.upper - self.lower) * normals)
            )
            pairs, crossings = np.unique(rows * count + shells[triangles], return_counts=True)
            holders.append(pairs[crossings % 2 == 1])
        rows, others = np.divmod(np.intersect1d(holders[0], holders[1]), count)
        _, first, within = np.unique(own[rows] * count + others, return_index=True, return_counts=True)
        beside, shell = np.divmod(np.setxor1d(holders[0], holders[1]), count)
        touching = np.bincount(own[beside[shell != own[beside]]], minlength=count)
        is_partly = within < (np.bincount(own, minlength=count) - touching)[own[rows[first]]]
        return points[rows[first[is_partly][0]]] if is_partly.any() else None

    def _on_triangles(self, unit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Points that are even by area, and the triangle of each."""
        area = unit[:, 0] * self._area_before[-1]
        index = np.searchsorted(self._area_before[1:-1], area, side="right")
        depth = np.sqrt(np.minimum((area - self._area_before[index]) / self._areas[index], 1))
        steps = np.stack([depth * (1 - unit[:, 1]), depth * unit[:, 1]], axis=1)
        return self._origins[index] + np.einsum("ij,ijk->ik", steps, self._edges[index]), index

    def _surface(self, unit: np.ndarray) -> Placed:
        points, index = self._on_triangles(unit)
        is_inward, areas = self._is_inward[index], np.full(len(unit), self._area_before[-1])
        if self._has_joints:
            behind, is_inward = self._either_side(points, index)
            areas *= behind != is_inward
        return points, np.where(is_inward[:, None], -1, 1) * self._normals[index] + 0.0, areas

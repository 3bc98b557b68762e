"""Where the outline of a plane region bends, or passes from one kind of boundary to another."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pdebench.geometry.cloud import Cloud
from pdebench.geometry.contours import crossing
from pdebench.geometry.pieces import Arc, Facing
from pdebench.geometry.shape import turned_right

_STRAIGHT = 1e-3  # radians; curves that join tangentially seem to bend by nearly this much
_BESIDE = 1e-9  # a step in a curve's parameter that is sure to leave a kink


class Corner(NamedTuple):
    point: np.ndarray
    outward_bisector: np.ndarray
    interior_angle: float
    reach: float  # how far the bisector runs before it meets the region again; may be inf


class Outline:
    """Arcs, each walked with the region on its left."""

    def __init__(self, surface: Sequence[Facing]):
        self.paths: list[np.ndarray] = []
        ends, kinks = [], []
        for facing in surface:
            arc = facing.piece
            assert isinstance(arc, Arc)
            start, end = arc.edges[0], arc.edges[-1]
            heading = np.diff(arc.nodes[:2], axis=0)[0]
            way = 1 if turned_right(heading) @ facing.survey.normals[0] > 0 else -1
            self.paths.append(arc.nodes[::way])
            tips = facing.turned(arc.at(np.array([start + _BESIDE, end - _BESIDE])[::way]))
            ends.append(tips)
            inner = arc.chart.kinks[
                (start + 10 * _BESIDE < arc.chart.kinks) & (arc.chart.kinks < end - 10 * _BESIDE)
            ]
            kinks.append(facing.turned(arc.at(inner[:, None] + [way * _BESIDE, -way * _BESIDE])))
        ends_cloud, self._kinks = (Cloud.joined([Cloud.empty(2), *clouds]) for clouds in (ends, kinks))
        self._starts, self._ends = ends_cloud[::2], ends_cloud[1::2]
        self._extent = np.ptp(np.vstack(self.paths), axis=0) if self.paths else np.ones(2)
        self._extent = np.where(self._extent > 0, self._extent, self._extent.max())
        self.previous = np.array([self._leading_to(index) for index in range(len(surface))], int)

    def _leading_to(self, arc: int) -> int:
        """The arc that ends where this one starts, or -1. Where several do, the one on the same wedge."""
        gaps = abs((self._ends.points - self._starts.points[arc]) / self._extent).max(axis=1)
        close = np.flatnonzero(gaps <= min(10 * gaps.min() + 1e-7, 1e-3))
        if not len(close):
            return -1
        return int(close[_angles(self._starts.normals[[arc]], self._ends.normals[close]).argmin()])

    def corners(self) -> list[Corner]:
        joined = self.previous >= 0
        leaving = Cloud.joined([self._starts[joined], self._kinks[::2]])
        arriving = Cloud.joined([self._ends[self.previous[joined]], self._kinks[1::2]])
        angles = _angles(leaving.normals, arriving.normals)
        bent = abs(angles - np.pi) > _STRAIGHT
        leaving, arriving, angles = leaving[bent], arriving[bent], angles[bent]
        points = (leaving.points + arriving.points) / 2
        clear = abs(np.sin(angles)) > _STRAIGHT  # the two sides of a cusp do not cross
        a, b = leaving[clear], arriving[clear]
        points[clear] = crossing(a.points, a.normals, b.points, b.normals)
        for side in (leaving, arriving):
            points = np.where(abs(side.normals) == 1, side.points, points)
        # Where an outline pinches, as in a chequerboard, each wedge ends at the nearest edge round the point.
        cells = np.rint(points / self._extent * 1e7)
        _, place, visits = np.unique(cells, axis=0, return_inverse=True, return_counts=True)
        for index in np.flatnonzero(visits[place] > 1):
            angles[index] = _angles(leaving.normals[[index]], arriving.normals[place == place[index]]).min()
        inward = np.arctan2(leaving.normals[:, 0], -leaving.normals[:, 1]) + angles / 2
        bisectors = -np.stack([np.cos(inward), np.sin(inward)], axis=1)
        reaches = self.reaches(points, bisectors)
        return list(map(Corner, points, bisectors, angles.tolist(), reaches))

    def smooth_joints(self) -> list[tuple[int, int, np.ndarray]]:
        """Pairs of arcs that continue one another without a bend, with the outward normal there."""
        angles = _angles(self._starts.normals, self._ends.normals[self.previous])
        smooth = np.flatnonzero((self.previous >= 0) & (abs(angles - np.pi) <= _STRAIGHT))
        return [(int(self.previous[arc]), int(arc), self._starts.normals[arc]) for arc in smooth]

    def reaches(self, points: np.ndarray, directions: np.ndarray) -> list[float]:
        """How far each ray runs before it meets the outline."""
        if not len(points):
            return []
        starts = np.vstack([path[:-1] for path in self.paths])
        ends = np.vstack([path[1:] for path in self.paths])
        reaches = []
        for point, direction, across in zip(points, directions, turned_right(directions), strict=True):
            before, after = starts @ across - point @ across, ends @ across - point @ across
            met = np.flatnonzero((before * after <= 0) & (before != after))
            share = (before[met] / (before[met] - after[met]))[:, None]
            distances = (starts[met] + share * (ends[met] - starts[met]) - point) @ direction
            reaches.append(float(distances[distances > 1e-6 * self._extent.min()].min(initial=np.inf)))
        return reaches

    def loops(self) -> list[np.ndarray]:
        """The closed curves that the arcs make: anticlockwise round the region, clockwise round a hole."""
        loops, unvisited = [], set(range(len(self.paths)))
        while unvisited:
            members, arc = [], min(unvisited)
            while arc in unvisited:
                unvisited.remove(arc)
                members.append(self.paths[arc])
                arc = int(self.previous[arc])
            loops.append(np.vstack(members[::-1]))
        return loops


def _angles(leaving: np.ndarray, arriving: np.ndarray) -> np.ndarray:
    """The interior angles between edges with these outward normals."""
    turn = np.arctan2((arriving * turned_right(leaving)).sum(axis=1), (arriving * leaving).sum(axis=1))
    return np.pi - turn

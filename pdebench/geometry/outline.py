"""The outline of a plane region, as closed curves."""

from collections.abc import Sequence

import numpy as np

from pdebench.geometry.cloud import Cloud
from pdebench.geometry.pieces import Arc, Facing
from pdebench.geometry.shape import turned_right

_BESIDE = 1e-9  # a step in a curve's parameter that is sure to leave a kink


class Outline:
    """Arcs, each walked with the region on its left."""

    def __init__(self, surface: Sequence[Facing]):
        self.paths: list[np.ndarray] = []
        ends = []
        for facing in surface:
            arc = facing.piece
            assert isinstance(arc, Arc)
            start, end = arc.edges[0], arc.edges[-1]
            heading = np.diff(arc.nodes[:2], axis=0)[0]
            way = 1 if turned_right(heading) @ facing.survey.normals[0] > 0 else -1
            self.paths.append(arc.nodes[::way])
            tips = facing.turned(arc.at(np.array([start + _BESIDE, end - _BESIDE])[::way]))
            ends.append(tips)
        ends_cloud = Cloud.joined([Cloud.empty(2), *ends])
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

"""The outlines of a plane problem's regions, as edges that meet exactly and know their conditions."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from pdebench.geometry.layout import Layout
from pdebench.geometry.partition import HAIR, OUTSIDE
from pdebench.geometry.pieces import Arc, Facing
from pdebench.patches.curves import Curve
from pdebench.patches.edges import SHARP, Edge, loops_of, turn
from pdebench.patches.tiling import parts_on_surface
from pdebench.patches.vertices import Stretch, join_ends, through
from pdebench.problems.problem import Problem

_BESIDE = 1e-9  # a step in an arc's parameter that is sure to leave a kink
_KINK = 1e-5  # radians; over that step a smooth curve turns less
_SAME_VERTEX = 10.0  # hairs: ends are found by probing a hair to either side of a surface


class Outline:
    """Curves are numbered with the bent ones first. The two faces of a periodic axis are one curve."""

    def __init__(self, problem: Problem, hair: float) -> None:
        if hair > HAIR:
            problem = replace(problem, layout=Layout(problem.layout.domain, problem.layout.regions, hair))
        self._problem, domain = problem, problem.layout.domain
        self.extent = float(np.linalg.norm(domain.upper - domain.lower))
        self.magnitude = float(np.abs([domain.lower, domain.upper]).max())
        self._reach = _SAME_VERTEX * hair * self.extent
        stretches = sorted(self._stretches(), key=lambda own: own.curve is None)
        join_ends(stretches, self._reach)
        self.curves = [own.curve for own in stretches if own.curve]
        periodic = [part for part in problem.parts if part.kind == "periodic"]
        self.parts = [own.parts for own in stretches] + [
            [part for part in periodic if np.ravel(part.sides[1].shift)[axis]] for axis in (0, 1)
        ]
        self.is_boundary = np.array([own.right == OUTSIDE for own in stretches] + [False, False])
        self.edges: list[list[Edge]] = [[] for _ in problem.region_names]
        vertices = np.unique(np.concatenate([own.points for own in stretches]))
        for index, own in enumerate(stretches):
            edges = self._periodic_edges(own, len(stretches)) or _edges(own, index)
            if hair > HAIR:
                edges = [new for old in edges for new in through(old, vertices, self._reach)]
            self.edges[own.left] += edges
            if own.right != OUTSIDE:
                self.edges[own.right] += [edge.reversed() for edge in edges]
        # Where the solution may be singular, and whether strongly so.
        self.corners: dict[complex, bool] = {}
        for curve in (len(stretches), len(stretches) + 1):
            self._match_faces(curve)
        for loop in (loop for edges in self.edges for loop in loops_of(edges)):
            for before, after in zip([loop[-1], *loop], loop, strict=False):
                angle, changes = abs(turn(before, after)), self.parts[before.curve] != self.parts[after.curve]
                if changes or angle > _KINK or (before.bent is not after.bent):
                    self.corners[after.z0] = self.corners.get(after.z0, False) or changes or angle > SHARP

    def _match_faces(self, curve: int) -> None:
        """A corner on one periodic face is a corner on the other too."""
        on_faces = [edge for edges in self.edges for edge in edges if edge.curve == curve]
        stops = np.unique([t for edge in on_faces for t in (edge.t0, edge.t1)])
        for edges in self.edges if on_faces else ():
            for edge in [edge for edge in edges if edge.curve == curve]:
                images = edge.z0 + (stops - edge.t0) / (edge.t1 - edge.t0) * (edge.z1 - edge.z0)
                edges.remove(edge)
                edges += (parts := through(edge, images, self._reach))
                self.corners |= {part.z0: True for part in parts[1:]}

    def _stretches(self) -> Iterator[Stretch]:
        problem, layout = self._problem, self._problem.layout
        for region in range(len(problem.region_names)):
            for _, facing in layout.labelled_boundary(region, problem.label_boundary):
                yield from self._along(facing, region, OUTSIDE)
        for first, second in layout.touching():
            for facing in layout.partition.surfaces[first, second]:
                yield from self._along(facing, first, second)

    def _along(self, facing: Facing, left: int, right: int) -> Iterator[Stretch]:
        """An arc, broken at its sharp corners."""
        arc = facing.piece
        assert isinstance(arc, Arc)

        def place(parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            cloud = facing.turned(arc.at(parameters))
            return cloud.points @ [1, 1j], cloud.normals @ [1j, -1]

        start, end, kinks = arc.edges[0], arc.edges[-1], arc.chart.kinks
        stops = np.r_[start, kinks[(start + 10 * _BESIDE < kinks) & (kinks < end - 10 * _BESIDE)], end]
        (near, ahead), (_, behind) = place(stops[:-1] + _BESIDE), place(stops[1:] - _BESIDE)
        points, (inner, between) = place(stops)[0], place(stops[:-1] + 0.382 * np.diff(stops))
        is_backward = ((place(stops[:1] + 1e-3 * (stops[1] - start))[0] - near[0]) / ahead[0]).real[0] < 0
        is_straight = (np.abs(ahead - behind) < 1e-13) & (np.abs(ahead - between) < 1e-13)
        angles, is_chain = np.abs(np.angle(ahead[1:] / behind[:-1])), is_straight.all()
        breaks = [0, *(np.flatnonzero(angles > (SHARP if is_chain else _KINK)) + 1), len(stops) - 1]
        middle = len(inner) // 2
        parts = parts_on_surface(
            self._problem,
            left,
            right,
            *(np.array([z.real, z.imag]) for z in (inner[middle], -1j * between[middle])),
        )
        for a, b in pairwise(map(int, breaks)):
            step = -1 if is_backward else 1
            low, high = stops[[a, b]][::step]
            bends = a + 1 + np.flatnonzero(angles[a : b - 1] > 1e-13) if is_straight[a:b].all() else []
            curve = None
            if not is_straight[a:b].all():
                curve = Curve(lambda s, t=low, u=high: place(t + (u - t) * s)[0], self.magnitude)  # type: ignore[misc]
            exact = [t in (0, 1) or 0 < k < len(stops) - 1 for k, t in ((a, stops[a]), (b, stops[b]))]
            yield Stretch(
                left,
                right,
                points[[a, *bends, b]][::step],
                np.array([ahead[a], behind[b - 1]])[::step],
                (exact[::step][0], exact[::step][1]),
                curve,
                parts,
            )

    def _periodic_edges(self, stretch: Stretch, first_id: int) -> list[Edge]:
        """t runs along the lower face, and is the same at a point's image."""
        domain, (z0, z1) = self._problem.layout.domain, stretch.points[[0, -1]].tolist()
        for axis, along in enumerate((-1j, 1)):
            across = (stretch.points.real, stretch.points.imag)[axis]
            gaps = np.abs(across[:, None] - [domain.lower[axis], domain.upper[axis]]).max(axis=0)
            is_on_face = gaps.min() < self._reach and stretch.right == OUTSIDE
            if self.parts[first_id + axis] and is_on_face and not stretch.curve:
                return [Edge(first_id + axis, (z0 / along).real, (z1 / along).real, z0, z1)]
        return []


def _edges(stretch: Stretch, index: int) -> list[Edge]:
    points, curve = stretch.points.tolist(), stretch.curve
    if curve:
        start, end = points
        return [Edge(index, curve.foot(start, 0), curve.foot(end, curve.length), start, end, curve)]
    t = np.append(0, np.abs(np.diff(points)).cumsum()).tolist()
    return [
        Edge(index, t[k], t[k + 1], points[k], points[k + 1]) for k in range(len(t) - 1) if t[k + 1] > t[k]
    ]

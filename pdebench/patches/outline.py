"""The outlines of a plane problem's regions, as edges that meet exactly and know their conditions."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pdebench.geometry.partition import OUTSIDE
from pdebench.geometry.pieces import Arc, Facing
from pdebench.patches.curves import Curve
from pdebench.patches.edges import SHARP, Edge, cross, loops_of, turn
from pdebench.patches.tiling import parts_on_surface
from pdebench.problems.problem import Part, Problem

_BESIDE = 1e-9  # a step in an arc's parameter that is sure to leave a kink
_KINK = 1e-5  # radians; over that step a smooth curve turns less
_SAME_VERTEX = 1e-9  # of the extent: ends are found by probing 1e-10 to either side of a surface
_PARALLEL = 1e-4  # the sine below which two curves do not show where they cross


@dataclass
class _Stretch:
    """A smooth curve or a chain of segments, with `left` on its left and the same conditions all along."""

    left: int
    right: int
    points: np.ndarray  # the ends, and the vertices of a chain
    tangents: np.ndarray  # at both ends
    are_vertices: tuple[bool, bool]  # whether each end is the shape's own, and so is exact
    curve: Curve | None
    parts: list[Part]


class Outline:
    """Curves are numbered with the bent ones first. The two faces of a periodic axis are one curve."""

    def __init__(self, problem: Problem) -> None:
        self._problem, domain = problem, problem.layout.domain
        self.extent = float(np.linalg.norm(domain.upper - domain.lower))
        self.magnitude = float(np.abs([domain.lower, domain.upper]).max())
        stretches = sorted(self._stretches(), key=lambda own: own.curve is None)
        _join_ends(stretches, _SAME_VERTEX * self.extent)
        self.curves = [own.curve for own in stretches if own.curve]
        periodic = [part for part in problem.parts if part.kind == "periodic"]
        self.parts = [own.parts for own in stretches] + [
            [part for part in periodic if np.ravel(part.sides[1].shift)[axis]] for axis in (0, 1)
        ]
        self.is_boundary = np.array([own.right == OUTSIDE for own in stretches] + [False, False])
        self.edges: list[list[Edge]] = [[] for _ in problem.region_names]
        for index, own in enumerate(stretches):
            edges = self._periodic_edges(own, len(stretches)) or _edges(own, index)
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
        stops = {
            t for edges in self.edges for edge in edges if edge.curve == curve for t in (edge.t0, edge.t1)
        }
        reach = _SAME_VERTEX * self.extent
        for edges in self.edges if stops else ():
            for edge in [edge for edge in edges if edge.curve == curve]:
                low, high = sorted((edge.t0, edge.t1))
                inner = sorted(
                    (t for t in stops if low + reach < t < high - reach), reverse=edge.t1 < edge.t0
                )
                points = [edge.at((t - edge.t0) / (edge.t1 - edge.t0))[0] for t in inner]
                spans = zip(
                    pairwise([edge.t0, *inner, edge.t1]), pairwise([edge.z0, *points, edge.z1]), strict=True
                )
                edges.remove(edge)
                edges += [Edge(curve, t[0], t[1], z[0], z[1]) for t, z in spans]
                self.corners |= dict.fromkeys(points, True)

    def _stretches(self) -> Iterator[_Stretch]:
        problem, layout = self._problem, self._problem.layout
        for region in range(len(problem.region_names)):
            for _, facing in layout.labelled_boundary(region, problem.label_boundary):
                yield from self._along(facing, region, OUTSIDE)
        for first, second in layout.touching():
            for facing in layout.partition.surfaces[first, second]:
                yield from self._along(facing, first, second)

    def _along(self, facing: Facing, left: int, right: int) -> Iterator[_Stretch]:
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
        for a, b in pairwise(breaks):
            step = -1 if is_backward else 1
            low, high = stops[[a, b]][::step]
            bends = a + 1 + np.flatnonzero(angles[a : b - 1] > 1e-13) if is_straight[a:b].all() else []
            curve = None
            if not is_straight[a:b].all():
                curve = Curve(lambda s, t=low, u=high: place(t + (u - t) * s)[0], self.magnitude)  # type: ignore[misc]
            exact = [t in (0, 1) or 0 < k < len(stops) - 1 for k, t in ((a, stops[a]), (b, stops[b]))]
            yield _Stretch(
                left,
                right,
                points[[a, *bends, b]][::step],
                np.array([ahead[a], behind[b - 1]])[::step],
                (exact[::step][0], exact[::step][1]),
                curve,
                parts,
            )

    def _periodic_edges(self, stretch: _Stretch, first_id: int) -> list[Edge]:
        """t runs along the lower face, and is the same at a point's image."""
        domain, (z0, z1) = self._problem.layout.domain, stretch.points[[0, -1]].tolist()
        for axis, along in enumerate((-1j, 1)):
            across = (stretch.points.real, stretch.points.imag)[axis]
            gaps = np.abs(across[:, None] - [domain.lower[axis], domain.upper[axis]]).max(axis=0)
            is_on_face = gaps.min() < _SAME_VERTEX * self.extent and stretch.right == OUTSIDE
            if self.parts[first_id + axis] and is_on_face and not stretch.curve:
                return [Edge(first_id + axis, (z0 / along).real, (z1 / along).real, z0, z1)]
        return []


def _edges(stretch: _Stretch, index: int) -> list[Edge]:
    points, curve = stretch.points.tolist(), stretch.curve
    if curve:
        start, end = points
        return [Edge(index, curve.foot(start, 0), curve.foot(end, curve.length), start, end, curve)]
    t = np.append(0, np.abs(np.diff(points)).cumsum()).tolist()
    return [
        Edge(index, t[k], t[k + 1], points[k], points[k + 1]) for k in range(len(t) - 1) if t[k + 1] > t[k]
    ]


def _join_ends(stretches: list[_Stretch], reach: float) -> None:
    """Move the ends that belong together onto one point: the crossing of their curves."""
    ends = np.array([own.points[[0, -1]] for own in stretches]).ravel()
    tangents = np.array([own.tangents for own in stretches]).ravel()
    is_exact = np.array([own.are_vertices for own in stretches]).ravel()
    vertex = _clusters(ends, reach)
    # Curves that meet tangentially end far less precisely. Every outline closes, which pairs them up.
    for region in {own.left for own in stretches} | {own.right for own in stretches} - {OUTSIDE}:
        signs = [(own.left == region) - (own.right == region) for own in stretches]
        balance: Counter[int] = Counter()
        for index in np.flatnonzero(signs).tolist():
            balance[vertex[2 * index]] += signs[index]
            balance[vertex[2 * index + 1]] -= signs[index]
        starts, stops = list((+balance).elements()), list((-balance).elements())
        while starts:
            gaps = np.abs(ends[starts][:, None] - ends[stops])
            first, second = divmod(int(gaps.argmin()), len(stops))
            vertex[vertex == vertex[starts.pop(first)]] = vertex[stops.pop(second)]
    order = np.argsort(vertex, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(vertex[order])) + 1):
        point = _meeting_point(ends[members].tolist(), tangents[members].tolist(), is_exact[members])
        for member in members:
            stretches[member // 2].points[-(member % 2)] = point


def _clusters(points: np.ndarray, reach: float) -> np.ndarray:
    """For each point, the index of one point of its cluster."""
    order, labels = np.argsort(points.real), np.arange(len(points))
    for column in np.split(order, np.flatnonzero(np.diff(points.real[order]) > reach) + 1):
        column = column[np.argsort(points.imag[column])]
        for members in np.split(column, np.flatnonzero(np.diff(points.imag[column]) > reach) + 1):
            labels[members] = members[0]
    return labels


def _meeting_point(points: list[complex], tangents: list[complex], is_exact: np.ndarray) -> complex:
    a = int(is_exact.argmax())
    b = max(range(len(points)), key=lambda other: abs(cross(tangents[a], tangents[other])))
    sine = cross(tangents[a], tangents[b])
    point = points[a]
    if abs(sine) > _PARALLEL and abs(points[b] - point) > 4e-16 * abs(point):
        point += tangents[a] * cross(points[b] - point, tangents[b]) / sine
    # An edge along an axis keeps its coordinate to the last bit, since data may switch right on it.
    for own, tangent in zip(points, tangents, strict=True):
        point = complex(point.real if tangent.real else own.real, point.imag if tangent.imag else own.imag)
    return point

"""Making the curves of an outline meet exactly. The geometry finds their ends only to within its probes."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pdebench.geometry.partition import OUTSIDE
from pdebench.patches.curves import Curve
from pdebench.patches.edges import Edge, cross
from pdebench.problems.problem import Part

_PARALLEL = 1e-4  # the sine below which two curves do not show where they cross


@dataclass
class Stretch:
    """A smooth curve or a chain of segments, with `left` on its left and the same conditions all along."""

    left: int
    right: int
    points: np.ndarray  # the ends, and the vertices of a chain
    tangents: np.ndarray  # at both ends
    are_vertices: tuple[bool, bool]  # whether each end is the shape's own, and so is exact
    curve: Curve | None
    parts: list[Part]


def join_ends(stretches: list[Stretch], reach: float) -> None:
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


def through(edge: Edge, vertices: np.ndarray, reach: float) -> list[Edge]:
    """The edge, broken at those of the vertices that touch it between its ends."""
    stations = np.array([(edge.t0, edge.z0), *edge.inner, (edge.t1, edge.z1)])
    stops = {}
    for vertex in vertices[np.abs(vertices - edge.z0) < edge.length].tolist():
        if edge.bent:
            t = edge.bent.foot(vertex, stations[np.abs(stations[:, 1] - vertex).argmin(), 0].real)
        else:
            t = edge.t0 + (edge.t1 - edge.t0) * ((vertex - edge.z0) / (edge.z1 - edge.z0)).real
        share = float((t - edge.t0) / (edge.t1 - edge.t0))
        if min(share, 1 - share) * edge.length > reach and abs(edge.at(share)[0] - vertex) < reach:
            stops[share] = float(t), vertex
    ends = [(edge.t0, edge.z0), *(stops[share] for share in sorted(stops)), (edge.t1, edge.z1)]
    return [Edge(edge.curve, t0, t1, z0, z1, edge.bent) for (t0, z0), (t1, z1) in pairwise(ends)]

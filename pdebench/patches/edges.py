"""The directed edges that bound a patch in the plane, each with the patch on its left."""

from cmath import phase
from dataclasses import dataclass, field

import numpy as np

from pdebench.patches.curves import Curve

SHARP = 0.35  # radians. A vertex that turns less counts as part of a smooth stretch
# An edge as a row of an array. Edges on the same `curve` meet where their spans of t overlap.
EDGE = np.dtype([("curve", int), ("t0", float), ("t1", float), ("z0", complex), ("z1", complex)])


@dataclass(slots=True, eq=False)
class Edge:
    curve: int
    t0: float
    t1: float
    z0: complex
    z1: complex
    bent: Curve | None = None
    _inner: list[tuple[float, complex]] | None = field(default=None, repr=False)

    @property
    def row(self) -> tuple[int, float, float, complex, complex]:
        return self.curve, self.t0, self.t1, self.z0, self.z1

    @property
    def length(self) -> float:
        return abs(self.t1 - self.t0)

    @property
    def inner(self) -> list[tuple[float, complex]]:
        """Parameters and points that trace a bent edge between its ends."""
        if self._inner is None:
            bent = self.bent
            self._inner = [(t, bent.at(t)[0]) for t in bent.samples(self.t0, self.t1)] if bent else []
        return self._inner

    def at(self, share: float) -> tuple[complex, complex]:
        """The point at this share of the way, and its derivative in the share."""
        if self.bent is None:
            return self.z0 + share * (self.z1 - self.z0), self.z1 - self.z0
        point, tangent = self.bent.at(self.t0 + share * (self.t1 - self.t0))
        return point, tangent * (self.t1 - self.t0)

    def reversed(self) -> Edge:
        return Edge(self.curve, self.t1, self.t0, self.z1, self.z0, self.bent)


Loop = list[Edge]
Piece = list[Loop]  # anticlockwise round it, and clockwise round its holes


def cross(a: complex, b: complex) -> float:
    return a.real * b.imag - a.imag * b.real


def trace(loop: Loop) -> list[complex]:
    """A polygon that follows the loop."""
    return [point for edge in loop for point in (edge.z0, *(z for _, z in edge.inner))]


def area(polygon: list[complex]) -> float:
    origin = polygon[0]
    return sum(cross(a - origin, b - origin) for a, b in zip(polygon, polygon[1:], strict=False)) / 2


def turn(before: Edge, after: Edge) -> float:
    """To the left, at the vertex between two edges. Chords tell a cusp (π) from a crack's tip (−π)."""
    angle = phase(after.at(0)[1] * before.at(1)[1].conjugate())
    if abs(angle) > 3.1 and (before.bent or after.bent):
        step = min(before.length, after.length) / 8
        back, ahead = before.at(1 - step / before.length)[0], after.at(step / after.length)[0]
        return abs(angle) if cross(after.z0 - back, ahead - after.z0) >= 0 else -abs(angle)
    return angle


def loops_of(edges: list[Edge]) -> list[Loop]:
    """Where an outline pinches, each loop keeps to its own wedge. A chain that does not close is lost."""
    edges = [edge for edge in edges if edge.length > 0]
    leaving: dict[complex, list[Edge]] = {}
    for edge in edges:
        leaving.setdefault(edge.z0, []).append(edge)
    loops, used = [], set()
    for edge in edges:
        loop = []
        while edge not in used:
            used.add(edge)
            loop.append(edge)
            choices = leaving.get(edge.z1, [edge])
            edge = choices[0] if len(choices) == 1 else max(choices, key=lambda own: turn(loop[-1], own))
        if loop and loop[-1].z1 == loop[0].z0:
            loops.append(loop)
    return loops


def pieces_of(edges: list[Edge]) -> list[Piece]:
    """The connected pieces. Those with holes stay together, since further cuts will part them anyway."""
    loops = loops_of(edges)
    if len(loops) > 1 and min(area(trace(loop)) for loop in loops) < 0:
        return [loops]
    return [[loop] for loop in loops]

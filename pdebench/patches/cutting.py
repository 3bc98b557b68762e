"""Cutting a piece of the plane along a straight line."""

from collections.abc import Iterator
from itertools import pairwise

from pdebench.patches.curves import Curve
from pdebench.patches.edges import Edge, Piece, pieces_of

_ON_LINE = 1e-11  # of the piece's size
_GRAZING = 0.1  # of the distance between two samples; a curve bulges less than this between them
_ROUNDING = 4e-15  # of the size of the coordinates


class Knife:
    """Each cut is a curve of its own, numbered from `next_curve` on."""

    def __init__(self, next_curve: int, magnitude: float) -> None:
        self.next_curve, self.rounding = next_curve, _ROUNDING * magnitude

    def cut(self, piece: Piece, origin: complex, direction: complex) -> list[Piece]:
        """The connected pieces on both sides of the line.

        Which parts of the line are inside follows from counting the edges that arrive at it and leave it,
        so a slit of any width is cut rightly, and no point is tested.
        """
        if not abs(direction) > 0:
            return [piece]
        edges, turning = [edge for loop in piece for edge in loop], abs(direction) / direction
        size = max(edge.length + abs(edge.z0 - edges[0].z0) for edge in edges)
        tolerance = _ON_LINE * size + self.rounding
        sides: tuple[list[Edge], list[Edge]] = ([], [])
        surplus: dict[
            complex, int
        ] = {}  # at each point of the line: the left side's arrivals less departures
        # A vertex may touch the middle of another edge. The line then meets both in one point.
        met = [edge.z0 for edge in edges if abs(((edge.z0 - origin) * turning).imag) <= tolerance]
        for whole in edges:
            for edge, is_left, starts_on, ends_on in _divided(whole, origin, turning, tolerance, met):
                sides[is_left].append(edge)
                if starts_on:
                    surplus[edge.z0] = surplus.get(edge.z0, 0) - is_left
                if ends_on:
                    surplus[edge.z1] = surplus.get(edge.z1, 0) + is_left
        if not all(sides):
            return [piece]
        inside = 0
        for a, b in pairwise(sorted(surplus, key=lambda point: ((point - origin) * turning).real)):
            inside += surplus[a]
            if inside not in (0, 1):  # two crossings are too close to be put in order
                return [piece]
            if inside:
                sides[1].append(Edge(self.next_curve, 0.0, abs(b - a), a, b))
                sides[0].append(sides[1][-1].reversed())
                self.next_curve += 1
        return pieces_of(sides[0]) + pieces_of(sides[1])


def _divided(
    edge: Edge, origin: complex, turning: complex, tolerance: float, met: list[complex]
) -> Iterator[tuple[Edge, bool, bool, bool]]:
    """The edge's stretches between crossings: each one's side, and whether its ends lie on the line."""
    stations = [(edge.t0, edge.z0), *edge.inner, (edge.t1, edge.z1)]
    heights = [(t, ((point - origin) * turning).imag) for t, point in stations]
    heights = _with_extremes(edge.bent, heights, origin, turning) if edge.bent else heights
    starts_on, ends_on = abs(heights[0][1]) <= tolerance, abs(heights[-1][1]) <= tolerance
    heights = [own for own in heights if abs(own[1]) > tolerance]
    if not heights:  # along the line, and the piece is on the edge's left
        yield edge, ((edge.z1 - edge.z0) * turning).real > 0, True, True
        return
    t0, z0 = edge.t0, edge.z0
    for before, after in pairwise(heights):
        if (before[1] > 0) != (after[1] > 0):
            t, point = _crossing(edge, before, after, origin, turning)
            point = next((other for other in met if abs(other - point) <= tolerance), point)
            met.append(point)
            yield Edge(edge.curve, t0, t, z0, point, edge.bent), before[1] > 0, starts_on, True
            t0, z0, starts_on = t, point, True
    rest = edge if t0 == edge.t0 else Edge(edge.curve, t0, edge.t1, z0, edge.z1, edge.bent)
    yield rest, heights[-1][1] > 0, starts_on, ends_on


def _with_extremes(
    curve: Curve, heights: list[tuple[float, float]], origin: complex, turning: complex
) -> list[tuple[float, float]]:
    """A curve that turns back near the line may cross it twice between two samples."""
    found = heights[:1]
    for (low, below), (high, above) in pairwise(heights):
        if min(abs(below), abs(above)) < _GRAZING * abs(high - low):
            first, last = ((curve.at(t)[1] * turning).imag for t in (low, high))
            if first * last < 0:
                t = low + (high - low) * first / (first - last)
                found.append((t, ((curve.at(t)[0] - origin) * turning).imag))
        found.append((high, above))
    return found


def _crossing(
    edge: Edge, before: tuple[float, float], after: tuple[float, float], origin: complex, turning: complex
) -> tuple[float, complex]:
    """Newton's method, kept within its bracket."""
    (low, below), (high, above) = before, after
    share = below / (below - above)
    t = low + share * (high - low)
    if edge.bent is None:
        return t, edge.at(share)[0]
    for _ in range(60):
        point, tangent = edge.bent.at(t)
        height, slope = ((point - origin) * turning).imag, (tangent * turning).imag
        low, high = (t, high) if (height > 0) == (below > 0) else (low, t)
        step = -height / slope if slope else high - low
        if abs(step) <= 1e-15 * (abs(t) + abs(point)):
            break
        t = t + step if (t + step - low) * (t + step - high) < 0 else (low + high) / 2
    return t, edge.bent.at(t)[0]

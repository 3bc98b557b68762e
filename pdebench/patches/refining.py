"""How patches in the plane are divided: until they are plain, across their frames, and towards a corner.

Rings that shrink geometrically towards each corner give exponential convergence for elliptic problems
(Guo and Babuška, "The h-p version of the finite element method", Comput. Mech. 1, 1986).
"""

import math
from cmath import exp, phase
from itertools import combinations

from pdebench.heartbeat import beat
from pdebench.patches.cutting import Knife
from pdebench.patches.edges import SHARP, Loop, Piece, cross, trace, turn
from pdebench.patches.forms import Form, form_of
from pdebench.patches.lines import best_lines
from pdebench.patches.tiling import GRADING

_HOLLOW_REACH = 0.8  # of its radius
_WIDEST_WEDGE = 1.75  # radians. The wider a ring's patch, the closer the corner comes to it
_LONGEST_TIP = 2.6  # a tip's reach, over the distance from its corner to its far side
_SNAP = 0.2  # of a patch's width: a cut that would pass a vertex more closely goes through it
_MOST_CUTS = 60  # in a row, before a piece is taken as it is


class Refiner:
    def __init__(self, knife: Knife, corners: dict[complex, bool], extent: float, smallest: float) -> None:
        self.knife, self._corners, self._extent, self._smallest = knife, corners, extent, smallest
        self.largest_forced = 0.0  # the size of the largest piece that no cut could make plain

    def corner_of(self, loop: Loop) -> complex | None:
        """The one corner that a patch could be graded towards."""
        corners = [edge.z0 for edge in loop if edge.z0 in self._corners]
        corners = [corner for corner in corners if self._corners[corner]] or corners
        return corners[0] if len(corners) == 1 else None

    def plain(self, pieces: list[Piece], depth: int = 0) -> list[Form]:
        """Patches that fill these pieces, each with at most one sharp corner of the outline."""
        forms = []
        for piece in pieces:
            beat()
            form = form_of(piece[0]) if len(piece) == 1 else None
            sharp = [edge.z0 for edge in piece[0] if self._corners.get(edge.z0)]
            parts = [piece]
            if depth < _MOST_CUTS and max(edge.length for edge in piece[0]) > self._smallest:
                if form is None:
                    cuts = (self.knife.cut(piece, *line) for line in best_lines(piece))
                    parts = next((own for own in cuts if own != [piece]), parts)
                elif len(sharp) > 1:
                    parts = self._parted(form, sharp)
                elif bend := _tightest_hollow(form):
                    parts = self._shortened(form, *bend) or parts
            if parts == [piece]:
                if form is None:
                    self.largest_forced = max(self.largest_forced, *(edge.length for edge in piece[0]))
                forms += [own for loop in piece if (own := form or form_of(loop, by_force=True))]
            else:
                forms += self.plain(parts, depth + 1)
        return forms

    def _parted(self, form: Form, corners: list[complex]) -> list[Piece]:
        joined = [(edge.z0, edge.z1) for edge in form.loop if edge.z0 in corners and edge.z1 in corners]
        a, b = max(joined or combinations(corners, 2), key=lambda pair: abs(pair[1] - pair[0]))
        middle, gap = (a + b) / 2, abs(b - a)
        return self._shortened(form, middle, gap) or self._snapped(form, middle, 1j * (b - a), gap, (a, b))

    def _shortened(self, form: Form, point: complex, near: float) -> list[Piece]:
        """A patch that reaches much further from `point` than `near` loses its far end."""
        frame = form.frame
        axis = frame.direction * (1 if frame.along >= frame.across else 1j)
        far = max((((z - point) / axis).real for z in trace(form.loop)), key=abs)
        if abs(far) <= _LONGEST_TIP * near:
            return []
        reach = max(GRADING * abs(far), 1.1 * near)
        parts = self._snapped(form, point + math.copysign(reach, far) * axis, 1j * axis, reach)
        return parts if len(parts) > 1 else []

    def _snapped(
        self, form: Form, origin: complex, direction: complex, width: float, avoided: tuple[complex, ...] = ()
    ) -> list[Piece]:
        """Cut along a line, turned a little to meet the vertices that it would nearly hit."""
        direction /= abs(direction)
        ends: list[tuple[complex, bool]] = []
        for edge in form.loop:
            first, last = (cross(direction, point - origin) for point in (edge.z0, edge.z1))
            if (first > 0) != (last > 0):
                gap, vertex = (abs(first), edge.z0) if abs(first) < abs(last) else (abs(last), edge.z1)
                point = edge.at(first / (first - last))[0]
                is_near = gap < _SNAP * width / 2 and abs(vertex - point) < _SNAP * max(width, edge.length)
                ends.append((vertex, True) if is_near and vertex not in avoided else (point, False))
        if len(ends) == 2 and (ends[0][1] or ends[1][1]) and ends[0][0] != ends[1][0]:
            parts = self.knife.cut([form.loop], ends[0][0], ends[1][0] - ends[0][0])
            if len(parts) > 1:
                return parts
        return self.knife.cut([form.loop], origin, direction)

    def divided(self, form: Form, cuts: list[float]) -> list[Form]:
        """Across each axis of the frame whose cut is a number."""
        frame, forms = form.frame, [form]
        axes = [(frame.direction, frame.along), (1j * frame.direction, frame.across)]
        for (axis, half), cut in sorted(zip(axes, cuts, strict=True), key=lambda own: -own[0][1]):
            if math.isnan(cut) or half < self._smallest:
                continue
            origin, width = frame.center + cut * half * axis, 2 * half * (1 - abs(cut))
            forms = [new for old in forms for new in self._halved(old, origin, axis, width)]
        return forms

    def _halved(self, form: Form, origin: complex, axis: complex, width: float) -> list[Form]:
        """A piece that the line would only clip is left whole."""
        offsets = [((point - origin) / axis).real for point in trace(form.loop)]
        if min(max(offsets), -min(offsets)) < _SNAP * width:
            return [form]
        return self.plain(self._snapped(form, origin, 1j * axis, width))

    def graded(self, form: Form, corner: complex, rings: int) -> list[Form]:
        """With so many more rings round the corner."""
        reach = max(abs(point - corner) for point in trace(form.loop))
        goal = max(1.5 * reach * GRADING**rings, self._smallest)
        finished, tips = [], [(form, 0)]
        while tips:
            tip, depth = tips.pop()
            parts = self._narrowed(tip, corner, goal) if depth < _MOST_CUTS else []
            if len(parts) < 2:
                finished.append(tip)
                continue
            for own in self.plain(parts):
                if any(edge.z0 == corner for edge in own.loop):
                    tips.append((own, depth + 1))
                else:
                    finished.append(own)
        return finished

    def _narrowed(self, tip: Form, corner: complex, goal: float) -> list[Piece]:
        start = [edge.z0 for edge in tip.loop].index(corner)
        loop = tip.loop[start:] + tip.loop[:start]
        if max(abs(point - corner) for point in trace(loop)) <= goal:
            return []
        near = _clear_distance(loop)
        if parts := self._shortened(tip, corner, near):
            return parts
        angle = math.pi - turn(loop[-1], loop[0])
        if angle > _WIDEST_WEDGE:
            heading = loop[0].at(0)[1] * exp(0.5j * angle)
            return self._snapped(tip, corner, heading, near)
        # Radii come from one ladder, so that the rings of all the wedges round a corner line up.
        radius = self._extent * GRADING ** math.ceil(math.log(0.7 * near / self._extent, GRADING))
        ahead, behind = _walked(loop, radius), _walked([edge.reversed() for edge in loop[::-1]], radius)
        return self.knife.cut([loop], ahead, behind - ahead) if ahead != behind else []


def _tightest_hollow(form: Form) -> tuple[complex, float] | None:
    """The middle of an edge that bends round a hole, and the distance on which a solution varies there."""
    hollows = [
        (edge.at(0.5)[0], _HOLLOW_REACH * edge.length / angle)
        for edge in form.loop
        if edge.bent and (angle := phase(edge.at(0)[1] / edge.at(1)[1])) > SHARP
    ]
    return min(hollows, key=lambda own: own[1], default=None)


def _walked(loop: Loop, distance: float) -> complex:
    for edge in loop:
        if distance <= edge.length:
            return edge.at(distance / edge.length)[0]
        distance -= edge.length
    return loop[-1].z1


def _clear_distance(loop: Loop) -> float:
    """From the loop's first vertex to the part of it that lies beyond the next sharp turn either way."""
    sharp = [k for k in range(1, len(loop)) if abs(turn(loop[k - 1], loop[k])) > SHARP] or [len(loop) // 2]
    points = [point - loop[0].z0 for point in (*trace(loop[sharp[0] : sharp[-1]]), loop[sharp[-1]].z0)]
    feet = (
        a + min(max((-a / (b - a)).real, 0), 1) * (b - a) for a, b in zip(points, points[1:], strict=False)
    )
    return min(map(abs, (points[0], *feet))) or loop[0].length / 2

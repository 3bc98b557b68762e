"""Whether a piece of the plane can be a patch, and if so its frame and its quadrature cells."""

from cmath import phase
from typing import NamedTuple

from pdebench.patches.edges import SHARP, Edge, Loop, area, cross, trace, turn

# Polynomials converge slowly on a patch that wraps round a singularity outside it.
MOST_CONCAVE = 0.95  # radians
# For the Gauss rule: radians along one edge, and its length over its least radius of curvature.
_MOST_CURVED, _MOST_POINTED = 1.8, 3.5
_LEAST_FILL = 0.24  # of its frame; on less, the frame's polynomials are nearly dependent
_FEW_EDGES = 8
_PROBES = (0.5, 0.003, 0.997, 0.05, 0.95, 0.15, 0.85, 0.3, 0.7)  # shares of a bent edge

Cell = tuple[Edge, Edge]  # the points between two edges that run side by side; the second may be a point


class Frame(NamedTuple):
    center: complex
    direction: complex
    along: float  # half the sides
    across: float


class Form(NamedTuple):
    loop: Loop
    frame: Frame
    cells: list[Cell]


def frame_of(loop: Loop, polygon: list[complex]) -> Frame:
    """The least box that has a side along one of the longer edges."""
    frames = []
    for edge in sorted(loop, key=lambda own: -own.length)[:4]:
        chord = edge.z1 - edge.z0 or 1
        direction = chord / abs(chord)
        turned = [(point - polygon[0]) / direction for point in polygon]
        xs, ys = [point.real for point in turned], [point.imag for point in turned]
        low, high = complex(min(xs), min(ys)), complex(max(xs), max(ys))
        half = (high - low) / 2
        frames.append(Frame(polygon[0] + (low + half) * direction, direction, half.real, half.imag))
    # Ties, as in a triangle, go to the longest edge.
    least = min(frame.along * frame.across for frame in frames)
    return next(frame for frame in frames if frame.along * frame.across <= 1.001 * least)


def turns_of(polygon: list[complex]) -> list[float]:
    steps = [b - a or 1e-300 for a, b in zip(polygon, [*polygon[1:], polygon[0]], strict=True)]
    return [phase(b / a) for a, b in zip([steps[-1], *steps], steps, strict=False)]


def deepest_hollow(turns: list[float]) -> tuple[float, int, int]:
    """The run of vertices that turns furthest to the right: its angle, its first index and its last."""
    best, total, first = (0.0, 0, 0), 0.0, 0
    for index, angle in enumerate(turns * 2):
        if total <= 0:
            total, first = 0.0, index
        total -= angle
        best = max(best, (total, first, index))
    return best


def form_of(loop: Loop, by_force: bool = False) -> Form | None:
    polygon = trace(loop)
    frame = frame_of(loop, polygon)
    if not by_force and not _is_plain(loop, polygon, frame):
        return None
    middle = sum(polygon) / len(polygon)
    choices = [
        *_strips(loop),
        *(_fan(loop, edge.z0) for edge in loop[: _FEW_EDGES * (len(loop) <= _FEW_EDGES)]),
    ]
    for cells in (*choices, _fan(loop, middle), _fan(loop, frame.center)):
        if cells and all(_is_unfolded(*cell) for cell in cells):
            return Form(loop, frame, cells)
    cells = _fan(loop, middle) if by_force and min(frame.along, frame.across) > 0 else []
    return Form(loop, frame, cells) if cells else None


def _is_plain(loop: Loop, polygon: list[complex], frame: Frame) -> bool:
    if area(polygon) < _LEAST_FILL * 4 * frame.along * frame.across:
        return False
    turns, place = turns_of(polygon), 0
    for before, edge in zip([loop[-1], *loop], loop, strict=False):
        bends = turns[place + 1 : place + 1 + len(edge.inner)]
        if turn(before, edge) < -SHARP or sum(map(abs, bends)) > _MOST_CURVED:
            return False
        for index, angle in enumerate(bends, place + 1):
            step = abs(polygon[(index + 1) % len(polygon)] - polygon[index - 1]) / 2
            if abs(angle) * edge.length > _MOST_POINTED * step:
                return False
        place += 1 + len(bends)
    return min(turns) >= 0 or deepest_hollow(turns)[0] <= MOST_CONCAVE


def _strips(loop: Loop) -> list[list[Cell]]:
    """A triangle or a quadrilateral is one cell, if the sides that the cell leaves out are straight."""
    if len(loop) > 4 or len(loop) < 3:
        return []
    turned = (loop[k:] + loop[:k] for k in range(len(loop)))
    return [[(own[0], own[2].reversed())] for own in turned if not any(edge.bent for edge in own[1::2])]


def _fan(loop: Loop, apex: complex) -> list[Cell]:
    point = Edge(-1, 0.0, 0.0, apex, apex)
    return [
        (edge, point)
        for edge in loop
        if edge.bent
        or abs(cross(edge.z1 - edge.z0, apex - edge.z0)) > 1e-13 * edge.length * abs(apex - edge.z0)
    ]


def _is_unfolded(first: Edge, second: Edge) -> bool:
    """The Jacobian of (1 − r) first(s) + r second(s) is linear in r, so its two ends decide its sign."""
    for share in _PROBES if first.bent or second.bent else (0.001, 0.999):
        (a, along_a), (b, along_b) = first.at(share), second.at(share)
        if cross(along_a, b - a) <= 0 or cross(along_b, b - a) < 0:
            return False
    return True

"""Polygons, with holes and in several parts."""

import re

import numpy as np
import shapely

from pdebench.errors import InputError
from pdebench.geometry.polyline import polyline
from pdebench.geometry.shape import Shape

MAX_VERTICES = 50_000
_FEW_EDGES = 32  # up to here each edge is a chart, and so is sure of its share of points


class Polygon(Shape):
    def __init__(self, outline: shapely.Polygon | shapely.MultiPolygon):
        check_outline(outline)
        self.outline = shapely.orient_polygons(shapely.remove_repeated_points(outline))
        shapely.prepare(self.outline)
        self.lower, self.upper = np.reshape(self.outline.bounds, (2, 2))
        self.rings = [
            shapely.get_coordinates(ring) for ring in shapely.get_rings(shapely.get_parts(self.outline))
        ]
        self.charts = [polyline(chain) for ring in self.rings for chain in _chains(ring)]

    def contains(self, points: np.ndarray) -> np.ndarray:
        return shapely.intersects_xy(self.outline, points[:, 0], points[:, 1])


def _chains(ring: np.ndarray) -> list[np.ndarray]:
    return [ring] if len(ring) > _FEW_EDGES + 1 else [ring[i : i + 2] for i in range(len(ring) - 1)]


def from_rings(rings: list[np.ndarray]) -> shapely.Polygon:
    """The first ring is the outline and the others are holes. Any of them may repeat its first vertex."""
    for ring in rings:
        if not np.isfinite(ring).all():
            raise InputError("a vertex of the polygon is missing or is not a finite number")
        if len(np.unique(ring, axis=0)) < 3:
            raise InputError(f"a polygon or hole needs 3 or more different vertices, but got {ring.tolist()}")
    return shapely.Polygon(_closed(rings[0]), [_closed(ring) for ring in rings[1:]])


def returns_to_start(ring: np.ndarray) -> bool:
    """But for rounding, as sin(2 pi) does."""
    return bool((abs(ring[-1] - ring[0]) <= 1e-12 * np.ptp(ring, axis=0)).all())


def _closed(ring: np.ndarray) -> np.ndarray:
    """A last vertex that nearly repeats the first may cross the first edge."""
    return ring[:-1] if returns_to_start(ring) else ring


def check_vertex_count(count: int) -> None:
    if count > MAX_VERTICES + 1:
        raise InputError(f"the polygon has {count:,} vertices and the limit is {MAX_VERTICES:,}; simplify it")


def check_outline(outline: shapely.Geometry) -> None:
    check_vertex_count(shapely.get_num_coordinates(outline))
    if outline.convex_hull.area == 0:
        raise InputError("the polygon has no area: its vertices lie on one line")
    if outline.is_valid:
        return
    reason, *place = re.split(r"[\[\] ]+(?=[-\d]|$)", shapely.is_valid_reason(outline))
    near = f"at ({', '.join(f'{float(value):.8g}' for value in place if value)})"
    if "intersection" in reason:
        raise InputError(
            f"the polygon crosses or touches itself {near}. List the vertices in order along the outline, "
            "and keep holes apart and inside it"
        )
    raise InputError(f"the polygon is not valid: {reason.lower()} {near}. Holes must lie apart and inside it")

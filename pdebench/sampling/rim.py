"""Point sources just outside a region, for the singularities that a bent or crowded surface causes."""

from functools import partial

import numpy as np

from pdebench.bases.singular import RimSources
from pdebench.geometry.cloud import Cloud
from pdebench.geometry.draws import Draw, fixed_draw
from pdebench.problems.loci import through
from pdebench.problems.problem import Problem

_SURVEY, _MOST_SOURCES, _MOST_AT_FIRST = 3000, 1600, 250
# Sources must lie short of the solution's own singularities, about half a radius of curvature deep.
_DEPTH = 0.35


def surface_of(problem: Problem, region: int, count: int, draw: Draw) -> Cloud:
    """On a region's boundary and interfaces alike, with normals that point out of it."""
    layout = problem.layout
    others = [a + b - region for a, b in layout.touching() if region in (a, b)]
    surfaces = [
        partial(layout.boundary, region),
        *(partial(layout.interface, region, other) for other in others),
    ]
    clouds = [through(problem.time, surface)(count // len(surfaces) + 1, draw, None) for surface in surfaces]
    return Cloud.joined(clouds)


def find_rim(problem: Problem, region: int) -> list[RimSources]:
    """One family, or none if the region is convex."""
    dimension = len(problem.coordinates)
    if dimension not in (2, 3):
        return []
    lower, upper = problem.layout.bounds(region)
    size, surface = float(np.linalg.norm(upper - lower)), surface_of(problem, region, _SURVEY, fixed_draw)
    points = (surface.points[:, :dimension] - lower) / size
    squares = _squared_distances(points, points)
    # The largest balls that touch the surface at each point, from outside and from inside.
    bends = (
        2 * (surface.normals @ points.T - (surface.normals * points).sum(axis=1)[:, None]) / (squares + 1e-9)
    )
    outer, inner = (1 / np.maximum((sign * bends).max(axis=1), 1e-9) for sign in (1, -1))
    is_bent = outer < 1
    depths = np.maximum(np.minimum(_DEPTH * outer, 0.7 * np.sqrt(outer * inner)), 1e-3)
    depths = (depths + 0.4 * np.sqrt(squares)).min(axis=1)
    places = lower + size * (points + depths[:, None] * surface.normals)
    is_clear = _squared_distances((places - lower) / size, points).min(axis=1) > (0.7 * depths) ** 2
    kept = is_bent & is_clear & (problem.layout.locate(places) != region)
    if kept.sum() < 20:
        return []
    order, gaps = _coarse_to_fine(places[kept] / size, depths[kept])
    count = int(np.clip(np.sum(gaps > 0.5), 8, _MOST_AT_FIRST))
    degrees = (count, int(len(problem.unknowns) > 1), *(2,) * bool(problem.time))
    return [RimSources(degrees, tuple(places[kept][order].ravel().tolist()), dimension, size)]


def _squared_distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.maximum((a**2).sum(axis=1)[:, None] + (b**2).sum(axis=1) - 2 * a @ b.T, 0)


def _coarse_to_fine(places: np.ndarray, depths: np.ndarray) -> tuple[list[int], np.ndarray]:
    """Each next source is the farthest from those before, in units of its own depth."""
    order, gaps, nearest = [], [], np.full(len(places), 1e9)
    for _ in range(min(len(places), _MOST_SOURCES)):
        order.append(int((nearest / depths).argmax()))
        gaps.append(nearest[order[-1]] / depths[order[-1]])
        nearest = np.minimum(nearest, np.linalg.norm(places - places[order[-1]], axis=1))
    return order, np.array(gaps)

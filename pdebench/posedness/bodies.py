"""A separate body on which nothing fixes an unknown's level. One basis over all bodies cannot show that."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from pdebench.geometry.draws import fixed_draw
from pdebench.geometry.pieces import Arc, Facing
from pdebench.geometry.primitives import Box, Ellipsoid
from pdebench.problems.anchors import anchors
from pdebench.problems.loci import describe_point
from pdebench.problems.problem import Problem

_POINTS, _NEIGHBOURS, _STATIONS, _LINKS = 1000, 8, 12, 16
_LEAST_POINTS = 20  # fewer may have lost their neighbours round a bend
_DEPTH = 1e-6  # of the extent: points on the surface are moved in by this


def floating_body(problem: Problem) -> str | None:
    layout, space = problem.layout, len(problem.coordinates)
    walls = [part for part in problem.parts if part.kind == "boundary"]
    is_fixed = all(
        sum(bool(own.dirichlet) for own in part.conditions) == len(problem.unknowns) for part in walls
    )
    is_joined = any(part.kind == "periodic" for part in problem.parts)
    if isinstance(layout.domain, Box | Ellipsoid) or is_joined or (is_fixed and not problem.is_partly_free):
        return None
    regions, extent = range(len(problem.region_names)), layout.partition.extent
    held = {
        name: found for u, name in enumerate(problem.unknowns) if (found := anchors(problem, u)) is not None
    }
    if not held:
        return None
    count = _POINTS // len(regions) + 1
    anchored = [cloud for own in held.values() for cloud in own]
    clouds = [*anchored, *(layout.boundary(region, count, fixed_draw) for region in regions)]
    inside = np.concatenate([layout.interior(region, count, fixed_draw).points for region in regions])
    points = np.concatenate([own.points[:, :space] - _DEPTH * extent.min() * own.normals for own in clouds])
    arcs = [own for r in regions for own in layout.partition.outline(r) if isinstance(own.piece, Arc)]
    chains = [_chain(own, _DEPTH * extent.min()) for own in arcs]
    bodies, start = _bodies(problem, points, inside, chains), 0
    points = np.concatenate([points, inside, *chains])
    for name, own in held.items():
        count = sum(map(len, own))
        sizes = np.bincount(bodies)
        sizes[bodies[start : start + count]], start = 0, start + count
        if sizes.max() >= _LEAST_POINTS:
            place = describe_point(problem.coordinates, points[bodies == sizes.argmax()][0])
            return (
                f"The conditions do not determine the solution: the body that holds {place} touches no "
                f"other, and {name} is free there up to a constant. Prescribe a value on it."
            )
    return None


def _chain(facing: Facing, depth: float) -> np.ndarray:
    """Points just inside a curve, between its two ends."""
    assert isinstance(facing.piece, Arc)
    cloud, ends = facing.survey[:: 1 + len(facing.survey) // _LINKS], facing.piece.nodes
    return np.r_[ends[:1], cloud.points - depth * cloud.normals, ends[-1:]]


def _bodies(
    problem: Problem, surface: np.ndarray, inside: np.ndarray, chains: list[np.ndarray]
) -> np.ndarray:
    """A label for each point. Those of a chain belong together, and neighbours do if they see each other."""
    partition, points = problem.layout.partition, np.concatenate([surface, inside, *chains])
    scaled = points / partition.extent
    # At the mouth of a thin neck, all the nearest points are round the corner, and inner ones are in sight.
    nearest = KDTree(scaled).query(scaled, _NEIGHBOURS)[1]
    inner = KDTree(inside / partition.extent).query(scaled, _NEIGHBOURS)[1] + len(surface)
    first, second = np.repeat(np.arange(len(points)), 2 * _NEIGHBOURS), np.c_[nearest, inner].ravel()
    for share in (np.arange(_STATIONS) + 0.5) / _STATIONS:
        is_inside = partition.domain.contains(points[first] + share * (points[second] - points[first]))
        is_linked = is_inside | (np.abs(scaled[first] - scaled[second]).max(axis=1) < _DEPTH / 10)
        first, second = first[is_linked], second[is_linked]
    along = np.delete(
        np.arange(len(surface) + len(inside), len(points)), np.cumsum([*map(len, chains)], dtype=int) - 1
    )
    links = coo_array(
        (np.ones(len(first) + len(along)), (np.r_[first, along], np.r_[second, along + 1])),
        (len(points),) * 2,
    )
    return connected_components(links, directed=False)[1]

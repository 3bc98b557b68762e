"""A separate body on which nothing fixes an unknown's level. One basis over all bodies cannot show that."""

import numpy as np

from pdebench.geometry.draws import fixed_draw
from pdebench.geometry.primitives import Box, Ellipsoid
from pdebench.problems.anchors import anchors
from pdebench.problems.loci import describe_point
from pdebench.problems.problem import Problem

_POINTS, _NEIGHBOURS, _STATIONS = 1000, 8, 12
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
    clouds = [
        *(cloud for own in held.values() for cloud in own),
        *(
            sample(r, _POINTS // len(regions) + 1, fixed_draw)
            for r in regions
            for sample in (layout.interior, layout.boundary)
        ),
    ]
    if not held:
        return None
    points = np.concatenate([own.points[:, :space] - _DEPTH * extent.min() * own.normals for own in clouds])
    bodies, start = _bodies(problem, points), 0
    for name, own in held.items():
        count = sum(map(len, own))
        sizes = np.bincount(bodies)
        sizes[bodies[start : start + count]], start = 0, start + count
        if sizes.max() >= _LEAST_POINTS:
            place = describe_point(problem.coordinates, points[bodies == sizes.argmax()][0])
            return (
                f"The conditions do not determine the solution: the body that holds {place} touches no other, "
                f"and {name} is free there up to a constant. Prescribe a value on it, or under 'points'."
            )
    return None


def _bodies(problem: Problem, points: np.ndarray) -> np.ndarray:
    """A label for each point. Neighbours belong together if the line between them stays inside."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import KDTree

    partition = problem.layout.partition
    scaled = points / partition.extent
    first, second = (
        np.repeat(np.arange(len(points)), _NEIGHBOURS),
        KDTree(scaled).query(scaled, _NEIGHBOURS + 1)[1][:, 1:].ravel(),
    )
    for share in (np.arange(_STATIONS) + 0.5) / _STATIONS:
        is_inside = partition.domain.contains(points[first] + share * (points[second] - points[first]))
        first, second = first[is_inside], second[is_inside]
    return connected_components(coo_array((np.ones(len(first)), (first, second)), (len(points),) * 2), False)[
        1
    ]

"""Places near which a solution may change on a much smaller scale than its region's."""

from typing import NamedTuple

import numpy as np

from pdebench.geometry.cloud import Near
from pdebench.networks.families import CornerPoles, Multipoles
from pdebench.problems.problem import Problem

_MOST_CORNERS, _MOST_HOLES = 32, 24


class Foci(NamedTuple):
    """Those of one region, each as the smallest family of functions that are singular there."""

    corners: list[CornerPoles]
    holes: list[Multipoles]


def find_foci(problem: Problem, region: int) -> Foci:
    layout, in_time = problem.layout, (2,) * bool(problem.time)
    lower, upper = layout.bounds(region)
    extents, corners = upper - lower, []
    found = layout.corners(region) + layout.junctions(region, problem.label_boundary)
    for corner in sorted(found, key=lambda corner: -corner.interior_angle)[:_MOST_CORNERS]:
        farthest = float(min(corner.reach, np.linalg.norm(extents)) / 2)
        nearest = float(max(5e-7 * extents.min(), 5e-8 * extents.max()))
        if farthest > 10 * nearest:
            point, direction = tuple(corner.point.tolist()), tuple(corner.outward_bisector.tolist())
            corners.append(CornerPoles((6, 0, *in_time), point, direction, nearest, farthest))
    holes = [
        Multipoles((2, 2, *in_time), tuple(hole.center.tolist()), hole.radius)
        for hole in sorted(layout.holes(region), key=lambda hole: -hole.radius)[:_MOST_HOLES]
        if hole.radius > 1e-9 * extents.max()
    ]
    return Foci(corners, holes)


def surroundings(corner: CornerPoles) -> Near:
    """Points go deeper than the poles, or a singularity could hide behind the last of them."""
    return Near(np.array(corner.point), corner.nearest / 10, corner.farthest)


def distance_to(centers: list[tuple[float, ...]], points: np.ndarray) -> np.ndarray:
    """In space, to the nearest centre; infinite if there is none."""
    squares = np.full(len(points), np.inf)
    for center in centers:
        squares = np.minimum(squares, ((points[:, : len(center)] - center) ** 2).sum(axis=1))
    return np.sqrt(squares)

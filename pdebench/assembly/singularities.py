"""Places near which a solution may change on a much smaller scale than its region's."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pdebench.assembly.layers import find_layers
from pdebench.assembly.sources import find_sources
from pdebench.bases.model import Frame
from pdebench.bases.singular import CornerPoles, DiffusionLayer, Multipoles
from pdebench.formulas.symbolic import evaluate_columns
from pdebench.geometry.cloud import Near
from pdebench.geometry.draws import fixed_draw
from pdebench.problems.problem import Problem

_MOST_CORNERS, _MOST_HOLES, _MOST_LAYERS = 32, 24, 12


class Singularities(NamedTuple):
    """Those of one region, each as the smallest family of functions that are singular there."""

    corners: list[CornerPoles]
    holes: list[Multipoles]  # and narrow sources
    layers: list[DiffusionLayer]

    @property
    def singularities(self) -> list[CornerPoles | DiffusionLayer]:
        """Those that may or may not show in the solution."""
        return [*self.corners, *self.layers]


def find_singularities(problem: Problem, region: int) -> Singularities:
    layout, in_time = problem.layout, (2,) * bool(problem.time)
    lower, upper = layout.bounds(region)
    extents, corners, is_system = upper - lower, [], len(problem.unknowns) > 1
    found = layout.corners(region) + layout.junctions(region, problem.label_boundary)
    for corner in sorted(found, key=lambda corner: -corner.interior_angle)[:_MOST_CORNERS]:
        farthest = min(corner.reach, float(np.linalg.norm(extents))) / 2
        nearest = float(max(5e-7 * extents.min(), 5e-8 * extents.max()))
        if farthest > 10 * nearest:
            point, direction = tuple(corner.point.tolist()), tuple(corner.outward_bisector.tolist())
            # Poles in a narrow outside wedge lie close to the region, and have to lie close together.
            degrees = (8 if corner.interior_angle > 3.2 or is_system else 2, int(is_system), *in_time)
            poles = CornerPoles(degrees, point, direction, nearest, farthest, float(corner.interior_angle))
            corners.append(replace(poles, has_pole=is_system and _data_jump(problem, poles)))
    holes = [
        Multipoles((2, 2, *in_time), tuple(hole.center.tolist()), hole.radius)
        for hole in sorted(layout.holes(region), key=lambda hole: -hole.radius)[:_MOST_HOLES]
        if hole.radius > 1e-9 * extents.max()
    ]
    return Singularities(
        corners, holes + find_sources(problem, region), find_layers(problem, region)[:_MOST_LAYERS]
    )


def _data_jump(problem: Problem, corner: CornerPoles) -> bool:
    """Whether an unknown is given different values on the two sides of a corner."""
    values: dict[int, list[np.ndarray]] = {}
    guesses = problem.guessed
    for part in (part for part in problem.parts if part.kind == "boundary"):
        cloud = part.sample(16, fixed_draw, Near(np.array(corner.point), corner.nearest, 10 * corner.nearest))
        if problem.time:
            cloud.points[:, -1] = problem.time[0] + 0.618 * (problem.time[1] - problem.time[0])
        for unknown, value in filter(None, (condition.dirichlet for condition in part.conditions)):
            for own in (cloud, part.sample(16, fixed_draw)):
                values.setdefault(unknown, []).append(
                    evaluate_columns([value], problem.on(own) | guesses, len(own))[:, 0]
                )
    pairs = ((np.concatenate(own[::2]), np.concatenate(own)) for own in values.values())
    return any(len(near) and np.ptp(near) > 1e-2 * np.ptp(everywhere) for near, everywhere in pairs)


def surroundings(corner: CornerPoles) -> Near:
    """Points go deeper than the poles, or a singularity could hide behind the last of them."""
    return Near(np.array(corner.point), corner.nearest / 10, corner.farthest)


def local_scales(foci: Singularities, frame: Frame, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """By point and variable, the length on which a focus lets a solution change; infinite far from any.

    Also the distance to the nearest singularity, as a share of the region's size.
    """
    dimension = points.shape[1]
    lengths, nearness = np.full(points.shape, np.inf), np.full(len(points), np.inf)
    places = [(hole.center, hole.radius * hole.is_source, False) for hole in foci.holes]
    for center, core, is_singular in places + [(corner.point, 0, True) for corner in foci.corners]:
        space = slice(len(center))
        distance = (
            np.sqrt(((points[:, space] - center) ** 2).sum(axis=1) + core**2)
            + 1e-12 * frame.half[space].min()
        )
        lengths[:, space] = np.minimum(lengths[:, space], distance[:, None])
        if is_singular:
            nearness = np.minimum(nearness, distance / frame.half[space].min())
    elapsed = np.abs(points[:, -1] - (frame.center - frame.half)[-1]) + 1e-24 * frame.half[-1]
    for layer in foci.layers:
        distance = np.sqrt((points[:, layer.axis] - layer.position) ** 2 + 4 * layer.diffusivity * elapsed)
        for axis, length in ((layer.axis, distance), (dimension - 1, distance**2 / layer.diffusivity)):
            lengths[:, axis] = np.minimum(lengths[:, axis], length)
        nearness = np.minimum(nearness, distance / frame.half[layer.axis])
    return lengths, nearness

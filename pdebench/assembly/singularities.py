"""Places near which a solution may change on a much smaller scale than its region's."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pdebench.assembly.layers import find_layers
from pdebench.assembly.sources import find_sources
from pdebench.bases.diffusion_layer import DiffusionLayer
from pdebench.bases.model import Frame
from pdebench.bases.multipoles import Multipoles
from pdebench.problems.problem import Problem

_MOST_HOLES, _MOST_LAYERS = 24, 12


class Singularities(NamedTuple):
    """Those of one region, each as the smallest family of functions that are singular there."""

    holes: list[Multipoles]  # and narrow sources
    layers: list[DiffusionLayer]  # these may or may not show in the solution


SingularitiesOf = Callable[[int], Singularities]  # by region


def find_singularities(problem: Problem, region: int) -> Singularities:
    lower, upper = problem.layout.bounds(region)
    holes = [
        Multipoles((2, 2, *(2,) * bool(problem.time)), tuple(hole.center.tolist()), hole.radius)
        for hole in sorted(problem.layout.holes(region), key=lambda hole: -hole.radius)[:_MOST_HOLES]
        if hole.radius > 1e-9 * (upper - lower).max()
    ]
    return Singularities(holes + find_sources(problem, region), find_layers(problem, region)[:_MOST_LAYERS])


def local_scales(own: Singularities, frame: Frame, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """By point and variable, the length on which a singularity lets a solution change; infinite without any.

    Also the distance to the start of the nearest layer, as a share of the region's size.
    """
    dimension = points.shape[1]
    lengths, nearness = np.full(points.shape, np.inf), np.full(len(points), np.inf)
    for hole in own.holes:
        space, core = slice(len(hole.center)), hole.radius * hole.is_source
        distance = (
            np.sqrt(((points[:, space] - hole.center) ** 2).sum(axis=1) + core**2)
            + 1e-12 * frame.half[space].min()
        )
        lengths[:, space] = np.minimum(lengths[:, space], distance[:, None])
    elapsed = np.abs(points[:, -1] - (frame.center - frame.half)[-1]) + 1e-24 * frame.half[-1]
    for layer in own.layers:
        distance = np.sqrt((points[:, layer.axis] - layer.position) ** 2 + 4 * layer.diffusivity * elapsed)
        for axis, length in ((layer.axis, distance), (dimension - 1, distance**2 / layer.diffusivity)):
            lengths[:, axis] = np.minimum(lengths[:, axis], length)
        nearness = np.minimum(nearness, distance / frame.half[layer.axis])
    return lengths, nearness

"""Graded points, where a solution changes fast: under a surface, round a hole, and in a diffusion layer."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from pdebench.assembly.equations import Equations
from pdebench.bases.diffusion_layer import DiffusionLayer
from pdebench.bases.model import Frame
from pdebench.bases.multipoles import Multipoles
from pdebench.geometry.cloud import Cloud
from pdebench.geometry.draws import Draw
from pdebench.problems.problem import Part
from pdebench.sampling.surface import surface_of

_SURFACE_DEPTH = 0.06


class Graded(NamedTuple):
    """Points in a diffusion layer: so many in the interior, and so many on each surface."""

    layer: DiffusionLayer
    inside: int
    surface: int


@dataclass(frozen=True)
class Grading:
    """For one part. Points that fall outside it are dropped, so each count is an upper limit."""

    equations: Equations
    part: Part
    draw: Draw

    @property
    def fills_space(self) -> bool:
        return self.part.kind in ("interior", "initial")

    @property
    def _region(self) -> int:
        return self.part.sides[0].region

    @property
    def _frame(self) -> Frame:
        return self.equations.frames[self._region]

    def within(self, points: np.ndarray) -> Cloud:
        """Those of the points that lie in a part that fills space."""
        problem = self.equations.problem
        lower, upper = problem.bounds(self._region)
        if self.part.kind == "initial":
            points = np.c_[points[:, :-1], np.full(len(points), lower[-1])]
        dimension = len(problem.coordinates)
        held = problem.layout.partition.holder(points[:, :dimension]) == self._region
        points = points[held & ((lower <= points) & (points <= upper)).all(axis=1)]
        return Cloud(points, np.zeros((len(points), dimension)), np.ones(len(points)), points[:, :0])

    def under_surface(self, count: int) -> Cloud:
        """Just inside the region's surface, where an approximation strays first."""
        problem = self.equations.problem
        cloud = surface_of(problem, self._region, count, self.draw)
        half = self._frame.half[: len(problem.coordinates)]
        outward = cloud.normals * half
        outward *= half / np.linalg.norm(outward, axis=1, keepdims=True)
        depths = _SURFACE_DEPTH * (np.arange(1, len(cloud) + 1)[:, None] * 0.7548776662 % 1) ** 3 + 1e-9
        return self.within(cloud.points - np.pad(depths * outward, ((0, 0), (0, bool(problem.time)))))

    def round_hole(self, hole: Multipoles, count: int) -> Cloud:
        """Evenly spread in the logarithm of the distance from it."""
        center, half = self._frame
        dimension, unit = len(hole.center), self.draw(count + 1, len(center) + 1)
        directions = np.tan(np.pi / 2 * (unit[:, 1 : dimension + 1] - 0.5))
        lengths = 1e-300 + np.linalg.norm(directions, axis=1, keepdims=True)
        radii = hole.radius * max(half[:dimension].max() / hole.radius, 2) ** unit[:, :1]
        space = hole.center + np.sqrt(radii**2 - hole.is_source * hole.radius**2) * directions / lengths
        return self.within(np.c_[space, (center + half * (2 * unit[:, 1:] - 1))[:, dimension:]])

    def in_layer(self, graded: Graded) -> Cloud:
        """Evenly spread in log t, and across the layer as wide as it then is."""
        layer, count = graded.layer, graded.inside if self.part.kind == "interior" else graded.surface
        center, half = self._frame
        unit = self.draw(count, len(center))
        elapsed = min(2 * half[-1], 4 * half[layer.axis] ** 2 / layer.diffusivity) * 1e-8 ** unit[:, -1]
        times = center[-1] - half[-1] + elapsed
        if not self.fills_space:
            cloud = self.part.sample(count, self.draw)
            return replace(cloud, points=np.c_[cloud.points[:, :-1], times[: len(cloud)]])
        points = np.c_[(center + half * (2 * unit - 1))[:, :-1], times]
        across = 14 * (unit[:, layer.axis] - 0.5) * np.sqrt(layer.diffusivity * elapsed)
        points[:, layer.axis] = layer.position + across
        return self.within(points)

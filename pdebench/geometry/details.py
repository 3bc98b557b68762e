"""Parts of a level set that are too small or thin for the grid on which it is traced.

Each holds a point near the surface where the level has no slope, and bounds show where there can be one
(Plantinga and Vegter, "Isotopic approximation of implicit curves and surfaces", SGP 2004).
"""

import numpy as np

from pdebench.errors import InputError
from pdebench.formulas.intervals import Bounds, Interval
from pdebench.formulas.subdivision import Atlas, Verdict, subdivided
from pdebench.formulas.switches import triggers
from pdebench.formulas.symbolic import ZERO, Expr
from pdebench.geometry.level import Level
from pdebench.geometry.shape import unit_vectors

_ALLOWANCE, _DIRECTIONS = 64, 96
_SMALLEST = 1e-6  # of the box
_THIN = 0.25  # a point is in a detail if less than this share of a grid step round it is on its side
_CORNER_REACH = 32  # grid steps: the tip of a wedge is thin too, but widens
_MOST_SPECKS, _LINES = 32, 65  # and the grid lines across each


class Details:
    def __init__(self, level: Level) -> None:
        self._level, dimension = level, len(level.axes)
        self._triggers = triggers([level.formula]).values()
        atlas = Atlas.of_box(level.axes, level.lower, level.upper)._replace(allowance=_ALLOWANCE)
        cells = subdivided(atlas, self._judge)
        points = atlas.values(cells.cubes, cells.centers)
        self.probes, self._corners = points[cells.singular == 0], points[cells.singular > 0]
        self._is_kinked = cells.causes[cells.singular == 0] > 1
        normal = np.random.default_rng(0).normal(size=(_DIRECTIONS, dimension))
        self._directions = unit_vectors(normal) if dimension > 1 else np.array([[-1.0], [1.0]])

    def _judge(self, boxes: dict[Expr, Interval], reach: np.ndarray, shares: np.ndarray) -> Verdict:
        formulas = [self._level.formula, *self._level.slopes]
        bounds, is_rough = Bounds(boxes, formulas), np.zeros(len(shares), bool)
        is_flat = np.all([np.broadcast_to(bounds(own).least == 0, len(shares)) for own in formulas], axis=0)
        for trigger in self._triggers:  # cuts and kinks look flat too, and must not crowd out the rest
            is_rough = is_rough | trigger.is_singular(bounds(trigger.gap))
        varies = np.array([slope is not ZERO for slope in self._level.slopes])
        is_wide = reach.max(axis=2) > 1e-3 * _SMALLEST * self._level.extent
        return Verdict((is_flat * (1 + is_rough)).astype(np.uint64), np.uint64(3) * is_flat, varies & is_wide)

    def _alike(self, points: np.ndarray, radii: np.ndarray) -> np.ndarray:
        """The share of the sphere of these `radii`, by axis, round each point that is on the point's side."""
        around = points[:, None] + radii[..., None, :] * self._directions
        inside = self._level.values(around.reshape(-1, points.shape[1])).reshape(around.shape[:2]) <= 0
        return (inside == (self._level.values(points) <= 0)[:, None]).mean(axis=1)

    def finer_grids(self, lower: np.ndarray, upper: np.ndarray, count: int) -> list[np.ndarray]:
        """[lines, axes] for each speck that `count` lines from `lower` to `upper` would miss."""
        points, extent = self.probes, self._level.extent
        is_within = ((lower <= points) & (points <= upper)).all(axis=1, keepdims=True)
        steps = np.where(is_within, upper - lower, 2 * extent) / count
        at_corner = (
            (np.abs(points[:, None] - self._corners[:256]) < steps[:, None] * _CORNER_REACH)
            .all(axis=2)
            .any(axis=1)
        )
        is_tip = at_corner & (self._alike(points, _CORNER_REACH * steps) > 0)
        near, far = (self._alike(points, reach * steps) for reach in (1, 4))
        is_edge = self._is_kinked & (near > 0) & (far > near / 2)  # it looks the same from further off
        is_thin = (near < _THIN) & ~is_tip & ~is_edge
        points, steps, grids = points[is_thin], steps[is_thin], list[np.ndarray]()
        while len(points):
            radii = 4 * steps[0] * 0.5 ** np.arange(40)[:, None]
            radius = radii[max(np.argmax(self._alike(points[[0] * len(radii)], radii) > 0) - 1, 0)]
            is_covered = (np.abs(points - points[0]) <= radius).all(axis=1)
            is_speck = not self._alike(points[:1], radius)[0] and (radius > _SMALLEST * extent).all()
            is_resolved = self._alike(points[:1], 3 * radius / _LINES)[0] >= _THIN
            if not (is_speck and is_resolved and len(extent) < 3 and len(grids) < _MOST_SPECKS):
                place = ", ".join(f"{value:.6g}" for value in points[0])
                raise InputError(
                    f"near ({place}) the formula has a detail that is too small or thin to trace. Give it as "
                    "a shape of its own, in a 'union' or 'difference'"
                )
            grids.append(np.linspace(points[0] - 1.5 * radius, points[0] + 1.5 * radius, _LINES))
            points, steps = points[~is_covered], steps[~is_covered]
        return grids

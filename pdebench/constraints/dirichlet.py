"""The Dirichlet conditions of one unknown in one region, and the tests that an ansatz must pass."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pdebench.errors import InputError
from pdebench.formulas.symbolic import Expr, evaluate_columns, walk
from pdebench.geometry.draws import Draw, fixed_draw
from pdebench.geometry.pieces import Facing
from pdebench.problems.problem import Part, Problem


@dataclass(frozen=True, eq=False)
class Dirichlet:
    problem: Problem
    region: int
    values: list[tuple[Part, Expr]]

    @property
    def axes(self) -> list[Expr]:
        return self.problem.symbols[: len(self.problem.coordinates)]

    def evaluate(self, formula: Expr, points: np.ndarray) -> np.ndarray:
        """`points` need no column for time if `formula` has none."""
        values = dict(zip(self.problem.symbols, points.T, strict=False))
        return evaluate_columns([formula], values, len(points))[:, 0]

    def readings(self, count: int, draw: Draw) -> tuple[np.ndarray, np.ndarray]:
        """About `count` boundary points, and the values there."""
        clouds = [
            (part.sample(max(count // len(self.values), 64), draw), value) for part, value in self.values
        ]
        values = [
            evaluate_columns([value], self.problem.on(cloud), len(cloud))[:, 0] for cloud, value in clouds
        ]
        return np.vstack([cloud.points for cloud, _ in clouds]), np.concatenate(values)

    @cached_property
    def trial(self) -> tuple[np.ndarray, np.ndarray]:
        """Readings that no fit has seen, denser towards the ends of edges, where fits are worst."""
        return self.readings(2000, lambda count, dimension: towards_ends(fixed_draw(count, dimension) ** 0.9))

    @cached_property
    def inside(self) -> np.ndarray:
        return self.problem.interiors[self.region].sample(2000, fixed_draw).points

    @cached_property
    def outline(self) -> list[tuple[Expr | None, Facing]]:
        """The region's surface in pieces, each with its Dirichlet value, or None."""
        layout, label = self.problem.layout, self.problem.label_boundary
        values: dict[int, Expr] = {}
        for part, value in self.values:
            cloud = part.sample(2000, fixed_draw)
            points = cloud.points[:, : len(self.axes)]
            values |= dict.fromkeys(label(points, layout.partition.names_at(points, cloud.normals)), value)
        pieces = [(values.get(key), facing) for key, facing in layout.labelled_boundary(self.region, label)]
        for other in range(len(layout.regions)):
            pieces += [(None, facing) for facing in layout.partition.surfaces.get((self.region, other), [])]
        return pieces

    @property
    def free_outline(self) -> np.ndarray:
        """A point well within each piece that has no Dirichlet value."""
        surveys = [facing.survey.points for value, facing in self.outline if value is None]
        return np.reshape([points[int(0.43 * len(points))] for points in surveys], (-1, len(self.axes)))

    @cached_property
    def rounding(self) -> float:
        """What is zero to rounding, for a function of size 1 that varies across the region."""
        lower, upper = self.problem.bounds(self.region)
        return 1e-13 * max(1, (np.maximum(abs(lower), abs(upper)) / (upper - lower)).max() / 10)

    def misfit(self, lift: Expr) -> float:
        """The lift's largest error on the boundary, in units of what rounding explains."""
        points, values = self.trial
        allowed = self.rounding * np.ptp(values) + 1e-14 * abs(values).max()
        return float(abs(self.evaluate(lift, points) - values).max() / max(allowed, 1e-300))

    def require_smooth(self, formula: Expr, what: str, ignoring: Sequence[Expr] = ()) -> None:
        """A kink acts as a source on a line, which the residual at single points would never show."""
        for node in walk([formula], dict.fromkeys(ignoring)):
            if node.operation not in ("abs", "sign", "floor", "min", "max", "lt", "le", "gt", "ge"):
                continue
            switch = node.arguments[0] - (node.arguments[1] if len(node.arguments) > 1 else 0)
            branch = np.floor if node.operation == "floor" else np.sign
            if np.ptp(branch(self.evaluate(switch, self.inside))) > 0:
                raise InputError(
                    f"{what} has a kink or a jump, which the solution would inherit inside the domain"
                )


def towards_ends(unit: np.ndarray) -> np.ndarray:
    return 1e-6 + (1 - 2e-6) * np.sin(np.pi / 2 * unit) ** 2

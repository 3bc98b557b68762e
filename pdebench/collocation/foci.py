"""Places near which a solution may change on a much smaller scale than its region's."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pdebench.formulas.calculus import derivative
from pdebench.formulas.symbolic import Expr, evaluate_columns, leaves, symbol
from pdebench.geometry.cloud import Near
from pdebench.geometry.draws import fixed_draw
from pdebench.networks.model import Frame
from pdebench.networks.singular import CornerPoles, DiffusionLayer, Multipoles
from pdebench.problems.problem import Problem

_MOST_CORNERS, _MOST_HOLES, _MOST_LAYERS = 32, 24, 12


class Foci(NamedTuple):
    """Those of one region, each as the smallest family of functions that are singular there."""

    corners: list[CornerPoles]
    holes: list[Multipoles]
    layers: list[DiffusionLayer]

    @property
    def singularities(self) -> list[CornerPoles | DiffusionLayer]:
        """Those that may or may not show in the solution."""
        return [*self.corners, *self.layers]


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
            # Poles in a narrow outside wedge lie close to the region, and have to lie close together.
            degrees = (8 if corner.interior_angle > 3.2 else 2, 0, *in_time)
            corners.append(
                CornerPoles(degrees, point, direction, nearest, farthest, float(corner.interior_angle))
            )
    holes = [
        Multipoles((2, 2, *in_time), tuple(hole.center.tolist()), hole.radius)
        for hole in sorted(layout.holes(region), key=lambda hole: -hole.radius)[:_MOST_HOLES]
        if hole.radius > 1e-9 * extents.max()
    ]
    return Foci(corners, holes, _layers(problem, region)[:_MOST_LAYERS])


def _layers(problem: Problem, region: int) -> list[DiffusionLayer]:
    """At the start of a diffusion in a box: at its faces, and wherever the initial values break."""
    lower, upper = problem.layout.bounds(region)
    if not problem.time or len(lower) > 3 or problem.layout.measure(region) < 0.99 * np.prod(upper - lower):
        return []
    initial = [
        c.residual
        for p in problem.parts
        if p.kind == "initial" and p.sides[0].region == region
        for c in p.conditions
    ]
    degrees = (1, *(2,) * len(problem.variables))
    return [
        DiffusionLayer(degrees, axis, float(position), diffusivity)
        for axis, name in enumerate(problem.coordinates)
        for diffusivity in _diffusivities(problem, region, axis)
        for position in np.unique(
            [lower[axis], upper[axis], *_breaks(initial, symbol(name), lower[axis], upper[axis])]
        )
    ]


def _diffusivities(problem: Problem, region: int, axis: int) -> list[float]:
    """The κ of each equation that holds u_t − κ u_xx. It need only be roughly right."""
    part, found = problem.interiors[region], []
    cloud, unit = part.sample(16, fixed_draw), np.eye(len(problem.variables), dtype=int)
    for condition in part.conditions:
        fields = {(leaf.payload.unknown, *leaf.payload.orders): leaf for leaf in condition.fields}
        values = (
            problem.on(cloud)
            | dict.fromkeys(condition.fields, 1.0)
            | {symbol(k): v for k, v in problem.guesses.items()}
        )
        for unknown in range(len(problem.unknowns)):
            pair = [fields.get((unknown, *orders)) for orders in (unit[-1], 2 * unit[axis])]
            if pair[0] and pair[1] and (unknown, *2 * unit[-1]) not in fields:
                slopes = evaluate_columns(
                    [derivative(condition.residual, leaf) for leaf in pair if leaf], values, len(cloud)
                )
                with np.errstate(all="ignore"):
                    found.append(float(np.median(-slopes[:, 1] / slopes[:, 0])))
    return sorted({kappa for kappa in found if 0 < kappa < np.inf})


def _breaks(expressions: list[Expr], axis: Expr, lower: float, upper: float) -> list[float]:
    """Where a comparison, abs, min or max that depends on this axis alone switches."""
    found: list[float] = []
    for node in leaves(expressions, "lt", "le", "gt", "ge", "min", "max", "abs", "sign"):
        gap = node.arguments[0] - (node.arguments[1] if len(node.arguments) > 1 else 0)
        if leaves([gap], "symbol", "field") == [axis]:

            def is_above(x: np.ndarray, gap: Expr = gap) -> np.ndarray:
                return evaluate_columns([gap], {axis: x}, len(x))[:, 0] > 0

            grid = np.linspace(lower, upper, 1024)
            cells = np.flatnonzero(np.diff(is_above(grid)))
            left, right = grid[cells], grid[cells + 1]
            for _ in range(48):
                middle = (left + right) / 2
                stays = is_above(middle) == is_above(left)
                left, right = np.where(stays, middle, left), np.where(stays, right, middle)
            found += [
                x
                for x in left
                if min(abs(x - other) for other in (lower, upper, *found)) > 1e-9 * (upper - lower)
            ]
    return found


def surroundings(corner: CornerPoles) -> Near:
    """Points go deeper than the poles, or a singularity could hide behind the last of them."""
    return Near(np.array(corner.point), corner.nearest / 10, corner.farthest)


def local_scales(foci: Foci, frame: Frame, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """By point and variable, the length on which a focus lets a solution change; infinite far from any.

    Also the distance to the nearest singularity, as a share of the region's size.
    """
    dimension = points.shape[1]
    lengths, nearness = np.full(points.shape, np.inf), np.full(len(points), np.inf)
    for centers, is_singular in (
        ([h.center for h in foci.holes], False),
        ([c.point for c in foci.corners], True),
    ):
        if centers:
            space, distance = slice(len(centers[0])), _distance_to(centers, points)
            distance += 1e-12 * frame.half[space].min()
            lengths[:, space] = np.minimum(lengths[:, space], distance[:, None])
            nearness = distance / frame.half[space].min() if is_singular else nearness
    elapsed = np.abs(points[:, -1] - (frame.center - frame.half)[-1]) + 1e-24 * frame.half[-1]
    for layer in foci.layers:
        distance = np.sqrt((points[:, layer.axis] - layer.position) ** 2 + 4 * layer.diffusivity * elapsed)
        for axis, length in ((layer.axis, distance), (dimension - 1, distance**2 / layer.diffusivity)):
            lengths[:, axis] = np.minimum(lengths[:, axis], length)
        nearness = np.minimum(nearness, distance / frame.half[layer.axis])
    return lengths, nearness


def _distance_to(centers: Sequence[tuple[float, ...]], points: np.ndarray) -> np.ndarray:
    """In space, to the nearest centre."""
    squares = np.full(len(points), np.inf)
    for center in centers:
        squares = np.minimum(squares, ((points[:, : len(center)] - center) ** 2).sum(axis=1))
    return np.sqrt(squares)

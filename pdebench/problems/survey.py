"""Where the data of a part are too narrow for evenly spread points, with a point in every such place."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from pdebench.formulas.features import ACROSS, find_features
from pdebench.formulas.subdivision import Atlas, Cells
from pdebench.formulas.switches import triggers
from pdebench.formulas.symbolic import Expr, leaves, normal, substitute, symbol
from pdebench.geometry.cloud import Cloud
from pdebench.geometry.draws import fixed_draw
from pdebench.geometry.pieces import Arc, Facing
from pdebench.problems.problem import Part, Problem

_ORDINARY_POINTS = 64
_AT_CORNER = 1e-8
_ALLOWANCE_ON_SOLUTION = 30  # a solution is dear to evaluate


class Survey(NamedTuple):
    cloud: Cloud  # the weights are shares of the part's measure
    spans: (
        np.ndarray
    )  # [points, directions, variables]: steps over which the data vary; nan if they hardly do
    is_whole: np.ndarray  # whether the feature was followed everywhere, which a long thin one is not
    breaks: Cloud  # of a part that is a curve: where its data are singular, corners apart

    def coarseness(self, axes: np.ndarray) -> np.ndarray:
        """[points, directions]: above 1 where the frame [points, axes, variables] of a patch is too wide."""
        return np.nan_to_num(2 / ACROSS / np.abs(self.spans @ axes.swapaxes(1, 2)).max(axis=2))


class _Locus:
    """A part as unit cubes: its region's box or the pieces of its surface, each swept through its times."""

    def __init__(self, problem: Problem, part: Part) -> None:
        self._problem, self._part, self._region = problem, part, part.sides[0].region
        self.ordinary = part.sample(_ORDINARY_POINTS, fixed_draw)
        self._is_swept = bool(problem.time and np.ptp(self.ordinary.points[:, -1]))
        self._surface, space = self._pieces(), len(problem.coordinates)
        self._freedom = space - 1 if self._surface else 0 if part.kind == "point" else space
        self.dimension, self.cubes = self._freedom + self._is_swept, len(self._surface) or 1

    def _pieces(self) -> list[Facing]:
        part, layout = self._part, self._problem.layout
        if part.kind == "interface":
            return layout.partition.surfaces[self._region, part.sides[1].region]
        return (
            layout.boundary_pieces(self._region, part.keep) if part.kind in ("boundary", "periodic") else []
        )

    def at(self, cubes: np.ndarray, unit: np.ndarray, is_exact: bool = False) -> Cloud:
        """Weights are densities. Unless `is_exact`, they may be positive outside the part."""
        problem, inside = self._problem, unit[:, : self._freedom]
        cloud, space = self.ordinary[0 * cubes], len(problem.coordinates)
        points, normals, weights = cloud.points, cloud.normals, np.ones(len(cubes))
        if self._surface:
            for index in np.unique(cubes).tolist():
                rows, facing = cubes == index, self._surface[index]
                own = facing.turned(facing.piece.mapped(inside[rows], is_exact))
                points[rows, :space], normals[rows], weights[rows] = own.points, own.normals, own.weights
        elif self._freedom:
            lower, upper = problem.layout.bounds(self._region)
            points[:, :space] = lower + inside * (upper - lower)
            weights *= np.prod(upper - lower)
            if is_exact:
                weights *= problem.layout.partition.holder(points[:, :space]) == self._region
        if self._is_swept:
            start, end = (ends[-1] for ends in problem.bounds())
            points[:, -1], weights = start + unit[:, -1] * (end - start), weights * (end - start)
        return Cloud(points, normals, weights / self.ordinary.weights.sum(), cloud.extra)

    def breaks(self, cells: Cells) -> Cloud:
        is_inner = (
            (np.abs(cells.centers[:, 0] - 0.5) < 0.5 - _AT_CORNER) & (self.dimension == 1) & cells.is_whole
        )
        for index, arc in enumerate(facing.piece for facing in self._surface):
            if isinstance(arc, Arc) and (rows := np.flatnonzero(is_inner & (cells.cubes == index))).size:
                corners = (arc.corners - arc.edges[0]) / np.ptp(arc.edges)
                is_inner[rows] = np.abs(cells.centers[rows] - corners).min(axis=1) > _AT_CORNER
        cloud = self.at(cells.cubes[is_inner], cells.centers[is_inner], is_exact=True)
        return cloud[cloud.weights > 0]


def survey(
    problem: Problem,
    part: Part,
    formulas: list[Expr],
    solution: Callable[[np.ndarray], dict[Expr, np.ndarray]] | None = None,
) -> Survey | None:
    """`solution` gives, at points, the fields and the inferred constants that the formulas hold."""
    if part.kind == "data" or not triggers(formulas) or not (locus := _Locus(problem, part)).dimension:
        return None
    space = len(problem.coordinates)
    others = [*map(normal, range(space)), *(solution(locus.ordinary.points) if solution else ())]
    names = {
        leaf: symbol(f"({index})")
        for index, leaf in enumerate(others)
        if leaf in leaves(formulas, leaf.operation)
    }

    def values(cubes: np.ndarray, unit: np.ndarray) -> np.ndarray:
        cloud = locus.at(cubes, unit)
        known = problem.on(cloud) | (solution(cloud.points) if solution else {})
        return np.column_stack([cloud.points, *(np.broadcast_to(known[leaf], len(cloud)) for leaf in names)])

    atlas = Atlas([*problem.symbols, *names.values()], values, locus.dimension, locus.cubes)
    atlas = atlas._replace(allowance=_ALLOWANCE_ON_SOLUTION) if solution else atlas
    if part.kind in ("interior", "initial"):
        atlas = atlas._replace(matters=partial(problem.layout.may_meet, part.sides[0].region))
    features = find_features([substitute(own, lambda leaf: names.get(leaf, leaf)) for own in formulas], atlas)
    cells = features.cells
    cloud = locus.at(cells.cubes, features.places, is_exact=True)
    rows, breaks = cloud.weights > 0, locus.breaks(features.singular)
    if not (rows.any() or len(breaks)):
        return None
    ahead, behind = cells[rows].edges(atlas)[1][..., : len(problem.variables)]
    stretch = np.where(np.isfinite(features.scales), features.scales / cells.widths, np.nan)[rows, :, None]
    cloud = replace(cloud, weights=cloud.weights * features.shares)
    return Survey(cloud[rows], (ahead - behind) * stretch, cells.is_whole[rows], breaks)

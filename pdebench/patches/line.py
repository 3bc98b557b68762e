"""Patches on a line: intervals, kept from left to right."""

from collections.abc import Iterator

import numpy as np

from pdebench.geometry.partition import OUTSIDE
from pdebench.patches.tiling import (
    GRADING,
    SMALLEST,
    Mortars,
    Refinement,
    Rule,
    Seams,
    Tiling,
    gauss,
    parts_on_surface,
)
from pdebench.problems.problem import Part, Problem

_FIRST_COUNT = 4
_SAME_PLACE = 1e-9  # of the extent


class LineTiler:
    """The surfaces are the walls: the ends of the regions' intervals."""

    def __init__(self, problem: Problem) -> None:
        layout, (low, high) = problem.layout, np.ravel(problem.bounds())
        self._problem, self.extent, self.smallest = problem, high - low, SMALLEST * max(abs(low), abs(high))
        surfaces = [
            facing.survey.points[:, 0] for own in layout.partition.surfaces.values() for facing in own
        ]
        self._walls = self._distinct(np.concatenate(surfaces))
        between = layout.locate((self._walls[:-1] + self._walls[1:])[:, None] / 2)
        self._regions = np.r_[OUTSIDE, between, OUTSIDE]  # to the left of each wall, and right of the last
        self._periodic = [part for part in problem.parts if part.kind == "periodic"]

    def _distinct(self, places: np.ndarray) -> np.ndarray:
        places = np.sort(places)
        return places[np.diff(places, prepend=-np.inf) > _SAME_PLACE * self.extent]

    def parts(self, surface: int) -> list[Part]:
        if surface == 0 and self._periodic:
            return self._periodic
        left, right = self._regions[surface : surface + 2].tolist()
        faces_right = right == OUTSIDE or OUTSIDE < left < right
        sides = (left, right) if faces_right else (right, left)
        return parts_on_surface(
            self._problem, *sides, self._walls[[surface]], np.array([2.0 * faces_right - 1])
        )

    def first(self, cuts: list[list[float]], gradings: list[list[float]] | None = None) -> Tiling:
        cuts = [[*cuts[0], *(gradings or [[]])[0]]]
        is_new = (
            np.abs(np.subtract.outer(cuts[0], self._walls)).min(axis=1, initial=np.inf)
            > _SAME_PLACE * self.extent
        )
        corners = np.union1d(self._walls, self._distinct(np.array(cuts[0])[is_new]))
        counts = np.maximum(np.ceil(_FIRST_COUNT * np.diff(corners) / self.extent - 0.01), 2).astype(int)
        return self._tiling(
            np.unique(np.concatenate(list(map(np.linspace, corners, corners[1:], counts + 1, strict=False)))),
            corners,
        )

    def _tiling(self, stops: np.ndarray, corners: np.ndarray) -> Tiling:
        ends = np.c_[stops[:-1], stops[1:]]
        regions = self._regions[np.searchsorted(self._walls, ends.mean(axis=1))]
        ends, regions = ends[regions != OUTSIDE], regions[regions != OUTSIDE]
        centers = ends.mean(axis=1, keepdims=True)
        foci = corners[np.abs(centers - corners).argmin(axis=1), None]
        axes = 2 / np.diff(ends)[:, None]
        return Tiling(
            regions, centers, axes, foci, (ends == foci).any(axis=1), {"ends": ends, "corners": corners}
        )

    def refined(self, tiling: Tiling, refinement: Refinement) -> tuple[Tiling, np.ndarray]:
        ends, halves = tiling.shapes["ends"], tiling.halves
        cuts = (tiling.centers + refinement.cuts * halves)[halves > self.smallest]
        stops = [ends.ravel(), cuts[~np.isnan(cuts)]]
        for index in np.flatnonzero(refinement.rings):
            steps = (
                2
                * (tiling.centers - tiling.foci)[index]
                * GRADING ** np.arange(1, refinement.rings[index] + 1)
            )
            stops.append(tiling.foci[index] + steps[np.abs(steps) > self.smallest])
        new = self._tiling(np.unique(np.concatenate(stops)), tiling.shapes["corners"])
        return new, np.searchsorted(ends[:, 1], new.centers[:, 0])

    def rules(self, tiling: Tiling, members: np.ndarray, count: int) -> Iterator[Rule]:
        """Points cost little on a line, and more of them show more of the data."""
        (nodes, weights), ends = gauss(2 * count), tiling.shapes["ends"][members]
        points = (ends[:, :1] + np.diff(ends) * nodes)[..., None]
        yield Rule(members, points, np.diff(ends) * weights, np.zeros_like(points), np.empty(0))

    def seams(self, tiling: Tiling) -> Seams:
        ends, last = tiling.shapes["ends"], len(tiling) - 1
        places = np.unique(ends)
        left, right = (np.minimum(np.searchsorted(ends[:, side], places), last) for side in (1, 0))
        left, right = (
            np.where(ends[left, 1] == places, left, -1),
            np.where(ends[right, 0] == places, right, -1),
        )
        faces_right = (right < 0) | ((left >= 0) & (tiling.regions[left] <= tiling.regions[right]))
        pairs = np.where(faces_right, np.array([left, right]), np.array([right, left])).T
        surfaces = np.where(np.isin(places, self._walls), np.searchsorted(self._walls, places), -1)
        kept = slice(-1 if self._periodic else None)
        if self._periodic:
            pairs[0, 1] = last
        lengths = np.append(tiling.sizes, np.inf)[pairs].min(axis=1)
        shapes = {"places": places, "normals": 2.0 * faces_right - 1}
        return Seams(pairs[kept], surfaces[kept], lengths[kept], Mortars.single(len(pairs[kept])), shapes)

    def seam_rules(self, seams: Seams, members: np.ndarray, count: int) -> Iterator[tuple[np.ndarray, Rule]]:
        points, normals = (seams.shapes[name][members, None, None] for name in ("places", "normals"))
        ones = np.ones((len(members), 1))
        yield np.arange(len(members)), Rule(members, points, ones, normals, ones / 2)

    def is_sound(self, tiling: Tiling) -> bool:
        return True

    def outlines(self, tiling: Tiling) -> tuple[np.ndarray, np.ndarray]:
        return tiling.shapes["ends"].reshape(-1, 1), np.full(len(tiling), 2)

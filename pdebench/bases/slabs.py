"""A Chebyshev polynomial on each of many rectangles of (x, t). A slab is a row of patches side by side."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pdebench.bases.model import Evaluated
from pdebench.bases.tables import chebyshev
from pdebench.formulas.jets import JetSpace


def derivative_tables(places: Any, degree: int, order: int, xp: Any = np) -> list[Any]:
    """For each derivative up to `order`, that of T₀ to T_degree at places in [-1, 1]."""
    inner = [places[:, None], 1.0, *[None] * order][: order + 1]
    return chebyshev(JetSpace.covering([(order,)], 1), inner, degree + 1, xp)


class Cells(NamedTuple):
    """Intervals of x, from left to right."""

    left: np.ndarray
    right: np.ndarray
    region: np.ndarray

    @property
    def widths(self) -> np.ndarray:
        return self.right - self.left

    def places(self, shares: np.ndarray) -> np.ndarray:
        """[cells, shares]: where these places of [-1, 1] lie in each cell."""
        return self.left[:, None] + self.widths[:, None] * (shares + 1) / 2


@dataclass(frozen=True, eq=False)
class SlabModel:
    """Parameters run over the patches, then the unknowns, the degree in x, and the degree in t."""

    times: np.ndarray  # where the slabs meet, with both ends
    slab: np.ndarray  # of each patch
    cells: Cells  # of each patch
    degrees: tuple[int, int]
    unknowns: int

    @classmethod
    def from_description(cls, description: dict[str, Any], unknowns: int) -> SlabModel:
        cells, (across, along) = Cells(**description["cells"]), description["degrees"]
        return cls(description["times"], description["slab"], cells, (across, along), unknowns)

    @classmethod
    def stacked(cls, slabs: list[SlabModel]) -> SlabModel:
        """From single slabs that follow one another."""
        return replace(
            slabs[0],
            times=np.array([slabs[0].times[0], *(own.times[1] for own in slabs)]),
            slab=np.repeat(np.arange(len(slabs)), [len(own.slab) for own in slabs]),
            cells=Cells(*map(np.concatenate, zip(*(own.cells for own in slabs), strict=True))),
        )

    def describe(self) -> dict[str, Any]:
        layout = {"times": self.times, "slab": self.slab, "cells": self.cells._asdict()}
        return {"kind": "patches", "degrees": list(self.degrees), **layout}

    @property
    def shape(self) -> tuple[int, int, int, int]:
        return len(self.slab), self.unknowns, self.degrees[0] + 1, self.degrees[1] + 1

    @property
    def size(self) -> int:
        return int(np.prod(self.shape))

    def columns(self, region: int) -> slice:
        return slice(0, self.size)

    @cached_property
    def _directory(self) -> dict[int, tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """By region: its patches, the places where any of them takes over, and each one's sort key."""
        directory = {}
        for region in np.unique(self.cells.region).tolist():
            own = np.flatnonzero(self.cells.region == region)
            # Half way across any gap, so that a point on an edge may be rounded either way.
            starts = (self.cells.left[own] + np.roll(self.cells.right[own], 1)) / 2
            starts[np.diff(self.slab[own], prepend=-1) > 0] = -np.inf
            borders, ranks = np.unique(starts, return_inverse=True)
            directory[region] = own, borders, self.slab[own] * len(borders) + ranks
        return directory

    def _holding(self, region: int, points: Any, xp: Any) -> Any:
        own, borders, keys = self._directory[region]
        slabs = xp.searchsorted(self.times[1:-1], points[:, 1], side="right").astype(int)
        wanted = slabs * len(borders) + xp.searchsorted(borders, points[:, 0], side="right") - 1
        return xp.asarray(own)[xp.searchsorted(keys, wanted, side="right") - 1]

    def _spans(self, patches: Any, xp: Any) -> list[list[Any]]:
        """Where these patches begin and end, in x and in t."""
        slabs, times = xp.asarray(self.slab)[patches], xp.asarray(self.times)
        return [[xp.asarray(end)[patches] for end in self.cells[:2]], [times[slabs], times[slabs + 1]]]

    def wavenumbers(self, region: int, points: np.ndarray) -> np.ndarray:
        """By point and variable, that of a typical error."""
        spans = self._spans(self._holding(region, points, np), np)
        return np.column_stack([high - low for low, high in spans]) ** -1 * self.degrees

    def frames_at(self, region: int, points: np.ndarray) -> np.ndarray:
        return 2 * (self.wavenumbers(region, points) / self.degrees)[:, None] * np.eye(2)

    def _jets(self, region: int, space: JetSpace, parameters: Any, points: Any, xp: Any) -> Any:
        patches = self._holding(region, points, xp)
        tables = []
        for axis, (low, high) in enumerate(self._spans(patches, xp)):
            places = 2 * (points[:, axis] - low) / (high - low) - 1
            order = max(orders[axis] for orders in space.indices)
            own = derivative_tables(places, self.degrees[axis], order, xp)
            tables.append([table * (2 / (high - low))[:, None] ** k for k, table in enumerate(own)])
        coefficients = xp.asarray(parameters).reshape(self.shape)[patches]
        lines = [xp.einsum("puij,pj->pui", coefficients, table) for table in tables[1]]
        return xp.stack([xp.einsum("pui,pi->pu", lines[b], tables[0][a]) for a, b in space.indices], axis=1)

    def jets_at(self, region: int, space: JetSpace, parameters: np.ndarray, points: np.ndarray) -> np.ndarray:
        return self._jets(region, space, parameters, points, np)

    def values(self, region: int, parameters: Any, points: Any, xp: Any) -> Any:
        return self._jets(region, JetSpace.covering([], 2), parameters, points, xp)[:, 0]

    def bind(self, region: int, space: JetSpace, points: np.ndarray) -> Evaluated:
        return Evaluated(self, region, space, points)

"""A polynomial on each of many patches."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import shapely

from pdebench.bases import legendre
from pdebench.bases.model import Evaluated
from pdebench.formulas.jets import JetSpace
lazy from pdebench.bases.lookup import looked_up

_CHUNK = 2048  # points


@dataclass(frozen=True)
class Polynomials:
    """Each patch's Legendre series, in the coordinates axes @ (x − center) of its frame."""

    centers: np.ndarray
    axes: np.ndarray
    degrees: np.ndarray
    coefficients: np.ndarray  # [patches, unknowns, functions], padded with zeros

    def __getitem__(self, patches: np.ndarray) -> Polynomials:
        degrees = self.degrees[patches]
        functions = legendre.count(int(degrees.max()), self.centers.shape[1])
        return Polynomials(
            self.centers[patches], self.axes[patches], degrees, self.coefficients[patches, :, :functions]
        )

    def jets(self, points: np.ndarray, order: int) -> np.ndarray:
        """[patches, unknowns, derivatives, points], at each patch's own [points, dimension]."""
        series = self.in_frame(points, order)
        return legendre.chain_rule(self.axes, order)[:, None] @ series if order else series

    def in_frame(self, points: np.ndarray, order: int) -> np.ndarray:
        """As `jets`, with the derivatives taken along the frames' axes."""
        degree, (patches, unknowns, functions) = int(self.degrees.max()), self.coefficients.shape
        (table,) = legendre.tabulate(places_in(self.centers, self.axes, points), degree)
        steps = legendre.differentiation(degree, points.shape[-1], order).reshape(-1, functions)
        series = (self.coefficients.reshape(-1, functions) @ steps.T).reshape(patches, -1, functions)
        return (series @ table).reshape(patches, unknowns, -1, points.shape[1])


def places_in(centers: Any, axes: Any, points: Any) -> Any:
    return (points - centers[:, None]) @ axes.swapaxes(1, 2)


@dataclass(frozen=True, eq=False)
class PiecewiseModel:
    """Parameters run over the patches, then the unknowns, then the functions of the patch's degree."""

    regions: np.ndarray
    centers: np.ndarray
    axes: np.ndarray
    degrees: np.ndarray
    outlines: np.ndarray  # points round each patch, one patch after another
    outline_counts: np.ndarray
    unknowns: int

    def describe(self) -> dict[str, Any]:
        return {"kind": "piecewise"} | {name: getattr(self, name) for name in self.__dataclass_fields__}

    @cached_property
    def _is_used(self) -> np.ndarray:
        counts = legendre.count(self.degrees, self.centers.shape[1])
        return np.repeat(np.arange(counts.max()) < counts[:, None, None], self.unknowns, axis=1)

    @cached_property
    def size(self) -> int:
        return int(self._is_used.sum())

    def parameters(self, coefficients: np.ndarray) -> np.ndarray:
        return coefficients[self._is_used]

    def columns(self, region: int) -> slice:
        return slice(0, self.size)

    def _polynomials(self, parameters: np.ndarray) -> Polynomials:
        coefficients = np.zeros(self._is_used.shape)
        coefficients[self._is_used] = parameters
        return Polynomials(self.centers, self.axes, self.degrees, coefficients)

    @cached_property
    def _trees(self) -> dict[int, tuple[np.ndarray, Any]]:
        owners = np.repeat(np.arange(len(self.regions)), self.outline_counts)
        polygons = shapely.polygons(shapely.linearrings(self.outlines, indices=owners))
        members = {
            region: np.flatnonzero(self.regions == region) for region in np.unique(self.regions).tolist()
        }
        return {region: (own, shapely.STRtree(polygons[own])) for region, own in members.items()}

    def patches_at(self, region: int, points: np.ndarray) -> np.ndarray:
        """The region's patch that holds each point, or else the nearest, since outlines cut curves short."""
        if points.shape[1] == 1:
            own = np.flatnonzero(self.regions == region)
            gaps = self.outlines.reshape(-1, 2)[own].ravel()[1:-1].reshape(-1, 2).mean(axis=1)
            return own[np.searchsorted(gaps, points[:, 0])]
        # A region may be a sliver so thin that its two sides became one.
        (own, tree), places = self._trees.get(region) or self._trees[min(self._trees)], shapely.points(points)
        found = np.full(len(points), -1)
        hits = tree.query(places, predicate="intersects")
        found[hits[0]] = hits[1]
        lost = np.flatnonzero(found < 0)
        hits = tree.query_nearest(places[lost], all_matches=False)
        found[lost[hits[0]]] = hits[1]
        return own[found]

    def frames_at(self, region: int, points: np.ndarray) -> np.ndarray:
        return self.axes[self.patches_at(region, points)]

    def jets_at(self, region: int, space: JetSpace, parameters: np.ndarray, points: np.ndarray) -> np.ndarray:
        polynomials, patches = self._polynomials(parameters), self.patches_at(region, points)
        wanted = [legendre.place_of(orders) for orders in space.indices]
        jets = np.empty((len(points), len(space), self.unknowns))
        for start in range(0, len(points), _CHUNK):
            chunk = slice(start, start + _CHUNK)
            own = polynomials[patches[chunk]].jets(points[chunk, None], space.order)
            jets[chunk] = own[:, :, wanted, 0].swapaxes(1, 2)
        return jets

    def values(self, region: int, parameters: Any, points: Any, xp: Any) -> Any:
        if xp is np:
            return self.jets_at(region, JetSpace.covering([], points.shape[1]), parameters, points)[:, 0]
        patches = looked_up(lambda at: self.patches_at(region, at), points)
        centers, axes, coefficients = (
            xp.asarray(own)[patches]
            for own in (self.centers, self.axes, self._polynomials(parameters).coefficients)
        )
        (table,) = legendre.tabulate(
            places_in(centers, axes, points[:, None]), int(self.degrees.max()), xp=xp
        )
        return (coefficients @ table)[..., 0]

    def bind(self, region: int, space: JetSpace, points: np.ndarray) -> Evaluated:
        return Evaluated(self, region, space, points)

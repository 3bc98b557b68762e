"""The least-squares system of one slab. All its patches have the same points, so they share one table."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial.chebyshev import chebpts1

from pdebench.assembly.equations import Terms
from pdebench.assembly.fit import Fit, Units
from pdebench.bases.slabs import Cells, SlabModel, derivative_tables
from pdebench.formulas.jets import JetSpace
from pdebench.formulas.symbolic import Expr, evaluate_columns
from pdebench.geometry.cloud import Cloud
from pdebench.linalg.chain import ChainJacobian, Rows
from pdebench.solvers.marching.line import Line

_WAVENUMBER = 0.7  # of a typical error in a patch's frame, for each degree
_START_WEIGHT = 0.1  # held more firmly, the noise in the starting values rings through the slab


class Stencil(NamedTuple):
    """The points of the square [-1, 1]², inside and on three sides, and the basis there."""

    points: np.ndarray
    table: np.ndarray  # [points, derivatives, functions]
    inside: slice
    left: slice
    right: slice
    bottom: slice
    fitting: np.ndarray  # [points inside, functions]: from values to coefficients


@lru_cache(maxsize=4)
def stencil_of(degrees: tuple[int, int], space: JetSpace) -> Stencil:
    x, t = (chebpts1(degree + 1) for degree in degrees)
    grids = [np.stack(np.meshgrid(*own, indexing="ij"), -1) for own in ((x, t), (-1, t), (1, t), (x, -1))]
    points = np.concatenate([grid.reshape(-1, 2) for grid in grids])
    across, along = (derivative_tables(points[:, k], degrees[k], space.order) for k in (0, 1))
    products = [across[a][:, :, None] * along[b][:, None] for a, b in space.indices]
    table = np.stack(products, axis=1).reshape(len(points), len(space), -1)
    ends = np.cumsum([0, *(grid.size // 2 for grid in grids)]).tolist()
    inside, left, right, bottom = map(slice, ends, ends[1:], strict=False)
    values = table[inside, 0]  # its columns are orthogonal
    return Stencil(points, table, inside, left, right, bottom, values / (values**2).sum(axis=0))


class _Group(NamedTuple):
    """Conditions at the same spots of several patches, or of several pairs of patches."""

    terms: Terms
    cells: np.ndarray  # [sides, patches]
    spots: tuple[slice, ...]  # by side
    known: dict[Expr, Any]


class Slab:
    """Rows run over the groups, then their patches, points and conditions."""

    def __init__(self, line: Line, model: SlabModel, units: Units, before: Fit | None) -> None:
        self.model, self.units, self._line, self._space = model, units, line, line.equations.space
        self.stencil = stencil_of(model.degrees, self._space)
        cells, (start, end) = model.cells, model.times
        times = start + (end - start) * (self.stencil.points[:, 1] + 1) / 2
        self.points = np.stack(np.broadcast_arrays(cells.places(self.stencil.points[:, 0]), times), axis=-1)
        halves = np.c_[cells.widths, np.full(len(cells.left), end - start)] / 2
        chain = 1 / np.prod(halves[:, None] ** np.array(self._space.indices), axis=2)
        self._factors = (
            chain[:, :, None] * units.scales[cells.region, None]
        )  # [patches, derivatives, unknowns]
        self._offsets = units.offsets[cells.region, None]
        self._groups = [
            own for own in self._all_groups(cells, before) if own.cells.size and own.terms.residuals
        ]
        self._weights: list[np.ndarray] = []  # by group: [patches, points, conditions]
        self.least_inertia = 1.0  # of any patch: the share of its terms that are derivatives in time

    def _group(
        self, terms: Terms, cells: Any, *spots: slice, normal: float = 0.0, given: Any = 0.0
    ) -> _Group:
        points = self.points[cells[0], spots[0]].reshape(-1, 2)
        ones = np.ones((len(points), 1))
        return _Group(
            terms, np.array(cells), spots, terms.known_on(Cloud(points, normal * ones, ones, given * ones))
        )

    def _all_groups(self, cells: Cells, before: Fit | None) -> Iterator[_Group]:
        line, stencil = self._line, self.stencil
        for region in line.equations.regions:
            own = np.flatnonzero(cells.region == region)
            yield self._group(line.equations.terms[region], [own], stencil.inside)
            joined = own[:-1][cells.right[own[:-1]] == cells.left[own[1:]]]
            yield self._group(line.joins(region), [joined, joined + 1], stencil.right, stencil.left)
            if before is None:
                yield self._group(line.initial[region], [own], stencil.bottom)
                continue
            jets = before.jets_at(region, self._space, self.points[own, stencil.bottom].reshape(-1, 2))
            for terms in line.handovers(region):
                (given,) = terms.varying(self._space, [jets], []).values()
                yield self._group(terms, [own], stencil.bottom, given=given[:, None])
        for terms, place, normal in line.point_conditions:
            sides, spots = [], []
            for _, region, shift in terms.part.sides:
                gaps = np.abs(np.c_[cells.left, cells.right] - place - np.ravel(shift)[0])
                cell, is_right = divmod(
                    int(np.where(cells.region[:, None] == region, gaps, np.inf).argmin()), 2
                )
                sides.append([cell])
                spots.append(stencil.right if is_right else stencil.left)
            yield self._group(terms, sides, *spots, normal=normal)

    def _values(self, parameters: np.ndarray) -> Iterator[tuple[_Group, dict[Expr, Any]]]:
        (count, channels, size), (patches, unknowns, *_) = self.stencil.table.shape, self.model.shape
        outputs = parameters.reshape(-1, size) @ self.stencil.table.reshape(-1, size).T
        jets = (
            outputs.reshape(patches, unknowns, count, channels).transpose(0, 2, 3, 1) * self._factors[:, None]
        )
        jets[:, :, 0] += self._offsets
        for group in self._groups:
            sides = [jets[own, spot] for own, spot in zip(group.cells, group.spots, strict=True)]
            flat = [side.reshape(-1, channels, unknowns) for side in sides]
            yield group, group.known | group.terms.varying(self._space, flat, [])

    def _slopes(self, group: _Group, values: dict[Expr, Any]) -> np.ndarray:
        """[sides, patches, points, conditions, unknowns, derivatives], in the patches' own frames."""
        (sides, patches), count = group.cells.shape, group.spots[0].stop - group.spots[0].start
        terms = group.terms
        slopes = np.zeros((sides, patches, count, len(terms.slopes), self.model.unknowns, len(self._space)))
        for condition, leaf, slope in terms.slopes_at(values):
            unknown, tag, orders, _ = leaf.payload
            own = np.reshape(slope, (patches, count)) if np.ndim(slope) else slope
            slopes[terms.side_of[tag], :, :, condition, unknown, self._space.indices.index(orders)] = own
        return slopes * self._factors[group.cells].swapaxes(2, 3)[:, :, None, None]

    def weigh(self, parameters: np.ndarray) -> None:
        """Make each residual read as a change of the unknowns, with the slopes at this guess."""
        orders = np.array(self._space.indices)
        gains = np.prod((_WAVENUMBER * np.array(self.model.degrees)) ** orders, axis=1)
        self._weights, inertia = [], np.ones(len(self.points))
        for group, values in self._values(parameters):
            squares = ((self._slopes(group, values) * gains) ** 2).sum(
                axis=(0, 2, 4)
            )  # [patches, conditions, derivatives]
            totals = squares.sum(axis=2) + 1e-300
            weights = totals**-0.5
            if group.terms.part.kind == "interior":
                inertia[group.cells[0]] = np.sqrt(squares[..., orders[:, 1] > 0].sum(axis=2) / totals).max(
                    axis=1
                )
            elif group.terms.part.kind == "initial":
                # Where diffusion outweighs the change in time, the start hardly matters.
                weights *= _START_WEIGHT * inertia[group.cells[0], None]
            self._weights.append(
                np.repeat(weights[:, None], group.spots[0].stop - group.spots[0].start, axis=1)
            )
        self.least_inertia = float(inertia.min())

    def residuals(self, parameters: np.ndarray) -> np.ndarray:
        return np.concatenate(
            [
                evaluate_columns(group.terms.residuals, values, weights[..., 0].size).ravel()
                * weights.ravel()
                for (group, values), weights in zip(self._values(parameters), self._weights, strict=True)
            ]
        )

    def jacobian(self, parameters: np.ndarray) -> ChainJacobian:
        rows, (patches, unknowns, *_) = [], self.model.shape
        size = unknowns * self.stencil.table.shape[2]
        for (group, values), weights in zip(self._values(parameters), self._weights, strict=True):
            slopes = self._slopes(group, values) * weights[..., None, None]
            blocks = [
                own.reshape(*own.shape[:2], -1, len(self._space)) @ self.stencil.table[spot]
                for own, spot in zip(slopes, group.spots, strict=True)
            ]
            rows.append(Rows(group.cells, [block.reshape(len(block), -1, size) for block in blocks]))
        return ChainJacobian(rows, (patches, size))

    def misfits(self, residuals: np.ndarray) -> np.ndarray:
        """By patch, the norm of the residuals that touch it."""
        squares, ends = np.zeros(len(self.points)), np.cumsum([own.size for own in self._weights])
        for group, own in zip(self._groups, np.split(residuals**2, ends[:-1]), strict=True):
            np.add.at(squares, group.cells, own.reshape(1, group.cells.shape[1], -1).sum(axis=2))
        return np.sqrt(squares)

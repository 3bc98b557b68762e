"""Branch and bound: unit cubes are divided wherever bounds show that a formula may hide something.

Along a curve or a surface the cells would multiply without end, so a random share of them stands for the rest
(Knuth, "Estimating the efficiency of backtrack programs", Math. Comp. 29, 1975).
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from pdebench.formulas.intervals import Interval
from pdebench.formulas.symbolic import Expr
from pdebench.heartbeat import beat

_FIRST_SECTIONS = {1: 16, 2: 16, 3: 6, 4: 4, 5: 3}  # by dimension; 1 beyond
_SECTIONS = 4  # along each of at most two axes at a time
_NARROWEST = 3e-12
_FEW = 64  # so many cells are round a point, which may lie outside the domain
_OVERLAP = 1.1  # of a box beyond its cell, for bent charts and for zeros on a cell's face


class Atlas(NamedTuple):
    """Unit cubes, and the symbols' values [n, symbols] at (cube [n], place [n, dimension])."""

    symbols: list[Expr]
    values: Callable[[np.ndarray, np.ndarray], np.ndarray]
    dimension: int
    cubes: int = 1
    allowance: int = 400  # the cells of one cause that are kept in one pass
    matters: Callable[[np.ndarray, np.ndarray], np.ndarray] | None = (
        None  # of boxes [n, symbols], by their ends
    )

    @classmethod
    def of_box(cls, symbols: list[Expr], lower: np.ndarray, upper: np.ndarray) -> Atlas:
        return cls(symbols, lambda _, unit: lower + unit * (upper - lower), len(symbols))

    @property
    def first_width(self) -> float:
        return 1 / _FIRST_SECTIONS.get(self.dimension, 1)


@dataclass(frozen=True)
class Cells:
    cubes: np.ndarray
    centers: np.ndarray  # [cells, dimension], in the unit cube
    widths: np.ndarray
    copies: np.ndarray  # how many cells each stands for
    is_whole: np.ndarray  # whether its neighbours were searched too
    causes: np.ndarray  # the bits that made its parent be divided
    singular: np.ndarray  # those of them that may be singular in the cell itself

    def __len__(self) -> int:
        return len(self.cubes)

    def __getitem__(self, rows: np.ndarray) -> Cells:
        return Cells(*(column[rows] for column in vars(self).values()))

    def edges(self, atlas: Atlas) -> tuple[np.ndarray, np.ndarray]:
        """The values at the centres, and their changes [2, cells, dimension, symbols] to the faces."""
        count, dimension = self.widths.shape
        steps = np.r_[np.zeros((1, dimension)), np.eye(dimension) / 2, -np.eye(dimension) / 2]
        unit = (self.centers + steps[:, None] * self.widths).clip(0, 1).reshape(-1, dimension)
        values = atlas.values(np.tile(self.cubes, len(steps)), unit).reshape(
            len(steps), count, len(atlas.symbols)
        )
        return values[0], (values[1:] - values[0]).reshape(2, dimension, *values.shape[1:]).swapaxes(1, 2)


class Verdict(NamedTuple):
    """By cell."""

    causes: np.ndarray  # a bit for each reason to divide it
    singular: np.ndarray
    axes: np.ndarray  # [cells, dimension]: along which dividing would help


# From the boxes, the reach [cells, dimension, symbols] of each axis, and each cell's share of the whole.
Judge = Callable[[dict[Expr, Interval], np.ndarray, np.ndarray], Verdict]


def subdivided(atlas: Atlas, judge: Judge) -> Cells:
    """The cells that come of dividing and need no more of it."""
    rng, sections = np.random.default_rng(0), round(1 / atlas.first_width)
    cubes, *corners = np.indices((atlas.cubes, *[sections] * atlas.dimension)).reshape(
        atlas.dimension + 1, -1
    )
    centers, ones, none = (
        (np.transpose(corners) + 0.5) / sections,
        np.ones(len(cubes)),
        np.zeros(len(cubes), np.uint64),
    )
    cells = Cells(cubes, centers, np.full(centers.shape, 1 / sections), ones, ones > 0, none, none)
    done = [cells[ones < 0]]
    while len(cells):
        beat()
        values, changes = cells.edges(atlas)
        low, high = (
            values + _OVERLAP * np.nansum(pick(changes, axis=0, initial=0), axis=1)
            for pick in (np.min, np.max)
        )
        boxes = dict(zip(atlas.symbols, map(Interval, low.T, high.T, strict=True), strict=True))
        with np.errstate(all="ignore"):
            causes, singular, axes = judge(
                boxes, np.abs(changes).sum(axis=0), cells.copies * cells.widths.prod(axis=1) / atlas.cubes
            )
        axes = axes & (cells.widths > _NARROWEST) & (causes > 0)[:, None]
        if atlas.matters and 0 < len(rows := np.flatnonzero(axes.any(axis=1))) < _FEW:
            axes[rows] &= atlas.matters(low[rows], high[rows])[:, None]
        is_open = axes.any(axis=1)
        cells = replace(cells, singular=singular & cells.causes)
        done += [
            _thinned(cells[~is_open & (cells.causes > 0) & (own == (cells.singular > 0))], atlas, rng)[0]
            for own in (False, True)
        ]
        parents, rows = _thinned(replace(cells, causes=causes)[is_open], atlas, rng)
        cells = _children(replace(parents, is_whole=parents.copies == 1), axes[is_open][rows])
    return Cells(*map(np.concatenate, zip(*(vars(own).values() for own in done), strict=True)))


def _thinned(cells: Cells, atlas: Atlas, rng: np.random.Generator) -> tuple[Cells, np.ndarray]:
    """Each cause has its own allowance, so that a long front cannot crowd out a small spot."""
    _, groups, counts = np.unique(cells.causes, return_inverse=True, return_counts=True)
    allowance = atlas.allowance / max(len(counts) / 16, 1)
    chances = np.minimum(allowance / counts, 1)[groups]
    rows = np.flatnonzero(rng.random(len(cells)) < chances)
    return replace(cells, copies=cells.copies / chances)[rows], rows


def _children(cells: Cells, axes: np.ndarray) -> Cells:
    """Each is divided along the two widest of its `axes`."""
    for _ in range(2):
        is_cut, widest = axes.sum(axis=1) > 0, (cells.widths * axes).argmax(axis=1)
        counts = np.where(is_cut, _SECTIONS, 1)
        rows = np.repeat(np.arange(len(cells)), counts)
        along = np.eye(axes.shape[1], dtype=bool)[widest[rows]] & is_cut[rows, None]
        steps = np.arange(len(rows)) - (counts.cumsum() - counts)[rows] - (_SECTIONS - 1) / 2
        cells, axes = cells[rows], axes[rows] & ~along
        widths = np.where(along, cells.widths / _SECTIONS, cells.widths)
        cells = replace(cells, centers=cells.centers + along * steps[:, None] * widths, widths=widths)
    return cells

"""Least squares on a row of cells, each with its own parameters, in which few rows link two cells.

This is a frontal QR factorisation; see Björck, Numerical Methods for Least Squares Problems, chapter 6.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, lapack

_PANEL = 32


class Rows(NamedTuple):
    """Groups of rows of one shape. A group touches one cell, or links two."""

    cells: np.ndarray  # [sides, groups]
    values: list[np.ndarray]  # by side: [groups, rows, a cell's parameters]


class _Front(NamedTuple):
    """One cell's rows of R. A link stands for its far side's product with that cell's parameters."""

    triangle: np.ndarray
    open: np.ndarray  # the rows of the links that reach past this cell
    reach: np.ndarray  # the entries of R for those
    closed: np.ndarray  # the rows of the links that end here
    far: np.ndarray  # and their values


@dataclass(frozen=True)
class ChainFactor:
    """R with RᵀR = JᵀJ."""

    fronts: list[_Front]
    link_rows: int

    def solve(self, gradient: np.ndarray) -> np.ndarray:
        pulls, whitened = np.zeros(self.link_rows), []
        for front, own in zip(self.fronts, gradient.reshape(len(self.fronts), -1), strict=True):
            whitened.append(blas.dtrsv(front.triangle, own - pulls[front.closed] @ front.far, trans=1))
            pulls[front.open] += whitened[-1] @ front.reach
        return self.back_substitute(np.array(whitened))

    def back_substitute(self, whitened: np.ndarray) -> np.ndarray:
        """R⁻¹ times [cells, parameters]."""
        links, solution = np.zeros(self.link_rows), np.empty_like(whitened)
        for cell, front in reversed(list(enumerate(self.fronts))):
            solution[cell] = blas.dtrsv(front.triangle, whitened[cell] - front.reach @ links[front.open])
            links[front.closed] = front.far @ solution[cell]
        return solution.ravel()


@dataclass(frozen=True)
class ChainJacobian:
    rows: list[Rows]
    shape: tuple[int, int]  # cells, and parameters in each

    @property
    def gigaflops(self) -> float:
        return sum(2e-9 * own.values[0].size * self.shape[1] for own in self.rows)

    def transposed_times(self, vector: np.ndarray) -> np.ndarray:
        product, start = np.zeros(self.shape), 0
        for cells, values in self.rows:
            groups, count, _ = values[0].shape
            own = vector[start : start + groups * count].reshape(groups, 1, count)
            start += own.size
            for side, block in zip(cells, values, strict=True):
                product[side] += (own @ block)[:, 0]
        return product.ravel()

    def factorize(self) -> ChainFactor:
        """QR, cell by cell. What a cell's rows cannot settle is carried on, in terms of the open links."""
        (count, size), fronts = self.shape, []
        single, opening, far, ends = self._sorted()
        carried, was_open = np.zeros((0, 0)), np.zeros(0, int)
        for cell in range(count):
            closes = ends[was_open] == cell
            closed, kept = was_open[closes], np.count_nonzero(~closes)
            now_open = np.concatenate([was_open[~closes], *(rows for rows, _ in opening[cell])])
            blocks = [carried[:, closes] @ far[closed], *single[cell], *(near for _, near in opening[cell])]
            height, width = sum(map(len, blocks)), size + len(now_open)
            front = np.zeros((max(height, width), width), order="F")
            np.concatenate(blocks, out=front[:height, :size])
            front[: len(carried), size : size + kept] = carried[:, ~closes]
            np.fill_diagonal(front[height - len(now_open) + kept : height, size + kept :], 1)
            front = lapack.dgeqrt(min(_PANEL, width), front, overwrite_a=True)[0]
            triangle, reach = np.asfortranarray(front[:size, :size]), front[:size, size:].copy()
            fronts.append(_Front(triangle, now_open, reach, closed, far[closed]))
            carried, was_open = np.triu(front[size:width, size:]), now_open
        return ChainFactor(fronts, len(ends))

    def _sorted(self) -> tuple[dict[int, list], dict[int, list], np.ndarray, np.ndarray]:
        """By cell its own rows and the links that open there; by link row its far side, and that cell."""
        single, opening = defaultdict(list), defaultdict(list)
        far, ends = [np.zeros((0, self.shape[1]))], list[int]()
        for cells, values in self.rows:
            for group, touched in enumerate(cells.T.tolist()):
                (first, near), *others = sorted(zip(touched, values, strict=True), key=lambda side: side[0])
                if not others:
                    single[first].append(near[group])
                for last, beyond in others:
                    opening[first].append((len(ends) + np.arange(near.shape[1]), near[group]))
                    far.append(beyond[group])
                    ends += [last] * near.shape[1]
        return single, opening, np.concatenate(far), np.array(ends, int)

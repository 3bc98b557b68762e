"""Damped least squares by LAPACK, for a Jacobian that comes in blocks of rows.

A Householder QR factorisation of the damped matrix stays accurate without damping, where the normal
equations do not (Golub and Van Loan, Matrix Computations, chapter 5).
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import blas, lapack

from pdebench.linalg.least_squares import suits_cholesky


class RowBlock(NamedTuple):
    """Some rows of a matrix, which are zero outside `columns`."""

    rows: np.ndarray
    columns: slice
    values: np.ndarray


@dataclass(frozen=True)
class Triangle:
    """An upper triangle R with RᵀR = JᵀJ + diag(d)², and the step that goes with it."""

    triangle: Any
    step: Any

    def solve(self, gradient: Any) -> Any:
        return _solve(self.triangle, gradient)

    def whiten(self, columns: np.ndarray) -> np.ndarray:
        """R⁻ᵀ times `columns`: the squared length of each is its variance under unit noise in every row."""
        return blas.dtrsm(1.0, self.triangle, columns, trans_a=1)


@dataclass(frozen=True)
class DenseJacobian:
    """A matrix given block by block, so that it need never be held whole.

    Blocks that share columns have the same `columns`, except that blocks spanning them all may come last.
    """

    row_blocks: Callable[[], Iterable[RowBlock]]
    size: int  # columns

    def transposed_times(self, vector: np.ndarray) -> np.ndarray:
        product = np.zeros(self.size)
        for row_block in self.row_blocks():
            product[row_block.columns] += blas.dgemv(1.0, row_block.values.T, vector[row_block.rows])
        return product

    def column_norms(self) -> np.ndarray:
        squares = np.zeros(self.size)
        for row_block in self.row_blocks():
            squares[row_block.columns] += np.einsum("ij,ij->j", row_block.values, row_block.values)
        return np.sqrt(squares)

    def factorize(self, r: np.ndarray, d: np.ndarray, q: np.ndarray, norms: np.ndarray) -> Triangle:
        return (suits_cholesky(d, norms) and self._by_cholesky(r, d, q)) or self._by_qr(r, d, q)

    def _by_cholesky(self, r: np.ndarray, d: np.ndarray, q: np.ndarray) -> Triangle | None:
        gram, gradient = _diagonal(d**2), d * q
        for rows, columns, values in self.row_blocks():
            corner = gram[columns, columns]
            updated = blas.dsyrk(1.0, values.T, beta=1.0, c=corner, overwrite_c=True)
            if not corner.flags.f_contiguous:  # BLAS worked on a copy
                corner[...] = updated
            gradient[columns] += blas.dgemv(1.0, values.T, r[rows])
        triangle, failure = lapack.dpotrf(gram, overwrite_a=True)
        return None if failure else Triangle(triangle, -_solve(triangle, gradient))

    def _by_qr(self, r: np.ndarray, d: np.ndarray, q: np.ndarray) -> Triangle:
        """Start from the damping's diagonal, and rotate each block into its own corner of the triangle."""
        triangle, rotated = _diagonal(d), q.copy()
        for rows, columns, values in self.row_blocks():
            row_block = np.empty((len(rows), values.shape[1] + 1), order="F")
            row_block[:, :-1], row_block[:, -1] = values, r[rows]
            _rotate_into(triangle[columns, columns], rotated[columns], row_block)
        return Triangle(triangle, -blas.dtrsv(triangle, rotated))


def _solve(triangle: np.ndarray, vector: np.ndarray) -> np.ndarray:
    return blas.dtrsv(triangle, blas.dtrsv(triangle, vector, trans=1))


def _diagonal(entries: np.ndarray) -> np.ndarray:
    matrix = np.full((len(entries), len(entries)), 0.0, order="F")
    np.fill_diagonal(matrix, entries)
    return matrix


def _rotate_into(triangle: np.ndarray, right: np.ndarray, row_block: np.ndarray) -> None:
    """QR of [triangle, right; row_block], in place.

    This is LAPACK's dtpqrt with dgeqrt for the panels: that one is recursive, and 1.5 times as fast in all.
    """
    size = len(triangle)
    width = size if size <= 64 else min(max(size // 8, 48), 192)
    for start in range(0, size, width):
        end = min(start + width, size)
        own, count = slice(start, end), end - start
        panel = np.empty((count + len(row_block), count), order="F")
        panel[:count], panel[count:] = triangle[own, own], row_block[:, own]
        reflectors, mixing, _ = lapack.dgeqrt(count, panel, overwrite_a=True)
        beside = np.empty((count, size - end + 1), order="F")
        beside[:, :-1], beside[:, -1] = triangle[own, end:], right[own]
        lapack.dtpmqrt(
            0,
            reflectors[count:],
            mixing,
            beside,
            row_block[:, end:],
            trans="T",
            overwrite_a=True,
            overwrite_b=True,
        )
        triangle[own, own], triangle[own, end:], right[own] = (
            reflectors[:count],
            beside[:, :-1],
            beside[:, -1],
        )

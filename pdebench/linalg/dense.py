"""Damped least squares by LAPACK, for a Jacobian that comes in blocks of rows.

A Householder QR factorisation of the damped matrix stays accurate without damping, where the normal
equations do not (Golub and Van Loan, Matrix Computations, chapter 5).
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import blas, lapack

from pdebench.heartbeat import beat
from pdebench.linalg.least_squares import suits_cholesky

# One call to LAPACK cannot be interrupted, so larger jobs go in pieces of about this many operations.
_CALL_OPERATIONS = 3e10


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
        return whitened(self.triangle, columns)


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
            updated = corner
            for piece in _pieces(len(values), values.shape[1] ** 2):
                updated = blas.dsyrk(1.0, values[piece].T, beta=1.0, c=updated, overwrite_c=True)
            if not corner.flags.f_contiguous:  # BLAS worked on a copy
                corner[...] = updated
            gradient[columns] += blas.dgemv(1.0, values.T, r[rows])
        triangle = _cholesky(gram)
        return None if triangle is None else Triangle(triangle, -_solve(triangle, gradient))

    def _by_qr(self, r: np.ndarray, d: np.ndarray, q: np.ndarray) -> Triangle:
        """Start from the damping's diagonal, and rotate each block into its own corner of the triangle."""
        triangle, rotated = _diagonal(d), q.copy()
        for rows, columns, values in self.row_blocks():
            beat(values.nbytes)
            row_block = np.empty((len(rows), values.shape[1] + 1), order="F")
            row_block[:, :-1], row_block[:, -1] = values, r[rows]
            _rotate_into(triangle[columns, columns], rotated[columns], row_block)
        return Triangle(triangle, -blas.dtrsv(triangle, rotated))


def whitened(triangle: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """R⁻ᵀ times `columns`."""
    triangle, result = np.asfortranarray(triangle), np.empty(columns.shape, order="F")
    for piece in _pieces(columns.shape[1], len(triangle) ** 2):
        result[:, piece] = blas.dtrsm(1.0, triangle, columns[:, piece], trans_a=1)
    return result


def _pieces(count: int, operations: float) -> Iterator[slice]:
    """Of `count` items that take so many operations each, with a beat before each piece."""
    length = max(int(_CALL_OPERATIONS / max(operations, 1)), 1)
    for start in range(0, count, length):
        beat()
        yield slice(start, min(start + length, count))


def _cholesky(gram: np.ndarray) -> np.ndarray | None:
    """In place, a block row at a time. None unless the matrix is positive definite."""
    size = len(gram)
    for own in _pieces(size, size**2 / 3):
        above, rest = slice(own.start), slice(own.stop, size)
        if own.start:
            gram[own, own.start :] -= gram[above, own].T @ gram[above, own.start :]
        gram[own, own], failure = lapack.dpotrf(gram[own, own], overwrite_a=True)
        if failure:
            return None
        if own.stop < size:
            gram[own, rest] = blas.dtrsm(1.0, gram[own, own], gram[own, rest], trans_a=1)
    return gram


def _solve(triangle: np.ndarray, vector: np.ndarray) -> np.ndarray:
    return blas.dtrsv(triangle, blas.dtrsv(triangle, vector, trans=1))


def _diagonal(entries: np.ndarray) -> np.ndarray:
    beat(16 * len(entries) ** 2)  # a corner or a part of it may be copied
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
        beat()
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

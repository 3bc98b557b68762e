"""Solutions of damped least-squares problems that stay accurate as the damping vanishes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, lapack

_PANEL = 48
# Forming JᵀJ perturbs it by rounding times its trace, which the damping must outweigh.
_CHOLESKY_LIMIT = 1e-14


class Band(NamedTuple):
    """Some rows of a matrix, which are zero outside `columns`."""

    rows: np.ndarray
    columns: slice
    values: np.ndarray  # in Fortran order


@dataclass(frozen=True)
class Jacobian:
    """A matrix given band by band, so that it need never be held whole.

    Bands that share columns have the same `columns`, except that bands spanning them all may come last.
    """

    bands: Callable[[], Iterable[Band]]
    size: int  # columns

    def transposed_times(self, vector: np.ndarray) -> np.ndarray:
        product = np.zeros(self.size)
        for band in self.bands():
            product[band.columns] += blas.dgemv(1.0, band.values, vector[band.rows], trans=1)
        return product

    def column_norms(self) -> np.ndarray:
        squares = np.zeros(self.size)
        for band in self.bands():
            squares[band.columns] += np.einsum("ij,ij->j", band.values, band.values)
        return np.sqrt(squares)


@dataclass(frozen=True)
class Factor:
    """An upper triangle R with RᵀR = JᵀJ + diag(d)², and the δ that minimises ‖Jδ + r‖² + ‖dδ + q‖²."""

    triangle: np.ndarray
    step: np.ndarray

    def solve(self, gradient: np.ndarray) -> np.ndarray:
        return _solve(self.triangle, gradient)

    def whiten(self, columns: np.ndarray) -> np.ndarray:
        """R⁻ᵀ times `columns`: the squared length of each is its variance under unit noise in every row."""
        return blas.dtrsm(1.0, self.triangle, columns, trans_a=1)


def factorize(jacobian: Jacobian, r: np.ndarray, d: np.ndarray, q: np.ndarray, norms: np.ndarray) -> Factor:
    """By Cholesky while the damping `d` is large against the columns' `norms`, else by QR."""
    if np.sum((norms / d) ** 2) * _CHOLESKY_LIMIT < 1:
        triangle, failure = lapack.dpotrf(_gram(jacobian, d), overwrite_a=True)
        if not failure:
            return Factor(triangle, -_solve(triangle, jacobian.transposed_times(r) + d * q))
    return _by_qr(jacobian, r, d, q)


def _solve(triangle: np.ndarray, vector: np.ndarray) -> np.ndarray:
    return blas.dtrsv(triangle, blas.dtrsv(triangle, vector, trans=1))


def _diagonal(entries: np.ndarray) -> np.ndarray:
    matrix = np.zeros((len(entries), len(entries)), order="F")
    np.fill_diagonal(matrix, entries)
    return matrix


def _gram(jacobian: Jacobian, d: np.ndarray) -> np.ndarray:
    gram = _diagonal(d**2)
    for _, columns, values in jacobian.bands():
        corner = gram[columns, columns]
        updated = blas.dsyrk(1.0, values, beta=1.0, c=corner, trans=1, overwrite_c=True)
        _store(corner, updated)
    return gram


def _by_qr(jacobian: Jacobian, r: np.ndarray, d: np.ndarray, q: np.ndarray) -> Factor:
    """Start from the damping's diagonal, and rotate each band into its own corner of the triangle."""
    triangle, rotated = _diagonal(d), q[:, None].copy()
    for rows, columns, values in jacobian.bands():
        corner = triangle[columns, columns]
        updated, reflectors, panels, _ = lapack.dtpqrt(
            0, min(_PANEL, len(corner)), corner, values, overwrite_a=True
        )
        _store(corner, updated)
        rotated[columns] = lapack.dtpmqrt(0, reflectors, panels, rotated[columns], r[rows, None], trans="T")[
            0
        ]
    return Factor(triangle, -blas.dtrsv(triangle, rotated[:, 0]))


def _store(corner: np.ndarray, updated: np.ndarray) -> None:
    if not corner.flags.f_contiguous:  # LAPACK worked on a copy
        corner[...] = updated

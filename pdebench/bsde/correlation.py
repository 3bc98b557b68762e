"""The lower triangular L with L Lᵀ = C, which turns independent Brownian motions into correlated ones."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import jax.numpy as jnp
import numpy as np

from pdebench.errors import InputError

_TOLERANCE = 1e-8
_DENSE_UP_TO = 200  # dimensions in which a matrix product beats a running sum


@dataclass(frozen=True)
class Mixing:
    """This base class is the identity."""

    def apply(self, increments: Any) -> Any:
        """L w, for a vector w."""
        return increments

    def from_right(self, rows: Any) -> Any:
        """r L, for a vector or for each row of a matrix."""
        return rows

    def undo_from_right(self, row: Any) -> Any:
        """The shortest r with r L = row."""
        return row


@dataclass(frozen=True)
class DenseMixing(Mixing):
    factor: np.ndarray

    def apply(self, increments: Any) -> Any:
        return increments @ self.factor.T

    def from_right(self, rows: Any) -> Any:
        return rows @ self.factor

    def undo_from_right(self, row: Any) -> Any:
        return row @ self._inverse

    @cached_property
    def _inverse(self) -> np.ndarray:
        return np.linalg.pinv(self.factor, rcond=np.sqrt(_TOLERANCE))


@dataclass(frozen=True)
class UniformMixing(Mixing):
    """One correlation for all pairs. Each column of L is constant below the diagonal, so L costs O(d)."""

    correlation: float
    diagonal: np.ndarray
    below: np.ndarray

    def apply(self, increments: Any) -> Any:
        return (self.diagonal - self.below) * increments + jnp.cumsum(self.below * increments)

    def from_right(self, rows: Any) -> Any:
        later = jnp.sum(rows, axis=-1, keepdims=True) - jnp.cumsum(rows, axis=-1)
        return self.diagonal * rows + self.below * later

    def undo_from_right(self, row: Any) -> Any:
        """r = C⁻¹ L row, with the Sherman-Morrison formula for C⁻¹."""
        rho, mixed = self.correlation, self.apply(row)
        return (mixed - rho * jnp.sum(mixed) / (1 + (len(self.below) - 1) * rho)) / (1 - rho)


def mixing_for(correlation: np.ndarray, dimension: int) -> Mixing:
    """`correlation` is one number for every pair, or the matrix."""
    if correlation.ndim:
        return DenseMixing(_factor(correlation))
    rho, least = float(correlation), -1 / max(dimension - 1, 1)
    if not least - 1e-12 <= rho <= 1:
        raise InputError(
            f"{rho:g} between every pair of {dimension} motions gives a matrix that is not positive "
            f"semidefinite; use a number from {least:.6g} to 1"
        )
    if rho == 0 or dimension == 1:
        return Mixing()
    if dimension <= _DENSE_UP_TO or not least + _TOLERANCE < rho < 1 - _TOLERANCE:
        return DenseMixing(_factor(rho + (1 - rho) * np.eye(dimension)))
    # What remains of a variance, and of a covariance, once the first k motions are known.
    covariance = rho * (1 - rho) / (1 + (np.arange(dimension) - 1) * rho)
    diagonal = np.sqrt(1 - rho + covariance)
    return UniformMixing(rho, diagonal, covariance / diagonal)


def _factor(matrix: np.ndarray) -> np.ndarray:
    for i, j in np.argwhere(np.abs(matrix - matrix.T) > _TOLERANCE)[:1]:
        raise InputError(
            f"the matrix must be symmetric, but [{i}][{j}] is {matrix[i, j]:g} and [{j}][{i}] is "
            f"{matrix[j, i]:g}; fill in both triangles alike"
        )
    for i in np.flatnonzero(np.abs(matrix.diagonal() - 1) > _TOLERANCE)[:1]:
        raise InputError(
            f"the diagonal must be 1, but [{i}][{i}] is {matrix[i, i]:g}; put volatilities in 'diffusion'"
        )
    eigenvalues, vectors = np.linalg.eigh(matrix)
    if eigenvalues[0] < -_TOLERANCE * len(matrix):
        raise InputError(
            f"the matrix is not positive semidefinite (its least eigenvalue is {eigenvalues[0]:.3g}), so no "
            f"motions have these correlations; multiplying those off the diagonal by "
            f"{np.floor(1000 / (1 - eigenvalues[0])) / 1000:g} or less would make it so"
        )
    # The QR decomposition of any square root gives Cholesky's factor, and works for a singular matrix too.
    root = vectors * np.sqrt(np.where(eigenvalues > 1e-14 * eigenvalues[-1], eigenvalues, 0))
    upper = np.asarray(np.linalg.qr(root.T, mode="r"))
    return upper.T * np.where(upper.diagonal() < 0, -1, 1)

"""Regularised least squares, and its generalised cross-validation score."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from pdebench.linalg.dense import DenseJacobian, RowBlock


class RidgeFit(NamedTuple):
    weights: np.ndarray
    gcv: float
    residual: float  # the norm of A w + r


def ridge_fit(matrix: np.ndarray, residuals: np.ndarray, ridge: float) -> RidgeFit:
    """Minimise ‖A w + r‖² + ‖ridge D w‖², where D holds the norms of A's columns.

    GCV = n ‖A w + r‖² / (n - tr H)² estimates the mean square residual of a row that is left out. The
    trace of the hat matrix H is m - ‖ridge D R⁻¹‖², with R the triangular factor.
    """
    count, size = matrix.shape
    norms = np.linalg.norm(matrix, axis=0)
    damping = ridge * np.maximum(norms, 1e-8 * norms.max() + 1e-100)
    block = RowBlock(np.arange(count), slice(0, size), matrix)
    factor = DenseJacobian(lambda: [block], size).factorize(residuals, damping, np.zeros(size), norms)
    inverse = np.triu(lapack.dtrtri(factor.triangle)[0])
    freedom = count - size + np.einsum("ij,ij,i->", inverse, inverse, damping**2)
    left = matrix @ factor.step + residuals
    # With less than a row to spare the fit interpolates, and rounding decides the quotient.
    gcv = count * (left @ left + 1e-300) / freedom**2 if freedom > 1 else np.inf
    return RidgeFit(factor.step, float(gcv) if np.isfinite(gcv) else np.inf, float(np.linalg.norm(left)))

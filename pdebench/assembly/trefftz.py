"""The equations, imposed inside each patch. What is left of its polynomials is a small kernel.

Method: Lehrenfeld and Stocker, "Embedded Trefftz discontinuous Galerkin methods", Int. J. Numer. Methods
Eng. 124, 2023. For Laplace's equation in the plane, 2p + 1 of (p + 1)(p + 2)/2 functions remain.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from pdebench.assembly.formulation import Interior
from pdebench.bases import legendre
from pdebench.bases.piecewise import places_in
from pdebench.patches.tiling import Tiling

_PANEL = 32  # LAPACK's workspace allows for so many columns in one blocked Householder step


class Kernels(NamedTuple):
    """Of some patches: `width` solutions of the homogeneous equations, then one for each right side."""

    members: np.ndarray
    width: int
    series: np.ndarray  # [patches, unknowns, functions, columns], in the frame's Legendre polynomials
    spectra: np.ndarray  # the same, in the polynomials that are orthonormal in the mean over the patch
    gigaflops: float


def kernels(
    tiling: Tiling, interior: Interior, slopes: np.ndarray, rights: np.ndarray, units: np.ndarray
) -> Kernels:
    """`slopes` are as in `Linearised`, and `rights` is [patches, equations, right sides, points]."""
    (_, structure, degree), rule, order = interior, interior.sites.rule, interior.sites.order
    axes, dimension = tiling.axes[rule.members], rule.points.shape[2]
    tests = [legendre.count(degree - drop, dimension) for drop in structure.drops]
    trials = [legendre.count(degree - lag, dimension) for lag in structure.lags]
    rows, columns = np.cumsum([0, *tests]), np.cumsum([0, *trials])
    roots = np.sqrt(rule.means)[:, None]

    # A constant coefficient needs no quadrature: its term is a matrix on the Legendre series.
    varies = (slopes != slopes[..., :1]).any(axis=(0, 4))
    to_frame = legendre.chain_rule(axes, order)[:, None, None]
    constant = ((slopes[..., 0] * ~varies)[..., None, :] @ to_frame)[..., 0, :] * units[:, None, :, None]
    orders = legendre.indices(order, dimension).sum(axis=1)
    tabulated = np.flatnonzero(np.isin(orders, [0, *orders[varies.any(axis=(0, 1))]])).tolist()
    tables = legendre.tabulate(places_in(tiling.centers[rule.members], axes, rule.points), degree, tabulated)
    triangles, reflectors = _orthonormalised(tables[0] * roots)
    count, functions, points = tables[0].shape

    transposed = np.zeros(
        (count, rows[-1], columns[-1])
    )  # each, read by columns, is the operator's transpose
    steps = legendre.differentiation(degree, dimension, order)
    onto_tests = None
    if varies.any():
        onto_tests = (
            _reflected(reflectors, np.eye(max(tests), points)[None].repeat(count, axis=0), "N") * roots
        )
    for equation, unknown in np.ndindex(varies.shape[:2]):
        block = transposed[:, rows[equation] : rows[equation + 1], columns[unknown] : columns[unknown + 1]]
        if constant[:, equation, unknown].any():
            operator = np.tensordot(constant[:, equation, unknown], steps, 1)
            block += triangles[:, : tests[equation]] @ operator[:, :, : trials[unknown]]
        if onto_tests is not None and (own := varies[equation, unknown]).any():
            in_frame = to_frame[:, 0, 0, own].swapaxes(1, 2) @ slopes[:, equation, unknown, own]
            in_frame *= units[:, unknown, None, None]
            terms = [
                table * in_frame[:, k, None]
                for k, table in zip(tabulated, tables, strict=True)
                if orders[k] in orders[own]
            ]
            block += onto_tests[:, : tests[equation]] @ sum(terms[1:], terms[0])[
                :, : trials[unknown]
            ].swapaxes(1, 2)
    projected = _reflected(reflectors, (rights * roots[:, None]).reshape(count, -1, points), "T").reshape(
        rights.shape
    )
    # Rounding must not act as a source on a large constant or a rigid motion. So the high degrees' large
    # derivatives are scaled down, and the low degrees come last, where the reflections leave zeros alone.
    degrees = np.concatenate([legendre.indices(degree, dimension)[:size].sum(axis=1) for size in trials])
    falling, scaling = np.argsort(-degrees, kind="stable"), (1.0 + degrees) ** -structure.order
    given = np.concatenate([projected[:, e, :, :n] for e, n in enumerate(tests)], axis=2)
    solved = (
        _solutions((transposed * scaling).take(falling, axis=2), given).take(np.argsort(falling), axis=2)
        * scaling
    )

    series = np.zeros((count, len(trials), functions, solved.shape[1]))
    for unknown, size in enumerate(trials):
        own = solved[:, :, columns[unknown] : columns[unknown + 1]].swapaxes(1, 2)
        series[:, unknown, :size] = own * units[:, unknown, None, None]
    flops = 2 * points * functions**2 * (1 + varies.any(axis=2).sum()) + 3 * columns[-1] * rows[-1] ** 2
    return Kernels(
        rule.members, int(columns[-1] - rows[-1]), series, triangles[:, None] @ series, 1e-9 * count * flops
    )


def _orthonormalised(tables: np.ndarray) -> tuple[np.ndarray, list[tuple[np.ndarray, np.ndarray]]]:
    """The QR factors of each [functions, points]. A patch that fills half its frame defeats Cholesky's."""
    functions = tables.shape[1]
    reflectors = [lapack.dgeqrf(table.T, _PANEL * functions, overwrite_a=1)[:2] for table in tables]
    return np.triu(tables[:, :, :functions].swapaxes(1, 2)), reflectors


def _reflected(
    reflectors: list[tuple[np.ndarray, np.ndarray]], vectors: np.ndarray, transpose: str
) -> np.ndarray:
    """Q or Qᵀ times each of [patches, vectors, points], in place."""
    for own, block in zip(reflectors, vectors, strict=True):
        lapack.dormqr("L", transpose, *own, block.T, _workspace(len(block)), overwrite_c=1)
    return vectors


def _workspace(vectors: int) -> int:
    """A few vectors are reflected faster without blocking, which a small workspace turns off."""
    return vectors if vectors < 12 else _PANEL * vectors + 4160


def _solutions(operators: np.ndarray, rights: np.ndarray) -> np.ndarray:
    """[patches, solutions, columns]: an orthonormal kernel, then the least solution for each right side."""
    count, rows, columns = operators.shape
    width = columns - rows
    solutions = np.zeros((count, width + rights.shape[1], columns))
    solutions[:, np.arange(width), rows + np.arange(width)] = 1
    for operator, right, own in zip(operators, rights, solutions, strict=True):
        reflectors = lapack.dgeqrf(operator.T, _PANEL * rows, overwrite_a=1)[:2]
        particular, is_singular = lapack.dtrtrs(reflectors[0], right.T, trans=1)
        own[width:, :rows] = np.nan if is_singular else particular.T
        lapack.dormqr("L", "N", *reflectors, own.T, _workspace(len(own)), overwrite_c=1)
    return solutions

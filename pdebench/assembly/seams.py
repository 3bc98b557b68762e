"""The rows that join the patches' kernels: weighted Legendre moments of the conditions along each seam.

A value's moments are weighted as in H^(1/2) and a flux's as in H^(−1/2), which measures the misfit's energy.
Plain least squares would leak heat and force, and a slender or floating part multiplies the leak. So the
two lowest moments weigh so much that they hold exactly.
"""

from typing import NamedTuple

import numpy as np

from pdebench.assembly.formulation import SeamSites
from pdebench.assembly.sites import Linearised
from pdebench.assembly.sizes import Sizes
from pdebench.bases import legendre
from pdebench.bases.piecewise import places_in
from pdebench.patches.tiling import Tiling

_EXACT = 1e4  # the weight of a moment that is to hold exactly; its square divides the leak
_FAR_REACHING = 100.0  # the next moments are felt further away than the highest, as (j + 1)^−3
_READING = 1e-6  # readings fix only what the equations leave free, so noise cannot bend the solution


class Moments(NamedTuple):
    """How the residuals at some seams' points become rows."""

    functionals: np.ndarray  # [seams, moments, points]; the values at the two ends may follow the moments
    weights: np.ndarray  # [seams, conditions, moments], for the misfit
    emphasis: np.ndarray  # [seams, 1, moments]: the further factor in the least squares
    is_row: np.ndarray  # [conditions, moments]
    beyond: np.ndarray  # [seams, conditions]: the weight of what the moments do not show

    def rows(self, values: np.ndarray) -> np.ndarray:
        """From [seams, conditions, points, columns] to [seams, rows, columns]."""
        return ((self.functionals[:, None] @ values) * (self.weights * self.emphasis)[..., None])[:, self.is_row]


def moments_of(seams: SeamSites, slopes: np.ndarray, sizes: Sizes) -> Moments:
    rule, patches, count = seams.sites.rule, seams.sites.patches, seams.moments
    means = rule.weights / rule.weights.sum(axis=1, keepdims=True)
    functionals = legendre.tabulate(2 * rule.shares[..., None] - 1, count - 1)[0] * means[:, None]
    degrees = np.append(np.arange(count), max(count, rule.weights.shape[1]))
    wavenumbers = np.hypot(2 * (degrees + 1.5) / seams.lengths[:, None], sizes.wavenumbers[patches].max(axis=0)[:, None])
    orders = legendre.indices(seams.sites.order, rule.points.shape[2]).sum(axis=1)
    typical = np.einsum("smcudp,mp,smu->smcd", np.abs(slopes), means, sizes.units[patches], optimize=False)
    typical *= np.where(orders > 0, sizes.softness[patches][..., None, None], 1)
    terms = typical.sum(axis=0) @ wavenumbers[:, None] ** orders[:, None]
    weights = np.sqrt(degrees + 1) / np.where(terms > 0, terms, np.inf)

    # On a curve, linear functions have higher moments too, which fall off with the bend.
    lowest = (seams.bends[:, None] if count > 1 else 1.0) ** np.maximum(degrees[:-1] - 1, 0) * np.ones((len(means), 1))
    emphasis = 1 + _FAR_REACHING / (degrees[:-1] + 1) ** 3 + _EXACT * lowest
    emphasis = np.full_like(emphasis, _READING) if seams.kind == "data" else emphasis
    is_row, beyond, weights = np.ones((weights.shape[1], count), bool), weights[..., -1], weights[..., :-1]
    if seams.held_at_ends:
        is_held = np.arange(len(is_row)) < seams.held_at_ends
        ends = np.broadcast_to(np.eye(2, means.shape[1]), (len(means), 2, means.shape[1]))
        functionals, emphasis = np.concatenate([functionals, ends], axis=1), emphasis[:, [*range(count), 0, 0]]
        weights = np.concatenate([weights, weights[..., [0, 0]] * is_held[:, None]], axis=2)
        is_row = np.c_[is_row, is_held, is_held]
    return Moments(functionals, weights, emphasis[:, None], is_row, beyond)


def seam_rows(
    seams: SeamSites, linearised: Linearised, moments: Moments, tiling: Tiling, degree: int, series: list[np.ndarray]
) -> list[np.ndarray]:
    """By side, [seams, rows, columns] for the polynomials `series` [seams, unknowns, functions, columns]."""
    sites, blocks = seams.sites, []
    for patches, points, slopes, own in zip(sites.patches, sites.points, linearised.slopes, series, strict=True):
        axes = tiling.axes[patches]
        in_frame = legendre.chain_rule(axes, sites.order).swapaxes(1, 2)[:, None, None] @ slopes
        tables = legendre.tabulate(places_in(tiling.centers[patches], axes, points), degree, range(slopes.shape[3]))
        count, conditions, unknowns, derivatives, size = slopes.shape
        traces = np.concatenate(tables, axis=2).swapaxes(1, 2)[:, None] @ own
        traces = traces.reshape(count, unknowns * derivatives, size, -1).swapaxes(1, 2)
        values = in_frame.reshape(count, conditions, -1, size).transpose(0, 3, 1, 2) @ traces
        blocks.append(moments.rows(values.swapaxes(1, 2)))
    return blocks


def seam_misfits(seams: SeamSites, moments: Moments, residuals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """By seam, the square of the misfit, and the mean misfit: what leaks."""
    count, means = seams.moments, seams.sites.rule.weights
    shown = residuals @ moments.functionals[:, :count].swapaxes(1, 2)
    rest = residuals - shown @ legendre.tabulate(2 * seams.sites.rule.shares[..., None] - 1, count - 1)[0]
    unseen = (rest**2 @ (means / means.sum(axis=1, keepdims=True))[..., None])[..., 0] * moments.beyond**2
    weighted = shown * moments.weights[..., :count]
    return (weighted**2).sum(axis=(1, 2)) + unseen.sum(axis=1), np.abs(weighted[..., 0]).sum(axis=1)

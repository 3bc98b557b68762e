"""The rows that join the patches' kernels: weighted Legendre moments of the conditions along each seam.

A value's moments are weighted as in H^(1/2) and a flux's as in H^(−1/2), which measures the misfit's energy.
Plain least squares would leak heat and force, and a slender or floating part multiplies the leak. So the
lowest moments over each mortar weigh so much that they hold exactly (Bernardi, Maday and Patera's mortar
method, 1994). Exact moments on each seam would lock: a large patch cannot follow many small neighbours.
"""

from typing import NamedTuple

import numpy as np

from pdebench.assembly.formulation import SeamSites
from pdebench.assembly.sites import Linearised
from pdebench.assembly.sizes import Sizes
from pdebench.bases import legendre
from pdebench.bases.piecewise import places_in
from pdebench.patches.tiling import Tiling

EXACT = 1e6  # the weight of a moment that is to hold exactly; its square divides the leak
_MORTAR_MOMENTS = 3  # 1 and s for force and moment, and s² for how a curve departs from its chord
_FAR_REACHING = 4.0  # the weight of the third on a straight mortar: it is felt further away than higher ones
_READING = 1e-6  # readings fix only what the equations leave free, so noise cannot bend the solution


class Moments(NamedTuple):
    """How residuals at some seams' points become rows: a seam's own, then its part in its mortar's."""

    functionals: np.ndarray  # [seams, moments, points]
    weights: np.ndarray  # [seams, conditions, moments]
    beyond: np.ndarray  # [seams, conditions]: the weight of what a seam's own moments do not show
    order: np.ndarray  # of the rows, among conditions × moments
    own_rows: int
    mean_rows: np.ndarray  # those of the mortar's lowest moment

    def rows(self, values: np.ndarray) -> np.ndarray:
        """Not yet weighted. From [seams, conditions, points, columns] to [seams, rows, columns]."""
        return (self.functionals[:, None] @ values).reshape(len(values), -1, values.shape[-1])[:, self.order]

    @property
    def row_weights(self) -> np.ndarray:
        return self.weights.reshape(len(self.weights), -1)[:, self.order]


def moments_of(seams: SeamSites, slopes: np.ndarray, sizes: Sizes, order: int) -> Moments:
    rule, patches, count, spans = seams.sites.rule, seams.sites.patches, seams.moments, seams.mortars.spans
    means, widths = rule.means, np.diff(spans)
    shared = 0 if seams.kind == "data" else min(count, _MORTAR_MOMENTS)
    on_seam = legendre.tabulate(2 * rule.shares[..., None] - 1, count - 1)[0] * means[:, None]
    on_mortar = legendre.tabulate(2 * (spans[:, :1] + widths * rule.shares)[..., None] - 1, _MORTAR_MOMENTS)[
        0
    ]
    functionals = [on_seam, on_mortar[:, :shared] * (widths * means)[:, None]]

    degrees = np.r_[np.arange(count), np.arange(shared), max(count, means.shape[1])]
    lengths = (
        seams.lengths[:, None] / np.c_[np.ones((len(means), count)), widths.repeat(shared, 1), widths**0]
    )
    wavenumbers = np.hypot(2 * (degrees + 1.5) / lengths, sizes.wavenumbers[patches].max(axis=0)[:, None])
    orders = legendre.indices(seams.sites.order, rule.points.shape[2]).sum(axis=1)
    typical = np.einsum("smcudp,mp,smu->smcd", np.abs(slopes), means, sizes.units[patches])
    typical *= np.where(orders > 0, sizes.softness[patches][..., None, None], 1)
    terms = typical.sum(axis=0) @ wavenumbers[:, None] ** orders[:, None]
    # A patch that is thinner than a wave along it holds more of the wave's energy.
    thinness = 1 + 0.5 / (wavenumbers * sizes.widths[patches].min(axis=0)[:, None])
    weights = (
        np.sqrt((degrees + 1) ** max(order - 1, 1) * thinness)[:, None]
        / np.where(terms > 0, terms, np.inf)
        * (_READING if seams.kind == "data" else 1)
    )
    beyond, weights = weights[..., -1], weights[..., :-1]
    weights[..., count : count + 2] *= EXACT
    weights[..., count + 2 :] *= _FAR_REACHING + EXACT * seams.mortars.bends[:, None, None]

    places = np.arange(weights.shape[1] * (count + shared + 2 * bool(seams.held_at_ends))).reshape(
        weights.shape[1], -1
    )
    rows = [
        places[:, :count],
        places[:, count : count + shared],
        places[: seams.held_at_ends, count + shared :],
    ]
    if seams.held_at_ends:  # the two lowest moments of the derivative along the mortar, by parts
        functionals.append(on_mortar[:, :2] * (np.eye(2, means.shape[1]).T @ [-0.5, 0.5]))
        weights = np.concatenate([weights, weights[..., [count, count]]], axis=2)
    return Moments(
        np.concatenate(functionals, axis=1),
        weights,
        beyond,
        np.concatenate(rows, axis=None),
        rows[0].size,
        rows[0].size + np.arange(0, rows[1].size, shared or 1),
    )


def seam_rows(
    seams: SeamSites,
    linearised: Linearised,
    moments: Moments,
    tiling: Tiling,
    degree: int,
    series: list[np.ndarray],
) -> list[np.ndarray]:
    """By side, [seams, rows, columns] for the polynomials `series` [seams, unknowns, functions, columns]."""
    sites, blocks = seams.sites, []
    for patches, points, slopes, own in zip(
        sites.patches, sites.points, linearised.slopes, series, strict=True
    ):
        axes = tiling.axes[patches]
        in_frame = legendre.chain_rule(axes, sites.order).swapaxes(1, 2)[:, None, None] @ slopes
        tables = legendre.tabulate(
            places_in(tiling.centers[patches], axes, points), degree, range(slopes.shape[3])
        )
        count, conditions, unknowns, derivatives, size = slopes.shape
        traces = np.concatenate(tables, axis=2).swapaxes(1, 2)[:, None] @ own
        traces = traces.reshape(count, unknowns * derivatives, size, -1).swapaxes(1, 2)
        values = in_frame.reshape(count, conditions, -1, size).transpose(0, 3, 1, 2) @ traces
        blocks.append(moments.rows(values.swapaxes(1, 2)))
    return blocks


def seam_misfits(seams: SeamSites, moments: Moments, residuals: np.ndarray) -> np.ndarray:
    """By seam, the square of the misfit."""
    count, means = seams.moments, seams.sites.rule.means
    shown = residuals @ moments.functionals[:, :count].swapaxes(1, 2)
    rest = residuals - shown @ legendre.tabulate(2 * seams.sites.rule.shares[..., None] - 1, count - 1)[0]
    unseen = (rest**2 @ means[..., None])[..., 0] * moments.beyond**2
    weighted = shown * moments.weights[..., :count]
    return (weighted**2).sum(axis=(1, 2)) + unseen.sum(axis=1)

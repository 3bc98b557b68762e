"""(J + σM)⁻¹M on patches of one degree: J is the Jacobian at a fit, and M multiplies the derivative in time.

Each polynomial times M is a right side of its own patch, so one factorisation serves every application.
"""

import numpy as np

from pdebench.assembly.fit import Fit
from pdebench.assembly.formulation import Interior
from pdebench.assembly.seam_system import SeamRows, SeamSystem
from pdebench.assembly.sites import Origin
from pdebench.assembly.sizes import Sizes, region_factors
from pdebench.assembly.trefftz import Kernels, kernels
from pdebench.bases import legendre
from pdebench.bases.piecewise import places_in
from pdebench.linalg.multifrontal import SparseQR
from pdebench.posedness.symbols import Symbol, disturbance_scales, inertia
from pdebench.solvers.hp.space import Space
from pdebench.solvers.hp.start import projected
from pdebench.solvers.hp.step import RIDGE, gathered, traces

_AT_REST = 1e-6  # of the largest scale: an unknown that is smaller has none of its own


class Resolvent:
    """Acts on the Legendre series of the unknowns that have mass, weighted by their mean squares."""

    def __init__(self, space: Space, fit: Fit, shift: float) -> None:
        self._space, self._about, self._shift = space, projected(space, fit), shift
        self._origin, scales = (
            Origin(self._about.offsets, fit.constants, 0),
            disturbance_scales(space.formulation.equations, fit).max(axis=0),
        )
        scales = np.where(scales < _AT_REST * scales.max(), scales.max(), scales)
        factors = region_factors(space.formulation.equations, fit.units.offsets[0], fit.constants)
        self._scales, self._has_mass = scales * factors[space.tiling.regions], ~space.lags.all(axis=0)
        _, sizes, series, widths = gathered(space.mapped(self._eliminated, space.interiors))
        of_kernels, of_sources, sources = list[SeamRows](), list[SeamRows](), series[0].shape[2] - widths[0]
        for seams in space.seams:
            linearised = seams.sites.linearised(self._about, self._origin, False)
            moments, *blocks = traces(space, seams, linearised, sizes, series, widths)
            for rows, own in zip((of_kernels, of_sources), blocks, strict=True):
                rows.append(SeamRows(seams, moments, own, np.zeros((*own[0].shape[:2], 1))))
        self._system = SeamSystem(of_kernels, widths)
        self._sources = SeamSystem(of_sources, np.full(len(space), sources))
        self._is_used = np.arange(widths.max()) < widths[:, None]
        self._series = np.zeros(
            (len(space), self._has_mass.sum(), series[0].shape[1], widths.max() + sources)
        )
        for padded, columns, width in zip(self._series, series, widths, strict=True):
            padded[..., :width], padded[..., -sources:] = np.split(columns[self._has_mass], [width], axis=2)
        self._norms = (np.sqrt(space.measures) / scales)[:, self._has_mass, None]
        self.size = len(space) * sources
        self.is_defined = self._system.is_finite and self._sources.is_finite
        if self.is_defined:
            self._factor = SparseQR(widths, self._system.rows, self._system.residuals(self._none()), RIDGE)

    def _none(self) -> np.ndarray:
        return np.zeros((*self._is_used.shape, 1))

    def _eliminated(self, interior: Interior) -> tuple[Kernels, Sizes]:
        (sites, _, degree), space, tiling = interior, self._space, self._space.tiling
        members, orders = sites.rule.members, legendre.indices(sites.order, space.formulation.dimension)
        (slopes,) = sites.linearised(self._about, self._origin, False).slopes
        by_point = np.moveaxis(slopes, -1, 1)
        symbol = Symbol(by_point.reshape(-1, *by_point.shape[2:]), orders)
        found = inertia(space.formulation.equations, tiling.regions[members[0]], symbol)
        mass = (
            np.moveaxis(found[0].reshape(by_point.shape[:4]), 1, -1) if found else np.nan * slopes[..., 0, :]
        )
        slopes[..., 0, :] += self._shift * mass
        places = places_in(tiling.centers[members], tiling.axes[members], sites.rule.points)
        rights = mass[:, :, self._has_mass, None] * legendre.tabulate(places, degree)[0][:, None, None]
        sizes = space.sizes(interior, slopes, self._scales[members])
        rights = rights.reshape(*mass.shape[:2], -1, mass.shape[3])
        return kernels(tiling, interior, slopes, rights, sizes.units), sizes

    def __call__(self, vector: np.ndarray) -> np.ndarray:
        sources = (vector.reshape(self._series.shape[:3]) / self._norms).reshape(len(self._space), -1, 1)
        right, weights, is_used = self._sources.residuals(sources), self._none(), self._is_used
        for _ in range(2):  # the seminormal equations need one correction
            gradient = self._system.transposed_times(right + self._system.residuals(weights), weights)
            weights[is_used] += self._factor.solve(gradient[is_used])
        series = self._series @ np.concatenate([weights, sources], axis=1)[:, None]
        return (series[..., 0] * self._norms).ravel()

"""Patches with their degrees, and the places on them where conditions are imposed."""

from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np

from pdebench.assembly.formulation import Formulation, Interior
from pdebench.assembly.sizes import Sizes, patch_sizes
from pdebench.bases.piecewise import PiecewiseModel
from pdebench.parallel import mapped
from pdebench.patches.tiling import Tiling

# Where a velocity jumps, the pressure is not square-integrable. It counts less on patches below this size.
_FADE_BELOW = 0.01
_WORTH_THREADS = 300  # patches of one unknown


class Space:
    def __init__(self, formulation: Formulation, tiling: Tiling, degrees: np.ndarray) -> None:
        self.formulation, self.tiling, self.degrees = formulation, tiling, degrees
        self.interiors = list(formulation.interiors(tiling, degrees))
        self.model = PiecewiseModel(
            tiling.regions,
            tiling.centers,
            tiling.axes,
            degrees,
            *formulation.tiler.outlines(tiling),
            formulation.unknowns,
        )
        self.seams = [*formulation.seams(tiling, degrees), *formulation.points(tiling, self.model)]

    def mapped[Item, Result](
        self, function: Callable[[Item], Result], batches: Iterable[Item]
    ) -> list[Result]:
        return mapped(function, batches, is_large=len(self) * self.formulation.unknowns**2 > _WORTH_THREADS)

    def __len__(self) -> int:
        return len(self.tiling)

    @cached_property
    def relative_sizes(self) -> np.ndarray:
        return self.tiling.sizes / self.formulation.tiler.extent

    def sizes(self, interior: Interior, slopes: np.ndarray, scales: np.ndarray) -> Sizes:
        """From the unknowns' `scales` on each of these patches."""
        (sites, structure, degree), members = interior, interior.sites.rule.members
        # The energy of a misfit of size 1 on a patch of size h is h^(dimension − order).
        by_size = self.relative_sizes[members, None] ** ((structure.order - self.formulation.dimension) / 2)
        return patch_sizes(
            slopes, self.tiling.axes[members], scales * by_size, structure, degree, sites.order
        )

    @cached_property
    def lags(self) -> np.ndarray:
        """[patches, unknowns]: by how much each unknown's degree is below its patch's."""
        return np.array([structure.lags for structure in self.formulation.structures])[self.tiling.regions]

    @cached_property
    def fades(self) -> np.ndarray:
        """[patches, unknowns]"""
        return np.minimum(self.relative_sizes / _FADE_BELOW, 1)[:, None] ** self.lags

    @cached_property
    def _areas(self) -> np.ndarray:
        areas = np.zeros(len(self))
        for sites, *_ in self.interiors:
            areas[sites.rule.members] = sites.rule.weights.sum(axis=1)
        return areas

    @property
    def filling(self) -> float:
        """The domain's measure, in units of its extent."""
        return float(self._areas.sum() / self.formulation.tiler.extent**self.formulation.dimension)

    @cached_property
    def measures(self) -> np.ndarray:
        """[patches, unknowns]: each patch's share in the mean square of each unknown."""
        shares = self._areas[:, None] * self.fades**2
        return shares / shares.sum(axis=0)

    def mean(self, by_patch: np.ndarray) -> np.ndarray:
        """Over the domain, of [patches, unknowns, ...]."""
        return np.einsum("nu,nu...->u...", self.measures, by_patch)

    def deviation(self, spectra: np.ndarray) -> np.ndarray:
        """From [patches, unknowns, degrees]: each patch's mean, then its norm in each degree."""
        means = spectra[..., 0] - self.mean(spectra[..., 0])
        return np.sqrt(self.mean(means**2 + (spectra[..., 1:] ** 2).sum(axis=2)))

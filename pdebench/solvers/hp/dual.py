"""The sources of the dual problem, whose solution shows how far a misfit on each patch is felt."""

import numpy as np

from pdebench.assembly.formulation import Formulation
from pdebench.assembly.sites import Sites
from pdebench.assembly.structure import Structure
from pdebench.bases import legendre

DUALS = 3  # one source alone may leave a gap or a corner unloaded
_WAVENUMBER = 4.0  # radians across the domain
_GOLDEN_ANGLE = np.pi * (3 - 5**0.5)  # spreads any number of directions and phases evenly


class DualSources:
    """Long waves that share no symmetry with the problem, and so excite every singularity."""

    def __init__(self, formulation: Formulation) -> None:
        equations, self._extent = formulation.equations, formulation.tiler.extent
        self._lower, self._upper = equations.problem.bounds()
        # Each point condition may stand for a balance, which a source has to keep.
        self.count = DUALS + sum(len(own.residuals) for own in equations.terms if own.part.kind == "point")

    def on(self, sites: Sites, structure: Structure, slopes: np.ndarray, scales: np.ndarray) -> np.ndarray:
        """[patches, equations, waves, points], as large as the leading terms of a wave of these `scales`."""
        lower, upper = self._lower, self._upper
        orders = legendre.indices(sites.order, len(lower)).sum(axis=1)
        gains = np.abs(slopes[..., slopes.shape[-1] // 2]) @ ((orders == sites.order) / self._extent**orders)
        amplitudes = (gains @ scales[..., None])[..., 0] * np.equal(structure.drops, structure.order)
        angles = _GOLDEN_ANGLE * np.arange(len(structure.drops) * self.count).reshape(-1, self.count, 1)
        waves = _WAVENUMBER * np.cos(angles + np.pi / 2 * np.arange(len(lower)))
        phases = waves @ ((sites.points[0] - lower) / (upper - lower) - 0.5).swapaxes(1, 2)[:, None]
        return amplitudes[..., None, None] * np.cos(phases + 0.4 * angles)

    def balanced(self, residuals: np.ndarray) -> np.ndarray:
        """[waves, DUALS]: the combinations that leave the least of these [rows, waves]."""
        return np.linalg.eigh(residuals.T @ residuals)[1][:, :DUALS]

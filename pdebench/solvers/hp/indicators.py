"""Each patch's share of the error, from its misfits. The exact solution plays no part.

A misfit spoils its own patch, and pollutes the rest as far as the dual solution is not linear there (Becker
and Rannacher, An optimal control approach to a posteriori error estimation, Acta Numerica 10, 2001).
"""

from dataclasses import dataclass

import numpy as np

from pdebench.bases.piecewise import places_in
from pdebench.solvers.hp.misfits import Misfits
from pdebench.solvers.hp.space import Space
from pdebench.solvers.hp.step import Step

_EPSILON = float(np.finfo(float).eps)
# The error that a unit of misfit stands for, in its patch and elsewhere, as seen on conduction and
# elasticity. A tip's misfit lies in its low moments, which are felt far away.
_LOCAL, _POLLUTION, _TIP_POLLUTION = 0.2, 0.05, 1.0
_ENERGY_BY_ORDER = 4.0  # each further derivative multiplies the energy norm of a low degree by about this
_NEAR_CORNER = 0.1  # of the extent
_LAYER = 0.15  # times p²: a patch that is wider than so many layers cannot show one
_SLACK = 1e-4  # the share of the misfit that the finite weight of the exact moments may let through
_CONSTANT = 1e-13  # a deviation below this share of an unknown's size is rounding
_NEGLIGIBLE = 1e-4  # and one below this share may be all error
_NOISE = 30 * _EPSILON  # of a patch's values: a misfit below this is rounding


@dataclass(frozen=True)
class Indicators:
    """Errors are relative to each unknown's deviation, for the worst unknown."""

    errors: np.ndarray  # by patch: the size of its error
    reach: np.ndarray  # the weight of that in the mean square over the domain
    pollution: np.ndarray  # and its weight in the error that it causes elsewhere
    rates: np.ndarray  # the logarithm of the factor that one more degree gains
    is_noise: np.ndarray
    walls: np.ndarray  # where in its frame a patch meets a wall whose layer it is too thick for, or nan
    rounding: float  # of the solution's own digits
    leak: float  # what the conservation laws miss
    response: float  # the relative change of the solution for a random misfit of size 1 in each row
    deviations: np.ndarray  # by unknown
    scales: np.ndarray  # by unknown: what its error is relative to
    blocks: np.ndarray  # by part, the norm of its misfits

    def total(self, gains: np.ndarray | float = 1.0) -> float:
        """If each patch's error fell by its factor in `gains`."""
        errors = self.errors / gains
        return float(np.linalg.norm(errors * self.reach) + errors @ self.pollution)

    @property
    def shares(self) -> np.ndarray:
        """They add up to the total."""
        own = self.errors * self.reach
        return own**2 / (np.linalg.norm(own) + 1e-300) + self.errors * self.pollution


def indicators_of(space: Space, step: Step, misfits: Misfits) -> Indicators:
    units, by_patch = step.sizes.units, misfits.by_patch
    typical = np.sqrt(space.mean(units**2))
    deviations, scales = _scales(space, step, by_patch, typical)
    relative = (units * space.fades / scales).max(axis=1)
    levels = np.abs(step.iterate.offsets) + np.abs(step.spectra).sum(axis=2) + scales
    noise = _NOISE * (levels / units).max(axis=1) / step.sizes.softness
    leak = max(step.leak - _SLACK * np.linalg.norm(by_patch) - noise.sum(), 0)
    return Indicators(
        errors=by_patch * relative,
        reach=_LOCAL * _reach(space),
        pollution=_pollution(space, step, relative),
        rates=misfits.rates,
        is_noise=by_patch < noise,
        walls=_walls(space, step),
        rounding=2 * _EPSILON * float(space.mean(levels / scales).max()),
        leak=float(leak * (typical / scales).max()),
        response=float((step.response / typical).max()),
        deviations=deviations,
        scales=scales,
        blocks=misfits.by_part,
    )


def _scales(
    space: Space, step: Step, misfits: np.ndarray, typical: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """By unknown: its deviation, and what its error is relative to.

    One that is constant, as far as can be told, is measured by the size at which it would matter.
    """
    deviations, levels = (
        space.deviation(step.spectra),
        np.abs(space.mean(step.spectra[..., 0]) + step.iterate.offsets),
    )
    deviations = np.where(deviations > _CONSTANT * levels, deviations, 0)
    natural = typical * ((deviations / typical).max() or (levels / typical).max() or 1)
    errors = np.sqrt(space.mean((misfits[:, None] * step.sizes.units) ** 2))
    is_constant = deviations <= np.clip(10 * errors, _CONSTANT * natural, _NEGLIGIBLE * natural)
    scales = np.where(is_constant, natural, deviations)
    return np.where(deviations > _CONSTANT * natural, deviations, natural), scales


def _reach(space: Space) -> np.ndarray:
    """A small patch counts as much as an average one, so that values hold everywhere, not just in the mean.

    Towards a corner that cannot be had, and the weight falls with the distance.
    """
    tiling = space.tiling
    distances = np.linalg.norm(tiling.centers - tiling.foci, axis=1) / space.formulation.tiler.extent
    return np.sqrt(space.measures.max(axis=1) + np.fmin(distances / _NEAR_CORNER, 1) ** 2 / len(space))


def _pollution(space: Space, step: Step, relative: np.ndarray) -> np.ndarray:
    """The energy norm of the dual solution beyond its linear part, which the exact moments take care of."""
    curved = step.dual[..., 2:] / step.sizes.units[..., None] * (space.lags == 0)[..., None]
    halves, by_order = space.tiling.halves, _ENERGY_BY_ORDER ** (space.formulation.order - 2)
    energies = (
        np.linalg.norm(curved, axis=(1, 2)) * by_order * np.sqrt(halves.max(axis=1) / halves.min(axis=1))
    )
    pollution = (
        np.where(space.tiling.is_tip, _TIP_POLLUTION, _POLLUTION) * energies / (space.filling * relative)
    )
    for seams in space.seams:  # an error at a point condition moves the whole solution
        pollution[seams.sites.patches] += _LOCAL * (seams.kind == "point")
    return pollution


def _walls(space: Space, step: Step) -> np.ndarray:
    tiling, is_too_thick = space.tiling, step.sizes.layers * step.sizes.widths > _LAYER * space.degrees**2
    places, counts = np.zeros(tiling.centers.shape), np.zeros((len(space), 1))
    surfaces = [own.sites for own in space.seams if own.kind not in ("point", "data")]
    for sites in surfaces if is_too_thick.any() else ():
        is_wall = sites.which < len(space.formulation.equations.terms)
        for patches, points in zip(sites.patches[:, is_wall], sites.points[:, is_wall], strict=True):
            in_frame = places_in(tiling.centers[patches], tiling.axes[patches], points)
            np.add.at(places, patches, in_frame.mean(axis=1))
            np.add.at(counts, patches, 1)
    return np.where(is_too_thick[:, None] & (counts > 0), places.clip(-1, 1), np.nan)

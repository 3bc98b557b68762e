"""Each patch's share of the error, from its misfits. The exact solution plays no part.

A misfit spoils its own patch, and pollutes the rest as far as the dual solution is not linear there
(Becker and Rannacher, "An optimal control approach to a posteriori error estimation", Acta Numerica 10, 2001).
"""

from dataclasses import dataclass

import numpy as np

from pdebench.assembly.seams import seam_misfits
from pdebench.assembly.sites import Iterate, Origin, Sites
from pdebench.bases.piecewise import places_in
from pdebench.solvers.hp.space import Space
from pdebench.solvers.hp.step import Step

EPSILON = float(np.finfo(float).eps)
# The error that a unit of misfit stands for: in its patch, and elsewhere. A tip's misfit lies in its low moments.
_LOCAL, _POLLUTION, _TIP_POLLUTION = 0.2, 0.05, 1.0
_ENERGY_BY_ORDER = 4.0  # each further derivative multiplies the energy norm of a low degree by about this
_LAYER = 0.15  # times p²: a patch that is wider than so many layers cannot show one
_SLACK = 1e-4  # the share of the misfit that the finite weight of the exact moments lets through
_CONSTANT = 1e-13  # a deviation below this share of an unknown's size is rounding
_NOISE = 30 * EPSILON  # of a patch's values: a misfit below this is rounding


@dataclass(frozen=True)
class Indicators:
    """Errors are relative to each unknown's deviation, for the worst unknown."""

    errors: np.ndarray  # by patch: the size of its error
    reach: np.ndarray  # the weight of that in the mean square over the domain
    pollution: np.ndarray  # and its weight in the error that it causes elsewhere
    rates: np.ndarray  # the logarithm of the factor that one more degree gains
    is_noise: np.ndarray
    # [patches, dimension]: where in its frame a patch meets a wall whose layer it is far too thick for, or nan
    walls: np.ndarray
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


def _scales(space: Space, step: Step, misfits: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """By unknown: its deviation, what its error is relative to, and its typical unit.

    One that is constant, as far as can be told, is measured by the size at which it would matter.
    """
    deviations, typical = space.deviation(step.spectra), np.sqrt(space.mean(step.sizes.units**2))
    levels = np.abs(space.mean(step.spectra[..., 0]) + step.iterate.offsets)
    deviations = np.where(deviations > _CONSTANT * levels, deviations, 0)
    natural = typical * ((deviations / typical).max() or (levels / typical).max() or 1)
    errors = np.sqrt(space.mean((misfits[:, None] * step.sizes.units) ** 2))
    is_constant = deviations <= np.clip(10 * errors, _CONSTANT * natural, 1e-4 * natural)
    return (
        np.where(deviations > _CONSTANT * natural, deviations, natural),
        np.where(is_constant, natural, deviations),
        typical,
    )


def examine(space: Space, step: Step, before: Iterate, origin: Origin) -> tuple[Indicators, np.ndarray]:
    """Also the distance from `before`, by unknown."""
    inside, changes = _inside(space, step, before, origin)
    units, degrees = step.sizes.units, space.degrees[:, None]
    lags = np.array([own.lags for own in space.formulation.structures])[space.tiling.regions]
    highest = (
        np.take_along_axis(step.spectra, (degrees - lags)[..., None] - np.arange(4), axis=2)
        / units[..., None]
    )
    # Two degrees at a time, since a symmetric solution has only every other one.
    tails, lower = (np.linalg.norm(highest[..., k : k + 2], axis=(1, 2)) + 1e-300 for k in (0, 2))
    squares, blocks = inside**2, np.zeros(len(space.formulation.terms))
    np.add.at(blocks, space.tiling.regions, squares)
    for sites, misfits in _on_seams(space, step, origin):
        # The patch that is less resolved is to blame.
        blame = (tails[sites.patches] / tails[sites.patches].max(axis=0)) ** 2
        np.add.at(squares, sites.patches, misfits * blame / blame.sum(axis=0))
        np.add.at(blocks, sites.which, misfits)
    misfits = np.sqrt(squares + (0.3 * tails * np.minimum(tails / lower, 1) ** 0.5) ** 2)

    deviations, scales, natural = _scales(space, step, misfits)
    relative = (units * space.fades / scales).max(axis=1)
    curved = np.linalg.norm(step.spectra[..., 2:] / units[..., None], axis=(1, 2))
    rates = (np.log(lower / tails) / 2 + np.log(curved / misfits + 1e-300) / (space.degrees - 1)) / 2
    levels = (np.abs(step.iterate.offsets) + np.abs(step.spectra).sum(axis=2) + scales) / units
    noise = _NOISE * levels.max(axis=1) / step.sizes.softness
    # The dual problem is −Δz = a wave of size 1 / extent², in the same units as the misfits.
    dual = np.linalg.norm(step.dual[..., 2:] / units[..., None] * (lags == 0)[..., None], axis=(1, 2))
    halves = space.tiling.halves  # from here on, `dual` is the root of an energy
    dual *= (
        _ENERGY_BY_ORDER ** (space.formulation.order - 2) * (halves.max(axis=1) / halves.min(axis=1)) ** 0.5
    )
    pollution = np.where(space.tiling.is_tip, _TIP_POLLUTION, _POLLUTION) * dual / (space.filling * relative)
    for seams in space.seams:  # an error at a point condition moves the whole solution
        pollution[seams.sites.patches] += _LOCAL * (seams.kind == "point")
    indicators = Indicators(
        errors=misfits * relative,
        reach=_LOCAL * _reach(space),
        pollution=pollution,
        rates=np.clip(np.nan_to_num(rates), 0.1, 2.5),
        walls=_walls(space, step),
        is_noise=misfits < noise,
        rounding=2 * EPSILON * float(space.mean(levels * units / scales).max()),
        leak=float(
            max(step.leak - _SLACK * np.linalg.norm(misfits) - noise.sum(), 0) * (natural / scales).max()
        ),
        response=float((step.response / natural).max()),
        deviations=deviations,
        scales=scales,
        blocks=np.sqrt(blocks),
    )
    return indicators, changes


def _reach(space: Space) -> np.ndarray:
    """A small patch counts as much as an average one, so that values hold everywhere and not just in the mean.

    Towards a corner that cannot be had, and the weight falls with the distance.
    """
    tiling = space.tiling
    distances = np.linalg.norm(tiling.centers - tiling.foci, axis=1) / space.formulation.tiler.extent
    return np.sqrt(space.measures.max(axis=1) + np.fmin(10 * distances, 1) ** 2 / len(space))


def _walls(space: Space, step: Step) -> np.ndarray:
    """A polynomial of degree p can show a layer of about 1 / p² of its patch."""
    tiling, is_too_thick = space.tiling, step.sizes.layers * step.sizes.widths > _LAYER * space.degrees**2
    places, counts = np.zeros(tiling.centers.shape), np.zeros((len(space), 1))
    for sites in (
        seams.sites for seams in space.seams if is_too_thick.any() and seams.kind not in ("point", "data")
    ):
        is_wall = sites.which < len(space.formulation.equations.terms)
        for patches, points in zip(sites.patches[:, is_wall], sites.points[:, is_wall], strict=True):
            np.add.at(
                places, patches, places_in(tiling.centers[patches], tiling.axes[patches], points).mean(axis=1)
            )
            np.add.at(counts, patches, 1)
    return np.where(is_too_thick[:, None] & (counts > 0), places.clip(-1, 1), np.nan)


def _on_seams(space: Space, step: Step, origin: Origin) -> list[tuple[Sites, np.ndarray]]:
    def measure(index: int) -> tuple[Sites, np.ndarray]:
        sites, now = space.seams[index].sites, step.iterate
        residuals = sites.residuals(sites.jets(now.polynomials), now.offsets, now.constants, origin)
        return sites, seam_misfits(space.seams[index], step.moments[index], residuals)

    return space.mapped(measure, (index for index, own in enumerate(space.seams) if own.kind != "data"))


def _inside(space: Space, step: Step, before: Iterate, origin: Origin) -> tuple[np.ndarray, np.ndarray]:
    """The residual that the test polynomials do not see."""
    now = step.iterate
    misfits, changes = np.zeros(len(space)), np.zeros((len(space), len(now.offsets)))

    def measure(sites: Sites) -> None:
        members, jets = sites.rule.members, sites.jets(now.polynomials)
        means = (sites.rule.weights / sites.rule.weights.sum(axis=1, keepdims=True))[..., None]
        squares = (sites.residuals(jets, now.offsets, now.constants, origin) ** 2 @ means)[..., 0]
        misfits[members] = np.sqrt((squares / (step.sizes.terms[members] ** 2 + 1e-300)).sum(axis=1))
        gaps = jets[0, :, :, 0] - before.polynomials[members].jets(sites.points[0], 0)[:, :, 0]
        changes[members] = ((gaps + (now.offsets - before.offsets)[:, None]) ** 2 @ means)[..., 0]

    space.mapped(measure, (sites for sites, *_ in space.interiors))
    return misfits, np.sqrt(space.mean(changes))

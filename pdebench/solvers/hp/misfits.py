"""How far a step's solution misses its equations and conditions on each patch, in the patch's own units."""

from typing import NamedTuple

import numpy as np

from pdebench.assembly.formulation import Interior
from pdebench.assembly.seams import seam_misfits
from pdebench.assembly.sites import Iterate, Origin, Sites
from pdebench.solvers.hp.space import Space
from pdebench.solvers.hp.step import Step

# A series' next terms, as a share of its last ones times their decay. They show what no residual does,
# such as an error along a thin insulated patch.
_NEXT_TERMS = 0.3


class Misfits(NamedTuple):
    by_patch: np.ndarray
    by_part: np.ndarray
    rates: np.ndarray  # by patch: the logarithm of the factor that one more degree gains
    changes: np.ndarray  # by unknown: the distance from the iterate before


def misfits_of(space: Space, step: Step, before: Iterate, origin: Origin) -> Misfits:
    spectra = step.spectra / step.sizes.units[..., None]
    highest = np.take_along_axis(
        spectra, (space.degrees[:, None] - space.lags)[..., None] - np.arange(4), axis=2
    )
    # Two degrees at a time, since a symmetric solution has only every other one.
    tails, lower = (np.linalg.norm(highest[..., k : k + 2], axis=(1, 2)) + 1e-300 for k in (0, 2))
    (squares, changes), by_part = _inside(space, step, before, origin), np.zeros(len(space.formulation.terms))
    np.add.at(by_part, space.tiling.regions, squares)
    for sites, own in _on_seams(space, step, origin):
        blame = (tails[sites.patches] / tails[sites.patches].max(axis=0)) ** 2  # on the less resolved patch
        np.add.at(squares, sites.patches, own * blame / blame.sum(axis=0))
        np.add.at(by_part, sites.which, own)
    by_patch = np.sqrt(squares + (_NEXT_TERMS * tails) ** 2 * np.minimum(tails / lower, 1))
    # The rate over the last degrees is noisy, and that over all of them is hopeful.
    overall = np.log(np.linalg.norm(spectra[..., 2:], axis=(1, 2)) / by_patch + 1e-300) / (space.degrees - 1)
    rates = np.clip(np.nan_to_num((np.log(lower / tails) / 2 + overall) / 2), 0.1, 2.5)
    return Misfits(by_patch, np.sqrt(by_part), rates, changes)


def _on_seams(space: Space, step: Step, origin: Origin) -> list[tuple[Sites, np.ndarray]]:
    def measure(index: int) -> tuple[Sites, np.ndarray]:
        sites, now = space.seams[index].sites, step.iterate
        residuals = sites.residuals(sites.jets(now.polynomials), now.offsets, now.constants, origin)
        return sites, seam_misfits(space.seams[index], step.moments[index], residuals)

    return space.mapped(measure, (index for index, own in enumerate(space.seams) if own.kind != "data"))


def _inside(space: Space, step: Step, before: Iterate, origin: Origin) -> tuple[np.ndarray, np.ndarray]:
    """The square of the residual that the test polynomials do not see, and the distance from `before`."""
    now = step.iterate
    misfits, changes = np.zeros(len(space)), np.zeros((len(space), len(now.offsets)))

    def measure(interior: Interior) -> None:
        sites = interior.sites
        members, jets = sites.rule.members, sites.jets(now.polynomials)
        means = sites.rule.means[..., None]
        squares = (sites.residuals(jets, now.offsets, now.constants, origin) ** 2 @ means)[..., 0]
        misfits[members] = (squares / (step.sizes.terms[members] ** 2 + 1e-300)).sum(axis=1)
        gaps = jets[0, :, :, 0] - before.polynomials[members].jets(sites.points[0], 0)[:, :, 0]
        changes[members] = ((gaps + (now.offsets - before.offsets)[:, None]) ** 2 @ means)[..., 0]

    space.mapped(measure, space.interiors)
    return misfits, np.sqrt(space.mean(changes))

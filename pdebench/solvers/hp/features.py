"""Narrow features on steady patches: the first ones have points in them, and none loses their integral."""

import numpy as np

from pdebench.assembly.equations import Equations
from pdebench.assembly.fit import Fit
from pdebench.assembly.formulation import Formulation
from pdebench.assembly.sites import Origin
from pdebench.assembly.weighting import LOWEST_MODE, natural_sizes
from pdebench.bases.piecewise import PiecewiseModel
from pdebench.geometry.draws import fixed_draw
from pdebench.patches.tiling import Refinement, Tiler, Tiling
from pdebench.problems.survey import Survey
from pdebench.solvers.hp.level import Level

_MOST_HALVINGS, _MOST_PATCHES = 45, 3000
_CROSSED, _AS_LONG = 0.3, 0.6  # shares of the largest among a frame's axes


def with_features(equations: Equations, tiler: Tiler, tiling: Tiling) -> Tiling:
    pairs = zip(equations.terms, equations.surveys, strict=True)
    surveys = [(side, own) for terms, own in pairs if own and len(own.cloud) for side in terms.part.sides]
    most = len(tiling) + _MOST_PATCHES
    for _ in range(_MOST_HALVINGS if surveys and len(tiling) else 0):
        zeros, cuts = 0 * tiling.regions, np.full(tiling.centers.shape, np.nan)
        model = PiecewiseModel(tiling.regions, tiling.centers, tiling.axes, zeros, *tiler.outlines(tiling), 1)
        for side, own in surveys:
            cuts[_too_wide(tiling, own, model.patches_at(side.region, own.cloud.points + side.shift))] = 0
        with np.errstate(all="ignore"):
            finer = tiler.refined(tiling, Refinement(zeros, cuts))[0]
        if not len(tiling) < len(finer) <= most:
            break
        tiling = finer
    return tiling


def _too_wide(tiling: Tiling, own: Survey, patches: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Patches, and the axes of their frames to halve. `patches` hold the survey's points."""
    rows, directions = np.nonzero((own.coarseness(tiling.axes[patches]) > 1) & own.is_whole[:, None])
    patches = patches[rows]
    halves, spans = tiling.halves[patches], own.spans[rows, directions, :, None]
    if own.spans.shape[1] < halves.shape[1]:  # a spot on a wall is felt as far in as it is wide
        rows, axes = np.nonzero(halves > _AS_LONG * halves.max(axis=1, keepdims=True))
        return patches[rows], axes
    crossed = np.abs(tiling.axes[patches] @ spans)[..., 0] * halves
    return patches, (halves * (crossed > _CROSSED * crossed.max(axis=1, keepdims=True))).argmax(axis=1)


def aliasing(formulation: Formulation, level: Level, fit: Fit) -> float:
    """The relative error from what a finer rule adds to each patch's integral of the equations.

    Where the edge of a narrow source crosses a patch, its own Gauss points misjudge the source's strength,
    and no misfit at those points shows it.
    """
    equations, problem, iterate = formulation.equations, formulation.equations.problem, level.iterate
    regions = [r for r in equations.regions if (own := equations.surveys[r]) and len(own.cloud)]
    if not regions or formulation.dimension < 2:
        return 0.0
    sizes = np.full((len(equations.regions), formulation.unknowns), np.inf)
    for region in regions:
        terms, points = equations.terms[region], problem.interiors[region].sample(64, fixed_draw).points
        values = problem.at(points) | terms.solution_at(fit, points)
        sizes[region] = natural_sizes(equations, terms, values, fit.units.largest_scales)
    origin, squares = Origin(iterate.offsets, iterate.constants, 0), 0.0
    for sites, *_ in formulation.interiors(level.tiling, 3 * iterate.polynomials.degrees // 2 + 2):
        residuals = sites.residuals(
            sites.jets(iterate.polynomials), iterate.offsets, iterate.constants, origin
        )
        squares += np.sum(((residuals @ sites.rule.weights[..., None])[..., 0] / sizes[sites.which]) ** 2)
    return float(LOWEST_MODE * np.sqrt(squares) / sum(map(problem.layout.measure, equations.regions)))

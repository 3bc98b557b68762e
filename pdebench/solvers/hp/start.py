"""Which problems patches can solve, where the first ones meet, and where Newton's method starts."""

import numpy as np

from pdebench.assembly.equations import Equations
from pdebench.assembly.fit import Fit
from pdebench.assembly.sites import Iterate
from pdebench.assembly.stops import stops_along
from pdebench.assembly.structure import structure_of
from pdebench.bases import legendre
from pdebench.bases.piecewise import PiecewiseModel, Polynomials, places_in
from pdebench.formulas.jets import JetSpace
from pdebench.formulas.symbolic import evaluate_columns
from pdebench.geometry.draws import fixed_draw
from pdebench.geometry.partition import HAIR
from pdebench.patches.line import LineTiler
from pdebench.patches.plane import PlaneTiler
from pdebench.patches.tiling import Refinement, Tiler, Tiling
from pdebench.solvers.hp.space import Space

_HAIRS = (HAIR, 3e-8, 1e-6)
_GUESS_DEGREE = 6
_MOST_HALVINGS, _MOST_PATCHES = 45, 3000  # that are added for narrow features


def obstacle(equations: Equations) -> str | None:
    """Why a steady problem cannot be solved on patches, if it cannot."""
    problem = equations.problem
    if len(problem.coordinates) > 2:
        return "it solves steady problems with one or two coordinates"
    structures = [structure_of(part, len(problem.unknowns)) for part in problem.interiors]
    if not all(own and own.order for own in structures):
        return "it needs differential equations, exactly one for each unknown"
    if problem.data and (problem.is_partly_free or not problem.guesses):
        return "it uses readings only for the constants in 'infer', and not in place of boundary conditions"
    return "it does not take constraints=hard" if equations.ansatz else None


def first_patches(equations: Equations) -> tuple[Tiler, Tiling]:
    """Edges that were typed with a few digits may cross where they were meant to coincide.

    If the patches then do not fit together, surfaces are taken as one over a greater distance.
    """
    problem = equations.problem
    cuts = [stops_along(equations, axis) for axis in range(len(problem.coordinates))]
    for hair in _HAIRS:
        tiler: Tiler = LineTiler(problem) if len(cuts) == 1 else PlaneTiler(problem, hair)
        with np.errstate(all="ignore"):
            tiling = tiler.first(cuts)
        if tiler.is_sound(tiling):
            break
    return tiler, _with_features(equations, tiler, tiling) if len(tiling) else tiling


def _with_features(equations: Equations, tiler: Tiler, tiling: Tiling) -> Tiling:
    """Patches are divided until each has points in the narrow features that it holds."""
    surveys = [
        (side, own)
        for terms, own in zip(equations.terms, equations.surveys, strict=True)
        for side in terms.part.sides
        if own and len(own.cloud)
    ]
    most = len(tiling) + _MOST_PATCHES
    for _ in range(_MOST_HALVINGS if surveys else 0):
        model = PiecewiseModel(
            tiling.regions, tiling.centers, tiling.axes, 0 * tiling.regions, *tiler.outlines(tiling), 1
        )
        cuts = np.full(tiling.centers.shape, np.nan)
        for side, own in surveys:
            patches = model.patches_at(side.region, own.cloud.points + side.shift)
            rows, directions = np.nonzero((own.coarseness(tiling.axes[patches]) > 1) & own.is_whole[:, None])
            steps = np.abs(tiling.axes[patches[rows]] @ own.spans[rows, directions, :, None])[..., 0]
            # The frame's longest side is cut, of those that the feature's direction crosses.
            crossed = steps * tiling.halves[patches[rows]]
            is_crossed = crossed > 0.3 * crossed.max(axis=1, keepdims=True)
            cuts[patches[rows], (is_crossed * tiling.halves[patches[rows]]).argmax(axis=1)] = 0
            if own.spans.shape[1] < cuts.shape[1]:  # a spot on a wall is felt as far in as it is wide
                cuts[patches[rows]] = np.where(
                    tiling.halves[patches[rows]]
                    > 0.6 * tiling.halves[patches[rows]].max(axis=1, keepdims=True),
                    0,
                    np.nan,
                )
        with np.errstate(all="ignore"):
            finer = tiler.refined(tiling, Refinement(0 * tiling.regions, cuts))[0]
        if not len(tiling) < len(finer) <= most:
            break
        tiling = finer
    return tiling


def starting_values(equations: Equations) -> np.ndarray:
    """Rest, unless all the values prescribed for an unknown have one sign, as temperatures do: their mean."""
    problem = equations.problem
    prescribed: list[list[float]] = [[] for _ in problem.unknowns]
    for part in problem.parts:
        for unknown, value in filter(None, (condition.dirichlet for condition in part.conditions)):
            cloud = part.sample(16, fixed_draw)
            column = evaluate_columns([value], problem.on(cloud) | problem.guessed, len(cloud))
            prescribed[unknown] += column[np.isfinite(column)].tolist()
    return np.array([np.mean(own) if own and min(own) * max(own) > 0 else 0.0 for own in prescribed])


def level_iterate(space: Space, offsets: np.ndarray, constants: np.ndarray) -> Iterate:
    zeros = np.zeros((len(space), len(offsets), 1))
    return Iterate(
        offsets, Polynomials(space.tiling.centers, space.tiling.axes, 0 * space.degrees, zeros), constants
    )


def projected(space: Space, fit: Fit) -> Iterate:
    """The polynomials nearest to another solver's fit."""
    tiling, dimension, unknowns = space.tiling, space.formulation.dimension, space.formulation.unknowns
    coefficients = np.zeros((len(space), unknowns, legendre.count(_GUESS_DEGREE, dimension)))
    for region in np.unique(tiling.regions).tolist():
        for rule in space.formulation.tiler.rules(
            tiling, np.flatnonzero(tiling.regions == region), _GUESS_DEGREE + 1
        ):
            own, points = rule.members, rule.points.reshape(-1, dimension)
            values = fit.jets_at(region, JetSpace.covering([], dimension), points).reshape(
                len(own), -1, unknowns
            )
            (table,) = legendre.tabulate(
                places_in(tiling.centers[own], tiling.axes[own], rule.points), _GUESS_DEGREE
            )
            coefficients[own] = values.swapaxes(1, 2) @ np.linalg.pinv(table)
    degrees = np.full(len(space), _GUESS_DEGREE)
    return Iterate(
        np.zeros(unknowns), Polynomials(tiling.centers, tiling.axes, degrees, coefficients), fit.constants
    )

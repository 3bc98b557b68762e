"""Which problems patches can solve, where the first ones meet, and where Newton's method starts."""

import numpy as np

from pdebench.assembly.equations import Equations
from pdebench.assembly.fit import Fit
from pdebench.assembly.sites import Iterate
from pdebench.assembly.stops import stops_along
from pdebench.assembly.structure import structure_of
from pdebench.bases import legendre
from pdebench.bases.piecewise import Polynomials, places_in
from pdebench.formulas.jets import JetSpace
from pdebench.formulas.symbolic import evaluate_columns
from pdebench.geometry.draws import fixed_draw
from pdebench.geometry.partition import HAIR
from pdebench.patches.line import LineTiler
from pdebench.patches.plane import PlaneTiler
from pdebench.patches.tiling import Tiler, Tiling
from pdebench.solvers.hp.features import with_features
from pdebench.solvers.hp.space import Space

_HAIRS = (HAIR, 3e-8, 1e-6)
_GUESS_DEGREE = 6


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
    cuts, gradings = map(
        list, zip(*(stops_along(equations, k) for k in range(len(problem.coordinates))), strict=True)
    )
    for hair in _HAIRS:
        tiler: Tiler = LineTiler(problem) if len(cuts) == 1 else PlaneTiler(problem, hair)
        with np.errstate(all="ignore"):
            tiling = tiler.first(cuts, gradings)
        if tiler.is_sound(tiling):
            break
    return tiler, with_features(equations, tiler, tiling)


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

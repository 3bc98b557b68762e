"""hp-refinement: how much each patch has to gain, and whether by its degree, by halving, or by rings.

A patch whose series falls fast gets a higher degree, and any other is divided (Mavriplis, "Adaptive mesh
strategies for the spectral element method", Comput. Methods Appl. Mech. Eng. 116, 1994).
"""

import math

import numpy as np

from pdebench.assembly.formulation import Formulation
from pdebench.bases import legendre
from pdebench.bases.piecewise import Polynomials, places_in
from pdebench.patches.tiling import GRADING, Refinement, Tiling
from pdebench.solvers.hp.indicators import Indicators

# Rates are the logarithm of the factor that one degree gains.
_SINGULAR = 0.9  # a patch at a corner that converges more slowly is graded
_SLOW = 0.4  # and any other is halved
_RING_RATE = 0.75  # of a patch in a ring
_HALVING_RATE = 0.35  # what halving adds to the rate
_FIRST_SHARE = 0.01  # the share of a singular corner's patch if it were as large as the domain
_RING_GAIN = 3.0  # the logarithm of what a ring gains over a tip of its size, by lying off the corner
_SPARE_DEGREES = 3  # a patch's degree may pass the least by this, and by one for each digit that is sought
_MOST_DEGREE = {1: 30, 2: 22}  # by dimension; beyond it rounding grows faster than the error falls
_TOWARDS = 0.6  # how far a cut moves from the middle to where the solution varies most
_POLLUTED = 0.03  # while the indicators are above this, layers at walls are resolved first
# In a frame that runs from −1 to 1. A wall that bends into its patch is cut along its length too.
_AT_WALL, _FLAT_WALL, _WALL_CUT = 0.5, 0.9, 0.55
_MOST_RINGS = 8  # in one round
_ONE_SIDED = 1.5  # a patch is cut across one axis only, if the solution varies this much faster along it
_PROBING_ORDER = 4  # of the derivatives that show where and which way a solution varies


def refined(
    formulation: Formulation, tiling: Tiling, solution: Polynomials, indicators: Indicators, gain: float
) -> tuple[Tiling, np.ndarray, np.ndarray]:
    """The patches that should divide the indicators' total by `gain`, their degrees, and their parents."""
    degrees, rates, tiler = solution.degrees, indicators.rates, formulation.tiler
    goal = indicators.total() / gain + 1e-300
    needs = np.log(_gains(indicators, goal))
    walls = np.where((indicators.errors > _POLLUTED / 10)[:, None], indicators.walls, np.nan)
    if indicators.total() > _POLLUTED and not np.isnan(walls).all():
        # A layer that is not resolved makes the whole solution oscillate, and every patch would ask for more.
        nearness = np.abs(walls)
        others = np.where(nearness.max(axis=1, keepdims=True) < _FLAT_WALL, 0, np.nan)
        cuts = np.where(nearness > _AT_WALL, _WALL_CUT * np.sign(walls), others)
        new, parents = tiler.refined(tiling, Refinement(0 * degrees, cuts))
        if len(new) > len(tiling):
            return new, degrees[parents], parents
    most = min(
        round(formulation.least_degree + _SPARE_DEGREES - math.log10(goal)),
        _MOST_DEGREE[formulation.dimension],
    )
    raised = degrees + np.ceil(needs / rates - 0.2).astype(int)
    raised += not needs.any()  # nothing but rounding is left, and one more degree confirms it
    can_shrink = tiling.sizes > 4 * tiler.smallest
    is_graded = (needs > 0.5) & tiling.is_tip & ((rates < _SINGULAR) | (raised > most)) & can_shrink
    is_halved = (needs > 0.5) & ~is_graded & ((rates < _SLOW) | (raised > most)) & can_shrink

    # At a corner the share falls as a power of the size, and the share that is left shows that power.
    shares = indicators.errors * (indicators.reach + 3 * indicators.pollution) + 1e-300
    powers = np.clip(
        np.log(shares / _FIRST_SHARE) / np.log(np.minimum(tiling.sizes / tiler.extent, 0.1)), 0.4, 3
    )
    rings = (
        np.clip(np.ceil(needs / powers / -math.log(GRADING) - 0.1), 1, _MOST_RINGS).astype(int) * is_graded
    )
    cuts = np.full(tiling.centers.shape, np.nan)
    if is_halved.any():
        cuts[is_halved] = _cuts(formulation, tiling, solution, indicators.scales, np.flatnonzero(is_halved))
    new, parents = tiler.refined(tiling, Refinement(rings, cuts))

    halved = degrees + np.ceil((needs - _HALVING_RATE * degrees) / (rates + _HALVING_RATE)).clip(-2, 4)
    wanted = np.where(is_halved, halved, np.where(can_shrink, raised, degrees))[parents]
    inward = powers[parents] * np.log(np.minimum(new.sizes / tiling.sizes[parents], 1))
    in_rings = degrees[parents] + np.ceil((needs[parents] + inward - _RING_GAIN) / _RING_RATE)
    wanted = np.where(is_graded[parents], np.where(new.is_tip, degrees[parents] - 1, in_rings), wanted)
    return (
        new,
        np.clip(wanted, formulation.least_degree, np.maximum(most, degrees[parents])).astype(int),
        parents,
    )


def _gains(indicators: Indicators, goal: float) -> np.ndarray:
    """The factors that level the patches' shares down to the height at which their total is the goal."""
    shares = indicators.errors * (indicators.reach + 3 * indicators.pollution) * ~indicators.is_noise
    noise = indicators.total(np.where(indicators.is_noise, 1, np.inf))
    for level in shares.max() * 0.8 ** np.arange(1, 60):
        gains = np.maximum(shares / (level + 1e-300), 1)
        if indicators.total(gains) <= goal + noise:
            break
    return gains


def _cuts(
    formulation: Formulation, tiling: Tiling, solution: Polynomials, scales: np.ndarray, members: np.ndarray
) -> np.ndarray:
    """Across the axes along which the high derivatives are large, and towards where they are."""
    dimension, cuts = formulation.dimension, np.full(tiling.centers.shape, np.nan)
    pure = [legendre.place_of(tuple(step)) for step in _PROBING_ORDER * np.eye(dimension, dtype=int)]
    for rule in formulation.tiler.rules(tiling, members, 8):
        own = solution[rule.members]
        slopes = own.in_frame(rule.points, _PROBING_ORDER)[:, :, pure] / scales[:, None, None]
        masses = (slopes**2).sum(axis=1) * rule.weights[:, None] + 1e-300
        speeds = masses.sum(axis=2) ** (0.5 / _PROBING_ORDER)
        centers = (masses * places_in(own.centers, own.axes, rule.points).swapaxes(1, 2)).sum(
            axis=2
        ) / masses.sum(axis=2)
        is_cut = _ONE_SIDED * speeds >= speeds.max(axis=1, keepdims=True)
        cuts[rule.members] = np.where(is_cut, np.clip(_TOWARDS * centers, -0.55, 0.55), np.nan)
    return cuts[members]

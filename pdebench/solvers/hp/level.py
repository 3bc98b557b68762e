"""The solution on one set of patches, by Newton's method, and its estimated error."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from pdebench.assembly.sites import Iterate, Origin
from pdebench.assembly.sizes import region_factors
from pdebench.patches.tiling import Tiling
from pdebench.solvers.hp.indicators import Indicators, indicators_of
from pdebench.solvers.hp.inference import Inference
from pdebench.solvers.hp.misfits import misfits_of
from pdebench.solvers.hp.space import Space
from pdebench.solvers.hp.step import Stepper
from pdebench.solvers.newton import Move, newton

_MOST_STEPS = 30
_RISES, _RISES_OF_INFERENCE = 2, 15  # a constant that is far off takes many steps of one length
# Newton's method ends this far from its root: as a share of the indicators, and at most.
_SETTLED, _SETTLED_AT_MOST, _SETTLED_ON_THE_WAY = 0.05, 1e-3, 2e-2
# Where a coefficient nearly vanishes, the steps may stay as long as the error. After so many, that will do.
_BRISK_STEPS, _CHATTER = 2, 10.0
_SAFETY = 2.0
_LEAST_EFFECTIVITY = 0.5  # a refinement shows the error only of the patches that it changes
_MOST_GAIN = 1e3  # that one refinement is believed to have made, until the next confirms it
_FAR_OFF = 0.3  # a refinement that changes the solution more says nothing about later ones
_MEMORY = 0.5  # the share of one refinement's effectivity that holds after the next has gained


@dataclass(frozen=True)
class Level:
    tiling: Tiling
    iterate: Iterate
    indicators: Indicators
    inference: Inference | None
    change: float  # the relative distance from where Newton's method started
    remainder: float = 0.0  # and from its root
    effectivity: float = math.inf  # the error for each unit of the indicators; unknown before a refinement
    is_confirmed: bool = False  # whether two refinements have shown it

    @property
    def error(self) -> float:
        own = self.indicators
        likely = _SAFETY * self.effectivity * (own.total() + own.rounding)
        return max(likely, self.change / _MOST_GAIN) + self.remainder

    def calibrated(self, coarser: Level) -> Level:
        """The distance between the two is the part of the coarser one's error that was removed."""
        before, now = (own.indicators.total() + own.indicators.rounding for own in (coarser, self))
        seen = max(self.change - coarser.remainder, 0) / max(before - now, before / 2)
        memory = 1.0 if now > before / 2 else _MEMORY * (coarser.change < _FAR_OFF)
        remembered = memory * coarser.effectivity if math.isfinite(coarser.effectivity) else 0
        return replace(
            self,
            effectivity=max(seen, remembered, _LEAST_EFFECTIVITY),
            is_confirmed=math.isfinite(coarser.effectivity),
        )


class Attempt(NamedTuple):
    level: Level | None  # None if Newton's method failed
    steps: int
    gigaflops: float


def solve_level(space: Space, start: Iterate, scales: np.ndarray, origin: Origin, one_step: bool) -> Attempt:
    """`scales` are the sizes of the unknowns, as far as they are known. `one_step` keeps the constants."""
    equations = space.formulation.equations
    start = _centred(space, start)
    infers = bool(equations.problem.guesses) and not (one_step or origin.share)
    stepper = Stepper(space, origin, region_factors(equations, start.offsets, start.constants), infers)
    works, rulers = list[float](), list[np.ndarray]()

    def move(last: Level | None) -> Move[Level | None] | None:
        about = last.iterate if last else start
        step = stepper.step(about, last.indicators.deviations if last else scales)
        if step is None:
            return None
        misfits = misfits_of(space, step, about, origin)
        indicators = indicators_of(space, step, misfits)
        works.append(step.gigaflops)
        rulers.append(indicators.scales)
        length, total = float((misfits.changes / rulers[0]).max()), indicators.total() + indicators.rounding
        level = Level(
            space.tiling, step.iterate, indicators, step.inference, length + (last.change if last else 0)
        )
        enough = _SETTLED_ON_THE_WAY if origin.share else min(_SETTLED * total, _SETTLED_AT_MOST)
        if len(works) > _BRISK_STEPS:
            enough = max(enough, min(_CHATTER * total, _SETTLED_ON_THE_WAY))
        return Move(level, 0 * total if one_step else length, max(enough, indicators.rounding))

    found = newton(move, None, _MOST_STEPS, _RISES_OF_INFERENCE if infers else _RISES)
    level, remainder = found or (None, 0.0)
    level = level and replace(level, remainder=remainder)
    return Attempt(level, len(works), sum(works))


def _centred(space: Space, iterate: Iterate) -> Iterate:
    """The same function with its mean in the offsets, which keeps that out of the linear algebra."""
    own = iterate.polynomials
    means = space.mean(own.coefficients[..., 0])
    coefficients = own.coefficients - means[:, None] * np.eye(1, own.coefficients.shape[2])
    return Iterate(iterate.offsets + means, replace(own, coefficients=coefficients), iterate.constants)

"""March through all the time again and again, with more digits. The passes' distance shows the error."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from pydantic import PositiveFloat

from pdebench.assembly.fit import Fit, Units
from pdebench.assembly.scaling import measured_units, mismatch
from pdebench.bases.slabs import SlabModel
from pdebench.estimates.assessor import Snapshot
from pdebench.estimates.estimate import Approximation
from pdebench.posedness.symbols import excitation
from pdebench.schema import Schema
from pdebench.solvers.marching.line import Line
from pdebench.solvers.marching.march import March, Pass
from pdebench.solvers.setup import Setup
from pdebench.solvers.spectral.guide import guide
from pdebench.solvers.stage import Stage, StageState, Summary, summary_on

_FIRST_DIGITS, _MOST_ADDED_DIGITS, _MOST_DIGITS = 4.0, 4.0, 12.0
# A pass that takes this share of the budget, and this multiple of the one before, has met a travelling kink.
_OVERRUN_SHARE, _OVERRUN_FACTOR = 0.25, 30.0
_SINGULAR = 1e10  # a slab that amplifies a misfit more leaves something free
_FAILED, _LEAST_SCALE = (
    1.0,
    1e-3,
)  # the estimate of a useless pilot, and the share of its level that a scale then has
_SURE_GAIN = 3.5
_CHEAP = 10.0  # gigaflops. After a dearer first pass, the second is there only to check it


class PatchOptions(Schema):
    gigaflops: PositiveFloat  # the budget


class Effort(NamedTuple):
    """Of a whole pass."""

    digits: float
    gigaflops: float


@dataclass(frozen=True, kw_only=True)
class MarchingState(StageState):
    units: Units
    march: Pass | None = None  # None once there is to be no other
    growth: float = 0.0  # the rate at which disturbances may grow
    digits: float = _FIRST_DIGITS
    guide: Fit | None = None  # the pass before
    last_pass: Effort = Effort(_FIRST_DIGITS, 0.0)
    gigaflops: float = 0.0
    reached: float | None = None  # the time at which the last step ended


class MarchingStage(Stage[MarchingState]):
    name, state_type = "marching", MarchingState

    def __init__(self, setup: Setup, options: PatchOptions) -> None:
        self._setup, self._budget = setup, options.gigaflops

    @cached_property
    def _line(self) -> Line:
        return Line(self._setup.equations)

    def start(self, guess: Approximation | None) -> MarchingState:
        pilot = guide(self._setup, guess)
        units, equations = pilot.fit.units, self._setup.equations
        if pilot.estimate.numerical > _FAILED:  # it may have missed all that moves an unknown
            units = replace(units, scales=np.maximum(units.scales, _LEAST_SCALE * np.abs(units.offsets)))
        growth = excitation(equations, pilot.fit).usual_rate if equations.is_linear else 0.0
        state = MarchingState(pilot=pilot, loss=pilot.estimate.residual**2, units=units, growth=growth)
        return self._with_pass(state, _FIRST_DIGITS)

    def is_finished(self, state: MarchingState) -> bool:
        return state.march is None

    def columns(self, state: MarchingState) -> dict[str, float]:
        return {} if state.reached is None else {"marched_to": state.reached}

    def notes(self, state: MarchingState) -> list[str]:
        if state.best or state.march:
            return []
        return [f"Marching got no further than t = {state.reached:.6g}: the solution may break or blow up."]

    def summary(self, state: MarchingState, fit: Fit) -> Summary:
        """The patches' centres stand for their points, of which there are about as many as parameters."""
        model = fit.model
        assert isinstance(model, SlabModel)
        middles = model.times[:-1] + np.diff(model.times) / 2
        centres = np.c_[model.cells.places(np.zeros(1)), middles[model.slab]]
        interiors = enumerate(self._setup.equations.problem.interiors)
        counts = {"slabs": len(middles), "patches": len(centres), "residual_count": model.size}
        doubt, is_unchecked = None, state.best and state.best.estimate.numerical >= 1
        if is_unchecked and self.is_finished(state) and state.reached not in (None, self._line.end):
            doubt = (
                f"A finer pass got no further than t = {state.reached:.6g}, so nothing checks the first. The "
                "solution may be too steep there, or the budget too small."
            )
        return Summary(
            summary_on(self._setup, fit, []).details | counts,
            {part.name: centres[model.cells.region == region] for region, part in interiors},
            doubt=doubt,
        )

    def advance(self, state: MarchingState) -> MarchingState:
        before, last = state.march, state.last_pass
        assert before
        march = self._march(state).continued(before)
        state = replace(
            state,
            march=march,
            reached=march.now,
            iteration=state.iteration + march.iteration - before.iteration,
            gigaflops=state.gigaflops + march.gigaflops - before.gigaflops,
        )
        if march.now >= self._line.end:
            return self._next_pass(self._assessed(state, march), last)
        overruns = march.gigaflops > max(_OVERRUN_SHARE * self._budget, _OVERRUN_FACTOR * last.gigaflops)
        if overruns and state.digits > last.digits + 1:
            return self._with_pass(state, last.digits + 1)
        if overruns or march.is_stuck or state.gigaflops > self._budget:
            return replace(state, march=None)
        return state

    def _march(self, state: MarchingState) -> March:
        return March(self._line, state.units, state.digits, state.guide, state.growth)

    def _with_pass(self, state: MarchingState, digits: float) -> MarchingState:
        state = replace(state, digits=min(digits, _MOST_DIGITS))
        return replace(state, march=self._march(state).begun())

    def _assessed(self, state: MarchingState, march: Pass) -> MarchingState:
        models, _, misfits, inverse_norms, _ = zip(*march.slabs, strict=True)
        model = SlabModel.stacked(list(models))
        fit = Fit(
            model, np.concatenate([slab.parameters_in(state.units) for slab in march.slabs]), state.units
        )
        loss = float(np.average(np.square(misfits), weights=np.diff(model.times)))
        # A few slabs are ill-conditioned only for their narrow patches.
        amplification = np.median(inverse_norms) * state.units.largest_scales
        earlier = [self._discounted(last, state, fit, loss) for last in state.snapshots]
        estimate, snapshots = self._setup.assessor.assess(
            fit, earlier, None, model.size, amplification, loss**0.5
        )
        own_units = [slab.units or state.units for slab in march.slabs]
        roundings = [own.rounding * (own.scales / state.units.scales).min() for own in own_units]
        estimate = replace(
            estimate,
            undetermined=bool(np.median(inverse_norms) > _SINGULAR),
            floors=np.c_[model.times[1:], roundings],
        )
        if not state.snapshots:  # one pass alone says nothing of how its errors grow
            estimate = replace(estimate, total=max(estimate.total, 1), numerical=max(estimate.numerical, 1))
        return replace(
            state,
            best=Approximation(fit, estimate),
            loss=loss,
            last_pass=Effort(state.digits, march.gigaflops),
            snapshots=snapshots[-1:],
            guide=fit,
        )

    def _discounted(self, snapshot: Snapshot, state: MarchingState, fit: Fit, loss: float) -> Snapshot:
        """The last pass, with the residual that stands for the least gain that is likely."""
        assessor = self._setup.assessor
        residual = math.hypot(assessor.residual(fit, assessor.clouds), loss**0.5)
        # Fresh points at a sudden start can show a gain that the slabs' own misfits do not.
        before = min(snapshot.residual, residual * math.sqrt(state.loss / (loss + 1e-300)))
        # The error may gain less than either, the more so from a rough pass to a fine one.
        before /= 10 ** (state.digits / state.last_pass.digits - 1)
        # What a narrow start loses in its first instants shows in no later residual.
        return snapshot._replace(
            residual=min(before, _SURE_GAIN * residual) if self._line.starts_narrow else before
        )

    def _next_pass(self, state: MarchingState, before: Effort) -> MarchingState:
        assert state.best
        setup, digits, fit, estimate = self._setup, state.digits, state.best.fit, state.best.estimate
        units = measured_units(setup.equations, setup.assessor.even_clouds, fit, is_cautious=True)
        is_mistaken = mismatch(fit.units, units) > 10  # the pilot may not have found the solution's size
        if is_mistaken and digits < _FIRST_DIGITS + 2:
            return self._with_pass(replace(state, units=units, snapshots=[], guide=None), digits + 1)
        cost = state.last_pass.gigaflops
        room = (self._budget - state.gigaflops) / cost
        if digits >= _MOST_DIGITS or estimate.numerical < 1e-13 or estimate.undetermined or room < 1.5:
            return replace(state, march=None)
        if not before.gigaflops:
            return self._with_pass(state, digits + (_MOST_ADDED_DIGITS if cost < _CHEAP else 1))
        growth = max((cost / before.gigaflops) ** (1 / (digits - before.digits)), 1.5)  # for each digit
        return self._with_pass(state, digits + min(max(math.log(room / 2, growth), 1), _MOST_ADDED_DIGITS))

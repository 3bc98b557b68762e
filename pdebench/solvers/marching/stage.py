"""March through all the time again and again, with more digits. The passes' distance shows the error."""

import math
from dataclasses import replace

import numpy as np
from pydantic import PositiveFloat

from pdebench.assembly.equations import Equations
from pdebench.assembly.fit import Fit, Units, restore_fit
from pdebench.assembly.scaling import measured_units, mismatch
from pdebench.bases.slabs import SlabModel
from pdebench.estimates.assessor import as_state
from pdebench.schema import Schema
from pdebench.solvers.marching.line import Line
from pdebench.solvers.marching.march import March
from pdebench.solvers.stage import Setup, Stage
from pdebench.training.method import State

_FIRST_DIGITS, _MOST_ADDED_DIGITS, _MOST_DIGITS = 4.0, 4.0, 12.0
# A pass that takes this share of the budget, and this multiple of the one before, has met a travelling kink.
_OVERRUN_SHARE, _OVERRUN_FACTOR = 0.25, 30.0
_CHEAP = 10.0  # gigaflops. After a dearer first pass, the second is there only to check it


class PatchOptions(Schema):
    gigaflops: PositiveFloat  # the budget


class MarchingStage(Stage):
    """`march` in the state is the pass under way, or None once there is to be no other."""

    head_start, wants_second_opinion = 6.0, False

    def __init__(self, setup: Setup, options: PatchOptions) -> None:
        self._setup, self._budget = setup, options.gigaflops
        self._line = Line(setup.equations, setup.assessor.pulses)

    def start(self, rough: State) -> State:
        state = {
            "best": None,
            "iteration": 0,
            "loss": rough["verdict"]["residual"] ** 2,
            "gigaflops": 0.0,
            "snapshots": [],
            "guide": None,
            "units": rough["fit"]["units"],
            "last_pass": {"digits": _FIRST_DIGITS, "gigaflops": 0.0},
        }
        return self._with_pass(state, _FIRST_DIGITS)

    def is_finished(self, state: State) -> bool:
        return state["march"] is None

    def promise(self, state: State) -> float:
        """Most marches end within this much work, and their first passes say little of the last."""
        return 30.0 if state["gigaflops"] < 300 else 1.0

    def advance(self, state: State) -> State:
        before = state["march"]
        march = self._march(state).continued(before)
        state = state | {"march": march, "progress": {"marched_to": march["now"]}}
        state |= {key: state[key] + march[key] - before[key] for key in ("iteration", "gigaflops")}
        if march["now"] >= self._line.end:
            return self._next_pass(self._judged(state), state["last_pass"])
        last = state["last_pass"]
        limit = max(_OVERRUN_SHARE * self._budget, _OVERRUN_FACTOR * last["gigaflops"])
        overruns = march["gigaflops"] > limit
        if overruns and state["digits"] > last["digits"] + 1:
            return self._with_pass(state, last["digits"] + 1)
        if overruns or march["is_stuck"] or state["gigaflops"] > self._budget:
            note = f"Marching got no further than t = {march['now']:.6g}: the solution may break or blow up."
            return state | {"march": None, "notes": [] if state["best"] else [note]}
        return state

    def _march(self, state: State) -> March:
        guide = restore_fit(self._setup.equations, state["guide"]) if state["guide"] else None
        return March(self._line, Units(**state["units"]), state["digits"], guide)

    def _with_pass(self, state: State, digits: float) -> State:
        state = state | {"digits": min(digits, _MOST_DIGITS)}
        return state | {"march": self._march(state).begun()}

    def _judged(self, state: State) -> State:
        march, units = state["march"], Units(**state["units"])
        model = SlabModel.stacked([slab["model"] for slab in march["slabs"]], units.scales.shape[1])
        fit = Fit(model, np.concatenate([slab["parameters"] for slab in march["slabs"]]), units)
        misfits = np.array([slab["misfit"] for slab in march["slabs"]])
        loss = float(np.average(misfits**2, weights=np.diff(model.times)))
        # A missing condition loosens every slab. A few are loose only for their very narrow patches.
        amplification = np.median([slab["inverse_norm"] for slab in march["slabs"]]) * units.largest_scales
        earlier = [self._discounted(last, state, fit, loss) for last in state["snapshots"]]
        verdict, snapshots = self._setup.assessor.judge(
            fit, earlier, None, model.size, amplification, loss**0.5
        )
        if not state["snapshots"]:  # one pass alone says nothing of how its errors grow
            verdict = replace(verdict, estimate=max(verdict.estimate, 1), numerical=max(verdict.numerical, 1))
        return state | {
            "best": as_state(fit, verdict),
            "loss": loss,
            "last_pass": {"digits": state["digits"], "gigaflops": march["gigaflops"]},
            "snapshots": snapshots[-1:],
            "guide": fit.as_state(),
            **_for_the_report(model, self._setup.equations),
        }

    def _discounted(self, snapshot: State, state: State, fit: Fit, loss: float) -> State:
        """The last pass, with the residual that stands for the least gain that is likely."""
        assessor = self._setup.assessor
        residual = math.hypot(assessor.residual(fit, assessor.clouds), loss**0.5)
        # Fresh points at a sudden start can show a gain that the slabs' own misfits do not.
        before = min(snapshot["residual"], residual * math.sqrt(state["loss"] / (loss + 1e-300)))
        # The error may gain less than either, the more so from a rough pass to a fine one.
        return snapshot | {"residual": before / 10 ** (state["digits"] / state["last_pass"]["digits"] - 1)}

    def _next_pass(self, state: State, before: State) -> State:
        setup, digits, verdict = self._setup, state["digits"], state["best"]["verdict"]
        fit = restore_fit(setup.equations, state["guide"])
        units = measured_units(setup.equations, setup.assessor.even_clouds, fit, is_cautious=True)
        is_mistaken = mismatch(fit.units, units) > 10  # the pilot may not have found the solution's size
        if is_mistaken and digits < _FIRST_DIGITS + 2:
            anew: State = {"units": dict(vars(units)), "snapshots": [], "guide": None}
            return self._with_pass(state | anew, digits + 1)
        cost = state["last_pass"]["gigaflops"]
        room = (self._budget - state["gigaflops"]) / cost
        if digits >= _MOST_DIGITS or verdict["numerical"] < 1e-13 or verdict["undetermined"] or room < 1.5:
            return state | {"march": None}
        if not before["gigaflops"]:
            return self._with_pass(state, digits + (_MOST_ADDED_DIGITS if cost < _CHEAP else 1))
        growth = max((cost / before["gigaflops"]) ** (1 / (digits - before["digits"])), 1.5)  # for each digit
        return self._with_pass(state, digits + min(max(math.log(room / 2, growth), 1), _MOST_ADDED_DIGITS))


def _for_the_report(model: SlabModel, equations: Equations) -> State:
    """The patches' centres stand for their points, of which there are about as many as parameters."""
    middles = model.times[:-1] + np.diff(model.times) / 2
    centres = np.c_[model.cells.places(np.zeros(1)), middles[model.slab]]
    clouds = [{"points": centres[model.cells.region == region]} for region in equations.regions]
    counts = {"slabs": len(model.times) - 1, "patches": len(centres), "residual_count": model.size}
    return {"clouds": clouds, "details": counts}

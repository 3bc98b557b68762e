"""March through all the time again and again, with more digits. The passes' distance shows the error."""

from dataclasses import replace

import numpy as np
from pydantic import PositiveFloat

from pdebench.collocation.assessment import as_state
from pdebench.collocation.fit import Fit, Units, restore_fit
from pdebench.collocation.patches.line import Line
from pdebench.collocation.patches.march import March
from pdebench.collocation.patches.shaping import SHORTEST
from pdebench.collocation.scaling import measured_units, mismatch
from pdebench.collocation.stage import Setup, Stage
from pdebench.networks.patches import Cells, PatchModel
from pdebench.schema import Schema
from pdebench.training.method import State

_FIRST_DIGITS, _MOST_DIGITS = 4.0, 12.0
_ROUND_GIGAFLOPS = 30.0
_CAUTION = 4.0  # from one pass to the next, the error may fall this much less than the residual
_FEWEST_SLABS = 8
_MOST_FAILURES = 40  # tries in a row
_MOST_ENTRIES = 30_000_000  # of one slab's Jacobian


class PatchOptions(Schema):
    gigaflops: PositiveFloat  # the budget


class PatchStage(Stage):
    """`march` in the state is the pass under way, or None once there is to be no other."""

    head_start, wants_second_opinion = 6.0, False

    def __init__(self, setup: Setup, options: PatchOptions) -> None:
        self._setup, self._options, self._line = setup, options, Line(setup.equations)
        self._longest = (self._line.end - self._line.start) / _FEWEST_SLABS

    def start(self, rough: State) -> State:
        return {
            "best": None,
            "iteration": 0,
            "loss": rough["verdict"]["residual"] ** 2,
            "gigaflops": 0.0,
            "snapshots": [],
            "guide": None,
            "units": rough["fit"]["units"],
            "march": self._new_march(_FIRST_DIGITS),
        }

    def _new_march(self, digits: float) -> State:
        first = {"cells": self._line.first_cells()._asdict(), "duration": self._longest}
        return first | {"digits": digits, "slabs": [], "misfits": [], "looseness": [], "gigaflops": 0.0}

    def is_finished(self, state: State) -> bool:
        return state["march"] is None

    def promise(self, state: State) -> float:
        """Most marches end within this much work, and their first passes say little of the last."""
        return 30.0 if state["gigaflops"] < 300 else 1.0

    def advance(self, state: State) -> State:
        equations, line, march = self._setup.equations, self._line, state["march"]
        guide = restore_fit(equations, state["guide"]) if state["guide"] else None
        rule = March(line, Units(**state["units"]), march["digits"], guide)
        slabs, misfits, looseness = (list(march[key]) for key in ("slabs", "misfits", "looseness"))
        before = restore_fit(equations, slabs[-1] | {"units": state["units"]}) if slabs else None
        cells, duration, spent, tries, failures = Cells(**march["cells"]), march["duration"], 0.0, 0, 0
        now = slabs[-1]["model"]["times"][-1] if slabs else line.start
        patch_entries = (len(equations.problem.unknowns) * np.prod(np.add(rule.degrees, 1))) ** 2
        while now < line.end and (failures or spent < _ROUND_GIGAFLOPS):
            is_stuck = failures > _MOST_FAILURES or duration < SHORTEST * self._longest
            if is_stuck or len(cells.left) * patch_entries > _MOST_ENTRIES:
                return _given_up(state, now)
            tried = rule.attempt(before, now, cells, min(duration, self._longest))
            cells, duration, spent, tries = tried.cells, tried.duration, spent + tried.gigaflops, tries + 1
            failures = 0 if tried.fit else failures + 1
            if tried.fit:
                before, model = tried.fit, tried.fit.model.describe()
                slabs.append({"model": model, "parameters": before.parameters})
                misfits.append(tried.misfit)
                looseness.append(tried.looseness)
                now = model["times"][-1]
        march = march | {
            "cells": cells._asdict(),
            "duration": duration,
            "gigaflops": march["gigaflops"] + spent,
        }
        state = state | {
            "march": march | {"slabs": slabs, "misfits": misfits, "looseness": looseness},
            "iteration": state["iteration"] + tries,
            "gigaflops": state["gigaflops"] + spent,
        }
        state = self._concluded(state) if now >= line.end else state
        return state if state["gigaflops"] < self._options.gigaflops else _given_up(state, now)

    def _concluded(self, state: State) -> State:
        """Judge the pass that has just ended, and plan the next."""
        setup, march, units = self._setup, state["march"], Units(**state["units"])
        model = _stacked([slab["model"] for slab in march["slabs"]], units.scales.shape[1])
        fit = Fit(model, np.concatenate([slab["parameters"] for slab in march["slabs"]]), units)
        misfit = float(np.sqrt(np.average(np.square(march["misfits"]), weights=np.diff(model.times))))
        # A missing condition loosens every slab. A few are loose only for their very narrow patches.
        amplification = np.median(march["looseness"]) * units.largest_scales
        verdict, snapshots = setup.assessor.judge(
            fit, state["snapshots"], None, model.size, amplification, misfit
        )
        if not state["snapshots"]:  # one pass alone says nothing of how its errors grow
            verdict = replace(verdict, estimate=max(verdict.estimate, 1), numerical=max(verdict.numerical, 1))
        state = state | {
            "best": as_state(fit, verdict),
            "loss": misfit**2,
            "snapshots": [last | {"residual": last["residual"] / _CAUTION} for last in snapshots[-1:]],
            "guide": fit.as_state(),
        }
        measured = measured_units(setup.equations, setup.assessor.even_clouds, fit, is_cautious=True)
        if mismatch(units, measured) > 10 and march["digits"] < _FIRST_DIGITS + 2:
            anew = {"units": dict(vars(measured)), "snapshots": [], "guide": None}
            return state | anew | {"march": self._new_march(march["digits"] + 1)}
        if march["digits"] >= _MOST_DIGITS or verdict.numerical < 1e-13 or verdict.undetermined:
            return state | {"march": None}
        # Where the solution is smooth, the work about doubles with every two digits.
        room = (self._options.gigaflops - state["gigaflops"]) / march["gigaflops"]
        more = float(np.clip(np.log2(max(room, 1)) - 1, 1, 4))
        return state | {
            "march": self._new_march(min(march["digits"] + more, _MOST_DIGITS)) if room > 1.5 else None
        }


def _given_up(state: State, now: float) -> State:
    note = f"Marching in time got no further than t = {now:.6g}. The solution may break or blow up there."
    return state | {"march": None, "notes": [] if state["best"] else [note]}


def _stacked(slabs: list[State], unknowns: int) -> PatchModel:
    rows = [Cells(**slab["cells"]) for slab in slabs]
    return replace(
        PatchModel.from_description(slabs[0], unknowns),
        times=np.array([slabs[0]["times"][0], *(slab["times"][1] for slab in slabs)]),
        slab=np.repeat(np.arange(len(rows)), [len(row.left) for row in rows]),
        cells=Cells(*map(np.concatenate, zip(*rows, strict=True))),
    )

"""Collocation as a method of the training loop: a pilot for the units, then one stage after another."""

import math
from dataclasses import replace

import numpy as np

from pdebench.assembly.equations import Equations
from pdebench.assembly.fit import Builder, build_model, restore_fit
from pdebench.collocation.plan import plan_stages
from pdebench.collocation.report import outcome
from pdebench.collocation.score import check_test_set
from pdebench.collocation.solution import FieldSolution
from pdebench.constraints import hard_ansatz, pack, unpack
from pdebench.estimates.assessor import ErrorEstimate, as_state
from pdebench.problems.problem import Problem
from pdebench.settings import Settings
from pdebench.solvers.spectral.balance import check_balance
from pdebench.solvers.spectral.continuation import WithContinuation
from pdebench.solvers.spectral.pilot import rough_solution
from pdebench.solvers.spectral.stage import brief_solve
from pdebench.solvers.stage import Setup, Stage, at_rounding_level
from pdebench.training.method import Outcome, Progress, State

_GOOD_ENOUGH = 1e-11  # with this, a stage that has not begun is not worth its time
_LEAD = 3.0  # the leading stage may do this multiple of another's work


def equations_of(problem: Problem, settings: Settings) -> Equations:
    return Equations(problem, hard_ansatz(problem) if settings.constraints == "hard" else None)


def create(problem: Problem, settings: Settings) -> "Collocation":
    check_test_set(problem, settings.test)
    setup = Setup.create(equations_of(problem, settings), settings)
    return Collocation(setup, plan_stages(setup, settings))


def restore(
    problem: Problem, settings: Settings, solution: State, build: Builder = build_model
) -> FieldSolution:
    equations = Equations(problem, unpack(solution["ansatz"]) if "ansatz" in solution else None)
    return FieldSolution(equations, restore_fit(equations, solution, build))


class Collocation:
    """Stages take turns: the one with the least estimate gets most of the work, and gives the answer."""

    def __init__(self, setup: Setup, stages: list[Stage], build: Builder = build_model) -> None:
        check_balance(setup)
        self._setup, self._stages, self._build = setup, stages, build
        self._ansatz = {"ansatz": pack(setup.equations.ansatz)} if setup.equations.ansatz else {}

    def start(self) -> State:
        rough = rough_solution(self._setup)
        if not isinstance(self._stages[0], WithContinuation):
            # A brief spectral solve gives better units, and a second opinion on the error.
            rough = _guide(brief_solve(self._setup, rough), rough)
        return {"rough": rough, "stages": [self._stages[0].start(rough)]} | self._ansatz

    def advance(self, state: State) -> tuple[State, Progress]:
        state = self._usable(state)
        states = list(state["stages"])
        turn = self._whose_turn(states)
        if turn == len(states):
            states.append(self._stages[turn].start(_guide(states[0]["best"], state["rough"])))
        elif turn is not None:
            before, states[turn] = states[turn]["best"], self._stages[turn].advance(states[turn])
            if states[turn]["best"] is not before and self._stages[turn].wants_second_opinion:
                other = states[0]["best"] if turn else state["rough"]
                states[turn] = states[turn] | {"best": self._compared(states[turn]["best"], other)}
        leader = states[_leader(states)]
        fit, verdict = ((leader["best"] or state["rough"])[key] for key in ("fit", "verdict"))
        own_columns = {} if turn is None else states[turn].get("progress", {})
        progress = Progress(
            iteration=sum(own["iteration"] for own in states),
            loss=leader["loss"],
            estimated_error=verdict["estimate"],
            finished=self._whose_turn(states) is None,
            extra={"parameters": len(fit["parameters"]), "fresh_residual": verdict["residual"]} | own_columns,
        )
        return state | {"stages": states}, progress

    def finish(self, state: State) -> Outcome:
        state = self._usable(state)
        chosen = state["stages"][_leader(state["stages"])]
        best = chosen["best"] or state["rough"]
        fit = restore_fit(self._setup.equations, best["fit"], self._build)
        found = outcome(self._setup, fit, best, chosen)
        notes = [
            note
            for own in state["stages"]
            if found.doubt and own is not chosen
            for note in own.get("notes", [])
        ]
        return replace(found, solution=found.solution | self._ansatz, notes=found.notes + notes)

    def _compared(self, best: State, other: State) -> State:
        equations = self._setup.equations
        fit = restore_fit(equations, best["fit"], self._build)
        their_fit = restore_fit(equations, other["fit"])
        verdict = self._setup.assessor.compared(
            fit, ErrorEstimate(**best["verdict"]), their_fit, ErrorEstimate(**other["verdict"])
        )
        return best | as_state(fit, verdict)

    def _usable(self, state: State) -> State:
        """A fitted lift may come out differently on another machine, and weights suit only their own lift."""
        is_same = all(
            np.array_equal(state[key]["constants"], own["constants"]) for key, own in self._ansatz.items()
        )
        return state if is_same else self.start()

    def _whose_turn(self, states: list[State]) -> int | None:
        first = _leader(states)
        stage, leader = self._stages[first], states[first]
        goes_on = not stage.is_finished(leader)
        others = (index for index in range(len(self._stages)) if index != first)
        second = next((index for index in others if self._has_a_chance(index, states, leader["best"])), None)
        if second is None:
            return first if goes_on else None
        rival = self._stages[second]
        allowed = rival.head_start
        if second < len(states):
            allowed = (allowed + _LEAD * _planned_work(states[second])) / rival.promise(states[second])
        return first if goes_on and _planned_work(leader) <= allowed * stage.promise(leader) else second

    def _has_a_chance(self, index: int, states: list[State], best: State | None) -> bool:
        if best is None:
            return False
        verdict, stage = best["verdict"], self._stages[index]
        is_settled = verdict["numerical"] < max(_GOOD_ENOUGH, 1e-3 * verdict["estimate"])
        if is_settled or at_rounding_level(best, 1000) or verdict["undetermined"]:
            return False
        if index >= len(states):
            return True
        own = states[index]
        return not stage.is_finished(own) and (
            not own["best"] or stage.may_overtake(own, verdict["numerical"])
        )


def _guide(best: State, rough: State) -> State:
    """The fit whose units a network should take. One that has failed can be wild."""
    return best if best["verdict"]["numerical"] < 0.1 or best["verdict"]["undetermined"] else rough


def _leader(states: list[State]) -> int:
    estimates = [state["best"]["verdict"]["numerical"] if state["best"] else math.inf for state in states]
    return estimates.index(min(estimates))


def _planned_work(state: State) -> float:
    return state["gigaflops"] + state.get("next_gigaflops", 0)

"""Collocation as a method of the training loop: one stage after another, until the answer is good enough."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from pdebench.assembly.equations import Equations
from pdebench.assembly.fit import Fit
from pdebench.assembly.models import Builder
from pdebench.collocation import format1
from pdebench.collocation.plan import is_good_enough, is_intricate, plan_stages
from pdebench.collocation.report import no_outcome, outcome
from pdebench.collocation.score import check_test_set
from pdebench.collocation.solution import FieldSolution
from pdebench.constraints import hard_ansatz, pack, unpack
from pdebench.estimates.estimate import Approximation
from pdebench.heartbeat import Abandoned
from pdebench.problems.problem import Problem
from pdebench.settings import Settings
from pdebench.solvers.setup import Setup
from pdebench.solvers.spectral.balance import check_balance
from pdebench.solvers.stage import Stage, StageState, summary_on
from pdebench.training.method import Outcome, Progress, State
from pdebench.training.states import from_tree, to_tree


def equations_of(problem: Problem, settings: Settings) -> Equations:
    return Equations(problem, hard_ansatz(problem) if settings.constraints == "hard" else None)


def create(problem: Problem, settings: Settings) -> "Collocation":
    check_test_set(problem, settings.test)
    setup = Setup.create(equations_of(problem, settings), settings)
    return Collocation(setup, plan_stages(setup, settings))


def restore(
    problem: Problem, settings: Settings, solution: State, build: Builder = format1.build_any_model
) -> FieldSolution:
    equations = Equations(problem, unpack(solution["ansatz"]) if "ansatz" in solution else None)
    return FieldSolution(equations, from_tree(Fit, solution, partial(build, equations)))


@dataclass(frozen=True)
class CollocationState:
    stages: dict[str, StageState]  # by name, those that have begun; the last is under way
    inherited: StageState | None = None  # the best of a run in an earlier format
    passed_over: tuple[str, ...] = ()  # stages of such a run that cannot go on

    @property
    def states(self) -> list[StageState]:
        return [*self.stages.values(), *filter(None, [self.inherited])]

    @property
    def leader(self) -> StageState | None:
        """The one with the least estimate."""
        return min(self.states, key=lambda own: (not own.best, _error(own.best)), default=None)


class Collocation:
    """Each stage runs until it is finished. The answer is the fit with the least estimated error."""

    def __init__(self, setup: Setup, stages: list[Stage], build: Builder = format1.build_any_model) -> None:
        if not is_intricate(setup.equations.problem):  # the check is a global solve
            check_balance(setup)
        self._setup, self._build = setup, partial(build, setup.equations)
        self._stages = {stage.name: stage for stage in stages}
        self._ansatz = {"ansatz": pack(setup.equations.ansatz)} if setup.equations.ansatz else {}

    def start(self) -> State:
        state = CollocationState({})
        with suppress(Abandoned):  # then the first step starts the stage
            state = self._stepped(state, next(iter(self._stages)))
        return self._write(state)

    def advance(self, tree: State) -> tuple[State, Progress]:
        state, columns = self._read(tree), {}
        if name := self._due(state):
            state = self._stepped(state, name)
            columns = self._stages[name].columns(state.stages[name])
        leader = state.leader or StageState()
        if best := leader.best or leader.pilot:
            columns = {
                "parameters": len(best.fit.parameters),
                "fresh_residual": best.estimate.residual,
            } | columns
        return self._write(state), Progress(
            iteration=sum(own.iteration for own in state.states),
            loss=leader.loss,
            estimated_error=best.estimate.total if best else None,
            finished=self._due(state) is None,
            extra=columns,
        )

    def finish(self, tree: State) -> Outcome:
        state = self._read(tree)
        leader = state.leader or StageState()
        notes = {name: self._stages[name].notes(own) for name, own in state.stages.items()}
        name = next((name for name, own in state.stages.items() if own is leader), "")
        if leader.best and name:
            found = outcome(self._setup, leader.best, self._stages[name].summary(leader, leader.best.fit))
        elif best := leader.best or leader.pilot:
            found = outcome(self._setup, best, summary_on(self._setup, best.fit, []))
        else:
            found = no_outcome(self._setup.equations)
        told = [note for key, own in notes.items() if found.doubt or key == name for note in own]
        if leader.pilot and not leader.best:
            told.append("The solver has no fit yet, so the answer is its pilot's, in a small spectral basis.")
        return replace(found, solution=found.solution | self._ansatz, notes=found.notes + told)

    def _due(self, state: CollocationState) -> str | None:
        """The stage that takes the next step."""
        names = list(self._stages)
        last = max(map(names.index, {*state.stages, *state.passed_over} & {*names}), default=-1)
        own = state.stages.get(names[last]) if last >= 0 else None
        if own and not self._stages[names[last]].is_finished(own):
            return names[last]
        if last + 1 == len(names):
            return None
        best, following = state.leader and state.leader.best, self._stages[names[last + 1]]
        return None if best and is_good_enough(best, following, self._setup) else following.name

    def _stepped(self, state: CollocationState, name: str) -> CollocationState:
        stage, guess = self._stages[name], state.leader.best if state.leader else None
        own = stage.advance(state.stages[name]) if name in state.stages else stage.start(guess)
        return replace(state, stages=state.stages | {name: own})

    def _write(self, state: CollocationState) -> State:
        return to_tree(state) | self._ansatz

    def _read(self, tree: State) -> CollocationState:
        # A fitted lift may come out differently on another machine, and weights suit only their own lift.
        if any(
            not np.array_equal(tree[key]["constants"], own["constants"]) for key, own in self._ansatz.items()
        ):
            return CollocationState({})
        tree = format1.upgraded(tree, self._stages)
        stages = {
            name: from_tree(stage.state_type, tree["stages"][name], self._build)
            for name, stage in self._stages.items()
            if name in tree["stages"]
        }
        return replace(from_tree(CollocationState, tree | {"stages": {}}, self._build), stages=stages)


def _error(best: Approximation | None) -> float:
    return best.estimate.numerical if best else math.inf

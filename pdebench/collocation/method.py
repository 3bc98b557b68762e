"""Collocation as a method of the training loop: one stage after another, until the answer is good enough."""

import math
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from pdebench.assembly.equations import Equations
from pdebench.assembly.fit import Fit
from pdebench.assembly.models import Builder
from pdebench.collocation import format1
from pdebench.collocation.audit import audit
from pdebench.collocation.plan import is_good_enough, plan_stages
from pdebench.collocation.report import no_outcome, outcome
from pdebench.collocation.score import check_test_set
from pdebench.collocation.solution import FieldSolution
from pdebench.constraints import hard_ansatz, pack, unpack
from pdebench.estimates.estimate import Approximation
from pdebench.estimates.findings import TRUSTED, Findings
from pdebench.estimates.pointwise import Comparison
from pdebench.heartbeat import Abandoned
from pdebench.plug_ins import plug_in
from pdebench.problems.problem import Problem
from pdebench.settings import Settings
from pdebench.solvers.setup import Setup
from pdebench.solvers.spectral.balance import check_balance
from pdebench.solvers.stage import Stage, StageState, summary_on
from pdebench.training.method import Outcome, Progress, State
from pdebench.training.states import from_tree, to_tree

_INHERITED = "(inherited)"
_COARSER = 2.0  # a fit with this many times the residual shows where the next one's error lies


def equations_of(problem: Problem, settings: Settings) -> Equations:
    return Equations(problem, hard_ansatz(problem) if settings.constraints == "hard" else None)


def create(problem: Problem, settings: Settings) -> Collocation:
    check_test_set(problem, settings.test)
    setup = Setup.create(equations_of(problem, settings), settings)
    own = plug_in(settings, "network")
    return Collocation(
        setup, plan_stages(setup, settings, own), partial(format1.build_any_model, plug_in=own)
    )


def restore(
    problem: Problem, settings: Settings, solution: State, build: Builder | None = None
) -> FieldSolution:
    build = build or partial(format1.build_any_model, plug_in=plug_in(settings, "network"))
    equations = Equations(problem, unpack(solution["ansatz"]) if "ansatz" in solution else None)
    models = partial(build, equations)
    comparison = from_tree(Comparison, solution.get("comparison"), models)
    return FieldSolution(equations, from_tree(Fit, solution, models), comparison)


@dataclass(frozen=True)
class CollocationState:
    stages: dict[str, StageState]  # by name, those that have begun; the last is under way
    inherited: StageState | None = None  # the best of a run in an earlier format
    passed_over: tuple[str, ...] = ()  # stages of such a run that cannot go on
    findings: dict[str, Findings] = field(default_factory=dict)  # about the stages that have finished
    milestones: dict[str, list[Approximation]] = field(default_factory=dict)  # each stage's last two

    @property
    def states(self) -> dict[str, StageState]:
        return self.stages | ({_INHERITED: self.inherited} if self.inherited else {})

    def best(self, name: str) -> Approximation | None:
        best = self.states.get(name, StageState()).best
        return self.findings.get(name, Findings()).applied(best) if best else None

    @property
    def leader(self) -> str:
        """The stage with the least estimate. One that cannot tell its solution from others gives way."""

        def error(name: str) -> tuple[bool, float]:
            best, is_last = self.best(name), name == list(self.states)[-1]
            if not best:
                return True, math.inf
            return False, max(best.estimate.numerical, TRUSTED * (best.estimate.undetermined and not is_last))

        return min(self.states, key=error, default="")


class Collocation:
    """Each stage runs until it is finished. The answer is the fit with the least estimated error."""

    def __init__(self, setup: Setup, stages: list[Stage], build: Builder = format1.build_any_model) -> None:
        if not setup.equations.problem.is_intricate:  # the check is a global solve
            check_balance(setup)
        self._setup, self._build = setup, partial(build, setup.equations)
        self._stages = {stage.name: stage for stage in stages}
        # A run that was asked for another model never gives the answer of its spectral pilot.
        self._may_use_pilot = "spectral" in self._stages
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
        leader = state.states.get(state.leader, StageState())
        if best := state.best(state.leader) or (self._may_use_pilot and leader.pilot):
            columns = {
                "parameters": len(best.fit.parameters),
                "fresh_residual": best.estimate.residual,
            } | columns
        return self._write(state), Progress(
            iteration=sum(own.iteration for own in state.states.values()),
            loss=leader.loss,
            estimated_error=best.estimate.total if best else None,
            finished=self._due(state) is None,
            extra=columns,
        )

    def finish(self, tree: State) -> Outcome:
        state = self._read(tree)
        state = self._audited(state, *state.states)
        name, leader = state.leader, state.states.get(state.leader, StageState())
        notes = {name: self._stages[name].notes(own) for name, own in state.stages.items()}
        found = self._outcome(state, name, leader)
        told = [note for key, own in notes.items() if found.doubt or key == name for note in own]
        if self._may_use_pilot and leader.pilot and not leader.best:
            told.append("The solver has no fit yet, so the answer is its pilot's, in a small spectral basis.")
        if any(own.pilot and own.pilot.left_unstable for own in state.stages.values()):
            told.append(
                "Another steady solution was met, which is unstable. The solver went on to where it settles."
            )
        return replace(found, solution=found.solution | self._ansatz, notes=found.notes + told)

    def _outcome(self, state: CollocationState, name: str, leader: StageState) -> Outcome:
        setup, best = self._setup, state.best(name)
        if not best:
            if not (self._may_use_pilot and leader.pilot):
                return no_outcome(setup.equations)
            findings, summary = audit(setup, leader.pilot), summary_on(setup, leader.pilot.fit, [])
            return outcome(setup, findings.applied(leader.pilot), summary, findings, None)
        stage = self._stages.get(name)
        summary = stage.summary(leader, best.fit) if stage else summary_on(setup, best.fit, [])
        coarser = next(iter(state.milestones.get(name, [])[:-1]), leader.pilot)
        return outcome(setup, best, summary, state.findings[name], coarser.fit if coarser else None)

    def _due(self, state: CollocationState) -> str | None:
        """The stage that takes the next step."""
        names = list(self._stages)
        last = max(map(names.index, {*state.stages, *state.passed_over} & {*names}), default=-1)
        own = state.stages.get(names[last]) if last >= 0 else None
        if own and not self._stages[names[last]].is_finished(own):
            return names[last]
        if last + 1 == len(names):
            return None
        best, following = state.best(state.leader), self._stages[names[last + 1]]
        if any(own.fault for own in state.findings.values()):
            return None
        return None if best and is_good_enough(best, following, self._setup) else following.name

    def _stepped(self, state: CollocationState, name: str) -> CollocationState:
        stage = self._stages[name]
        own = (
            stage.advance(state.stages[name])
            if name in state.stages
            else stage.start(state.best(state.leader))
        )
        marks = state.milestones.get(name, [])
        if own.best and _is_milestone(own.best, marks):
            marks = [*marks[-1:], own.best]
        state = replace(
            state,
            stages=state.stages | {name: own},
            findings={key: found for key, found in state.findings.items() if key != name},
            milestones=state.milestones | {name: marks},
        )
        return self._audited(state, name) if stage.is_finished(own) else state

    def _audited(self, state: CollocationState, *names: str) -> CollocationState:
        found = {
            name: audit(self._setup, best, state.states[name].tiling)
            for name in names
            if name not in state.findings and (best := state.states[name].best)
        }
        return replace(state, findings=state.findings | found)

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
            name: self._renewed(from_tree(stage.state_type, tree["stages"][name], self._build))
            for name, stage in self._stages.items()
            if name in tree["stages"]
        }
        return replace(from_tree(CollocationState, tree | {"stages": {}}, self._build), stages=stages)

    def _renewed(self, state: StageState) -> StageState:
        if not state.snapshots:
            return state
        return replace(state, snapshots=self._setup.assessor.renewed(state.snapshots, state.best))


def _is_milestone(new: Approximation, marks: list[Approximation]) -> bool:
    if len(marks) < 2:
        return not marks or marks[0].estimate.residual != new.estimate.residual
    return marks[-1].estimate.residual > _COARSER * new.estimate.residual

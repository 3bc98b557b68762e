"""Collocation as a method of the training loop: a pilot for the units, then one stage after another."""

from pdebench.collocation.equations import Equations
from pdebench.collocation.fit import Builder, build_model, restore_fit
from pdebench.collocation.pilot import rough_solution
from pdebench.collocation.plan import plan_stages
from pdebench.collocation.report import outcome
from pdebench.collocation.score import check_test_set
from pdebench.collocation.solution import FieldSolution
from pdebench.collocation.stage import Setup, Stage, at_rounding_level
from pdebench.problems.problem import Problem
from pdebench.settings import Settings
from pdebench.training.method import Outcome, Progress, State

_GOOD_ENOUGH = 1e-7  # a deep network seldom does better, and takes much longer


def equations_of(problem: Problem, settings: Settings) -> Equations:
    if settings.constraints == "soft":
        return Equations(problem)
    from pdebench.constraints import hard_ansatz

    return Equations(problem, hard_ansatz(problem))


def create(problem: Problem, settings: Settings) -> "Collocation":
    check_test_set(problem, settings.test)
    setup = Setup.create(equations_of(problem, settings), settings)
    return Collocation(setup, plan_stages(setup, settings))


def restore(
    problem: Problem, settings: Settings, solution: State, build: Builder = build_model
) -> FieldSolution:
    equations = equations_of(problem, settings)
    return FieldSolution(equations, restore_fit(equations, solution, build))


class Collocation:
    """A later stage runs only if those before it fall short. The answer is the fit with the least estimate."""

    def __init__(self, setup: Setup, stages: list[Stage], build: Builder = build_model) -> None:
        self._setup, self._stages, self._build = setup, stages, build

    def start(self) -> State:
        rough = rough_solution(self._setup)
        return {"rough": rough, "stages": [self._stages[0].start(rough)]}

    def advance(self, state: State) -> tuple[State, Progress]:
        states = list(state["stages"])
        if self._is_next_due(states):
            best = _best(states)["best"]
            states.append(
                self._stages[len(states)].start(best if best["verdict"]["estimate"] < 0.1 else state["rough"])
            )
        stage = self._stages[len(states) - 1]
        if not stage.is_finished(states[-1]):
            states[-1] = stage.advance(states[-1])
        progress = Progress(
            iteration=sum(own["iteration"] for own in states),
            loss=states[-1]["loss"],
            estimated_error=_best(states)["best"]["verdict"]["estimate"],
            finished=stage.is_finished(states[-1]) and not self._is_next_due(states),
            extra={
                "parameters": len(states[-1]["best"]["fit"]["parameters"]),
                "fresh_residual": states[-1]["best"]["verdict"]["residual"],
            },
        )
        return state | {"stages": states}, progress

    def finish(self, state: State) -> Outcome:
        chosen = _best(state["stages"])
        best = chosen["best"] or state["rough"]
        fit = restore_fit(self._setup.equations, best["fit"], self._build)
        return outcome(self._setup, fit, best, chosen.get("clouds", []))

    def _is_next_due(self, states: list[State]) -> bool:
        if len(states) == len(self._stages) or not self._stages[len(states) - 1].is_finished(states[-1]):
            return False
        best = _best(states)["best"]
        verdict = best["verdict"]
        numerical = max(verdict["estimate"] ** 2 - verdict["noise_error"] ** 2, 0) ** 0.5
        is_hopeless = verdict["undetermined"] or states[-1].get("is_inconsistent")
        return not (numerical < _GOOD_ENOUGH or at_rounding_level(best, 1e4) or is_hopeless)


def _best(states: list[State]) -> State:
    judged = [state for state in states if state["best"]]
    return min(judged, key=lambda state: state["best"]["verdict"]["estimate"], default=states[0])

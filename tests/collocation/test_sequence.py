"""The order of the stages, when each gives way, and what an abandoned step leaves."""

from dataclasses import dataclass, replace
from itertools import count, product
from pathlib import Path

import numpy as np
import pytest

import pdebench
from pdebench.assembly.fit import Fit
from pdebench.assembly.models import build_model
from pdebench.collocation import plan
from pdebench.collocation.report import no_outcome
from pdebench.configuration.compose import compose
from pdebench.estimates.estimate import Approximation, ErrorEstimate
from pdebench.estimates.findings import Findings
from pdebench.geometry.layout import Layout
from pdebench.heartbeat import Abandoned, listening
from pdebench.runs.solving import Controls, Runner
from pdebench.solvers.spectral.convergence import is_fast
from pdebench.solvers.stage import Stage, StageState
from pdebench.training.states import from_tree

PROBLEMS = Path(__file__).parents[1] / "runs" / "problems"
WEDGE = str(PROBLEMS / "wedge.yaml")


@dataclass(frozen=True, kw_only=True)
class StandInState(StageState):
    had_guess: bool


class StandIn(Stage):
    """In the place of patches. It claims this estimate after one step."""

    name, state_type = "stand-in", StandInState

    def __init__(self, equations, error):
        self.equations, self.error = equations, error

    def start(self, guess):
        return StandInState(had_guess=guess is not None)

    def advance(self, state):
        zero = from_tree(Fit, no_outcome(self.equations).solution, lambda d: build_model(self.equations, d))
        estimate = ErrorEstimate(residual=self.error, numerical=self.error, total=self.error)
        return replace(state, best=Approximation(zero, estimate), iteration=1)

    def is_finished(self, state):
        return state.best is not None


@pytest.fixture
def solve(monkeypatch):
    """Gives the result, and the states of the stages that began."""

    def run(problem, error=1e-7, **settings):
        monkeypatch.setattr(plan, "_patches", lambda setup, *_: StandIn(setup.equations, error))
        monkeypatch.setattr(
            "pdebench.collocation.method.audit", lambda *_: Findings()
        )  # it would see through
        result = pdebench.solve(problem, **settings)
        return result, result.checkpoint["state"]["stages"]

    return run


def perforated(rows):
    places = (np.arange(rows) + 0.5) / rows
    holes = [{"shape": "ball", "center": list(at), "radius": 0.2 / rows} for at in product(places, places)]
    return {
        "coordinates": ["x", "y"],
        "domain": {"shape": "difference", "of": [{"shape": "box", "lower": [0, 0], "upper": [1, 1]}, *holes]},
        "equations": ["-lap(u) = 1"],
        "boundary": [{"where": "all", "conditions": ["u = 0"]}],
    }


@pytest.mark.parametrize("problem", ["flower", "poisson", "advection"])
def test_a_smooth_problem_never_leaves_the_global_basis(solve, problem):
    result, stages = solve(problem)
    assert list(stages) == ["spectral"] and result.relative_l2 < 1e-13


def test_a_corner_is_handed_over_early(solve):
    result, stages = solve(WEDGE)
    assert list(stages) == ["spectral", "stand-in"] and stages["stand-in"]["had_guess"]
    assert max(stages["spectral"]["sizes"]) < 200 and result.estimated_error == 1e-7


def test_the_answer_is_the_best_estimate_and_not_the_last(solve):
    result, stages = solve(WEDGE, error=1e9)
    assert result.estimated_error == stages["spectral"]["best"]["estimate"]["total"] < 1e9


def test_many_holes_need_no_pilot_no_assessor_and_no_search(solve, monkeypatch):
    monkeypatch.setattr(Layout, "holes", None)
    monkeypatch.setattr("pdebench.solvers.setup.Assessor", None)
    result, stages = solve(perforated(7))
    assert result.usable and list(stages) == ["stand-in"] and not stages["stand-in"]["had_guess"]
    assert solve(perforated(7), max_seconds=1e-12)[0].status == "unreliable"


def test_the_global_basis_does_not_claim_to_solve_a_hundred_holes():
    result = pdebench.solve(perforated(10), network={"name": "spectral", "gigaflops": 15})
    assert result.status == "unreliable"
    # The solution is below 1e-3. With a few points on each hole the pilot took it to be 1e10.
    assert result.parameters["units"]["scales"].max() < 1


@pytest.mark.parametrize(("tol", "names"), [(None, ["spectral", "lm"]), (10, ["spectral"])])
def test_a_network_follows_a_poor_basis_where_no_patches_apply(monkeypatch, tol, names):
    monkeypatch.setattr(plan, "_obstacle", lambda equations: "none apply")
    result = pdebench.solve(WEDGE, {"network.spectral.most_parameters": 50, "optimizer.steps": 3}, tol=tol)
    assert list(result.checkpoint["state"]["stages"]) == names


def test_geometric_convergence_is_fast_and_algebraic_is_not():
    sizes = [50, 120, 300, 700]
    assert is_fast(sizes, [np.exp(-0.6 * size**0.5) for size in sizes], 1500, 10)
    assert not is_fast(sizes, [size**-2.0 for size in sizes], 1500, 10)


@pytest.mark.parametrize(
    ("file", "settings"),
    [
        ("plate.yaml", {}),
        ("front.yaml", {"network": "patches"}),
        ("rod.yaml", {"network": "mlp", "network.width": 4}),
        ("rod.yaml", {"network": "mlp", "network.width": 4, "optimizer": "adam"}),
        ("plate.yaml", {"network": "rbf", "network.clusters": 10, "sampler.interior": 200}),
    ],
)
def test_an_abandoned_step_leaves_no_trace(x64, file, settings):
    method = Runner(compose(settings, str(PROBLEMS / file)), Controls()).method

    def at_fourth(beats):
        def listener(needed):
            if next(beats) == 3:
                raise Abandoned

        return listening(listener)

    with at_fourth(count()):
        unstarted = method.start()
    assert method.finish(unstarted).doubt
    state = method.advance(unstarted)[0]
    early = method.finish(state)
    if settings.get("network", "auto") in ("auto", "spectral"):
        assert early.estimated_error < np.inf and "pilot" in early.notes[-1]
    else:  # the pilot is another model than the one that was asked for
        assert early.is_blank and early.doubt
    with at_fourth(count()), pytest.raises(Abandoned):
        method.advance(state)
    assert method.advance(state)[1] == method.advance(method.start())[1]

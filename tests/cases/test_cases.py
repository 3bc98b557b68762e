"""Seed 0 of each case, stopped at its `tol` or else at a tenth of its target."""

import pytest
from case_rows import CASES, Case, Spot, read_cases
from jobs import run_job


def marked(case):
    marks = [] if case.tier == "everyday" else [getattr(pytest.mark, case.tier)]
    return pytest.param(case, marks=marks, id=case.name)


@pytest.mark.parametrize("case", [marked(case) for case in read_cases().values()])
def test_case_holds(case, tmp_path):
    # `tol` is about the field, and says nothing of an inferred constant.
    tol = (f"tol={case.target / 10}",) if case.target and not (case.infer or case.tol) else ()
    report = run_job(case.words + tol, 0, tmp_path / "run")
    assert not case.faults(case.measurement(report)), report


def test_every_problem_has_a_target():
    assert {path.stem for path in CASES.glob("*.yaml")} <= {*read_cases(), "targets"}


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"error": 2e-6}, "target"),
        ({"estimate": 1e-9}, "estimate"),
        ({"exit_status": 1}, "stopped"),
        ({"error": None}, "figure"),
    ],
)
def test_verdict(changes, fault):
    case, run = (
        Case(name="case", target=1e-6),
        {"status": "stopped", "exit_status": 0, "error": 1e-7, "estimate": 1e-6},
    )
    (found,) = case.faults(run | changes)
    assert fault in found and not case.faults(run)


@pytest.mark.parametrize(
    ("keys", "holds"),
    [({}, True), ({"optimism": 3}, False), ({"optimism": 3, "floor": 6e-8}, True)],
)
def test_estimate_is_judged_above_the_floor(keys, holds):
    run = {"status": "converged", "exit_status": 0, "error": 5e-8, "estimate": 1e-8}
    assert (not Case(name="case", target=1e-6, **keys).faults(run)) == holds


@pytest.mark.parametrize(("found", "holds"), [(75.05, True), (74.8, False), (None, False)])
def test_spot_verdict(found, holds):
    case = Case(name="case", target=1e-6, spots=[Spot(at=[0, 0], formula="u", value=75, within=0.1)])
    run = {"status": "converged", "exit_status": 0, "error": 1e-7, "estimate": 1e-7, "spots": [found]}
    assert (not case.faults(run)) == holds


def test_tol_reaches_the_run():
    assert Case(name="case", tol=3e-7).words == ("problem=case", "tol=3e-07")

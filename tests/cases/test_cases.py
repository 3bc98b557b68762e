"""Seed 0 of each case, stopped at a tenth of its target. scripts/cases runs them with plain defaults."""

import pytest
from case_rows import CASES, Case, read_cases
from jobs import run_job


def marked(case):
    marks = [] if case.tier == "everyday" else [getattr(pytest.mark, case.tier)]
    return pytest.param(case, marks=marks, id=case.name)


@pytest.mark.parametrize("case", [marked(case) for case in read_cases().values()])
def test_case_holds(case, tmp_path):
    # `tol` is about the field, and says nothing of an inferred constant.
    tol = (f"tol={case.target / 10}",) if case.target and not case.infer else ()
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

"""Users' problems (tests/cases): what must happen to each, and the true error of a run."""

import re
from pathlib import Path
from typing import Any, Literal

import numpy as np
from jobs import ROOT, Measurement

import pdebench
from pdebench.collocation.score import pinned_constants, scoring_points
from pdebench.schema import Schema, validated
from pdebench.settings import TestSet
from pdebench.tabular import read_table
from pdebench.yaml_text import parse_yaml

CASES = ROOT / "tests" / "cases"
ROUNDING_LEVEL = 1e-13
MOST_OPTIMISM = 10  # the true error over the estimate
MOST_STANDARD_ERRORS = 4


class Spot(Schema):
    """A value at one point, such as a corner, which a norm over inner points would miss."""

    at: list[float]
    formula: str
    value: float
    within: float

    def read(self, folder: Path) -> float | None:
        found = pdebench.load(folder).solution.evaluate([self.at], [self.formula]).item()
        return found if np.isfinite(found) else None

    def fault(self, found: float | None) -> tuple[bool, str]:
        is_off = found is None or abs(found - self.value) > self.within
        return is_off, f"{self.formula} at {self.at} is {found}, not {self.value}"


class Case(Schema):
    name: str
    target: float | None = None
    tol: float | None = None
    floor: float = ROUNDING_LEVEL  # the right values' own error
    optimism: float = MOST_OPTIMISM
    spots: list[Spot] = []
    value: float | None = None  # of u(0, start), or of the constant `infer`
    infer: str | None = None
    refusal: str | None = None  # a pattern that the message must hold
    exit_statuses: list[int] = [2]
    tier: Literal["everyday", "tables", "long"] = "everyday"
    first_attempt: float | str | None = None

    @property
    def words(self) -> tuple[str, ...]:
        """A case without a file here is a built-in problem."""
        file = CASES / f"{self.name}.yaml"
        tol = () if self.tol is None else (f"tol={self.tol}",)
        return (f"problem={file if file.exists() else self.name}", *tol)

    def measurement(self, report: dict[str, Any]) -> Measurement:
        kept = {"status": report["status"], "exit_status": report["exit_status"]}
        if self.refusal:
            said = str(report["reason"]).replace(f"{CASES / self.name}.yaml", "")
            return kept | {"message": said.removeprefix("pdebench: ").lstrip(": ")}
        error, estimate = None, report.get("estimated_error")
        if report["status"] == "failed":
            pass
        elif self.infer:
            found = report["inferred"][self.infer]
            error, estimate = abs(found["value"] - self.value), found["standard_error"]
        elif self.value is not None:
            error = abs(report["value"] / self.value - 1)
        else:
            error = (
                _field_error(report["folder"], CASES / f"{self.name}.expected.csv") if self.target else None
            )
            if self.spots:
                kept["spots"] = [spot.read(report["folder"]) for spot in self.spots]
        return kept | {
            "error": error,
            "estimate": estimate,
            "seconds": report.get("seconds", {}).get("total"),
        }

    def faults(self, run: Measurement) -> list[str]:
        if self.refusal:
            message = run["message"]
            is_named = re.search(self.refusal, message, re.I | re.S) and "Traceback" not in message
            tests = [
                (run["exit_status"] not in self.exit_statuses, f"exit status {run['exit_status']}"),
                (not is_named, f"the message does not name the cause: {message}"),
            ]
        elif self.target is None:
            spots = zip(self.spots, run.get("spots", []), strict=True)
            tests = [(run["exit_status"] != 0, run["status"]), *(spot.fault(found) for spot, found in spots)]
        elif run["error"] is None or run["estimate"] is None:
            tests = [(True, f"{run['status']}, without a figure")]
        else:
            error, estimate = run["error"], run["estimate"]
            allowed = max((MOST_STANDARD_ERRORS if self.infer else self.optimism) * estimate, self.floor)
            tests = [
                (run["exit_status"] != 0, run["status"]),
                (error > self.target, f"the error {error:.1e} is above the target {self.target:g}"),
                (error > allowed, f"the error {error:.1e} is far above its estimate {estimate:.1e}"),
                (self.infer and estimate > self.target, f"the standard error {estimate:.1e} is too large"),
                *(spot.fault(found) for spot, found in zip(self.spots, run.get("spots", []), strict=True)),
            ]
        return [f"{self.name}: {message}" for failed, message in tests if failed]


def read_cases() -> dict[str, Case]:
    entries = parse_yaml((CASES / "targets.yaml").read_bytes())
    return {name: validated(Case, entry | {"name": name}, name) for name, entry in entries.items()}


def _field_error(folder: Path, expected: Path) -> float | None:
    """The worst unknown's error, against its variation about its mean."""
    solution = pdebench.load(folder).solution
    problem, names = solution.problem, list(solution.unknowns)
    if expected.exists():
        table = read_table(expected.read_bytes(), solution.variables, optional=names)
        points = np.column_stack([table.pop(name) for name in solution.variables])
        names, right = list(table), np.column_stack(list(table.values()))
    else:
        points = np.vstack(list(scoring_points(problem, TestSet(points=4000))))
        right = problem.exact(points) - pinned_constants(problem, points)
    errors = np.linalg.norm(solution.evaluate(points, names) - right, axis=0)
    worst = float(np.max(errors / np.linalg.norm(right - right.mean(axis=0), axis=0)))
    return worst if np.isfinite(worst) else None

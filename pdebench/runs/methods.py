"""Which code serves which problem and method. Nothing is imported before it is needed."""

from importlib import import_module
from types import ModuleType
from typing import Any

from pdebench.problems.source import ProblemSource
from pdebench.settings import Settings


def build_problem(source: ProblemSource) -> Any:
    module = "pdebench.bsde.problem" if source.kind == "bsde" else "pdebench.problems.build"
    return import_module(module).build_problem(source)


def check_problem(problem: Any) -> None:
    if problem.source.kind == "pde":
        import_module("pdebench.problems.checks").check_problem(problem)


def describe_problem(problem: Any) -> str:
    module = "pdebench.bsde.problem" if problem.source.kind == "bsde" else "pdebench.problems.describe"
    return import_module(module).describe(problem)


def method_module(settings: Settings) -> ModuleType:
    """It offers `create(problem, settings)` and `restore(problem, settings, solution)`."""
    return import_module(f"pdebench.{settings.method}.method")


def score(solution: Any, settings: Settings) -> dict[str, Any]:
    package = "bsde" if settings.method == "bsde" else "collocation"
    return import_module(f"pdebench.{package}.score").score(solution, settings)

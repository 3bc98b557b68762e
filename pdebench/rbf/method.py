"""The RBF networks as one stage of collocation. What cannot work is refused here."""

from typing import Any

from pdebench.assembly.equations import Equations
from pdebench.bases.model import Model
from pdebench.collocation import method as collocation
from pdebench.collocation.format1 import build_any_model
from pdebench.collocation.score import check_test_set
from pdebench.collocation.solution import FieldSolution
from pdebench.errors import InputError
from pdebench.memory import require_memory
from pdebench.problems.problem import Problem
from pdebench.rbf.compound import CompoundLayer
from pdebench.rbf.gaussians import build_gaussians
from pdebench.rbf.layers import LstsqOptions, RbfOptions
from pdebench.rbf.plain import PlainLayer
from pdebench.rbf.stage import LayerStage, point_counts
from pdebench.settings import Settings
from pdebench.solvers.setup import Setup
from pdebench.training.method import State


def create(problem: Problem, settings: Settings) -> collocation.Collocation:
    _check_choices(problem, settings)
    check_test_set(problem, settings.test)
    options = settings.network.options(RbfOptions, "network")
    ridge = settings.optimizer.options(LstsqOptions, "optimizer").ridge
    setup = Setup.create(collocation.equations_of(problem, settings), settings)
    is_compound = settings.network.name == "compound_rbf"
    _check_memory(setup, options, is_compound)
    stage = LayerStage(setup, CompoundLayer if is_compound else PlainLayer, options, ridge)
    return collocation.Collocation(setup, [stage], build=_build)


def restore(problem: Problem, settings: Settings, solution: State) -> FieldSolution:
    return collocation.restore(problem, settings, solution, _build)


def _build(equations: Equations, description: dict[str, Any]) -> Model:
    """The pilot is a spectral model."""
    return (build_gaussians if description["kind"] == "gaussians" else build_any_model)(
        equations, description
    )


def _check_choices(problem: Problem, settings: Settings) -> None:
    name = f"network={settings.network.name}"
    if settings.activation:
        raise InputError(
            f"{name} is made of Gaussians and takes no activation; drop activation={settings.activation}"
        )
    because = f"{name} fits each layer by one linear least-squares solve. Use the default network"
    if problem.guesses:
        raise InputError(
            f"{problem.source.label}: infer: unknown constants make a problem nonlinear, and {because}"
        )
    for condition in (c for part in problem.parts for c in part.conditions if not c.is_linear):
        raise InputError(
            f"{problem.source.label}: {condition.key}: '{condition.text}' is nonlinear, and {because}"
        )


def _check_memory(setup: Setup, options: RbfOptions, is_compound: bool) -> None:
    equations, counts = setup.equations, point_counts(setup)
    rows = sum(count * len(terms.residuals) for count, terms in zip(counts, equations.terms, strict=True))
    sites = sum(count * len(terms.part.sides) for count, terms in zip(counts, equations.terms, strict=True))
    bred = options.population * options.clusters * len(equations.regions)
    columns = (sites if is_compound else bred) * len(equations.problem.unknowns)
    advice = "lower the sampler's counts, such as sampler.interior"
    require_memory(8 * 5 * rows * columns, f"{rows:,} rows and {columns:,} columns", advice)

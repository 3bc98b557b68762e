"""Problem files: what is refused, and which reference holds."""

import numpy as np
import pytest
from bsde_cases import PROBLEMS, document, problem_with
from bsde_references import all_references
from hypothesis import given, settings
from hypothesis import strategies as st

from pdebench import InputError
from pdebench.bsde.correlation import UniformMixing, mixing_for
from pdebench.bsde.problem import build_problem
from pdebench.bsde.reference import references
from pdebench.bsde.setup import check_problem
from pdebench.configuration.problem_files import load_source

pytestmark = pytest.mark.usefixtures("x64")


def known_values(problem, **overrides):
    source = load_source(problem, {f"problem.{key}": value for key, value in overrides.items()})
    return [entry.value for entry in references(build_problem(source))]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"terminal": "x^2"}, r"terminal: 'x\^2'.*vector of 2.*must be a scalar; reduce it"),
        ({"driver": "grad(u)"}, "driver.*vector of 2.*must be a scalar"),
        ({"drift": [1, 2, 3]}, "drift.*vector of 3.*scalar or a vector of 2"),
        ({"diffusion": [[1, 0, 0], [0, 1, 0]]}, "diffusion.*2 by 3 matrix.*2 by 2 matrix"),
        ({"start": [1, 2, 3]}, "start.*vector of 3"),
        ({"start": "1/0"}, "start.*not finite"),
        ({"drift": "u"}, "drift.*unknown name 'u'"),
        ({"time": [1, 1]}, "time.*end must come after"),
        ({"dimension": 10**6}, "dimension.*10000"),
        ({"define": {"x": 1}}, "define.x.*another name"),
        ({"define": {"unused": "sin("}}, "define.unused.*cannot read"),
        ({"termnal": 1}, "Did you mean 'terminal'"),
        ({"correlation": -0.6, "dimension": 3}, "correlation.*not positive semidefinite.*from -0.5 to 1"),
        ({"correlation": [[1, 2], [2, 1]]}, "correlation.*not positive semidefinite.*eigenvalue is -1"),
        ({"correlation": [[1, 0], [0.5, 1]]}, "must be symmetric"),
        ({"correlation": [[0.04, 0], [0, 0.09]]}, "diagonal must be 1"),
        ({"diffusion": "3 * sqrt(x)"}, r"stops being finite.*sqrt\(max\(x, 0\)\)"),
        ({"terminal": "sum(log(x))"}, "terminal.*is not finite at t = 1"),
        ({"driver": "sqrt(u)"}, "driver.*is not finite"),
        ({"diffusion": [1, 0], "driver": "norm(grad(u))"}, "direction in which 'diffusion' has no noise"),
        ({"exact": {"u": "sum(x) + 1 - t"}}, "exact.u.*does not satisfy the equation"),
        ({"exact": {"u": "2 * sum(x)"}}, "exact.u.*does not satisfy 'terminal'"),
        ({"reference": [{"when": {"lam": 1}, "value": 2}]}, "'when' names 'lam'"),
    ],
)
def test_bad_problems_are_refused_with_the_cause(keys, message):
    with pytest.raises(InputError, match=f"^problem: .*{message}"):
        check_problem(problem_with(**keys))


def test_in_one_dimension_a_vector_serves_as_a_scalar():
    assert problem_with(dimension=1, terminal="max(x - 1, 0)").terminal(np.array([3.0])) == 2


@pytest.mark.parametrize("diffusion", [2, "1 + x^2", "[[1, x[0]], [0.5, 3]]"])
def test_sigma_is_the_diffusion_times_choleskys_factor(diffusion):
    problem, x = problem_with(diffusion=diffusion, correlation=0.6), np.array([0.3, -2.0])
    own = np.asarray(problem.diffusion(0.0, x))
    sigma = (own if own.ndim == 2 else np.diag(own)) @ np.array([[1, 0], [0.6, 0.8]])
    vector = np.array([0.7, 1.1])
    assert problem.noise(0.0, x, vector) == pytest.approx(sigma @ vector)
    assert problem.to_z(0.0, x, vector) == pytest.approx(sigma.T @ vector)
    assert problem.to_gradient(0.0, x, sigma.T @ vector) == pytest.approx(vector)
    assert problem.variance(0.0, x) == pytest.approx(np.diag(sigma @ sigma.T))


@given(st.integers(2, 7), st.integers(1, 8), st.integers(0, 1000))
def test_any_correlation_matrix_is_factored_even_a_singular_one(size, rank, seed):
    loadings = np.random.default_rng(seed).normal(size=(size, rank))
    loadings /= np.linalg.norm(loadings, axis=1, keepdims=True)
    factor = mixing_for(loadings @ loadings.T, size).from_right(np.eye(size))
    assert factor @ factor.T == pytest.approx(loadings @ loadings.T, abs=1e-9)
    assert not np.triu(factor, 1).any()


@settings(max_examples=10)
@given(st.floats(-0.003, 0.99).filter(bool))
def test_the_running_sum_agrees_with_the_matrix(rho):
    size = 250
    mixing, vector = mixing_for(np.array(rho), size), np.cos(np.arange(size))
    factor = np.linalg.cholesky(rho + (1 - rho) * np.eye(size))
    assert isinstance(mixing, UniformMixing)
    assert np.allclose(mixing.apply(vector), factor @ vector)
    assert np.allclose(mixing.from_right(vector), vector @ factor)
    assert np.allclose(mixing.undo_from_right(vector @ factor), vector)


@pytest.mark.parametrize(
    ("overrides", "values"),
    [
        ({}, [4.590161725]),
        ({"define.lam": 10.0}, [4.4929295]),
        ({"define.lam": "1e1", "description": "renamed"}, [4.4929295]),
        ({"dimension": 2}, [0.399817005]),
        ({"define.lam": 11}, []),
        ({"define.lam": 10, "dimension": 2}, []),
        ({"start": 1}, []),
        ({"terminal": "dot(x, x)"}, []),
        ({"define.lam": 11, "reference": 4.48}, [4.48]),
    ],
)
def test_a_reference_holds_for_its_own_settings_only(overrides, values):
    assert known_values("hjb", **overrides) == values


def test_an_exact_solution_is_dropped_when_an_override_changes_the_problem():
    problem = document(exact={"u": "sum(x)"})
    assert known_values(problem, start=3) == [6]
    assert known_values(problem, terminal=1) == []


@pytest.mark.parametrize("path", sorted(PROBLEMS.glob("*.yaml")), ids=lambda path: path.stem)
@pytest.mark.tables
def test_the_closed_forms_of_the_table_solve_their_equations(path):
    assert len(known_values(path)) == 1


@pytest.mark.tables
def test_stored_references_agree_with_the_recomputed_ones():
    for name, when, (value, uncertainty) in all_references():
        overrides = {f"problem.{'' if key == 'dimension' else 'define.'}{key}": when[key] for key in when}
        stored = references(build_problem(load_source(name, overrides)))[0]
        assert abs(stored.value - value) <= stored.uncertainty + uncertainty, (name, when)

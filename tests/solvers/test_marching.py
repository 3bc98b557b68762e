"""Marching through patches, against solutions that the problem files do not hold."""

from pathlib import Path

import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pdebench
from pdebench.bases.slabs import Cells, SlabModel

POINTS = np.random.default_rng(0).random((400, 2))
X, T = POINTS.T
MODES = np.pi * np.arange(1, 4001)[:, None]


def evolution(equation, initial, boundary="u = 0", **keys):
    walls = {} if "periodic" in keys else {"boundary": [{"where": "all", "conditions": [boundary]}]}
    box = {"coordinates": ["x"], "time": [0, 1], "domain": {"shape": "box", "lower": [0], "upper": [1]}}
    return box | {"equations": [equation], "initial": initial} | walls | keys


def assert_solves(problem, right, limit, **settings):
    result = pdebench.solve(problem, **{"network": "patches"} | settings)
    error = np.sqrt(np.mean((result.solution.evaluate(POINTS)[:, 0] - right) ** 2)) / right.std()
    assert result.usable and error < limit and error < 10 * result.estimated_error
    return result


def test_normals_and_jumps_have_their_signs():
    """u = exp(t + x) on the left and 2 exp(t - x/2) on the right."""
    problem = evolution("u_t = k*u_xx", None) | {
        "regions": {
            "left": {"where": "x < 0.3", "define": {"k": 1}, "initial": ["u = exp(x)"]},
            "right": {"define": {"k": 4}, "initial": ["u = 2*exp(-x/2)"]},
        },
        "interfaces": [
            {
                "between": ["right", "left"],
                "conditions": [
                    "jump(u) = exp(t + 0.3) - 2*exp(t - 0.15)",
                    "jump(k*dn(u)) = -exp(t + 0.3) - 4*exp(t - 0.15)",
                ],
            }
        ],
        "boundary": [
            {"where": "x = 0", "conditions": ["dn(u) = -exp(t)"]},
            {"where": "x = 1", "conditions": ["dn(u) + u = exp(t - 1/2)"]},
        ],
    }
    del problem["initial"]
    assert_solves(problem, np.where(X < 0.3, np.exp(T + X), 2 * np.exp(T - X / 2)), 1e-12)


def test_a_periodic_wave_runs_the_right_way_and_its_solution_differentiates(x64):
    start = ["u = exp(sin(2*pi*x))", "u_t = -2*pi*cos(2*pi*x)*exp(sin(2*pi*x))"]
    right = np.exp(np.sin(2 * np.pi * (X - T)))
    u = assert_solves(evolution("u_tt = u_xx", start, periodic=["x"]), right, 1e-11).solution
    slopes = jax.jit(jax.vmap(jax.grad(lambda point: u(point)[0])))(POINTS)
    np.testing.assert_allclose(slopes[:, 0], 2 * np.pi * np.cos(2 * np.pi * (X - T)) * right, atol=1e-8)


def test_a_source_that_is_switched_on_in_one_part():
    problem = evolution("u_t = u_xx + where(t > 0.3 and x < 0.4, 5, 0)", ["u = 0"])
    shares = 10 * (1 - np.cos(0.4 * MODES)) / MODES**3
    steady = np.where(X < 0.4, 1.6 * X - 2.5 * X**2, 0.4 * (1 - X))
    fading = (shares * np.exp(-(MODES**2) * np.abs(T - 0.3)) * np.sin(MODES * X)).sum(axis=0)
    assert_solves(problem, np.where(T > 0.3, steady - fading, 0), 1e-9, network="auto", tol=1e-9)


def test_a_pulse_that_the_global_basis_misses_is_not_overruled_by_it():
    width, kappa = 0.003, 0.01
    pulse = f"1e3*exp(-((x - 0.37)/{width})^2 - ((t - 0.61)/{width})^2)"
    problem = evolution(f"u_t = {kappa}*u_xx + {pulse}", ["u = sin(pi*x)"])
    rates, late = kappa * MODES[:200] ** 2, np.c_[X, 0.7 + 0.3 * T]
    sizes = 2e3 * np.pi * width**2 * np.sin(0.37 * MODES[:200]) * np.exp(-((MODES[:200] * width) ** 2) / 4)
    modes = sizes * np.exp((rates * width / 2) ** 2 - rates * (late[:, 1] - 0.61)) * np.sin(MODES[:200] * X)
    right = modes.sum(axis=0) + np.sin(np.pi * X) * np.exp(-rates[0] * late[:, 1])
    np.testing.assert_allclose(pdebench.solve(problem).solution.evaluate(late)[:, 0], right, atol=1e-9)


def test_a_blow_up_is_unreliable_and_its_time_is_told():
    result = pdebench.solve(evolution("u_t = u_xx + u^2", ["u = 2"], "dn(u) = 0"), network="patches")
    assert result.status == "unreliable" and "no further than t = 0.5" in repr(result)


def test_a_missing_condition_is_unreliable():
    problem = evolution("u_t = u_xx", ["u = sin(pi*x)"])
    problem["boundary"] = [{"where": "x = 0", "conditions": ["u = 0"]}, {"where": "rest", "conditions": []}]
    assert pdebench.solve(problem, network={"name": "patches", "gigaflops": 60}).status == "unreliable"


@pytest.mark.parametrize(
    ("problem", "reason"),
    [
        (str(Path(__file__).parents[1] / "cases" / "cooling_disc.yaml"), "one coordinate"),
        (evolution("u_t = u_xx", []), "initial conditions"),
        (evolution("u_t = u_xx", ["u = 0"], points=[{"at": [0.5, 1], "conditions": ["u = 0"]}]), "later"),
    ],
)
def test_what_cannot_be_marched_is_refused(problem, reason):
    with pytest.raises(pdebench.InputError, match=reason):
        pdebench.solve(problem, network="patches")


@given(st.lists(st.integers(1, 6), min_size=1, max_size=5), st.integers(0, 99))
def test_each_point_is_given_to_the_patch_that_holds_it(counts, seed):
    rng = np.random.default_rng(seed)
    edges = [np.r_[0, np.sort(rng.random(count - 1)), 1] for count in counts]
    left, right = (np.concatenate([own[part] for own in edges]) for part in (slice(-1), slice(1, None)))
    times, slab = np.linspace(0, 1, len(counts) + 1), np.repeat(np.arange(len(counts)), counts)
    model = SlabModel(times, slab, Cells(left, right, np.zeros_like(slab)), (1, 1), 1)
    numbered = np.zeros(model.shape)
    numbered[:, 0, 0, 0] = np.arange(len(slab))
    found = model.values(0, numbered.ravel(), POINTS, np)[:, 0].astype(int)
    assert np.all((left[found] <= X) & (right[found] >= X) & (slab[found] == (T * len(counts)).astype(int)))

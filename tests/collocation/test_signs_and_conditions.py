"""Explicit data throughout: `manufactured` would hide a wrong sign, normal or jump."""

import numpy as np
import pytest

import pdebench

ROD = {"coordinates": ["x"], "domain": {"shape": "box", "lower": [0], "upper": [1]}}
SQUARE = {"coordinates": ["x", "y"], "domain": {"shape": "box", "lower": [0, 0], "upper": [1, 1]}}
ALONG = np.linspace(0.01, 0.99, 24)[:, None]
ACROSS = np.random.default_rng(0).uniform(size=(200, 2))


def sides(*entries):
    return {"boundary": [{"where": where, "conditions": list(conditions)} for where, *conditions in entries]}


def solved(problem, points, **settings):
    result = pdebench.solve(problem, plots=False, **settings)
    assert result.usable, result.report["reason"]
    return result.solution.evaluate(points)[:, 0]


def test_the_normal_points_out_at_both_ends():
    rod = ROD | {"equations": ["u_xx = 0"]} | sides(("x = 0", "dn(u) = -3"), ("x = 1", "dn(u) + u = 10"))
    np.testing.assert_allclose(solved(rod, ALONG), 4 + 3 * ALONG[:, 0], rtol=1e-13)


@pytest.mark.parametrize(
    ("between", "conditions"),
    [
        (None, ["jump(u) = 1", "jump(k*dn(u)) = 10"]),
        (["left", "right"], ["jump(u) = 1", "jump(k*dn(u)) = 10"]),
        (["right", "left"], ["jump(u) = -1", "jump(k*dn(u)) = 10"]),
        (["right", "left"], ["jump(u) = normal[0]", "jump(k*u_x) = -10"]),
        (["left", "right"], ["jump(u) = first(dn(u))/2", "average(k*dn(u)) = second(k)*1.75"]),
    ],
)
def test_a_jump_is_second_minus_first(between, conditions):
    rod = ROD | sides(("x = 0", "u = 0"), ("x = 1", "u = 3.5"))
    rod |= {"regions": {"left": {"where": "x < 0.5", "define": {"k": 1}}, "right": {"define": {"k": 4}}}}
    rod |= {
        "equations": ["div(k*grad(u)) = 0"],
        "interfaces": [{"between": between, "conditions": conditions}],
    }
    x = ALONG[:, 0]
    np.testing.assert_allclose(solved(rod, ALONG), np.where(x < 0.5, 2 * x, 0.5 + 3 * x), atol=1e-12)


def test_the_normal_of_a_hole_points_into_it():
    disc = {"shape": "ball", "center": [0.5, 0.5]}
    ring = {"shape": "difference", "of": [disc | {"radius": 1}, disc | {"radius": 0.01, "name": "bore"}]}
    problem = (
        SQUARE
        | {"domain": ring, "equations": ["lap(u) = 0"]}
        | sides(("bore", "dn(u) = 100"), ("rest", "u = 0"))
    )
    np.testing.assert_allclose(
        solved(problem, ACROSS), -np.log(np.linalg.norm(ACROSS - 0.5, axis=1)), atol=1e-11
    )


def test_a_matrix_coefficient_multiplies_from_the_left():
    problem = SQUARE | {"define": {"K": [[2, "x"], [0, 1]]}, "equations": ["div(K*grad(u)) = 2*x"]}
    problem |= sides(("x = 1", "dot(K*grad(u), normal) = 2*y + 1"), ("rest", "u = x*y"))
    np.testing.assert_allclose(solved(problem, ACROSS), ACROSS.prod(axis=1), atol=1e-12)


def test_periodic_data_need_not_be_smooth_across_the_ends():
    rod = ROD | {"periodic": ["x"], "equations": ["u - u_xx = x"]}
    x = ALONG[:, 0]
    np.testing.assert_allclose(solved(rod, ALONG), x - np.sinh(x - 0.5) / (2 * np.sinh(0.5)), atol=1e-12)


def test_materials_that_meet_across_periodic_ends_keep_their_flux():
    rod = ROD | {"periodic": ["x"], "equations": ["div(k*(grad(u) + [1])) = 0"]}
    rod |= {"regions": {"left": {"where": "x < 0.5", "define": {"k": 1}}, "right": {"define": {"k": 3}}}}
    rod |= {"interfaces": [{"conditions": ["jump(u) = 0", "jump(k*(dn(u) + normal[0])) = 0"]}]}
    rod |= {"points": [{"at": 0, "conditions": ["u = 0"]}]}
    np.testing.assert_allclose(solved(rod, ALONG), 0.25 - np.abs(ALONG[:, 0] - 0.5) / 2, atol=1e-12)


def test_a_free_constant_is_pinned_and_reported():
    problem = SQUARE | {"equations": ["-lap(u) = 2*pi^2*cos(pi*x)*cos(pi*y)"]} | sides(("all", "dn(u) = 0"))
    result = pdebench.solve(problem | {"exact": {"u": "7 + cos(pi*x)*cos(pi*y)"}}, plots=False)
    assert result.report["pinned"] == ["u = 0 at x = 0.5, y = 0.5"]
    assert result.status == "converged" and result.relative_l2 < 1e-12


@pytest.mark.parametrize("excess", [1, 1e-4])
def test_sources_that_the_fluxes_do_not_balance_are_refused(excess):
    problem = SQUARE | {"equations": [f"-lap(u) = 4 + {excess}"]} | sides(("all", "dn(u) = -1"))
    with pytest.raises(pdebench.InputError, match=f"no solution.* {excess} too large"):
        pdebench.solve(problem, plots=False)


def test_a_constant_solution_is_measured_on_its_own_size():
    result = pdebench.solve(SQUARE | {"equations": ["lap(u) = 0"]} | sides(("all", "u = 5")), plots=False)
    assert result.status == "converged" and result.estimated_error < 1e-12


def test_a_logarithm_of_the_unknown_does_not_stop_the_start():
    rod = (
        ROD | {"equations": ["u_xx = u*log(u)^2/(1 + x)^2"]} | sides(("x = 0", "u = e"), ("x = 1", "u = e^2"))
    )
    np.testing.assert_allclose(solved(rod, ALONG), np.exp(1 + ALONG[:, 0]))


@pytest.mark.parametrize(
    "problem",
    [
        ROD | {"equations": ["u_xx + pi^2*u = 0"]} | sides(("all", "u = 0")),
        ROD | {"equations": ["u_xxxx = 1"]} | sides(("all", "u = 0")),
        SQUARE | {"equations": ["-lap(u) = 1"]} | sides(("x = 0",), ("rest", "u = 0")),
    ],
    ids=["resonance", "a beam with too few conditions", "an edge left free"],
)
def test_a_solution_that_is_not_unique_is_not_vouched_for(problem):
    result = pdebench.solve(problem, plots=False)
    assert result.status == "unreliable" and "determine the solution" in result.report["reason"]

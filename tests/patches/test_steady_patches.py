"""`network=patches` on steady problems, with explicit data and answers that are known by other means."""

import jax
import numpy as np
import pytest
from random_parts import random_part

import pdebench

SQUARE = {"shape": "box", "lower": [0, 0], "upper": [1, 1]}
L_SHAPE = {"shape": "polygon", "vertices": [[0, 0], [1, 0], [1, 1], [-1, 1], [-1, -1], [0, -1]]}
ELASTIC = {
    "unknowns": ["u", "v"],
    "define": {
        "strain": "(grad([u, v]) + transpose(grad([u, v])))/2",
        "stress": "2*strain + trace(strain)*[[1, 0], [0, 1]]",
    },
}


def plane(equation, boundary, domain=SQUARE, **keys):
    entries = [{"where": where, "conditions": conditions} for where, conditions in boundary.items()]
    return {"coordinates": ["x", "y"], "domain": domain, "equations": [equation], "boundary": entries} | keys


def line(equation, boundary, **keys):
    return plane(equation, boundary, {"shape": "box", "lower": [0], "upper": [1]}, **keys) | {
        "coordinates": ["x"]
    }


def solved(problem, tol=1e-7, network="patches"):
    result = pdebench.solve(problem, network=network, tol=tol, plots=False)
    assert result.usable, result.report["reason"]
    return result


def layers(where, jumps):
    regions = {"first": {"where": where, "define": {"k": 3}}, "second": {"define": {"k": 1}}}
    return {"regions": regions, "interfaces": [{"conditions": jumps}]}


@pytest.mark.parametrize(("seed", "digits"), [(1, None), (4, None), (6, None), (249, None), (5, 8)])
def test_a_random_part_is_solved_to_its_estimate(seed, digits):
    result = solved(random_part(seed, digits)[0], 1e-8)
    assert result.relative_l2 < 3 * result.estimated_error <= 3e-8


@pytest.mark.parametrize("problem", [line, plane])
def test_jumps_and_normals_have_the_signs_of_the_manual(problem):
    # The first region is on the right, so the normal is −x: u = 1 + 2x there, and u = 4x + 5 on the left.
    boundary = {"x = 0": ["dn(u) = -4"], "x = 1": ["u = 3"]} | (
        {"rest": ["dn(u) = 0"]} if problem is plane else {}
    )
    result = solved(
        problem("div(k*grad(u)) = 0", boundary, **layers("x > 0.5", ["jump(u) = 5", "jump(k*dn(u)) = 2"]))
    )
    points = np.array([[0.25, 0.3], [0.75, 0.6]])[:, : len(result.solution.variables)]
    np.testing.assert_allclose(result.solution.evaluate(points)[:, 0], [6, 2.5], rtol=1e-10)


def test_values_and_fluxes_hold_at_the_corners():
    corner = "(x^2 + y^2)^(1/3)*sin(2*(atan2(-x - y, y - x) + 3*pi/4)/3)"
    boundary = {"x = 0 and y < 0 or y = 0 and x > 0": ["u = 0"], "rest": ["u = manufactured"]}
    u = solved(plane("lap(u) = 0", boundary, L_SHAPE, exact={"u": corner}), 1e-8).solution
    points = np.array([[0, 0], [-1e-3, 1e-3], [1, 1], [-1, -1], [1, 0]])
    np.testing.assert_allclose(u.evaluate(points), u.problem.exact(points), atol=1e-4)
    radii = np.hypot(*points[1:].T)
    np.testing.assert_allclose(
        u.evaluate(points[1:], ["norm(grad(u))"])[:, 0], 2 / 3 * radii ** (-1 / 3), rtol=1e-3
    )


def test_the_solution_is_a_jax_function():
    u = solved(plane("-lap(u) = 1", {"all": ["u = 0"]}, L_SHAPE), 1e-4).solution
    points = np.array([[-0.3, 0.2], [0.6, 0.7]])
    with jax.enable_x64(True):
        slopes = jax.jit(jax.vmap(jax.grad(lambda point: u(point)[0])))(points)
    np.testing.assert_allclose(slopes, u.evaluate(points, ["u_x", "u_y"]), rtol=1e-10)


def test_a_periodic_inlay_may_lie_anywhere():
    def with_inlay(where):
        keys = layers(where, ["jump(u) = 0", "jump(k*dn(u)) = 0"])
        return solved(plane("div(k*grad(u)) = 0", {"all": ["u = y"]}, periodic=["x"], **keys), 1e-6).solution

    points = np.random.default_rng(0).uniform(0, [0.7, 1], (50, 2))
    at_the_end, inside = with_inlay("x < 0.4 and y < 0.5"), with_inlay("x > 0.3 and x < 0.7 and y < 0.5")
    np.testing.assert_allclose(at_the_end.evaluate(points), inside.evaluate(points + [0.3, 0]), atol=3e-6)


def test_supports_at_points_hold_a_free_body():
    supports = [{"at": [0, 0], "conditions": ["u = 0", "v = 0"]}, {"at": [1, 0], "conditions": ["v = 0"]}]
    problem = plane(
        "div(stress) = 0", {"all": ["stress*normal = normal"]}, L_SHAPE, points=supports, **ELASTIC
    )
    np.testing.assert_allclose(solved(problem).solution.evaluate([[-1, 0.5]]), [[-0.25, 0.125]], rtol=1e-10)


def test_a_beam_a_thousand_times_as_long_as_deep_bends_as_euler_says():
    boundary = {
        "x = 0": ["u = 0", "v = 0"],
        "x = 1000": ["stress*normal = [0, 1]"],
        "rest": ["stress*normal = 0"],
    }
    beam = plane(
        "div(stress) = 0", boundary, {"shape": "box", "lower": [0, 0], "upper": [1000, 1]}, **ELASTIC
    )
    # The modulus in plane strain is 4μ(λ + μ)/(λ + 2μ) = 8/3, and the clamp stiffens the beam by about 1e-4.
    tip = solved(beam, 1e-4, "auto").solution.evaluate([[1000, 0.5]])[0, 1]
    assert tip == pytest.approx(1000**3 / (3 * 8 / 3 / 12), rel=5e-4)


@pytest.mark.parametrize(
    ("problem", "place", "value"),
    [
        (line("u_xxxx = 1", {"x = 0": ["u = 0", "u_x = 0"], "x = 1": ["u_xx = 0", "u_xxx = 0"]}), [1], 1 / 8),
        (line("u_x = 1e-6*u_xx", {"all": ["u = x"]}), [1 - 1e-6], np.exp(-1)),
        (line("u_x = -u^2", {"x = 0": ["u = 50"], "rest": []}), [0.48], 2),
        # Bratu's lower branch has the peak 2 log cosh(θ/4), where θ = √(2λ) cosh(θ/4). Here θ = 4.
        (line("-u_xx = 8/cosh(1)^2*exp(u)", {"all": ["u = 0"]}), [0.5], 2 * np.log(np.cosh(1))),
        (plane("u_x + u_y/2 = 0", {"x = 0 or y = 0": ["u = sin(2*y - x)"], "rest": []}), [1, 1], np.sin(1)),
        (plane("-lap(u) = 1e-20", {"all": ["u = 0"]}), [0.5, 0.5], 7.36713532815e-22),
        (plane("lap(lap(u)) = 1", {"all": ["u = 0", "dn(u) = 0"]}), [0.5, 0.5], 1.26531908e-3),
        # No heat crosses the middle, and 2e5 W/m² radiate from the end.
        (
            line("-20*u_xx = 2e5", {"x = 0": ["u_x = 0"], "x = 1": ["-20*u_x = 5e-8*(u^4 - 300^4)"]}),
            [0],
            (4e12 + 300**4) ** 0.25 + 5000,
        ),
    ],
    ids=["beam", "layer", "riccati", "bratu", "transport", "tiny units", "clamped plate", "radiation"],
)
def test_known_values(problem, place, value):
    assert solved(problem, 1e-8).solution.evaluate([place])[0, 0] == pytest.approx(value, rel=1e-6, abs=0)


def test_constants_are_inferred_within_their_standard_errors(tmp_path):
    def problem(**keys):
        return plane("-k*lap(u) = 1", {"x = -1": ["u = c"], "rest": ["u = 0"]}, L_SHAPE, **keys)

    rng = np.random.default_rng(0)
    points = rng.uniform([-1, 0], [1, 1], (150, 2))
    readings = solved(problem(define={"k": 3, "c": 0.05}), 1e-6).solution.evaluate(points)
    table = np.c_[points, readings + 1e-3 * rng.normal(size=readings.shape)]
    np.savetxt(tmp_path / "readings.csv", table, delimiter=",", header="x,y,u", comments="")
    found = solved(problem(infer={"k": 0.3, "c": 1}, data=str(tmp_path / "readings.csv")), None).report[
        "inferred"
    ]
    for name, truth in (("k", 3), ("c", 0.05)):
        assert abs(found[name]["value"] - truth) < 3 * found[name]["standard_error"] < 0.05 * truth


@pytest.mark.parametrize(
    ("problem", "reason"),
    [
        (plane("-lap(u) = 1", {"x = -1": ["dn(u) = -1.499"], "rest": ["dn(u) = 0"]}, L_SHAPE), "no solution"),
        (
            plane("-lap(u) = 1", {"x = -1 and abs(y) < 0.02": [], "rest": ["u = 0"]}, L_SHAPE),
            "need 1 boundary condition",
        ),
        (
            plane("div(stress) = 0", {"all": ["stress*normal = normal"]}, L_SHAPE, **ELASTIC),
            "hardly determine",
        ),
        (plane("lap(lap(u)) = 1", {"all": ["u = 0"]}, L_SHAPE), "need 2 boundary condition"),
        (plane("lap(u) + 2*pi^2*u = 1", {"all": ["u = 0"]}), "hardly determine"),
        (line("-u_xx = 3.514*exp(u)", {"all": ["u = 0"]}), "only up to 99"),
    ],
    ids=["unbalanced", "free side", "free to turn", "too few conditions", "resonance", "past the fold"],
)
def test_an_ill_posed_problem_is_not_trusted(problem, reason):
    report = pdebench.solve(problem, network="patches", tol=1e-4, plots=False).report
    assert report["status"] == "unreliable" and reason in " ".join([report["reason"], *report["notes"]])


def test_the_patches_shares_add_up_to_the_estimate_and_are_drawn(tmp_path):
    problem = plane("-lap(u) = 1", {"all": ["u = 0"]}, L_SHAPE)
    result = pdebench.solve(problem, tol=1e-5, folder=tmp_path / "run")
    shares = result.figures["patch_errors"]
    assert len(shares) == result.report["patches"] and shares.sum() == pytest.approx(result.estimated_error)
    assert (tmp_path / "run" / "plots" / "patches.png").exists() and not result.report["notes"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"equations": ["lap(u) = 0", "u_x = 0"]}, "one for each unknown"),
        ({"time": [0, 1]}, "one coordinate"),
    ],
)
def test_what_patches_cannot_solve_is_refused(changes, message):
    with pytest.raises(pdebench.InputError, match=message):
        pdebench.solve(plane("lap(u) = 0", {"all": ["u = 0"]}) | changes, network="patches")

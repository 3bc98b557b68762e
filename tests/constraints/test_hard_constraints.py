import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pdebench
from pdebench.configuration.problem_files import load_source
from pdebench.constraints import hard_ansatz, pack, unpack
from pdebench.errors import InputError
from pdebench.formulas.calculus import derivative
from pdebench.formulas.symbolic import evaluate_columns
from pdebench.geometry.draws import make_draw
from pdebench.problems.build import build_problem

WAVY = "exp(x - y)*sin(pi*x)*cos(2*y)"
SQUARE = {"shape": "box", "lower": [-1, -1], "upper": [1, 1]}
DISC = {"shape": "ball", "center": [0, 0], "radius": 1}
HOLE = DISC | {"radius": 0.3, "name": "hole"}
PLATE = {"shape": "difference", "of": [SQUARE, HOLE]}
PENTAGON = {"shape": "polygon", "vertices": [[0, 0], [1, 0], [1.3, 0.8], [0.5, 1.3], [-0.2, 0.7]]}
L_SHAPE = {"shape": "polygon", "vertices": [[0, 0], [1, 0], [1, -1], [-1, -1], [-1, 1], [0, 1]]}


def document(domain, *entries, coordinates="xy", **keys):
    """`entries` alternate between where and condition."""
    pairs = zip(entries[::2], entries[1::2], strict=True) if entries else [("all", f"u = {WAVY}")]
    boundary = [{"where": where, "conditions": [condition]} for where, condition in pairs]
    return {
        "coordinates": list(coordinates),
        "domain": domain,
        "equations": ["-lap(u) = 1"],
        "boundary": boundary,
    } | keys


def built(source):
    problem = build_problem(load_source(source))
    return problem, hard_ansatz(problem)


def sampled(problem, part, expressions):
    cloud = part.sample(1000, make_draw("uniform", np.random.default_rng(7)))
    return evaluate_columns(expressions, problem.on(cloud), len(cloud)).T


def assert_meets_the_conditions(problem, ansatz, size=1):
    for part in problem.parts:
        if (part.sides[0].region, 0) not in ansatz:
            continue
        lift, distance = ansatz[part.sides[0].region, 0]
        if part.kind == "boundary" and part.conditions[0].dirichlet:
            error, gap = sampled(problem, part, [lift - part.conditions[0].dirichlet[1], distance])
            assert max(abs(error).max() / size, abs(gap).max()) < 1e-12
        elif part.kind in ("interior", "boundary"):
            values, gap = sampled(problem, part, [lift, distance])
            assert np.isfinite(values).all()
            assert gap.min() > 0


def cube(dimension):
    return {"shape": "box", "lower": [0] * dimension, "upper": [1] * dimension}


@pytest.mark.parametrize(
    "source",
    [
        "poisson",
        "petal",
        "flower",
        document(PENTAGON),
        document(L_SHAPE),
        document(L_SHAPE, "x = 0 or y = 0", "dn(u) = 0", "rest", f"u = {WAVY}"),
        document(L_SHAPE, "x = -1", "u = cos(pi*y/2)", "y = 0", "u = x*(1 - x)", "rest", "u = 0"),
        document(PLATE, "hole", "u = 1 + x", "rest", "u = sin(y)"),
        document(SQUARE, "y = 1", "u = 1", "rest", "u = 0"),
        document(SQUARE, "y = 1 and x > 0.2", "u = x", "rest", "dn(u) = 0"),
        document(DISC, "y > -0.3", "u = x*y", "rest", "dn(u) = 0"),
        document(DISC, "all", "u = normal[0]"),
        document(DISC, "all", "u = 1/(1.02 - x)/50"),
        document({"shape": "union", "of": [DISC, DISC | {"center": [1.2, 0]}]}, "all", "u = sin(x + y)"),
        document(SQUARE | {"shape": "level_set", "formula": "x^4 + y^4 - 0.5"}),
        document(SQUARE, "y = -1 or y = 1", "u = cos(pi*x)", periodic=["x"]),
        document(cube(1), "x = 0", "2*u = sin(9*t)", "x = 1", "u = 0", coordinates="x", time=[0, 1]),
        document(cube(3), "all", "u = sin(9*x*y*z)", coordinates="xyz"),
        document(cube(8), "all", "u = x*y", coordinates="xyzabcdf"),
        document(DISC | {"center": [0, 0, 0]}, "all", "u = exp(x*y - z)", coordinates="xyz"),
    ],
)
def test_the_ansatz_meets_the_dirichlet_conditions_and_fixes_nothing_else(source):
    problem, ansatz = built(source)
    assert_meets_the_conditions(problem, ansatz)
    assert unpack(pack(ansatz)) == ansatz


@settings(max_examples=8)
@given(
    st.lists(st.integers(5, 10), min_size=3, max_size=9),
    st.sampled_from([1e-6, 1, 1e4]),
    st.sampled_from([0, 1e5]),
)
def test_any_star_shaped_polygon_in_any_units(radii, scale, offset):
    turns = 2 * np.pi * np.arange(len(radii)) / len(radii)
    vertices = scale / 10 * np.array(radii)[:, None] * np.c_[np.cos(turns), np.sin(turns)]
    domain = {"shape": "polygon", "vertices": vertices.tolist()}
    problem, ansatz = built(document(domain, "all", f"u = {offset} + sin((x + 2*y)/{scale})"))
    assert_meets_the_conditions(problem, ansatz, size=1 + offset)


@pytest.mark.parametrize(
    ("domain", "bubble"),
    [
        (SQUARE, "(1 - x^2)*(1 - y^2)"),
        (DISC, "1 - x^2 - y^2"),
        (PLATE, "(1 - x^2)*(1 - y^2)*(x^2 + y^2 - 0.09)"),
    ],
)
def test_the_lift_knows_the_boundary_values_only(domain, bubble):
    """Two formulas that agree on the boundary and differ by about 1 inside give nearly the same lift."""
    problem, plain = built(document(domain, "all", "u = sin(x + y)"))
    _, changed = built(document(domain, "all", f"u = sin(x + y) + 5*({bubble})*cos(x)"))
    (difference,) = sampled(problem, problem.interiors[0], [plain[0, 0][0] - changed[0, 0][0]])
    assert abs(difference).max() < 1e-2


@pytest.mark.parametrize(
    ("name", "least"), [("poisson", 1e-2), ("petal", 1e-4), (document(PENTAGON, exact={"u": WAVY}), 1e-2)]
)
def test_the_lift_is_not_the_answer(name, least):
    problem, ansatz = built(name)
    (error,) = sampled(problem, problem.interiors[0], [ansatz[0, 0][0] - problem.exact_solution[0][0]])
    assert abs(error).max() > least


def test_the_slope_on_a_trimmed_edge_is_that_from_inside():
    problem, ansatz = built(document(L_SHAPE))
    points = np.array([[0.5, 0], [0.5, -1e-7]])
    on, beside = evaluate_columns([derivative(ansatz[0, 0][1], problem.symbols[1])], problem.at(points), 2)
    assert on == pytest.approx(beside, rel=1e-5)
    assert on < 0


def given_by_hand(lift, distance):
    entries = ("x = -1 or x = 1", "u = x*y", "rest", "dn(u) = 0")
    return document(SQUARE, *entries, hard={"u": {"lift": lift, "distance": distance}})


def test_formulas_from_the_problem_file_are_used_as_given():
    problem, ansatz = built(given_by_hand("x^3*y", "1 - x^2"))
    assert ansatz == problem.hard


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (given_by_hand("x", "1 - x^2"), "hard.u: the lift is .* where the boundary value is"),
        (given_by_hand("x*y", "1 - x"), "the distance is 2 at x = -1"),
        (given_by_hand("x*y", "x*(1 - x^2)"), "inside it must not be"),
        (given_by_hand("x*y", "(1 - x^2)*(1 - y)"), "y = 1, where no value is given"),
        (given_by_hand("x*y", "1 - abs(x)"), "the distance has a kink"),
        (given_by_hand("x*y", "sqrt(x)*(1 - x^2)"), "not finite"),
        (document(SQUARE, "all", "dn(u) + u = 0"), "needs a boundary condition like"),
        (document(SQUARE, "all", "u = abs(x)"), "a boundary value has a kink.*constraints=soft"),
        (document(SQUARE | {"shape": "level_set", "formula": "abs(x) + y^2 - 0.5"}), "shape has a kink"),
        (
            document(cube(3), "z = 0 and x < 0.5", "u = 0", "rest", "dn(u) = 0", coordinates="xyz"),
            "only a part",
        ),
    ],
)
def test_what_cannot_hold_by_construction_is_refused_with_the_reason(source, message):
    with pytest.raises(InputError, match=message):
        built(source)


def test_a_stored_ansatz_cannot_name_other_functions():
    state = pack(built("poisson")[1])
    state["vocabulary"][state["vocabulary"].index("multiply")] = "load"
    with pytest.raises(InputError, match="unknown operation 'load'"):
        unpack(state)


@pytest.mark.parametrize(
    "source", ["poisson", document(PENTAGON, exact={"u": WAVY}, equations=["lap(u) = manufactured"])]
)
def test_a_trained_solution_is_accurate(source):
    result = pdebench.solve(source, {"constraints": "hard"}, plots=False)
    assert result.usable
    assert result.relative_l2 < 1e-9

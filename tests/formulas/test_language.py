import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pdebench.errors import InputError
from pdebench.formulas.arrays import ArrayScope
from pdebench.formulas.calculus import derivative
from pdebench.formulas.scope import SymbolicScope
from pdebench.formulas.symbolic import Field, evaluate, field, leaves, symbol

X, Y = symbol("x"), symbol("y")
DEFINE = {"r": "sqrt(x^2 + y^2)", "lambda": 3, "µ": 2, "E": 5, "I": 7, "gamma": "E*I", "K": [[1, 2], [3, 4]]}


def scope():
    return SymbolicScope(DEFINE, ["x", "y"], {"u": field(Field(0, 0, (0, 0), ("x", "y")))})


def value(text, x=3.0, y=4.0):
    return evaluate([scope().scalar(text)], {X: x, Y: y})[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-x^2", -9),
        ("2^3^2", 512),
        ("2*x^2 + 1", 19),
        ("x/y/2", 0.375),
        ("x - y - 1", -2),
        ("2^-1", 0.5),
        ("1e-3*x", 0.003),
        ("lambda*μ + gamma", 41),
        ("x² − π", 9 - math.pi),
        ("r", 5),
        ("norm([x, y]) + mean([x, y]) + prod([x, y]) + sum([x, y])", 27.5),
        ("min([x, y]) + max(x, y, 10) + clip(x, 0, 1)", 14),
        ("where(1 < x < 2 or not y = 4, 1, 2)", 2),
        ("(x > 0) + (y > 0)", 2),
        ("(K*[x, y])[1]", 25),
        ("dot([x, y], K)[1] + K[0, 1] + trace(K)", 29),
        ("lap(r^4)", 400),
        ("div([x*y, y^2])", 12),
        ("grad([x*y, y])[0, 1]", 3),
        ("diff(x^4, x, 3)", 72),
        ("atan2(y, x)", math.atan2(4, 3)),
    ],
)
def test_meaning(text, expected):
    assert value(text) == pytest.approx(expected, rel=1e-14)


def test_a_function_of_the_squared_radius_is_smooth_at_the_origin():
    assert value("lap(exp(r^2))", 0.0, 0.0) == 4


def test_every_spelling_of_a_derivative_is_one_expression():
    own = scope()
    assert own.scalar("u_xxy") is own.scalar("diff(diff(u, y), x, 2)") is own.scalar("u_yx_x")
    assert [leaf.payload.orders for leaf in leaves([own.scalar("lap(u)")], "field")] == [(2, 0), (0, 2)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sinn(x)", "Did you mean 'sin'"),
        ("gama", "Did you mean 'gamma'"),
        ("u_z", "unknown name 'u_z'"),
        ("x % 2", "floor"),
        ("du/dx", "Write a derivative as u_"),
        ("u(x, 0)", "write it bare"),
        ("heaviside(x)", "as a test"),
        ("2x", "products with '\\*'"),
        ("0,5*x", "with a point"),
        ("sin(x, y)", "takes 1 argument"),
        ("[x, y] + [1, 2, 3]", "cannot combine a vector of 2 and a vector of 3"),
        ("[x, y][2]", "from 0 to 1"),
        ("dn(u)", "only on boundaries"),
        ("diff(u, x, 9)", "up to 8"),
        ("x" + " + x" * 6000, "over the limit"),
        ("sin(" * 60 + "x" + ")" * 60, "nests deeper"),
        ("__import__('os').system('true')", "not part of the formula language"),
        ("x.real", "not part of the formula language"),
        ("[a for a in x]", "cannot read"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(InputError, match=message):
        scope().scalar(text)


def test_circular_definitions_are_shown():
    with pytest.raises(InputError, match="a -> b -> a"):
        SymbolicScope({"a": "b + 1", "b": "2*a"}).number("a")


def test_a_long_series_is_not_too_deep():
    series = " + ".join(f"(x/2)^{k}" for k in range(400))
    assert value(f"diff({series}, x)", 1.0) == pytest.approx(2)


WORDS = [
    *[
        "x",
        "y",
        "u",
        "u_x",
        "r",
        "K",
        "0",
        "1",
        "2.5",
        "1e308",
        "+",
        "-",
        "*",
        "/",
        "^",
        "(",
        ")",
        "[",
        "]",
        ",",
        "=",
        "<",
        "and",
        "not",
        "if",
        "lambda",
        "'",
        ".",
        "@",
        ":",
    ]
]
CALLS = [
    f"{name}("
    for name in [
        "sin",
        "log",
        "min",
        "dot",
        "grad",
        "div",
        "lap",
        "diff",
        "where",
        "norm",
        "trace",
        "diag",
        "outer",
        "mean",
    ]
]


@given(st.one_of(st.text(max_size=30), st.lists(st.sampled_from(WORDS + CALLS), max_size=12).map(" ".join)))
def test_any_text_gives_a_value_or_a_clear_error(text):
    try:
        assert scope().value(text) is not None
    except InputError as error:
        assert str(error)


def _combined(inner):
    calls = st.builds("{}({})".format, st.sampled_from(WORDS[7:8] + [call[:-1] for call in CALLS]), inner)
    pairs = st.builds(
        "{}({}, {})".format, st.sampled_from(["dot", "diff", "min", "outer", "atan2"]), inner, inner
    )
    signs = st.sampled_from([*"+-*/^<@", "and"])
    return (
        calls
        | pairs
        | st.builds("({} {} {})".format, inner, signs, inner)
        | st.builds("[{0}, {0}][{1}]".format, inner, inner)
    )


@given(st.recursive(st.sampled_from(["x", "u", "K", "0", "1", "[x, y]", "1e308"]), _combined, max_leaves=6))
def test_any_well_formed_formula_gives_a_value_or_a_clear_error(text):
    try:
        assert scope().value(text) is not None
    except InputError as error:
        assert str(error)


def _smooth(inner):
    unary = [
        "sin({})",
        "cos({})",
        "tanh({})",
        "atan({})",
        "erf({})",
        "asinh({})",
        "exp(sin({}))",
        "abs(2 + sin({}))",
    ]
    unary += ["log(1 + ({})^2)", "sqrt(2 + cos({}))", "asin(sin({})/2)", "acos(sin({})/2)", "tan(sin({}))"]
    unary += ["sinh(cos({}))", "cosh(cos({}))", "log10(2 + sin({}))", "erfc({})", "max({}, -99)"]
    binary = [
        "({} + {})",
        "({} - {})",
        "({} * {})",
        "({} / (2 + sin({})))",
        "(2 + sin({}))^cos({})",
        "atan2({}, 2 + sin({}))",
    ]
    return st.builds(str.format, st.sampled_from(unary), inner) | st.builds(
        str.format, st.sampled_from(binary), inner, inner
    )


@given(st.recursive(st.sampled_from(["x", "y", "0.7"]), _smooth, max_leaves=6))
def test_symbolic_values_and_slopes_match_direct_evaluation(text):
    def direct(x):
        return ArrayScope({}, {"x": np.float64(x), "y": np.float64(0.4)}).value(text)

    expression, step = scope().scalar(text), 1e-5
    at_point, slope = evaluate([expression, derivative(expression, X)], {X: 0.3, Y: 0.4})
    assert at_point == pytest.approx(direct(0.3), abs=1e-12)
    assert slope == pytest.approx((direct(0.3 + step) - direct(0.3 - step)) / (2 * step), abs=1e-6)

"""Bounds hold every value, and lead to every narrow place."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pdebench.formulas.features import find_features
from pdebench.formulas.interpreter import _UNARY
from pdebench.formulas.intervals import Bounds, Interval
from pdebench.formulas.scope import SymbolicScope
from pdebench.formulas.subdivision import Atlas
from pdebench.formulas.switches import switches
from pdebench.formulas.symbolic import evaluate_columns, symbol, walk

X, Y = symbol("x"), symbol("y")
UNARY = [*_UNARY.split(), "-"]
BINARY = ["A + B", "A - B", "A*B", "A/B", "A^2*B", "A^3 + B^-2", "2^A*abs(B)^0.4", "min(A, B)", "max(A, B)"]
BINARY += [
    "atan2(A, B)",
    "A < B",
    "A >= B",
    "where(A > 0, B, A)",
    "(A > 0) and not (B > 0)",
    "floor(A) = floor(B)",
]
FORMULAS = st.recursive(
    st.sampled_from(["x", "y", "x - 0.3", "2*y + x"]),
    lambda inner: (
        st.builds("{}({})".format, st.sampled_from(UNARY), inner)
        | st.builds(
            lambda f, a, b: f.replace("A", f"({a})").replace("B", f"({b})"),
            st.sampled_from(BINARY),
            inner,
            inner,
        )
    ),
    max_leaves=5,
)


def formula(text):
    return SymbolicScope({}, ["x", "y"]).scalar(text)


def features(text):
    return find_features([formula(text)], Atlas.of_box([X, Y], np.zeros(2), np.ones(2)))


@given(FORMULAS, st.integers(0, 99))
def test_bounds_hold_every_value(text, seed):
    expression, rng = formula(text), np.random.default_rng(seed)
    low, width = rng.uniform(-3, 3, (2, 50)), 10 ** rng.uniform(-3, 0.5, (2, 50))
    with np.errstate(all="ignore"):
        bounds = Bounds(
            dict(zip((X, Y), map(Interval, low, low + width, strict=True), strict=True)), walk([expression])
        )
        least, most = bounds(expression)
        for _ in range(8):
            at = dict(zip((X, Y), low + width * rng.random((2, 50)), strict=True))
            steps = evaluate_columns(walk([expression]), at, 50)
            values, slack = steps[:, -1], 1e-9 * (1 + np.abs(steps).max(axis=1))
            is_outside = (values < least - slack) | (values > most + slack)
            assert not is_outside[np.isfinite(steps).all(axis=1)].any()


@given(st.floats(0.01, 0.99), st.floats(-8, -3))
def test_both_ends_of_a_window_of_any_width_are_found(middle, digits):
    for text in ("abs(x - {}) < {}", "floor((x - {})/(2*{}) + 0.5) = 0"):
        found = switches([formula(text.format(middle, 10**digits))], X, 0, 1)
        np.testing.assert_allclose(found, middle + 10**digits * np.array([-1, 1]), rtol=0, atol=1e-15)


@pytest.mark.parametrize(
    ("text", "mass"),
    [
        ("exp(-1e12*((x - 0.3)^2 + (y - 0.6)^2))", np.pi * 1e-12),
        ("exp(-1e10*(x^2 - 0.6*x + 0.09))", np.sqrt(np.pi) * 1e-5),
        ("exp(-1e9*(x^2 + y - 1)^2)", np.sqrt(np.pi / 1e9)),
        ("(abs(x + y - 0.9) < 1e-6)*(abs(x - y) < 1e-6)", 2e-12),
        ("cos(x - 0.4)^1e10", np.sqrt(2 * np.pi) * 1e-5),
    ],
)
def test_the_cells_of_a_feature_hold_its_integral(text, mass):
    found = features(text)
    values = evaluate_columns(
        [formula(text)], dict(zip((X, Y), found.places.T, strict=True)), len(found.places)
    )
    assert 0.4 < values[:, 0] @ found.shares / mass < 2.5


def test_a_long_front_does_not_crowd_out_a_spot():
    found = features("(x^2 + y^2 < 0.25) + ((x - 0.8)^2 + (y - 0.7)^2 < 1e-14)")
    assert len(found.places) and np.abs(found.places - [0.8, 0.7]).max() < 1.1e-7


@pytest.mark.parametrize(
    "text", ["sin(200*x)*exp(3*y)", "x > 0.3", "x^2 + y^2 < 0.3", "1/x", "abs(y - 0.2)^-0.5"]
)
def test_what_shows_from_afar_is_no_feature(text):
    assert not len(features(text).places)

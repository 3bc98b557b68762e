"""Data so narrow that even points miss them: the answer has to be right, or be called unreliable."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pdebench
from pdebench.formulas.scope import SymbolicScope
from pdebench.formulas.switches import switches
from pdebench.formulas.symbolic import symbol

LATE = np.c_[np.linspace(0, 1, 9), np.full(9, 10.0)]
# Each lets in 1 in all.
PULSES = [
    "where(t > 3.3 and t < 3.3001, 1e4, 0)",
    "1e4*(abs(t - 3.3) < 5e-5)",
    "1e5/sqrt(pi)*exp(-(1e5*t - 330000)^2)",
    "5e4/cosh((t - 3.3)/1e-5)^2",
    "1e4*max(1 - abs(t - 3.3)/1e-4, 0)",
]


def insulated(dimension, source="0", flux="0", **keys):
    return {
        "coordinates": ["x", "y"][:dimension],
        "time": [0, 10],
        "domain": {"shape": "box", "lower": [0] * dimension, "upper": [1] * dimension},
        "equations": [f"u_t = lap(u) + {source}"],
        "initial": ["u = 293"],
        "boundary": [
            {"where": "x = 0", "conditions": [f"dn(u) = {flux}"]},
            {"where": "rest", "conditions": ["dn(u) = 0"]},
        ],
    } | keys


@pytest.mark.parametrize(("place", "pulse"), [("flux", PULSES[0]), *(("source", own) for own in PULSES)])
def test_the_heat_of_a_flash_is_kept(place, pulse):
    result = pdebench.solve(insulated(1, **{place: pulse}), tol=1e-4)
    assert result.usable
    np.testing.assert_allclose(result.solution.evaluate(LATE), 294, atol=1e-4)


def test_a_flash_in_the_plane_is_not_passed_over():
    network = {"name": "spectral", "gigaflops": 10}
    assert pdebench.solve(insulated(2, source=PULSES[2]), network=network).status == "unreliable"


def test_a_narrow_heater_on_an_edge_is_not_passed_over():
    problem = insulated(2, flux="1e3*(abs(y - 0.3) < 2e-4)", equations=["-lap(u) + u = 293"])
    del problem["time"], problem["initial"]
    assert pdebench.solve(problem, network={"name": "spectral", "gigaflops": 10}).status == "unreliable"


@given(st.floats(0.01, 0.99), st.floats(-8, -3))
def test_both_ends_of_a_window_of_any_width_are_found(middle, digits):
    window = SymbolicScope({}, ["x"]).scalar(f"abs(x - {middle}) < {10**digits}")
    found = sorted(switches([window], symbol("x"), 0, 1))
    np.testing.assert_allclose(found, middle + 10**digits * np.array([-1, 0, 1]), rtol=0, atol=1e-13)

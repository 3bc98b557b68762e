"""Steady solutions on either side of a known onset of instability."""

from pathlib import Path

import numpy as np
import pytest
import yaml

import pdebench

CASES = Path(__file__).parents[1] / "cases"
FLOW = {"coordinates": ["x", "y"], "unknowns": ["u", "v", "p"]}


def is_noted(problem):
    result = pdebench.solve(problem, tol=1e-3)
    notes = " ".join(result.report["notes"])
    assert result.usable and "may be unstable" not in notes
    return "is unstable" in notes


@pytest.mark.parametrize("rayleigh", [640, 675, pytest.param(1e6, marks=pytest.mark.tables)])
def test_convection_between_free_walls_sets_in_at_rayleighs_number(rayleigh):
    layer = FLOW | {
        "unknowns": ["u", "v", "p", "T"],
        "domain": {"shape": "box", "lower": [0, 0], "upper": ["2*sqrt(2)", 1]},
        "equations": [
            "u*u_x + v*u_y + p_x = lap(u)",
            f"u*v_x + v*v_y + p_y = lap(v) + {rayleigh}*T",
            "u_x + v_y = 0",
            "u*T_x + v*T_y = lap(T)",
        ],
        "boundary": [
            {"where": "y = 0 or y = 1", "conditions": ["u_y = 0", "v = 0", "T = 1 - y"]},
            {"where": "rest", "conditions": ["u = 0", "v_x = 0", "T_x = 0"]},
        ],
    }
    assert is_noted(layer) == (rayleigh > 27 * np.pi**4 / 4)


@pytest.mark.tables
@pytest.mark.parametrize("reynolds", [42, 56])
def test_a_cylinder_in_a_channel_sheds_vortices_above_a_reynolds_number_near_50(reynolds):
    problem = yaml.safe_load((CASES / "cylinder.yaml").read_text()) | {"define": {"nu": 0.02 / reynolds}}
    assert is_noted(problem) == (reynolds > 50)


def test_channel_flow_at_a_reynolds_number_of_1000_is_stable():
    assert not is_noted(CASES / "air_channel.yaml")


@pytest.mark.parametrize("rate", [-1, 1])
def test_a_reaction_among_many_holes_is_judged(rate):
    holes = [{"shape": "ball", "center": [k, 0.5], "radius": 0.2} for k in range(1, 12)]
    strip = {"shape": "box", "lower": [0, 0], "upper": [12, 1]}
    problem = {
        "coordinates": ["x", "y"],
        "domain": {"shape": "difference", "of": [strip, *holes]},
        "equations": [f"lap(u) + {rate}*u + u^3 = 0.1*cos(pi*y)"],
        "boundary": [{"where": "all", "conditions": ["dn(u) = 0"]}],
    }
    assert is_noted(problem) == (rate > 0)


@pytest.mark.tables
def test_a_germ_in_an_unstable_shear_flow_is_not_ignored():
    """It grows by e^0.14 in each unit of time, so the flow has broken down long before the end."""
    problem = FLOW | {
        "time": [0, 400],
        "domain": {"shape": "box", "lower": [0, 0], "upper": ["4*pi", "2*pi"]},
        "periodic": ["x", "y"],
        "equations": [
            "u_t + u*u_x + v*u_y + p_x = 0.05*(lap(u) + sin(y))",
            "v_t + u*v_x + v*v_y + p_y = 0.05*lap(v)",
            "u_x + v_y = 0",
        ],
        "initial": ["u = sin(y)", "v = 1e-13*sin(x/2)"],
    }
    result = pdebench.solve(problem, {"network.gigaflops": 30}, network="spectral")
    assert result.status == "unreliable" and "Disturbances grow" in result.report["reason"]

"""No wrong answer with exit status 0: the traps of traps.yaml, and features hidden at random."""

import numpy as np
import pytest
from hidden_features import SITES, verdict
from trap_rows import TRAPS, WAYS, is_as_expected, outcome

import pdebench

TIERS = {"default": [], "loose": [pytest.mark.tables], "network": [pytest.mark.long]}
WALK = {"kind": "bsde", "dimension": 1, "time": [0, 1], "start": 0, "diffusion": 1, "terminal": "x^2"}
BRIEFLY = {"optimizer.steps": 30, "sampler.paths": 20_000}


@pytest.mark.parametrize("way", [pytest.param(way, marks=TIERS[way]) for way in WAYS])
@pytest.mark.parametrize("name", TRAPS)
def test_a_trap_does_not_pass_silently(name, way, tmp_path):
    found, said = outcome(TRAPS[name], way, tmp_path)
    assert is_as_expected(TRAPS[name], found, said) if way == "default" else found != "SILENT", said


@pytest.mark.parametrize("seed", range(len(SITES)))
def test_a_hidden_feature_is_solved(seed):
    found, said = verdict(seed)
    assert found == "right", said


@pytest.mark.long
@pytest.mark.parametrize("seed", range(5000, 5500))
def test_no_hidden_feature_gives_a_wrong_answer(seed):
    found, said = verdict(seed)
    assert found != "SILENT", said


@pytest.mark.parametrize(
    ("keys", "right"),
    [
        ({"driver": "exp(-((t - 0.61)/1e-6)^2)/sqrt(pi)/1e-6"}, 2),
        pytest.param({"drift": "1e4*((t > 0.2) - (t > 0.2001))"}, 2, marks=pytest.mark.tables),
        pytest.param({"driver": "u*1e3*(abs(t - 0.5) < 5e-4)"}, np.e, marks=pytest.mark.tables),
    ],
)
def test_a_brief_term_of_a_bsde_counts(keys, right):
    result = pdebench.solve(WALK | keys, BRIEFLY)
    assert result.usable and abs(result.value / right - 1) < 2 * result.estimated_error < 0.2


@pytest.mark.parametrize(
    "keys",
    [
        {"terminal": "x^2 + 1e7*(abs(x - 0.3) < 5e-8)"},
        pytest.param({"driver": "1e8*exp(-(1e8*(x - 0.3))^2)"}, marks=pytest.mark.tables),
    ],
)
def test_a_prize_that_no_path_meets_is_told(keys):
    result = pdebench.solve(WALK | keys, BRIEFLY)
    assert result.status == "unreliable" and "narrow feature" in result.report["reason"]


def test_an_unstable_solution_is_left_and_noted():
    result = pdebench.solve(TRAPS["two_phases"]["problem"])
    assert "Another steady solution" in result.report["notes"][0]


def test_a_solution_that_can_only_be_unstable_is_noted():
    problem = TRAPS["logistic_at_rest"]["problem"] | {"equations": ["u_xx + u + u^3 = 2"]}
    result = pdebench.solve(problem)
    assert result.usable and "is unstable" in result.report["notes"][0]


def test_a_weak_reaction_is_not_called_unstable():
    keys = {
        "equations": ["-lap(u) = 1e4*exp(-3000/u)"],
        "boundary": [{"where": "all", "conditions": ["u = 300"]}],
    }
    result = pdebench.solve(TRAPS["two_phases"]["problem"] | keys, tol=1e-3)
    assert result.usable and not result.report["notes"]


@pytest.mark.parametrize("where", ["x < 1e-7", "abs(sqrt(x^2 + y^2) - 1) < 1e-6"])
def test_a_tolerance_in_a_selection_is_no_narrow_part(where):
    shapes = [
        {"shape": "ball", "center": [0, 0], "radius": 1},
        {"shape": "box", "lower": [0, 0], "upper": [2, 2]},
    ]
    keys = {"domain": {"shape": "intersection", "of": shapes}, "equations": ["lap(u) = 0"]}
    walls = [
        {"where": where, "conditions": [f"u = x*({where})"]},
        {"where": "rest", "conditions": ["dn(u) = normal[0]"]},
    ]
    result = pdebench.solve(TRAPS["two_phases"]["problem"] | keys | {"boundary": walls}, tol=1e-6)
    assert result.estimated_error < 1e-6 and result.solution.evaluate([0.5, 0.5]) == pytest.approx(
        0.5, abs=1e-6
    )


def test_a_spot_too_small_for_a_face_is_refused():
    spot = "z = 0 and abs(x - 0.3) < 1e-3 and abs(y - 0.6) < 1e-3"
    walls = [
        {"where": f"z = 1 or ({spot})", "conditions": ["u = z"]},
        {"where": "rest", "conditions": ["dn(u) = 0"]},
    ]
    cube = {"domain": {"shape": "box", "lower": [0] * 3, "upper": [1] * 3}, "boundary": walls}
    with pytest.raises(pdebench.InputError, match="too small to find"):
        pdebench.solve(TRAPS["second_block"]["problem"] | cube)


def test_the_advice_fits_the_run():
    problem = TRAPS["harvest"]["problem"] | {"equations": ["u_xx + u*(1 - u) = 1"]}
    reason = pdebench.solve(problem, {"network.patches.gigaflops": 20}).report["reason"]
    assert "no solution" in reason and "time" not in reason and "network" not in reason


def test_the_largest_error_is_found_at_the_inward_corner():
    result = pdebench.solve(TRAPS["value_at_an_inward_corner"]["problem"], tol=1e-6)
    true = abs(result.solution.evaluate([0, 0]).item()) / 0.29  # the solution's deviation
    assert result.report["largest_error_at"] == {"x": 0, "y": 0}
    assert result.estimated_error < true / 30 and 0.3 < result.report["estimated_largest_error"] / true < 30


def test_ordinary_points_and_derivatives_raise_no_doubt():
    solution = pdebench.solve(TRAPS["value_at_an_inward_corner"]["problem"], tol=1e-6).solution
    points = np.random.default_rng(0).uniform(0.05, 1, (200, 2))
    values, errors, is_doubtful = solution.errors(points, ["u", "u_x", "r^(2/3)*cos(2*angle/3)"])
    assert not is_doubtful.any() and np.abs(values[:, 0] - values[:, 2]).max() < errors[:, 0].max() < 1e-4

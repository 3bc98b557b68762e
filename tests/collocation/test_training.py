import numpy as np
import pytest

import pdebench
from pdebench.networks.deep import DeepModel

ROD = {
    "coordinates": ["x"],
    "define": {"L": 1, "offset": 0},
    "domain": {"shape": "box", "lower": [0], "upper": ["L"]},
    "equations": ["-L^2*u_xx = 9*sin(3*x/L)"],
    "boundary": [
        {"where": "x = 0", "conditions": ["u = offset"]},
        {"where": "rest", "conditions": ["L*dn(u) = 3*cos(3)"]},
    ],
    "exact": {"u": "offset + sin(3*x/L)"},
}
SMALL = {"name": "mlp", "width": 6, "depth": 2}


def solve(problem=ROD, overrides=None, **settings):
    return pdebench.solve(problem, overrides, plots=False, **settings)


@pytest.mark.parametrize("network", ["msfn", "mlp", "resnet", "densenet"])
def test_each_network_trains_with_lm_and_stops_at_tol(network):
    result = solve(network={"name": network, "width": 5, "depth": 2}, tol=1e-7)
    assert result.status == "converged" and result.relative_l2 < 1e-6
    assert all(row["estimated_error"] > 1e-7 for row in result.history[:-1])


@pytest.mark.parametrize("sampler", ["uniform", "sobol", "grid"])
def test_lm_works_with_fewer_residuals_than_parameters(sampler):
    result = solve(
        network=SMALL | {"grow": False},
        sampler={"name": sampler, "interior": 30},
        optimizer={"name": "lm", "steps": 60, "tangent": False},
    )
    assert result.report["residual_count"] == 32 < result.report["parameters"]
    assert result.relative_l2 < min(1e-3, 10 * result.estimated_error)


@pytest.mark.parametrize("name", ["adam", "sgd", "adadelta", "rmsprop", "adagrad", "lbfgs"])
def test_each_optax_optimizer_lowers_the_error(name):
    options = {"steps": 200} if name == "lbfgs" else {"steps": 3000, "batch": 32}
    result = solve(network=SMALL, optimizer={"name": name, **options})
    assert result.relative_l2 < (0.01 if name in ("adam", "lbfgs") else 0.3)
    assert not result.usable or result.relative_l2 < 10 * result.estimated_error


def test_relu_serves_where_no_derivative_is_needed():
    kink = ROD | {"equations": ["u = abs(x - 0.3)"], "exact": {"u": "abs(x - 0.3)"}}
    kink |= {"boundary": [{"where": "all", "conditions": []}]}
    assert solve(kink, activation="relu", optimizer={"name": "lm", "steps": 40}).relative_l2 < 1e-3


@pytest.mark.parametrize("settings", [{}, {"network": SMALL, "optimizer": {"name": "lm", "steps": 40}}])
def test_the_exact_solution_steers_nothing(settings):
    knowing, blind = solve(**settings), solve({key: ROD[key] for key in ROD if key != "exact"}, **settings)
    points = np.linspace(0, 1, 9)[:, None]
    assert blind.relative_l2 is None and blind.estimated_error == knowing.estimated_error
    np.testing.assert_array_equal(blind.solution.evaluate(points), knowing.solution.evaluate(points))


@pytest.mark.parametrize("settings", [{}, {"network": SMALL, "tol": 1e-9}])
@pytest.mark.parametrize(("length", "offset"), [(1, 0), (1e-6, 0), (1e4, 0), (1, 1e5)])
def test_units_and_offsets_cost_only_rounding(settings, length, offset):
    result = solve(ROD, {"problem.define.L": length, "problem.define.offset": offset}, **settings)
    x = np.linspace(0, 1, 99)
    error = np.std(result.solution.evaluate(length * x[:, None])[:, 0] - offset - np.sin(3 * x)) / np.std(
        np.sin(3 * x)
    )
    assert error < min(10 * result.estimated_error, 10 * settings.get("tol", 1e-14) + 1e-15 * offset)


@pytest.mark.parametrize(("length", "offset"), [(1, 0), (1e-6, 0), (1, 1e5)])
def test_a_singular_junction_is_found_exactly_in_any_units(length, offset):
    problem = {
        "coordinates": ["x", "y"],
        "define": {"g": f"{offset} + (x^2 + y^2)^0.25/{length}^0.5*cos(atan2(y, x)/2)"},
        "domain": {"shape": "box", "lower": [-length, 0], "upper": [length, length]},
        "equations": ["lap(u) = 0"],
        "boundary": [
            {"where": "y = 0 and x > 0", "conditions": ["dn(u) = 0"]},
            {"where": "rest", "conditions": ["u = g"]},
        ],
        "exact": {"u": "g"},
    }
    result = solve(problem, tol=1e-10)
    assert result.usable and result.report["max_error"] < 1e-9


def test_a_start_that_is_stuck_is_followed_by_another(monkeypatch):
    draws, initial = iter([0, 1]), DeepModel.drawn
    # With all weights zero, no gradient reaches the hidden layers.
    monkeypatch.setattr(DeepModel, "drawn", lambda self, rng: (self, next(draws) * initial(self, rng)[1]))
    result = solve(network=SMALL | {"grow": False}, sampler={"name": "sobol", "interior": 80}, tol=1e-6)
    assert result.status == "converged" and result.report["iterations"] > 100


def test_divergence_is_never_a_success():
    result = solve(network=SMALL, optimizer={"name": "sgd", "rate": 1e6, "steps": 1000})
    assert result.status == "failed"


def test_nan_weights_under_lm_are_never_a_success(monkeypatch):
    monkeypatch.setattr(DeepModel, "drawn", lambda self, rng: (self, np.full(self.size, np.nan)))
    assert solve(network=SMALL).status == "failed"


def test_a_weight_moves_the_residual_to_other_blocks():
    def boundary_residual(weight):
        crude = {"name": "spectral", "most_parameters": 1}
        return solve("advection", {"weights.boundary_1": weight}, network=crude).report["block_rms"][
            "boundary_1"
        ]

    assert boundary_residual(1e4) < 1e-2 * boundary_residual(1)


def test_a_jacobian_too_large_to_hold_gives_the_same_answer(monkeypatch):
    monkeypatch.setattr("pdebench.assembly.system.HELD_ENTRIES", 0)
    monkeypatch.setattr("pdebench.assembly.system._ROW_BLOCK_ENTRIES", 0)
    assert solve("flower").relative_l2 < 1e-13


def test_further_starts_take_their_steps_and_keep_the_best():
    one, three = (
        pdebench.solve("poisson", network="mlp", optimizer={"name": "lm", "steps": 20, "starts": starts})
        for starts in (1, 3)
    )
    assert (one.report["iterations"], three.report["iterations"]) == (20, 60)
    residuals = [row["fresh_residual"] for row in three.history]
    assert residuals[0] == one.history[-1]["fresh_residual"] and residuals == sorted(residuals, reverse=True)

import numpy as np
import pytest

import pdebench


def fin(tmp_path, equation, infer, seed=0, noise=0.01):
    """Readings of u = cosh(2(1 - x))/cosh(2), which solves u_xx = 4u."""
    x = np.linspace(0.02, 1, 50)
    readings = np.cosh(2 * (1 - x)) / np.cosh(2) + noise * np.random.default_rng(seed).normal(size=50)
    np.savetxt(tmp_path / "readings.csv", np.c_[x, readings], delimiter=",", header="x,u", comments="")
    problem = {
        "coordinates": ["x"],
        "domain": {"shape": "box", "lower": [0], "upper": [1]},
        "infer": infer,
        "data": str(tmp_path / "readings.csv"),
        "equations": [equation],
        "boundary": [
            {"where": "x = 0", "conditions": ["u = 1"]},
            {"where": "rest", "conditions": ["u_x = 0"]},
        ],
    }
    return pdebench.solve(problem, plots=False), x, readings


@pytest.mark.parametrize("guess", [0.1, 50])
def test_the_constant_and_its_error_are_those_of_a_fit_to_the_closed_form(tmp_path, guess):
    from scipy.optimize import curve_fit

    def closed_form(x, m):
        return np.cosh(np.sqrt(m) * (1 - x)) / np.cosh(np.sqrt(m))

    result, x, readings = fin(tmp_path, "u_xx = m*u", {"m": guess})
    (best,), ((variance,),) = curve_fit(closed_form, x, readings, [4.0])
    found = result.report["inferred"]["m"]
    assert result.usable and found["value"] == pytest.approx(best, rel=1e-5)
    assert found["standard_error"] == pytest.approx(np.sqrt(variance), rel=0.01)
    # The noise has not bent the equation.
    np.testing.assert_allclose(
        result.solution.evaluate(x[:, None])[:, 0], closed_form(x, found["value"]), atol=1e-7
    )


def test_exact_readings_give_the_constants_exactly(tmp_path):
    result, _, _ = fin(tmp_path, "u_xx = m*u + q", {"m": 1, "q": 1}, noise=0)
    values = [result.report["inferred"][name]["value"] for name in "mq"]
    assert result.usable and values == pytest.approx([4, 0], abs=1e-8)


def test_constants_that_act_only_together_are_said_to(tmp_path):
    result, _, _ = fin(tmp_path, "k*u_xx = h*u", {"k": 1, "h": 1})
    assert result.status == "unreliable" and "cannot tell k and h apart" in result.report["reason"]

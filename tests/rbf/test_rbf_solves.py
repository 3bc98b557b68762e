"""Whole solves, with few points and a short genetic search."""

import numpy as np
import pytest

import pdebench

ROD = {"coordinates": ["x"], "domain": {"shape": "box", "lower": [0], "upper": [2]}}
ENDS = [{"where": "all", "conditions": ["u = manufactured"]}]
WAVY = ROD | {"equations": ["-u_xx = manufactured"], "boundary": ENDS, "exact": {"u": "sin(3*x) + x^2"}}


def solve(problem, network, points=100, **overrides):
    short = {
        "network.generations": 3,
        "network.population": 8,
        "network.layers": 2,
        "sampler.interior": points,
    }
    return pdebench.solve(problem, short | overrides, network=network, plots=False)


@pytest.mark.tables
def test_the_compound_network_is_far_more_accurate_at_the_papers_counts():
    counts = {"sampler.interior": 1600, "sampler.boundary": 400}
    plain, compound = (
        pdebench.solve("poisson", counts, network=network, plots=False) for network in ("rbf", "compound_rbf")
    )
    assert compound.relative_l2 < plain.relative_l2 / 1000 < 1e-6
    for result in (plain, compound):
        assert result.usable
        assert result.relative_l2 < 3 * result.estimated_error


def test_no_layer_makes_the_answer_worse():
    search = {"network.clusters": 5, "network.population": 20, "network.generations": 30}
    errors = [solve(WAVY, "rbf", **search, **{"network.layers": n}).relative_l2 for n in (1, 2, 4)]
    assert errors[0] > errors[1] >= errors[2]


@pytest.mark.parametrize(("network", "limit"), [("rbf", 1e-4), ("compound_rbf", 1e-8)])
def test_two_materials(network, limit):
    problem = ROD | {
        "regions": {
            "left": {"where": "x < 0.7", "define": {"a": 1}, "exact": {"u": "exp(x)"}},
            "right": {"define": {"a": 100}, "exact": {"u": "cos(2*x)"}},
        },
        "equations": ["-div(a*grad(u)) = manufactured"],
        "interfaces": [{"conditions": ["jump(u) = manufactured", "jump(a*dn(u)) = manufactured"]}],
        "boundary": ENDS,
    }
    assert solve(problem, network, 200).relative_l2 < limit


def test_a_periodic_system():
    problem = ROD | {
        "unknowns": ["u", "v"],
        "periodic": ["x"],
        "equations": ["u_xx - u + v = manufactured", "v_x + 2*v - u = manufactured"],
        "exact": {"u": "sin(pi*x)", "v": "cos(pi*x) + 2"},
    }
    assert solve(problem, "compound_rbf").relative_l2 < 1e-8


def test_a_fitted_function_survives_its_folder_and_can_be_differentiated(command, tmp_path, x64):
    import jax

    (tmp_path / "fit.yaml").write_text(
        "coordinates: [x]\ndomain: {shape: box, lower: [0], upper: [2]}\nequations: [u = exp(-x)*sin(4*x)]\n"
        "boundary: [{where: all, conditions: []}]\n"
    )
    words = "problem=./fit.yaml network=compound_rbf network.layers=1 network.generations=0 plots=false"
    done = command(*words.split(), "hydra.run.dir=run")
    assert done.status == 0
    assert "Layer  Gaussians" in done.out + done.err
    solution = pdebench.load(tmp_path / "run").solution
    slope = jax.grad(lambda x: solution(x[None]).sum())(np.array([1.0]))
    assert slope == pytest.approx([np.exp(-1) * (4 * np.cos(4) - np.sin(4))], rel=1e-8)


@pytest.mark.parametrize(
    ("problem", "overrides", "message"),
    [
        (
            WAVY | {"equations": ["u*u_x - u_xx = manufactured"]},
            {},
            r"equations\[0\].*is nonlinear.*default network",
        ),
        (WAVY, {"activation": "tanh"}, "activation"),
        (WAVY, {"sampler.interior": 10**6}, "memory.*sampler.interior"),
        (WAVY, {"network.clusters": 0}, "network.clusters"),
    ],
)
def test_what_cannot_work_is_refused(problem, overrides, message):
    with pytest.raises(pdebench.InputError, match=message):
        solve(problem, "compound_rbf", **overrides)

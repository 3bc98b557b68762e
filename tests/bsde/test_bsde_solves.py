"""Whole solves, with small budgets."""

import math
from pathlib import Path

import jax
import numpy as np
import pytest
from bsde_cases import PROBLEMS, document

import pdebench
from pdebench.bsde.method import create
from pdebench.bsde.problem import build_problem
from pdebench.bsde.trainer import Trainer
from pdebench.configuration.compose import compose
from pdebench.runs.storage import load_tree, save_tree

QUICK = {"optimizer.steps": 300, "sampler.paths": 10_000}


def solve(problem, **overrides):
    return pdebench.solve(problem, QUICK | overrides, plots=False)


def test_a_call_has_black_and_scholess_price_and_hedge():
    result = solve(PROBLEMS / "call_option.yaml")
    assert result.usable
    assert result.relative_l2 < result.estimated_error < 2e-3
    assert result.report["gradient"] == pytest.approx([0.6409], rel=0.02)
    assert result.report["z"] == pytest.approx([0.6409 * 0.04 * 27], rel=0.02)
    assert result.report["explained_variance"] > 0.98
    assert result.restored.gradient_at(0.5, [[26.0], [29.5]])[:, 0] == pytest.approx([0.043, 0.997], abs=0.05)


def test_the_papers_method_learns_z_where_z_matters():
    result = solve(PROBLEMS / "heat.yaml", network="per_step", sampler="euler", **{"optimizer.steps": 1500})
    assert result.report["z"] == pytest.approx(
        math.exp(-5 / 8) * math.cos(0.5) * np.array([1, 0.5]), rel=0.05
    )
    assert result.report["explained_variance"] > 0.9
    assert result.relative_l2 < result.estimated_error < 0.05


def test_the_estimate_covers_a_badly_learned_z():
    result = solve(
        "hjb", **{"problem.define.lam": 10, "optimizer.steps": 1, "sampler.steps": 8, "sampler.paths": 1}
    )
    parts = result.report["error_parts"]
    assert 5 * parts["sampling"] < result.relative_l2 < 3 * parts["network"]


def test_a_resumed_state_repeats_an_unbroken_run(tmp_path, x64):
    job = compose(
        {"optimizer.steps": 4, "sampler.paths": 1, "sampler.antithetic": True}, document(driver="-u^2 / 9")
    )
    method = create(build_problem(job.source), job.settings)
    kept = stored = method.start()
    for _ in range(5):
        save_tree(tmp_path / "state.npz", stored)
        (kept, progress), (stored, again) = (
            method.advance(kept),
            method.advance(load_tree(tmp_path / "state.npz")),
        )
        assert progress == again
    assert method.finish(kept).details == method.finish(stored).details


@pytest.mark.tables
def test_the_estimate_covers_the_time_step_and_the_grid_is_refined():
    problem = document(
        dimension=1, drift="6 * t * x", diffusion="0.1 * x", exact={"u": "x * exp(3 - 3 * t^2)"}
    )
    result = solve(problem, **{"sampler.steps": 16})
    assert result.report["time_steps"]["audit"] > 32
    assert result.relative_l2 < result.estimated_error < 5e-3


@pytest.mark.tables
def test_a_hopeless_network_is_reported_unreliable():
    result = solve(
        "hjb", **{"problem.define.lam": 50, "optimizer.steps": 1, "sampler.steps": 8, "sampler.paths": 1}
    )
    assert result.relative_l2 > 0.1
    assert result.status == "unreliable"


@pytest.mark.tables
def test_an_event_that_no_path_meets_is_not_vouched_for():
    result = solve(PROBLEMS / "call_option.yaml", **{"problem.define.strike": 43, "optimizer.steps": 2})
    assert result.status == "unreliable"


@pytest.mark.tables
def test_units_that_single_precision_cannot_resolve_get_double():
    problem = document(
        dimension=1,
        start=1e5,
        diffusion=1e-4,
        terminal="1e-20 * cos((x - 1e5) / 1e-4)",
        reference=1e-20 * math.exp(-0.5),
    )
    result = solve(problem)
    assert result.report["precision"] == "float64"
    assert result.relative_l2 < result.estimated_error < 2e-3


@pytest.mark.tables
def test_a_full_diffusion_matrix_with_correlation_and_antithetic_paths():
    problem = document(
        diffusion=[[1, 0.5], [-0.3, 0.8]],
        correlation=0.4,
        terminal="x[0] * x[1]",
        reference=1 + 0.1 + 0.4 * 0.65,
    )
    result = solve(problem, **{"sampler.antithetic": True})
    assert result.relative_l2 < result.estimated_error < 5e-3


@pytest.mark.tables
def test_a_loose_tolerance_ends_the_run_early():
    result = pdebench.solve(PROBLEMS / "call_option.yaml", tol=1e-2, plots=False)
    assert result.status == "converged"
    assert result.history[-1]["iteration"] < 1000
    assert result.relative_l2 < 1e-2


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"network": "per_step", "problem.dimension": 5000}, "parameters, over the limit.*network=shared"),
        ({"optimizer.batch": 10**7}, "optimizer.batch.*over the limit"),
        ({"optimizer.batch": 5, "sampler.antithetic": True}, "even number"),
    ],
)
def test_settings_that_cannot_work_are_refused(overrides, message):
    with pytest.raises(pdebench.InputError, match=message):
        solve(document(), **overrides)


def test_no_product_in_training_may_be_taken_as_tf32(monkeypatch):
    programs, advance = [], Trainer.advance

    def spied(self, state):
        ones = np.ones((2, 2), np.float32)
        programs.append(jax.jit(jax.numpy.dot).lower(ones, ones).as_text())
        return advance(self, state)

    monkeypatch.setattr(Trainer, "advance", spied)
    walk = Path(__file__).parents[1] / "runs" / "problems" / "walk.yaml"
    pdebench.solve(walk, {"optimizer.steps": 2, "sampler.paths": 100})
    assert programs and all("HIGHEST" in program for program in programs)

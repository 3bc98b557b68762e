"""Path samplers, and the estimate that one path gives."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from bsde_cases import problem_with

from pdebench import InputError
from pdebench.bsde.noise import normals, random_codes
from pdebench.bsde.steppers import make_stepper
from pdebench.bsde.walk import Guess, Walker, returns

pytestmark = pytest.mark.usefixtures("x64")


def ends(problem, sampler, increments):
    """`increments` has the axes [step, path, dimension], over a unit of time."""
    step, h = make_stepper(sampler, problem).step, 1 / len(increments)

    def path(own):
        times = h * jnp.arange(len(own))
        return jax.lax.scan(lambda x, at: (step(at[0], x, h, at[1]), None), problem.start, (times, own))[0]

    return np.asarray(jax.jit(jax.vmap(path, 1))(increments))


def test_normal_numbers_have_normal_moments():
    every = np.asarray(normals(np.arange(2**16, dtype=np.uint16)))
    assert [np.mean(every**power) for power in (1, 2, 3)] == pytest.approx([0, 1, 0], abs=1e-12)
    assert np.mean(every**4) == pytest.approx(3, abs=2e-3)


def test_antithetic_twins_mirror_their_originals():
    drawn = np.asarray(normals(random_codes(np.random.default_rng(0), 3, 5, 7), antithetic=True))
    assert drawn.shape == (3, 10, 7)
    assert np.array_equal(drawn[:, :5], -drawn[:, 5:])


@pytest.mark.parametrize(("sampler", "order"), [("euler", 0.5), ("milstein", 1)])
def test_strong_order_of_convergence(sampler, order):
    problem = problem_with(drift="0.1 * x", diffusion="0.8 * x", correlation=0.5)
    fine = np.random.default_rng(0).normal(size=(256, 2000, 2)) / 16
    right = ends(problem, "exact", fine.sum(axis=0, keepdims=True))
    errors = [
        np.abs(ends(problem, sampler, fine.reshape(n, -1, 2000, 2).sum(1)) - right).mean() for n in (16, 256)
    ]
    assert np.log(errors[0] / errors[1]) / np.log(16) == pytest.approx(order, abs=0.08)


def test_one_exact_step_has_the_moments_of_each_process():
    problem = problem_with(
        dimension=3, drift="[3 * (2 - x[0]), 0.1 * x[1], 5]", diffusion="[0.5, 0.3 * x[1], 2]"
    )
    quantiles = np.asarray(normals(np.arange(2**16, dtype=np.uint16)))
    x = ends(problem, "exact", np.tile(quantiles[None, :, None], 3))
    assert x.mean(axis=0) == pytest.approx([2 - np.exp(-3), np.exp(0.1), 6], rel=1e-5)
    assert x.var(axis=0) == pytest.approx(
        [0.25 * (1 - np.exp(-6)) / 6, np.exp(0.2) * np.expm1(0.09), 4], rel=1e-3
    )


@pytest.mark.parametrize(
    "keys",
    [
        {"drift": "t"},
        {"drift": "clip(x, -50, 50)"},
        {"drift": "[x[1], -x[0]]"},
        {"diffusion": "0.2 * x + 1"},
        {"drift": "1 - x", "diffusion": "0.2 * x"},
        {"drift": "[-x[0], -2 * x[1]]", "correlation": 0.5},
    ],
)
def test_a_process_without_exact_steps_gets_eulers(keys):
    assert make_stepper("paths", problem_with(**keys)).name == "euler"


@pytest.mark.parametrize(
    ("sampler", "diffusion"),
    [("exact", "1 + x^2"), ("milstein", "[x[1], 1]"), ("milstein", [[1, 0.5], [0, 1]])],
)
def test_a_sampler_that_does_not_suit_is_refused(sampler, diffusion):
    with pytest.raises(InputError, match=f"sampler={sampler} needs.*Use sampler=euler"):
        make_stepper(sampler, problem_with(diffusion=diffusion))


def test_an_error_of_the_guess_enters_the_mean_at_second_order():
    """u = x + t - 1 solves the equation with the driver -z² + (u - x - t + 1)² + (u - x - t + 1) / 2."""
    problem = problem_with(
        dimension=1, define={"gap": "u - x - t + 1"}, driver="-dot(z, z) + gap^2 + gap / 2", terminal="x"
    )

    def guess(error, t, x, carried):
        return Guess(x[0] + t - 1 + 2 * error, jnp.ones(1) + error)

    walker, times = Walker(problem, make_stepper("exact", problem), guess), np.linspace(0, 1, 401)[1:]

    def value(error, increments):
        end, record = walker.walk(error, walker.start(error), times, increments)
        return returns(end.guess.value, record.growth, record.income - record.hedge)[0]

    twins = normals(random_codes(np.random.default_rng(0), 400, 4, 1), antithetic=True) / 20
    mean = jax.jit(lambda error: jax.vmap(value, (None, 1))(error, twins).mean())
    assert mean(0.0) == pytest.approx(0, abs=1e-12)
    assert mean(0.04) / mean(0.02) == pytest.approx(4, rel=0.1)

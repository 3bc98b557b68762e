"""The Gaussians, the ridge fit and the genetic algorithm."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pdebench.bases.model import Frame
from pdebench.formulas.jets import JetSpace
from pdebench.rbf.gaussians import Gaussians
from pdebench.rbf.genetic import minimise
from pdebench.rbf.ridge import ridge_fit

seeds = st.integers(0, 10_000)


def random_gaussians(rng, count):
    """Two regions, two variables and two unknowns, with parameters."""
    frames = (Frame(np.array([1.0, -2.0]), np.array([2.0, 0.5])),) * 2
    model = Gaussians(
        list(rng.uniform(-1, 1, (2, count, 2))), list(rng.uniform(0.5, 2, (2, count))), frames, 2
    )
    return model, rng.normal(size=model.size)


def points_in_frame(rng):
    return [1, -2] + [2, 0.5] * rng.uniform(-1, 1, (6, 2))


@settings(max_examples=20)
@given(seeds, st.integers(0, 3), st.integers(0, 2))
def test_each_derivative_is_the_slope_of_the_one_below(seed, in_x, in_y):
    rng = np.random.default_rng(seed)
    (model, parameters), points, h = random_gaussians(rng, 5), points_in_frame(rng), np.array([0, 1e-6])
    space = JetSpace.covering([(in_x, in_y + 1)], 2)

    def derivative(orders, at):
        return model.jets_at(1, space, parameters[model.columns(1)], at)[:, space.indices.index(orders)]

    slope = (derivative((in_x, in_y), points + h) - derivative((in_x, in_y), points - h)) / 2e-6
    assert np.abs(derivative((in_x, in_y + 1), points) - slope).max() < 1e-6 * np.abs(slope).max()


@settings(max_examples=20)
@given(seeds)
def test_the_pullback_is_the_transpose_of_the_jets(seed):
    rng = np.random.default_rng(seed)
    (model, parameters), space = random_gaussians(rng, 4), JetSpace.covering([(2, 0), (0, 1)], 2)
    bound, own = model.bind(0, space, points_in_frame(rng)), parameters[model.columns(0)]
    cotangents = rng.normal(size=(6, len(space), 2)) * rng.integers(2, size=(len(space), 2))
    expected = (bound.jets(own) * cotangents).sum(axis=(1, 2))
    assert bound.pullback(own, slice(0, 6), cotangents) @ own == pytest.approx(expected)


def test_layers_add_up_in_every_region():
    rng = np.random.default_rng(0)
    first, second, points = random_gaussians(rng, 3), random_gaussians(rng, 5), points_in_frame(rng)
    for region in (0, 1):
        total, one, other = (
            model.values(region, parameters[model.columns(region)], points, np)
            for model, parameters in (first[0].plus(first[1], *second), first, second)
        )
        assert total == pytest.approx(one + other)


@given(seeds, st.integers(1, 12), st.sampled_from([1e-12, 1e-3, 0.3]))
def test_gcv_agrees_with_its_definition(seed, size, ridge):
    rng = np.random.default_rng(seed)
    matrix, residuals = rng.normal(size=(20, size)) * 10.0 ** rng.integers(-3, 4, size), rng.normal(size=20)
    unit = matrix / np.linalg.norm(matrix, axis=0)
    hat = unit @ np.linalg.solve(unit.T @ unit + ridge**2 * np.eye(size), unit.T)
    left = residuals - hat @ residuals
    fitted = ridge_fit(matrix, residuals, ridge)
    assert matrix @ fitted.weights + residuals == pytest.approx(left, abs=1e-9)
    assert fitted.gcv == pytest.approx(20 * (left @ left) / (20 - np.trace(hat)) ** 2)


@pytest.mark.parametrize("seed", range(3))
def test_the_genetic_algorithm_beats_a_random_search_of_the_same_cost(seed):
    rng = np.random.default_rng(seed)
    target, best_scores = rng.random(20), []

    def scores(people):
        return 1e-6 + ((people - target) ** 2).sum(axis=1)

    def watched(people):
        best_scores.append(scores(people).min())
        return scores(people)

    found = minimise(watched, 20, 40, 100, rng)
    assert best_scores == sorted(best_scores, reverse=True)
    assert scores(found[None])[0] < scores(rng.random((4000, 20))).min() / 20

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pdebench.heartbeat import listening
from pdebench.linalg.dense import DenseJacobian, RowBlock
from pdebench.solvers.levenberg_marquardt import LmOptions, begin, step


def dense(matrix):
    rows, columns = matrix.shape
    return DenseJacobian(
        lambda: [RowBlock(np.arange(rows), slice(0, columns), np.asfortranarray(matrix))], columns
    )


@given(st.integers(1, 30), st.integers(2, 90), st.sampled_from([1.0, 1e-3, 1e-9]), st.integers(0, 99))
def test_bands_give_the_damped_least_squares_step(rows, columns, damping, seed):
    rng, half = np.random.default_rng(seed), columns // 2
    spans = [slice(0, half), slice(half, columns), slice(0, half), slice(0, columns)]
    matrix, order, row_blocks = np.zeros((4 * rows, columns)), rng.permutation(4 * rows), []
    for own, span in zip(np.split(order, 4), spans, strict=True):
        matrix[own, span] = rng.normal(size=(rows, span.stop - span.start))
        row_blocks.append(RowBlock(own, span, np.asfortranarray(matrix[own, span])))
    jacobian, r = DenseJacobian(lambda: row_blocks, columns), rng.normal(size=4 * rows)
    d = damping * rng.uniform(1, 2, columns)
    q = d * rng.normal(size=columns)
    stacked = np.vstack([matrix, np.diag(d)])
    factor = jacobian.factorize(r, d, q, jacobian.column_norms())
    np.testing.assert_allclose(factor.step, np.linalg.lstsq(stacked, -np.r_[r, q], rcond=0)[0], atol=1e-5)
    np.testing.assert_allclose(factor.triangle.T @ factor.triangle, stacked.T @ stacked, atol=1e-10)


@pytest.mark.parametrize("damping", [1.0, 1e-9], ids=["Cholesky", "QR"])
def test_a_factorisation_in_pieces_beats_and_gives_the_same_factor(monkeypatch, damping):
    rng, beats = np.random.default_rng(0), []
    jacobian, r, d = dense(rng.normal(size=(300, 200))), rng.normal(size=300), np.full(200, damping)
    whole = jacobian.factorize(r, d, 0 * d, jacobian.column_norms())
    expected = whole.whiten(np.eye(200))
    monkeypatch.setattr("pdebench.linalg.dense._CALL_OPERATIONS", 4e5)
    with listening(lambda needed: beats.append(None)):
        pieced = jacobian.factorize(r, d, 0 * d, jacobian.column_norms())
    assert len(beats) >= 5
    np.testing.assert_allclose(pieced.triangle, whole.triangle, atol=1e-11)
    np.testing.assert_allclose(pieced.whiten(np.eye(200)), expected, atol=1e-11)


def test_tiny_damping_reaches_rounding_level_where_normal_equations_cannot():
    x = np.linspace(0, 1, 200)
    matrix = np.vander(x, 25)  # condition 1e18
    jacobian, d = dense(matrix), np.full(25, 1e-15)
    move = jacobian.factorize(-np.exp(-3 * x), d, 0 * d, jacobian.column_norms()).step
    assert np.abs(matrix @ move - np.exp(-3 * x)).max() < 1e-14


VALLEY = SimpleNamespace(
    residuals=lambda p: np.array([1e3 * (p[1] - p[0] ** 2), 1 - p[0]]),
    jacobian=lambda p: dense(np.array([[-2e3 * p[0], 1e3], [-1, 0]])),
)


def losses(system, start, **options):
    now, found = begin(system, np.array(start), 1.0), []
    while now.loss > 1e-26 and len(found) < 2000:
        now = step(system, now, LmOptions(**options), np.ones(len(start)))
        found.append(now.loss)
    assert now.loss <= 1e-26
    return np.array(found)


def test_uphill_steps_and_correctors_each_shorten_a_curved_valley():
    plain = losses(VALLEY, [-1.2, 1], uphill=False, correctors=0)
    climbing = losses(VALLEY, [-1.2, 1], uphill=True, correctors=0)
    assert (np.diff(plain) <= 0).all() and (np.diff(climbing) > 0).any()
    assert len(climbing) < len(plain) / 2
    assert len(losses(VALLEY, [-1.2, 1], uphill=False)) < len(plain) / 2


def test_more_parameters_than_residuals():
    sphere = SimpleNamespace(residuals=lambda p: np.array([p @ p - 1]), jacobian=lambda p: dense(2 * p[None]))
    assert len(losses(sphere, [1.0, 2, 3, 4])) < 30


@pytest.mark.filterwarnings("ignore:invalid value")
def test_a_step_into_nan_is_rejected():
    root = SimpleNamespace(
        residuals=lambda p: np.sqrt(p) - 0.01, jacobian=lambda p: dense(0.5 / np.sqrt(p[None]))
    )
    assert np.isfinite(losses(root, [1.0])).all()

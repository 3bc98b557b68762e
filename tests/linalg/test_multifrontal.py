import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pdebench.linalg.multifrontal import SparseQR


@given(st.integers(0, 10**6), st.integers(1, 40), st.integers(1, 30))
def test_the_solution_is_that_of_dense_least_squares(seed, blocks, widest):
    rng = np.random.default_rng(seed)
    widths = rng.integers(1, widest + 1, blocks)
    starts = np.append(0, widths.cumsum())
    touched = [
        {block, *rng.integers(blocks, size=rng.integers(3)).tolist()} for block in [*range(blocks)] * 2
    ]
    rows = [{block: rng.normal(size=(widest, widths[block])) for block in own} for own in touched]
    dense = np.zeros((len(rows), widest, starts[-1]))
    for strip, own in zip(dense, rows, strict=True):
        for block, entries in own.items():
            strip[:, starts[block] : starts[block + 1]] = entries
    right = rng.normal(size=(len(rows) * widest, 2))
    matrix = np.vstack([*dense, 0.1 * np.eye(starts[-1])])
    expected = np.linalg.lstsq(matrix, np.pad(right, ((0, starts[-1]), (0, 0))))[0]

    factor = SparseQR(widths, rows, right, 0.1)
    np.testing.assert_allclose(factor.solution, expected, atol=1e-10)
    np.testing.assert_allclose(factor.solve(matrix[: len(right)].T @ right), expected, atol=1e-9)

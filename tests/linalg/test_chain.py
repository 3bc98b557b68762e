import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pdebench.linalg.chain import ChainJacobian, Rows


@given(st.integers(2, 7), st.integers(1, 9), st.integers(1, 4), st.booleans(), st.integers(0, 99))
def test_a_chain_solves_as_its_dense_matrix_does(cells, size, links, is_ring, seed):
    rng, order = np.random.default_rng(seed), np.arange(cells)
    groups = [([order], size + 1), ([order[:-1], order[1:]], links), ([[0]], 2)]
    groups += [([[cells - 1], [0]], links)] * is_ring
    rows, dense = [], []
    for sides, count in groups:
        rows.append(Rows(np.array(sides), list(rng.normal(size=(len(sides), len(sides[0]), count, size)))))
        block = np.zeros((len(sides[0]), count, cells, size))
        for side, values in zip(*rows[-1], strict=True):
            block[np.arange(len(side)), :, side] = values
        dense.append(block.reshape(-1, cells * size))
    matrix, jacobian = np.vstack(dense), ChainJacobian(rows, (cells, size))
    right = rng.normal(size=len(matrix))
    found = jacobian.factorize().solve(jacobian.transposed_times(right))
    np.testing.assert_allclose(found, np.linalg.lstsq(matrix, right)[0], atol=1e-8)

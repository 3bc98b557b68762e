"""Sparse least squares with a dense block of columns for each patch, by multifrontal QR.

Method: Davis, "Algorithm 915, SuiteSparseQR", ACM TOMS 38, 2011. The normal equations would be cheaper,
but they square a condition number that slender parts and high contrasts make large.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.linalg import lapack
from scipy.sparse import coo_array
from scipy.sparse.linalg import splu

from pdebench.heartbeat import beat

_PANEL = 24  # columns of one blocked Householder step
# A front is merged into its parent if both are small, or if that adds few zeros for the size of its triangle.
_SMALL, _WIDENING = 70, 0.2

Rows = dict[int, np.ndarray]  # some rows of the matrix: their entries in each block that they touch


@dataclass
class _Front:
    """A dense triangle in which some blocks are eliminated. The rest of it goes on to its parent."""

    pivots: list[int]
    others: list[int]
    children: list["_Front"]
    rows: list[int] = field(default_factory=list)
    # For each child, which of its rows take free places in the triangle, and those places.
    moves: list[tuple[np.ndarray, np.ndarray]] = field(default_factory=list)
    columns: np.ndarray = field(init=False)
    upper: np.ndarray = field(init=False)  # the pivots' rows of R
    reflectors: tuple[np.ndarray, np.ndarray] | None = None


class SparseQR:
    """Of the matrix with these `rows`, stacked on `ridge` times the identity."""

    def __init__(self, widths: np.ndarray, rows: Sequence[Rows], ridge: float) -> None:
        self.starts, self._widths, self._ridge = np.append(0, widths.cumsum()), widths.tolist(), ridge
        self._row_starts = np.cumsum([0, *(len(next(iter(own.values()))) for own in rows)])
        self._fronts, self.gigaflops = _plan(self._widths, rows), 0.0
        passed: dict[int, np.ndarray] = {}
        for front in self._fronts:
            beat()
            passed[id(front)] = self._factorize(front, rows, [passed.pop(id(own)) for own in front.children])

    def _factorize(self, front: _Front, rows: Sequence[Rows], triangles: list[np.ndarray]) -> np.ndarray:
        """The children's triangles interleave into one where they do not overlap, which saves most of the work."""
        widths, blocks = self._widths, front.pivots + front.others
        ends = np.cumsum([widths[block] for block in blocks]).tolist()
        spans = {block: slice(end - widths[block], end) for block, end in zip(blocks, ends, strict=True)}
        front.columns = np.concatenate([np.arange(self.starts[b], self.starts[b + 1]) for b in blocks])
        size, pivots = ends[-1], ends[len(front.pivots) - 1]
        triangle, is_free, places = np.zeros((size, size), order="F"), np.ones(size, bool), np.arange(size)
        overlaps = []
        for child, own in zip(front.children, triangles, strict=True):
            columns = np.concatenate([places[spans[block]] for block in child.others])
            fits = is_free[columns]
            is_free[columns] = False
            front.moves.append((fits, columns[fits]))
            spread = np.zeros((len(own), size), order="F")
            spread[:, columns] = own
            triangle[columns[fits]] = spread[fits]
            overlaps.append(spread[~fits])
        triangle[places[is_free], places[is_free]] = self._ridge
        height = sum(map(len, overlaps)) + sum(self._row_starts[k + 1] - self._row_starts[k] for k in front.rows)
        below, at = np.zeros((height, size), order="F"), 0
        for overlap in overlaps:
            below[at : at + len(overlap)], at = overlap, at + len(overlap)
        for index in front.rows:
            for block, entries in rows[index].items():
                below[at : at + len(entries), spans[block]] = entries
            at += len(entries)
        if height:
            triangle, *reflectors, _ = lapack.dtpqrt(0, min(_PANEL, size), triangle, below, 1, 1)
            front.reflectors = (reflectors[0], reflectors[1])
        front.upper = triangle[:pivots].copy(order="F")
        self.gigaflops += 2e-9 * height * size**2
        return triangle[pivots:, pivots:]

    def solve(self, right: np.ndarray) -> np.ndarray:
        """The least-squares solution for each column of [rows, columns]."""
        reduced, passed = np.empty((self.starts[-1], right.shape[1])), dict[int, np.ndarray]()
        for front in self._fronts:
            top, below = np.zeros((len(front.columns), right.shape[1]), order="F"), []
            for child, (fits, places) in zip(front.children, front.moves, strict=True):
                own = passed.pop(id(child))
                top[places] = own[fits]
                below.append(own[~fits])
            below += [right[self._row_starts[k] : self._row_starts[k + 1]] for k in front.rows]
            if front.reflectors:
                top = lapack.dtpmqrt(0, *front.reflectors, top, np.concatenate(below), trans="T")[0]
            pivots = len(front.upper)
            reduced[front.columns[:pivots]], passed[id(front)] = top[:pivots], top[pivots:]
        return self.back_substitute(reduced)

    def back_substitute(self, reduced: np.ndarray) -> np.ndarray:
        """R⁻¹ times [columns of the matrix, columns]."""
        solution = np.empty_like(reduced)
        for front in reversed(self._fronts):
            pivots = len(front.upper)
            own, others = front.columns[:pivots], front.columns[pivots:]
            rest = reduced[own] - front.upper[:, pivots:] @ solution[others]
            solution[own] = lapack.dtrtrs(front.upper[:, :pivots], rest)[0]
        return solution


def _elimination_order(count: int, rows: Sequence[Rows]) -> list[int]:
    """Each block's rank in a minimum degree order. SciPy offers one only through SuperLU."""
    pairs = np.array([(a, b) for own in rows for a in own for b in own] + [(a, a) for a in range(count)]).T
    graph = coo_array((np.where(pairs[0] == pairs[1], float(count), 1.0), tuple(pairs))).tocsc()
    return splu(graph, "MMD_AT_PLUS_A", 0.0, options={"SymmetricMode": True}).perm_c.tolist()


def _plan(widths: list[int], rows: Sequence[Rows]) -> list[_Front]:
    """The fronts, each after its children, and in such an order that few triangles wait at a time."""
    rank = _elimination_order(len(widths), rows).__getitem__
    fronts = [_Front([block], [], []) for block in range(len(widths))]
    for index, own in enumerate(rows):
        fronts[min(own, key=rank)].rows.append(index)

    def width(blocks: list[int]) -> int:
        return sum(widths[block] for block in blocks)

    roots = []
    for block in sorted(range(len(widths)), key=rank):
        front = fronts[block]
        touched = {*(b for k in front.rows for b in rows[k]), *(b for c in front.children for b in c.others)}
        front.others = sorted(touched - {block}, key=rank)
        children, front.children = sorted(front.children, key=lambda own: -len(own.others)), []
        for child in children:
            passed, pivots = width(child.others), width(child.pivots + front.pivots)
            gained = width(front.pivots + front.others) - passed
            is_small = pivots <= _SMALL and gained <= _SMALL
            if is_small or (len(children) == 1 and gained * pivots <= _WIDENING * passed**2):
                front.pivots = sorted(front.pivots + child.pivots, key=rank)
                front.rows += child.rows
                front.children += child.children
            else:
                front.children.append(child)
        (fronts[front.others[0]].children if front.others else roots).append(front)
    order = []
    while roots:
        order.append(roots.pop())
        roots += order[-1].children
    return order[::-1]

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
    children: list[_Front]
    rows: list[int] = field(default_factory=list)
    columns: np.ndarray = field(init=False)
    upper: np.ndarray = field(init=False)  # the pivots' rows of R


class SparseQR:
    """Of the matrix with these `rows`, stacked on `ridge` times the identity. Q is not kept.

    `solution` is the least-squares solution for each column of `right`.
    """

    def __init__(self, widths: np.ndarray, rows: Sequence[Rows], right: np.ndarray, ridge: float) -> None:
        self._starts, self._widths, self._ridge = np.append(0, widths.cumsum()), widths.tolist(), ridge
        rights = np.split(right, np.cumsum([len(next(iter(own.values()))) for own in rows])[:-1])
        self._fronts, self.gigaflops = _plan(self._widths, rows), 0.0
        self._has_ridge = set[int]()
        passed: dict[int, np.ndarray] = {}
        reduced = np.empty((self._starts[-1], right.shape[1]))
        for front in self._fronts:
            own = [(rows[index], rights[index]) for index in front.rows]
            triangles = [passed.pop(id(child)) for child in front.children]
            triangle = self._triangulated(front, own, triangles, right.shape[1])
            pivots, size = sum(self._widths[block] for block in front.pivots), len(front.columns)
            front.upper, passed[id(front)] = triangle[:pivots, :size].copy("F"), triangle[pivots:, pivots:]
            reduced[front.columns[:pivots]] = triangle[:pivots, size:]
        self.solution = self.back_substitute(reduced)

    def _triangulated(
        self, front: _Front, rows: list[tuple[Rows, np.ndarray]], triangles: list[np.ndarray], sides: int
    ) -> np.ndarray:
        """The children's triangles interleave where they do not overlap, which saves most of the work."""
        widths, blocks = self._widths, front.pivots + front.others
        ends = np.cumsum([widths[block] for block in blocks]).tolist()
        spans = {block: slice(end - widths[block], end) for block, end in zip(blocks, ends, strict=True)}
        front.columns = np.concatenate([np.arange(self._starts[b], self._starts[b + 1]) for b in blocks])
        size = ends[-1] + sides
        overlap = [widths[block] for child in front.children for block in child.others]
        free = {*blocks} - {block for child in front.children for block in child.others}
        height = sum(overlap) - ends[-1] + sum(widths[b] for b in free) + sum(len(own) for _, own in rows)
        beat(8 * size * (2 * size + height))
        triangle, below = np.zeros((size, size), order="F"), np.zeros((height, size), order="F")
        places, taken, at = np.arange(size), set[int](), 0
        for block in free - self._has_ridge:
            triangle[places[spans[block]], places[spans[block]]] = self._ridge
        self._has_ridge |= free
        for child, own in zip(front.children, triangles, strict=True):
            columns, start = np.concatenate([*(places[spans[b]] for b in child.others), places[-sides:]]), 0
            for block in child.others:
                strip = own[start : start + widths[block], start:]
                if block in taken:
                    below[at : at + len(strip), columns[start:]], at = strip, at + len(strip)
                else:
                    triangle[spans[block], columns[start:]] = strip
                start += len(strip)
            taken.update(child.others)
        for entries, right in rows:
            for block, values in entries.items():
                below[at : at + len(right), spans[block]] = values
            below[at : at + len(right), -sides:], at = right, at + len(right)
        self.gigaflops += 2e-9 * height * size**2
        return lapack.dtpqrt(0, min(_PANEL, size), triangle, below, 1, 1)[0] if height else triangle

    def solve(self, gradient: np.ndarray) -> np.ndarray:
        """(RᵀR)⁻¹ times [columns of the matrix, any]. It is accurate enough to correct a solution."""
        reduced = gradient.copy()
        for front in self._fronts:
            own, others = np.split(front.columns, [len(front.upper)])
            reduced[own] = lapack.dtrtrs(front.upper[:, : len(own)], reduced[own], trans=1)[0]
            reduced[others] -= front.upper[:, len(own) :].T @ reduced[own]
        return self.back_substitute(reduced)

    def back_substitute(self, reduced: np.ndarray) -> np.ndarray:
        """R⁻¹ times [columns of the matrix, any]."""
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

    roots = list[_Front]()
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

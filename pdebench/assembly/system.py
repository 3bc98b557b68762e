"""The least-squares system: weighted residuals at points, and their Jacobian."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from pdebench.assembly.equations import Terms
from pdebench.assembly.fit import Fit, physical
from pdebench.formulas.jets import JetSpace
from pdebench.formulas.symbolic import Expr, evaluate, evaluate_columns
from pdebench.heartbeat import beat
from pdebench.linalg.dense import DenseJacobian, RowBlock

_PIECE_ROWS = 512
_ROW_BLOCK_ENTRIES = 12_000_000
HELD_ENTRIES = 60_000_000  # a larger Jacobian is computed anew, block by block, whenever it is needed


@dataclass(frozen=True)
class Block:
    """A part's conditions at some points."""

    terms: Terms
    points: np.ndarray
    known: dict[Expr, Any]
    weights: np.ndarray  # [conditions, points]


class _Piece(NamedTuple):
    """One condition of one block, at some of its points."""

    block: int
    condition: int
    points: slice


class System:
    """Rows run over the blocks, then their conditions, then the points."""

    def __init__(self, blocks: list[Block], fit: Fit, space: JetSpace) -> None:
        self.blocks, self._model, self._units, self._space = blocks, fit.model, fit.units, space
        self._size = len(fit.parameters)
        self.starts = np.cumsum([0, *(block.weights.size for block in blocks)])
        sites: dict[int, list[np.ndarray]] = {}
        # By block and side: the region, and the first site in it.
        self._sites: list[list[tuple[int, int]]] = []
        for block in blocks:
            self._sites.append([])
            for side in block.terms.part.sides:
                earlier = sites.setdefault(side.region, [])
                self._sites[-1].append((side.region, sum(map(len, earlier))))
                earlier.append(block.points + side.shift)
        self._bound = {r: fit.model.bind(r, space, np.concatenate(points)) for r, points in sites.items()}

    @property
    def rows(self) -> int:
        return int(self.starts[-1])

    @property
    def gigaflops(self) -> float:
        """The work of one factorisation. Budgets count this, not seconds, so that a seed fixes the result."""
        return sum(2e-9 * rows * columns**2 for rows, columns in self._shapes())

    @property
    def is_streamed(self) -> bool:
        return sum(rows * columns for rows, columns in self._shapes()) > HELD_ENTRIES

    def _shapes(self) -> Iterator[tuple[int, int]]:
        for columns, pieces in self._plan():
            yield (
                sum(piece.points.stop - piece.points.start for piece in pieces),
                columns.stop - columns.start,
            )

    def split(self, residuals: np.ndarray) -> list[np.ndarray]:
        """By block, each [conditions, points]."""
        parts = np.split(residuals, self.starts[1:-1])
        return [part.reshape(block.weights.shape) for part, block in zip(parts, self.blocks, strict=True)]

    def values(self, parameters: np.ndarray) -> list[dict[Expr, Any]]:
        """By block, the values from which its residuals and slopes follow."""
        jets = {
            region: physical(
                bound.jets(parameters[self._model.columns(region)]),
                self._units.offsets[region],
                self._units.scales[region],
            )
            for region, bound in self._bound.items()
        }
        constants = parameters[self._model.size :] * self._units.constants
        return [
            block.known
            | block.terms.varying(
                self._space, [jets[r][s : s + len(block.points)] for r, s in sites], constants
            )
            for block, sites in zip(self.blocks, self._sites, strict=True)
        ]

    def residuals(self, parameters: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            return np.concatenate(
                [
                    weights * residual
                    for block, values in zip(self.blocks, self.values(parameters), strict=True)
                    for weights, residual in zip(
                        block.weights, evaluate(block.terms.residuals, values), strict=True
                    )
                ]
            )

    def jacobian(self, parameters: np.ndarray) -> DenseJacobian:
        with np.errstate(all="ignore"):
            slopes = [
                [
                    weights[:, None] * evaluate_columns(own.values(), values, len(weights))
                    for own, weights in zip(block.terms.slopes, block.weights, strict=True)
                ]
                for block, values in zip(self.blocks, self.values(parameters), strict=True)
            ]
        plan = list(self._plan())

        def row_blocks() -> Iterator[RowBlock]:
            return (self._row_block(parameters, slopes, columns, pieces) for columns, pieces in plan)

        if self.is_streamed:
            return DenseJacobian(row_blocks, self._size)
        held = list(row_blocks())
        return DenseJacobian(lambda: held, self._size)

    def _plan(self) -> Iterator[tuple[slice, list[_Piece]]]:
        """Rows that touch one region's parameters alone make narrow blocks, which are cheap to factorise."""
        everything = (0, self._size)
        groups: dict[tuple[int, int], list[_Piece]] = {}
        for index, block in enumerate(self.blocks):
            spans = {
                (c.start, c.stop) for c in (self._model.columns(s.region) for s in block.terms.part.sides)
            }
            span = spans.pop() if len(spans) == 1 and self._size == self._model.size else everything
            for condition, count in enumerate(map(len, block.weights)):
                chunks = (slice(k, min(k + _PIECE_ROWS, count)) for k in range(0, count, _PIECE_ROWS))
                groups.setdefault(span, []).extend(_Piece(index, condition, chunk) for chunk in chunks)
        for span in sorted(groups, key=lambda span: span == everything):
            most = max(_ROW_BLOCK_ENTRIES // (_PIECE_ROWS * (span[1] - span[0])), 2)
            for start in range(0, len(groups[span]), most):
                yield slice(*span), groups[span][start : start + most]

    def _row_block(
        self, parameters: np.ndarray, slopes: list[list[np.ndarray]], columns: slice, pieces: list[_Piece]
    ) -> RowBlock:
        rows = [
            self.starts[block]
            + condition * len(self.blocks[block].points)
            + np.arange(points.start, points.stop)
            for block, condition, points in pieces
        ]
        ends = np.cumsum([0, *map(len, rows)])
        beat(8 * ends[-1] * (columns.stop - columns.start))
        # Adding to np.zeros would fault every page twice, which takes four times as long.
        values = np.full((ends[-1], columns.stop - columns.start), 0.0)
        for piece, start, end in zip(pieces, ends, ends[1:], strict=False):
            beat()
            own = slopes[piece.block][piece.condition][piece.points]
            for where, entries in self._entries(parameters, piece, own):
                values[start:end, where.start - columns.start : where.stop - columns.start] += entries
        return RowBlock(np.concatenate(rows), columns, values)

    def _entries(
        self, parameters: np.ndarray, piece: _Piece, slopes: np.ndarray
    ) -> Iterator[tuple[slice, np.ndarray]]:
        """The chain rule: the residual's slopes in the fields, pulled back through the model."""
        terms, units = self.blocks[piece.block].terms, self._units
        cotangents: dict[int, np.ndarray] = {}
        for leaf, slope in zip(terms.slopes[piece.condition], slopes.T, strict=True):
            if leaf.operation == "field":
                unknown, tag, orders, _ = leaf.payload
                own = cotangents.setdefault(
                    tag, np.zeros((len(slope), len(self._space), units.scales.shape[1]))
                )
                own[:, self._space.indices.index(orders), unknown] = slope
            else:
                index = terms.constants.index(leaf)
                column = self._model.size + index
                yield slice(column, column + 1), slope[:, None] * units.constants[index]
        for tag, cotangent in cotangents.items():
            region, first = self._sites[piece.block][terms.side_of[tag]]
            where, bound = self._model.columns(region), self._bound[region]
            sites = slice(first + piece.points.start, first + piece.points.stop)
            yield where, bound.pullback(parameters[where], sites, cotangent * units.scales[region])

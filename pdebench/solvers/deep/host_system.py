"""The least-squares system of a deep network on one CPU, where LAPACK factorises faster than XLA."""

import math
from collections.abc import Iterator
from typing import Any

import jax
import numpy as np

from pdebench.assembly.fit import Units
from pdebench.assembly.system import HELD_ENTRIES, Block
from pdebench.heartbeat import beat
from pdebench.linalg.dense import DenseJacobian, RowBlock
from pdebench.solvers.deep.program import Program, Table, unit_arrays

_BATCH_ENTRIES = 12_000_000
_ROUNDED = 8  # lengths are multiples of it, so that a few more points seldom mean another compilation


def batch_lengths(program: Program, counts: list[int]) -> list[int]:
    """By block, how many of so many points go into one compiled call."""
    rows = sum(count * len(own.residuals) for count, own in zip(counts, program.equations.terms, strict=True))
    batches = math.ceil(rows * program.size / _BATCH_ENTRIES)
    return [math.ceil(count / batches / _ROUNDED) * _ROUNDED for count in counts]


class HostSystem:
    """Rows run over batches of equal shape, which are filled up with points of weight zero."""

    def __init__(self, program: Program, blocks: list[Block], units: Units, lengths: list[int]) -> None:
        self._program, self._units = program, jax.device_put(unit_arrays(units))
        count = max(math.ceil(len(own.points) / n) for own, n in zip(blocks, lengths, strict=True))
        tables = [Table.of(own).filled(count * n) for own, n in zip(blocks, lengths, strict=True)]
        self._batches = jax.device_put(
            [jax.tree.map(lambda a, k=k: a[k::count], tables) for k in range(count)]
        )
        self.rows = sum(block.weights.size for block in blocks)
        self._spans = [program.span(block.terms) for block in blocks]
        widths = np.array([span.stop - span.start for span in self._spans], float)
        heights = np.array([block.weights.size for block in blocks])
        self.gigaflops, self._is_streamed = 2e-9 * heights @ widths**2, heights @ widths > HELD_ENTRIES
        ends = np.cumsum([table.weights.size // count for table in tables])
        self._places = [np.split(own, ends[:-1]) for own in np.arange(count * ends[-1]).reshape(count, -1)]

    def residuals(self, parameters: np.ndarray) -> np.ndarray:
        return np.concatenate(
            [self._program.compiled_rows(parameters, self._units, own) for own in self._batches]
        )

    def jacobian(self, parameters: np.ndarray) -> DenseJacobian:
        if self._is_streamed:
            return DenseJacobian(lambda: self._row_blocks(parameters), len(parameters))
        held = list(self._row_blocks(parameters))
        return DenseJacobian(lambda: held, len(parameters))

    def _row_blocks(self, parameters: Any) -> Iterator[RowBlock]:
        """Those that span all columns come last."""
        wide = []
        for batch, places in zip(self._batches, self._places, strict=True):
            beat()
            for span, values in self._program.compiled_gradients(parameters, self._units, batch).items():
                rows = np.concatenate(
                    [own for own, s in zip(places, self._spans, strict=True) if s == slice(*span)]
                )
                block = RowBlock(rows, slice(*span), np.asarray(values))
                if len(self._program.model.networks) > 1 and span == (0, len(parameters)):
                    wide.append(block)
                else:
                    yield block
        yield from wide

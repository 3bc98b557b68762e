"""The least-squares system of a deep network on a GPU, on several devices, or too large to factorise."""

import math
from typing import Any

import jax
import numpy as np

from pdebench import devices
from pdebench.assembly.fit import Units
from pdebench.assembly.system import Block
from pdebench.linalg import sketched
from pdebench.linalg.least_squares import Jacobian
from pdebench.linalg.sharded import ShardedJacobian, ShardedRows
from pdebench.solvers.deep.program import Program, Table, unit_arrays

MOST_FACTORISED = 10_000  # parameters, on a CPU
SKETCH_ROWS = 1024
_CHUNK_ROWS = 4096  # on a GPU, or for a factorisation
_CACHED_ROWS = 512  # products on a CPU are fastest while the layers stay in the cache
_SQUARES_HELD = 12  # a QR factorisation holds about so many matrices of parameters × parameters


def most_factorised() -> int:
    memory = (jax.local_devices()[0].memory_stats() or {}).get("bytes_limit")
    return math.isqrt(memory // (8 * _SQUARES_HELD)) if memory else MOST_FACTORISED


class DeviceSystem:
    """Every bucket has its share of each block's points. Blocks are filled up with points of weight zero."""

    def __init__(self, program: Program, blocks: list[Block], units: Units, rng: np.random.Generator) -> None:
        self._program, self._units = program, devices.replicated(unit_arrays(units))
        self.rows = sum(block.weights.size for block in blocks)
        size, count = program.size, jax.local_device_count()
        is_sketched = size > most_factorised()
        is_cached = is_sketched and jax.default_backend() == "cpu"
        chunk_rows = _CACHED_ROWS if is_cached else max(size, _CHUNK_ROWS)
        chunks = count * math.ceil(self.rows / chunk_rows / count)
        buckets = math.ceil(min(SKETCH_ROWS, self.rows) / chunks) if is_sketched else 1
        tables = [_dealt(Table.of(block), (chunks, buckets), rng) for block in blocks]
        self._data = jax.device_put(devices.spread(tables))
        self._signs = None
        self.gigaflops = 2e-9 * self.rows * size**2
        if is_sketched:
            self._signs = jax.device_put(rng.choice([-1.0, 1.0], sum(table.weights.size for table in tables)))
            products = 10 * sketched.ITERATIONS * len(program.equations.space) * self.rows
            self.gigaflops = 1e-9 * size * (products + 2 * SKETCH_ROWS**2)

    def _at(self, parameters: Any) -> ShardedRows:
        return ShardedRows(self._program, devices.replicated(parameters), self._units, self._data)

    def residuals(self, parameters: Any) -> Any:
        return self._at(parameters).residuals()

    def jacobian(self, parameters: Any) -> Jacobian:
        rows = self._at(parameters)
        return ShardedJacobian(rows) if self._signs is None else sketched.SketchedJacobian(rows, self._signs)


def _dealt(table: Table, shape: tuple[int, int], rng: np.random.Generator) -> Table:
    """Lengths go up in steps of a fifth, so that a few more points seldom mean another compilation."""
    length = math.ceil(len(table.points) / math.prod(shape))
    table = table.filled(math.prod(shape) * max(length, math.floor(1.2 ** math.ceil(math.log(length, 1.2)))))
    order = rng.permutation(len(table.points)).reshape(*shape, -1)
    return jax.tree.map(lambda column: column[order], table)

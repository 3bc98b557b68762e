"""Gauss rules on curved patches and seams in the plane. All points lie inside, and no weight is negative."""

from collections.abc import Iterator

import numpy as np

from pdebench.patches.curves import CurveTable
from pdebench.patches.tiling import Rule, gauss

_CHUNK_POINTS = 12_000  # in one rule, so that a table of the basis on it stays in the cache


def as_points(numbers: np.ndarray) -> np.ndarray:
    return np.stack([numbers.real, numbers.imag], axis=-1)


def ranges(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The ranges with these starts and lengths, one after another."""
    return np.repeat(starts - counts.cumsum() + counts, counts) + np.arange(counts.sum())


def along(table: CurveTable, edges: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The point at a share of each edge, and its derivative in the share."""
    slopes = edges["z1"] - edges["z0"]
    points = edges["z0"] + shares * slopes
    is_bent = (edges["curve"] >= 0) & (edges["curve"] < table.count)
    if is_bent.any():
        bent = edges[is_bent]
        spans = bent["t1"] - bent["t0"]
        points[is_bent], tangents = table.at(bent["curve"], bent["t0"] + shares[is_bent] * spans)
        slopes[is_bent] = tangents * spans
    return points, slopes


class _Nodes:
    """Gauss nodes along the edges of some members. A short edge of many takes fewer than `count`."""

    def __init__(self, edges: np.ndarray, counts: np.ndarray, members: np.ndarray, count: int) -> None:
        rows, counts = ranges((counts.cumsum() - counts)[members], counts[members]), counts[members]
        self.first_rows, self.last_rows = rows[counts.cumsum() - counts], rows[counts.cumsum() - 1]
        lengths, firsts = np.abs(edges["t1"] - edges["t0"])[rows], counts.cumsum() - counts
        lengths /= np.repeat(np.add.reduceat(lengths, firsts), counts)
        orders = np.clip(np.ceil(1.6 * count * np.sqrt(lengths)), 2, count).astype(int)
        table = np.hstack([gauss(order) for order in range(1, count + 1)])
        self.shares, self.weights = table[:, ranges(orders * (orders - 1) // 2, orders)]
        self.rows, self._totals, self._count = np.repeat(rows, orders), np.add.reduceat(orders, firsts), count
        passed = lengths.cumsum() - lengths - np.repeat(np.arange(len(counts)), counts)
        self.progress = np.repeat(passed, orders) + self.shares * np.repeat(lengths, orders)

    def batches(self, points_each: int) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Members with about as many nodes: their places, their nodes, and which of those are no padding."""
        multiples = -(-self._totals // self._count)
        multiples = np.where(multiples > 4, 2 ** np.ceil(np.log2(multiples)).astype(int), multiples)
        starts = self._totals.cumsum() - self._totals
        for multiple in np.unique(multiples).tolist():
            alike = np.flatnonzero(multiples == multiple)
            steps = np.arange(self._totals[alike].max())
            size = max(_CHUNK_POINTS // (len(steps) * points_each), 1)
            for own in np.split(alike, range(size, len(alike), size)):
                totals = self._totals[own, None]
                yield own, starts[own, None] + np.minimum(steps, totals - 1), steps < totals


def area_rules(
    table: CurveTable, cells: np.ndarray, counts: np.ndarray, members: np.ndarray, count: int
) -> Iterator[Rule]:
    """On the map (1 − r) first(s) + r second(s) of each cell."""
    nodes, (r, radial) = _Nodes(cells[:, 0], counts, members, count), gauss(count)
    (a, along_a), (b, along_b) = (along(table, cells[nodes.rows, side], nodes.shares) for side in (0, 1))
    spans = b - a
    at_a, at_b = ((slope.conj() * spans).imag * nodes.weights for slope in (along_a, along_b))
    for own, lines, is_real in nodes.batches(count):
        points = as_points(a[lines, None] + r * spans[lines, None]).reshape(len(own), -1, 2)
        weights = np.abs(at_a[lines, None] * (1 - r) + at_b[lines, None] * r) * radial * is_real[..., None]
        yield Rule(
            members[own],
            points,
            weights.reshape(len(own), -1),
            np.broadcast_to(0.0, points.shape),
            np.empty(0),
        )


def line_rules(
    table: CurveTable, edges: np.ndarray, counts: np.ndarray, members: np.ndarray, count: int
) -> Iterator[tuple[np.ndarray, Rule]]:
    nodes = _Nodes(edges, counts, members, count)
    points, slopes = along(table, edges[nodes.rows], nodes.shares)
    ends = np.c_[edges["z0"][nodes.first_rows], edges["z1"][nodes.last_rows]]
    for own, lines, is_real in nodes.batches(4):
        tangents = slopes[np.c_[lines[:, [0, -1]], lines]]
        yield (
            own,
            Rule(
                members[own],
                as_points(np.c_[ends[own], points[lines]]),
                np.pad(np.abs(slopes[lines]) * nodes.weights[lines] * is_real, ((0, 0), (2, 0))),
                as_points(-1j * tangents / np.abs(tangents)),
                np.c_[np.zeros(len(own)), np.ones(len(own)), nodes.progress[lines]],
            ),
        )

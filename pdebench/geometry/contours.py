"""The zeros of a level function as charts: traced curves in the plane, graphs in other dimensions."""

from functools import partial

import numpy as np
from contourpy import contour_generator

from pdebench.errors import InputError
from pdebench.geometry.details import Details
from pdebench.geometry.draws import fixed_draw
from pdebench.geometry.level import Level
from pdebench.geometry.polyline import polyline
from pdebench.geometry.shape import Chart, Placed, lengths, unit_vectors

_GRID, _STATIONS, _STATIONS_ON_LINE = 512, 48, 1 << 14
_SHARP = 0.995  # the cosine between neighbouring normals below which a corner is looked for


def curves(level: Level, lower: np.ndarray, upper: np.ndarray, details: Details) -> list[Chart]:
    """Contour lines on a grid that is finer from `lower` to `upper`, pulled onto the exact curve."""
    # The grid overhangs the box, so that a curve that leaves it is not cut short.
    coarse = level.lower + np.arange(-1, _GRID // 2 + 2)[:, None] / (_GRID // 2) * level.extent
    fine = np.linspace(lower, upper, _GRID + 1)
    gap = level.extent / _GRID / 2
    xs, ys = (
        np.sort(np.append(f, c[(c < f[0] - space) | (c > f[-1] + space)]))
        for f, c, space in zip(fine.T, coarse.T, gap, strict=True)
    )
    for grid in details.finer_grids(lower, upper, _GRID):
        xs, ys = np.union1d(xs, grid[:, 0]), np.union1d(ys, grid[:, 1])
    values = level.values(np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)).reshape(len(ys), -1)
    # Traced on the signs alone and in grid units, each vertex is the middle of the grid edge that it crosses.
    signs = np.ma.masked_array(np.where(values <= 0, -1.0, 1.0), np.isnan(values))
    chains = []
    for line in map(np.asarray, contour_generator(z=signs, corner_mask=False).lines(0)):
        ends = (np.floor(line + 0.25).astype(int), np.ceil(line - 0.25).astype(int))
        chains.append(_tidied(level, level.bisect(*(np.c_[xs[end[:, 0]], ys[end[:, 1]]] for end in ends))))
    return [_curve(level, chain) for chain in chains if len(chain) > 1]


def _tidied(level: Level, vertices: np.ndarray) -> np.ndarray:
    _, is_regular = level.project(vertices, steps=1)
    if (~is_regular).sum() > max(8, len(vertices) / 50):
        place = ", ".join(f"{value:.4g}" for value in np.median(vertices[~is_regular], axis=0))
        raise InputError(
            f"near ({place}) the formula jumps or is flat where it changes sign, so the edge has no normal. "
            "Use a formula that crosses zero with a slope, or combine several with 'and' and 'or'"
        )
    vertices = _without_repeats(level, vertices)
    return _without_repeats(level, _with_corners(level, vertices))


def _without_repeats(level: Level, vertices: np.ndarray) -> np.ndarray:
    steps = np.diff(vertices, axis=0, prepend=np.inf)
    return vertices[lengths(steps / level.extent) > 1000 * level.rounding]


def _with_corners(level: Level, vertices: np.ndarray) -> np.ndarray:
    """Put back the corners, such as those of max and abs, that a grid cuts off."""
    # On a corner itself the gradient is of neither side, so each chord is judged from just inside its ends.
    starts, _ = level.project(vertices[:-1] + 1e-3 * np.diff(vertices, axis=0))
    ends, _ = level.project(vertices[1:] - 1e-3 * np.diff(vertices, axis=0))
    with np.errstate(all="ignore"):
        first, second = (unit_vectors(level.gradients(side) * level.extent) for side in (starts, ends))
        bent = np.flatnonzero(np.einsum("ij,ij->i", first, second) < _SHARP)
        a, b = starts[bent], ends[bent]
        for _ in range(3):
            corners = crossing(a, level.gradients(a), b, level.gradients(b))
            a, b = (level.project(corners + 1e-2 * (side - corners))[0] for side in (a, b))
        miss = lengths((level.project(corners)[0] - corners) / level.extent)
        real = (miss < 1e-9) & (lengths((corners - starts[bent]) / level.extent) < 16 / _GRID)
    return np.insert(vertices, bent[real] + 1, corners[real], axis=0)


def crossing(a: np.ndarray, normal_a: np.ndarray, b: np.ndarray, normal_b: np.ndarray) -> np.ndarray:
    """Where the lines through `a` and `b` with these normals meet."""
    along = normal_a[:, ::-1] * [1, -1]
    distance = np.einsum("ij,ij->i", b - a, normal_b) / np.einsum("ij,ij->i", along, normal_b)
    return a + distance[:, None] * along


def _curve(level: Level, vertices: np.ndarray) -> Chart:
    chords = polyline(vertices)

    def place(unit: np.ndarray) -> Placed:
        near, _, length = chords.place(unit)
        points, _ = level.project(near)
        with np.errstate(all="ignore"):  # a vertex may have no normal, but no sample falls on one
            return points, unit_vectors(level.gradients(points)), length

    return Chart(place, chords.kinks)


def graphs(level: Level, lower: np.ndarray, upper: np.ndarray, details: Details) -> list[Chart]:
    """One chart for the first, second, ... zero along the lines in each direction.

    Each surface point is left to the direction that meets it most squarely.
    """
    dimension = len(lower)
    lines = fixed_draw(1024 if dimension > 1 else 1, dimension - 1)
    count, charts = _STATIONS if dimension > 1 else _STATIONS_ON_LINE, []
    grid = np.vstack([np.linspace(lower, upper, count), *details.finer_grids(lower, upper, count)])
    for axis, stations in enumerate(np.sort(grid, axis=0).T):
        _, changes = _scan(level, lower, upper, axis, stations, lines)
        ranks = range(changes.sum(axis=1).max())
        charts += [Chart(partial(_graph, level, lower, upper, axis, stations, rank)) for rank in ranks]
    return charts


def _scan(
    level: Level, lower: np.ndarray, upper: np.ndarray, axis: int, stations: np.ndarray, unit: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The lines' starting points, and where the sign changes between stations."""
    starts = lower + np.insert(unit, axis, 0, axis=1) * (upper - lower)
    count = len(stations)
    values = []
    for block in np.array_split(starts, 1 + len(starts) * count // 50_000):
        points = np.asfortranarray(block.repeat(count, axis=0))
        points[:, axis] = np.tile(stations, len(block))
        values.append(level.values(points).reshape(-1, count))
    inside = np.vstack(values) <= 0
    return starts, inside[:, 1:] != inside[:, :-1]


def _graph(
    level: Level,
    lower: np.ndarray,
    upper: np.ndarray,
    axis: int,
    stations: np.ndarray,
    rank: int,
    unit: np.ndarray,
) -> Placed:
    points, changes = _scan(level, lower, upper, axis, stations, unit)
    rows, cells = np.nonzero(changes & (changes.cumsum(axis=1) == rank + 1))
    low, high = points[rows], points[rows]
    low[:, axis], high[:, axis] = stations[cells], stations[cells + 1]
    zeros, leaves_shape = level.bisect(low, high), level.values(low) <= 0
    normals, areas = np.zeros_like(points), np.zeros(len(points))
    with np.errstate(all="ignore"):
        found = unit_vectors(level.gradients(zeros)) if len(lower) > 1 else 2.0 * leaves_shape[:, None] - 1
    # Askew weights settle ties, as on the plane x = y.
    own = np.argmax(abs(found) * level.extent * (1 + 1e-3 * np.arange(len(lower))), axis=1) == axis
    own &= np.isfinite(found).all(axis=1)
    points[rows], normals[rows[own]] = zeros, found[own]
    areas[rows[own]] = np.delete(upper - lower, axis).prod() / abs(found[own, axis])
    return points, normals, areas

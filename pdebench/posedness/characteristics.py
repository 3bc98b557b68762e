"""Whether each part of the boundary has enough conditions: one for each wave that enters or decays from it.

Method: the count of Lopatinski, and with time of Kreiss (Comm. Pure Appl. Math. 23, 1970). No basis of
smooth functions shows the freedom that a missing condition leaves, since it starts with a kink.
"""

from collections.abc import Iterator

import numpy as np

from pdebench.assembly.equations import Equations
from pdebench.assembly.fit import Fit
from pdebench.geometry.cloud import Cloud
from pdebench.geometry.draws import fixed_draw
from pdebench.geometry.pieces import sample_surface
from pdebench.posedness.symbols import Symbol
from pdebench.problems.loci import describe_point, through

_POINTS, _MOMENTS = 16, 4  # on each stretch of the boundary
_WAVENUMBER = 3.0  # of the trial wave, for each extent and each span of time
_THIN = 50.0  # a layer this many times thinner than the domain needs no condition, as at an outflow
_UNDAMPED, _SHORT = 1e-7, 1e3


def missing_condition(equations: Equations, fit: Fit) -> str | None:
    problem = equations.problem
    # Along a line, conditions may stand at either end; and readings may stand for them.
    if problem.data or len(problem.variables) == 1:
        return None
    lacks: dict[float, str] = {}
    # A steady transport can be fed from either end of its streamlines, so it is tried both ways.
    ways = (1.0,) if problem.time else (1.0, -1.0)
    for region, cloud, given in _stretches(equations):
        if len(equations.terms[region].residuals) != len(problem.unknowns):
            return None
        symbol = Symbol.of(equations, equations.terms[region], fit, cloud)
        for way in ways:
            needed = _entering(equations, region, symbol, cloud.normals, way)
            if needed.max(initial=0) > given:
                place = describe_point(problem.variables, cloud.points[needed.argmax()])
                lacks[way] = (
                    f"The conditions do not determine the solution: at {place} the equations need "
                    f"{needed.max()} boundary condition(s), and {given} are given, so what enters there is "
                    "free. Add the missing one; only an outflow can be left free."
                )
    return lacks[1] if len(lacks) == len(ways) else None


def _stretches(equations: Equations) -> Iterator[tuple[int, Cloud, int]]:
    """Points that the same entries of `boundary` claim, with their region and their number of conditions."""
    problem, layout = equations.problem, equations.problem.layout
    space, extent = len(problem.coordinates), layout.partition.extent
    for region in equations.regions:
        parts = [p for p in problem.parts if p.kind == "boundary" and p.sides[0].region == region]
        orders = [
            max(sum(f.payload.orders[:space]) for f in c.fields) for c in problem.interiors[region].conditions
        ]
        if orders == [2] and not problem.is_partly_free:  # one condition is enough
            continue
        labelled = layout.labelled_boundary(region, problem.label_boundary)
        for label in {label for label, _ in labelled} - {0}:
            surface = [facing for own, facing in labelled if own == label]

            def in_space(count: int, draw: object, extra: int = 0, surface: list = surface) -> Cloud:
                return sample_surface(surface, count, fixed_draw, extra, extent)

            cloud = through(problem.time, in_space)(_POINTS * (_MOMENTS if problem.time else 1), fixed_draw)
            point, normal = cloud.points[:1, :space], cloud.normals[:1]
            names = layout.partition.names_at(point, normal)
            yield (
                region,
                cloud,
                sum(len(p.conditions) for p in parts if not p.keep or p.keep(point, names)[0]),
            )


def _entering(
    equations: Equations, region: int, symbol: Symbol, normals: np.ndarray, way: float
) -> np.ndarray:
    """By point, how many solutions exp(κ × the distance outward) of the frozen equations have Re κ > 0."""
    problem, (slopes, orders) = equations.problem, symbol
    halves, space = equations.frames[region].half, normals.shape[1]
    unit = _WAVENUMBER / np.linalg.norm(normals * halves[:space], axis=1, keepdims=True) / 2
    along = np.sqrt(np.arange(1.0, space + 1)) * _WAVENUMBER / halves[:space] / 2
    along = along - (normals @ along)[:, None] * normals
    slopes = np.where(np.isfinite(slopes).all(axis=(1, 2, 3), keepdims=True), slopes, 0)
    highest = np.where(slopes.any(axis=0), orders[:, :space].sum(axis=1), 0).max(axis=2)
    # A reaction changes no count, and would hide the sign of a wave. A steady wave gets its sign from `way`.
    sizes = np.abs(slopes[..., orders.sum(axis=1) == 1]).sum(axis=3) * unit[..., None] * (highest == 1)
    damping = 1e-3 * way * sizes * np.eye(len(highest)) * (not problem.time)
    slopes[..., 0] = np.where(slopes[..., 1:].any(axis=(0, 3)), damping, slopes[..., 0])
    count = highest.max(axis=1).sum() + 1
    circle = np.exp(2j * np.pi * np.arange(count) / count)

    def roots(rate: float, shortening: float = 1) -> list[np.ndarray]:
        exponents = shortening * (1j * along[:, None] + (unit * normals)[:, None] * circle[:, None])
        rates = np.full((*exponents.shape[:2], len(halves) - space), rate * _WAVENUMBER / halves[-1] / 2)
        series = np.fft.fft(np.linalg.det(Symbol(slopes, orders).on(np.dstack([exponents, rates]))), axis=1)
        series[np.abs(series) < 1e-11 * np.abs(series).max(axis=1, keepdims=True)] = 0
        return [np.roots(own[::-1]) for own in series]

    def entering(own: np.ndarray, faster: np.ndarray) -> int:
        # A slow wave is thin too, but it thins further as the trial wave quickens.
        stays = (np.abs(own[:, None] - faster) < 0.2 * np.abs(own[:, None])).any(axis=1)
        is_layer = (_WAVENUMBER * own.real > _THIN) & (stays | (own.real > 1e6))
        return int(((own.real > _UNDAMPED * np.abs(own)) & ~is_layer).sum())

    # The lower terms may add to the count at one wavelength. For short waves they cannot.
    slow, shortest = roots(1), [(own.real > _UNDAMPED * np.abs(own)).sum() for own in roots(_SHORT, _SHORT)]
    return np.minimum([*map(entering, slow, roots(4) if problem.time else slow, strict=True)], shortest)

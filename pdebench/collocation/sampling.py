"""How many points each part gets, and where they go."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from pydantic import PositiveInt

from pdebench.collocation.equations import Equations
from pdebench.collocation.foci import Foci, surroundings
from pdebench.collocation.rim import surface_of
from pdebench.errors import InputError
from pdebench.geometry.cloud import Cloud
from pdebench.geometry.draws import Draw, fixed_draw, make_draw
from pdebench.networks.singular import CornerPoles, DiffusionLayer, Multipoles, RimSources
from pdebench.problems.problem import Part
from pdebench.schema import Schema

_RIM_SHARE, _RIM_DEPTH = 0.15, 0.06
_CANDIDATES = 3  # for each point of a cloud, when looking for large residuals


class SamplerOptions(Schema):
    """Totals over all the parts of a kind, shared out by measure. A null follows the network's size."""

    interior: PositiveInt | list[PositiveInt] | None = None  # or one for each region
    boundary: PositiveInt | None = None
    interface: PositiveInt | None = None
    initial: PositiveInt | None = None
    even_surfaces: bool = False  # a grid on boundaries and interfaces, whatever the interior has


class Graded(NamedTuple):
    """Points that crowd towards a singularity: so many in the interior, and so many on each surface."""

    focus: CornerPoles | DiffusionLayer | RimSources
    inside: int
    surface: int


class Sampler:
    def __init__(self, equations: Equations, foci: list[Foci], name: str, options: SamplerOptions) -> None:
        self._equations, self._problem, self._foci, self._options = (
            equations,
            equations.problem,
            foci,
            options,
        )
        self._parts = [terms.part for terms in equations.terms]
        self.is_adaptive = name == "adaptive"
        self._draw_name = "sobol" if self.is_adaptive else name
        if isinstance(options.interior, list) and len(options.interior) != len(equations.regions):
            raise InputError(
                f"sampler.interior: give one number, or one for each of the {len(equations.regions)} "
                "region(s)"
            )

    @property
    def is_fixed(self) -> bool:
        return self._options.interior is not None

    @cached_property
    def _measures(self) -> list[float]:
        return [float(part.sample(64, fixed_draw).weights.sum()) for part in self._parts]

    def counts(self, interior: Sequence[float]) -> list[int]:
        """By part, for this many interior points in each region, unless the options say otherwise."""
        dimension, counts = len(self._problem.variables), []
        for index, part in enumerate(self._parts):
            regions = [side.region for side in part.sides]
            total = getattr(self._options, part.kind, None)
            if isinstance(total, list):
                count = total[regions[0]]
            elif total:
                alike = sum(
                    m for m, other in zip(self._measures, self._parts, strict=True) if other.kind == part.kind
                )
                count = total * self._measures[index] / alike
            elif part.kind == "interior":
                count = interior[regions[0]]
            elif part.kind == "point":
                count = 3 * interior[regions[0]] ** (1 / dimension)
            else:
                inside = max(interior[region] for region in regions)
                neighbours = sum(
                    p.kind != "interior" and p.sides[0].region == regions[0] for p in self._parts
                )
                count = (
                    min(4 * dimension * inside ** (1 - 1 / dimension), inside / (1 + (dimension < 4)))
                    / neighbours**0.5
                )
            counts.append(max(round(count), 1))
        return counts

    def plain(self, counts: list[int], rng: np.random.Generator) -> list[Cloud]:
        inside = make_draw(self._draw_name, rng)
        surface = make_draw("grid", rng) if self._options.even_surfaces else inside
        draws = [surface if part.kind in ("boundary", "interface") else inside for part in self._parts]
        return [
            part.sample(count, draw) for part, count, draw in zip(self._parts, counts, draws, strict=True)
        ]

    def crowded(
        self,
        counts: list[int],
        rng: np.random.Generator,
        singular: Sequence[Iterable[Graded]],
        chebyshev: bool,
    ) -> list[Cloud]:
        """With further points at the edges, round holes, and at each region's `singular` places.

        `chebyshev` asks for the density under which a fit by polynomials is stable.
        """
        even = make_draw(self._draw_name, rng)
        clouds = []
        for part, count in zip(self._parts, counts, strict=True):
            region = part.sides[0].region
            is_warped = chebyshev and self._reaches_corners(region)
            main = part.sample(
                count, (lambda n, d: np.sin(np.pi / 2 * even(n, d)) ** 2) if is_warped else even
            )
            near = [
                graded for side in part.sides if side.tag == side.region for graded in singular[side.region]
            ]
            pieces = [
                self._towards(graded, part, even) for graded in near if part.kind not in ("point", "data")
            ]
            if part.kind in ("interior", "initial"):
                holes = self._foci[region].holes
                moved = [self._rim(region, round(_RIM_SHARE * count), even)]
                moved += [
                    self._round(hole, region, count // ((2 if hole.is_source else 4) * len(holes)), even)
                    for hole in holes
                ]
                pieces += [self._within(part, points) for points in moved]
            clouds.append(Cloud.joined([*pieces, main]).with_measure(main.weights.sum()))
        return clouds

    def refreshed(
        self,
        clouds: list[Cloud],
        sizes: Callable[[list[Cloud]], list[np.ndarray]],
        rng: np.random.Generator,
        renewed: float,
        kept: float,
    ) -> list[Cloud]:
        """Move a share `renewed` of the points to where the residual `sizes` are large.

        A last share `kept` of each cloud is a queue, so that a point stays for some rounds.
        """
        even = make_draw("sobol", rng)
        candidates = []
        for part, cloud in zip(self._parts, clouds, strict=True):
            pieces = [part.sample(_CANDIDATES * len(cloud), even)]
            if part.kind in ("interior", "initial"):
                # The neighbours of present points find a thin layer again once one point has hit it.
                region = part.sides[0].region
                spread = 10 ** rng.uniform(-3, -1, (len(cloud), 1)) * self._equations.frames[region].half
                pieces.append(self._within(part, cloud.points + spread * rng.normal(size=cloud.points.shape)))
            candidates.append(Cloud.joined(pieces))
        result = []
        for cloud, fresh, size in zip(clouds, candidates, sizes(candidates), strict=True):
            count, queue = int(renewed * len(cloud)), len(cloud) - int(kept * len(cloud))
            if len(fresh) > len(cloud) and count:  # not a finite set
                with np.errstate(divide="ignore"):
                    chosen = np.argsort(-(2 * np.log(size) + rng.gumbel(size=len(size))))[:count]
                cloud = Cloud.joined([cloud[:queue], cloud[queue + count :], fresh[chosen]]).with_measure(
                    cloud.weights.sum()
                )
            result.append(cloud)
        return result

    def _towards(self, graded: Graded, part: Part, draw: Draw) -> Cloud:
        focus, fills_space = graded.focus, part.kind in ("interior", "initial")
        count = graded.inside if part.kind == "interior" else graded.surface
        if isinstance(focus, CornerPoles):
            return part.sample(count, draw, surroundings(focus))
        if isinstance(focus, RimSources):
            region = part.sides[0].region
            pool = (
                self._within(part, self._rim(region, 4 * count, draw))
                if fills_space
                else part.sample(4 * count, draw)
            )
            return _nearest_to(focus.places, pool, count)
        # Evenly spread in log t, and across the layer as wide as it then is.
        center, half = self._equations.frames[part.sides[0].region]
        unit = draw(count, len(center))
        longest = min(2 * half[-1], 4 * half[focus.axis] ** 2 / focus.diffusivity)
        elapsed = longest * 1e-8 ** unit[:, -1]
        cloud = (
            cloud_of(center + half * (2 * unit - 1), len(center) - 1)
            if fills_space
            else part.sample(count, draw)
        )
        points = np.c_[cloud.points[:, :-1], center[-1] - half[-1] + elapsed[: len(cloud)]]
        if not fills_space:
            return replace(cloud, points=points)
        points[:, focus.axis] = focus.position + 14 * (unit[:, focus.axis] - 0.5) * np.sqrt(
            focus.diffusivity * elapsed
        )
        return self._within(part, points)

    def _reaches_corners(self, region: int) -> bool:
        """In many dimensions, points crowded into the corners of a box all miss a round region."""
        lower, upper = self._problem.layout.bounds(region)
        return bool(len(lower) <= 3 or self._problem.layout.measure(region) > 0.5 * np.prod(upper - lower))

    def _within(self, part: Part, points: np.ndarray) -> Cloud:
        """Those of the points that lie in an interior or initial part."""
        if part.kind == "initial":
            assert self._problem.time
            points = np.c_[points[:, :-1], np.full(len(points), self._problem.time[0])]
        lower, upper = self._problem.bounds(part.sides[0].region)
        dimension = len(self._problem.coordinates)
        held = self._problem.layout.partition.holder(points[:, :dimension]) == part.sides[0].region
        return cloud_of(points[held & ((lower <= points) & (points <= upper)).all(axis=1)], dimension)

    def _rim(self, region: int, count: int, draw: Draw) -> np.ndarray:
        """Just inside the region's surface, where an approximation strays first."""
        time, dimension = self._problem.time, len(self._problem.coordinates)
        cloud = surface_of(self._problem, region, count, draw)
        half = self._equations.frames[region].half[:dimension]
        outward = cloud.normals * half
        outward *= half / np.linalg.norm(outward, axis=1, keepdims=True)
        depths = _RIM_DEPTH * (np.arange(1, len(cloud) + 1)[:, None] * 0.7548776662 % 1) ** 3 + 1e-9
        return cloud.points - np.pad(depths * outward, ((0, 0), (0, bool(time))))

    def _round(self, hole: Multipoles, region: int, count: int, draw: Draw) -> np.ndarray:
        """Evenly spread in the logarithm of the distance from a hole."""
        center, half = self._equations.frames[region]
        dimension, unit = len(hole.center), draw(count + 1, len(center) + 1)
        directions = np.tan(np.pi / 2 * (unit[:, 1 : dimension + 1] - 0.5))
        radii = hole.radius * max(half[:dimension].max() / hole.radius, 2) ** unit[:, :1]
        radii = np.sqrt(radii**2 - hole.is_source * hole.radius**2)
        space = hole.center + radii * directions / (
            1e-300 + np.linalg.norm(directions, axis=1, keepdims=True)
        )
        return np.c_[space, (center + half * (2 * unit[:, 1:] - 1))[:, dimension:]]


def _nearest_to(places: np.ndarray, pool: Cloud, count: int) -> Cloud:
    """At most `count` of the points, with a density like that of the places near them."""
    if not len(pool):
        return pool
    from scipy.spatial import KDTree  # slow to import, and seldom needed

    distances = KDTree(places).query(pool.points[:, : places.shape[1]])[0]
    shares = np.cumsum(np.minimum(count * distances**-1.5 / np.sum(distances**-1.5), 1))
    return pool[np.diff(np.floor(shares), prepend=0) > 0]


def cloud_of(points: np.ndarray, dimension: int) -> Cloud:
    return Cloud(points, np.zeros((len(points), dimension)), np.ones(len(points)), np.empty((len(points), 0)))

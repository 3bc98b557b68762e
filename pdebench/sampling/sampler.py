"""How many points each part gets, and where they go."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import numpy as np
from pydantic import PositiveInt

from pdebench.assembly.equations import Equations
from pdebench.assembly.singularities import SingularitiesOf
from pdebench.errors import InputError
from pdebench.geometry.cloud import Cloud
from pdebench.geometry.draws import RandomDraw, fixed_draw, make_draw
from pdebench.problems.problem import Part
from pdebench.sampling.grading import Graded, Grading
from pdebench.schema import Schema

_UNDER_SURFACE = 0.15  # as a share of the interior's points
_FEW_PIECES, _FOR_EACH_PIECE = 8, 32
_CANDIDATES = 3  # for each point of a cloud, when looking for large residuals


class SamplerOptions(Schema):
    """Totals over all the parts of a kind, shared out by measure. A null follows the network's size."""

    interior: PositiveInt | list[PositiveInt] | None = None  # or one for each region
    boundary: PositiveInt | None = None
    interface: PositiveInt | None = None
    initial: PositiveInt | None = None
    even_surfaces: bool = False  # a grid on boundaries and interfaces, whatever the interior has


class Sampler:
    def __init__(
        self,
        equations: Equations,
        singularities: SingularitiesOf,
        kind: str | RandomDraw,
        options: SamplerOptions,
    ) -> None:
        self._equations, self._problem = equations, equations.problem
        self._singularities, self._options = singularities, options
        self._parts = [terms.part for terms in equations.terms]
        self.is_adaptive = kind == "adaptive"
        self._draw = "sobol" if self.is_adaptive else kind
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
                # A surface of many pieces, such as holes, needs points on each, however small the basis is.
                pieces = self._pieces(part)
                count = max(count, _FOR_EACH_PIECE * pieces * (pieces > _FEW_PIECES))
            counts.append(max(round(count), 1))
        return counts

    def _pieces(self, part: Part) -> int:
        layout, first, last = self._problem.layout, part.sides[0].region, part.sides[-1].region
        if part.kind == "boundary":
            return len(layout.boundary_pieces(first, part.keep))
        return len(layout.partition.surfaces.get((first, last), [])) if part.kind == "interface" else 0

    def plain(self, counts: list[int], rng: np.random.Generator) -> list[Cloud]:
        inside = make_draw(self._draw, rng)
        surface = make_draw("grid", rng) if self._options.even_surfaces else inside
        draws = [surface if part.kind in ("boundary", "interface") else inside for part in self._parts]
        return [
            part.sample(count, draw) for part, count, draw in zip(self._parts, counts, draws, strict=True)
        ]

    def graded(
        self,
        counts: list[int],
        rng: np.random.Generator,
        layers: Sequence[Iterable[Graded]] = (),
        *,
        chebyshev: bool,
    ) -> list[Cloud]:
        """With further points under surfaces, round holes, and in each region's `layers`.

        `chebyshev` asks for the density under which a fit by polynomials is stable (Cohen and Migliorati,
        Optimal weighted least-squares methods, SMAI J. Comput. Math. 3, 2017).
        """
        even = make_draw(self._draw, rng)
        clouds = []
        for part, count in zip(self._parts, counts, strict=True):
            region = part.sides[0].region
            is_warped = chebyshev and self._reaches_corners(region)
            main = part.sample(
                count, (lambda n, d: np.sin(np.pi / 2 * even(n, d)) ** 2) if is_warped else even
            )
            near = [
                own
                for side in part.sides
                if layers and side.tag == side.region
                for own in layers[side.region]
            ]
            grading = Grading(self._equations, part, even)
            pieces = [grading.in_layer(own) for own in near if part.kind not in ("point", "data")]
            if grading.fills_space:
                holes = self._singularities(region).holes
                pieces.append(grading.under_surface(round(_UNDER_SURFACE * count)))
                shares = [(2 if hole.is_source else 4) * len(holes) for hole in holes]
                pieces += [grading.round_hole(h, count // n) for h, n in zip(holes, shares, strict=True)]
            clouds.append(Cloud.joined([*pieces, main]).with_measure(main.weights.sum()))
        return clouds

    def in_all_layers(self, count: int) -> list[list[Graded]]:
        """So many points in each layer that a region may have."""
        found = (self._singularities(region).layers for region in self._equations.regions)
        return [[Graded(layer, count, count) for layer in own] for own in found]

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
            if (grading := Grading(self._equations, part, even)).fills_space:
                # The neighbours of present points find a thin layer again once one point has hit it.
                region = part.sides[0].region
                spread = 10 ** rng.uniform(-3, -1, (len(cloud), 1)) * self._equations.frames[region].half
                pieces.append(grading.within(cloud.points + spread * rng.normal(size=cloud.points.shape)))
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

    def _reaches_corners(self, region: int) -> bool:
        """In many dimensions, points crowded into the corners of a box all miss a round region."""
        lower, upper = self._problem.layout.bounds(region)
        return bool(len(lower) <= 3 or self._problem.layout.measure(region) > 0.5 * np.prod(upper - lower))

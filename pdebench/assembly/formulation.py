"""Which conditions hold on each patch and seam, gathered into batches of like shape."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from pdebench.assembly.equations import Equations, Terms
from pdebench.assembly.sites import Sites
from pdebench.assembly.structure import Structure, has_mixed_derivatives, joins, structure_of
from pdebench.bases.piecewise import PiecewiseModel
from pdebench.geometry.draws import fixed_draw
from pdebench.patches.tiling import Mortars, Rule, Tiler, Tiling

_STRAIGHT = 1e-3  # a seam that bends less carries no more moments than a straight one
_CURVED_MOMENTS = 1.4  # times as many: on a curve a polynomial has up to twice as many degrees of freedom


class Interior(NamedTuple):
    """Some patches of one degree."""

    sites: Sites
    structure: Structure
    degree: int


class SeamSites(NamedTuple):
    sites: Sites
    lengths: np.ndarray
    mortars: Mortars
    moments: int
    held_at_ends: int  # how many of the first conditions hold exactly at the seam's ends too

    @property
    def kind(self) -> str:
        return self.sites.terms[self.sites.which[0]].part.kind


class Formulation:
    def __init__(self, equations: Equations, tiler: Tiler) -> None:
        self.equations, self.tiler, problem = equations, tiler, equations.problem
        self.unknowns, self.dimension = len(problem.unknowns), len(problem.coordinates)
        self.structures = [own for part in problem.interiors if (own := structure_of(part, self.unknowns))]
        joined = [joins(part, self.unknowns) for part in problem.interiors]
        self.terms = [*equations.terms, *(Terms(part, problem) for part, _ in joined)]
        # With mixed derivatives, the true flux differs from that of `joins` by a derivative along the seam.
        # Its integral vanishes, and force and moment are conserved, if the jump under it is 0 at both ends.
        self._held_at_ends = [0] * len(equations.terms) + [
            matched * has_mixed_derivatives(part)
            for (_, matched), part in zip(joined, problem.interiors, strict=True)
        ]
        for terms in self.terms:
            terms.known  # noqa: B018  (expressions are built here, not later by several threads at once)
        self._terms_on = cache(self._find_terms)

    @property
    def order(self) -> int:
        return max(structure.order for structure in self.structures)

    @property
    def least_degree(self) -> int:
        """Below it, the conservation laws alone would use up a patch's freedom."""
        return max(self.order, 2) + 4 + any(self._held_at_ends)

    def _order_of(self, which: np.ndarray) -> int:
        return max(sum(leaf.payload.orders) for k in np.unique(which) for leaf in self.terms[k].fields)

    def interiors(self, tiling: Tiling, degrees: np.ndarray) -> Iterator[Interior]:
        kinds = np.array([self.structures.index(own) for own in self.structures])[tiling.regions]
        for kind, degree in np.unique(np.c_[kinds, degrees], axis=0).tolist():
            members = np.flatnonzero((kinds == kind) & (degrees == degree))
            for rule in self.tiler.rules(tiling, members, degree + 1):
                which = tiling.regions[rule.members]
                sites = Sites(
                    rule, rule.members[None], rule.points[None], self.terms, which, self._order_of(which)
                )
                yield Interior(sites, self.structures[kind], degree)

    def _find_terms(self, surface: int, first: int, second: int) -> list[int]:
        if surface < 0:
            return [len(self.equations.terms) + first] * bool(
                self.terms[len(self.equations.terms) + first].residuals
            )
        parts, regions = self.tiler.parts(surface), [first, second][: 1 + (second >= 0)]
        return [
            index
            for index, own in enumerate(self.equations.terms)
            if any(own.part.locus is part.locus for part in parts)
            and [side.region for side in own.part.sides] == regions
        ]

    def seams(self, tiling: Tiling, degrees: np.ndarray) -> Iterator[SeamSites]:
        seams, groups = self.tiler.seams(tiling), defaultdict(list)
        regions, highest = (
            np.append(tiling.regions, -1)[seams.patches],
            np.append(degrees, 0)[seams.patches].max(axis=1),
        )
        counts = np.ceil(
            (highest + 2) * np.where(seams.mortars.bends > _STRAIGHT, _CURVED_MOMENTS, 1)
        ).astype(int)
        for seam, (surface, first, second, count) in enumerate(
            np.c_[seams.surfaces, regions, counts].tolist()
        ):
            for index in self._terms_on(surface, first, second):
                own = self.terms[index]
                groups[len(own.part.sides), len(own.residuals), self._held_at_ends[index], count].append(
                    (seam, index)
                )
        for (sides, _, held, count), pairs in groups.items():
            members, which = np.array(pairs).T
            for places, rule in self.tiler.seam_rules(seams, members, count):
                if self.dimension > 1 and not held:  # data may be singular at an end
                    rule = Rule(rule.members, *(array[:, 2:] for array in rule[1:]))
                own = which[places]
                shifts = np.array(
                    [np.broadcast_to(self.terms[k].part.sides[-1].shift, self.dimension) for k in own]
                )
                points = np.stack([rule.points, rule.points + shifts[:, None]][:sides])
                sites = Sites(
                    rule, seams.patches[rule.members].T[:sides], points, self.terms, own, self._order_of(own)
                )
                moments = count if self.dimension > 1 else 1
                mortars = Mortars(*(array[rule.members] for array in seams.mortars))
                yield SeamSites(sites, seams.lengths[rule.members], mortars, moments, held)

    def points(self, tiling: Tiling, model: PiecewiseModel) -> Iterator[SeamSites]:
        """Point conditions and readings, as seams of one point."""
        for index, terms in enumerate(self.equations.terms):
            if terms.part.kind in ("point", "data"):
                cloud, which = terms.part.sample(1, fixed_draw), np.array([index])
                patches, ones = (
                    model.patches_at(terms.part.sides[0].region, cloud.points),
                    np.ones((len(cloud), 1)),
                )
                rule = Rule(patches, cloud.points[:, None], ones, cloud.normals[:, None], ones / 2)
                readings = cloud.extra[:, 0] if terms.part.kind == "data" else None
                order = self._order_of(which)
                sites = Sites(
                    rule,
                    patches[None],
                    rule.points[None],
                    self.terms,
                    which.repeat(len(cloud)),
                    order,
                    readings,
                )
                yield SeamSites(sites, tiling.sizes[patches], Mortars.single(len(cloud)), 1, 0)

"""What a solver needs of patches, in any dimension: their frames, quadrature rules and refinement."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Protocol

import numpy as np
from numpy.polynomial.legendre import leggauss

from pdebench.geometry.partition import OUTSIDE
from pdebench.problems.problem import Part, Problem

# Each ring of patches round a corner is this much smaller than the one outside it.
GRADING = 0.3
SMALLEST = 3e-12  # of the size of the coordinates: a smaller patch has only four digits across it


@dataclass(frozen=True)
class Tiling:
    """Patch k lies in the box where |axes[k] @ (x − centers[k])| ≤ 1, its frame."""

    regions: np.ndarray
    centers: np.ndarray  # [patches, dimension]
    axes: np.ndarray  # [patches, dimension, dimension]
    foci: np.ndarray  # [patches, dimension]: the corner that a patch is graded towards, or nan
    is_tip: np.ndarray  # whether it touches that corner
    shapes: dict[str, np.ndarray]  # the tiler's own

    def __len__(self) -> int:
        return len(self.regions)

    @property
    def halves(self) -> np.ndarray:
        """Half the sides of each frame."""
        return 1 / np.linalg.norm(self.axes, axis=2)

    @property
    def sizes(self) -> np.ndarray:
        return 2 * np.linalg.norm(self.halves, axis=1)


class Rule(NamedTuple):
    """Quadrature on several patches or seams, with as many points on each. Padding has the weight 0."""

    members: np.ndarray
    points: np.ndarray  # [members, points, dimension]
    weights: np.ndarray  # [members, points]
    normals: np.ndarray  # out of a seam's first patch; zero inside a patch
    shares: np.ndarray  # how far along a seam each point lies, from 0 to 1

    @property
    def means(self) -> np.ndarray:
        """The weights of the mean over each member."""
        return self.weights / self.weights.sum(axis=1, keepdims=True)


class Mortars(NamedTuple):
    """By seam. Where a patch's side meets several smaller patches, their seams make one mortar."""

    labels: np.ndarray  # equal for the seams of one mortar
    spans: np.ndarray  # [seams, 2]: where on its mortar each begins and ends, from 0 to 1
    bends: np.ndarray  # how far the mortar strays from its chord, as a share of its length

    @classmethod
    def single(cls, count: int) -> Mortars:
        return cls(np.arange(count), np.tile([0.0, 1.0], (count, 1)), np.zeros(count))


class Seams(NamedTuple):
    """The stretches of surface on which two patches meet, or one meets the boundary."""

    patches: np.ndarray  # [seams, 2], the second being −1 on the boundary
    surfaces: np.ndarray  # what `Tiler.parts` takes, or −1 on a cut within a region
    lengths: np.ndarray
    mortars: Mortars
    shapes: dict[str, np.ndarray]


class Refinement(NamedTuple):
    rings: np.ndarray  # by patch: how many to put round its corner
    cuts: np.ndarray  # [patches, dimension]: where to cut across each axis of the frame, or nan


class Tiler(Protocol):
    """Cuts one problem's domain. It keeps nothing that changes."""

    extent: float  # the domain's diameter
    smallest: float  # no patch is cut below this size

    def first(self, cuts: list[list[float]], gradings: list[list[float]] | None = None) -> Tiling:
        """Few patches, which meet at these places along each coordinate. The data break only at `cuts`."""
        ...

    def refined(self, tiling: Tiling, refinement: Refinement) -> tuple[Tiling, np.ndarray]:
        """Also the parent of each new patch."""
        ...

    def rules(self, tiling: Tiling, members: np.ndarray, count: int) -> Iterator[Rule]:
        """Gauss rules with `count` points across a patch, so for polynomials of degree 2 count − 2."""
        ...

    def seams(self, tiling: Tiling) -> Seams: ...

    def seam_rules(self, seams: Seams, members: np.ndarray, count: int) -> Iterator[tuple[np.ndarray, Rule]]:
        """With their places in `members`. In the plane the first two points are the ends, of no weight."""
        ...

    def parts(self, surface: int) -> list[Part]:
        """Those whose conditions hold on a surface, for whichever regions lie there."""
        ...

    def is_sound(self, tiling: Tiling) -> bool:
        """Whether the patches fill the domain, and every side of each has its seams."""
        ...

    def outlines(self, tiling: Tiling) -> tuple[np.ndarray, np.ndarray]:
        """Points round each patch, one patch after another, and how many each has."""
        ...


@cache
def gauss(count: int) -> tuple[np.ndarray, np.ndarray]:
    """On [0, 1]."""
    nodes, weights = leggauss(count)
    return (nodes + 1) / 2, weights / 2


def parts_on_surface(
    problem: Problem, first: int, second: int, point: np.ndarray, normal: np.ndarray
) -> list[Part]:
    """The parts that hold at a point of an interface or, where `second` is outside, of the boundary."""
    regions = [first] if second == OUTSIDE else [first, second]
    kind = "boundary" if second == OUTSIDE else "interface"
    parts = [p for p in problem.parts if p.kind == kind and [side.region for side in p.sides] == regions]
    if not any(part.keep for part in parts):
        return parts
    names = problem.layout.partition.names_at(point[None], normal[None])
    return [part for part in parts if part.keep is None or part.keep(point[None], names)[0]]

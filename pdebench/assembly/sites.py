"""Conditions at the quadrature points of patches and seams, linearised about a piecewise polynomial."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pdebench.assembly.equations import Terms
from pdebench.bases import legendre
from pdebench.bases.piecewise import Polynomials
from pdebench.formulas.symbolic import Expr, evaluate
from pdebench.geometry.cloud import Cloud
from pdebench.patches.tiling import Rule


@dataclass(frozen=True)
class Iterate:
    """The unknowns, as `offsets` plus polynomials, and the inferred constants."""

    offsets: np.ndarray
    polynomials: Polynomials
    constants: np.ndarray


class Origin(NamedTuple):
    """Continuation solves F(u) = share · F(origin), from a share of 1, which these constants meet, to 0."""

    offsets: np.ndarray
    constants: np.ndarray
    share: float


class Linearised(NamedTuple):
    """slopes · (jets of the polynomials) + by_constant · (change of the constants) = right"""

    right: np.ndarray  # [members, conditions, points]
    slopes: np.ndarray  # [sides, members, conditions, unknowns, derivatives, points]
    by_constant: np.ndarray  # [members, conditions, constants, points]


@dataclass(frozen=True)
class Sites:
    """Several patches or seams with as many points, conditions and sides. Their formulas may differ."""

    rule: Rule
    patches: np.ndarray  # [sides, members]
    points: np.ndarray  # [sides, members, points, dimension]; they differ across a periodic seam
    terms: list[Terms]
    which: np.ndarray  # of `terms`, by member
    order: int  # the highest derivative
    readings: np.ndarray | None = None  # by member

    def _by_terms(self, jets: np.ndarray, constants: np.ndarray) -> Iterator[tuple[Terms, np.ndarray, dict]]:
        for index in np.unique(self.which).tolist():
            terms, own = self.terms[index], np.flatnonzero(self.which == index)
            points, normals = (
                array[own].reshape(-1, array.shape[-1]) for array in (self.rule.points, self.rule.normals)
            )
            extra = points[:, :0] if self.readings is None else self.readings[own, None]
            values: dict[Expr, np.ndarray] = terms.known_on(Cloud(points, normals, points[:, 0], extra))
            values |= dict(zip(terms.constants, constants, strict=True))
            for leaf in terms.fields:
                unknown, tag, orders, _ = leaf.payload
                values[leaf] = jets[terms.side_of[tag], own, unknown, legendre.place_of(orders)].ravel()
            yield terms, own, values

    def _level(self, offsets: np.ndarray) -> np.ndarray:
        """The jets of constants."""
        derivatives = legendre.count(self.order, self.points.shape[-1])
        level = (offsets[:, None] * np.eye(1, derivatives))[..., None]
        return np.broadcast_to(level, (*self.patches.shape, *level.shape[:2], self.points.shape[2]))

    def jets(self, polynomials: Polynomials) -> np.ndarray:
        """[sides, members, unknowns, derivatives, points]"""
        sides = zip(self.patches, self.points, strict=True)
        return np.stack([polynomials[patches].jets(points, self.order) for patches, points in sides])

    def _blank(self, *middle: int) -> np.ndarray:
        return np.zeros(
            (len(self.which), len(self.terms[self.which[0]].residuals), *middle, self.points.shape[2])
        )

    def residuals(
        self, jets: np.ndarray | float, offsets: np.ndarray, constants: np.ndarray, origin: Origin
    ) -> np.ndarray:
        """[members, conditions, points]"""
        residuals = self._blank()
        for terms, own, values in self._by_terms(jets + self._level(offsets), constants):
            for condition, residual in enumerate(evaluate(terms.residuals, values)):
                residuals[own, condition] = residual.reshape(len(own), -1)
        if origin.share:
            residuals -= origin.share * self.residuals(
                0.0, origin.offsets, origin.constants, origin._replace(share=0)
            )
        return residuals

    def linearised(self, about: Iterate, origin: Origin, is_linear: bool) -> Linearised:
        jets = 0.0 if is_linear else self.jets(about.polynomials)
        level = self._level(about.offsets)
        slopes = np.stack([self._blank(*level.shape[2:4])] * len(self.patches))
        by_constant = self._blank(len(about.constants))
        for terms, own, values in self._by_terms(jets + level, about.constants):
            for condition, leaf, slope in terms.slopes_at(values):
                slope = np.reshape(slope, (len(own), -1)) if np.ndim(slope) else slope
                if leaf.operation == "field":
                    unknown, tag, orders, _ = leaf.payload
                    slopes[terms.side_of[tag], own, condition, unknown, legendre.place_of(orders)] = slope
                else:
                    by_constant[own, condition, terms.constants.index(leaf)] = slope
        right = -self.residuals(jets, about.offsets, about.constants, origin)
        if not is_linear:
            right += np.einsum("smcudp,smudp->mcp", slopes, jets)
        return Linearised(right, slopes, by_constant)

"""Row weights: what makes residuals of different equations, units and places comparable."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pdebench.assembly.equations import Equations, Terms
from pdebench.assembly.fit import Fit
from pdebench.assembly.singularities import SingularitiesOf, local_scales
from pdebench.assembly.system import Block, System
from pdebench.bases.slabs import SlabModel
from pdebench.errors import InputError, suggestion
from pdebench.formulas.symbolic import Expr, evaluate
from pdebench.geometry.cloud import Cloud

WAVENUMBER = 2.0  # of a typical solution, in a region's frame
LOWEST_MODE = 15.0  # responds to a source so much more than that wavenumber, if some sides are insulated
# Where a layer starts, the innermost residuals never vanish, but they weigh little in the L² error.
_LAYER_FADE = 0.25


class Weighting:
    """Modes: `auto` divides each residual by the size of its terms, so that it reads as a relative change
    of the unknowns; `measure` makes a block's loss an integral; `none` makes it a mean square.
    """

    def __init__(
        self,
        equations: Equations,
        singularities: SingularitiesOf,
        mode: str = "auto",
        factors: Mapping[str, float] | None = None,
    ) -> None:
        self.equations, self._singularities, self._mode, self._factors = (
            equations,
            singularities,
            mode,
            factors or {},
        )
        self.is_default = mode == "auto" and not factors
        names = [name for terms in equations.terms for name in terms.block_names]
        for key in self._factors:
            if not any(_covers(key, name) for name in names):
                kinds = dict.fromkeys([*(terms.part.kind for terms in equations.terms), *names])
                raise InputError(f"weights.{key}: no block has this name. {suggestion(key, kinds)}")
        self._readings = np.isfinite(data.values).sum() if (data := equations.problem.data) else 0

    def system(self, clouds: list[Cloud], fit: Fit) -> System:
        return System(self.blocks(clouds, fit), fit, self.equations.space)

    def blocks(self, clouds: list[Cloud], fit: Fit) -> list[Block]:
        return [self._block(index, cloud, fit) for index, cloud in enumerate(clouds)]

    def _block(self, index: int, cloud: Cloud, fit: Fit) -> Block:
        terms, units = self.equations.terms[index], fit.units
        known = terms.known_on(cloud)
        weights = np.full((len(terms.residuals), len(cloud)), len(cloud) ** -0.5)
        if terms.part.kind == "data":
            unknown = terms.part.conditions[0].fields[0].payload.unknown
            weights[:] = units.data_weights[unknown] / np.sqrt(self._readings)
        elif self._mode == "auto":
            weights /= self._term_sizes(terms, cloud.points, known, fit, units.slopes[index])
        elif self._mode == "measure":
            weights *= np.sqrt(cloud.weights.sum())
        for row, name in zip(weights, terms.block_names, strict=True):
            row *= np.sqrt(np.prod([factor for key, factor in self._factors.items() if _covers(key, name)]))
        return Block(terms, cloud.points, known, weights)

    def _term_sizes(
        self,
        terms: Terms,
        points: np.ndarray,
        known: dict[Expr, Any],
        fit: Fit,
        typical: list[list[float]],
    ) -> np.ndarray:
        wavenumbers, fade = {}, np.ones(len(points))
        has_patches = isinstance(fit.model, SlabModel)
        for side in terms.part.sides:
            frame = self.equations.frames[side.region]
            wavenumbers[side.tag] = np.tile(WAVENUMBER / frame.half, (len(points), 1))
            if terms.part.kind != "point":
                lengths, nearness = local_scales(self._singularities(side.region), frame, points + side.shift)
                wavenumbers[side.tag] = np.maximum(wavenumbers[side.tag], 1 / lengths)
                fade = np.minimum(fade, (WAVENUMBER * nearness) ** (2 if has_patches else _LAYER_FADE))
            if isinstance(fit.model, SlabModel):  # they know the local scales
                wavenumbers[side.tag] = fit.model.wavenumbers(side.region, points + side.shift)
        sizes = np.zeros((len(terms.residuals), len(points)))
        for size, slopes, usual in zip(sizes, terms.slopes, typical, strict=True):
            for (leaf, slope), fallback in zip(slopes.items(), usual, strict=True):
                if leaf.operation == "field":
                    unknown, tag, orders, _ = leaf.payload
                    # A coefficient that vanishes somewhere must not make a weight infinite there.
                    local = (
                        np.abs(evaluate([slope], known)[0]) + 1e-9 * fallback
                        if terms.is_known(slope)
                        else fallback
                    )
                    scale = fit.units.scales[terms.part.sides[terms.side_of[tag]].region, unknown]
                    size[:] = np.hypot(size, local * scale * np.prod(wavenumbers[tag] ** orders, axis=1))
        return np.where(sizes > 0, sizes, 1) / fade


def natural_sizes(
    equations: Equations, terms: Terms, values: dict[Expr, Any], scales: np.ndarray
) -> np.ndarray:
    """By condition, its change if each unknown changed smoothly by its scale; of its rates, if it has any."""
    sizes, has_time = np.zeros((2, len(terms.residuals))), bool(equations.problem.time)
    for condition, leaf, slope in terms.slopes_at(values):
        if leaf.operation == "field":
            unknown, tag, orders, _ = leaf.payload
            wavenumbers = WAVENUMBER / equations.frames[terms.part.sides[terms.side_of[tag]].region].half
            size = np.nan_to_num(np.abs(slope), posinf=0).mean() * np.prod(wavenumbers**orders)
            sizes[int(has_time and orders[-1] > 0), condition] += size * scales[unknown]
    return np.where(sizes[1] > 0, sizes[1], sizes[0])


def _covers(key: str, name: str) -> bool:
    return name == key or name.startswith(f"{key}_")


def unweighted(equations: Equations, terms: list[Terms], clouds: list[Cloud], fit: Fit) -> System:
    blocks = [
        Block(own, cloud.points, own.known_on(cloud), np.ones((len(own.residuals), len(cloud))))
        for own, cloud in zip(terms, clouds, strict=True)
    ]
    return System(blocks, fit, equations.space)

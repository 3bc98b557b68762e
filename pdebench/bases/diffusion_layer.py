"""The similarity solutions with which a diffusion leaves a jump or a kink in its initial values."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pdebench.bases import tables
from pdebench.bases.families import Family, all_pairs, within
from pdebench.bases.model import Frame
from pdebench.formulas.jets import Jet, JetSpace
from pdebench.formulas.operations import compute


@dataclass(frozen=True)
class DiffusionLayer(Family):
    """What a jump or a kink at one place of one axis becomes under diffusion, times polynomials.

    With η = (x − position) / √(4κt), the entries are erf η and its derivatives, the odd ones times √t.
    The first two span the heat equation's own solutions. Degrees: derivatives, then each variable.
    """

    axis: int
    position: float
    diffusivity: float
    kind = "layer"
    most_first_degree = 24

    @cached_property
    def indices(self) -> np.ndarray:
        return all_pairs(np.arange(self.degrees[0] + 1)[:, None], within(self.degrees[1:], 1))

    def tables(self, space: JetSpace, points: Any, frame: Frame, xp: Any) -> list[Jet]:
        count, span = self.degrees[0] + 1, 2 * frame.half[-1]
        elapsed = tables.along(space, points, frame.center - frame.half, points.shape[1] - 1, span)
        elapsed[0] = xp.maximum(elapsed[0], 1e-30)
        width = math.sqrt(4 * self.diffusivity * span)
        distance = tables.along(space, points, np.full(self.axis + 1, self.position), self.axis, width)
        eta = space.product(distance, tables.powers(space, elapsed, -0.5))
        near = xp.clip(eta[0], -30, 30)
        series = [compute("erf", [near], xp), 2 / math.sqrt(math.pi) * xp.exp(-(near**2))]
        for k in range(1, count + space.order):  # Hermite's recurrence
            series.append(-2 * near * series[k] - 2 * (k - 1) * series[k - 1])
        table = xp.concatenate(series, axis=1)
        profiles = space.compose([table[:, k : k + count] for k in range(space.order + 1)], eta)
        roots = tables.powers(space, elapsed, np.arange(count) % 2 / 2)
        return [space.product(profiles, roots), *self._polynomials(space, points, frame, xp, 0)]

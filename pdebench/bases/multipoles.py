"""Multipoles: the Laurent series round a hole, and its like in space.

Series for Laplace's equation follow Trefethen, Series solution of Laplace problems, ANZIAM J. 60 (2018).
The polynomials in log r let them serve other operators too.
"""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np

from pdebench.bases import tables
from pdebench.bases.families import Family, all_pairs, within
from pdebench.bases.model import Frame
from pdebench.formulas.jets import Jet, JetSpace, add


@dataclass(frozen=True)
class Multipoles(Family):
    """Harmonics that decay away from a hole, times polynomials in log r. Degrees: angle, log r, time.

    Round a narrow source, which lies inside the region, r² + radius² takes the place of r².
    """

    center: tuple[float, ...]
    radius: float
    is_source: bool = False
    kind = "multipoles"

    @cached_property
    def indices(self) -> np.ndarray:
        degree = self.degrees[0]
        harmonics = np.arange(2 * degree + 1 if len(self.center) == 2 else (degree + 1) ** 2)
        return all_pairs(harmonics[:, None], within(self.degrees[1:], 2))

    def tables(self, space: JetSpace, points: Any, frame: Frame, xp: Any) -> list[Jet]:
        dimension = len(self.center)
        axes = [tables.along(space, points, self.center, axis, self.radius) for axis in range(dimension)]
        plain = reduce(add, (space.product(axis, axis) for axis in axes))
        squared = tables.shifted(plain, float(self.is_source))
        inverse = tables.powers(space, squared, -1)
        farthest = np.linalg.norm(np.abs(frame.center[:dimension] - self.center) + frame.half[:dimension])
        span = np.log((farthest / self.radius) ** 2 + self.is_source) / 2
        radial = tables.shifted(
            tables.mapped(tables.logarithm(space, squared, xp), lambda part: part / span), -1
        )
        if dimension == 2:
            z = tables.linear(space, points, self.center, np.array([1, 1j]) / self.radius)
            pairs = tables.real_pairs(
                tables.powers(space, space.product(z, inverse), np.arange(self.degrees[0] + 1)), xp
            )
            harmonics = tables.mapped(pairs, lambda part: xp.delete(part, 1, axis=1))  # Im 1 = 0
        else:  # Kelvin's transform: p(x / r²) / r is harmonic if p is
            images = [space.product(axis, inverse) for axis in axes]
            length = space.product(plain, space.product(inverse, inverse))
            solid = tables.solid_harmonics(space, images, length, self.degrees[0], xp)
            harmonics = space.product(solid, tables.powers(space, squared, -0.5))
        logs = tables.chebyshev(space, radial, self.degrees[1] + 1, xp)
        return [harmonics, logs, *self._polynomials(space, points, frame, xp, dimension)]

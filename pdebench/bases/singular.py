"""Families of basis functions with the singularities that holes, corners and sudden starts cause."""

import math
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np

from pdebench.bases import tables
from pdebench.bases.families import Family, within
from pdebench.bases.model import Frame
from pdebench.formulas.jets import Jet, JetSpace, add, side_by_side
from pdebench.formulas.operations import compute


def _all_pairs(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.c_[np.repeat(first, len(second), axis=0), np.tile(second, (len(first), 1))]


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
        return _all_pairs(harmonics[:, None], within(self.degrees[1:], 2))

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


@dataclass(frozen=True)
class CornerPoles(Family):
    """Singular functions at a plane corner, times polynomials. Degrees: poles, space, time.

    First come the angle round the corner, for data that jump there, and the powers of Laplace's equation in
    its wedge. Poles that crowd towards the corner from outside then approximate any other power.
    """

    point: tuple[float, float]
    direction: tuple[float, float]
    nearest: float
    farthest: float
    angle: float
    has_pole: bool = False  # at the corner itself, as the pressure has where a velocity jumps
    kind = "poles"
    most_first_degree, factor_axis = 80, 1

    @property
    def needs_factors(self) -> bool:
        return self.degrees[0] >= 10 * (self.degrees[1] + 1) - 8 * (self.angle < 3.2)

    @cached_property
    def indices(self) -> np.ndarray:
        singular = np.arange(2 * (self.degrees[0] + len(self._exponents())) + 1)[:, None]
        smooth = _all_pairs(within((self.degrees[1],) * 2, 1), within(self.degrees[2:], 1))
        return _all_pairs(singular, smooth)

    def _exponents(self) -> np.ndarray:
        step = np.pi / (2 * self.angle)
        return np.r_[[-1.0] * self.has_pole, step * np.arange(1, 3.1 / step)]

    def _distances(self) -> np.ndarray:
        """Each new pole halves a gap (van der Corput), and the gaps in log distance widen with depth."""
        halvings = np.array([int(f"{k:016b}"[::-1], 2) / 2**16 for k in range(self.degrees[0])])
        return self.nearest * (self.farthest / self.nearest) ** np.sqrt(1 - halvings)

    def tables(self, space: JetSpace, points: Any, frame: Frame, xp: Any) -> list[Jet]:
        # In z the poles lie on the positive real axis.
        z = tables.linear(space, points, self.point, np.array([1, 1j]) / complex(*self.direction))
        z[0] = xp.where(
            xp.abs(z[0]) < self.nearest / 20, -self.nearest / 20, z[0]
        )  # finite at the corner itself
        distances = self._distances()
        poles = tables.mapped(
            tables.powers(space, tables.shifted(z, -distances), -1), lambda part: distances * part
        )
        # A quotient keeps the logarithm's cut between the corner and the farthest pole.
        beyond = tables.powers(space, tables.shifted(z, -self.farthest), -1)
        ratio = space.product(z, beyond)
        log, wedge = tables.logarithm(space, ratio, xp), self._exponents()
        # A whole power is smooth, and its place is taken by that power times the logarithm.
        is_whole = (np.abs(wedge - wedge.round()) < 0.01) & (wedge > 0)
        resonant = tables.shifted(tables.mapped(log, lambda part: is_whole * part), 1.0 * ~is_whole)
        powers = space.product(tables.powers(space, ratio, wedge), resonant)
        singular = [tables.mapped(log, xp.imag), *(tables.real_pairs(table, xp) for table in (powers, poles))]
        exponents = np.arange(self.degrees[1] + 1)
        return [
            side_by_side(singular, xp),
            *(
                tables.powers(space, tables.along(space, points, self.point, axis, self.farthest), exponents)
                for axis in (0, 1)
            ),
            *self._polynomials(space, points, frame, xp, 2),
        ]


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
        return _all_pairs(np.arange(self.degrees[0] + 1)[:, None], within(self.degrees[1:], 1))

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


@dataclass(frozen=True)
class RimSources(Family):
    """Laplace's fundamental solution at points outside the region, times polynomials.

    Degrees: how many of the points are in use (less one), space, time.
    """

    coordinates: tuple[float, ...]  # of all the points, one after another
    dimension: int
    size: float
    kind = "sources"
    factor_axis = 1

    @property
    def needs_factors(self) -> bool:
        return self.degrees[0] > 60

    @property
    def surface_points(self) -> float:
        return 1.5 * self.degrees[0]

    @property
    def places(self) -> np.ndarray:
        return np.reshape(self.coordinates, (-1, self.dimension))[: self.degrees[0] + 1]

    @property
    def most_first_degree(self) -> int:
        return len(self.coordinates) // self.dimension - 1

    @cached_property
    def indices(self) -> np.ndarray:
        smooth = _all_pairs(within((self.degrees[1],) * self.dimension, 1), within(self.degrees[2:], 1))
        return _all_pairs(np.arange(self.degrees[0] + 1)[:, None], smooth)

    def tables(self, space: JetSpace, points: Any, frame: Frame, xp: Any) -> list[Jet]:
        axes = [tables.along(space, points, self.places.T, axis, self.size) for axis in range(self.dimension)]
        squared = reduce(add, (space.product(axis, axis) for axis in axes))
        sources = (
            tables.logarithm(space, squared, xp)
            if self.dimension == 2
            else tables.powers(space, squared, -0.5)
        )
        offsets = [
            tables.along(space, points, frame.center, axis, frame.half[axis])
            for axis in range(self.dimension)
        ]
        powers = [tables.powers(space, offset, np.arange(self.degrees[1] + 1)) for offset in offsets]
        return [sources, *powers, *self._polynomials(space, points, frame, xp, self.dimension)]

"""A sum of Gaussians exp(-|y - centre|² / width²), where y is a point in its region's frame."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.polynomial.hermite import hermval

from pdebench.assembly.equations import Equations
from pdebench.bases.model import Frame
from pdebench.formulas.jets import JetSpace

_CHUNK_ENTRIES = 30_000  # small enough for the processor's cache
_FARTHEST = 100.0  # the exponent is cut here: subnormal numbers would slow the factorisation


@dataclass(frozen=True)
class Gaussians:
    """A region's parameters run over its Gaussians, then over the unknowns."""

    centres: list[np.ndarray]  # by region, [Gaussians, variables]
    widths: list[np.ndarray]  # by region, [Gaussians]
    frames: tuple[Frame, ...]
    unknowns: int

    @classmethod
    def none(cls, equations: Equations) -> Gaussians:
        problem, count = equations.problem, len(equations.frames)
        centres = [np.empty((0, len(problem.variables)))] * count
        return cls(centres, [np.empty(0)] * count, equations.frames, len(problem.unknowns))

    def with_more(self, region: int, centres: np.ndarray, widths: Any) -> Gaussians:
        all_centres, all_widths = list(self.centres), list(self.widths)
        all_centres[region] = np.vstack([all_centres[region], centres])
        all_widths[region] = np.r_[all_widths[region], np.broadcast_to(widths, len(centres))]
        return replace(self, centres=all_centres, widths=all_widths)

    def plus(self, own: np.ndarray, other: Gaussians, theirs: np.ndarray) -> tuple[Gaussians, np.ndarray]:
        """The sum of two functions, each given by its Gaussians and its parameters."""
        total, parameters = self, []
        for region in range(len(self.frames)):
            total = total.with_more(region, other.centres[region], other.widths[region])
            parameters += [own[self.columns(region)], theirs[other.columns(region)]]
        return total, np.concatenate(parameters)

    @property
    def size(self) -> int:
        return self.unknowns * sum(map(len, self.widths))

    def columns(self, region: int) -> slice:
        start = self.unknowns * sum(map(len, self.widths[:region]))
        return slice(start, start + self.unknowns * len(self.widths[region]))

    def describe(self) -> dict[str, Any]:
        return {"kind": "gaussians", "centres": self.centres, "widths": self.widths}

    def tables(self, region: int, space: JetSpace, points: Any, xp: Any = np) -> Iterator[Any]:
        """For each derivative, [points, Gaussians]. Each is a Hermite polynomial times the Gaussian."""
        (center, half), inverse = self.frames[region], 1 / self.widths[region]
        framed = (points - center) / half
        offsets = [(framed[:, [i]] - axis) * inverse for i, axis in enumerate(self.centres[region].T)]
        bells = xp.exp(-xp.minimum(sum(offset * offset for offset in offsets), _FARTHEST))
        for orders in space.indices:
            table = bells
            for offset, order, unit in zip(offsets, orders, half, strict=True):
                if order:
                    series = np.eye(order + 1)[order, :, None] * (-inverse / unit) ** order
                    table = table * hermval(offset, series, tensor=False)
            yield table

    def chunks(self, region: int, count: int) -> Iterator[slice]:
        size = max(_CHUNK_ENTRIES // max(len(self.widths[region]), 1), 4)
        return (slice(start, start + size) for start in range(0, count, size))

    def values(self, region: int, parameters: Any, points: Any, xp: Any) -> Any:
        (bells,) = self.tables(region, JetSpace.covering([], points.shape[1]), points, xp)
        return bells @ parameters.reshape(-1, self.unknowns)

    def jets_at(self, region: int, space: JetSpace, parameters: np.ndarray, points: np.ndarray) -> np.ndarray:
        jets = np.zeros((len(points), len(space), self.unknowns))
        for rows in self.chunks(region, len(points) if parameters.any() else 0):
            for channel, table in enumerate(self.tables(region, space, points[rows])):
                jets[rows, channel] = table @ parameters.reshape(-1, self.unknowns)
        return jets

    def bind(self, region: int, space: JetSpace, points: np.ndarray) -> _BoundGaussians:
        return _BoundGaussians(self, region, space, points)


@dataclass(frozen=True)
class _BoundGaussians:
    model: Gaussians
    region: int
    space: JetSpace
    points: np.ndarray

    def jets(self, parameters: np.ndarray) -> np.ndarray:
        return self.model.jets_at(self.region, self.space, parameters, self.points)

    def pullback(self, parameters: np.ndarray, points: slice, cotangents: np.ndarray) -> np.ndarray:
        used = np.flatnonzero(cotangents.any(axis=(0, 2)))
        space = JetSpace(tuple(self.space.indices[channel] for channel in used))
        cotangents, at = cotangents[:, used], self.points[points]
        gradients = np.zeros((len(at), len(self.model.widths[self.region]), self.model.unknowns))
        for rows in self.model.chunks(self.region, len(at)):
            for channel, table in enumerate(self.model.tables(self.region, space, at[rows])):
                gradients[rows] += table[:, :, None] * cotangents[rows, channel, None]
        return gradients.reshape(len(at), -1)


def build_gaussians(equations: Equations, description: dict[str, Any]) -> Gaussians:
    return replace(Gaussians.none(equations), centres=description["centres"], widths=description["widths"])

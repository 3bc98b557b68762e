"""Points with their normals and quadrature weights."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from pdebench.errors import InputError

_MOST_CANDIDATES = 30_000_000


@dataclass(frozen=True)
class Cloud:
    points: np.ndarray  # [n, d]
    normals: np.ndarray  # [n, d], zero in the interior
    weights: np.ndarray  # [n]; their sum is the measure of the set
    extra: np.ndarray  # [n, k], further unit-cube columns drawn jointly with the points

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, rows: np.ndarray | slice) -> Cloud:
        return Cloud(self.points[rows], self.normals[rows], self.weights[rows], self.extra[rows])

    def with_measure(self, measure: float) -> Cloud:
        return Cloud(self.points, self.normals, self.weights * (measure / self.weights.sum()), self.extra)

    @staticmethod
    def empty(dimension: int, extra: int = 0) -> Cloud:
        return Cloud(np.empty((0, dimension)), np.empty((0, dimension)), np.empty(0), np.empty((0, extra)))

    @staticmethod
    def joined(clouds: Sequence[Cloud]) -> Cloud:
        fields = zip(*((c.points, c.normals, c.weights, c.extra) for c in clouds), strict=True)
        return Cloud(*(np.concatenate(arrays) for arrays in fields))


def by_rejection(attempt: Callable[[int], Cloud], count: int, acceptance: float) -> Cloud:
    """The first `count` points of `attempt(candidates)`, which keeps about `acceptance` of them.

    A short attempt is thrown away, not topped up: a grid would repeat itself.
    """
    candidates = count if acceptance == 1 else int((1.02 * count + 8) / acceptance)
    while candidates <= max(_MOST_CANDIDATES, 4 * count):
        cloud = attempt(candidates)
        if len(cloud) >= count:
            return cloud[:count]
        candidates = int(candidates * min(1.1 * (count + 4) / max(len(cloud), 1), 16))
    raise InputError(
        f"a part of the geometry fills only {acceptance:.1g} of the box around it, too little to draw "
        f"{count} points from. Ask for fewer points, or describe the part in coordinates that follow it."
    )

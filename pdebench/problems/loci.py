"""Sets of points in space and time."""

from collections.abc import Callable

import numpy as np

from pdebench.geometry.cloud import Cloud
from pdebench.geometry.draws import Draw
from pdebench.problems.problem import Locus

Span = tuple[float, float] | None


def describe_point(names: tuple[str, ...], point: np.ndarray) -> str:
    return ", ".join(f"{name} = {value:.6g}" for name, value in zip(names, point, strict=False))


def finite_cloud(points: np.ndarray, dimension: int, extra: np.ndarray) -> Cloud:
    return Cloud(points, np.zeros((len(points), dimension)), np.full(len(points), 1 / len(points)), extra)


def through(span: Span, in_space: Callable[..., Cloud]) -> Locus:
    """A set in space, swept through a span of time, which may be one instant."""

    def sample(count: int, draw: Draw) -> Cloud:
        if span is None:
            return in_space(count, draw)
        length = span[1] - span[0]
        cloud = in_space(count, draw, extra=int(length > 0))
        points = np.c_[cloud.points, span[0] + length * cloud.extra.sum(axis=1)]
        return Cloud(points, cloud.normals, cloud.weights * (length or 1), cloud.extra[:, :0])

    return sample


def point_locus(place: np.ndarray, dimension: int, time: Span) -> Locus:
    """One point of space at all times, unless `place` holds a time too."""

    def sample(count: int, draw: Draw, extra: int = 0) -> Cloud:
        columns = draw(count, 1) if extra else np.empty((1, 0))
        return finite_cloud(np.tile(place, (len(columns), 1)), dimension, columns)

    return through(time if len(place) == dimension else None, sample)


def whole(cloud: Cloud, count: int, draw: Draw) -> Cloud:
    return cloud

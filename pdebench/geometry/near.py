"""Points that crowd towards one place in the plane, as many in each decade of distance."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pdebench.geometry.cloud import Cloud, Near
from pdebench.geometry.draws import Draw
from pdebench.geometry.partition import Partition
from pdebench.geometry.pieces import Arc, Facing
from pdebench.geometry.primitives import on_sphere
from pdebench.geometry.shape import lengths


def interior_near(partition: Partition, region: int, near: Near, count: int, draw: Draw, extra: int) -> Cloud:
    unit = draw(8 * count, 2 + extra)
    log_ratio = np.log(near.largest / near.smallest)
    distances = near.smallest * np.exp(log_ratio * unit[:, 0])
    points = near.point + distances[:, None] * on_sphere(unit[:, 1:2])
    areas = 2 * np.pi * log_ratio * distances**2 / max(len(unit), 1)
    cloud = Cloud(points, np.zeros_like(points), areas, unit[:, 2:])[partition.holder(points) == region]
    return cloud[:count].with_measure(cloud.weights.sum()) if len(cloud) else cloud


def surface_near(surface: Sequence[Facing], near: Near, count: int, draw: Draw, extra: int) -> Cloud:
    graded = [(facing, cells) for facing in surface if (cells := _graded_cells(facing, near))]
    total = sum(shares.sum() for _, (_, shares) in graded)
    clouds = [Cloud.empty(2, extra)]
    dealt = np.rint(np.cumsum([0, *(shares.sum() / total for _, (_, shares) in graded)]) * count)
    for (facing, (arc, shares)), own in zip(graded, np.diff(dealt).astype(int).tolist(), strict=True):
        cloud = facing.turned(arc.spread(shares, draw(own, 1 + extra)))
        distances = lengths(cloud.points - near.point)
        cloud = replace(cloud, weights=distances * shares.sum() / max(own, 1))
        clouds.append(cloud[(near.smallest <= distances) & (distances <= near.largest)])
    return Cloud.joined(clouds)


def _graded_cells(facing: Facing, near: Near) -> tuple[Arc, np.ndarray] | None:
    """The arc with cells that shrink towards the point, and each cell's length over its distance."""
    arc = facing.piece
    assert isinstance(arc, Arc)
    lower, upper = arc.box
    if np.maximum(lower - near.point, near.point - upper).max() > near.largest:
        return None
    closest, _ = arc.nearest(near.point)
    start, end = arc.edges[0], arc.edges[-1]
    steps = np.geomspace(near.smallest / 4, near.largest, 256) / arc.at(np.array([closest])).weights[0]
    # A closed curve may pass the point at both of its ends.
    fine = arc.refined(np.concatenate([closest - steps, closest + steps, start + steps, end - steps]))
    distances = lengths(fine.nodes - near.point)
    closer, further = np.minimum(distances[:-1], distances[1:]), np.maximum(distances[:-1], distances[1:])
    within = (near.smallest <= closer) & (further <= near.largest)
    shares = within * lengths(np.diff(fine.nodes, axis=0)) * 2 / np.maximum(closer + further, near.smallest)
    return (fine, shares) if shares.any() else None

"""Points outside a region from which its solution is best expanded: the middles of holes and cut-outs."""

from typing import NamedTuple

import numpy as np
import shapely
from scipy import ndimage

from pdebench.geometry.cloud import Cloud
from pdebench.geometry.outline import Outline
from pdebench.geometry.partition import Partition
from pdebench.geometry.shape import lengths, turned_right


class Hole(NamedTuple):
    center: np.ndarray
    radius: float  # the distance from the centre to the region


def find_holes(partition: Partition, region: int) -> list[Hole]:
    outline = partition.outline(region)
    if not outline or partition.domain.dimension not in (2, 3):
        return []
    surface = Cloud.joined([facing.survey for facing in outline])
    hollow = {facing.piece.chart for facing in outline if facing.sign < 0}
    middles = [s.center for s in partition.primitives if s.center is not None and hollow & set(s.charts)]
    centers = np.reshape(middles, (-1, partition.domain.dimension))
    centers = np.unique(centers[partition.locate(centers) != region], axis=0)
    if partition.domain.dimension == 2:
        others = _in_loops(Outline(outline).loops(), centers)
    else:
        others = _in_cavities(partition, region, surface, centers)
    return [Hole(center, float(lengths(surface.points - center).min())) for center in [*centers, *others]]


def _in_loops(loops: list[np.ndarray], known: np.ndarray) -> list[np.ndarray]:
    """The deepest point of each hole that holds no `known` point."""
    areas = [((loop[:-1] - loop[0]) * turned_right(np.diff(loop, axis=0))).sum() for loop in loops]
    if min(areas) >= 0:
        return []
    filled = [shapely.make_valid(shapely.Polygon(loop), method="structure") for loop in loops]
    centers = []
    for hole, area in zip(filled, areas, strict=True):
        if area < 0 and hole.area > 0 and not shapely.contains_xy(hole, known).any():
            islands = [other for other in filled if other.area < hole.area and hole.contains(other)]
            free = hole.difference(shapely.union_all(islands)) if islands else hole
            circle = shapely.maximum_inscribed_circle(free, tolerance=free.area / free.length / 100)
            # In an oblong many points are equally deep, and its centroid is the best of them.
            central = (
                free.contains(free.centroid) and free.boundary.distance(free.centroid) > 0.9 * circle.length
            )
            centers.append(shapely.get_coordinates(free.centroid if central else circle)[0])
    return centers


def _in_cavities(partition: Partition, region: int, surface: Cloud, known: np.ndarray) -> list[np.ndarray]:
    """The same in space, on a grid with further planes through and just beside the smaller shapes."""
    shapes = partition.primitives[1:9]
    marks = [s.lower + share * (s.upper - s.lower) for s in shapes for share in (-0.01, 0.5, 1.01)]
    lower, upper = surface.points.min(axis=0), surface.points.max(axis=0)
    even = lower + np.linspace(-0.01, 1.01, 41)[:, None] * (upper - lower)
    axes = [np.unique(column) for column in np.vstack([even, *marks, known]).T]
    nodes = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
    free = partition.holder(nodes.reshape(-1, 3)) != region
    labels, count = ndimage.label(free.reshape(nodes.shape[:3]), np.ones((3, 3, 3)))
    taken = {
        labels[0, 0, 0],
        *(labels[tuple(map(np.searchsorted, axes, point, strict=True))] for point in known),
    }
    centers = []
    for label in sorted(set(range(1, count + 1)) - taken):
        members = nodes[labels == label]
        middle = (members.min(axis=0) + members.max(axis=0)) / 2
        candidates = np.vstack([middle, members[:: 1 + len(members) // 100]])
        candidates = candidates[partition.holder(candidates) != region]
        depths = np.array([lengths(surface.points - point).min() for point in candidates])
        centers.append(candidates[np.argmax(depths > 0.9 * depths.max())])
    return centers

"""Parts of the boundary so narrow that the probes which share it among the entries would miss them."""

from collections.abc import Callable

import numpy as np

from pdebench.errors import InputError
from pdebench.formulas.features import ACROSS, find_features
from pdebench.formulas.subdivision import Atlas
from pdebench.formulas.symbolic import Expr
from pdebench.geometry.layout import Layout
from pdebench.geometry.pieces import Arc, Piece
from pdebench.problems.loci import describe_point

_LEAST_STRETCH, _LEAST_SPOT = 1e-6, 1e-3  # of a curve, and of a face

Claims = Callable[[np.ndarray, np.ndarray], np.ndarray]  # (points, names) -> bool[points, entries]


def mark_narrow_parts(layout: Layout, axes: list[Expr], inequalities: list[Expr], claims: Claims) -> None:
    """A curve gets probes in them. What is too small even so, or is on a face, is refused."""
    if not inequalities or len(axes) < 2:
        return
    pieces = [own.piece for r in range(len(layout.regions)) for own in layout.boundary_pieces(r, None)]

    def values(cubes: np.ndarray, unit: np.ndarray) -> np.ndarray:
        points = np.empty((len(cubes), len(axes)))
        for index in np.unique(cubes).tolist():
            points[cubes == index] = pieces[index].mapped(unit[cubes == index]).points
        return points

    features = find_features(inequalities, Atlas(axes, values, len(axes) - 1, len(pieces)))
    for index in np.unique(features.cells.cubes).tolist():
        piece, rows = pieces[index], features.cells.cubes == index
        places, widths = features.places[rows], np.minimum(ACROSS * features.scales[rows], 1)
        if isinstance(piece, Arc):
            layout.marks[piece] = piece.edges[0] + np.ptp(piece.edges) * places[:, 0]
        is_lost = widths.prod(axis=1) < (_LEAST_STRETCH if isinstance(piece, Arc) else _LEAST_SPOT)
        for point in _islands(layout, piece, places[is_lost], widths[is_lost], claims)[:1]:
            place = describe_point(tuple(axis.payload for axis in axes), point)
            raise InputError(
                f"a 'where' selects a part near {place} that is too small to find. Widen it, or give it as "
                "a region or a named shape of its own"
            )


def _islands(
    layout: Layout, piece: Piece, places: np.ndarray, widths: np.ndarray, claims: Claims
) -> np.ndarray:
    """The points whose entry holds on neither side. A sliver at an edge only widens the next face's part."""

    def claimed(unit: np.ndarray) -> np.ndarray:
        cloud = piece.mapped(unit.clip(0, 1))
        return claims(cloud.points, layout.partition.names_at(cloud.points, cloud.normals))

    cloud = piece.mapped(places, is_exact=True)
    if not len(cloud):
        return cloud.points
    steps = widths * np.eye(places.shape[1])[widths.argmin(axis=1)]
    is_island = (claimed(places) & ~claimed(places - steps) & ~claimed(places + steps)).any(axis=1)
    return cloud.points[is_island & (cloud.weights > 0)]

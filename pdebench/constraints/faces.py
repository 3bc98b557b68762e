"""The Dirichlet boundary as faces, each with a function that is zero on it and positive in the region."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from pdebench.constraints.dirichlet import Dirichlet
from pdebench.constraints.surfaces import Surface, curved, dot, root, squared_distance
from pdebench.errors import InputError
from pdebench.formulas.symbolic import Expr, apply
from pdebench.geometry.cloud import Cloud
from pdebench.geometry.pieces import Arc, Facing
from pdebench.geometry.polygon import Polygon
from pdebench.geometry.shape import Shape, turned_right

MAX_EDGES = 500


@dataclass(frozen=True, eq=False)
class Face:
    value: Expr
    surface: Surface
    survey: Cloud
    factor: Expr  # zero on the face, positive in the rest of the region
    ends: np.ndarray | None  # of a face in the plane that is one open curve
    is_whole: bool  # whether it is all of its surface that the region meets, so that `factor` is smooth

    @property
    def is_flat(self) -> bool:
        return _is_flat(self.survey)


def _is_flat(survey: Cloud) -> bool:
    return bool(abs(survey.normals - survey.normals[0]).max() < 1e-14)


def find_faces(data: Dirichlet) -> list[Face]:
    pieces = _smooth_pieces(data)
    if sum(value is not None for value, _, _ in pieces) > MAX_EDGES:
        raise InputError(f"the boundary has more than {MAX_EDGES} edges")
    curves = cache(lambda shape: _curved(data, shape))
    planes: list[tuple[Cloud, Surface]] = []
    groups: dict[tuple[Surface, Expr], list[Facing]] = {}
    for value, shape, facing in pieces:
        if value is not None:
            surface = _plane(data, facing.survey, planes) if _is_flat(facing.survey) else curves(shape)
            groups.setdefault((surface, value), []).append(facing)
    outline = [facing for _, _, facing in pieces]
    points = np.vstack([facing.piece.survey.points for facing in outline])
    owners = np.repeat(np.arange(len(outline)), [len(facing.piece.survey) for facing in outline])
    places = {facing.piece: index for index, facing in enumerate(outline)}
    faces = []
    for (surface, value), members in groups.items():
        elsewhere = points[~np.isin(owners, [places[facing.piece] for facing in members])]
        faces += _faces_on(data, surface, value, members, elsewhere)
    return faces


def _smooth_pieces(data: Dirichlet) -> list[tuple[Expr | None, Shape, Facing]]:
    """The outline with each piece's shape, and with a polygon's edges one by one."""
    partition, pieces = data.problem.layout.partition, []
    for value, facing in data.outline:
        piece = facing.piece
        # A chart that no shape lists is a tile of a box's face, which is flat and needs no shape.
        shape = next((s for s in partition.primitives if piece.chart in s.charts), partition.domain)
        parts = piece.between_kinks() if isinstance(shape, Polygon) and isinstance(piece, Arc) else [piece]
        pieces += [(value, shape, Facing(part, facing.sign)) for part in parts]
    return pieces


def _curved(data: Dirichlet, shape: Shape) -> Surface:
    holds = shape.center is not None and data.problem.layout.locate(shape.center[None])[0] == data.region
    surface = curved(shape, data.axes, holds)
    data.require_smooth(surface.formula, "the formula of a shape")
    return surface


def _plane(data: Dirichlet, survey: Cloud, known: list[tuple[Cloud, Surface]]) -> Surface:
    """The plane of a flat piece: one of those `known`, or else a new one, which is added to them."""
    lower, upper = data.problem.layout.bounds(data.region)
    point, normal = survey.points[0], survey.normals[0]
    width = abs(normal) @ (upper - lower)
    for other, surface in known:
        if normal @ other.normals[0] > 1 - 1e-15 and abs((other.points[0] - point) @ normal) < 1e-14 * width:
            return surface
    known.append((survey, Surface(dot(data.axes, point, -normal / width))))
    return known[-1][1]


def _faces_on(
    data: Dirichlet, surface: Surface, value: Expr, members: list[Facing], elsewhere: np.ndarray
) -> list[Face]:
    levels = np.append(data.evaluate(surface.level, data.inside), data.evaluate(surface.level, elsewhere))
    size = np.nanmax(abs(levels))
    for sign in (1, -1):
        if (sign * levels > 1e-13 * size).all():
            survey = Cloud.joined([facing.survey for facing in members])
            ends = _ends(members[0]) if len(members) == 1 else None
            return [Face(value, surface, survey, surface.level * float(sign / size), ends, is_whole=True)]
    return [_trimmed(data, surface, value, facing) for facing in members]


def _ends(facing: Facing) -> np.ndarray | None:
    return facing.piece.nodes[[0, -1]] if isinstance(facing.piece, Arc) else None


def _trimmed(data: Dirichlet, surface: Surface, value: Expr, facing: Facing) -> Face:
    """Rvachev's trimming, for a face whose surface runs on through the region or along a free boundary."""
    ends, survey = _ends(facing), facing.survey
    if ends is None or not (_is_flat(survey) or (surface.center is not None and surface.formula.is_constant)):
        raise InputError(
            "a Dirichlet face is only a part of its surface, which runs on through or along the domain"
        )
    lower, upper = data.problem.layout.bounds(data.region)
    size, chord = float(np.linalg.norm(upper - lower)), ends[1] - ends[0]
    length = float(np.linalg.norm(chord))
    # Along the surface, `within` is positive on the face alone.
    if _is_flat(survey):
        level = dot(data.axes, survey.points[0], -survey.normals[0] / size)
        within = (0.25 - squared_distance(data.axes, ends.mean(axis=0), np.full(2, length))) * (length / size)
    else:
        middle = survey[len(survey) // 2 :][:1]
        just_inside = data.evaluate(surface.level, middle.points - 1e-6 * size * middle.normals)[0]
        level = surface.level if just_inside > 0 else -surface.level
        across = turned_right(chord) / length / size
        within = dot(data.axes, ends[0], across * np.sign((middle.points[0] - ends[0]) @ across))
    # The factor is sqrt(level^2 + overshoot^2). Next to the face it is written with `level` outside the
    # root, so that its derivative on the face is the one from inside the region.
    overshoot = (root(within**2 + level**4) - within) / 2
    slope = level**3 / (2 * (root(within**2 + level**4) + apply("abs", within)))
    beside = apply("and", apply("gt", within, 0.0), apply("gt", level, -1e-9))
    factor = apply("where", beside, level * apply("sqrt", 1 + slope**2), root(level**2 + overshoot**2))
    return Face(value, surface, survey, factor, ends, is_whole=False)

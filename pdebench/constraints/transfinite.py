"""Lifts that carry each face's own formula into the region, reading it at points of that face alone."""

from collections.abc import Sequence
from math import prod

import numpy as np

from pdebench.constraints.dirichlet import Dirichlet
from pdebench.constraints.faces import Face
from pdebench.constraints.surfaces import dot, root, squared_distance
from pdebench.formulas.symbolic import ONE, ZERO, Expr, constant, leaves, substitute

_MOST_AXES = 5  # a Boolean sum has 3^axes terms
_MOST_FACES = 40


def _moved(formula: Expr, places: dict[Expr, Expr]) -> Expr:
    return substitute(formula, lambda leaf: places.get(leaf, leaf))


def _lands_on_boundary(data: Dirichlet, face: Face, image: Sequence[Expr]) -> bool:
    """Whether `image`, a map onto the face's surface, takes the region to points that the region touches."""
    points = np.column_stack([data.evaluate(coordinate, data.inside) for coordinate in image])
    return bool((data.problem.layout.locate(points) == data.region).all())


def _flat_image(data: Dirichlet, face: Face) -> list[Expr]:
    point, normal = face.survey.points[0], face.survey.normals[0]
    height = dot(data.axes, point, normal)
    return [
        constant(a) if abs(n) == 1 else x - float(n) * height
        for x, a, n in zip(data.axes, point, normal, strict=True)
    ]


def boolean_sum(data: Dirichlet, faces: list[Face]) -> Expr | None:
    """Coons's interpolation between whole sides of a box: as smooth as the values."""
    by_axis: dict[int, list[Face]] = {}
    for face in faces:
        normal = face.survey.normals[0]
        is_side = face.is_whole and face.is_flat and abs(normal).max() == 1
        if not is_side or not _lands_on_boundary(data, face, _flat_image(data, face)):
            return None
        by_axis.setdefault(int(abs(normal).argmax()), []).append(face)
    if len(by_axis) > _MOST_AXES:
        return None
    lift = ZERO
    for axis, sides in by_axis.items():
        x, places = data.axes[axis], [float(side.survey.points[0, axis]) for side in sides]
        blends = [prod(((x - b) / (a - b) for b in places if b != a), start=ONE) for a in places]
        missing = [_moved(side.value - lift, {x: constant(a)}) for side, a in zip(sides, places, strict=True)]
        lift += sum((blend * rest for blend, rest in zip(blends, missing, strict=True)), ZERO)
    return lift


def weighted_mean(data: Dirichlet, faces: list[Face]) -> Expr | None:
    """Each face's values, weighted by the inverse of its factor. They may differ where faces meet."""
    carried = [value for face in faces[:_MOST_FACES] if (value := _carried(data, face)) is not None]
    if len(carried) < len(faces):
        return None
    # A product of the other factors is the inverse weight, cleared of fractions. At a corner two of them
    # vanish, and the tiny addition leaves the weight with the faces that meet there.
    weights = [
        prod((other.factor + 1e-30 for other in faces if other is not face), start=ONE) for face in faces
    ]
    differences = (weight * (value - carried[0]) for weight, value in zip(weights, carried, strict=True))
    return carried[0] + sum(differences, ZERO) / sum(weights, ZERO)


def _carried(data: Dirichlet, face: Face) -> Expr | None:
    """A smooth function in the region that equals the face's value on the face."""
    if not set(leaves([face.value], "symbol")) & set(data.axes):
        return face.value
    surface, fade = face.surface, ONE
    if face.is_flat:
        image = _flat_image(data, face)
        if face.ends is not None and not (face.is_whole and _lands_on_boundary(data, face, image)):
            near, far = (root(squared_distance(data.axes, end, np.ones(2))) for end in face.ends)
            image = [float(a) + float(b - a) * near / (near + far) for a, b in face.ends.T]
    elif surface.center is not None and surface.ratio is not None and face.is_whole:
        image = [
            float(c) + (x - float(c)) / surface.ratio for x, c in zip(data.axes, surface.center, strict=True)
        ]
        if data.problem.layout.locate(surface.center[None])[0] == data.region:
            fade = surface.ratio**8  # all rays meet at the centre
    else:
        return None
    if not _lands_on_boundary(data, face, image):
        return None
    value = _moved(face.value, dict(zip(data.axes, image, strict=True)))
    base = _moved(face.value, dict(zip(data.axes, map(constant, face.survey.points[0]), strict=True)))
    return value if fade is ONE else base + fade * (value - base)

"""Shapes from the mappings of a problem file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pdebench.errors import InputError, located, suggestion
from pdebench.formulas.scope import SymbolicScope
from pdebench.formulas.symbolic import leaves
from pdebench.geometry.implicit import level_set
from pdebench.geometry.partition import Partition
from pdebench.geometry.polygon import Polygon, check_vertex_count, from_rings
from pdebench.geometry.polygon_files import read_outline
from pdebench.geometry.primitives import ANGLE, Box, Polar, ellipsoid
from pdebench.geometry.shape import Difference, Intersection, Shape, Union
lazy from pdebench.geometry.stl import read_solid

MAX_DIMENSION = 10
MAX_SHAPES = 2000
_MAX_DEPTH = 20


def build_shape(spec: Any, scope: SymbolicScope, files: Mapping[str, bytes]) -> Shape:
    """`scope.coordinates` names the axes; `files` holds the contents of the files that `spec` names."""
    if not 1 <= len(scope.coordinates) <= MAX_DIMENSION:
        raise InputError(f"shapes have 1 to {MAX_DIMENSION} coordinates, not {len(scope.coordinates)}")
    _check_size(spec)
    shape = _build(spec, scope, files)
    if shape.parts and not ((shape.lower < shape.upper).all() and Partition(shape, [None]).surfaces):
        raise InputError(f"the {spec['shape']} is empty: {_WHY_EMPTY[spec['shape']]}")
    return shape


def _check_size(spec: Any) -> None:
    level, count = [spec], 0
    for _ in range(_MAX_DEPTH):
        count += len(level)
        if count > MAX_SHAPES:
            raise InputError(
                f"a shape may be made of at most {MAX_SHAPES:,} shapes; use a polygon or STL file"
            )
        lists = [item.get("of") for item in level if isinstance(item, Mapping)]
        level = [part for parts in lists if isinstance(parts, list) for part in parts]
    if level:
        raise InputError(f"shapes may be nested at most {_MAX_DEPTH} deep; list more of them side by side")


def _build(spec: Any, scope: SymbolicScope, files: Mapping[str, bytes]) -> Shape:
    if not isinstance(spec, Mapping) or "shape" not in spec:
        raise InputError(
            f"expected a mapping with the key 'shape' ({', '.join(_KINDS)}), but got {spec!r:.200}"
        )
    if not isinstance(spec["shape"], str) or spec["shape"] not in _KINDS:
        raise InputError(f"unknown shape '{spec['shape']}'. {suggestion(spec['shape'], _KINDS)}")
    builder, keys = _KINDS[spec["shape"]]
    for key in spec:
        if key not in ("shape", "name", *keys):
            raise InputError(f"a {spec['shape']} has no key '{key}'. {suggestion(key, [*keys, 'name'])}")
    shape = builder(_Keys(spec, scope, files))
    if spec.get("name") is not None:
        if not isinstance(spec["name"], str) or spec["name"] in ("", "all", "rest"):
            raise InputError(
                f"name: {spec['name']!r} cannot name a shape; use a word other than all and rest"
            )
        shape.name = spec["name"]
    return shape


@dataclass(frozen=True)
class _Keys:
    """The values of one shape's mapping, checked."""

    spec: Mapping[str, Any]
    scope: SymbolicScope
    files: Mapping[str, bytes]

    def __getitem__(self, key: str) -> Any:
        if self.spec.get(key) is None:
            raise InputError(f"the key '{key}' is missing; a {self.spec['shape']} needs it")
        return self.spec[key]

    def needs_dimension(self, dimension: int) -> None:
        if len(self.scope.coordinates) != dimension:
            names = ", ".join(self.scope.coordinates)
            raise InputError(f"a {self.spec['shape']} needs {dimension} coordinates, but there are: {names}")

    def vector(self, key: str) -> np.ndarray:
        value = self[key]
        with located(key):
            return self.point(value)

    def point(self, value: Any) -> np.ndarray:
        if isinstance(value, list) and all(
            type(item) in (int, float) and abs(item) < 1e300 for item in value
        ):
            numbers = value  # thousands of vertices need not pass through the formula interpreter
        else:
            entries = np.ravel(self.scope.value(value))
            numbers = [entry.payload if entry.is_constant else np.nan for entry in entries]
        if len(numbers) != len(self.scope.coordinates):
            names = ", ".join(self.scope.coordinates)
            raise InputError(f"expected one number for each coordinate ({names}), but got {value!r:.200}")
        if not np.isfinite(numbers).all():
            raise InputError(f"{value!r:.200} must be finite numbers; build them from constants only")
        return np.array(numbers, float)

    def corners(self) -> tuple[np.ndarray, np.ndarray]:
        lower, upper = self.vector("lower"), self.vector("upper")
        for name, low, high in zip(self.scope.coordinates, lower, upper, strict=True):
            if not low < high:
                raise InputError(f"'lower' must be below 'upper', but {name} goes from {low:g} to {high:g}")
        return lower, upper

    def file(self) -> tuple[str, bytes]:
        name = self["file"]
        if not isinstance(name, str) or name not in self.files:
            raise InputError(f"file: '{name}' was not found; give a path relative to the problem file")
        return name, self.files[name]

    def parts(self) -> list[Shape]:
        if not isinstance(self["of"], list) or not self["of"]:
            raise InputError(f"of: expected a list of shapes, but got {self['of']!r:.200}")
        parts = []
        for index, spec in enumerate(self["of"]):
            with located(f"of[{index}]"):
                parts.append(_build(spec, self.scope, self.files))
        return parts


def _ball(keys: _Keys) -> Shape:
    center, formula = keys.vector("center"), keys["radius"]
    with located("radius"):
        radius = keys.scope.number(formula)
        if radius <= 0:
            raise InputError(f"must be positive, but is {radius:g}")
    return ellipsoid(center, np.full(len(center), radius))


def _ellipsoid(keys: _Keys) -> Shape:
    center, semi_axes = keys.vector("center"), keys.vector("semi_axes")
    if (semi_axes <= 0).any():
        raise InputError(f"semi_axes: must be positive, but are {semi_axes.tolist()}")
    return ellipsoid(center, semi_axes)


def _polar(keys: _Keys) -> Shape:
    keys.needs_dimension(2)
    center, formula = keys.vector("center"), keys["radius"]
    with located("radius"):
        radius = keys.scope.with_variables(theta=ANGLE, θ=ANGLE).scalar(formula)
        if set(leaves([radius], "symbol", "field", "normal")) - {ANGLE}:
            raise InputError(f"'{formula}' may depend on theta and constants only")
        return Polar(center, radius)


def _level_set(keys: _Keys) -> Shape:
    (lower, upper), formula = keys.corners(), keys["formula"]
    with located("formula"):
        level = keys.scope.scalar(formula)
        if level.operation in ("lt", "le", "gt", "ge", "eq", "and", "or", "not"):
            raise InputError(f"'{formula}' is a test; give a formula that is negative inside: x^2 + y^2 - 1")
        return level_set(level, keys.scope, lower, upper)


def _polygon(keys: _Keys) -> Shape:
    keys.needs_dimension(2)

    def ring(key: str, vertices: Any) -> np.ndarray:
        with located(key):
            if not isinstance(vertices, list) or not all(isinstance(v, list | str) for v in vertices):
                raise InputError(
                    f"expected a list of points, as in [[0, 0], [1, 0], [0, 1]], not {vertices!r:.200}"
                )
            check_vertex_count(len(vertices))
            return np.array([keys.point(vertex) for vertex in vertices]).reshape(-1, 2)

    if "file" in keys.spec:
        if "vertices" in keys.spec or "holes" in keys.spec:
            raise InputError("give either 'file', or 'vertices' and 'holes', but not both")
        name, data = keys.file()
        with located(name):
            return Polygon(read_outline(name, data, keys.scope.coordinates))
    holes = keys.spec.get("holes") or []
    rings = [ring("vertices", keys["vertices"])]
    rings += [
        ring(f"holes[{i}]", hole) for i, hole in enumerate(holes if isinstance(holes, list) else [holes])
    ]
    return Polygon(from_rings(rings))


def _stl(keys: _Keys) -> Shape:
    keys.needs_dimension(3)
    name, data = keys.file()
    with located(name):
        return read_solid(data)


_KINDS: dict[str, tuple[Callable[[_Keys], Shape], tuple[str, ...]]] = {
    "box": (lambda keys: Box(*keys.corners()), ("lower", "upper")),
    "ball": (_ball, ("center", "radius")),
    "ellipsoid": (_ellipsoid, ("center", "semi_axes")),
    "polar": (_polar, ("center", "radius")),
    "polygon": (_polygon, ("vertices", "holes", "file")),
    "level_set": (_level_set, ("formula", "lower", "upper")),
    "stl": (_stl, ("file",)),
    "union": (lambda keys: Union(keys.parts()), ("of",)),
    "intersection": (lambda keys: Intersection(keys.parts()), ("of",)),
    "difference": (lambda keys: Difference(keys.parts()), ("of",)),
}
_WHY_EMPTY = {
    "level_set": "its formula is nowhere negative between 'lower' and 'upper'. It must be negative inside",
    "union": "each of its shapes is empty",
    "intersection": "its shapes do not overlap. Check their positions and sizes",
    "difference": "the later shapes cover all of the first. List the shape to cut from first",
}

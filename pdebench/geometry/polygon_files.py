"""Outlines from CSV, GeoJSON and WKT files."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any

import numpy as np
import shapely

from pdebench.errors import InputError
from pdebench.geometry.polygon import check_outline, from_rings
from pdebench.tabular import read_table

_USUAL_AXES = (("x", "y"), ("lon", "lat"), ("lng", "lat"), ("longitude", "latitude"), ("easting", "northing"))


def read_outline(name: str, data: bytes, coordinates: Sequence[str]) -> shapely.Geometry:
    """The file's ending gives its format. Several polygons in one file are joined."""
    readers = {".geojson": _geojson, ".json": _geojson, ".wkt": _wkt}
    reader = readers.get(PurePath(name).suffix.lower())
    polygons = list(reader(data.decode("utf-8-sig", "replace")) if reader else _csv(data, coordinates))
    if not polygons:
        raise InputError("the file holds no polygon; points and open lines enclose nothing")
    for polygon in polygons:
        check_outline(polygon)
    return polygons[0] if len(polygons) == 1 else shapely.union_all(polygons)


def _csv(data: bytes, coordinates: Sequence[str]) -> Iterator[shapely.Polygon]:
    """A ring ends where it returns to its first vertex, or where the column `ring` changes."""
    vertices, labels = _vertices(data, coordinates)
    rings: list[list[tuple[float, ...]]] = []
    for index, vertex in enumerate(map(tuple, vertices.tolist())):
        if rings and labels[index] == labels[index - 1]:
            if vertex == rings[-1][-1]:
                continue
            if len(rings[-1]) < 4 or rings[-1][0] != rings[-1][-1]:
                rings[-1].append(vertex)
                continue
        rings.append([vertex])
    remaining = sorted((from_rings([np.array(ring)]) for ring in rings), key=lambda ring: -ring.envelope.area)
    for ring in remaining:
        check_outline(ring)
    while remaining:
        shell, *others = remaining
        inside = shapely.intersects(shell, others) & ~shapely.touches(shell, others)
        yield shapely.Polygon(shell.exterior, [o.exterior for o, i in zip(others, inside, strict=True) if i])
        remaining = [other for other, is_hole in zip(others, inside, strict=True) if not is_hole]


def _vertices(data: bytes, coordinates: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    words = set(re.findall(r"\w+", data[:10_000].decode("utf-8", "replace").casefold()))
    named = [axes for axes in (coordinates, *_USUAL_AXES) if {axis.casefold() for axis in axes} <= words]
    axes = named[0] if named else coordinates
    table = read_table(data, axes, optional=["ring"], headerless=True)
    vertices = np.column_stack([table[axis] for axis in axes])
    return vertices, table.get("ring", np.zeros(len(vertices)))


def _wkt(text: str) -> Iterator[shapely.Polygon]:
    text = re.sub(r"(?im)^\s*#.*$|SRID=\d+;", "", text)
    for record in filter(None, re.split(r"(?<=\))[\s;\"]*\n(?=[\s\"]*[A-Za-z])", text.strip())):
        try:
            geometry = shapely.from_wkt(record.strip(' \t\n\r";'), on_invalid="fix") or shapely.from_wkt(
                record
            )
        except (shapely.errors.ShapelyError, NotImplementedError) as error:
            reason = str(error).strip()
            raise InputError(
                f"not valid WKT ({reason:.200}); expected POLYGON ((0 0, 1 0, 0 1, 0 0))"
            ) from None
        yield from _polygons_in(geometry.__geo_interface__)


def _geojson(text: str) -> Iterator[shapely.Polygon]:
    try:
        yield from _polygons_in(json.loads(text))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"not valid JSON ({error}); export it again as GeoJSON") from None


def _polygons_in(item: Any) -> Iterator[shapely.Polygon]:
    if isinstance(item, list):
        for member in item:
            yield from _polygons_in(member)
    elif isinstance(item, dict):
        kind, coordinates = str(item.get("type")).strip().lower(), item.get("coordinates")
        if kind == "polygon" and coordinates != ():
            yield _polygon(coordinates)
        elif kind == "multipolygon":
            yield from map(_polygon, coordinates if isinstance(coordinates, list | tuple) else [coordinates])
        elif kind == "linestring" and isinstance(coordinates, list | tuple) and len(coordinates) > 3:
            if coordinates[0] == coordinates[-1]:
                yield _polygon([coordinates])
        else:
            yield from _polygons_in([item.get(key) for key in ("features", "geometry", "geometries")])


def _polygon(rings: Any) -> shapely.Polygon:
    try:
        arrays = [np.array(ring, float)[:, [0, 1]] for ring in rings]  # a height is dropped
    except TypeError, ValueError, IndexError:
        arrays = []
    if not arrays:
        raise InputError(f"a polygon's coordinates must be a list of rings of [x, y], but are {rings!r:.100}")
    return from_rings(arrays)

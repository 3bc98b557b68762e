"""Outlines from CSV, GeoJSON and WKT files."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import Any

import numpy as np
import shapely

from pdebench.errors import InputError, note, utf8_only
from pdebench.geometry.polygon import MAX_VERTICES, check_outline, from_rings, returns_to_start
from pdebench.tabular import joined, read_chunks

MAX_BYTES = 20_000_000
MAX_RINGS = 5000
_USUAL_AXES = (("x", "y"), ("lon", "lat"), ("lng", "lat"), ("longitude", "latitude"), ("easting", "northing"))


def read_outline(name: str, data: bytes, coordinates: Sequence[str]) -> shapely.Geometry:
    """The file's ending gives its format. Several polygons in one file are joined."""
    if len(data) > MAX_BYTES:
        raise InputError(f"it has {len(data):,} bytes, and an outline's limit is {MAX_BYTES:,}; simplify it")
    with utf8_only():
        text = data.decode("utf-8-sig")
    if reader := {".geojson": _geojson, ".json": _geojson, ".wkt": _wkt}.get(PurePath(name).suffix.lower()):
        parts = [*_within_limit(reader(text))]
        polygons = [part for part in parts if isinstance(part, shapely.Polygon)]
        polygons += _nested([*_rings_of([part for part in parts if isinstance(part, shapely.LineString)])])
    else:
        polygons = [*_nested(_csv_rings(data, _axes(text, coordinates)))]
    if not polygons:
        raise InputError("the file holds no polygon; points and open lines enclose nothing")
    for polygon in polygons:
        check_outline(polygon)
    for inner in np.unique(shapely.STRtree(polygons).query(polygons, "contains_properly")[1]):
        place = _place(polygons[inner].exterior.coords[0])
        note(f"the outline through {place} lies within a polygon and changes nothing; is it meant as a hole?")
    return polygons[0] if len(polygons) == 1 else shapely.union_all(polygons)


def _check_size(vertices: int, rings: int = 0) -> None:
    """Before any work on them. Until they are joined, vertices may stand twice."""
    if vertices > 2 * MAX_VERTICES or rings > MAX_RINGS:
        raise InputError(
            f"an outline is limited to {MAX_VERTICES:,} vertices in {MAX_RINGS:,} rings; simplify it"
        )


def _within_limit(parts: Iterator[shapely.Geometry]) -> Iterator[shapely.Geometry]:
    vertices = polygons = 0
    for part in parts:
        vertices, polygons = vertices + shapely.get_num_coordinates(part), polygons + (part.area > 0)
        _check_size(vertices, polygons)
        yield part


def _place(vertex: Any) -> str:
    return f"({vertex[0]:.6g}, {vertex[1]:.6g})"


def _nested(rings: Sequence[Any]) -> Iterator[shapely.Polygon]:
    """A ring inside another is a hole, and one inside a hole is an island."""
    _check_size(0, len(rings))
    discs = sorted((from_rings([np.array(ring)]) for ring in rings), key=lambda ring: -ring.envelope.area)
    tree = shapely.STRtree(discs)
    holes: dict[int, list[shapely.LinearRing]] = {}
    for index, disc in enumerate(discs):
        check_outline(disc)
        met = tree.query(disc, "intersects")
        around = (own for own in np.sort(met[met < index])[::-1] if not disc.touches(discs[own]))
        if (parent := next(around, None)) in holes:
            holes[parent].append(disc.exterior)
        else:
            holes[index] = []
    return (shapely.Polygon(discs[index].exterior, own) for index, own in holes.items())


def _rings_of(lines: list[shapely.LineString]) -> Iterator[np.ndarray]:
    """Drawing programs export an outline as separate strokes."""
    strokes = shapely.MultiLineString([line for line in lines if not line.is_closed])
    for line in [
        *(line for line in lines if line.is_closed),
        *shapely.get_parts(shapely.line_merge(strokes)),
    ]:
        vertices = shapely.get_coordinates(line)
        if len(vertices) > 3 and returns_to_start(vertices):
            yield vertices
        else:
            note(f"the line from {_place(vertices[0])} to {_place(vertices[-1])} is open, and is left out")


def _axes(text: str, coordinates: Sequence[str]) -> Sequence[str]:
    words = set(re.findall(r"\w+", text[:10_000].casefold()))
    named = (axes for axes in (coordinates, *_USUAL_AXES) if {axis.casefold() for axis in axes} <= words)
    return next(named, coordinates)


def _csv_rings(data: bytes, axes: Sequence[str]) -> list[list[tuple[float, ...]]]:
    """A ring ends where it returns to its first vertex, or where the column `ring` changes."""
    chunks = []
    for chunk in read_chunks(io.BytesIO(data), axes, ["ring"], headerless=True):
        chunks.append(chunk)
        _check_size(sum(len(own[axes[0]]) for own in chunks))
    table = joined(chunks)
    vertices = np.column_stack([table[axis] for axis in axes])
    labels = table.get("ring", np.zeros(len(vertices)))
    rings: list[list[tuple[float, ...]]] = []
    for index, vertex in enumerate(map(tuple, vertices.tolist())):
        if rings and labels[index] == labels[index - 1]:
            if vertex == rings[-1][-1]:
                continue
            if len(rings[-1]) < 4 or rings[-1][0] != rings[-1][-1]:
                rings[-1].append(vertex)
                continue
        rings.append([vertex])
    return rings


def _wkt(text: str) -> Iterator[shapely.Geometry]:
    text = re.sub(r"(?im)^\s*#.*$|SRID=\d+;", "", text.replace("\r", "\n"))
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
        _check_size(shapely.get_num_coordinates(geometry))
        yield from _parts_in(geometry.__geo_interface__)


def _geojson(text: str) -> Iterator[shapely.Geometry]:
    try:
        yield from _parts_in(json.loads(text))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"not valid JSON ({error}); export it again as GeoJSON") from None


def _parts_in(item: Any) -> Iterator[shapely.Geometry]:
    """Polygons and lines. An empty one, which GIS programs write for a feature without a shape, is none."""
    if isinstance(item, list):
        for member in item:
            yield from _parts_in(member)
    elif isinstance(item, dict):
        kind, coordinates = str(item.get("type")).strip().lower(), item.get("coordinates")
        is_many = kind.startswith("multi") and isinstance(coordinates, list | tuple)
        members = [own for own in (coordinates if is_many else [coordinates]) if own not in ([], (), [[]])]
        match kind.removeprefix("multi"):
            case "polygon":
                yield from (from_rings(_arrays(own)) for own in members)
            case "linestring" | "linearring":
                yield from (shapely.LineString(_arrays([own])[0]) for own in members)
            case "point":
                pass
            case _ if coordinates is not None:
                raise InputError(f"a geometry of type {item.get('type')!r:.40} is not read; use Polygon")
            case _:
                yield from _parts_in([item.get(key) for key in ("features", "geometry", "geometries")])


def _arrays(rings: Any) -> list[np.ndarray]:
    try:
        _check_size(sum(map(len, rings)), len(rings))
        arrays = [np.array(ring, float)[:, [0, 1]] for ring in rings]  # a height is dropped
    except InputError:
        raise
    except TypeError, ValueError, IndexError:
        arrays = []
    if not arrays or not all(len(ring) > 1 and np.isfinite(ring).all() for ring in arrays):
        raise InputError(f"coordinates must be a list of rings of [x, y], but are {rings!r:.100}")
    return arrays

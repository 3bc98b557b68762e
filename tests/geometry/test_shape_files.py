import json

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from shape_specs import ball, box, combined, cube, layout_of, level_set, polygon, sobol

from pdebench.errors import InputError, noting
from pdebench.geometry.polygon_files import read_outline

SHELL = [[0, 0], [4, 0], [4, 2], [0, 2], [0, 0]]
HOLE = [[1, 1], [1.5, 1], [1.5, 1.5], [1, 1.5], [1, 1]]
GEOMETRY = {"type": "Polygon", "coordinates": [SHELL, HOLE]}
WKT = "POLYGON ((0 0, 4 0, 4 2, 0 2, 0 0), (1 1, 1.5 1, 1.5 1.5, 1 1.5, 1 1))"


def shaped(kind, coordinates):
    return {"type": kind, "coordinates": coordinates}


def rows(vertices, pattern="{0},{1}\n"):
    return "".join(pattern.format(*vertex) for vertex in vertices)


def from_file(name, content, shape="polygon"):
    data = content.encode() if isinstance(content, str) else content
    return layout_of(3 if shape == "stl" else 2, {"shape": shape, "file": name}, files={name: data})


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "x,y\n" + rows(SHELL + HOLE)),
        ("a.csv", rows(HOLE + SHELL[::-1])),
        ("a.csv", "ring,Y,X\n" + rows(SHELL[:-1], "0,{1},{0}\n") + rows(HOLE[:-1], "1,{1},{0}\n")),
        ("a.csv", "lat,lon\n" + rows(SHELL + HOLE, "{1},{0}\n")),
        ("a.CSV", "\ufeffPlate\r\n\r\n" + rows(SHELL + HOLE, "{0};{1}\r\n").replace(".", ",")),
        ("a.dat", "# outline\n" + rows(SHELL + HOLE, "  {0}   {1}\n")),
        ("a.geojson", json.dumps(GEOMETRY)),
        ("a.json", json.dumps({"type": "FeatureCollection", "features": [{"geometry": GEOMETRY}]})),
        (
            "a.geojson",
            json.dumps({"type": "MultiPolygon", "coordinates": [[[[*p, 9] for p in SHELL], HOLE]]}),
        ),
        ("a.geojson", json.dumps([shaped("LineString", HOLE), shaped("LineString", SHELL)])),
        ("a.geojson", json.dumps(shaped("MultiLineString", [SHELL[:3], HOLE, SHELL[2:]]))),
        ("a.geojson", json.dumps([shaped("Polygon", []), GEOMETRY, shaped("MultiPolygon", [[]])])),
        (
            "a.geojson",
            json.dumps([GEOMETRY, shaped("MultiLineString", [SHELL, HOLE]), shaped("Point", [9, 9])]),
        ),
        ("a.wkt", "LINEARRING (0 0, 4 0, 4 2, 0 2, 0 0)\rLINESTRING (1 1, 1.5 1, 1.5 1.5, 1 1.5, 1 1)"),
        ("a.wkt", WKT),
        ("a.wkt", "\ufeffSRID=4326;" + WKT.lower().replace(", ", ",\r\n")),
        ("a.wkt", WKT.replace("4 0, 4 2", "2 0, 2 2") + "\nPOLYGON ((2 0, 4 0, 4 2, 2 2, 2 0))\n"),
    ],
)
def test_every_way_to_save_a_polygon_gives_the_same_one(name, text):
    layout = from_file(name, text)
    assert layout.measure(0) == pytest.approx(7.75)
    assert layout.domain.upper.tolist() == [4, 2]
    assert layout.boundary(0, 50, sobol()).weights.sum() == pytest.approx(14)


def square(low, high):
    return [[low, low], [high, low], [high, high], [low, high], [low, low]]


@pytest.mark.parametrize(
    ("parts", "area", "told"),
    [
        ([shaped("Polygon", [square(0, 1)]), shaped("MultiLineString", [square(2, 4)])], 5, None),
        ([shaped("LineString", square(k, 10 - k)) for k in (2, 0, 1)], 100 - 64 + 36, None),
        ([shaped("Polygon", [square(0, 4)]), shaped("LineString", square(1, 2))], 16, "meant as a hole"),
        ([shaped("Polygon", [square(0, 4)]), shaped("LineString", square(1, 2)[:-1])], 16, "is open"),
    ],
)
def test_every_line_of_a_drawing_is_used_or_named(parts, area, told):
    with noting() as notes:
        assert from_file("a.json", json.dumps(parts)).measure(0) == pytest.approx(area)
    assert [told in note for note in notes] == [True] * bool(told)


@given(st.permutations(range(5)), st.integers(1, 5), st.booleans())
def test_rings_nest_alike_in_every_format(order, count, is_reversed):
    rings = [square(k, 10 - k)[:: -1 if is_reversed else 1] for k in order if k < count]
    area = sum((-1) ** k * (10 - 2 * k) ** 2 for k in range(count))
    texts = {"a.csv": rows(sum(rings, [])), "a.json": json.dumps(shaped("MultiLineString", rings))}
    assert [read_outline(name, text.encode(), "xy").area for name, text in texts.items()] == [area] * 2


def test_a_polygon_of_5000_vertices_whose_last_repeats_the_first_but_for_rounding():
    turns = np.linspace(0, 2 * np.pi, 5001)
    layout = from_file("a.csv", rows(np.c_[np.cos(turns), np.sin(turns)]))
    assert layout.measure(0) == pytest.approx(2500 * np.sin(turns[1]))
    assert sum(len(facing.piece.between_kinks()) for facing in layout.partition.outline(0)) == 5000


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "0,0\n1,1\n1,0\n0,1\n", r"a.csv: the polygon crosses or touches itself at \(0.5, 0.5\)"),
        ("a.csv", "0,0\n1,1\n2,2\n", "no area"),
        ("a.csv", "0,0\n1,1\n", "3 or more"),
        ("a.csv", "0,O\n1,1\n1,0\n0,1\n", "line 1"),
        ("a.csv", "x,y\n0,0\n1,\n0,1\n", "line 3, column 'y'"),
        ("a.wkt", "POLYGON ((0 0, 1 0, 0 1", "not valid WKT"),
        ("a.wkt", "POLYGON ((0 0, 1 1, 1 0, 0 1, 0 0))", "crosses"),
        ("a.wkt", "POINT (0 0)", "no polygon"),
        ("a.wkt", "POLYGON EMPTY", "no polygon"),
        ("a.wkt", "", "no polygon"),
        ("a.geojson", json.dumps([GEOMETRY, shaped("Polygone", [SHELL])]), "'Polygone' is not read"),
        ("a.wkt", f"# côté\n{WKT}".encode("cp1252"), "save it as UTF-8"),
        ("a.geojson", "{'type': 1}", "not valid JSON"),
        ("a.geojson", json.dumps({"type": "Polygon", "coordinates": SHELL}), "list of rings"),
        ("a.geojson", json.dumps({"type": "Polygon", "coordinates": [HOLE, SHELL]}), "Holes must lie"),
    ],
)
def test_a_faulty_outline_is_refused_with_the_cause(name, text, message):
    with pytest.raises(InputError, match=message):
        from_file(name, text)


@pytest.mark.parametrize("form", ["stl", "stl_ascii"])
@pytest.mark.parametrize("size", [0.1, 1e-9])
def test_an_stl_with_a_cavity_and_triangles_wound_either_way(form, size):
    mesh = trimesh.creation.box([2 * size] * 3) + trimesh.creation.box([size] * 3)
    mesh.faces[::3] = mesh.faces[::3, ::-1]
    layout = from_file("a.stl", mesh.export(file_type=form), "stl")
    cloud = layout.boundary(0, 300, sobol())
    assert layout.measure(0) == pytest.approx(7 * size**3, rel=1e-2, abs=0)
    assert set((cloud.points * cloud.normals).sum(axis=1)) == {size, -size / 2}


def two_cubes(shift, size=1):
    mesh = trimesh.creation.box([1] * 3) + trimesh.creation.box([size] * 3).apply_translation(shift)
    return mesh.export(file_type="stl")


@pytest.mark.parametrize(
    ("shift", "area"), [([2, 0, 0], 12), ([1, 0, 0], 10), ([1, 0.2, 0.1], 12 - 2 * 0.72), ([1, 1, 0], 12)]
)
def test_bodies_of_an_stl_that_touch_are_one_solid(shift, area):
    layout = from_file("a.stl", two_cubes(shift), "stl")
    cloud = layout.boundary(0, 2000, sobol())
    assert (layout.measure(0), cloud.weights.sum()) == pytest.approx((2, area), rel=2e-2)
    assert not layout.domain.contains(cloud.points + 1e-6 * cloud.normals).any()
    assert layout.domain.contains(cloud.points - 1e-6 * cloud.normals).all()


@pytest.mark.parametrize(
    ("shift", "size"), [([0.9, 0.2, 0.1], 1), ([0.5, 0, 0], 1), ([0, 0, 0], 1), ([0.25] * 3, 0.5)]
)
def test_bodies_of_an_stl_may_not_overlap(shift, size):
    with pytest.raises(InputError, match="overlap"):
        from_file("a.stl", two_cubes(shift, size), "stl")


def test_an_stl_may_have_any_name_and_bytes_after_its_end():
    binary, text = (trimesh.creation.box().export(file_type=form) for form in ("stl", "stl_ascii"))
    named = text.replace("solid", "solid Gehäuse", 1).encode("cp1252")
    for content in (binary + b"\r\n", b"solid" + binary[5:] + b"\0", named, text.upper().replace("\n", "\r")):
        assert from_file("a.stl", content, "stl").measure(0) == pytest.approx(1, rel=1e-2)
    with pytest.raises(InputError, match="not a complete STL"):
        from_file("a.stl", text + "\n" + text[: len(text) // 2], "stl")


def test_an_open_or_broken_stl_is_refused():
    mesh = trimesh.creation.box()
    whole = mesh.export(file_type="stl")
    mesh.update_faces(np.arange(11))
    with pytest.raises(InputError, match="a.stl: the surface is open: 3 edges"):
        from_file("a.stl", mesh.export(file_type="stl"), "stl")
    for broken in (
        whole[:-30],
        b"",
        b"solid a\nendsolid a\n",
        b"solid a\nvertex 1 2\nendsolid",
        bytes(range(256)),
    ):
        with pytest.raises(InputError, match="not a complete STL"):
            from_file("a.stl", broken, "stl")


def deeply_nested(depth):
    return cube(2) if depth == 0 else combined("union", deeply_nested(depth - 1))


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (combined("difference", ball([0, 0], 1), cube(2)), "the difference is empty"),
        (combined("difference", cube(2), cube(2)), "the difference is empty"),
        (combined("intersection", cube(2), box([1, 0], [2, 1])), "do not overlap"),
        (level_set("x^2 + 1", 2), "nowhere negative"),
        (level_set("x^2 + y^2 < 1", 2), "is a test"),
        (level_set("max(x^2 + y^2 - 0.8, 1e-6 - abs(x + 2*y - 0.1))", 2), "too small or thin"),
        (level_set("max(x^2 + y^2 - 0.8, 1e-16 - (x - 0.1)^2 - y^2)", 2), "too small or thin"),
        (level_set("floor(x) + 0.5", 2), "jumps or is flat"),
        (cube(3), r"lower: expected one number for each coordinate \(x, y\)"),
        (box([0, 1], [1, 1]), "y goes from 1 to 1"),
        (box([0, 0], [1, np.inf]), "finite"),
        (ball([0, 0], -1), "radius: must be positive"),
        (ball([0, 0], "x"), "radius: 'x' must be one finite number"),
        (
            combined("union", cube(2), {"shape": "ball", "centre": [0, 0]}),
            r"of\[1\]: .*Did you mean 'center'",
        ),
        ({"shape": "ball", "center": [0, 0]}, "'radius' is missing"),
        ({"shape": "circle"}, "unknown shape 'circle'.*ball"),
        ({"shape": "polar", "center": [0, 0], "radius": "cos(theta)"}, "is -1 at theta = 3.142"),
        ({"shape": "polar", "center": [0, 0], "radius": "1 + theta"}, "does not close"),
        ({"shape": "polar", "center": [0, 0], "radius": "2 + x"}, "theta and constants only"),
        ({"shape": "stl", "file": "a.stl"}, "needs 3 coordinates"),
        ({"shape": "polygon", "file": "a.csv"}, "'a.csv' was not found"),
        (polygon([0, 0, 1, 0, 0, 1]), "expected a list of points"),
        (cube(2, name="all"), "cannot name a shape"),
        (combined("union", *[cube(2)] * 2000), "at most 2,000"),
        (deeply_nested(25), "at most 20 deep"),
        ("box", "expected a mapping"),
    ],
)
def test_a_faulty_shape_is_refused_with_the_cause(spec, message):
    with pytest.raises(InputError, match=message):
        layout_of(2, spec)

"""Random nested shapes against shapely, on a coarse lattice so that edges and corners often coincide."""

from functools import reduce

import numpy as np
import pytest
import shapely
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from shape_specs import ball, box, combined, layout_of, polygon, sobol

positions = st.tuples(st.integers(-3, 3), st.integers(-3, 3)).map(lambda pair: np.array(pair) / 10)
sizes = st.integers(2, 7).map(lambda size: size / 10)
simple = st.one_of(
    st.builds(lambda corner, width, height: box(corner, corner + [width, height]), positions, sizes, sizes),
    st.builds(ball, positions, sizes),
    st.builds(
        lambda corner, size: polygon(corner + size * np.array([[0, 0], [0, 1], [1, 0]])), positions, sizes
    ),
)
kinds = st.sampled_from(["union", "intersection", "difference"])
nested = st.recursive(simple, lambda inner: st.builds(combined, kinds, inner, inner), max_leaves=5)


def drawn(spec):
    if spec["shape"] == "box":
        return shapely.box(*spec["lower"], *spec["upper"])
    if spec["shape"] == "ball":
        return shapely.Point(spec["center"]).buffer(spec["radius"], quad_segs=256)
    if spec["shape"] == "polygon":
        return shapely.Polygon(spec["vertices"])
    return overlay(spec["shape"], *map(drawn, spec["of"]))


def overlay(kind, *parts):
    result = reduce(lambda a, b: getattr(shapely, kind)(a, b, grid_size=1e-9), parts)
    return shapely.MultiPolygon([part for part in shapely.get_parts(result) if part.area > 1e-7])


@settings(max_examples=60)
@given(nested, nested)
def test_regions_of_nested_shapes_agree_with_shapely(domain, region):
    assume(drawn(domain).area > 1e-3 and drawn(region).area > 1e-3)
    layout = layout_of(2, domain, region)
    pieces = [overlay(kind, drawn(domain), drawn(region)) for kind in ("intersection", "difference")]
    for index, piece in enumerate(pieces):
        assert layout.measure(index) == pytest.approx(piece.area, abs=2e-5)
        if piece.area < 1e-3:
            continue
        assert (
            shapely.distance(piece, shapely.points(layout.interior(index, 50, sobol()).points)).max() < 1e-5
        )
        outer, shared = layout.boundary(index, 50, sobol()), layout.interface(index, 1 - index, 50, sobol())
        assert outer.weights.sum() + shared.weights.sum() == pytest.approx(piece.length, abs=2e-2)
        for cloud, beyond in ((outer, -1), (shared, 1 - index)):
            assert (shapely.distance(piece.boundary, shapely.points(cloud.points)) < 1e-5).all()
            assert (layout.partition.holder(cloud.points - 1e-9 * cloud.normals) == index).all()
            assert (layout.partition.holder(cloud.points + 1e-9 * cloud.normals) == beyond).all()


lattice_boxes = st.lists(st.tuples(st.integers(0, 2), st.integers(1, 2)), min_size=3, max_size=3).map(
    lambda spans: box([start for start, _ in spans], [start + size for start, size in spans])
)


def voxels(spec):
    if spec["shape"] == "box":
        filled = np.zeros((4, 4, 4), bool)
        filled[tuple(map(slice, spec["lower"], spec["upper"], strict=True))] = True
        return filled
    first, second = map(voxels, spec["of"])
    return {"union": first | second, "intersection": first & second, "difference": first & ~second}[
        spec["shape"]
    ]


@settings(max_examples=20)
@given(st.builds(combined, kinds, st.builds(combined, kinds, lattice_boxes, lattice_boxes), lattice_boxes))
def test_nested_boxes_in_space_agree_with_counting_cells(spec):
    filled = voxels(spec)
    assume(filled.any())
    layout = layout_of(3, spec)
    faces = sum(np.diff(np.pad(filled, 1), axis=axis).sum() for axis in range(3))
    cloud = layout.boundary(0, 200, sobol())
    assert layout.measure(0) == pytest.approx(filled.sum(), rel=1e-2)
    assert cloud.weights.sum() == pytest.approx(faces, rel=1e-2)
    for side, expected in ((-1, True), (1, False)):
        cells = np.floor(cloud.points + side * 0.5 * cloud.normals).astype(int) + 1
        assert (np.pad(filled, 1)[tuple(cells.T)] == expected).all()


def plate(scale, offset):
    def at(*point):
        return offset + scale * np.array(point)

    domain = combined("difference", box(at(0, 0), at(2, 1)), ball(at(2, 1), 0.4 * scale))
    wave = f"(y - {offset})/{scale} < 0.3 + 0.1*sin(3*(x - {offset})/{scale})"
    return layout_of(2, domain, f"(x - {at(1)[0]})^2 + (y - {at(0.7)[0]})^2 < {(0.2 * scale) ** 2}", wave)


@pytest.mark.parametrize(("scale", "offset"), [(1e-6, 0), (1e-9, 3e-9), (1e6, -1e6), (1, 1e5)])
def test_moving_and_scaling_a_layout_moves_and_scales_its_points(scale, offset):
    plain, moved = plate(1, 0), plate(scale, offset)
    assert moved.touching() == plain.touching() == [(0, 2), (1, 2)]
    for region in range(3):
        assert moved.measure(region) == pytest.approx(plain.measure(region) * scale**2, rel=1e-6, abs=0)
        assert len(moved.partition.outline(region)) == len(plain.partition.outline(region))
    for sample in (
        lambda layout: layout.interior(2, 100, sobol()),
        lambda layout: layout.boundary(2, 100, sobol()),
        lambda layout: layout.interface(0, 2, 100, sobol()),
        lambda layout: layout.interface(2, 1, 100, sobol()),
    ):
        np.testing.assert_allclose((sample(moved).points - offset) / scale, sample(plain).points, atol=1e-6)
        np.testing.assert_allclose(sample(moved).normals, sample(plain).normals, atol=1e-5)

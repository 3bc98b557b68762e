from math import pi

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from shape_specs import L_SHAPE, ball, box, combined, cube, layout_of, polygon, sobol

from pdebench.geometry.cloud import Near


def angles_by_place(corners):
    return {tuple(corner.point.round(12)): round(corner.interior_angle / pi, 7) for corner in corners}


@settings(max_examples=25)
@given(st.lists(st.integers(3, 10), min_size=3, max_size=50), st.booleans())
def test_the_corners_of_a_polygon_are_its_vertices_and_turn_once_round(radii, clockwise):
    turns = 2 * pi * np.arange(len(radii)) / len(radii) * (-1 if clockwise else 1)
    vertices = np.array(radii)[:, None] * np.c_[np.cos(turns), np.sin(turns)]
    layout = layout_of(2, polygon(vertices))
    corners = layout.corners(0)
    assert sum(pi - corner.interior_angle for corner in corners) == pytest.approx(2 * pi, abs=2e-3)
    for point, bisector, _, reach in corners:
        assert abs(vertices - point).max(axis=1).min() < 1e-11
        ray = point + np.array([-1e-3, 1e-3, 0.999 * min(reach, 100)])[:, None] * bisector
        assert layout.locate(ray).tolist() == [0, -1, -1]


def test_an_interface_makes_corners_where_it_meets_the_boundary():
    layout = layout_of(2, L_SHAPE, "y < x - 1")
    assert angles_by_place(layout.corners(0)) == {(1, 0): 0.25, (0, -1): 0.25, (1, -1): 0.5}
    assert angles_by_place(layout.corners(1))[0, 0] == 1.5


def test_curves_that_join_smoothly_make_no_corner():
    stadium = combined("union", cube(2), ball([1, 0], 1), ball([-1, 0], 1))
    assert layout_of(2, stadium).corners(0) == []
    assert layout_of(2, cube(2), "x^4 + y^4 < 0.3").corners(0) == []


def test_the_corners_of_formulas_are_found():
    diamond = layout_of(2, cube(2), "abs(x) + abs(y - 0.01) < 0.5")
    assert angles_by_place(diamond.corners(0)) == dict.fromkeys(
        [(0.5, 0.01), (-0.5, 0.01), (0, 0.51), (0, -0.49)], 0.5
    )
    chequerboard = layout_of(2, cube(2), "x*y > 0")
    for region in (0, 1):
        assert [corner.interior_angle for corner in chequerboard.corners(region)] == pytest.approx(
            [pi / 2] * 8
        )
    clover = layout_of(2, {"shape": "polar", "center": [0, 0], "radius": "1 + abs(sin(theta - 1))"})
    assert [corner.interior_angle for corner in clover.corners(0)] == pytest.approx([1.5 * pi] * 2)


def test_the_reach_of_a_corner_ends_across_the_hole():
    layout = layout_of(2, combined("difference", cube(2), box([0, 0], [0.5, 0.2])))
    reaches = sorted(corner.reach for corner in layout.corners(0))
    assert reaches == pytest.approx([0.2 * 2**0.5] * 4 + [np.inf] * 4)


def test_junctions_lie_where_the_label_changes_on_a_smooth_edge():
    found = layout_of(2, ball([0, 0], 1)).junctions(0, lambda points, _: (points[:, 1] > 0) * 1)
    assert angles_by_place(found) == {(1, 0): 1, (-1, 0): 1}
    found = layout_of(2, cube(2)).junctions(0, lambda p, _: ((p[:, 1] == 1) & (p[:, 0] > 0.3)) * 1)
    assert angles_by_place(found) == {(0.3, 1): 1}
    assert found[0].outward_bisector.tolist() == [0, 1]


@pytest.mark.parametrize("dimension", [2, 3])
def test_holes_are_found_with_their_centres_and_sizes(dimension):
    ones = np.ones(dimension)
    cuts = [ball(-0.5 * ones, 0.1), box(0.2 * ones, 0.22 * ones), ball(ones, 0.3), box(-ones, -0.9 * ones)]
    holes = sorted(
        layout_of(dimension, combined("difference", cube(dimension), *cuts)).holes(0), key=lambda h: h.radius
    )
    np.testing.assert_allclose([hole.center for hole in holes], np.outer([0.21, -0.5, 1], ones), atol=1e-3)
    assert [hole.radius for hole in holes] == pytest.approx([0.01, 0.1, 0.3], rel=2e-2)


def test_an_inclusion_is_a_hole_of_the_region_round_it():
    layout = layout_of(2, cube(2), "r < 0.3", "r < 0.5")
    found = [
        [(hole.center.tolist(), round(hole.radius, 12)) for hole in layout.holes(region)]
        for region in range(3)
    ]
    assert found == [[], [([0, 0], 0.3)], [([0, 0], 0.5)]]


def test_points_near_a_corner_fill_each_decade_alike():
    layout = layout_of(2, combined("difference", box([0, 0], [1, 1]), ball([0, 0], 0.3)))
    near = Near(np.array([0.3, 0]), 1e-7, 1e-1)
    inside, edge = layout.interior(0, 600, sobol(), near=near), layout.boundary(0, 600, sobol(), near=near)
    for cloud in (inside, edge):
        decades = np.log10(np.linalg.norm(cloud.points - near.point, axis=1))
        assert abs(np.histogram(decades, 6, (-7, -1))[0] - 100).max() < 15
    assert (layout.locate(inside.points) == 0).all()
    assert np.minimum(edge.points[:, 1], abs(np.linalg.norm(edge.points, axis=1) - 0.3)).max() < 1e-15
    assert edge.weights.sum() == pytest.approx(0.2, rel=0.1)
    assert len(layout.boundary(0, 600, sobol(), lambda points, _: points[:, 0] == 1, near=near)) == 0

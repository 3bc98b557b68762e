from math import pi

import numpy as np
import pytest
from shape_specs import L_SHAPE, ball, box, combined, cube, layout_of, polygon, sobol


@pytest.mark.parametrize("dimension", [1, 2, 3, 6])
def test_a_cut_gives_exact_bounds_points_and_normals(dimension):
    layout = layout_of(dimension, cube(dimension), "x < 0.3")
    assert layout.touching() == [(0, 1)]
    np.testing.assert_array_equal(layout.bounds(0), [[-1] * dimension, [0.3] + [1] * (dimension - 1)])
    np.testing.assert_array_equal(layout.bounds(1), [[0.3] + [-1] * (dimension - 1), [1] * dimension])
    for first, direction in ((0, 1), (1, -1)):
        cloud = layout.interface(first, 1 - first, 40, sobol(), extra=1)
        assert (cloud.points[:, 0] == 0.3).all()
        assert (cloud.normals == direction * np.eye(dimension)[0]).all()
        assert cloud.weights.sum() == pytest.approx(2 ** (dimension - 1), rel=1e-2)


def test_a_point_belongs_to_the_first_region_that_holds_it():
    layout = layout_of(2, cube(2), "r < 0.3", "r < 0.5")
    assert layout.locate([[0, 0], [0.4, 0], [0.9, 0], [1, 1], [2, 0], [np.nan, 0]]).tolist() == [
        0,
        1,
        2,
        2,
        -1,
        -1,
    ]
    assert layout.touching() == [(0, 1), (1, 2)]
    assert len(layout.interface(0, 2, 10, sobol())) == len(layout.boundary(0, 10, sobol())) == 0
    cloud = layout.interface(1, 2, 100, sobol())
    np.testing.assert_allclose(cloud.points, 0.5 * cloud.normals, atol=1e-15)


@pytest.mark.parametrize(
    ("test", "area"),
    [
        ("x > 0 and y > 0", 1),
        ("x > 0 or y > 0", 3),
        ("not r < 0.5", 4 - pi / 4),
        ("0.2 < r and r < 0.5", 0.21 * pi),
        ("y < x", 2),
        ("x*y > 0", 2),
        ("abs(y) < 0.25", 1),
        ("y < sqrt(x + 1) - 1", 2 / 3 * 8**0.5),
        ("(x - 0.3)^4 + y^4 < 1e-12", 3.7081494e-6),
        ("x < 5", 4),
        ("x > 5", 0),
        ("x > 1", 0),
        ("1 > 2", 0),
    ],
)
def test_inequalities_give_the_right_areas(test, area):
    layout = layout_of(2, cube(2), test)
    assert layout.measure(0) == pytest.approx(area, rel=1e-4)
    assert layout.measure(1) == pytest.approx(4 - area, rel=1e-4)
    assert len(layout.interior(0, 50, sobol())) == (50 if area else 0)


def test_a_region_flush_with_the_boundary_leaves_no_sliver_of_the_rest():
    layout = layout_of(2, ball([0.1, 0], 0.7), "(x - 0.1)^2 + y^2 < 0.49 and y < 0")
    lower_arc = layout.boundary(0, 500, sobol())
    assert lower_arc.weights.sum() == pytest.approx(0.7 * pi)
    assert (layout.locate(lower_arc.points) == 0).all()
    assert layout.interface(0, 1, 10, sobol()).weights.sum() == pytest.approx(1.4)


def test_the_edge_that_a_difference_removes_is_outside():
    layout = layout_of(2, combined("difference", cube(2), box([0, 0], [1, 1])))
    assert layout.locate([[1, 0.5], [1, 1], [1, 0], [0, 0], [0.5, 0]]).tolist() == [-1, -1, 0, 0, 0]


def test_the_tip_of_a_sharp_corner_is_inside():
    sliver = polygon([[0, 0], [1, 0.3], [1, 0.31]])
    assert layout_of(2, sliver).locate([[0, 0]]).tolist() == [0]


@pytest.mark.parametrize("layer", ["0.31 < y and y < 0.31001", box([-2, 0.31], [2, 0.31001])])
def test_a_thin_layer_has_ends_that_get_their_share(layer):
    layout = layout_of(2, cube(2), layer)
    assert layout.measure(0) == pytest.approx(2e-5, rel=1e-4)
    assert layout.boundary(0, 20, sobol()).weights.sum() == pytest.approx(2e-5, rel=1e-4)
    assert len(layout.interior(0, 1000, sobol())) == 1000


def test_a_thin_layer_in_space_has_sides():
    layout = layout_of(3, cube(3), "0.31 < z and z < 0.31001")
    assert layout.measure(0) == pytest.approx(4e-5, rel=1e-2)
    assert layout.boundary(0, 2000, sobol()).weights.sum() == pytest.approx(8e-5, rel=1e-2)


@pytest.mark.parametrize("dimension", [2, 3])
def test_a_thin_curved_coat_is_sampled_evenly(dimension):
    layout = layout_of(dimension, cube(dimension), ball([0] * dimension, 0.5), ball([0] * dimension, 0.50001))
    cloud = layout.interior(1, 4000, sobol())
    depths = (np.linalg.norm(cloud.points, axis=1) - 0.5) / 1e-5
    assert abs(np.histogram(depths, 4, (0, 1))[0] - 1000).max() < 100
    assert abs(cloud.points.mean(axis=0)).max() < 0.02
    assert cloud.weights.sum() == pytest.approx(pi * 1e-5, rel=1e-2)


def test_the_short_edges_of_a_slender_box_get_as_many_points_as_the_long_ones():
    cloud = layout_of(2, box([0, 0], [1, 1e-4])).boundary(0, 400, sobol())
    short = cloud.normals[:, 0] != 0
    assert short.sum() == 200
    assert cloud.weights[short].sum() == pytest.approx(2e-4)


@pytest.mark.parametrize("dimension", [2, 3])
def test_parts_of_the_boundary_are_chosen_by_name_or_by_position(dimension):
    holes = combined("union", ball([0] * dimension, 0.2, name="bore")) | {"name": "holes"}
    layout = layout_of(dimension, combined("difference", cube(dimension, name="plate"), holes))
    assert layout.boundary_names == ["plate", "holes", "bore"]
    bore = layout.boundary(0, 99, sobol(), lambda _, names: np.array([n == {"bore", "holes"} for n in names]))
    np.testing.assert_allclose(bore.points, -0.2 * bore.normals, atol=1e-15)
    strip = layout.boundary(0, 99, sobol(), lambda p, _: (p[:, 0] == 1) & (abs(p[:, 1] - 0.3) < 0.01))
    assert len(bore) == len(strip) == 99
    assert strip.weights.sum() == pytest.approx(0.02 * 2 ** (dimension - 2), rel=2e-2)
    assert len(layout.boundary(0, 99, sobol(), lambda p, _: p[:, 0] == 0.99)) == 0


def test_a_line_has_just_its_two_ends_unless_time_is_drawn_too():
    layout = layout_of(1, box(0, 3))
    ends = layout.boundary(0, 100, sobol())
    assert (ends.points.ravel().tolist(), ends.normals.ravel().tolist()) == ([0, 3], [-1, 1])
    assert np.bincount(layout.boundary(0, 100, sobol(), extra=1).points[:, 0] > 0).tolist() == [50, 50]


def test_a_warped_draw_warps_the_density():
    layout, draw = layout_of(2, L_SHAPE), sobol()
    points = layout.interior(0, 1000, lambda count, dimension: 1 - draw(count, dimension) ** 3).points
    assert len(points) == 1000
    assert np.median(points.max(axis=1)) > 0.7


def test_a_plate_with_many_overlapping_and_separate_holes():
    holes = [ball([x, y], 0.05) for x in np.linspace(-0.8, 0.8, 5) for y in np.linspace(-0.8, 0.8, 5)]
    layout = layout_of(2, combined("difference", cube(2), *holes, holes[0]))
    assert layout.measure(0) == pytest.approx(4 - 25 * pi * 0.05**2)
    assert layout.boundary(0, 500, sobol()).weights.sum() == pytest.approx(8 + 25 * pi * 0.1)
    assert len(layout.holes(0)) == 25

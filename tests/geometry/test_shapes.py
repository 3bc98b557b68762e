"""Each shape against its own formula: a function that is negative inside, its volume and its area."""

from math import gamma, pi

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.integrate import quad
from scipy.special import ellipe, elliprg
from shape_specs import L_SHAPE, ball, box, combined, cube, layout_of, level_set, polygon, sobol

from pdebench.geometry.draws import make_draw


def norm(points, order=2):
    return np.linalg.norm(points, order, axis=1)


def flower(p):
    return norm(p) - 0.5 - np.sin(5 * np.arctan2(p[:, 1], p[:, 0])) / 7


def l_shape(p):
    return np.maximum(norm(p, np.inf) - 1, p.min(axis=1))


def ball_volume(d):
    return pi ** (d / 2) / gamma(d / 2 + 1)


FLOWER = quad(lambda a: np.hypot(0.5 + np.sin(5 * a) / 7, 5 * np.cos(5 * a) / 7), 0, 2 * pi, limit=200)[0]
SQUARE = [[-1, -1], [1, -1], [1, 1], [-1, 1]]
FILES = {"cube.stl": trimesh.creation.box([2, 2, 2]).export(file_type="stl")}
# name: dimension, shape, function, volume, area
SHAPES = {
    **{f"cube {d}": (d, cube(d), lambda p: norm(p, np.inf) - 1, 2**d, d * 2**d) for d in (1, 2, 3, 10)},
    **{
        f"ball {d}": (d, ball([0] * d, 1), lambda p: norm(p) - 1, ball_volume(d), d * ball_volume(d))
        for d in (1, 2, 3, 4, 5, 8)
    },
    "ellipse": (
        2,
        {"shape": "ellipsoid", "center": [1, 2], "semi_axes": [2, "1/2"]},
        lambda p: norm((p - [1, 2]) / [2, 0.5]) - 1,
        pi,
        8 * ellipe(1 - 1 / 16),
    ),
    "ellipsoid": (
        3,
        {"shape": "ellipsoid", "center": [0, 0, 0], "semi_axes": [0.7, 0.5, 0.3]},
        lambda p: norm(p / [0.7, 0.5, 0.3]) - 1,
        0.14 * pi,
        4 * pi * 0.105 * elliprg(0.7**-2, 0.5**-2, 0.3**-2),
    ),
    "polar": (
        2,
        {"shape": "polar", "center": [0, 0], "radius": "0.5 + sin(5*theta)/7"},
        flower,
        pi * (0.25 + 1 / 98),
        FLOWER,
    ),
    "clockwise polygon": (2, L_SHAPE, l_shape, 3, 8),
    "polygon with a hole": (
        2,
        polygon(SQUARE, holes=[(np.array(SQUARE) / 2).tolist()]),
        lambda p: abs(norm(p, np.inf) - 0.75) - 0.25,
        3,
        12,
    ),
    "level set with corners": (2, level_set("abs(x) + abs(y) - 1", 2), lambda p: norm(p, 1) - 1, 2, 32**0.5),
    "level set of a flower": (
        2,
        level_set("r - 0.5 - sin(5*atan2(y, x))/7", 2, 1),
        flower,
        pi * (0.25 + 1 / 98),
        FLOWER,
    ),
    "level set cut by its box": (2, level_set("min(x, y)", 2, 1), l_shape, 3, 8),
    "level set on a line": (1, level_set("x^4 - 1", 1), lambda p: norm(p) - 1, 2, 2),
    "torus": (
        3,
        level_set("(r - 1)^2 + z^2 - 0.09", 3),
        lambda p: np.hypot(norm(p[:, :2]) - 1, p[:, 2]) - 0.3,
        0.18 * pi**2,
        1.2 * pi**2,
    ),
    "stl": (3, {"shape": "stl", "file": "cube.stl"}, lambda p: norm(p, np.inf) - 1, 8, 24),
    "touching boxes": (2, combined("union", box([-1, -1], [1, 0]), box([-1, 0], [0, 1])), l_shape, 3, 8),
    "box less a flush box": (2, combined("difference", cube(2), box([0, 0], [1, 1])), l_shape, 3, 8),
    "shell": (
        3,
        combined("difference", ball([0] * 3, 1), ball([0] * 3, 0.5)),
        lambda p: abs(norm(p) - 0.75) - 0.25,
        7 * pi / 6,
        5 * pi,
    ),
    "nested, in space": (
        3,
        combined(
            "difference",
            combined("intersection", ball([0] * 3, 1), box([-2, -2, 0], [2, 2, 2])),
            ball([0] * 3, 0.5),
        ),
        lambda p: np.maximum(abs(norm(p) - 0.75) - 0.25, -p[:, 2]),
        7 * pi / 12,
        3.25 * pi,
    ),
}


@pytest.fixture(scope="module", params=SHAPES)
def case(request):
    dimension, spec, *facts = SHAPES[request.param]
    return layout_of(dimension, spec, files=FILES), *facts


@settings(max_examples=6)
@given(name=st.sampled_from(["uniform", "sobol", "grid"]), count=st.integers(1, 300), extra=st.integers(0, 1))
def test_interior_points_are_inside(case, name, count, extra):
    layout, function, *_ = case
    cloud = layout.interior(0, count, make_draw(name, np.random.default_rng(count)), extra)
    assert cloud.extra.shape == (count, extra)
    assert (function(cloud.points) <= 0).all()
    assert (layout.locate(cloud.points) == 0).all()


@settings(max_examples=6)
@given(name=st.sampled_from(["uniform", "sobol", "grid"]), count=st.integers(1, 300))
def test_boundary_points_lie_on_the_boundary_and_normals_point_out(case, name, count):
    layout, function, *_ = case
    cloud = layout.boundary(0, count, make_draw(name, np.random.default_rng(count)), extra=1)
    assert len(cloud) == count
    assert abs(function(cloud.points)).max() < 1e-14
    assert (layout.locate(cloud.points) == 0).all()
    steps = 1e-7 * np.eye(layout.domain.dimension)
    slopes = np.stack([function(cloud.points + step) - function(cloud.points - step) for step in steps], 1)
    np.testing.assert_allclose(cloud.normals, slopes / norm(slopes)[:, None], atol=1e-6)


def test_measures_are_right(case):
    layout, _, volume, area = case
    accuracy = 1e-4 if layout.domain.dimension <= 2 else 1e-2
    assert layout.interior(0, 100, sobol()).weights.sum() == pytest.approx(volume, rel=accuracy)
    surface = layout.boundary(0, 65_536, sobol())
    assert surface.weights.sum() == pytest.approx(area, rel=accuracy)
    # The divergence theorem holds only if the weights are right locally too.
    flux = surface.weights @ (surface.points[:, 0] * surface.normals[:, 0])
    assert flux == pytest.approx(volume, rel=2e-2)


def test_bounds_hold_the_shape_and_little_more(case):
    layout = case[0]
    lower, upper = layout.bounds(0)
    points = layout.boundary(0, 5000, sobol()).points
    assert ((lower <= points) & (points <= upper)).all()
    assert (np.ptp(points, axis=0) > 0.9 * (upper - lower)).all()


def test_boundary_points_typed_with_eight_digits_are_in_the_domain(case):
    layout = case[0]
    cloud = layout.boundary(0, 200, sobol())
    assert (layout.locate(np.char.mod("%.7e", cloud.points).astype(float)) == 0).all()
    assert (layout.locate(cloud.points + 1e-5 * cloud.normals) == -1).all()

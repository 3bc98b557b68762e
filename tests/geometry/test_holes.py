import numpy as np
import pytest
from shape_specs import ball, box, combined, cube, layout_of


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

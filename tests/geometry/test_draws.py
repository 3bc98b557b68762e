import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pdebench.errors import InputError
from pdebench.geometry.draws import make_draw


@given(st.sampled_from(["uniform", "sobol", "grid"]), st.integers(0, 600), st.integers(1, 12))
def test_a_draw_gives_as_many_different_points_as_asked_inside_the_cube(name, count, dimension):
    points = make_draw(name, np.random.default_rng(count))(count, dimension)
    assert points.shape == (count, dimension)
    assert ((points > 0) & (points < 1)).all()
    assert len(np.unique(points, axis=0)) == count


@given(st.integers(0, 1000), st.integers(0, 8))
def test_scrambled_sobol_points_fill_every_dyadic_box_once(seed, split):
    points = make_draw("sobol", np.random.default_rng(seed))(256, 2)
    assert len(np.unique(np.floor(points * [2**split, 2 ** (8 - split)]), axis=0)) == 256


def test_only_the_grid_repeats_itself():
    for name in ("uniform", "sobol", "grid"):
        draw = make_draw(name, np.random.default_rng(0))
        assert np.array_equal(draw(16, 2), draw(16, 2)) == (name == "grid")


def test_half_of_a_grid_is_still_spread_over_the_cube():
    points = make_draw("grid", np.random.default_rng(0))(900, 2)[:450]
    assert abs(np.histogram2d(*points.T, bins=3, range=[[0, 1]] * 2)[0] - 50).max() <= 6


def test_an_unknown_draw_is_refused():
    with pytest.raises(InputError, match="Did you mean 'sobol'"):
        make_draw("sobel", np.random.default_rng(0))

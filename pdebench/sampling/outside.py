"""A user's own sampler, held to its promise at every call."""

import numpy as np

from pdebench.errors import InputError
from pdebench.geometry.draws import RandomDraw
from pdebench.plug_ins import PlugIn

_MARGIN = 1e-15  # the built-in draws never give a face of the cube itself


def checked_sampler(own: PlugIn) -> RandomDraw:
    if not callable(draw := own()):
        raise InputError(
            f"{own.label} must return draw(rng, count, dimension), but gave a {type(draw).__name__}"
        )

    def checked(rng: np.random.Generator, count: int, dimension: int) -> np.ndarray:
        if not count * dimension:
            return np.empty((count, dimension))
        with own.blamed(f"cannot draw {count} points in {dimension} dimension(s)"):
            points = np.asarray(draw(rng, count, dimension), float)
        if points.shape != (count, dimension):
            raise InputError(
                f"{own.label} must give an array of shape {count, dimension}, but gave {points.shape}"
            )
        if not ((points >= 0) & (points <= 1)).all():
            raise InputError(f"{own.label} must give points of the unit cube, between 0 and 1")
        return points.clip(_MARGIN, 1 - _MARGIN)

    for dimension in (1, 2):  # a fault shows before anything is written
        checked(np.random.default_rng(0), 100, dimension)
    return checked

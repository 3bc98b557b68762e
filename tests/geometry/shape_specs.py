"""Short ways to write shapes and to lay them out."""

import numpy as np

from pdebench.formulas.scope import SymbolicScope
from pdebench.geometry.build import build_shape
from pdebench.geometry.draws import make_draw
from pdebench.geometry.implicit import shape_from_test
from pdebench.geometry.layout import Layout


def box(lower, upper, **more):
    return {"shape": "box", "lower": np.ravel(lower).tolist(), "upper": np.ravel(upper).tolist(), **more}


def cube(dimension, **more):
    return box([-1] * dimension, [1] * dimension, **more)


def ball(center, radius, **more):
    return {"shape": "ball", "center": np.ravel(center).tolist(), "radius": radius, **more}


def polygon(vertices, **more):
    return {"shape": "polygon", "vertices": np.asarray(vertices).tolist(), **more}


def level_set(formula, dimension, half_width=2):
    return box([-half_width] * dimension, [half_width] * dimension) | {
        "shape": "level_set",
        "formula": formula,
    }


def combined(kind, *parts):
    return {"shape": kind, "of": list(parts)}


def layout_of(dimension, domain, *regions, files=None):
    """Each region is a shape or an inequality. The rest is added as the last."""
    scope = SymbolicScope({"r": "sqrt(x^2 + y^2)"}, "xyzabcdfgh"[:dimension])
    shape = build_shape(domain, scope, files or {})
    shapes = [
        shape_from_test(scope.scalar(region), scope, shape.lower, shape.upper)
        if isinstance(region, str)
        else build_shape(region, scope, files or {})
        for region in regions
    ]
    return Layout(shape, [*shapes, None])


def sobol(seed=0):
    return make_draw("sobol", np.random.default_rng(seed))


L_SHAPE = polygon([[0, 0], [1, 0], [1, -1], [-1, -1], [-1, 1], [0, 1]])

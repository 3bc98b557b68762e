"""Random plates with notches, bores and inlays, whose shapes cross and touch in all manners."""

import numpy as np

import pdebench
from pdebench.problems.build import build_problem


def _shape(rng, size, snapped):
    """Snapped shapes lie on a grid, so that they share edges, meet at corners and touch tangentially."""
    draw = (lambda *a: np.round(rng.uniform(*a) * 4) / 4) if snapped else rng.uniform
    center, kind = draw(-1, 1, 2), rng.integers(3 if snapped else 5)
    axes = np.maximum(draw(0.1 * size, size, 2), 0.25 * snapped)
    if kind == 0:
        return {"shape": "box", "lower": (center - axes).tolist(), "upper": (center + axes).tolist()}
    if kind == 1:
        return {"shape": "ball", "center": center.tolist(), "radius": float(axes[0])}
    if kind == 2:
        angles = np.pi / 2 * np.arange(4) if snapped else np.cumsum(rng.uniform(0.5, 1.2, 5))
        vertices = center + axes * np.c_[np.cos(angles), np.sin(angles)].round(15)
        return {"shape": "polygon", "vertices": vertices.tolist()}
    if kind == 3:
        return {"shape": "ellipsoid", "center": center.tolist(), "semi_axes": axes.tolist()}
    radius = f"{axes[0]}*(1 + 0.25*cos({rng.integers(2, 6)}*theta + {rng.uniform(0, 6)}))"
    return {"shape": "polar", "center": center.tolist(), "radius": radius}


def _turned(shape, angle, digits):
    """As someone would type it, so that edges which were one now differ in their last digits."""
    matrix = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    if "of" in shape:
        return shape | {"of": [_turned(part, angle, digits) for part in shape["of"]]}
    if shape["shape"] == "ball":
        return shape | {"center": (shape["center"] @ matrix).round(digits).tolist()}
    if shape["shape"] == "box":
        (a, b), (c, d) = shape["lower"], shape["upper"]
        shape = {"shape": "polygon", "vertices": [[a, b], [c, b], [c, d], [a, d]]}
    return shape | {"vertices": (shape["vertices"] @ matrix).round(digits).tolist()}


def random_part(seed, digits=None):
    """A problem file's keys, with a smooth solution in each region. None if a region came out empty."""
    rng, snapped = np.random.default_rng(seed), seed % 3 == 0 or digits is not None
    plate = {"shape": "box", "lower": [-1, -1], "upper": [1, 1]}
    body = {"shape": "union", "of": [plate, _shape(rng, 0.9, snapped)]}
    document = {
        "coordinates": ["x", "y"],
        "domain": {"shape": "difference", "of": [body, *(_shape(rng, 0.5, snapped) for _ in range(3))]},
        "regions": {
            "inlay": {"where": _shape(rng, 0.7, snapped), "define": {"k": 7}, "exact": {"u": "sin(x + 2*y)"}},
            "plate": {"define": {"k": 1}, "exact": {"u": "exp(x)*cos(y) + x*y^2"}},
        },
        "equations": ["-div(k*grad(u)) = manufactured"],
        "interfaces": [{"conditions": ["jump(u) = manufactured", "jump(k*dn(u)) = manufactured"]}],
        "boundary": [{"where": "all", "conditions": ["dn(u) + u = manufactured"]}],
    }
    if digits:
        angle, inlay = rng.uniform(0, 1.5), document["regions"]["inlay"]
        document["domain"], inlay["where"] = (
            _turned(s, angle, digits) for s in (document["domain"], inlay["where"])
        )
    try:
        return document, build_problem(pdebench.load_problem(document))
    except pdebench.InputError:
        return None

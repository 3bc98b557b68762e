"""Data so narrow that points spread over a whole part would miss them. The formulas say where to look."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pdebench.assembly.equations import Terms
from pdebench.formulas.operations import TESTS
from pdebench.formulas.switches import centres, switches
from pdebench.formulas.symbolic import Expr, evaluate_columns, leaves
from pdebench.geometry.cloud import Cloud
from pdebench.geometry.draws import fixed_draw
from pdebench.problems.problem import Problem

_USUAL, _NEAR, _ON_SURFACE, _KEPT = 256, 1024, 20_000, 64  # points
_NEAREST, _FARTHEST = 1e-8, 0.1  # from a landmark, as shares of the span
_STANDS_OUT = 3.0  # times the range of the usual values
# What a pulse is made with. Sums and products of these would only show the same pulse again.
_SHAPERS = (*TESTS, "exp", "cosh", "tanh", "erf", "erfc", "where", "min", "max", "divide")


class Pulses(NamedTuple):
    cloud: Cloud | None  # points of the part that lie in them
    edges: list[list[float]]  # by variable, places just before and just after each


def find_pulses(problem: Problem, terms: Terms) -> Pulses:
    """A pulse is where some term of the data leaves its usual range by far, and yet stays bounded."""
    none = Pulses(None, [[] for _ in problem.variables])
    shapers = _shapers(terms)
    lower, upper = problem.bounds(terms.part.sides[0].region)
    landmarks = [
        np.union1d(centres(shapers, *own), switches(shapers, *own))
        for own in zip(problem.symbols, lower, upper, strict=True)
    ]
    if terms.part.kind == "data" or not any(map(len, landmarks)):
        return none
    cloud = terms.part.sample(_USUAL, fixed_draw)
    usual = evaluate_columns(shapers, problem.on(cloud), len(cloud))
    near, nearest = _near(problem, terms, landmarks)
    if len(cloud) < _USUAL or not len(near):
        return none
    with np.errstate(all="ignore"):
        low, high = np.quantile(usual, [0.02, 0.98], axis=0)
        values = evaluate_columns(shapers, problem.on(near), len(near))
        excess = np.maximum(low - values, values - high)
        peaks = excess.max(axis=0)
        at_landmarks = evaluate_columns(shapers, problem.on(replace(near, points=nearest)), len(near))
        is_pulse = (peaks > _STANDS_OUT * (high - low)) & (np.abs(at_landmarks) < 1e100).all(axis=0)
        inside = (excess > 1e-15 * peaks)[:, is_pulse].any(axis=1)
    if not inside.any():
        return none
    offsets, edges = (near.points - nearest)[inside], none.edges
    for axis, own in enumerate(landmarks):
        for place in own:
            reach = np.abs(offsets[nearest[inside, axis] == place, axis]).max(initial=0)
            if 0 < reach < 0.7 * _FARTHEST * (upper - lower)[axis]:
                edges[axis] += [place - 1.3 * reach, place + 1.3 * reach]
    return Pulses(near[inside][:_KEPT], edges)


def _shapers(terms: Terms) -> list[Expr]:
    nodes = leaves(terms.known, *_SHAPERS)
    return [1 / node if node.operation == "cosh" else node for node in nodes]


def _near(problem: Problem, terms: Terms, landmarks: list[np.ndarray]) -> tuple[Cloud, np.ndarray]:
    """Points of the part at all distances from the landmarks, and each point moved right onto them."""
    part, dimension = terms.part, len(problem.coordinates)
    lower, upper = problem.bounds(part.sides[0].region)
    fills_space = part.kind in ("interior", "initial")
    # A point on a surface cannot be moved in space, so many are drawn there.
    is_dense = not fills_space and dimension > 1 and any(map(len, landmarks[:dimension]))
    cloud = part.sample(_ON_SURFACE if is_dense else _NEAR, fixed_draw)
    points, nearest, rng = cloud.points.copy(), cloud.points.copy(), np.random.default_rng(0)
    for axis, own in enumerate(landmarks):
        if len(own) and (fills_space if axis < dimension else part.kind != "initial"):
            is_moved = rng.random(len(cloud)) < 0.75
            distances = _NEAREST * (_FARTHEST / _NEAREST) ** rng.random(len(cloud)) * (upper - lower)[axis]
            places = rng.choice(own, len(cloud))
            points[is_moved, axis] = (places + rng.choice([-1, 1], len(cloud)) * distances)[is_moved]
            nearest[is_moved, axis] = places[is_moved]
    is_held = np.abs(points[:, -1] - (lower + upper)[-1] / 2) <= (upper - lower)[-1] / 2 * (1 + 1e-9)
    if fills_space:
        is_held &= problem.layout.partition.holder(points[:, :dimension]) == part.sides[0].region
    return replace(cloud, points=points)[is_held], nearest[is_held]

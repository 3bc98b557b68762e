"""Narrow peaks in an equation's source, which points spread over a whole region would all but miss."""

from collections.abc import Callable

import numpy as np

from pdebench.bases.multipoles import Multipoles
from pdebench.formulas.symbolic import ZERO, Expr, evaluate_columns, substitute
from pdebench.geometry.draws import fixed_draw
from pdebench.problems.problem import Problem

_SURVEY, _ZOOM, _MOST_SOURCES = 20_000, 2000, 8
_STANDS_OUT = 20  # times the value that nine points in ten stay below


def find_sources(problem: Problem, region: int) -> list[Multipoles]:
    dimension, part = len(problem.coordinates), problem.interiors[region]
    sources = [
        substitute(c.residual, lambda leaf: ZERO if leaf.operation == "field" else leaf)
        for c in part.conditions
    ]
    sources = [source for source in sources if not source.is_constant]
    if dimension not in (2, 3) or not sources:
        return []
    survey, found = part.sample(_SURVEY, fixed_draw).points, list[Multipoles]()
    for source in sources:

        def size(points: np.ndarray, source: Expr = source) -> np.ndarray:
            known = problem.at(points) | problem.guessed
            values = np.abs(evaluate_columns([source], known, len(points))[:, 0])
            return np.where(np.isfinite(values) & (problem.locate(points) == region), values, 0)

        sizes = size(survey)
        threshold = _STANDS_OUT * np.quantile(sizes, 0.9)
        while len(found) < _MOST_SOURCES:
            for peak in found:
                sizes[np.linalg.norm(survey[:, :dimension] - peak.center, axis=1) < 4 * peak.radius] = 0
            if sizes.max() <= threshold or not (own := _measured(size, survey, sizes, dimension)):
                break
            found.append(Multipoles((2, 6, *(2,) * bool(problem.time)), *own, is_source=True))
            threshold = max(threshold, 1e-3 * sizes.max())
    return found


def _measured(
    size: Callable[[np.ndarray], np.ndarray], survey: np.ndarray, sizes: np.ndarray, dimension: int
) -> tuple[tuple[float, ...], float] | None:
    """The centre and width of the highest peak, unless it is a ridge."""
    top = survey[sizes.argmax()]
    center = top[:dimension]
    width = np.sort(np.linalg.norm(survey[sizes < sizes.max() / 2, :dimension] - center, axis=1))[:4].mean()
    offsets = 2 * fixed_draw(_ZOOM, dimension) - 1

    def around(reach: float) -> tuple[np.ndarray, np.ndarray]:
        points = center + reach * offsets
        return points, size(np.c_[points, np.tile(top[dimension:], (_ZOOM, 1))])

    for _ in range(4):
        points, values = around(2 * width)
        crest = np.maximum(values - values.max() / 2, 0)
        if not crest.any():
            return None
        center = crest @ points / crest.sum()
        width = 3 * np.sqrt(crest @ ((points - center) ** 2).sum(axis=1) / crest.sum()) + width / 20
    beyond = around(6 * width)[1][np.linalg.norm(offsets, axis=1) > 0.5]
    return (tuple(center.tolist()), float(width)) if beyond.max() < 0.2 * values.max() else None

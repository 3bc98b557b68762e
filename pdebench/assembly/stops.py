"""The values of one variable at which patches have to meet for the data's sake."""

import numpy as np

from pdebench.assembly.equations import Equations
from pdebench.formulas.features import narrowed
from pdebench.formulas.switches import switches
from pdebench.problems.problem import Kind

_MOST_LINES = 100  # of one switch in the plane, where each runs through all the domain
_SAME = 1e-9


def stops_along(equations: Equations, axis: int, without: Kind | None = None) -> list[float]:
    """Where the data switch or are singular, and round their narrow features: in the plane, those along a line.

    Parts of the kind `without` are left out.
    """
    problem, is_plane = equations.problem, len(equations.problem.coordinates) > 1
    lower, upper = (ends[axis] for ends in problem.bounds())
    parts = [
        pair for pair in zip(equations.terms, equations.surveys, strict=True) if pair[0].part.kind != without
    ]
    residuals = [residual for terms, _ in parts for residual in terms.residuals]
    stops = [
        lower,
        *switches(residuals, problem.symbols[axis], lower, upper, *[_MOST_LINES] * is_plane),
        upper,
    ]
    for terms, own in ((terms, own) for terms, own in parts if own):
        is_along = (
            (np.abs(own.breaks.normals).argmin(axis=1) == axis)
            if is_plane
            else (terms.part.kind in ("interior", "initial")) == (axis == 0)
        )
        for place in own.breaks.points[:, axis][is_along | np.zeros(len(own.breaks), bool)][
            :_MOST_LINES
        ].tolist():
            if np.abs(np.subtract(stops, place)).min() > _SAME * (upper - lower):
                stops = sorted([*stops, place])
        if not is_plane or terms.part.kind == "interior":
            widths = np.nan_to_num(np.abs(own.spans)).max(axis=1)
            rows = (
                own.is_whole
                & (widths[:, axis] > 0)
                & ((np.count_nonzero(widths, axis=1) == 1) | (not is_plane))
            )
            stops = narrowed(stops, own.cloud.points[rows, axis], widths[rows, axis])
    return stops[1:-1]

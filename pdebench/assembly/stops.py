"""The values of one variable at which patches have to meet for the data's sake."""

from typing import NamedTuple

import numpy as np

from pdebench.assembly.equations import Equations
from pdebench.formulas.features import narrowed
from pdebench.formulas.switches import MOST_ZEROS, switches
from pdebench.problems.problem import Kind

_MOST_LINES = 100  # of one switch in the plane, where each runs through all the domain
_SAME = 1e-9


class Stops(NamedTuple):
    breaks: list[float]  # where the data jump, kink or are infinite
    gradings: list[float]  # round their narrow features

    @property
    def all(self) -> list[float]:
        return self.breaks + self.gradings


def stops_along(equations: Equations, axis: int, without: Kind | None = None) -> Stops:
    """Parts of the kind `without` are left out.

    In the plane a stop is a cut through all the domain, so only a feature along such a line gets one.
    """
    problem, is_plane = equations.problem, len(equations.problem.coordinates) > 1
    lower, upper = (ends[axis] for ends in problem.bounds())
    pairs = zip(equations.terms, equations.surveys, strict=True)
    surveys = {terms: own for terms, own in pairs if terms.part.kind != without}
    residuals = [residual for terms in surveys for residual in terms.residuals]
    most = _MOST_LINES if is_plane else MOST_ZEROS
    stops = [lower, *switches(residuals, problem.symbols[axis], lower, upper, most), upper]
    for kind, own in ((terms.part.kind, own) for terms, own in surveys.items() if own):
        breaks = own.breaks.points[:, axis]
        if is_plane:  # the cut that meets the curve more squarely
            breaks = breaks[np.abs(own.breaks.normals).argmin(axis=1) == axis]
        elif (kind in ("interior", "initial")) != (axis == 0):  # the other parts of a line run along t
            breaks = breaks[:0]
        for place in breaks[:most].tolist():
            if np.abs(np.subtract(stops, place)).min() > _SAME * (upper - lower):
                stops = sorted([*stops, place])
    graded = stops
    for kind, own in ((terms.part.kind, own) for terms, own in surveys.items() if own):
        widths = np.nan_to_num(np.abs(own.spans)).max(axis=1)
        is_line = (kind == "interior") & (np.count_nonzero(widths, axis=1) == 1)
        rows = own.is_whole & (widths[:, axis] > 0) & (is_line | (not is_plane))
        graded = narrowed(graded, own.cloud.points[rows, axis], widths[rows, axis])
    return Stops(stops[1:-1], sorted({*graded} - {*stops}))

"""A problem on a line, as the slabs see it: where patches must meet, and the conditions that join them."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from pdebench.assembly.equations import Equations, Terms
from pdebench.assembly.stops import stops_along
from pdebench.bases.slabs import Cells
from pdebench.formulas.symbolic import Expr, Field, field
from pdebench.geometry.draws import fixed_draw
from pdebench.problems.problem import MEASURED, Condition, Kind, Side, highest_orders
from pdebench.sampling.surface import surface_of

_SURVEY = 256
_FEWEST_CELLS = 4
_SHORTEST = 1e-12  # of the span; a narrow start needs shorter slabs, as far as t has digits for them


class PointCondition(NamedTuple):
    """Conditions that hold at one x, at all times."""

    terms: Terms
    place: float
    normal: float


def obstacle(equations: Equations) -> str | None:
    """Why the problem cannot be marched through, if it cannot."""
    problem = equations.problem
    if len(problem.coordinates) != 1 or not problem.time:
        return "with 'time' it solves problems with one coordinate"
    if problem.data or any(len(part.sample(2, fixed_draw)) < 2 for part in problem.parts):
        return "it goes forward in time, and cannot use readings or conditions at later instants"
    if sum(part.kind == "initial" for part in problem.parts) < len(equations.regions):
        return "it needs initial conditions in every region"
    return "it does not take constraints=hard" if equations.ansatz else None


def _distinct(places: np.ndarray) -> np.ndarray:
    places = np.sort(places)
    return places[np.diff(places, prepend=-np.inf) > 1e-12 * np.ptp(places)]


class Line:
    def __init__(self, equations: Equations) -> None:
        self.equations, problem = equations, equations.problem
        (low, self.start), (high, self.end) = problem.bounds()
        self.length = high - low
        self.initial = [terms for terms in equations.terms if terms.part.kind == "initial"]
        self.starts_narrow = any(
            own and len(own.cloud)
            for terms, own in zip(equations.terms, equations.surveys, strict=True)
            if terms in self.initial
        )
        self.shortest = _SHORTEST * (
            max(abs(self.start), 1e-9 * self.end) if self.starts_narrow else self.end - self.start
        )
        self.point_conditions = [
            PointCondition(terms, place, normal)
            for terms in equations.terms
            if terms.part.kind not in ("interior", "initial")
            for cloud in [terms.part.sample(_SURVEY, fixed_draw)]
            for place, normal in np.unique(np.c_[cloud.points[:, 0], cloud.normals], axis=0)
        ]
        walls = [surface_of(problem, r, _SURVEY, fixed_draw).points[:, 0] for r in equations.regions]
        self.fixed_edges = _distinct(
            np.concatenate(
                [
                    *walls,
                    [post.place for post in self.point_conditions],
                    stops_along(equations, 0, without="initial").all,
                ]
            )
        )
        self._first_edges = _distinct(np.r_[self.fixed_edges, stops_along(equations, 0).all])
        self.fixed_times = _distinct(np.array([self.start, *stops_along(equations, 1).all, self.end]))
        self.joins, self.handovers = cache(self._joins), cache(self._handovers)

    def first_cells(self) -> Cells:
        """They meet where the start needs it too. Later ones need not."""
        edges = self._first_edges
        left, right = edges[:-1], edges[1:]
        regions = self.equations.problem.layout.locate((left + right)[:, None] / 2)
        stretches = Cells(*(column[regions >= 0] for column in (left, right, regions)))
        return self.respaced(stretches, np.full(len(stretches.left), np.inf), edges)

    def respaced(self, cells: Cells, widths: np.ndarray, fixed: np.ndarray) -> Cells:
        """New cells of about the `widths` that are wanted in the place of each old one."""
        needs = cells.widths / np.minimum(widths, self.length / _FEWEST_CELLS)
        stretches, pieces = np.searchsorted(fixed, cells.left, side="right"), []
        for stretch in np.unique(stretches):
            own = np.flatnonzero(stretches == stretch)
            counted = np.r_[0, np.cumsum(needs[own])]
            shares = np.linspace(0, counted[-1], max(int(np.ceil(counted[-1] - 0.1)), 1) + 1)
            edges = np.interp(shares, counted, np.r_[cells.left[own], cells.right[own[-1]]])
            pieces.append((edges[:-1], edges[1:], np.full(len(edges) - 1, cells.region[own[0]])))
        return Cells(*map(np.concatenate, zip(*pieces, strict=True)))

    def _derivatives(self, region: int, axis: int) -> list[tuple[int, tuple[int, int]]]:
        """Those of each unknown that are continuous along an axis: all below the equations' order."""
        orders = highest_orders(self.equations.problem.interiors[region].conditions, slice(axis, axis + 1))
        return [(u, (0, k) if axis else (k, 0)) for u, order in orders.items() for k in range(order)]

    def _field(self, unknown: int, tag: int, orders: tuple[int, int]) -> Expr:
        return field(Field(unknown, tag, orders, self.equations.problem.variables))

    def _terms(self, kind: Kind, sides: tuple[Side, ...], residuals: list[Expr]) -> Terms:
        problem = self.equations.problem
        conditions = tuple(Condition("patches", "", own) for own in residuals)
        return Terms(replace(problem.interiors[0], kind=kind, sides=sides, conditions=conditions), problem)

    def _joins(self, region: int) -> Terms:
        """Between a patch and the next one in x."""
        gaps = [self._field(u, 1, k) - self._field(u, 0, k) for u, k in self._derivatives(region, 0)]
        return self._terms("interface", (Side(0, region), Side(1, region)), gaps)

    def _handovers(self, region: int) -> list[Terms]:
        """Between a patch and the slab before, whose value is given as a reading."""
        return [
            self._terms("initial", (Side(0, region),), [self._field(u, 0, k) - MEASURED])
            for u, k in self._derivatives(region, 1)
        ]

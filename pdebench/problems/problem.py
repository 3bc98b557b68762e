"""A checked problem: equations as expressions, each attached to the set of points where it holds."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Literal, NamedTuple

import numpy as np

from pdebench.formulas.calculus import derivative, mixed_derivative
from pdebench.formulas.scope import SymbolicScope
from pdebench.formulas.symbolic import ZERO, Expr, evaluate_columns, leaves, normal, substitute, symbol
from pdebench.geometry.cloud import Cloud
from pdebench.geometry.draws import Draw
from pdebench.geometry.layout import Keep, Layout
from pdebench.problems.source import ProblemSource

Kind = Literal["interior", "boundary", "interface", "periodic", "initial", "point", "data"]
Locus = Callable[[int, Draw], Cloud]
# With more shapes, or more pieces of surface, a global basis would take seconds just to give up.
_MOST_SHAPES, _MOST_PIECES = 10, 48
MEASURED = symbol("(measured)")  # a data part's readings, which its cloud holds in `extra`


@dataclass(frozen=True, eq=False)
class Condition:
    """One scalar equation, as `residual` = 0."""

    key: str
    text: str
    residual: Expr

    @cached_property
    def fields(self) -> list[Expr]:
        return leaves([self.residual], "field")

    @cached_property
    def is_linear(self) -> bool:
        return not leaves([derivative(self.residual, leaf) for leaf in self.fields], "field")

    @cached_property
    def dirichlet(self) -> tuple[int, Expr] | None:
        """The unknown and its value, if the condition says no more than that."""
        if len(self.fields) != 1 or any(self.fields[0].payload.orders) or not self.is_linear:
            return None
        rest = substitute(self.residual, lambda leaf: ZERO if leaf.operation == "field" else leaf)
        return self.fields[0].payload.unknown, -rest / derivative(self.residual, self.fields[0])


class Side(NamedTuple):
    """Where the fields whose `region` is `tag` are read: in `region`, at the part's points plus `shift`."""

    tag: int
    region: int
    shift: np.ndarray | float = 0.0


@dataclass(frozen=True, eq=False)
class Part:
    """Conditions that hold on one set of points."""

    name: str
    kind: Kind
    sides: tuple[Side, ...]
    conditions: tuple[Condition, ...]
    locus: Locus
    keep: Keep | None = None  # of a part on the boundary: the test that its points pass, unless all do

    def sample(self, count: int, draw: Draw) -> Cloud:
        """Points in all the variables, time included. A finite set is returned whole."""
        return self.locus(count, draw)


class Measurements(NamedTuple):
    points: np.ndarray
    values: np.ndarray  # [points, unknowns], nan where not measured


@dataclass(frozen=True, eq=False)
class Problem:
    source: ProblemSource
    description: str
    coordinates: tuple[str, ...]
    time: tuple[float, float] | None
    unknowns: tuple[str, ...]
    layout: Layout
    region_names: tuple[str, ...]
    scopes: tuple[SymbolicScope, ...]  # by region
    parts: tuple[Part, ...]
    exact_solution: tuple[tuple[Expr, ...], ...] | None  # by region and unknown
    guesses: dict[str, float]  # of the constants to infer
    data: Measurements | None
    hard: dict[tuple[int, int], tuple[Expr, Expr]]  # (region, unknown): the user's lift and distance
    label_boundary: Callable[[np.ndarray, np.ndarray], np.ndarray]  # changes where the conditions do
    pins: tuple[Part, ...] = ()  # those of `parts` that were added to fix a free constant
    share: float = 1.0  # how much of the last variable's span is posed; see `shortened`

    @property
    def variables(self) -> tuple[str, ...]:
        return (*self.coordinates, "t") if self.time else self.coordinates

    @property
    def symbols(self) -> list[Expr]:
        return [symbol(name) for name in self.variables]

    @property
    def guessed(self) -> dict[Expr, float]:
        """The starting values of the inferred constants' symbols."""
        return {symbol(name): guess for name, guess in self.guesses.items()}

    @property
    def is_partly_free(self) -> bool:
        """Whether some entry of `boundary` has no conditions."""
        return any(not entry.get("conditions") for entry in self.source.document.get("boundary") or [])

    @property
    def is_intricate(self) -> bool:
        """Whether a plane domain has too many holes, edges and interfaces for a global basis."""
        partition = self.layout.partition
        pieces = sum(map(len, partition.surfaces.values())) // 2  # each is listed from both sides
        return len(self.coordinates) == 2 and (
            len(partition.primitives) > _MOST_SHAPES or pieces > _MOST_PIECES
        )

    @property
    def has_exact(self) -> bool:
        return self.exact_solution is not None

    @property
    def interiors(self) -> tuple[Part, ...]:
        """By region."""
        return tuple(part for part in self.parts if part.kind == "interior")

    def bounds(self, region: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The box round a region, or round the domain, in all the variables."""
        domain = self.layout.domain
        lower, upper = (domain.lower, domain.upper) if region is None else self.layout.bounds(region)
        if self.time:
            lower, upper = np.r_[lower, self.time[0]], np.r_[upper, self.time[1]]
        return lower, np.r_[upper[:-1], upper[-1] - (1 - self.share) * (upper[-1] - lower[-1])]

    def shortened(self, share: float) -> Problem:
        """An initial value problem on the first `share` of its span."""
        start = self.bounds()[0][-1]

        def sample(part: Part, count: int, draw: Draw) -> Cloud:
            cloud = part.sample(count, draw)
            return replace(
                cloud, points=np.c_[cloud.points[:, :-1], start + share * (cloud.points[:, -1] - start)]
            )

        return replace(
            self, share=share, parts=tuple(replace(part, locus=partial(sample, part)) for part in self.parts)
        )

    def locate(self, points: np.ndarray) -> np.ndarray:
        return locate(self.layout, self.time, points)

    def at(self, points: Any) -> dict[Expr, Any]:
        """The values of the variables' symbols."""
        return dict(zip(self.symbols, points.T, strict=True))

    def on(self, cloud: Cloud) -> dict[Expr, np.ndarray]:
        """The values of every leaf that is known before solving."""
        normals = {normal(axis): column for axis, column in enumerate(cloud.normals.T)}
        return self.at(cloud.points) | normals | dict(zip([MEASURED], cloud.extra.T, strict=False))

    def exact(self, points: np.ndarray) -> np.ndarray:
        """[points, unknowns], nan outside the domain."""
        assert self.exact_solution is not None
        regions, values = self.locate(points), np.full((len(points), len(self.unknowns)), np.nan)
        for region, solution in enumerate(self.exact_solution):
            inside = regions == region
            values[inside] = evaluate_columns(solution, self.at(points[inside]), int(inside.sum()))
        return values


def locate(layout: Layout, time: tuple[float, float] | None, points: np.ndarray) -> np.ndarray:
    """The region of each point, or -1 outside the domain or the time span."""
    if time is None:
        return layout.locate(points)
    slack = 1e-9 * (time[1] - time[0])
    during = (points[:, -1] >= time[0] - slack) & (points[:, -1] <= time[1] + slack)
    return np.where(during, layout.locate(points[:, :-1]), -1)


def with_solution(expression: Expr, solution: Callable[[int, int], Expr]) -> Expr:
    """`expression` with `solution(region, unknown)` and its derivatives in place of the fields."""

    def replace(leaf: Expr) -> Expr:
        if leaf.operation != "field":
            return leaf
        unknown, region, orders, variables = leaf.payload
        return mixed_derivative(solution(region, unknown), map(symbol, variables), orders)

    return substitute(expression, replace)


def highest_orders(conditions: tuple[Condition, ...], axes: slice) -> dict[int, int]:
    """For each unknown that appears, its highest derivative in these axes."""
    orders: dict[int, int] = {}
    for leaf in (leaf.payload for condition in conditions for leaf in condition.fields):
        orders[leaf.unknown] = max(orders.get(leaf.unknown, 0), sum(leaf.orders[axes]))
    return orders

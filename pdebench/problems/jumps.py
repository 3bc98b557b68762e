"""A formula that jumps has a delta in its derivative, which differentiating it piece by piece would lose."""

from functools import cache, partial

import numpy as np

from pdebench.errors import InputError
from pdebench.formulas.calculus import derivative
from pdebench.formulas.features import abrupt_cells, singular_cells
from pdebench.formulas.subdivision import Atlas
from pdebench.formulas.switches import Trigger, triggers
from pdebench.formulas.symbolic import Expr, evaluate_columns, known_terms, leaves, substitute, symbol
from pdebench.geometry.layout import Layout
from pdebench.problems.loci import Span, describe_point

_NEAR, _FAR = 1e-10, 1e-7  # of the extent: across both, a jump is the same and a slope is not
_TRIALS, _NEWTON_STEPS = 64, 40
_DOUBLE_ZERO = 1e3  # times as far: rounding hides a double zero within 1e-8
_CURVE = 64  # a pole that is singular in fewer cells of a plane is so at points, where nothing is lost
_ALONG = symbol("(along)")
_LEAVES = ("field", "symbol", "normal")

Values = dict[Expr, np.ndarray]


class Continuity:
    """Within one region. On its surface a formula may jump, since the conditions there say what happens."""

    def __init__(self, layout: Layout, time: Span, variables: tuple[str, ...], region: int) -> None:
        self._layout, self._time, self._variables, self._region = layout, time, variables, region
        self._symbols, self._singular = [*map(symbol, variables)], cache(self._singular_points)

    def require(self, expression: Expr, variable: Expr) -> None:
        found = triggers([expression]).items()
        if not (nodes := {n: own for n, own in found if own.kind in ("switch", "pole")}):
            return
        others = [own for own in leaves([expression], *_LEAVES) if own not in self._symbols]
        known = {node: own for node, own in nodes.items() if not {*leaves([node], *_LEAVES)} & {*others}}
        if known and len(places := self._jumps_in_place(expression, variable, known, others)):
            raise InputError(
                f"something that jumps or kinks at {describe_point(self._variables, places[0])} stands under "
                f"a derivative in {variable.payload}, which would lose the condition at the jump. State the "
                "pieces as 'regions', with 'interfaces'; a point load is a jump in the flux"
            )
        in_unknowns = dict.fromkeys(own for own in nodes.values() if leaves([own.gap], "field"))
        if any(self._jumps_with_unknowns(expression, own, others) for own in in_unknowns):
            raise InputError(
                "something that jumps or kinks with an unknown stands under a derivative, which would lose "
                "the flux condition where it switches. Smooth the step, as in tanh((T - T0)/0.1), or solve "
                "for the integral of the coefficient (Kirchhoff's transform)"
            )

    def _jumps_in_place(
        self, expression: Expr, variable: Expr, nodes: dict[Expr, Trigger], others: list[Expr]
    ) -> np.ndarray:
        """The points at which these nodes make it jump along the variable, whatever the `others` are."""
        terms = tuple(own for own in known_terms([expression], {*others}) if nodes.keys() & triggers([own]))
        points = self._singular(terms, any(own.kind == "switch" for own in nodes.values()))
        (lower, upper), rng = self._bounds(), np.random.default_rng(0)
        step = (upper - lower) * [own is variable for own in self._symbols]
        points = points[self._holds(points - _NEAR * step) & self._holds(points + _NEAR * step)]
        values = dict(zip(self._symbols, points.T, strict=True))
        values |= {own: rng.uniform(1, 2, len(points)) for own in others}
        return points[_jumps(expression, values, {variable: np.asarray(step.sum())})]

    def _bounds(self) -> tuple[np.ndarray, np.ndarray]:
        lower, upper = self._layout.bounds(self._region)
        return (np.r_[lower, self._time[0]], np.r_[upper, self._time[1]]) if self._time else (lower, upper)

    def _holds(self, points: np.ndarray) -> np.ndarray:
        during = (points[:, -1] > self._time[0]) & (points[:, -1] < self._time[1]) if self._time else True
        return during & (
            self._layout.partition.holder(points[:, : self._layout.domain.dimension]) == self._region
        )

    def _singular_points(self, formulas: tuple[Expr, ...], has_switch: bool) -> np.ndarray:
        atlas = Atlas.of_box(self._symbols, *self._bounds())
        atlas = atlas._replace(allowance=2 * _CURVE, matters=partial(self._layout.may_meet, self._region))
        cells = singular_cells(abrupt_cells(list(formulas), atlas))
        is_point = (cells.widths < _FAR).sum(axis=1) > 1
        if not has_switch and cells.copies[is_point].sum() < _CURVE:
            cells = cells[~is_point]
        return atlas.values(cells.cubes, cells.centers)

    def _jumps_with_unknowns(self, expression: Expr, trigger: Trigger, others: list[Expr]) -> bool:
        """Random lines through the fields' values meet a surface of zeros, and miss a lone one."""
        (lower, upper), rng, fields = self._bounds(), np.random.default_rng(0), leaves([trigger.gap], "field")
        points = lower + rng.random((_TRIALS, len(lower))) * (upper - lower)
        values = dict(zip(self._symbols, points.T, strict=True)) | {_ALONG: np.zeros(_TRIALS)}
        values |= {own: rng.choice([-1, 1], _TRIALS) * 10 ** rng.uniform(-2, 3, _TRIALS) for own in others}
        steps = {leaf: symbol(f"({index})") for index, leaf in enumerate(fields)}
        values |= {
            step: rng.uniform(0.3, 1, _TRIALS) * rng.choice([-1, 1], _TRIALS) for step in steps.values()
        }
        gap = substitute(trigger.gap, lambda leaf: leaf + _ALONG * steps[leaf] if leaf in steps else leaf)
        slope = derivative(gap, _ALONG)
        jet = [gap, slope, derivative(slope, _ALONG)]
        with np.errstate(all="ignore"):
            for _ in range(_NEWTON_STEPS):  # on gap/slope, whose zeros are all simple (Schröder, 1870)
                size, rise, bend = evaluate_columns(jet, values, _TRIALS).T
                move = np.nan_to_num(size * rise / (rise**2 - size * bend))
                values |= {leaf: values[leaf] - move * values[step] for leaf, step in steps.items()}
            reach = 1 + np.linalg.norm([values[leaf] for leaf in fields], axis=0)
            reach *= _DOUBLE_ZERO if trigger.kind == "pole" else 1
            direction = {leaf: reach * values[step] for leaf, step in steps.items()}
        return bool(_jumps(expression, values, direction, may_be_infinite=trigger.kind == "switch").any())


def _jumps(expression: Expr, values: Values, direction: Values, may_be_infinite: bool = True) -> np.ndarray:
    """A solution cannot pass through a value at which its equation is infinite, so that loses nothing."""
    count = len(next(iter(values.values())))
    before, just_before, just_after, after = (
        evaluate_columns(
            [expression], values | {leaf: values[leaf] + way * own for leaf, own in direction.items()}, count
        )[:, 0]
        for way in (-_FAR, -_NEAR, _NEAR, _FAR)
    )
    with np.errstate(all="ignore"):
        beside = np.abs(before - just_before) + np.abs(after - just_after)
        step, size = np.abs(just_after - just_before), np.abs(before) + np.abs(after)
        return (step > 0.3 * beside + 1e-9 * size) & (may_be_infinite | (beside < 0.5 * size))

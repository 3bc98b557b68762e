"""The operations by which a formula can change abruptly, and the places where they do.

Sums and products of slowly varying terms vary slowly. So whatever is narrow in a formula, however it is
written, lies where the argument of one of these operations passes through its critical range.
"""

from functools import lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np

from pdebench.formulas.intervals import Bounds, Interval
from pdebench.formulas.symbolic import Expr, apply, known_terms, leaves, walk

_E_FOLDS, _STEP_WIDTH, _POLE_WIDTH = 8.0, 4.0, 3.0  # so much change within a box hides nothing
_SATURATED = 18.0  # tanh is 1 to rounding beyond this
_HIGH_POWER = 16
_HIGH_DEGREE = 256  # a polynomial of lower degree varies over 1/100 of its range or more, away from the ends
_SECTIONS, MOST_ZEROS = 16, 2000


class Trigger(NamedTuple):
    """A switch acts at the zeros of `gap`, a pole near them, a step where it is small, growth anywhere."""

    kind: Literal["switch", "pole", "step", "growth"]
    gap: Expr

    def is_abrupt(self, gap: Interval) -> Any:
        """Whether a few points of a box with these bounds could miss what happens in it."""
        match self.kind:
            case "switch":
                return gap.changes_sign
            case "pole":
                return gap.width > _POLE_WIDTH * gap.least
            case "step":
                return (gap.width > _STEP_WIDTH) & (gap.least < _SATURATED)
        return gap.width > _E_FOLDS

    def is_singular(self, gap: Interval) -> Any:
        """Whether the box may hold a place that no smaller box would resolve."""
        return self.is_abrupt(gap) & (gap.least == 0) & (self.kind in ("switch", "pole"))


@lru_cache(maxsize=4096)
def trigger_of(node: Expr) -> Trigger | None:
    if not node.arguments:
        return None
    a, b = node.arguments[0], node.arguments[-1]
    match node.operation:
        case "lt" | "le" | "gt" | "ge" | "min" | "max":
            return Trigger("switch", a - b)
        case "abs" | "sign":
            return Trigger("switch", a)
        case "floor":
            return Trigger("switch", apply("sin", np.pi * a))
        case "tanh" | "erf" | "erfc":
            return Trigger("step", a)
        case "exp" | "cosh" | "sinh":
            return Trigger("growth", a)
        case "power" if not b.is_constant or abs(b.payload) > _HIGH_POWER:
            return Trigger("growth", b * apply("log", apply("abs", a)))
        case "power" if b.payload < 0 or b.payload % 1:
            return Trigger("pole", a)
        case "divide" | "sqrt" | "log" | "log10" if not b.is_constant:
            return Trigger("pole", b)
        case "atan" | "asinh":
            return Trigger("pole", 1 + a**2)
        case "asin" | "acos":
            return Trigger("pole", 1 - a**2)
        case "tan":
            return Trigger("pole", apply("cos", a))
        case "atan2":
            return Trigger("pole", apply("max", apply("abs", a), b))  # the distance from its cut
    return None


def triggers(expressions: list[Expr]) -> dict[Expr, Trigger]:
    """Mild operations can be compounded into an abrupt one, as in ((1 − x²)¹⁶)¹⁶: their degree shows it."""
    found, degrees = dict[Expr, Trigger](), dict[Expr, float]()
    for node in walk(expressions):
        own, degrees[node] = trigger_of(node), _degree(node, [degrees[a] for a in node.arguments])
        if not own and degrees[node] > _HIGH_DEGREE:
            own = Trigger("growth", apply("log", apply("abs", node)))
        if own:
            found[node] = own
        if own and own.kind in ("growth", "step"):  # its boxes resolve it, so the count starts again
            degrees[node] = _E_FOLDS
    return found


def _degree(node: Expr, inner: list[float]) -> float:
    """As a polynomial in what is resolved already. A sine counts as a parabola."""
    match node.operation:
        case "multiply":
            return sum(inner)
        case "power" if node.arguments[1].is_constant:
            return inner[0] * max(abs(node.arguments[1].payload), 1)
        case "sin" | "cos":
            return 2 * inner[0]
    return max(inner, default=not node.is_constant)


def may_kink(node: Expr, trigger: Trigger) -> bool:
    """A root can spell a kink or a jump too, as in x/sqrt(x^2)."""
    return trigger.kind == "switch" or (
        trigger.kind == "pole" and node.operation in ("sqrt", "power", "atan2")
    )


def switches(
    expressions: list[Expr], axis: Expr, lower: float, upper: float, most: int = MOST_ZEROS
) -> list[float]:
    """Where a term in this axis alone jumps or kinks, unless it does so more than `most` times."""
    others = {*leaves(expressions, "symbol", "normal")} - {axis}
    found = (
        _zeros(own, term, axis, lower, upper)
        for term in known_terms(expressions, others)
        for own in dict.fromkeys(own for node, own in triggers([term]).items() if may_kink(node, own))
    )
    places, near = np.sort([p for own in found if len(own) <= most for p in own]), 1e-9 * (upper - lower)
    return places[(np.diff(places, prepend=lower) > near) & (places < upper - near)].tolist()


def _zeros(trigger: Trigger, term: Expr, axis: Expr, lower: float, upper: float) -> list[float]:
    """Every singular place that shows in `term`, however close to the next; none if there are thousands."""
    starts, width, grain = np.array([lower], float), upper - lower, np.spacing(max(abs(lower), abs(upper)))
    while width > grain:
        width /= _SECTIONS
        starts = (starts[:, None] + width * np.arange(_SECTIONS)).ravel()
        margin = max(width / 4, grain)
        with np.errstate(all="ignore"):
            bounds = Bounds({axis: Interval(starts - margin, starts + width + margin)}, {trigger.gap})
            starts = starts[trigger.is_singular(bounds(trigger.gap)) & (bounds(term).width > 0)]
        if not 0 < len(starts) < MOST_ZEROS * (1 + 4 * margin / width):
            return []
    runs = np.split(starts + width / 2, np.flatnonzero(np.diff(starts) > _SECTIONS * grain) + 1)
    return [float(run.mean()) for run in runs]

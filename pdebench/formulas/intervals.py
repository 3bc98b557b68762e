"""Bounds on an expression over whole boxes (Moore, Kearfott and Cloud, Introduction to Interval Analysis).

Rounding is ignored: the bounds show where to look, and prove nothing.
"""

from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from pdebench.formulas.calculus import STEPS, derivative
from pdebench.formulas.operations import compute
from pdebench.formulas.symbolic import Expr, evaluate, leaves, walk

# Any operation without a rule of its own is monotone. These are so on a part of the line only.
_DOMAINS = dict.fromkeys(("sqrt", "log", "log10"), (0, np.inf)) | dict.fromkeys(("asin", "acos"), (-1, 1))


class Interval(NamedTuple):
    low: Any
    high: Any

    @property
    def width(self) -> Any:
        return np.where(self.low == self.high, 0, self.high - self.low)

    @property
    def least(self) -> Any:
        """The least magnitude."""
        return np.maximum(np.maximum(self.low, -self.high), 0)

    @property
    def most(self) -> Any:
        return np.maximum(np.abs(self.low), np.abs(self.high))

    @property
    def changes_sign(self) -> Any:
        return (self.low < 0) & (self.high > 0)


class Bounds:
    """Of any expression in the symbols of `boxes`. Call it with NumPy's warnings off.

    A symbol that occurs twice, as in x² − 2x, widens plain bounds in proportion to the box. The
    expressions in `tight` are also bounded by the mean value theorem, whose excess falls as its square.
    """

    def __init__(self, boxes: Mapping[Expr, Interval], tight: Collection[Expr] = ()) -> None:
        self._boxes, self._tight, self._known = boxes, tight, dict(boxes)

    def __call__(self, expression: Expr) -> Interval:
        for node in walk([expression], self._known):
            if node in self._known:  # the slopes of an earlier node held it
                continue
            arguments = [self._known[argument] for argument in node.arguments]
            self._known[node] = (
                _bounded(node, arguments) if arguments else Interval(*[np.float64(node.payload)] * 2)
            )
            if node in self._tight and _repeats_symbol(node):
                self._known[node] = self._centred(node)
        return self._known[expression]

    def steepness(self, expression: Expr) -> dict[Expr, Any]:
        """The greatest slope in each symbol that it holds."""
        return {axis: self(slope).most for axis, slope in _slopes(expression).items()}

    def _centred(self, node: Expr) -> Interval:
        (middle,) = evaluate([node], {axis: (box.low + box.high) / 2 for axis, box in self._boxes.items()})
        reach = sum(slope * self._boxes[axis].width / 2 for axis, slope in self.steepness(node).items())
        plain = self._known[node]
        return Interval(np.fmax(plain.low, middle - reach), np.fmin(plain.high, middle + reach))


@lru_cache(maxsize=1024)
def _slopes(expression: Expr) -> dict[Expr, Expr]:
    return {axis: derivative(expression, axis) for axis in leaves([expression], "symbol")}


@lru_cache(maxsize=1024)
def _repeats_symbol(expression: Expr) -> bool:
    """And is continuous, so that the mean value theorem holds."""
    uses = [own for node in walk([expression]) for own in node.arguments if not own.is_constant]
    return len(uses) > len(set(uses)) and not leaves([expression], *STEPS, "where", "atan2")


def _hull(*values: Any) -> Interval:
    stacked = np.stack(np.broadcast_arrays(*values))
    return Interval(np.fmin.reduce(stacked), np.fmax.reduce(stacked))  # 0 × ∞ is passed over


def _product(a: Interval, b: Interval) -> Interval:
    low, high = _hull(*(x * y for x in a for y in b))
    is_zero = (a.most == 0) | (b.most == 0)
    return Interval(np.where(is_zero, 0, low), np.where(is_zero, 0, high))


def _reciprocal(a: Interval) -> Interval:
    return Interval(
        np.where((a.low < 0) & (a.high >= 0), -np.inf, 1 / a.high),
        np.where((a.low <= 0) & (a.high > 0), np.inf, 1 / a.low),
    )


def _power(a: Interval, exponent: float) -> Interval:
    if exponent < 0:
        return _reciprocal(_power(a, -exponent))
    if exponent % 2 == 0:
        a = Interval(a.least, a.most)
    return Interval(*((end if exponent % 1 == 0 else np.maximum(end, 0)) ** exponent for end in a))


def _cosine(a: Interval) -> Interval:
    ends, (low, high) = _hull(*map(np.cos, a)), (end / (2 * np.pi) for end in a)
    return Interval(
        np.where(np.ceil(low - 0.5) <= high - 0.5, -1, ends.low), np.where(np.ceil(low) <= high, 1, ends.high)
    )


def _test(surely: Any, possibly: Any) -> Interval:
    return Interval(1.0 * surely, 1.0 * possibly)


def _bounded(node: Expr, arguments: list[Interval]) -> Interval:
    operation, a, b = node.operation, arguments[0], arguments[-1]
    match operation:
        case "add" | "min" | "max":
            return Interval(*(compute(operation, [*ends]) for ends in zip(a, b, strict=True)))
        case "subtract":
            return Interval(a.low - b.high, a.high - b.low)
        case "multiply":
            return _power(a, 2) if a is b else _product(a, b)
        case "divide":
            return _product(a, _reciprocal(b))
        case "power" if node.arguments[1].is_constant:
            return _power(a, b.low)
        case "power":
            return Interval(*map(np.exp, _product(b, Interval(*np.log(np.maximum(a, 0))))))
        case "abs":
            return Interval(a.least, a.most)
        case "cosh":
            return Interval(np.cosh(a.least), np.cosh(a.most))
        case "cos" | "sin":
            return _cosine(Interval(*(end - np.pi / 2 * (operation == "sin") for end in a)))
        case "tan":
            has_pole = _cosine(a).least == 0
            return Interval(
                np.where(has_pole, -np.inf, np.tan(a.low)), np.where(has_pole, np.inf, np.tan(a.high))
            )
        case "atan2":
            is_cut, (low, high) = (
                (a.least == 0) & (b.low <= 0),
                _hull(*(np.arctan2(y, x) for y in a for x in b)),
            )
            return Interval(np.where(is_cut, -np.pi, low), np.where(is_cut, np.pi, high))
        case "lt" | "le" | "gt" | "ge":
            return _hull(compute(operation, [a.low, b.high]), compute(operation, [a.high, b.low]))
        case "eq":
            meet = (a.low <= b.high) & (b.low <= a.high)
            return _test(meet & (a.width == 0) & (b.width == 0), meet)
        case "ne":
            return _test((a.low > b.high) | (b.low > a.high), (a.low < b.high) | (b.low < a.high))
        case "and" | "or":
            return _test(compute(operation, [a.least, b.least]), compute(operation, [a.most, b.most]))
        case "not":
            return _test(a.most == 0, a.least == 0)
        case "where":
            then, otherwise = np.where(a.most > 0, 0, np.nan), np.where(a.least == 0, 0, np.nan)
            return _hull(*(end + then for end in arguments[1]), *(end + otherwise for end in b))
    return _hull(*(compute(operation, [np.clip(end, *_DOMAINS.get(operation, (None, np.inf)))]) for end in a))

"""Places along one variable that a formula singles out."""

import numpy as np

from pdebench.formulas.symbolic import Expr, evaluate_columns, leaves, walk

_GRID = 1024


def switches(expressions: list[Expr], axis: Expr, lower: float, upper: float) -> list[float]:
    """Where a comparison, abs, min or max that depends on this axis alone passes to its other branch."""
    found: list[float] = []
    for node in leaves(expressions, "lt", "le", "gt", "ge", "min", "max", "abs", "sign"):
        gap = node.arguments[0] - (node.arguments[1] if len(node.arguments) > 1 else 0)
        if leaves([gap], "symbol", "field", "normal") == [axis]:
            for place in _sign_changes(gap, axis, lower, upper):
                if min(abs(place - other) for other in (lower, upper, *found)) > 1e-9 * (upper - lower):
                    found.append(place)
    return found


def centres(expressions: list[Expr], axis: Expr, lower: float, upper: float) -> np.ndarray:
    """The zeros of the terms that are linear in this axis, as x - 0.3 is. Pulses are written about them."""
    linear: dict[Expr, None] = {}
    for node in walk(expressions):
        varying = [argument for argument in node.arguments if not argument.is_constant]
        is_scaled = node.operation == "multiply" or (
            node.operation == "divide" and node.arguments[1].is_constant
        )
        keeps_linear = node.operation in ("add", "subtract", "negative") or (is_scaled and len(varying) == 1)
        if node is axis or (keeps_linear and all(argument in linear for argument in varying)):
            linear[node] = None
    first, last = evaluate_columns(linear, {axis: np.array([lower, upper])}, 2)
    crosses = (first * last <= 0) & (first != last)
    return np.unique(lower + (upper - lower) * (first / np.where(crosses, first - last, 1))[crosses])


def _sign_changes(gap: Expr, axis: Expr, lower: float, upper: float) -> list[float]:
    def is_above(x: np.ndarray) -> np.ndarray:
        return evaluate_columns([gap], {axis: x}, len(x))[:, 0] > 0

    grid = np.union1d(np.linspace(lower, upper, _GRID), centres([gap], axis, lower, upper))
    cells = np.flatnonzero(np.diff(is_above(grid)))
    left, right = grid[cells], grid[cells + 1]
    for _ in range(48):
        middle = (left + right) / 2
        stays = is_above(middle) == is_above(left)
        left, right = np.where(stays, middle, left), np.where(stays, right, middle)
    return left.tolist()

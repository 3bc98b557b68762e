"""Where a formula passes from one branch to another."""

import numpy as np

from pdebench.formulas.symbolic import Expr, evaluate_columns, leaves


def switches(expressions: list[Expr], axis: Expr, lower: float, upper: float) -> list[float]:
    """Where a comparison, abs, min or max that depends on this axis alone switches."""
    found: list[float] = []
    for node in leaves(expressions, "lt", "le", "gt", "ge", "min", "max", "abs", "sign"):
        gap = node.arguments[0] - (node.arguments[1] if len(node.arguments) > 1 else 0)
        if leaves([gap], "symbol", "field") == [axis]:

            def is_above(x: np.ndarray, gap: Expr = gap) -> np.ndarray:
                return evaluate_columns([gap], {axis: x}, len(x))[:, 0] > 0

            grid = np.linspace(lower, upper, 1024)
            cells = np.flatnonzero(np.diff(is_above(grid)))
            left, right = grid[cells], grid[cells + 1]
            for _ in range(48):
                middle = (left + right) / 2
                stays = is_above(middle) == is_above(left)
                left, right = np.where(stays, middle, left), np.where(stays, right, middle)
            found += [
                x
                for x in left
                if min(abs(x - other) for other in (lower, upper, *found)) > 1e-9 * (upper - lower)
            ]
    return found

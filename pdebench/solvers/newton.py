"""Newton's method, judged by the lengths of its steps alone, so that no scaling of the equations matters.

Method: Deuflhard, "Newton Methods for Nonlinear Problems", Springer, 2004, chapters 2 and 5. It is not
damped: where it fails, the caller takes a shorter step of continuation or of time.
"""

import math
from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")

_FIRST_CURVATURE = 30.0  # the next step's length over the square of the first's, until two have been seen


class Move(NamedTuple, Generic[T]):
    iterate: T
    length: float  # relative to the solution
    enough: float  # the distance from the root that no longer matters


def newton(
    step: Callable[[T], Move[T] | None], start: T, most_steps: int, most_rises: int
) -> tuple[T, float] | None:
    """The root and its likely distance from the last iterate, or None if the steps do not shrink.

    A rise is a step that is hardly shorter than the shortest before it.
    """
    lengths, rises = list[float](), 0
    for _ in range(most_steps):
        move = step(start)
        if move is None or not math.isfinite(move.length):
            return None
        start, length, enough = move
        contraction = length / lengths[-1] if lengths else _FIRST_CURVATURE * length
        remainder = length * min(contraction, 1) ** (1 + (len(lengths) > 0 and contraction < 0.1) / 2)
        if remainder <= enough and (contraction < 0.5 or length <= enough / 10):
            return start, remainder
        rises += length > 0.9 * min(lengths, default=math.inf)
        if rises > most_rises or length > (1 + most_rises) * max(lengths, default=math.inf):
            return None
        lengths.append(length)
    return None

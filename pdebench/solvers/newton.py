"""Newton's method, judged by the lengths of its steps, so that no scaling of the equations matters.

Method: Deuflhard, Newton Methods for Nonlinear Problems, Springer, 2004, chapters 2 and 5. It is not
damped: where it fails, the caller takes a shorter step of the load or of time.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from pdebench.heartbeat import beat

_FIRST_CURVATURE = 30.0  # the next step's length over the square of the first's, until two have been seen


class Move[T](NamedTuple):
    iterate: T
    length: float  # of the step that led to it
    enough: float  # the distance from the root that no longer matters
    remainder: float | None = None  # the next step's length, if the old factor has shown it


def newton[T](
    step: Callable[[T], Move[T] | None], start: T, most_steps: int, most_rises: int
) -> tuple[T, float] | None:
    """The last iterate and its likely distance from the root, or None if the steps do not shrink.

    A rise is a step that is hardly shorter than the shortest before it.
    """
    lengths, rises = list[float](), 0
    for _ in range(most_steps):
        beat()
        move = step(start)
        if move is None or not math.isfinite(move.length):
            return None
        start, length, enough, remainder = move
        remainder = _extrapolated(length, lengths) if remainder is None else remainder
        if remainder <= enough:
            return start, remainder
        rises += length > 0.9 * min(lengths, default=math.inf)
        if rises > most_rises or length > (1 + most_rises) * max(lengths, default=math.inf):
            return None
        lengths.append(length)
    return None


def _extrapolated(length: float, before: list[float]) -> float:
    """The sum of the steps to come. Convergence is taken to be superlinear only once it is fast."""
    contraction = length / before[-1] if before else _FIRST_CURVATURE * length
    if contraction >= 0.5:
        return 10 * length
    return length * contraction ** (1.5 if before and contraction < 0.1 else 1)

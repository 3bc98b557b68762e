"""Levenberg-Marquardt: solve (JᵀJ + μI)δ = −Jᵀr, correct δ for curvature, and adapt μ.

The damping is that of Marquardt (SIAM J. Appl. Math. 11, 1963). Uphill steps are those of Transtrum and
Sethna, Improvements to the Levenberg-Marquardt algorithm for nonlinear least-squares minimization (2012).
"""

import math
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from pdebench.linalg.least_squares import Factor, Jacobian, LeastSquares
from pdebench.schema import Schema
from pdebench.solvers.correctors import corrected

_HIGHEST_CLIMB = 1e3  # uphill steps stay within this factor of the lowest loss


class LmOptions(Schema):
    steps: PositiveInt | None = None
    damping: PositiveFloat = 1.0
    least_damping: PositiveFloat = 1e-32
    most_damping: PositiveFloat = 1e8
    decrease: Annotated[float, Field(gt=1)] = 3.0
    increase: Annotated[float, Field(gt=1)] = 3.0
    uphill: bool = True
    correctors: NonNegativeInt = 10
    tangent: bool = True
    restarts: NonNegativeInt = 4
    starts: PositiveInt = 1


@dataclass(frozen=True)
class Iterate:
    parameters: Any
    residuals: Any
    damping: float
    previous_step: Any
    lowest_loss: float
    # Kept from the last step, to be reused or examined.
    jacobian: Jacobian | None = None
    factor: Factor | None = None

    @property
    def loss(self) -> float:
        return float(self.residuals @ self.residuals)


def begin(
    system: LeastSquares, parameters: np.ndarray, damping: float, previous_step: np.ndarray | None = None
) -> Iterate:
    residuals = system.residuals(parameters)
    previous_step = np.zeros_like(parameters) if previous_step is None else previous_step
    return Iterate(parameters, residuals, damping, previous_step, float(residuals @ residuals))


def step(
    system: LeastSquares,
    now: Iterate,
    options: LmOptions,
    metric: Any = None,
    ridge: float = 0.0,
) -> Iterate:
    """One factorisation, and the move that it gives if that is accepted.

    The damping acts on each parameter times its `metric`, by default the norm of its column.
    `ridge`² times the squares of the parameters so measured joins the loss.
    """
    jacobian, xp = now.jacobian or system.jacobian(now.parameters), now.residuals.__array_namespace__()
    norms, count = jacobian.column_norms(), len(now.residuals)
    if not xp.isfinite(norms).all():
        return replace(now, damping=options.most_damping, jacobian=jacobian, factor=None)
    metric = xp.maximum(norms, 1e-8 * xp.median(norms) + 1e-150) if metric is None else xp.asarray(metric)
    d = metric * math.sqrt(now.damping + ridge**2)
    q = (metric * ridge) ** 2 * now.parameters / d
    factor = jacobian.factorize(now.residuals, d, q, norms)
    with np.errstate(all="ignore"):
        move, residuals = corrected(
            lambda move: system.residuals(now.parameters + move),
            lambda rows: jacobian.transposed_times(rows[:count]) + d * rows[count:],
            factor.solve,
            factor.step,
            options.correctors,
            penalty=lambda move: d * move + q,
        )
        loss = float(residuals @ residuals)
        accepted = loss < now.loss or (options.uphill and _may_climb(now, metric * move, loss))
    if not accepted:
        damping = min(now.damping * options.increase, options.most_damping)
        return replace(now, damping=damping, jacobian=jacobian, factor=factor)
    damping = max(now.damping / options.decrease, options.least_damping)
    return Iterate(
        now.parameters + move, residuals, damping, metric * move, min(loss, now.lowest_loss), None, factor
    )


def _may_climb(now: Iterate, move: Any, loss: float) -> bool:
    """A step that keeps its direction may raise the loss: it is following a valley, not crossing it."""
    before = now.previous_step
    cosine = move @ before / ((move @ move) ** 0.5 * (before @ before) ** 0.5)
    return bool((1 - cosine) * loss <= now.loss and loss <= _HIGHEST_CLIMB * now.lowest_loss)

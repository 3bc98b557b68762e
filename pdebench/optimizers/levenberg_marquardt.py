"""Levenberg-Marquardt: solve (JᵀJ + μI)δ = −Jᵀr, correct δ for curvature, and adapt μ."""

from dataclasses import dataclass, replace
from typing import Annotated, Protocol

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from pdebench.optimizers.damped import Factor, Jacobian, factorize
from pdebench.schema import Schema

_MEMORY = 6  # trials that a corrector extrapolates from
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


class LeastSquares(Protocol):
    def residuals(self, parameters: np.ndarray) -> np.ndarray: ...

    def jacobian(self, parameters: np.ndarray) -> Jacobian: ...


@dataclass(frozen=True)
class Iterate:
    parameters: np.ndarray
    residuals: np.ndarray
    damping: float
    previous_step: np.ndarray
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
    metric: np.ndarray | None = None,
    ridge: float = 0.0,
) -> Iterate:
    """One factorisation, and the move that it gives if that is accepted.

    The damping acts on each parameter times its `metric`, by default the norm of its column.
    `ridge`² times the squares of the parameters so measured joins the loss.
    """
    jacobian = now.jacobian or system.jacobian(now.parameters)
    norms = jacobian.column_norms()
    if not np.isfinite(norms).all():
        return replace(now, damping=options.most_damping, jacobian=jacobian, factor=None)
    metric = np.maximum(norms, 1e-8 * np.median(norms) + 1e-150) if metric is None else metric
    d = metric * np.sqrt(now.damping + ridge**2)
    q = (metric * ridge) ** 2 * now.parameters / d
    factor = factorize(jacobian, now.residuals, d, q, norms)
    with np.errstate(all="ignore"):
        move, residuals = _corrected(system, now.parameters, jacobian, factor, d, q, options.correctors)
        loss = float(residuals @ residuals)
        accepted = loss < now.loss or (options.uphill and _may_climb(now, metric * move, loss))
    if not accepted:
        damping = min(now.damping * options.increase, options.most_damping)
        return replace(now, damping=damping, jacobian=jacobian, factor=factor)
    damping = max(now.damping / options.decrease, options.least_damping)
    return Iterate(
        now.parameters + move, residuals, damping, metric * move, min(loss, now.lowest_loss), None, factor
    )


def _may_climb(now: Iterate, move: np.ndarray, loss: float) -> bool:
    """A step that keeps its direction may raise the loss: it is following a valley, not crossing it."""
    cosine = move @ now.previous_step / (np.linalg.norm(move) * np.linalg.norm(now.previous_step))
    return bool((1 - cosine) * loss <= now.loss and loss <= _HIGHEST_CLIMB * now.lowest_loss)


def _corrected(
    system: LeastSquares,
    origin: np.ndarray,
    jacobian: Jacobian,
    factor: Factor,
    d: np.ndarray,
    q: np.ndarray,
    correctors: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Bend the straight step back to the valley's floor, by chord iterations with Anderson mixing.

    They seek the δ with Jᵀr(θ + δ) + d(dδ + q) = 0. Each costs a residual, not a factorisation.
    """
    best = factor.step, system.residuals(origin + factor.step)
    moves, rows, failures = [best[0]], [np.concatenate([best[1], d * best[0] + q])], 0
    count = len(best[1])
    while len(moves) <= correctors and failures < 2 and np.isfinite(rows[-1] @ rows[-1]):
        move, row = _mixed(moves[-_MEMORY:], rows[-_MEMORY:])
        move = move - factor.solve(jacobian.transposed_times(row[:count]) + d * row[count:])
        residuals = system.residuals(origin + move)
        moves.append(move)
        rows.append(np.concatenate([residuals, d * move + q]))
        share = (residuals @ residuals) / (best[1] @ best[1])
        failures += not share < 0.98
        best = (move, residuals) if share < 1 else best
    return best


def _mixed(moves: list[np.ndarray], rows: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The affine combination of the trials with the least residual."""
    if len(moves) == 1:
        return moves[0], rows[0]
    differences = np.array(rows[:-1]) - rows[-1]
    weights = np.linalg.lstsq(differences.T, -rows[-1], rcond=1e-12)[0]
    return moves[-1] + weights @ (np.array(moves[:-1]) - moves[-1]), rows[-1] + weights @ differences

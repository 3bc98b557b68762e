"""Gauss-Newton on the weights of a fixed basis. A linear problem takes one factorisation."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pdebench.assembly.system import System
from pdebench.heartbeat import beat
from pdebench.linalg.dense import Triangle
from pdebench.solvers.levenberg_marquardt import LmOptions, begin, step

# A basis on a box is nearly dependent on a smaller region. The ridge picks the small weights.
# Newton's method starts from earlier weights, and only a ridge above their rounding error shrinks those.
_RIDGE, _NEWTON_RIDGE = 1e-15, 2e-14


class Solved(NamedTuple):
    parameters: np.ndarray
    loss: float
    residuals: np.ndarray
    physics_loss: float  # without the readings
    factor: Triangle | None  # None if the residuals or their slopes are not finite
    steps: int


def solve_weights(system: System, parameters: np.ndarray, is_linear: bool, most_steps: int) -> Solved:
    # Correctors gain a linear problem its last digit, which is not worth streaming the Jacobian again.
    correctors = 8 if not is_linear else 0 if system.is_streamed else 2
    options = LmOptions(decrease=30, increase=20, least_damping=1e-40, uphill=False, correctors=correctors)
    is_data = np.concatenate([np.full(b.weights.size, b.terms.part.kind == "data") for b in system.blocks])
    now = begin(system, 0 * parameters if is_linear else parameters, 0.0)
    if not np.isfinite(now.loss):
        return Solved(parameters, np.inf, now.residuals, np.inf, None, 0)
    gentle = 0.0 if is_linear else 1e-5 * min(now.loss, 1e-2)
    now, steps = replace(now, damping=gentle), 0
    while steps < (1 if is_linear else most_steps):
        beat()
        before, steps = now, steps + 1
        now = step(system, now, options, ridge=_RIDGE if is_linear else _NEWTON_RIDGE)
        if not isinstance(now.factor, Triangle):
            return Solved(now.parameters, now.loss, now.residuals, now.loss, None, steps)
        # The misfit to noisy readings never vanishes: progress is measured against the rest.
        reducible = np.sum(now.residuals[~is_data] ** 2) + 1e-9 * now.loss
        promised = np.sum((now.factor.triangle @ now.factor.step) ** 2)
        if promised < (0.3 if before.damping <= gentle else 1e-3) * reducible or now.loss < 1e-31:
            break
    assert isinstance(now.factor, Triangle | None)
    physics_loss = float(np.sum(now.residuals[~is_data] ** 2))
    return Solved(now.parameters, now.loss, now.residuals, physics_loss, now.factor, steps)

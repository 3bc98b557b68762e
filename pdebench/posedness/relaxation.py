"""From an unstable steady solution to the stable one that it would settle into.

Method: pseudo-transient continuation (Kelley and Keyes, SIAM J. Numer. Anal. 35, 1998).
"""

from dataclasses import replace

import numpy as np

from pdebench.assembly.equations import Equations
from pdebench.assembly.fit import Fit
from pdebench.assembly.singularities import SingularitiesOf
from pdebench.bases.spectral import SpectralModel
from pdebench.heartbeat import beat
from pdebench.posedness.linearisation import Linearisation, Mode, probing_basis
from pdebench.posedness.symbols import excitation, has_multiplier

_NUDGE = 0.03  # of the solution's scale
_STRIDE = 0.3  # the longest step, as a share of the scale and of the way so far
_MOST_STEPS, _NEWTON_STEPS = 80, 12
_RUNAWAY = 1e4


def relaxed(equations: Equations, singularities: SingularitiesOf, fit: Fit, start: Fit) -> Fit | None:
    """None if `fit` is stable, or if no stable solution is found. The side towards `start` is tried first."""
    assert isinstance(fit.model, SpectralModel)
    basis = probing_basis(equations, singularities, 0) if excitation(equations, fit).rate else None
    if not basis or equations.ansatz or has_multiplier(equations):
        return None
    about = Linearisation(equations, singularities, fit, basis)
    solution, has_converged = about.newton(about.none, _NEWTON_STEPS)
    if not (has_converged and (mode := about.instability(solution))):
        return None
    points = about.clouds[0].points
    towards = np.sum((start.values(0, points) - fit.values(0, points)).T * (about.values[0] @ mode.shape))
    for sign in (1, -1) if towards >= 0 else (-1, 1):
        settled = _settled(about, solution, mode._replace(shape=sign * mode.shape))
        if settled is not None and not about.instability(settled):
            parameters = fit.model.carried_to(basis, fit.parameters) + about.to_parameters @ settled
            return replace(fit, model=basis, parameters=parameters)
    return None


def _settled(about: Linearisation, unstable: np.ndarray, mode: Mode) -> np.ndarray | None:
    """Implicit Euler steps, which lengthen only as the motion slows: a long one would undo the growth."""
    found = about.mass()
    assert found
    now, duration, speed = unstable + _NUDGE * mode.shape, 0.4 / mode.rate, np.inf
    for _ in range(_MOST_STEPS):
        beat()
        residuals, way = about.residuals(now), float(np.linalg.norm(now - unstable))
        if not np.isfinite(residuals).all() or way > _RUNAWAY:
            return None
        step = np.linalg.lstsq(about.jacobian(now) + found[0] / duration, -residuals)[0]
        length = float(np.linalg.norm(step))
        if length > _STRIDE * (1 + way):
            duration /= 3
            continue
        if length < 1e-4 * way and duration * mode.rate > 10:
            return now + step
        now, (speed, before) = now + step, (length / duration, speed)
        duration = 2 * duration if speed < before < np.inf else min(1.5 * duration, 0.4 / mode.rate)
    return None

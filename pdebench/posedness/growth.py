"""An error that is made early grows as the fastest mode of the equations, frozen at each time, does."""

import numpy as np

from pdebench.assembly.equations import Equations
from pdebench.assembly.singularities import SingularitiesOf
from pdebench.estimates.estimate import Approximation
from pdebench.estimates.findings import HOPELESS, Findings
from pdebench.posedness.linearisation import Linearisation, probing_basis
from pdebench.posedness.symbols import excitation, has_multiplier

_E_FOLDS, _MOST_E_FOLDS = 7.0, 600.0  # less growth shows in the estimate, and more would overflow
_MOMENTS = 12
_BEYOND_ENERGY = 10.0  # times the energy's rate: a pressure gives spurious eigenvalues, but far larger ones
_DEGREE_SHARE = 0.5  # a rate needs fewer digits than a resonance


def check_growth(equations: Equations, singularities: SingularitiesOf, best: Approximation) -> Findings:
    assert equations.problem.time
    (start, end), fit, floors = equations.problem.time, best.fit, best.estimate.floors
    excited = excitation(equations, fit)
    most = _BEYOND_ENERGY * excited.rate if has_multiplier(equations) else np.inf
    if excited.usual_rate * (end - start) < _E_FOLDS:
        return Findings()
    share = 1 if has_multiplier(equations) else _DEGREE_SHARE  # a flow's modes must keep its constraint too
    if not (basis := probing_basis(equations, singularities, 0, share)):
        return Findings()

    def rate_at(time: float) -> float:
        about = Linearisation(equations, singularities, fit, basis, time)
        return mode.rate if (mode := about.fastest_growth(about.none, most)) else 0.0

    times = np.linspace(start, end, _MOMENTS + 1)
    steps = np.diff(times) * [*map(rate_at, (times[1:] + times[:-1]) / 2)]
    e_folds = np.append(0, steps.clip(-_MOST_E_FOLDS).cumsum())
    ahead = (np.maximum.accumulate(e_folds[::-1])[::-1] - e_folds).clip(max=_MOST_E_FOLDS)
    if ahead.max() < _E_FOLDS:
        return Findings()
    made_at, sizes = floors.T if len(floors) else (times, best.estimate.residual + fit.units.rounding)
    error = float(np.max(sizes * np.exp(np.interp(made_at, times, ahead))))
    cause = f"Disturbances grow about {np.exp(ahead.max()):.0e}-fold, and errors with them. Shorten 'time'."
    return Findings(min(error, HOPELESS), cause)

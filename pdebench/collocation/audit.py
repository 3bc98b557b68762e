"""What can be wrong with a fit although its residuals are small, checked whichever stage made it."""

from functools import partial

import numpy as np

from pdebench.bases.model import HasPatches
from pdebench.estimates.estimate import Approximation
from pdebench.estimates.findings import Findings
from pdebench.estimates.readings import check_readings
from pdebench.estimates.unseen import check_features
from pdebench.patches.tiling import Tiling
from pdebench.posedness.bodies import floating_body
from pdebench.posedness.characteristics import missing_condition
from pdebench.posedness.growth import check_growth
from pdebench.posedness.steady import check_steady
from pdebench.solvers.hp.stability import is_unstable
from pdebench.solvers.setup import Setup

_ROUGH = 0.3  # the equations linearised about a worse fit say nothing about the problem


def audit(setup: Setup, best: Approximation, tiling: Tiling | None = None) -> Findings:
    equations, problem = setup.equations, setup.equations.problem
    if not np.isfinite(best.fit.parameters).all():
        return Findings()
    with np.errstate(all="ignore"):
        unseen = check_features(equations, best)
        is_fair = best.estimate.numerical + unseen.error < _ROUGH
        fault = missing_condition(equations, best.fit) if is_fair or equations.is_linear else None
        if not (fault or isinstance(best.fit.model, HasPatches)):  # patches show a floating body themselves
            fault = floating_body(problem)
        if fault or not (is_fair or best.estimate.undetermined):
            found = Findings(fault=fault)
        elif problem.data:
            found = check_readings(equations, best)
        elif problem.time:
            found = check_growth(equations, setup.singularities, best)
        else:
            on_patches = partial(is_unstable, equations, best.fit, tiling)
            found = check_steady(equations, setup.singularities, best, on_patches)
    return found.with_error(unseen)

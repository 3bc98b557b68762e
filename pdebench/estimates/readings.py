"""Whether what a fit leaves of the readings is noise. Noise at one reading says nothing about the next.

The test is Moran's ("Notes on continuous stochastic phenomena", Biometrika 37, 1950), on nearest neighbours.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from pdebench.assembly.equations import Equations
from pdebench.assembly.fit import Fit
from pdebench.estimates.estimate import Approximation
from pdebench.estimates.findings import Findings
from pdebench.formulas.symbolic import evaluate_columns
from pdebench.geometry.draws import fixed_draw

# In standard deviations. A misfit that is a good part of the signal needs less proof.
_SIGNIFICANT, _SIGNIFICANT_IF_GROSS, _GROSS = 4.0, 2.0, 0.1
_SLIGHT = 1e-3  # of the readings' deviation


class Misfit(NamedTuple):
    unknown: str
    size: float  # the root mean square, as a share of the readings' deviation
    is_systematic: bool


def check_readings(equations: Equations, best: Approximation) -> Findings:
    problem, systematic = (
        equations.problem,
        [own for own in misfits(equations, best.fit) if own.is_systematic],
    )
    worst = max(systematic, key=lambda own: own.size, default=None)
    if not (problem.data and worst) or worst.size < 10 * best.estimate.numerical:
        return Findings()
    told = (
        f"The model does not fit the readings of {worst.unknown}: the misfit, {worst.size:.2g} of their "
        "deviation, is not noise."
    )
    if worst.size > _SLIGHT:
        guesses = ", or try other guesses in 'infer'" if problem.guesses else ""
        return Findings(doubt=f"{told} Look for a missing term or a wrong unit{guesses}.")
    count = float(np.isfinite(problem.data.values).sum())  # errors that are alike do not average out
    return Findings(notes=[f"{told} The standard errors are widened to cover it."], covariance_factor=count)


def misfits(equations: Equations, fit: Fit) -> list[Misfit]:
    problem, found = equations.problem, []
    lower, upper = problem.bounds()
    for terms in (own for own in equations.terms if own.part.kind == "data"):
        cloud = terms.part.sample(1, fixed_draw)
        values = problem.on(cloud) | terms.solution_at(fit, cloud.points)
        left = evaluate_columns(terms.residuals, values, len(cloud))[:, 0]
        if len(cloud) < 3 or not np.isfinite(left).all():
            continue
        places, own = (cloud.points - lower) / (upper - lower), np.arange(len(cloud))[:, None]
        nearest = KDTree(places).query(places, 3)[1]
        pairs = np.unique(np.sort(np.stack(np.broadcast_arrays(own, nearest), -1)[nearest != own]), axis=0)
        score = left[pairs].prod(axis=1).sum() / (np.mean(left**2) + 1e-300) / np.sqrt(len(pairs))
        size = float(np.sqrt(np.mean(left**2)) / (cloud.extra.std() or np.abs(cloud.extra).max() or 1))
        name = problem.unknowns[terms.fields[0].payload.unknown]
        found.append(Misfit(name, size, score > (_SIGNIFICANT_IF_GROSS if size > _GROSS else _SIGNIFICANT)))
    return found

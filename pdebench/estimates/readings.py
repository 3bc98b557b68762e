"""Whether what a fit leaves of the readings is noise. Noise at one reading says nothing about the next.

The test is Moran's ("Notes on continuous stochastic phenomena", Biometrika 37, 1950), on nearest neighbours.
"""

from typing import NamedTuple

import numpy as np

from pdebench.assembly.equations import Equations
from pdebench.assembly.fit import Fit
from pdebench.formulas.symbolic import evaluate_columns
from pdebench.geometry.draws import fixed_draw

# In standard deviations. A misfit of a good part of the signal needs less proof, and a few readings give less.
_SIGNIFICANT, _SIGNIFICANT_IF_GROSS, _GROSS = 4.0, 2.0, 0.1


class Misfit(NamedTuple):
    unknown: str
    size: float  # the root mean square, as a share of the readings' deviation
    is_systematic: bool


def misfits(equations: Equations, fit: Fit) -> list[Misfit]:
    from scipy.spatial import KDTree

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

"""Where a diffusion starts with a layer."""

import numpy as np

from pdebench.bases.diffusion_layer import DiffusionLayer
from pdebench.formulas.calculus import derivative
from pdebench.formulas.switches import switches
from pdebench.formulas.symbolic import evaluate_columns, symbol
from pdebench.geometry.draws import fixed_draw
from pdebench.problems.problem import Problem


def find_layers(problem: Problem, region: int) -> list[DiffusionLayer]:
    """At the start of a diffusion in a box: at its faces, and wherever the initial values break."""
    lower, upper = problem.layout.bounds(region)
    if not problem.time or len(lower) > 3 or problem.layout.measure(region) < 0.99 * np.prod(upper - lower):
        return []
    initial = [
        c.residual
        for p in problem.parts
        if p.kind == "initial" and p.sides[0].region == region
        for c in p.conditions
    ]
    degrees = (1, *(2,) * len(problem.variables))
    return [
        DiffusionLayer(degrees, axis, float(position), diffusivity)
        for axis, name in enumerate(problem.coordinates)
        for diffusivity in _diffusivities(problem, region, axis)
        for position in np.unique(
            [lower[axis], upper[axis], *switches(initial, symbol(name), lower[axis], upper[axis])]
        )
    ]


def _diffusivities(problem: Problem, region: int, axis: int) -> list[float]:
    """The κ of each equation that holds u_t − κ u_xx. It need only be roughly right."""
    part, found = problem.interiors[region], []
    cloud, unit = part.sample(16, fixed_draw), np.eye(len(problem.variables), dtype=int)
    for condition in part.conditions:
        fields = {(leaf.payload.unknown, *leaf.payload.orders): leaf for leaf in condition.fields}
        values = problem.on(cloud) | dict.fromkeys(condition.fields, 1.0) | problem.guessed
        for unknown in range(len(problem.unknowns)):
            pair = [fields.get((unknown, *orders)) for orders in (unit[-1], 2 * unit[axis])]
            if pair[0] and pair[1] and (unknown, *2 * unit[-1]) not in fields:
                slopes = evaluate_columns(
                    [derivative(condition.residual, leaf) for leaf in pair if leaf], values, len(cloud)
                )
                with np.errstate(all="ignore"):
                    found.append(float(np.median(-slopes[:, 1] / slopes[:, 0])))
    return sorted({kappa for kappa in found if 0 < kappa < np.inf})

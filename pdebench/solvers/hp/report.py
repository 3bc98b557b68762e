"""A level of the patches as the rest of the program sees it."""

import numpy as np

from pdebench.assembly.fit import Fit, Units
from pdebench.assembly.formulation import Formulation
from pdebench.bases.piecewise import PiecewiseModel
from pdebench.estimates.estimate import Approximation, ErrorEstimate
from pdebench.solvers.hp.features import aliasing
from pdebench.solvers.hp.level import Level

_UNCALIBRATED = 1.0  # the estimate of a first level: nothing shows yet how misfits turn into errors
_UNCONFIRMED = 4.0  # a first refinement may have left the worst place, such as a narrow gap, as it was
_FREE = 2e7  # a solution that responds more is free; a beam 1,000 times as long as deep has 1e5


def is_undetermined(level: Level) -> bool:
    return level.indicators.response > _FREE


def approximation(formulation: Formulation, level: Level) -> Approximation:
    iterate, indicators, problem = level.iterate, level.indicators, formulation.equations.problem
    own, scales = iterate.polynomials, indicators.scales
    outlines = formulation.tiler.outlines(level.tiling)
    model = PiecewiseModel(level.tiling.regions, own.centers, own.axes, own.degrees, *outlines, len(scales))
    regions, sizes = (
        (len(problem.region_names), 1),
        np.array([abs(g) or 1.0 for g in problem.guesses.values()]),
    )
    units = Units(np.tile(iterate.offsets, regions), np.tile(scales, regions), sizes, [], 1 / scales)
    parameters = np.r_[model.parameters(own.coefficients / scales[:, None]), iterate.constants / sizes]
    fit = Fit(model, parameters, units)
    lost = indicators.leak + aliasing(formulation, level, fit)
    numerical = (
        level.error * (1 if level.is_confirmed else _UNCONFIRMED)
        if np.isfinite(level.error)
        else _UNCALIBRATED
    ) + lost
    noise = float((level.inference.scatter / scales).max()) if level.inference else 0.0
    roots = level.inference.roots if level.inference else np.zeros((len(sizes), 0))
    estimate = ErrorEstimate(
        residual=indicators.total() + level.remainder + indicators.leak,
        numerical=numerical,
        total=float(np.hypot(numerical, noise)),
        undetermined=is_undetermined(level),
        blocks=dict(
            zip(
                (terms.part.name for terms in formulation.equations.terms),
                indicators.blocks.tolist(),
                strict=False,
            )
        ),
        amplification=scales,
        # The constants are as uncertain, relatively, as the solution that they were fitted to.
        covariance=roots @ roots.T + np.diag((numerical * iterate.constants) ** 2),
    )
    return Approximation(fit, estimate)

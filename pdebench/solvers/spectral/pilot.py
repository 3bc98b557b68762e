"""A rough solution in a small polynomial basis, from which the units of a run are taken."""

from dataclasses import replace

import numpy as np

from pdebench.assembly.fit import Fit, Units
from pdebench.assembly.scaling import first_units, measured_units, mismatch, with_slopes
from pdebench.assembly.weighting import Weighting
from pdebench.bases.families import Polynomials
from pdebench.bases.spectral import SpectralModel
from pdebench.errors import InputError
from pdebench.estimates.estimate import Approximation
from pdebench.geometry.cloud import Cloud
from pdebench.sampling.sampler import Sampler, SamplerOptions
from pdebench.solvers.setup import Setup
from pdebench.solvers.spectral.linear_solve import solve_weights

_DEGREES = {1: 24, 2: 7, 3: 5, 4: 4, 5: 3, 6: 3}  # by the number of variables; 2 beyond
_ROUNDS = 6


def rough_solution(setup: Setup) -> Approximation:
    equations = setup.equations
    dimension = len(equations.problem.variables)
    family = Polynomials((max(_DEGREES.get(dimension, 2), equations.space.order),) * dimension)
    model = SpectralModel(
        ((family,),) * len(equations.regions), equations.frames, len(equations.problem.unknowns)
    )
    model = model.with_added([setup.singularities(region).holes for region in equations.regions])
    sampler, rng = Sampler(equations, setup.singularities, "sobol", SamplerOptions()), setup.rng(0)
    counts = sampler.counts([3 * model.functions(region) + 200 for region in equations.regions])
    clouds = sampler.graded(counts, rng, chebyshev=True)
    weighting = Weighting(equations, setup.singularities)
    fit = _first_fit(setup, model, clouds, weighting, rng)
    for remaining in reversed(range(_ROUNDS)):
        system = weighting.system(clouds, fit)
        solved = solve_weights(system, fit.parameters, equations.is_linear, 30)
        fit = fit.moved(solved.parameters)
        units = measured_units(equations, setup.assessor.even_clouds, fit)
        if not remaining or (remaining < _ROUNDS - 1 and mismatch(fit.units, units) < 2):
            break
        fit = in_units(fit, replace(units, data_weights=1 / units.largest_scales))
    estimate, _ = setup.assessor.assess(fit, [], solved.factor, system.rows, units.largest_scales)
    return Approximation(fit, estimate)


def _first_fit(
    setup: Setup, model: SpectralModel, clouds: list[Cloud], weighting: Weighting, rng: np.random.Generator
) -> Fit:
    """Nearly constant: the mean of the prescribed values, or beside it if that is not defined."""
    equations = setup.equations
    units = first_units(equations, clouds)
    guesses = np.array([*equations.problem.guesses.values()]) / units.constants
    ripple = rng.normal(size=model.size) / model.functions(0)
    for shift in (0, 1, -1, 0.1, 10):
        moved = replace(units, offsets=units.offsets + shift * units.scales)
        # Slopes such as u in u*u_x are sized on a function of typical size, not on a constant.
        moved = with_slopes(equations, clouds, Fit(model, np.r_[ripple, guesses], moved))
        fit = Fit(model, np.r_[1e-4 * ripple, guesses], moved)
        if np.isfinite(weighting.system(clouds, fit).residuals(fit.parameters)).all():
            return fit
    raise InputError(
        f"{equations.problem.source.label}: the equations are infinite or undefined at every starting value "
        "that was tried; look for a division by zero, or the root or logarithm of a negative number"
    )


def in_units(fit: Fit, units: Units) -> Fit:
    """The same function of a spectral model, in other units."""
    model, old, parameters = fit.model, fit.units, fit.parameters.copy()
    assert isinstance(model, SpectralModel)
    for region, families in enumerate(model.families):
        for index in range(len(families)):
            parameters[model.places(region, index)] *= (old.scales / units.scales)[region, :, None]
        parameters[model.places(region, 0)[:, 0]] += ((old.offsets - units.offsets) / units.scales)[region]
    parameters[model.size :] *= old.constants / units.constants
    return Fit(model, parameters, units)

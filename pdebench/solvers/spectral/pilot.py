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
from pdebench.estimates.readings import misfits
from pdebench.geometry.cloud import Cloud
from pdebench.geometry.draws import fixed_draw
from pdebench.posedness.relaxation import relaxed
from pdebench.sampling.sampler import Sampler, SamplerOptions
from pdebench.solvers.setup import Setup
from pdebench.solvers.spectral.linear_solve import solve_weights

_DEGREES = {1: 24, 2: 7, 3: 5, 4: 4, 5: 3, 6: 3}  # by the number of variables; 2 beyond
_ROUNDS = 6
_STARTS, _GUESS_DECADES = 24, 1.0  # other guesses, and how far they reach either way
_POOR_FIT, _CLEARLY_BETTER = 0.01, 0.8  # a smaller misfit may be the pilot's own error


def rough_solution(setup: Setup) -> Approximation:
    """Stable, if a stable one is found; and from the guesses that fit the readings best."""
    equations, problem = setup.equations, setup.equations.problem
    family = Polynomials(
        (max(_DEGREES.get(len(problem.variables), 2), equations.space.order),) * len(problem.variables)
    )
    model = SpectralModel(((family,),) * len(equations.regions), equations.frames, len(problem.unknowns))
    model = model.with_added([setup.singularities(region).holes for region in equations.regions])
    rng = setup.rng(0)
    clouds = _clouds(setup, model, rng)
    first = _first_fit(setup, model, clouds, Weighting(equations, setup.singularities), rng)
    pilot = _solved(setup, first, clouds)
    with np.errstate(all="ignore"):
        if problem.data and problem.guesses:
            return _best_start(setup, first, clouds, pilot)
        if problem.time or problem.data or problem.guesses or equations.is_linear or problem.is_partly_free:
            return pilot
        # A solution that is 0 has no scale of its own.
        own, given = pilot.fit.units.scales, first.units.scales
        units = replace(pilot.fit.units, scales=np.where(own < 1e-9 * given, given, own))
        stable = relaxed(equations, setup.singularities, in_units(pilot.fit, units), first)
    if not stable:
        return pilot
    assert isinstance(stable.model, SpectralModel)
    clouds = _clouds(setup, stable.model, rng)
    stable = in_units(stable, measured_units(equations, setup.assessor.even_clouds, stable))
    return replace(_solved(setup, stable, clouds), left_unstable=True)


def _clouds(setup: Setup, model: SpectralModel, rng: np.random.Generator) -> list[Cloud]:
    sampler = Sampler(setup.equations, setup.singularities, "sobol", SamplerOptions())
    counts = sampler.counts([3 * model.functions(region) + 200 for region in setup.equations.regions])
    return sampler.graded(counts, rng, chebyshev=True)


def _solved(setup: Setup, fit: Fit, clouds: list[Cloud], rounds: int = _ROUNDS) -> Approximation:
    equations, weighting = setup.equations, Weighting(setup.equations, setup.singularities)
    for remaining in reversed(range(rounds)):
        system = weighting.system(clouds, fit)
        solved = solve_weights(system, fit.parameters, equations.is_linear, 30)
        fit = fit.moved(solved.parameters)
        units = measured_units(equations, setup.assessor.even_clouds, fit)
        if not remaining or (remaining < rounds - 1 and mismatch(fit.units, units) < 2):
            break
        fit = in_units(fit, replace(units, data_weights=1 / units.largest_scales))
    estimate, _ = setup.assessor.assess(fit, [], solved.factor, system.rows, units.largest_scales)
    return Approximation(fit, estimate)


def _best_start(setup: Setup, first: Fit, clouds: list[Cloud], best: Approximation) -> Approximation:
    """While the misfit is not noise, the constants may lie in the wrong valley. Other guesses are tried."""

    def misfit(own: Approximation) -> float:
        total = np.hypot(own.estimate.residual, np.linalg.norm(own.estimate.misfits / scales))
        return float(np.nan_to_num(total, nan=np.inf))

    count, scales = len(first.constants), best.fit.units.largest_scales
    guesses = first.parameters[-count:]
    factors = 10 ** (_GUESS_DECADES * (2 * fixed_draw(_STARTS, count) - 1))
    for factor in factors[np.abs(np.log(factors)).max(axis=1).argsort()]:
        if not any(own.is_systematic and own.size > _POOR_FIT for own in misfits(setup.equations, best.fit)):
            break
        start = first.moved(
            np.r_[first.parameters[:-count], np.where(guesses == 0, np.log(factor), guesses * factor)]
        )
        other = _solved(setup, start, clouds, 1)
        best = _solved(setup, other.fit, clouds) if misfit(other) < _CLEARLY_BETTER * misfit(best) else best
    return best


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

"""The offset and size of each unknown in each region, from the data and then from a rough solution."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pdebench.assembly.equations import Equations
from pdebench.assembly.fit import Fit, Units
from pdebench.assembly.weighting import WAVENUMBER, unweighted
from pdebench.formulas.symbolic import evaluate_columns
from pdebench.geometry.cloud import Cloud


def first_units(equations: Equations, clouds: list[Cloud]) -> Units:
    """From the values that Dirichlet, initial and point conditions and readings prescribe."""
    problem = equations.problem
    guesses = problem.guessed
    prescribed: list[list[np.ndarray]] = [[] for _ in problem.unknowns]
    for terms, cloud in zip(equations.terms, clouds, strict=True):
        for unknown, value in filter(None, (condition.dirichlet for condition in terms.part.conditions)):
            column = evaluate_columns([value], problem.on(cloud) | guesses, len(cloud))
            prescribed[unknown].append(column[np.isfinite(column)])
    values = [np.concatenate([[], *own]) for own in prescribed]
    offsets = np.array([own.mean() if len(own) else 0.0 for own in values])
    spreads = np.array([own.std() if len(own) else 0.0 for own in values])
    scales = np.where(spreads > 1e-13 * np.abs(offsets), spreads, 1.0)
    constants = np.array([abs(guess) or 1.0 for guess in guesses.values()])
    regions = (len(equations.regions), 1)
    return Units(np.tile(offsets, regions), np.tile(scales, regions), constants, [], 1 / scales)


def with_slopes(equations: Equations, clouds: list[Cloud], fit: Fit) -> Units:
    """The fit's units, with the size that each slope of each condition has at this fit."""
    system, slopes = unweighted(equations, equations.terms, clouds, fit), []
    for block, values in zip(system.blocks, system.values(fit.parameters), strict=True):
        columns = [evaluate_columns(own.values(), values, len(block.points)) for own in block.terms.slopes]
        slopes.append([np.nan_to_num(np.abs(own), posinf=0).mean(axis=0).tolist() for own in columns])
    return replace(fit.units, slopes=slopes)


def measured_units(equations: Equations, clouds: list[Cloud], fit: Fit, is_cautious: bool = False) -> Units:
    """The mean and deviation of a fit. A field that does not vary takes the scale at which it would matter.

    `is_cautious` lowers no scale below that, since a field that should vanish shrinks with every refinement.
    """
    units = with_slopes(equations, clouds, fit)
    outputs = [fit.outputs(region, clouds[region].points) for region in equations.regions]
    offsets = units.offsets + units.scales * [own.mean(axis=0) for own in outputs]
    spreads = units.scales * [own.std(axis=0) for own in outputs]
    spreads[spreads < 1e-13 * np.abs(offsets)] = 0
    for (region, unknown), pair in equations.ansatz.items():
        # The lift may leave the model next to nothing to do, but the terms are as large as the lift.
        lift, distance = evaluate_columns(
            pair, equations.problem.at(clouds[region].points), len(clouds[region])
        ).T
        spreads[region, unknown] = max(
            spreads[region, unknown], (lift.std() + 1e-3 * abs(lift.mean())) / np.abs(distance).max()
        )
    largest = np.zeros_like(spreads)
    for place, size in _balancing_sizes(equations, units, spreads):
        largest[place] = max(largest[place], size)
    spreads[spreads < 1e-9 * largest] = 0
    natural = np.full_like(spreads, np.inf)
    for place, size in _balancing_sizes(equations, units, spreads):
        natural[place] = min(natural[place], size)
    scales = np.where(np.isfinite(natural) & (spreads == 0), natural, spreads)
    if is_cautious:
        scales = np.maximum(scales, np.minimum(units.scales, natural))
    for fallback in (scales.max(axis=0), np.abs(offsets), 1.0):
        scales = np.where(scales > 0, scales, fallback)
    constants = np.where(np.abs(fit.constants) > units.constants, np.abs(fit.constants), units.constants)
    return replace(units, offsets=offsets, scales=scales, constants=constants)


def _balancing_sizes(
    equations: Equations, units: Units, spreads: np.ndarray
) -> Iterator[tuple[tuple[int, int], float]]:
    """For each field of each condition, the size at which its terms would match the largest other one."""
    for terms, typical in zip(equations.terms, units.slopes, strict=True):
        for slopes, sizes in zip(terms.slopes, typical, strict=True):
            gains: dict[tuple[int, int], float] = {}
            fixed = set()  # the fields with a coefficient that does not depend on the solution
            for leaf, size in zip(slopes, sizes, strict=True):
                if leaf.operation == "field":
                    region = terms.part.sides[terms.side_of[leaf.payload.region]].region
                    wavenumbers = WAVENUMBER / equations.frames[region].half
                    place = region, leaf.payload.unknown
                    gains[place] = gains.get(place, 0) + size * np.prod(wavenumbers**leaf.payload.orders)
                    fixed |= {place} if terms.is_known(slopes[leaf]) else set()
            for place, gain in gains.items():
                others = max((g * spreads[other] for other, g in gains.items() if other != place), default=0)
                if place in fixed and gain > 0 and others > 0:
                    yield place, others / gain


def mismatch(old: Units, new: Units) -> float:
    """The largest factor by which a scale is off, or by which an offset has to move, in scales."""
    return float(
        np.max(
            [new.scales / old.scales, old.scales / new.scales, np.abs(new.offsets - old.offsets) / new.scales]
        )
    )

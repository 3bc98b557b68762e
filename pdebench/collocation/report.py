"""From the best fit to the outcome of a run: what was found, and any reason to doubt it."""

import math
from typing import Any

import numpy as np

from pdebench.assembly.equations import Equations
from pdebench.assembly.fit import Fit, Units
from pdebench.assembly.scaling import with_slopes
from pdebench.bases.families import Polynomials
from pdebench.bases.spectral import SpectralModel
from pdebench.estimates.estimate import Approximation, ErrorEstimate
from pdebench.estimates.findings import TRUSTED, Findings
from pdebench.estimates.pointwise import Comparison, compare
from pdebench.solvers.setup import Setup
from pdebench.solvers.stage import Summary
from pdebench.training.method import Outcome
from pdebench.training.states import to_tree

_WORTH_TELLING = 1e-6  # the cause of a smaller error gets no note


def outcome(
    setup: Setup, best: Approximation, summary: Summary, findings: Findings, coarser: Fit | None
) -> Outcome:
    """`findings` are part of the estimate of `best` already."""
    problem, fit, estimate = setup.equations.problem, best.fit, best.estimate
    details: dict[str, Any] = {"model": fit.model.describe()["kind"], "parameters": len(fit.parameters)}
    if problem.guesses:
        errors = np.sqrt(np.diag(estimate.covariance)).tolist()
        details["inferred"] = {
            name: {"value": value, "standard_error": error}
            for name, value, error in zip(problem.guesses, fit.constants.tolist(), errors, strict=True)
        }
    if problem.pins:
        details["pinned"] = [pin.conditions[0].text for pin in problem.pins]
    solution = to_tree(fit)
    if coarser and np.isfinite([estimate.total, *coarser.parameters]).all():
        with np.errstate(all="ignore"):
            comparison, largest, place = compare(
                setup.equations, best, Comparison(coarser, estimate.total, summary.by_patch)
            )
        solution |= {"comparison": to_tree(comparison)} if np.isfinite(comparison.distance) else {}
        details["estimated_largest_error"] = largest
        details["largest_error_at"] = dict(zip(problem.variables, place.tolist(), strict=True))
    doubts = findings.fault, _unidentified(setup, fit, estimate), summary.doubt, findings.doubt
    cause = findings.cause if findings.error > max(estimate.numerical / 2, _WORTH_TELLING) else None
    pinned = [
        f"The solution is free up to a constant, and was pinned: {text}."
        for text in details.get("pinned", [])
    ]
    doubt = next(filter(None, doubts), None) or _doubt(setup, best, cause)
    return Outcome(
        solution=solution,
        estimated_error=estimate.total,
        at_rounding_level=best.at_rounding_level(300),
        doubt=doubt,
        notes=[*pinned, *findings.notes, *([cause] if cause and not doubt else [])],
        details=details | summary.details,
        figures={"points": summary.points} | summary.figures,
    )


def no_outcome(equations: Equations) -> Outcome:
    """Of a run that has no fit yet. Its solution is zero."""
    problem, regions = equations.problem, len(equations.regions)
    constant, ones = Polynomials((0,) * len(problem.variables)), np.ones((regions, len(problem.unknowns)))
    model = SpectralModel(((constant,),) * regions, equations.frames, len(problem.unknowns))
    units = Units(0 * ones, ones, np.ones(len(problem.guesses)), [], ones[0])
    fit = Fit(model, np.r_[np.zeros(model.size), [*problem.guesses.values()]], units)
    return Outcome(
        to_tree(fit), math.inf, doubt="No solution was found, not even a rough one.", is_blank=True
    )


def _doubt(setup: Setup, best: Approximation, cause: str | None) -> str | None:
    problem, estimate = setup.equations.problem, best.estimate
    if cause and estimate.numerical > TRUSTED:
        return cause
    if estimate.undetermined:
        kinds = "boundary, interface" if len(problem.region_names) > 1 else "boundary"
        kinds += " or initial" if problem.time else " or point"
        return (
            "The conditions hardly determine the solution: it can change a great deal with almost no "
            f"change in the residuals. Look for a missing {kinds} condition, or for "
            f"{'fast growth' if problem.time else 'a resonance'}."
        )
    if estimate.numerical <= TRUSTED:
        return None
    worst = max(estimate.blocks, key=lambda name: estimate.blocks[name], default=None)
    where = f", most of it in '{worst}'" if worst else ""
    advice = {
        "The problem may have no solution: where only derivatives are prescribed, the sources and the fluxes "
        "through the boundary are incompatible unless they balance.": problem.pins and not problem.time,
        "A steady nonlinear problem may have no solution; try a smaller source or load.": not (
            problem.time or setup.equations.is_linear or problem.guesses
        ),
        "Check that the conditions do not contradict one another.": True,
        "The network may need more optimizer.steps; or try the defaults.": hasattr(
            best.fit.model, "networks"
        ),
        "A shorter time span is easier.": problem.time,
        "Regions that follow a thin layer help to resolve it.": len(problem.coordinates) > 1,
    }
    stuck = f"The residual stays at {estimate.residual:.1e} of the size of the terms{where}."
    return " ".join([stuck, *(text for text, applies in advice.items() if applies)])


def _unidentified(setup: Setup, fit: Fit, estimate: ErrorEstimate) -> str | None:
    problem = setup.equations.problem
    if not problem.guesses:
        return None
    errors = np.sqrt(np.diag(estimate.covariance))
    with np.errstate(all="ignore"):
        correlation = np.nan_to_num(estimate.covariance / np.outer(errors, errors))
    sizes, directions = np.linalg.eigh(correlation)
    lost = errors > 10 * np.maximum(np.abs(fit.constants), fit.units.constants)
    if errors.all() and sizes[0] < 1e-7:
        lost |= np.abs(directions[:, 0]) > 0.1
    names = _collapsed(setup, fit) or [
        name for name, is_lost in zip(problem.guesses, lost, strict=True) if is_lost
    ]
    if len(names) > 1:
        return f"The data cannot tell {' and '.join(names)} apart. Fix one in 'define', or add readings."
    return f"The data say nothing about {names[0]}. Add readings that depend on it." if names else None


def _collapsed(setup: Setup, fit: Fit) -> list[str]:
    """Constants that multiply a whole equation can all shrink to zero, after which any data fit."""
    equations = setup.equations
    guesses = np.array([*equations.problem.guesses.values()]) / fit.units.constants
    guessed = fit.moved(np.r_[fit.parameters[: fit.model.size], guesses])
    clouds = setup.sampler.plain(setup.sampler.counts([512] * len(equations.regions)), setup.rng(9))
    now, before = (with_slopes(equations, clouds, own).slopes for own in (fit, guessed))
    for terms, *sizes in zip(equations.terms, now, before, strict=True):
        for slopes, new, old in zip(terms.slopes, *sizes, strict=True):
            if all(
                a < 1e-9 * b for leaf, a, b in zip(slopes, new, old, strict=True) if leaf.operation == "field"
            ):
                return [leaf.payload for leaf in slopes if leaf.operation == "symbol"]
    return []

"""From the best fit to the outcome of a run: what was found, and any reason to doubt it."""

from typing import Any

import numpy as np

from pdebench.assembly.fit import Fit
from pdebench.assembly.scaling import with_slopes
from pdebench.estimates.assessor import ErrorEstimate
from pdebench.problems.problem import Problem
from pdebench.solvers.stage import Setup, at_rounding_level
from pdebench.training.method import Outcome, State

_TRUSTED = 0.03  # beyond this relative error, the estimate itself is no longer to be relied on


def outcome(setup: Setup, fit: Fit, best: State, stage: State) -> Outcome:
    """The state of the `stage` that found the fit may add its own `details` and `notes`."""
    clouds = stage.get("clouds", [])
    problem, verdict = setup.equations.problem, ErrorEstimate(**best["verdict"])
    points = {
        terms.part.name: cloud["points"] for terms, cloud in zip(setup.equations.terms, clouds, strict=False)
    }
    details: dict[str, Any] = {
        "model": fit.model.describe()["kind"],
        "parameters": len(fit.parameters),
        "residual_count": sum(
            len(terms.residuals) * len(points.get(terms.part.name, ())) for terms in setup.equations.terms
        ),
        "block_rms": setup.assessor.block_rms(fit),
    }
    if problem.guesses:
        errors = np.sqrt(np.diag(verdict.covariance)).tolist()
        details["inferred"] = {
            name: {"value": value, "standard_error": error}
            for name, value, error in zip(problem.guesses, fit.constants.tolist(), errors, strict=True)
        }
    if problem.pins:
        details["pinned"] = [pin.conditions[0].text for pin in problem.pins]
    return Outcome(
        solution=best["fit"],
        estimated_error=verdict.estimate,
        at_rounding_level=at_rounding_level(best, 300),
        doubt=_unidentified(setup, fit, verdict) or _doubt(problem, verdict),
        notes=[
            f"The solution is free up to a constant, and was pinned: {text}."
            for text in details.get("pinned", [])
        ]
        + stage.get("notes", []),
        details=details | stage.get("details", {}),
        figures={"points": points},
    )


def _doubt(problem: Problem, verdict: ErrorEstimate) -> str | None:
    if verdict.undetermined:
        return (
            "The conditions hardly determine the solution: it can change a great deal with almost no "
            "change in the residuals. Look for a missing boundary, interface or initial condition, or for "
            "a resonance."
        )
    if verdict.numerical <= _TRUSTED:
        return None
    worst = max(verdict.blocks, key=lambda name: verdict.blocks[name])
    stuck = f"The residual stays at {verdict.residual:.1e} of the size of the terms, most of it in '{worst}'."
    if problem.pins:
        return (
            f"{stuck} The problem may have no solution: where only derivatives are prescribed, the sources "
            "and the fluxes through the boundary are incompatible unless they balance."
        )
    return (
        f"{stuck} Check that the conditions do not contradict one another. If they are sound, try a shorter "
        "time span, or regions that follow any thin layer. With a network or optimizer of your own choice, "
        "try more optimizer.steps, or the defaults."
    )


def _unidentified(setup: Setup, fit: Fit, verdict: ErrorEstimate) -> str | None:
    problem = setup.equations.problem
    if not problem.guesses:
        return None
    errors = np.sqrt(np.diag(verdict.covariance))
    with np.errstate(all="ignore"):
        correlation = np.nan_to_num(verdict.covariance / np.outer(errors, errors))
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
    now, before = (with_slopes(equations, setup.assessor.even_clouds, own).slopes for own in (fit, guessed))
    for terms, *sizes in zip(equations.terms, now, before, strict=True):
        for slopes, new, old in zip(terms.slopes, *sizes, strict=True):
            if all(
                a < 1e-9 * b for leaf, a, b in zip(slopes, new, old, strict=True) if leaf.operation == "field"
            ):
                return [leaf.payload for leaf in slopes if leaf.operation == "symbol"]
    return []

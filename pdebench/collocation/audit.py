"""What can be wrong with a fit although its residuals are small, checked whichever stage made it."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from pdebench.assembly.fit import Fit
from pdebench.bases.model import HasPatches
from pdebench.bases.spectral import SpectralModel
from pdebench.estimates.estimate import Approximation
from pdebench.estimates.readings import misfits
from pdebench.estimates.unseen import unseen_error
from pdebench.formulas.jets import JetSpace
from pdebench.geometry.draws import fixed_draw
from pdebench.posedness.bodies import floating_body
from pdebench.posedness.characteristics import missing_condition
from pdebench.posedness.linearisation import Linearisation, probing_basis
from pdebench.posedness.symbols import Excitation, excitation
from pdebench.problems.loci import describe_point
from pdebench.solvers.setup import Setup

TRUSTED = 0.03  # beyond this relative error, the estimate itself is no longer to be relied on
_ROUGH = 0.3  # a fit that is worse says nothing about the problem's own faults
_FREE = 1e-9  # a change that leaves a smaller residual is not determined
_MOST_CONDITION = 1e3
_E_FOLDS, _MOST_E_FOLDS = 7.0, 600.0  # less growth shows in the estimate, and more would overflow
_MOMENTS, _ROUGHLY = (
    12,
    0.5,
)  # the times at which growth is measured, and the share of the degrees that it needs
_NEWTON_STEPS = 10
_SHOWN = 0.2  # a solution whose own wavenumbers are this share of the modes' has a basis that resolves them
_SLIGHT_MISFIT = 1e-3  # of the readings' deviation


@dataclass(frozen=True)
class Findings:
    error: float = 0.0  # that the stage's own estimate does not hold
    cause: str | None = None  # of that error
    fault: str | None = None  # of the problem, which no other stage would mend
    doubt: str | None = None  # about the fit
    notes: list[str] = field(default_factory=list)
    covariance_factor: float = 1.0

    def applied(self, best: Approximation) -> Approximation:
        own = best.estimate
        estimate = replace(
            own,
            residual=own.residual + self.error,
            numerical=own.numerical + self.error,
            total=own.total + self.error,
            covariance=own.covariance * self.covariance_factor,
        )
        return replace(best, estimate=estimate)

    def joined(self, other: "Findings") -> "Findings":
        return Findings(
            self.error + other.error,
            (self if self.error >= other.error else other).cause,
            self.fault or other.fault,
            self.doubt or other.doubt,
            self.notes + other.notes,
            self.covariance_factor * other.covariance_factor,
        )


def audit(setup: Setup, best: Approximation) -> Findings:
    equations, problem = setup.equations, setup.equations.problem
    if not np.isfinite(best.fit.parameters).all():
        return Findings()
    with np.errstate(all="ignore"):
        findings = _unseen(setup, best)
        is_fair = best.estimate.numerical + findings.error < _ROUGH
        if is_fair or equations.is_linear:
            fault = missing_condition(equations, best.fit)
            fault = fault or (None if isinstance(best.fit.model, HasPatches) else floating_body(problem))
            findings = replace(findings, fault=fault)
        if findings.fault or not (is_fair or best.estimate.undetermined):
            return findings
        return findings.joined(
            (_readings if problem.data else _growth if problem.time else _steady)(setup, best)
        )


def _unseen(setup: Setup, best: Approximation) -> Findings:
    error, place = unseen_error(setup.equations, best.fit)
    if place is None:
        return Findings()
    most = 1 if isinstance(best.fit.model, HasPatches) else _MOST_CONDITION  # theirs is of a single patch
    condition = np.clip(np.max(best.estimate.amplification / best.fit.units.largest_scales), 1, most)
    cause = (
        f"A narrow feature of the formulas near {describe_point(setup.equations.problem.variables, place)} is "
        "not resolved. Patches resolve such features, if they apply and the feature is not a long thin curve; "
        "otherwise give it a region of its own, or widen it."
    )
    return Findings(min(error * float(condition), 1e3), cause)


def _readings(setup: Setup, best: Approximation) -> Findings:
    problem = setup.equations.problem
    assert problem.data
    floor = 10 * best.estimate.numerical
    worst = max(
        (own for own in misfits(setup.equations, best.fit) if own.is_systematic),
        key=lambda own: own.size,
        default=None,
    )
    if not worst or worst.size < floor:
        return Findings()
    told = f"The model does not fit the readings of {worst.unknown}: the misfit, {worst.size:.2g} of their deviation, is not noise."
    if worst.size > _SLIGHT_MISFIT:
        advice = "Look for a missing term or a wrong unit" + ", or try other guesses in 'infer'" * bool(
            problem.guesses
        )
        return Findings(doubt=f"{told} {advice}.")
    count = float(np.isfinite(problem.data.values).sum())
    return Findings(notes=[f"{told} The standard errors are widened to cover it."], covariance_factor=count)


def _growth(setup: Setup, best: Approximation) -> Findings:
    """An error that is made early grows as the fastest mode of the equations, frozen at each time, does."""
    equations, estimate, (start, end) = setup.equations, best.estimate, setup.equations.problem.time or (0, 0)
    if excitation(equations, best.fit).usual_rate * (end - start) < _E_FOLDS:
        return Findings()
    if not (basis := probing_basis(equations, setup.singularities, 0, _ROUGHLY)):
        return Findings()
    times, e_folds = np.linspace(start, end, _MOMENTS + 1), [0.0]
    for time in (times[1:] + times[:-1]) / 2:
        about = Linearisation(equations, setup.singularities, best.fit, basis, time)
        mode = about.fastest_growth(about.none)
        e_folds.append(
            e_folds[-1] + (max(mode.rate * (end - start) / _MOMENTS, -_MOST_E_FOLDS) if mode else 0)
        )
    ahead = np.maximum.accumulate(e_folds[::-1])[::-1] - e_folds
    made = (
        estimate.floors
        if len(estimate.floors)
        else np.c_[times, np.full(len(times), estimate.residual + best.fit.units.rounding)]
    )
    if ahead.max() < _E_FOLDS:
        return Findings()
    error = (made[:, 1] * np.exp(np.interp(made[:, 0], times, ahead).clip(max=_MOST_E_FOLDS))).max()
    growth = f"{math.exp(min(ahead.max(), _MOST_E_FOLDS)):.0e}"
    return Findings(
        float(min(error, 1e3)),
        f"Disturbances grow about {growth}-fold, and errors with them. Shorten 'time'.",
    )


def _steady(setup: Setup, best: Approximation) -> Findings:
    equations, fit = setup.equations, best.fit
    excited = excitation(equations, fit)
    is_line = len(equations.problem.variables) == 1 and not isinstance(fit.model, HasPatches)
    if equations.problem.is_intricate or not (is_line or excited.rate):
        return Findings()
    if equations.is_linear and not is_line and _resolves(setup, fit, excited):
        return Findings()
    basis = probing_basis(
        equations, setup.singularities, excited.wavenumber * (equations.is_linear or is_line)
    )
    if not basis and equations.is_linear and excited.usual_wavenumber * equations.frames[0].half.max() > 10:
        return Findings(
            doubt="A resonance cannot be ruled out: the equations have waves that are far shorter than anything "
            "in this solution, and too many to check. Add a little damping."
        )
    if not (basis := basis or probing_basis(equations, setup.singularities, 0)):
        return Findings()
    about = Linearisation(equations, setup.singularities, fit, basis)
    if fault := _freedom(setup, about):
        return Findings(fault=fault)
    if equations.is_linear or not excited.rate or equations.problem.is_partly_free:
        return Findings()
    change, has_converged = about.newton(about.none, _NEWTON_STEPS)
    if not has_converged:
        return Findings(
            doubt="Newton's method does not converge from this fit, although its residual is small. The problem "
            "may have no solution, as just past a fold; try a smaller source or load."
        )
    unstable = (
        "This steady solution is unstable: a disturbance would grow, so it would not be seen in practice."
    )
    notes = [unstable] * bool(about.instability(change))
    distance = (
        max(2 * float(np.linalg.norm(change)) - best.estimate.numerical, 0)
        if np.linalg.norm(change) > 1e-7
        else 0.0
    )
    return Findings(
        distance, "Newton's method moves this fit a long way: the problem is near a fold.", notes=notes
    )


def _resolves(setup: Setup, fit: Fit, excited: Excitation) -> bool:
    """Whether the fit's own factorisation would have shown a resonance."""
    if not isinstance(fit.model, SpectralModel | HasPatches):
        return False
    problem = setup.equations.problem
    space = JetSpace.covering(
        map(tuple, np.eye(len(problem.variables), dtype=int).tolist()), len(problem.variables)
    )
    jets = fit.jets_at(0, space, problem.interiors[0].sample(256, fixed_draw).points)
    own = np.sqrt(np.mean(jets[:, 1:] ** 2, axis=0)) / (jets[:, 0].std(axis=0) + 1e-9 * fit.units.scales[0])
    return bool(own.max(axis=1).min() > _SHOWN * excited.wavenumber)


def _freedom(setup: Setup, about: Linearisation) -> str | None:
    problem, jacobian = setup.equations.problem, about.jacobian(about.none)
    if not np.isfinite(jacobian).all():
        return None
    _, sizes, changes = np.linalg.svd(np.linalg.qr(jacobian, "r"))
    if sizes[-1] > _FREE:
        return None
    shapes = np.abs(np.concatenate(about.values, axis=1) @ changes[-1])
    unknown, point = np.unravel_index(shapes.argmax(), shapes.shape)
    place = describe_point(problem.variables, np.concatenate([own.points for own in about.clouds])[point])
    return (
        f"The conditions do not determine the solution: {problem.unknowns[unknown]} is free to change by a mode "
        f"that is largest near {place}. The problem is at a resonance, or a condition is missing, such as a "
        "value that fixes the total amount."
    )

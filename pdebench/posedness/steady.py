"""Whether a steady fit lies near a solution at all, and whether that is isolated and stable."""

from collections.abc import Callable

import numpy as np

from pdebench.assembly.equations import Equations
from pdebench.assembly.fit import Fit
from pdebench.assembly.singularities import SingularitiesOf
from pdebench.bases.model import HasPatches
from pdebench.bases.spectral import SpectralModel
from pdebench.estimates.estimate import Approximation
from pdebench.estimates.findings import Findings
from pdebench.formulas.jets import JetSpace
from pdebench.geometry.draws import fixed_draw
from pdebench.posedness.linearisation import SETTLED, Linearisation, probing_basis
from pdebench.posedness.symbols import excitation, has_multiplier
from pdebench.problems.loci import describe_point
from pdebench.problems.problem import Problem

_FREE = 1e-9  # a change that leaves a smaller residual is not determined
_SHOWN = 0.2  # a solution whose own wavenumbers are this share of the modes' has a basis that resolves them
_MANY_RADIANS = 10.0  # across half the domain; any basis shows longer waves
_NEWTON_STEPS = 10
_STABILITY_NOTES = {
    False: [],
    True: ["This steady solution is unstable: a disturbance would grow, so it would not be observed."],
    None: [
        "This steady solution may be unstable: the equations can feed a disturbance, and no check applies."
    ],
}


def check_steady(
    equations: Equations,
    singularities: SingularitiesOf,
    best: Approximation,
    is_unstable: Callable[[float], bool | None],
) -> Findings:
    """On a line the check is cheap, and is made whatever the equations are.

    Where a global basis will not do, `is_unstable` tells from a bound on the rate of growth.
    """
    problem, fit, excited = equations.problem, best.fit, excitation(equations, best.fit)
    is_line = len(problem.variables) == 1 and not isinstance(fit.model, HasPatches)
    # An initial value problem has one solution, and nothing to relax to.
    is_unique = equations.is_linear or not excited.rate or problem.is_partly_free

    def on_patches() -> Findings:
        bound = excited.rate if np.isfinite(excited.rate) else excited.wavenumber**2
        return Findings(notes=[] if is_unique else _STABILITY_NOTES[is_unstable(bound)])

    if problem.is_intricate or not (is_line or (excited.rate and not has_multiplier(equations))):
        return on_patches()
    if equations.is_linear and not is_line and _own_wavenumber(problem, fit) > _SHOWN * excited.wavenumber:
        return Findings()
    basis = probing_basis(equations, singularities, excited.wavenumber * (equations.is_linear or is_line))
    radians = excited.usual_wavenumber * equations.frames[0].half.max()
    if not basis and equations.is_linear and radians > _MANY_RADIANS:
        return Findings(
            doubt="A resonance cannot be ruled out: the equations have waves that are far shorter than "
            "anything in this solution, and too many to check. Add a little damping."
        )
    if not (basis := basis or probing_basis(equations, singularities, 0)):
        return on_patches()
    about = Linearisation(equations, singularities, fit, basis)
    if (fault := _freedom(problem, about)) or is_unique:
        return Findings(fault=fault)
    return _of_nonlinear(about, best.estimate.numerical)


def _of_nonlinear(about: Linearisation, estimate: float) -> Findings:
    change, has_converged = about.newton(about.none, _NEWTON_STEPS)
    if not has_converged:
        return Findings(
            doubt="Newton's method does not converge from this fit, although its residual is small. The "
            "problem may have no solution, as just past a fold; try a smaller source or load."
        )
    distance = float(np.linalg.norm(change))
    return Findings(
        error=max(2 * distance - estimate, 0) if distance > SETTLED else 0,
        cause="Newton's method moves this fit further than its residual suggests, as it does near a fold.",
        notes=_STABILITY_NOTES[bool(about.instability(change))],
    )


def _own_wavenumber(problem: Problem, fit: Fit) -> float:
    """The least along any axis. It is 0 for a network, whose factorisation shows no resonance."""
    if not isinstance(fit.model, SpectralModel | HasPatches):
        return 0
    steps = np.eye(len(problem.variables), dtype=int).tolist()
    points = problem.interiors[0].sample(256, fixed_draw).points
    jets = fit.jets_at(0, JetSpace.covering(map(tuple, steps), len(steps)), points)
    slopes, sizes = np.sqrt(np.mean(jets[:, 1:] ** 2, axis=0)), jets[:, 0].std(axis=0)
    return float((slopes / (sizes + 1e-9 * fit.units.scales[0])).max(axis=1).min())


def _freedom(problem: Problem, about: Linearisation) -> str | None:
    if not np.isfinite(jacobian := about.jacobian(about.none)).all():
        return None
    _, sizes, changes = np.linalg.svd(np.linalg.qr(jacobian, "r"))
    if sizes[-1] > _FREE:
        return None
    shapes = np.abs(np.concatenate(about.values, axis=1) @ changes[-1])
    unknown, point = np.unravel_index(shapes.argmax(), shapes.shape)
    place = describe_point(problem.variables, np.concatenate([own.points for own in about.clouds])[point])
    return (
        f"The conditions do not determine the solution: {problem.unknowns[unknown]} is free to change by a "
        f"mode that is largest near {place}. The problem is at a resonance, or a condition is missing, such "
        "as a value that fixes the total amount."
    )

"""A quick spectral solution, from which another stage takes its units and a second opinion on its error."""

from pdebench.estimates.estimate import Approximation
from pdebench.solvers.setup import Setup
from pdebench.solvers.spectral.pilot import rough_solution
from pdebench.solvers.spectral.stage import SpectralOptions, SpectralStage, SpectralState


def guide(setup: Setup, guess: Approximation | None) -> Approximation:
    """A fit that has failed can be wild, and then the pilot's units are safer."""
    pilot = None
    if guess is None:
        pilot = rough_solution(setup)
        guess = brief_solve(setup, pilot)
    if guess.estimate.numerical < 0.1 or guess.estimate.undetermined:
        return guess
    return pilot or rough_solution(setup)


def brief_solve(setup: Setup, pilot: Approximation, impatient: bool = False) -> Approximation:
    """The best fit that about a second's work gives, with the default points and weights."""
    options = SpectralOptions(most_parameters=1500, gigaflops=20)
    stage, state = (
        SpectralStage(setup.with_defaults(), options, None, impatient),
        SpectralState(fit=pilot.fit),
    )
    while not stage.is_finished(state):
        state = stage.advance(state)
    assert state.best
    return state.best

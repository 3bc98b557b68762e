"""The network and the path sampler that the settings choose."""

from functools import lru_cache

import jax

from pdebench.bsde.checks import check_driver
from pdebench.bsde.network import Network
from pdebench.bsde.per_step_network import PerStepNetwork, PerStepOptions
from pdebench.bsde.pilot import Scales, run_pilot
from pdebench.bsde.problem import BsdeProblem
from pdebench.bsde.reference import references
from pdebench.bsde.shared_network import SharedNetwork, SharedOptions
from pdebench.bsde.steppers import SamplerOptions, Stepper, make_stepper
from pdebench.errors import located
from pdebench.settings import Settings


@lru_cache(maxsize=1)  # a run restores its own solution, and should not pay for a second pilot
def check_problem(problem: BsdeProblem, sampler: str = "paths") -> tuple[Stepper, Scales]:
    """Raises InputError for all that can be known to be wrong before training."""
    with located(problem.source.label), jax.enable_x64(True):
        stepper = make_stepper(sampler, problem)
        scales, paths = run_pilot(problem, stepper)
        check_driver(problem, scales, paths)
        references(problem)
    return stepper, scales


def make_network(problem: BsdeProblem, settings: Settings) -> Network:
    steps, choice = settings.sampler.options(SamplerOptions, "sampler").steps, settings.network
    if choice.name == "per_step":
        per_step = choice.options(PerStepOptions, "network")
        return PerStepNetwork(
            problem, *check_problem(problem, settings.sampler.name), per_step, settings.activation, steps
        )
    shared = choice.options(SharedOptions, "network")
    return SharedNetwork(
        problem, *check_problem(problem, settings.sampler.name), shared, settings.activation, steps
    )

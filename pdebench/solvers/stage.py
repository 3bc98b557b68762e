"""What the stages of a solve share."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from pdebench.assembly.equations import Equations
from pdebench.assembly.fit import Fit, Units
from pdebench.assembly.singularities import Singularities, find_singularities
from pdebench.assembly.weighting import Weighting
from pdebench.estimates.assessor import Assessor, ErrorEstimate, as_state
from pdebench.geometry.cloud import Cloud
from pdebench.problems.problem import Problem
from pdebench.sampling.sampler import Sampler, SamplerOptions
from pdebench.settings import Settings
from pdebench.training.method import State


@dataclass(frozen=True)
class Setup:
    """All that stays the same throughout a run."""

    equations: Equations
    foci: list[Singularities]
    sampler: Sampler
    weighting: Weighting
    assessor: Assessor
    seed: int
    tol: float | None

    @classmethod
    def create(cls, equations: Equations, settings: Settings) -> "Setup":
        foci = [find_singularities(equations.problem, region) for region in equations.regions]
        options = settings.sampler.options(SamplerOptions, "sampler")
        return cls(
            equations,
            foci,
            Sampler(equations, foci, settings.sampler.name, options),
            Weighting(equations, foci, settings.scaling, settings.weights),
            Assessor(equations, foci, np.random.default_rng([settings.seed, 0])),
            settings.seed,
            settings.tol,
        )

    def with_defaults(self) -> "Setup":
        """With the default points, weights and stopping, whatever the settings ask for."""
        sampler = Sampler(self.equations, self.foci, "adaptive", SamplerOptions())
        return replace(self, tol=None, sampler=sampler, weighting=Weighting(self.equations, self.foci))

    def for_problem(self, problem: Problem) -> "Setup":
        equations = Equations(problem, self.equations.ansatz)
        assessor = Assessor(equations, self.foci, np.random.default_rng([self.seed, 0]))
        return replace(self, equations=equations, assessor=assessor).with_defaults()

    def rng(self, *purpose: int) -> np.random.Generator:
        """Random numbers follow from the seed and the round, so no generator has to be saved."""
        return np.random.default_rng([self.seed, 1, *purpose])


class Stage(ABC):
    """One way to improve a fit. Its state holds at least `best`, `iteration`, `loss` and `gigaflops`."""

    head_start = 150.0  # the gigaflops that another stage may spend before this one gets a turn
    wants_second_opinion = True  # whether a fit that claims to be better may overrule its estimate

    @abstractmethod
    def start(self, rough: State) -> State:
        """`rough` is the best so far, as `fit` and `verdict`."""

    @abstractmethod
    def advance(self, state: State) -> State: ...

    @abstractmethod
    def is_finished(self, state: State) -> bool: ...

    def promise(self, state: State) -> float:
        """A factor on this stage's share of the work."""
        return 1.0

    def may_overtake(self, state: State, estimate: float) -> bool:
        """Whether it is worth going on while another stage has this estimate."""
        return True


def better(best: State | None, fit: Fit, verdict: ErrorEstimate) -> State:
    """Training wanders, so the fit with the least residual on fresh points is kept."""
    return as_state(fit, verdict) if best is None or verdict.residual < best["verdict"]["residual"] else best


def at_rounding_level(best: State, margin: float = 30.0) -> bool:
    units = best["fit"]["units"]
    return bool(best["verdict"]["residual"] <= margin * Units(**units).rounding)


def pack_clouds(clouds: list[Cloud]) -> list[State]:
    return [dict(vars(cloud)) for cloud in clouds]


def unpack_clouds(packed: list[State]) -> list[Cloud]:
    return [Cloud(**cloud) for cloud in packed]

"""All that stays the same throughout a run."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from pdebench.assembly.equations import Equations
from pdebench.assembly.singularities import SingularitiesOf, find_singularities
from pdebench.assembly.weighting import Weighting
from pdebench.estimates.assessor import Assessor
from pdebench.plug_ins import plug_in
from pdebench.problems.problem import Problem
from pdebench.sampling.outside import checked_sampler
from pdebench.sampling.sampler import Sampler, SamplerOptions
from pdebench.schema import validated
from pdebench.settings import Settings


@dataclass(frozen=True)
class Setup:
    """Making one checks the settings. The search for holes and the assessor wait until they are used."""

    equations: Equations
    singularities: SingularitiesOf
    sampler: Sampler
    weighting: Weighting
    seed: int
    tol: float | None
    _assessor: Callable[[], Assessor]

    @classmethod
    def create(cls, equations: Equations, settings: Settings) -> Setup:
        singularities = cache(partial(find_singularities, equations.problem))
        own = plug_in(settings, "sampler")
        options = validated(
            SamplerOptions, own.runner_options if own else settings.sampler.model_extra, "sampler"
        )
        return cls(
            equations,
            singularities,
            Sampler(
                equations, singularities, checked_sampler(own) if own else settings.sampler.name, options
            ),
            Weighting(equations, singularities, settings.scaling, settings.weights),
            settings.seed,
            settings.tol,
            _lazy_assessor(equations, singularities, settings.seed),
        )

    @property
    def assessor(self) -> Assessor:
        return self._assessor()

    def with_defaults(self) -> Setup:
        """With the default points, weights and stopping, whatever the settings ask for."""
        sampler = Sampler(self.equations, self.singularities, "adaptive", SamplerOptions())
        weighting = Weighting(self.equations, self.singularities)
        return replace(self, tol=None, sampler=sampler, weighting=weighting)

    def for_problem(self, problem: Problem) -> Setup:
        equations = Equations(problem, self.equations.ansatz)
        assessor = _lazy_assessor(equations, self.singularities, self.seed)
        return replace(self, equations=equations, _assessor=assessor).with_defaults()

    def rng(self, *purpose: int) -> np.random.Generator:
        """Random numbers follow from the seed and the round, so no generator has to be saved."""
        return np.random.default_rng([self.seed, 1, *purpose])


def _lazy_assessor(equations: Equations, singularities: SingularitiesOf, seed: int) -> Callable[[], Assessor]:
    return cache(lambda: Assessor(equations, singularities, np.random.default_rng([seed, 0])))
